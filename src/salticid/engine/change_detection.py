"""How a page differs from an earlier capture. Both are read now, so a new extractor never looks like a change."""

import re
from typing import NamedTuple

from salticid.derived.derive import select
from salticid.errors import FetchError
from salticid.extract import words
from salticid.extract.comparison import Noise, Piece, differences, without_times
from salticid.model.page import Page
from salticid.model.settings import split_selection

_ADDRESS = re.compile(r"\]\([^\s()]*+")


class Difference(NamedTuple):
    """False if there is none. What only moved in the page's menus is none."""

    in_content: bool = False
    removed: tuple[Piece, ...] = ()
    added: tuple[Piece, ...] = ()

    def __bool__(self) -> bool:
        return self.in_content or bool(self.removed or self.added)


def difference(old: Page, new: Page, noise: Noise, all_text: bool = False) -> Difference:
    """With `all_text`, all text counts as content."""
    try:
        if old.directives != new.directives:
            return Difference(True)
        if old.body == new.body:
            return Difference()
        if _selected(old) != _selected(new):  # The user asked for these, so nothing in them is passed over.
            return Difference(True)
        if new.markup is None and not (old.text or new.text):
            return Difference(True)  # An image or a scan has nothing but its bytes.
        if [piece.text for piece in old.pieces] == [piece.text for piece in new.pieces]:
            return Difference(_formatting(old) != _formatting(new))  # As when a price is struck out.
        removed, added = differences(old.pieces, new.pieces, noise)
        removed, added = without_times(removed, added, (old.served_at, new.served_at), new.document.language)
        sides = (old, removed), (new, added)
        in_content = any(is_content(page, piece, all_text) for page, pieces in sides for piece in pieces)
    except FetchError:
        return Difference(True)
    return Difference(in_content, *(tuple(one for one in pieces if not one.is_navigation) for _, pieces in sides))


def is_content(page: Page, piece: Piece, all_text: bool = False) -> bool:
    """Whether a piece is in the page's title, main content or comments."""
    fragments = piece.text.split("\0")
    if piece.is_address:
        return fragments[0].partition("(")[0] in page.markdown
    if all_text or page.markup is None:
        return True
    is_wanted = not piece.is_navigation or len(piece.text.split()) > 2  # A menu's few words may be anywhere.
    return is_wanted and all("".join(fragment.split()) in page.squeezed_text for fragment in fragments)


def is_replaced(old: Page, new: Page) -> bool:
    """Whether most words of its title or of its text are gone, so that something else may be standing in for it."""
    try:
        pairs = [(set(words.split(a)), set(words.split(b))) for a, b in ((old.title, new.title), (old.text, new.text))]
    except FetchError:
        return False
    return any(2 * len(before & after) <= len(before) > 0 for before, after in pairs)


def _selected(page: Page) -> list[str | None]:
    return [select(page, split_selection(selection)[1]) for selection in page.settings.select]


def _formatting(page: Page) -> str:
    """The signs of the page's Markdown, without its words and addresses."""
    return "".join(filter("#*_~`>|^".__contains__, _ADDRESS.sub("", page.markdown)))
