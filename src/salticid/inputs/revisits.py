"""Resolves WARC revisit records whose original response is in another archive, imported earlier or later."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from salticid.derived.caches import temporary_database
from salticid.errors import Error
from salticid.inputs.archives import matches
from salticid.inputs.captures import Revisit
from salticid.model.capture import Capture
from salticid.store import disk, warc
from salticid.store.archive import Place
from salticid.store.reader import Reader
from salticid.web.encoding import decode_file

_WAITING = "waiting-revisits.jsonl"
_SCHEMA = """
    CREATE TABLE stored (digest, url, date, file, offset, length);
    CREATE INDEX by_digest ON stored (digest); CREATE INDEX by_url ON stored (url, date);
"""


def waiting(root: Path) -> list[Revisit]:
    """The revisit records that earlier imports found no original for."""
    path = root / _WAITING
    try:
        rows = map(json.loads, decode_file(path.read_bytes()).splitlines()) if path.exists() else ()
        return [Revisit(**row | {"head": row["head"].encode("latin-1")}) for row in rows]
    except (ValueError, TypeError, KeyError, AttributeError):
        raise Error(f"{path} is damaged. Delete it, and import the archives with revisit records again.") from None


def keep_waiting(root: Path, revisits: Iterable[Revisit]) -> None:
    rows = [json.dumps(revisit._asdict() | {"head": revisit.head.decode("latin-1")}) + "\n" for revisit in revisits]
    disk.write_text(root / _WAITING, "".join(rows)) if rows else (root / _WAITING).unlink(missing_ok=True)


def completed(root: Path, revisits: list[Revisit]) -> Iterator[Capture | Revisit]:
    """Each revisit as a capture if the folder has its original, or else unchanged."""
    with closing(Reader(root)) as reader, closing(temporary_database(_SCHEMA)) as db:
        for fetch in reader.fetches() if revisits else ():
            if fetch.place and fetch.original is None:
                row = fetch.digest, fetch.url, fetch.fetched_at, str(fetch.place.file), *fetch.place[1:]
                db.execute("INSERT INTO stored VALUES (?,?,?,?,?,?)", row)
        for revisit in revisits:
            original = _original(db, revisit)
            yield revisit.completed(warc.head(original), original.body) if original else revisit


def _original(db: sqlite3.Connection, revisit: Revisit) -> Capture | None:
    def stored(condition: str, *values: object) -> Iterator[Capture]:
        rows = db.execute(f"SELECT date, file, offset, length FROM stored WHERE {condition}", values)
        return (Place(Path(file), offset, length).read(date) for date, file, offset, length in rows)

    # Our digests are SHA-1 in Base32. One of another kind has to be tried on the bodies.
    earlier = stored("url = ? AND date <= ? ORDER BY date DESC", revisit.original_url, revisit.date)
    alike = (capture for capture in earlier if matches(revisit.digest, capture.body))
    return next(stored("digest = ?", revisit.digest), None) or next(alike, None)
