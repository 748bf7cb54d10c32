"""Finds where a page shows its visitor's own last steps, as a "recently viewed" box does.

That differs between two crawls, but not between two fetches in a row, so a second look cannot tell it from a change.
"""

import re
from collections.abc import Sequence

from salticid.engine.change_detection import Difference, is_content
from salticid.extract.comparison import Noise, Piece, Rule
from salticid.model.page import Page

_JUST_NOW = 6  # Requests.
_WORD = re.compile(r"\w")
_ANYTHING = Rule(("", ""), is_optional=True)

Visited = tuple[Page, Sequence[str]]  # With the URLs that were asked for before it, the last first.


def trail_of(found: Difference, old: Visited, new: Visited) -> Noise:
    """The places outside the main content whose links, in both captures, are to what had just been asked for."""
    places: set[int] = set()
    for place in {piece.place for piece in found.removed + found.added if piece.is_address}:
        sides = [(page, asked, _links_at(page, place)) for page, asked in (old, new)]
        in_content = [is_content(page, piece) for page, _, links in sides for piece in links]
        if 2 * sum(in_content) <= len(in_content) and all(_follows(links, asked) for _, asked, links in sides):
            places.update(*(_with_labels(page, place) for page, _ in (old, new)))
    return Noise([place, *_ANYTHING] for place in places)


def _links_at(page: Page, place: int) -> list[Piece]:
    return [piece for piece in page.pieces if piece.place == place and piece.is_address]


def _follows(links: Sequence[Piece], asked: Sequence[str]) -> bool:
    """A site may name a page by another URL than ours, so not all have to be found."""
    urls = {piece.text for piece in links}
    views = [{url, url.partition("&")[0], url.partition("?")[0]} & urls for url in asked]  # Of a page, as its history.
    return not urls or (2 * len(set().union(*views)) >= len(urls) and any(views[:_JUST_NOW]))


def _with_labels(page: Page, place: int) -> set[int]:
    """The place of some links, of their text, and of the signs between them."""
    places, pieces = {place}, page.pieces
    for before, link, after in zip(pieces, pieces[1:], pieces[2:], strict=False):
        if link.place == place:
            places |= {after.place} if after.text in page.links.get(link.text, "") else set()
            places |= set() if _WORD.search(before.text) else {before.place}
    return places
