"""The traps and the spam of a generated web. Each page follows from its address, and there is no end to them."""

import re
import zlib
from collections.abc import Callable
from typing import NamedTuple

from salticid.lab.compare.prose import COMMON, SALES, Prose, document

_FILTERS = ("colour", "size", "brand", "price", "sort", "view")
_CHOICES = 8
_FARM_LINKS = 6


class Trap(NamedTuple):
    entrance: str  # A link, for the site's menu.
    page: Callable[[str], str | None]  # By path and query.


def _calendar(target: str) -> str | None:
    if not (match := re.fullmatch(r"/calendar/(-?\d{1,9})/(\d\d)", target)):
        return None
    now = 12 * int(match[1]) + int(match[2]) - 1
    steps = {"Last year": now - 12, "Previous": now - 1, "Next": now + 1, "Next year": now + 12}
    links = (f'<a href="/calendar/{month // 12}/{month % 12 + 1:02}">{text}</a> ' for text, month in steps.items())
    return document(f"Events in {match[1]}-{match[2]}", "<p>Nothing is planned for this month.</p>" + "".join(links))


def _filters(target: str) -> str | None:
    path, _, query = target.partition("?")
    if path != "/catalogue":
        return None
    chosen = dict(re.findall(r"(\w+)=(\d+)", query))
    links = []
    for name in _FILTERS:
        others = chosen | {name: (int(chosen.get(name, 0)) + 1) % _CHOICES}
        links.append(f'<a href="?{"&amp;".join(f"{key}={value}" for key, value in others.items())}">By {name}</a> ')
    return document("Catalogue", "<p>No item matches these filters.</p>" + "".join(links))


def _maze(target: str) -> str | None:
    """Relative links, on a server that ignores the rest of the path."""
    links = '<a href="guide/">Guide</a> <a href="contact/">Contact</a> <a href="terms/">Terms</a>'
    return document("Help", f"<p>Choose a subject below.</p>{links}") if target.startswith("/help/") else None


TRAPS = (
    Trap('<a href="/calendar/2027/01">Calendar</a>', _calendar),
    Trap('<a href="/catalogue">Catalogue</a>', _filters),
    Trap('<a href="/help/">Help</a>', _maze),
)


def spam_link(origin: str, number: int, bait: list[str]) -> str:
    words = SALES[number % len(SALES)], bait[number // 17 % len(bait)], COMMON[number // 293 % len(COMMON)]
    return f'<a href="{origin}/offers/{"-".join(words)}.html">{" ".join(words)}</a> '


def spam(url: str, prose: Prose, bait: list[str]) -> str:
    """New text for any address, stuffed with the words that a focused crawl is after."""
    number = zlib.crc32(url.encode())
    links = "".join(spam_link("", zlib.crc32(b"%d" % each, number), bait) for each in range(_FARM_LINKS))
    title = f"{SALES[number % len(SALES)]} {bait[number // 17 % len(bait)]}".capitalize()
    return document(title, f"{prose.paragraph(number)}{prose.paragraph(number + 1)}{links}")
