"""Writes documents as a folder of Markdown files or as one `llms-full.txt`."""

import json
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from typing import IO

from salticid.export import paths
from salticid.export.folders import Files
from salticid.extract.inline import escape
from salticid.model import units
from salticid.reports import tables
from salticid.reports.rows import Document
from salticid.store.reader import Reader

_BATCH = 2000  # Fetches.


def files(documents: Iterable[Document]) -> Files:
    taken: set[int] = set()
    for document in documents:
        plain, tagged = _names(document.url, document.key)
        name = tagged if hash(paths.folded(plain)) in taken else plain
        taken.add(hash(paths.folded(name)))
        yield name, _content(document)


def unlisted_pages(reader: Reader, root: Path, is_wanted: Callable[[str], bool]) -> Iterable[tuple[str, bytes]]:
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
    name = paths.relative_path(url)
    return name, paths.tagged(name, key)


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
