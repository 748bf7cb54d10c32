"""Whether a page has changed. Both captures are read now, so a new extractor never looks like a change."""

import re

from salticid.derived.derive import select
from salticid.errors import FetchError
from salticid.extract import volatile
from salticid.model.page import Page
from salticid.model.settings import split_selection

# The parts of a link's or an image's address that defeat caches or carry a session.
_IDLE_IN_ADDRESS = re.compile(r"[?;#][^\s()]*+|[0-9a-f]{8,}")
_ADDRESS = re.compile(r"(?<=\]\()[^\s()]++")


def has_changed(old: Page, new: Page, all_text: bool = False) -> bool:
    """`all_text` compares more than the main content."""
    try:
        if old.directives != new.directives:
            return True
        if old.body == new.body:
            return False
        if _selected(old) != _selected(new):  # The user asked for these, so nothing in them is passed over.
            return True
        before, after = (volatile.Dated(_substance(page, all_text), page.capture.fetched_at) for page in (old, new))
        if old.markup is None and not (old.text or new.text):
            return True  # An image or a scan has nothing but its bytes.
    except FetchError:
        return True
    return not volatile.is_same(before, after)


def _selected(page: Page) -> list[str | None]:
    return [select(page, split_selection(selection)[1]) for selection in page.settings.select]


def _substance(page: Page, all_text: bool) -> str:
    if all_text and page.markup:
        pieces = (" ".join(piece.split()) for piece in page.visible_text.split("\0"))
        return "\n".join(filter(None, pieces))
    markdown = _ADDRESS.sub(lambda address: _IDLE_IN_ADDRESS.sub("", address[0]), page.document.markdown)
    return f"{page.document.title or ''}\n{markdown}"
