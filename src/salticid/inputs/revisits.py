"""Resolves WARC revisit records whose original response is in another archive, imported earlier or later."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import IO

from salticid.derived.caches import temporary_database
from salticid.errors import Error
from salticid.inputs.archives import matches
from salticid.inputs.captures import Answer, Revisit, large_body
from salticid.inputs.file_parts import Window, spooled
from salticid.model.capture import Capture
from salticid.store import disk
from salticid.store.archive import LARGE, Place
from salticid.store.reader import Reader
from salticid.web.encoding import decode_file

_WAITING = "waiting-revisits.jsonl"
_BYTES = ("head", "request")
_SCHEMA = """
    CREATE TABLE stored (digest, url, date, file, offset, length);
    CREATE INDEX by_digest ON stored (digest); CREATE INDEX by_url ON stored (url, date);
"""


def waiting(root: Path) -> list[Revisit]:
    """The revisit records that earlier imports found no original for."""
    path = root / _WAITING
    try:
        rows = map(json.loads, decode_file(path.read_bytes()).splitlines()) if path.exists() else ()
        return [Revisit(**row | {name: row.get(name, "").encode("latin-1") for name in _BYTES}) for row in rows]
    except (ValueError, TypeError, KeyError, AttributeError):
        raise Error(f"{path} is damaged. Delete it, and import the archives with revisit records again.") from None


def keep_waiting(root: Path, revisits: Iterable[Revisit]) -> None:
    rows = [json.dumps(revisit._asdict(), default=lambda data: data.decode("latin-1")) + "\n" for revisit in revisits]
    disk.write_text(root / _WAITING, "".join(rows)) if rows else (root / _WAITING).unlink(missing_ok=True)


def completed(root: Path, revisits: list[Revisit], spool: IO[bytes]) -> Iterator[Answer | Revisit]:
    """Each revisit as an answer if the folder has its original, or else unchanged."""
    with closing(Reader(root)) as reader, closing(temporary_database(_SCHEMA)) as db:
        for fetch in reader.fetches() if revisits else ():
            if fetch.place and fetch.original is None:
                url = fetch.url if fetch.bytes and fetch.status != 206 else None  # A part repeats only by its digest.
                row = fetch.digest, url, fetch.fetched_at, str(fetch.place.file), *fetch.place[1:]
                db.execute("INSERT INTO stored VALUES (?,?,?,?,?,?)", row)
        for revisit in revisits:
            original = _original(db, revisit, spool)
            yield Answer(revisit.completed(original)) if original else revisit


def _original(db: sqlite3.Connection, revisit: Revisit, spool: IO[bytes]) -> Capture | None:
    def stored(condition: str, *values: object) -> Iterator[tuple[Capture, bytes | Window]]:
        rows = db.execute(f"SELECT date, file, offset, length FROM stored WHERE {condition}", values)
        return (_read(Place(Path(file), offset, length), date, spool) for date, file, offset, length in rows)

    # Our digests are SHA-1 in Base32. One of another kind has to be tried on the bodies.
    earlier = stored("url = ? AND date <= ? ORDER BY date DESC", revisit.original_url, revisit.date)
    alike = (capture for capture, body in earlier if matches(revisit.digest, body))
    return next((capture for capture, _ in stored("digest = ?", revisit.digest)), None) or next(alike, None)


def _read(place: Place, date: float, spool: IO[bytes]) -> tuple[Capture, bytes | Window]:
    if not place.file.name.endswith(LARGE):
        return (capture := place.read(date)), capture.body
    with place.open(date) as (capture, pieces):
        capture.large = large_body(body := spooled(spool, pieces))
        return capture, body
