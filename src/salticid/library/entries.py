"""What a library holds, and what is accepted as each of its fields."""

import base64
import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from salticid.errors import UsageError
from salticid.web import urls

COLLECTION, POINTER, REPORT = "collection", "pointer", "report"
LONGEST_LINE, LONGEST_REPORT, LARGEST_IMAGE = 1000, 1_000_000, 5_000_000

Image = str | bytes | Path
Fields = Mapping[str, str | None]  # Some of an entry's, by name.

_LONGEST_CRAWLED_TITLE = 300
_IMAGE_TYPES = {
    "png": rb"\x89PNG\r\n",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8[79]a",
    "webp": rb"RIFF....WEBP",
    "avif": rb"....ftypavi[fs]",
    "svg+xml": rb"(?:\xef\xbb\xbf)?\s*(?:<[?!].{0,1000}?)?<svg[\s>]",
}
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufeff]")


class LibraryEntry(NamedTuple):
    id: int
    parent: int | None  # None at the top.
    kind: str
    title: str
    url: str | None = None  # Of a pointer.
    report: str | None = None  # The text of a report, or a note on a pointer or a collection.
    image: str | None = None  # A web address, or a `data:` URL that holds the picture.
    author: str | None = None
    added_at: str | None = None


class Conflict(UsageError):
    """A change would have replaced what its maker had not seen: these `fields` of the `entry` as it is saved."""

    def __init__(self, message: str, entry: LibraryEntry, fields: list[str]) -> None:
        super().__init__(message, entry, fields)
        self.entry, self.fields = entry, fields

    def __str__(self) -> str:
        return str(self.args[0])


def refuse_loss(saved: LibraryEntry, fields: Fields, seen: Mapping[str, object], situation: str) -> None:
    """Raise `Conflict` if `fields` would replace a value other than the one that their maker has `seen` there."""
    lost = [name for name in fields if name in seen and getattr(saved, name) not in (None, seen[name], fields[name])]
    if lost:
        names = " and ".join("note" if name == "report" and saved.kind != REPORT else name for name in lost)
        message = f"{saved.title!r} (entry {saved.id}) {situation}, and has another {names}. Nothing was saved."
        raise Conflict(message, saved, lost)


def checked(
    url: str | None, title: str | None, report: str | None, image: Image | None, author: str | None
) -> dict[str, str | None]:
    """Validate and normalise the fields that are not None. One that was given empty becomes None."""
    fields: dict[str, str | None] = {}
    if url is not None:
        fields["url"] = _address(url)
    if title is not None:
        fields["title"] = line(title, "title")
        if not fields["title"]:
            raise UsageError("A title cannot be empty.")
    if author is not None:
        fields["author"] = line(author, "author")
    if report is not None:
        fields["report"] = _report(report)
    if image is not None:
        fields["image"] = _image(image)
    return fields


def crawled_title(text: str) -> str:
    """A page's title, for an entry. The user did not write it, so a long one is cut and not refused."""
    return " ".join(_plain(text).split())[:_LONGEST_CRAWLED_TITLE].rstrip()


def line(text: str, name: str) -> str | None:
    text = " ".join(_plain(text).split())
    if len(text) > LONGEST_LINE:
        raise UsageError(f"The {name} is longer than {LONGEST_LINE:,} characters.")
    return text or None


def _report(text: str) -> str | None:
    if len(text) > LONGEST_REPORT:
        raise UsageError(f"The report is longer than {LONGEST_REPORT:,} characters.")
    return "\n".join(map(str.rstrip, _plain("\n".join(text.splitlines())).split("\n"))).strip("\n") or None


def _address(typed: str) -> str:
    """A pointer's URL. Unlike in a crawl, it keeps its fragment."""
    typed = _plain(typed).strip()
    url = urls.resolve(urls.with_scheme(typed))
    if url is None or ("://" not in typed and not re.search(r"[.:]", typed.partition("/")[0])):
        raise UsageError(f"{typed!r} is not a web address. Give one that starts with http:// or https://.")
    fragment = typed.partition("#")[2]
    return f"{url}#{fragment.replace(' ', '%20')}" if fragment and "#" not in url else url


def _image(given: Image) -> str | None:
    """A file is copied in, so that the folder stays whole when it is moved. A string is only ever a web address."""
    if isinstance(given, str):
        return _address(given) if given.strip() else None
    try:
        if isinstance(given, Path):
            with given.open("rb") as file:
                given = file.read(LARGEST_IMAGE + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {error.filename}: {error.strerror}.") from None
    if len(given) > LARGEST_IMAGE:
        raise UsageError(f"The image is larger than {LARGEST_IMAGE // 10**6} MB. Give its web address instead.")
    kind = next((kind for kind, start in _IMAGE_TYPES.items() if re.match(start, given, re.DOTALL)), None)
    if not kind:
        raise UsageError("The image is not a PNG, JPEG, GIF, WebP, AVIF or SVG file.")
    return f"data:image/{kind};base64,{base64.b64encode(given).decode()}"


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", _CONTROLS.sub(" ", text.encode(errors="replace").decode()))
