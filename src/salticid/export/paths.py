"""Paths that mirror URLs, and are safe on any system."""

import hashlib
import re
import unicodedata
from urllib.parse import unquote

from salticid.web import urls

_LONGEST_NAME = 120  # Bytes.
_LONGEST_PATH = 600
_RESERVED = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", re.IGNORECASE)  # On Windows.
_PAGE_EXTENSION = r"[xs]?html?|php|aspx?|jsp|md"
EXTENSION = r"\d?[a-z][a-z0-9]{0,7}"


def relative_path(url: str, extension: str = "md", extensions: str = "md") -> str:
    """`extensions` is a pattern for those of all the export's files. No folder gets one, so none is in a file's way."""
    path, _, query = urls.target(url).partition("?")
    *folders, name = (unquote(part) for part in path.split("/")[1:])
    stem = re.sub(rf"(?i)\.(?:{_PAGE_EXTENSION}|{extension})$", "", name) or "index"
    stem += f"-{unquote(query)}" if query else ""
    stem += f"-{route}" if (route := unquote(urls.route(url).lstrip("#!/"))) else ""
    host = re.sub(r"(?i)\.(md|html)$", r"_\1", _safe(urls.host(url)))
    parts = [re.sub(rf"(?i)\.({extensions})$", r"_\1", _safe(folder)) for folder in folders if folder]
    relative = "/".join([host, *parts, _safe(stem)])
    return f"{relative if len(relative.encode()) <= _LONGEST_PATH else f'{host}/{tag(url)}'}.{extension}"


def tagged(path: str, key: str) -> str:
    """Another name in the same folder, for when `path` is taken."""
    stem, _, extension = path.rpartition(".")
    return f"{stem}-{tag(key)}.{extension}"


def folded(path: str) -> str:
    """The same for the paths that some file system takes for one."""
    return unicodedata.normalize("NFD", path.upper().casefold())


def tag(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _safe(name: str) -> str:
    safe = re.sub(r"[^\w.=,+-]+", "_", name).strip(".-") or "_"
    if len(safe.encode()) > _LONGEST_NAME:
        safe = f"{safe.encode()[:_LONGEST_NAME].decode(errors='ignore')}-{tag(name)}"
    return f"_{safe}" if _RESERVED.match(safe) else safe
