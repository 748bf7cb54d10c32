"""Crawls whose folder is temporary, for callers that want only the result."""

import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from salticid import features
from salticid.errors import Error, UsageError
from salticid.model import reasons
from salticid.spelling import Opt
from salticid.store.reader import Reader
from salticid.web import urls


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Only its owner can read it, and it is gone afterwards."""
    try:
        folder = tempfile.TemporaryDirectory(prefix="salticid-", ignore_cleanup_errors=True)
    except OSError as error:
        raise Error(f"Cannot make a temporary folder: {error.strerror}. Set TMPDIR to a writable one.") from None
    with folder as path:
        yield Path(path)


def check_options(command: str, options: Mapping[str, Any], taken: Collection[str]) -> None:
    if others := (options.keys() & {*features.OPTIONS, "out", "plan", "policies"}).difference(taken):
        raise UsageError(f"{Opt(min(others))} is an option of crawl, and not of {command}.")
    features.settings_with(options)


def destination(reader: Reader, url: str) -> str:
    """Where a URL's redirects end."""
    *_, last = urls.redirects_from(url, reader.redirect_of)
    return last


def failure(reader: Reader, url: str) -> Error:
    """Why a URL gave no page."""
    from salticid.reports import status

    found = status.why(reader, destination(reader, url))
    cause, remedy = found.explanation, found.remedy
    if found.state == "queued" and not found.reason:
        cause, remedy = "the time ran out first", f"raise {Opt('max_time')}"
    elif found.state == "redirected":
        cause = reasons.explain("redirect-loop").meaning
    elif found.reason == "media":
        remedy = None  # It has no text, whatever the options.
    where = url if found.url == url else f"{url} leads to {found.url}"
    return Error(f"{where}: {cause}." + (f" {remedy[0].upper()}{remedy[1:]}." if remedy else ""))
