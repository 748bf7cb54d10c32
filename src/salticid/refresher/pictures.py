"""How the pictures in a page's content differ between two versions."""

from collections.abc import Iterator
from contextlib import suppress

from salticid.errors import FetchError
from salticid.reports.rows import Row
from salticid.store import mementos
from salticid.store.archive import Unreadable
from salticid.store.reader import Reader
from salticid.web import urls


def differing(reader: Reader, old: str, new: str, then: float, now: float) -> Iterator[Row]:
    """From the Markdown and the time of each. One is `changed` if the archive has other bytes at the same address."""
    before, after = _pictures(old), _pictures(new)
    yield from (Row(kind="removed", url=url, text=text) for url, text in before.items() if url not in after)
    for url, text in after.items():
        if url not in before:
            yield Row(kind="added", url=url, text=text)
        elif _was_replaced(reader, url, then, now):
            yield Row(kind="changed", url=url, text=text)


def in_words(picture: Row) -> str:
    return f"Picture {picture.kind}: {picture.url}"


def _pictures(markdown: str) -> dict[str, str]:
    """The description of each, by its address."""
    from markdown_it import MarkdownIt

    blocks = MarkdownIt().parse(markdown) if "![" in markdown else []
    images = (token for block in blocks for token in block.children or () if token.type == "image")
    return {url: token.content for token in images if (url := urls.resolve(str(token.attrs["src"])))}


def _was_replaced(reader: Reader, url: str, then: float, now: float) -> bool:
    old, new = (mementos.resource(reader, url, moment) for moment in (then, now))
    if old and new and old.response != new.response and not (old.has_failed or new.has_failed):
        with suppress(Unreadable, FetchError):
            return old.read(reader.manifest.settings).body != new.read(reader.manifest.settings).body
    return False
