"""Reads the screenshot of a page as of a time."""

from salticid.reports import versions
from salticid.spelling import Opt
from salticid.store import screenshots
from salticid.store.reader import Reader


def image(reader: Reader, url: str, as_of: float | None, kind: screenshots.Kind) -> bytes:
    """Raises `NoVersion` if the page had no version then, or that version has no screenshot."""
    version = versions.at(reader, url, as_of)
    if place := reader.screenshot(version, kind):
        return place.read(version.fetched_at).body
    raise versions.NoVersion(
        f"This version of {version.url} has no screenshot. "
        f"A crawl with {Opt('screenshots', True)} takes one of each current HTML page."
    )
