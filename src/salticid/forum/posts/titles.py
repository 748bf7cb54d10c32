"""Finds a thread's title: the heading that the page's <title> repeats, and that is not the site's name."""

import re
from collections.abc import Iterator
from itertools import islice

from salticid.extract.headline import SEPARATOR, without_site_name
from salticid.extract.inline import collapsed
from salticid.extract.layout import HEADINGS
from salticid.extract.metadata import Metadata
from salticid.forum.posts.flat_page import FlatPage, Node, within

MAX_LENGTH = 300
MIN_PHRASE = 20
BANNER_WORDS = frozenset({"logo", "brand", "masthead", "banner", "site", "sitename"})

PAGE_SUFFIX = re.compile(r" ?[-|–(:] ?(?:page|seite|página|pagina|strona|страница) \d+(?: \w+ \d+)?\)?$", re.IGNORECASE)
_HOME = re.compile(r"(?:(?:https?:)?//[^/]+|\.)?/?(?:index\.\w+)?")
_REPLY_PREFIX = re.compile(
    r"^(?:(\[[^\]]{1,40}\] )?(?:re|aw|sv|fwd?|odp|ответ|回复)(?:\[\d+\])? ?[:：] ?)+", re.IGNORECASE
)


def title_of(flat: FlatPage, metadata: Metadata, first_post: int | None) -> tuple[str, int]:
    """The title, and the index of the node that shows it, or 0. Where the posts start is a help, once it is known."""
    declared = " | ".join(title[:MAX_LENGTH] for title in metadata.titles).casefold()
    site_name = metadata.meta.get("og:site_name")
    headings = [node for node in within(flat.elements, 0, (first_post or len(flat.nodes)) + 4) if node.tag in HEADINGS]
    readings = [(text, node) for node in headings for text in _readings(flat, node) if text != site_name]
    repeated = [(text, node) for text, node in readings if len(text) > 2 and _is_part(bare(text).casefold(), declared)]
    if repeated:
        nearest = repeated[-1][1] if first_post else None

        def score(reading: tuple[str, Node]) -> float:
            text, node = reading
            return min(len(text), 60) / 60 + 0.4 * (node.tag == "h1") + 0.5 * (node is nearest) - _is_banner(flat, node)

        text, node = max(repeated, key=score)
        if not _is_site_part(text, metadata.title or "", _is_banner(flat, node)):
            return bare(text), node.start
        site_name = text
    for text, node in readings:
        if node.tag == "h1" and not repeated and not _is_banner(flat, node) and (" " in text or not metadata.title):
            return bare(text), node.start
    title = bare(without_site_name((metadata.meta.get("og:title") or metadata.title or "")[:MAX_LENGTH], site_name))
    return _shown_part(flat, title), 0


def _shown_part(flat: FlatPage, title: str) -> str:
    """Most of a title such as "Rye bread - Topic", if the page shows just that, as breadcrumbs do."""
    if not SEPARATOR.search(title):
        return title
    texts = (piece.text.strip() for line in flat.lines for piece in line.pieces)
    parts = [text for text in texts if len(title) / 2 < len(text) <= len(title) and _is_part(text, title)]
    return max(parts, key=len, default=title)


def is_home(link: Node) -> bool:
    href = link.get("href")
    return bool(href and _HOME.fullmatch(href))


def _is_part(text: str, title: str) -> bool:
    """Whether the text is a whole part of the title, and not just some words of a phrase there."""
    before, found, after = title.partition(text) if text else ("", "", "")
    return bool(found) and (
        len(text) > MIN_PHRASE or not (before.rstrip()[-1:].isalnum() or after.lstrip()[:1].isalnum())
    )


def bare(title: str) -> str:
    return PAGE_SUFFIX.sub("", _REPLY_PREFIX.sub(r"\1", title))


def _readings(flat: FlatPage, heading: Node) -> Iterator[str]:
    """A heading's text, and its longest piece, since headings also hold labels and numbers."""
    lines = within(flat.lines, heading.start, heading.end)
    if 0 < len(lines) < 4 and len(text := " ".join(line.text for line in lines)) <= MAX_LENGTH:
        yield text
        yield max((collapsed(piece.text) for line in lines for piece in line.pieces), key=len)


def _is_banner(flat: FlatPage, heading: Node) -> bool:
    if any(map(is_home, within(flat.links, heading.start - 1, heading.end))):
        return True
    around = list(islice(heading.lineage(), 4))
    is_page_header = any(
        node.depth <= 2 and node.name.kind in ("header", "div.header", "div#header") for node in around
    )
    return is_page_header or any(BANNER_WORDS & node.name.words for node in around[:2])


def _is_site_part(heading: str, title: str, is_banner: bool) -> bool:
    """Whether the only heading that the <title> repeats is the site's name, and the rest of it is the thread's."""
    parts = [part.strip() for part in SEPARATOR.split(title[:MAX_LENGTH])]
    if len(parts) < 2 or heading not in (parts[0], parts[-1]):
        return False
    return is_banner or (heading == parts[-1] and len(parts[0]) > len(heading))
