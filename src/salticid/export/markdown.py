"""Writes documents as a folder of Markdown files or as one `llms-full.txt`."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from typing import IO
from urllib.parse import unquote

from salticid.export.folders import Files
from salticid.extract.inline import escape
from salticid.model import units
from salticid.reports import tables
from salticid.reports.rows import Document
from salticid.store.reader import Reader
from salticid.web import urls

_BATCH = 2000  # Fetches.


def files(documents: Iterable[Document]) -> Files:
    taken: set[int] = set()
    for document in documents:
        plain, tagged = _names(document.url, document.key)
        name = tagged if hash(plain.casefold()) in taken else plain  # Some file systems ignore case.
        taken.add(hash(name.casefold()))
        yield name, _content(document)


def unlisted_pages(reader: Reader, root: Path, is_wanted: Callable[[str], bool]) -> Files:
    """A file that names one of this crawl's fetches, and is where that page's would be, is made again to compare."""
    with closing(tables.PageRows(reader)) as rows:
        for shard, last in reader.last_fetches().items():
            for after in range(0, last, _BATCH):
                for version in reader.versions_between(shard, after, after + _BATCH):
                    line = f'\nfetched_at: "{units.iso(version.fetched_at)}"\n---'.encode()
                    for name in filter(is_wanted, _names(version.url, version.url)):
                        if line in (root / name).read_bytes():
                            yield from ((name, _content(one)) for one in tables.documents(rows.of([version])))


def _names(url: str, key: str) -> tuple[str, str]:
    name = relative_path(url)
    return name, f"{name.removesuffix('.md')}-{tag(key)}.md"


def _content(document: Document) -> bytes:
    facts = {"url": document.url, "title": document.title, **document.facts}
    # A JSON string is also a YAML string.
    head = "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in facts.items() if value)
    return f"---\n{head}---\n\n{document.markdown}\n".encode()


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
