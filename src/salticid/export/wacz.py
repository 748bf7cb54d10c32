"""The whole archive as one WACZ 1.1.1 file, which replay tools open."""

import hashlib
import re
import time
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import IO, Any

import orjson

from salticid.derived.caches import temporary_database
from salticid.model import units
from salticid.reports import tables
from salticid.reports.rows import Selection
from salticid.store.archive import read_chunks
from salticid.store.reader import Reader, log
from salticid.version import __version__
from salticid.web import urls


def write(reader: Reader, as_of: float | None, out: IO[bytes]) -> None:
    lengths = dict(reader.warcs())  # A running crawl may add more, which the index must then leave out.
    with zipfile.ZipFile(out, "w") as package:
        resources = [
            _add(package, f"archive/{path.name}", read_chunks(path, length)) for path, length in lengths.items()
        ]
        resources.append(_add(package, "indexes/index.cdx", _index(reader, lengths)))
        resources.append(_add(package, "pages/pages.jsonl", _pages(reader, as_of)))
        description = {
            "profile": "data-package",
            "wacz_version": "1.1.1",
            "software": f"Salticid {__version__}",
            "created": units.iso(time.time()),
            "resources": resources,
        }
        added = _add(package, "datapackage.json", [orjson.dumps(description, option=orjson.OPT_INDENT_2)])
        _add(package, "datapackage-digest.json", [orjson.dumps({"path": added["path"], "hash": added["hash"]})])


def _add(package: zipfile.ZipFile, path: str, chunks: Iterable[bytes]) -> dict[str, Any]:
    digest, size = hashlib.sha256(), 0
    with package.open(zipfile.ZipInfo(path, time.gmtime()[:6]), "w", force_zip64=True) as entry:
        for chunk in chunks:
            entry.write(chunk)
            digest.update(chunk)
            size += len(chunk)
    return {"name": path.rpartition("/")[2], "path": path, "hash": f"sha256:{digest.hexdigest()}", "bytes": size}


def _index(reader: Reader, lengths: dict[Path, int]) -> Iterator[bytes]:
    lost = 0
    with closing(temporary_database("CREATE TABLE lines (line BLOB)")) as sorter:
        for fetch in reader.fetches():
            if fetch.place and fetch.status != 304 and fetch.place.offset < lengths.get(fetch.place.file, 0):
                if not fetch.place.is_intact():
                    lost += 1
                    continue
                file, offset, length = fetch.place
                mime = "warc/revisit" if fetch.original else fetch.content_type
                facts = {"url": fetch.url, "digest": fetch.digest, "mime": mime, "filename": file.name}
                numbers = {"offset": offset, "length": length, "status": fetch.status}
                stamp = re.sub(r"\D", "", units.iso(fetch.fetched_at))[:17]
                line = f"{searchable(fetch.url)} {stamp} ".encode() + orjson.dumps(facts | numbers) + b"\n"
                sorter.execute("INSERT INTO lines VALUES (?)", (line,))
        yield from (line for (line,) in sorter.execute("SELECT line FROM lines ORDER BY line"))
    if lost:
        log.warning(f"Responses that are damaged or missing, and left out: {lost:,}. `salticid verify` names them.")


def searchable(url: str) -> str:
    """The key under which replay tools look a URL up. They also drop `www` and sort the query."""
    url = url.lower()
    name = urls.hostname(url)
    port = urls.host(url).removeprefix(name)
    path, _, query = urls.target(url).partition("?")
    labels = re.sub(r"^www\d*\.", "", name).split(".")
    return f"{','.join(reversed(labels))}{port}){path}" + (f"?{'&'.join(sorted(query.split('&')))}" if query else "")


def _pages(reader: Reader, as_of: float | None) -> Iterator[bytes]:
    yield b'{"format":"json-pages-1.0","id":"pages","title":"All pages"}\n'
    for number, page in enumerate(tables.pages(reader, Selection(as_of)), 1):
        entry = {"id": str(number), "url": page.url, "ts": page.fetched_at, "title": page.title or page.url}
        yield orjson.dumps(entry) + b"\n"
