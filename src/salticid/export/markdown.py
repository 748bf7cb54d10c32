"""Writes documents as a folder of Markdown files or as one `llms-full.txt`."""

import hashlib
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import IO
from urllib.parse import unquote

from salticid.errors import Error
from salticid.extract.inline import escape
from salticid.reports.rows import Document
from salticid.web import urls


def write_folder(documents: Iterable[Document], root: Path) -> None:
    root.mkdir(parents=True, exist_ok=True)
    root = root.resolve()
    taken: set[int] = set()
    for document in documents:
        name = relative_path(document.url)
        if hash(name.casefold()) in taken:  # Some file systems ignore case.
            name = f"{name.removesuffix('.md')}-{tag(document.key)}.md"
        taken.add(hash(name.casefold()))
        path = root / name
        if not path.resolve().is_relative_to(root):
            raise Error(f"{path} leads out of {root} through a symbolic link. Export into an empty folder.")
        path.parent.mkdir(parents=True, exist_ok=True)
        facts = {"url": document.url, "title": document.title, **document.facts}
        # A JSON string is also a YAML string.
        head = "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in facts.items() if value)
        path.write_bytes(f"---\n{head}---\n\n{document.markdown}\n".encode())


def write_llms(documents: Iterable[Document], out: IO[bytes]) -> None:
    for document in documents:
        first, _, body = document.markdown.partition("\n")
        if not first.startswith("# "):
            first, body = heading(document.title or document.url), document.markdown
        out.write(f"{first}\n\nSource: {document.url}\n\n{body.strip(chr(10))}\n\n---\n\n".encode())


def heading(text: str, level: int = 1) -> str:
    return "#" * level + " " + escape(" ".join(text.split())).replace("#", "\\#")


_LONGEST_NAME = 120  # Bytes.
_LONGEST_PATH = 600
_RESERVED = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", re.IGNORECASE)  # On Windows.
_PAGE_EXTENSION = re.compile(r"\.(?:[xs]?html?|php|aspx?|jsp|md)$", re.IGNORECASE)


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
    return f"{relative if len(relative.encode()) <= _LONGEST_PATH else f'{parts[0]}/{tag(url)}'}.md"


def _safe(name: str) -> str:
    safe = re.sub(r"[^\w.=,+-]+", "_", name).strip(".-") or "_"
    if len(safe.encode()) > _LONGEST_NAME:
        safe = f"{safe.encode()[:_LONGEST_NAME].decode(errors='ignore')}-{tag(name)}"
    return f"_{safe}" if _RESERVED.match(safe) else safe


def tag(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
