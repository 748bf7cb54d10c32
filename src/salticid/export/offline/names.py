"""Names the files of a copy. On a disk, the extension is all that tells a browser a file's type."""

import mimetypes
import re
from functools import cache, lru_cache
from urllib.parse import quote

from salticid.export import paths
from salticid.web import media, urls

_REWRITTEN = {"text/html": "html", "application/xhtml+xml": "html", "text/css": "css", "image/svg+xml": "svg"}
_VAGUE = ("application/octet-stream", "text/plain")
_SUBTYPE = re.compile(rf"(?:image|audio|video|font)/(?:x-)?({paths.EXTENSION})")


class Names:
    def __init__(self) -> None:
        self._taken: set[str] = set()

    def new(self, url: str, content_type: str) -> str:
        """A path that no other file has, even where case is ignored."""
        name = paths.relative_path(url, extension(url, content_type), paths.EXTENSION)
        plain, key = name, url
        while paths.folded(name) in self._taken:
            name, key = paths.tagged(plain, key), paths.tag(key)
        self._taken.add(paths.folded(name))
        return name


def extension(url: str, content_type: str) -> str:
    """The URL's own, if that fits the type. Nothing that we have not rewritten gets one that a browser would run."""
    if content_type in _REWRITTEN:
        return _REWRITTEN[content_type]
    if _is_active(content_type):
        return "txt"
    path, usual = urls.path(url).lower(), _types().guess_extension(content_type, strict=False)
    own = path.rpartition(".")[2]
    meant = _types().types_map[True].get(f".{own}", "")
    is_plain = (meant or media.has_media_extension(path)) and not _is_active(meant) and not own.startswith("svg")
    if is_plain and (meant == content_type or content_type in _VAGUE or not usual):
        return own
    if usual and re.fullmatch(paths.EXTENSION, usual[1:]):
        return usual[1:]
    subtype = _SUBTYPE.fullmatch(content_type)
    if subtype and media.has_media_extension(f".{subtype[1]}") and not subtype[1].startswith("svg"):
        return subtype[1]
    return "txt" if media.is_text(content_type) else "bin"


@lru_cache(maxsize=8192)
def address(name: str, folder: str) -> str:
    """How the files in a folder refer to a file."""
    there, here = name.split("/"), folder.split("/") if folder else []
    while here and here[0] == there[0]:
        del here[0], there[0]
    return "../" * len(here) + quote("/".join(there), safe="/=+")


def _is_active(content_type: str) -> bool:
    return content_type.endswith(("html", "xml")) or content_type.startswith(("message/", "multipart/"))


@cache
def _types() -> mimetypes.MimeTypes:
    """Python's own table and not the system's, so that a copy is the same wherever it is made."""
    types = mimetypes.MimeTypes()
    for kind, name in (media.OFFICE | {media.EPUB: "epub", media.MARKDOWN: "md"}).items():
        types.add_type(kind, f".{name}")
    return types
