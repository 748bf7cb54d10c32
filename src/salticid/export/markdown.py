"""Pages as a folder of Markdown files, or as one `llms-full.txt`. Duplicates are left out of both."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO
from urllib.parse import unquote

from salticid.errors import Error
from salticid.export.rows import Row
from salticid.web import urls

_FRONT_MATTER = ("url", "title", "author", "date", "language", "fetched_at")
_LONGEST_NAME = 120  # Bytes.
_LONGEST_PATH = 600
_RESERVED = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", re.IGNORECASE)  # On Windows.
_PAGE_EXTENSION = re.compile(r"\.(?:[xs]?html?|php|aspx?|jsp|md)$", re.IGNORECASE)


def write_folder(pages: Iterable[Row], root: Path) -> None:
    root.mkdir(parents=True, exist_ok=True)
    root = root.resolve()
    taken: set[int] = set()
    for page in _originals(pages):
        name = relative_path(page.url)
        if hash(name.casefold()) in taken:  # Some file systems ignore case.
            name = f"{name.removesuffix('.md')}-{_tag(page.url)}.md"
        taken.add(hash(name.casefold()))
        path = root / name
        if not path.resolve().is_relative_to(root):
            raise Error(f"{path} leads out of {root} through a symbolic link. Export into an empty folder.")
        path.parent.mkdir(parents=True, exist_ok=True)
        # A JSON string is also a YAML string.
        head = "".join(
            f"{name}: {json.dumps(page[name], ensure_ascii=False)}\n" for name in _FRONT_MATTER if page[name]
        )
        path.write_bytes(f"---\n{head}---\n\n{page.markdown}\n".encode())


def write_llms(pages: Iterable[Row], out: IO[bytes]) -> None:
    for page in _originals(pages):
        heading, _, body = page.markdown.partition("\n")
        if not heading.startswith("# "):
            title = re.sub(r"[\\`*_\[\]<>#&]", r"\\\g<0>", page.title or page.url)
            heading, body = f"# {title}", page.markdown
        out.write(f"{heading}\n\nSource: {page.url}\n\n{body.strip(chr(10))}\n\n---\n\n".encode())


def _originals(pages: Iterable[Row]) -> Iterator[Row]:
    return (page for page in pages if page.markdown and not page.duplicate_of)


def relative_path(url: str) -> str:
    """A path that mirrors the URL, and is safe on any system."""
    path, _, query = urls.target(url).partition("?")
    *folders, name = (unquote(part) for part in path.split("/")[1:])
    stem = (_PAGE_EXTENSION.sub("", name) or "index") + (f"-{unquote(query)}" if query else "")
    stem += f"-{route}" if (route := unquote(urls.route(url).lstrip("#!/"))) else ""
    host = _safe(urls.host(url))
    # No folder ends in `.md`, so none can be in a file's way.
    parts = [re.sub(r"(?i)\.md$", "_md", part) for part in (host, *map(_safe, filter(None, folders)))]
    relative = "/".join([*parts, _safe(stem)])
    return f"{relative if len(relative.encode()) <= _LONGEST_PATH else f'{parts[0]}/{_tag(url)}'}.md"


def _safe(name: str) -> str:
    safe = re.sub(r"[^\w.=,+-]+", "_", name).strip(".-") or "_"
    if len(safe.encode()) > _LONGEST_NAME:
        safe = f"{safe.encode()[:_LONGEST_NAME].decode(errors='ignore')}-{_tag(name)}"
    return f"_{safe}" if _RESERVED.match(safe) else safe


def _tag(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
