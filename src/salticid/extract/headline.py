"""Finds a page's main heading, and its title without the site's name."""

import re
from collections.abc import Sequence
from functools import lru_cache

from salticid.extract import words
from salticid.extract.layout import Box, Layout

MAX_LENGTH = 400
MAX_PASSAGES = 4
MIN_SIMILARITY = 0.5  # Jaccard similarity of their words, for a heading and a title to count as the same.
H1_BONUS = 0.5
LOGO_PENALTY = 0.3  # For each sign that a heading names the site, not the page.

SEPARATOR = re.compile(r" (?:[-|–—·•»/]|::) |[|｜]")


def main_heading(layout: Layout, titles: Sequence[str], site_name: str | None) -> Box | None:
    """The heading most similar to the page's titles, with a bonus for <h1>. The first wins a tie."""
    targets = [_tokens(name) for name in {*titles, *(without_site_name(title, site_name) for title in titles)}]
    site = _tokens(site_name or "")
    main = layout.main or layout.body
    best, best_score = None, 0.0
    for box in layout.headings:
        if best_score >= 1 + H1_BONUS * (box.tag == "h1"):  # It cannot win.
            continue
        if tokens := _tokens(heading_text(layout, box)):
            similarity = max((_jaccard(tokens, target) for target in targets), default=0)
            if box.tag != "h1" and similarity < MIN_SIMILARITY:
                continue
            leads_away = all(
                href and href[0] != "#" for text, href, _ in layout.passages[box.start].runs if text.strip()
            )
            logo_signs = (tokens == site) + leads_away + (not main.start <= box.start < main.end)
            score = similarity + H1_BONUS * (box.tag == "h1") - LOGO_PENALTY * logo_signs
            if score > best_score:
                best, best_score = box, score
    return best


def heading_text(layout: Layout, box: Box) -> str:
    """The text of a heading. Empty if it is too long for one, as when its end tag is missing."""
    passages = layout.passages[box.start : box.end] if box.end - box.start <= MAX_PASSAGES else []
    return " ".join(passage.text for passage in passages if len(passage.text) <= MAX_LENGTH).strip()


def without_site_name(title: str, site_name: str | None, heading: str | None = None) -> str:
    """The part of "Page | Site" that matches the heading, or else the longest start without the site's name."""
    separators = list(SEPARATOR.finditer(title)) if len(title) <= MAX_LENGTH else []
    heads = [title[: separator.start()].strip() for separator in reversed(separators)]
    tails = [title[separator.end() :].strip() for separator in separators]
    site, wanted = _tokens(site_name or ""), _tokens(heading or "")
    parts = [part for part in (*heads, *tails) if _tokens(part) - site]
    closest = max([*parts, title], key=lambda part: _jaccard(_tokens(part), wanted))
    if wanted != site and _jaccard(_tokens(closest), wanted) >= MIN_SIMILARITY:
        return closest
    return next((part for part in parts if not (site and site <= _tokens(part))), title)


def _jaccard(ours: frozenset[str], theirs: frozenset[str]) -> float:
    shared = len(ours & theirs)
    return shared / (len(ours) + len(theirs) - shared) if shared else 0.0


@lru_cache(maxsize=64)  # A title is compared several times.
def _tokens(text: str) -> frozenset[str]:
    return frozenset(words.split(text[:MAX_LENGTH].lower()))
