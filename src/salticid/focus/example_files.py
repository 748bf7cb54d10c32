"""Examples and counter-examples: web pages, PDF files and plain text."""

import mimetypes
from pathlib import Path

from salticid.errors import FetchError, UsageError
from salticid.focus.topic import Sample
from salticid.inputs import text_files
from salticid.model.capture import Capture
from salticid.model.page import Page
from salticid.model.settings import Settings
from salticid.model.visit import Visit
from salticid.web import media

_LONGEST = 100_000  # Characters that are kept.
_MOST_FILES = 1000


def files_in(path: Path) -> list[Path]:
    """A folder stands for its files."""
    if not path.is_dir():
        return [path]
    found = sorted(entry for entry in path.iterdir() if entry.is_file() and not entry.name.startswith("."))
    if not 0 < len(found) <= _MOST_FILES:
        raise UsageError(f"{path} has {len(found):,} files. A folder of examples must have from 1 to {_MOST_FILES:,}.")
    return found


def from_file(path: Path, settings: Settings) -> Sample:
    try:
        with path.open("rb") as file:
            body = file.read(settings.max_size + 1)
    except OSError as error:
        raise UsageError(f"Cannot read the example {path}: {error.strerror}.") from None
    if len(body) > settings.max_size:
        raise UsageError(f"The example {path} is larger than {settings.max_size:,} bytes. Raise --max-size.")
    kind = media.sniff(mimetypes.guess_type(path)[0] or "", body)
    if not media.is_html(kind) and kind != "application/pdf":
        return _checked(Sample("", "".join(text_files.blocks(path))[:_LONGEST], None), str(path))
    capture = Capture("http://example.invalid/", 0, 200, headers=[(b"content-type", kind.encode())], body=body)
    return from_page(Page(Visit(capture.url), capture, settings), str(path))


def from_page(page: Page, name: str) -> Sample:
    try:
        document = page.document
    except FetchError as refusal:
        raise UsageError(f"The example {name} cannot be read: {refusal.detail}.") from None
    return _checked(
        Sample(document.headline or document.title or "", document.text[:_LONGEST], document.language), name
    )


def _checked(sample: Sample, name: str) -> Sample:
    if not any(map(str.isalpha, sample.text)):
        raise UsageError(f"The example {name} has no text.")
    return sample
