"""The archive as one WACZ 1.1.1 file, which replay tools open, with a dump from which `import` restores the tables."""

import hashlib
import struct
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import IO, Any

import orjson
from isal import isal_zlib

from salticid.export.cdxj import Index
from salticid.inputs import packages
from salticid.inputs.packages import Dump
from salticid.model import units
from salticid.reports import resources, tables
from salticid.reports.rows import Row, Selection
from salticid.store import dump_rows
from salticid.store.extent import Copied, Extent
from salticid.store.reader import Reader, log
from salticid.version import __version__
from salticid.web import urls

_MOST_NAMED = 3  # Hosts, in the description.


def write(reader: Reader, as_of: float | None, dump: Dump, note: Callable[[str], None], out: IO[bytes]) -> None:
    with (
        closing(Extent(reader, as_of)) as extent,
        closing(Index(extent)) as index,
        zipfile.ZipFile(out, "w") as package,
    ):
        files = [_add(package, f"archive/{name}", _indexed(copy, index)) for name, copy in extent.files()]
        # pywb takes only `.cdx`. wabac.js would search a compressed index by keys of its own, which differ.
        files.append(_add(package, "indexes/index.cdx", index.lines()))
        pages = _PageList()
        listed = (page for page in tables.pages(reader, Selection(as_of)) if index.has(urls.without_route(page.url)))
        files.append(_add(package, "pages/pages.jsonl", pages.lines(listed)))
        for section in dump.sections:
            lines = (orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in section.rows(extent))
            files.append(_add(package, packages.path_of(section), _gzipped(lines)))
        completeness, settings = resources.completeness(reader, as_of), reader.manifest.settings.by_name()
        options = {name: settings[name] for name in dump.options if settings.get(name)}
        description = {
            "profile": "data-package",
            "wacz_version": "1.1.1",
            "software": f"Salticid {__version__}",
            "created": units.iso(time.time()),
            **pages.about(completeness),
            packages.DUMP: {"version": dump_rows.VERSION, "options": options},
            "resources": files,
        }
        added = _add(package, packages.DESCRIPTION, [orjson.dumps(description, option=orjson.OPT_INDENT_2)])
        _add(package, "datapackage-digest.json", [orjson.dumps({"path": added["path"], "hash": added["hash"]})])
    if extent.lost:
        log.warning(
            f"Records that are damaged or missing, and left out: {extent.lost:,}. `salticid verify` names them."
        )
    for line in resources.lines(completeness):
        note(line)
    if reader.manifest.signed_in:
        note("The crawl was signed in. The package has no credentials, but its pages are as that account saw them.")


def _add(package: zipfile.ZipFile, path: str, chunks: Iterable[bytes]) -> dict[str, Any]:
    digest, size = hashlib.sha256(), 0
    member = zipfile.ZipInfo(path, time.gmtime()[:6])
    # An extended timestamp. Unless the directory has some extra field, wabac.js overlooks the member's own ZIP64 one.
    member.extra = struct.pack("<HHBI", 0x5455, 5, 1, int(time.time()))
    with package.open(member, "w", force_zip64=True) as entry:
        for chunk in chunks:
            entry.write(chunk)
            digest.update(chunk)
            size += len(chunk)
    # Validators would read JSON Lines as a table, unless told that it is just a file.
    name = path.rpartition("/")[2]
    return {"name": name, "path": path, "type": "file", "hash": f"sha256:{digest.hexdigest()}", "bytes": size}


def _indexed(copy: Iterator[bytes | Copied], index: Index) -> Iterator[bytes]:
    for piece in copy:
        if isinstance(piece, Copied):
            index.add(piece)
        else:
            yield piece


def _gzipped(lines: Iterable[bytes]) -> Iterator[bytes]:
    packer = isal_zlib.compressobj(wbits=31)
    yield from map(packer.compress, lines)
    yield packer.flush()


class _PageList:
    """Writes `pages.jsonl`, and keeps what the package's title and description need."""

    def __init__(self) -> None:
        self._home: Row | None = None
        self._count = 0
        self._hosts: dict[str, None] = {}
        self._days: set[str] = set()

    def lines(self, pages: Iterable[Row]) -> Iterator[bytes]:
        yield b'{"format":"json-pages-1.0","id":"pages","title":"All pages","hasText":true}\n'
        for page in pages:
            self._home = min(self._home or page, page, key=lambda page: page.depth)
            self._count += 1
            self._hosts[urls.host(page.url)] = None
            self._days.add(page.fetched_at[:10])
            name = hashlib.sha256(f"{page.fetched_at} {page.url}".encode()).hexdigest()[:32]
            entry = {"id": name, "url": page.url, "ts": page.fetched_at, "title": page.title or page.url}
            yield orjson.dumps(entry | {"mime": page.content_type, "depth": page.depth, "text": page.text}) + b"\n"

    def about(self, completeness: Row) -> dict[str, Any]:
        """The site is named as its first seed names it."""
        if not (home := self._home):
            return {}
        title = str(home.opengraph.get("site_name") or home.title or urls.host(home.url))
        hosts = ", ".join(list(self._hosts)[:_MOST_NAMED]) + (" and others" if len(self._hosts) > _MOST_NAMED else "")
        days = " to ".join(sorted({min(self._days), max(self._days)}))
        summary = f"{self._count:,} page{'s' * (self._count != 1)} of {hosts}, fetched {days}."
        if completeness.missing:
            summary += f" Missing resources: {completeness.missing:,} of {completeness.resources:,}."
        return {
            "title": title,
            "description": summary,
            "mainPageUrl": home.url,
            "mainPageDate": home.fetched_at,
            "metadata": {"title": title, "desc": summary},  # Where ReplayWeb.page looks.
        }
