"""Check that a folder is whole: its databases, every WARC record, and that the two agree."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from salticid.store import folder, warc
from salticid.store.archive import Place, read_chunks, records
from salticid.store.reader import Reader
from salticid.store.replica import present

_MISCOUNTS = """
    SELECT state, reason, count(*) FROM urls GROUP BY 1, 2
    UNION ALL SELECT 'pages', '', count(*) FROM versions WHERE until IS NULL AND NOT gone
    EXCEPT SELECT * FROM counts
"""
_EXPECTED = "SELECT offset, digest FROM {records} WHERE warc = ? AND offset < ?"
_OWNERS = """
    SELECT fetches.url, EXISTS (SELECT 1 FROM versions WHERE fetch = id AND until IS NULL AND NOT gone) AS is_current,
        records.offset, records.length, is_screenshot
    FROM {records} AS records JOIN fetches ON id = fetch WHERE records.warc = ? AND records.offset < ?
    ORDER BY is_current DESC, id
"""


def problems(reader: Reader, totals: Counter[str]) -> Iterator[str]:
    """Each thing that is wrong. `totals` counts the files and the records that were checked."""
    numbers = folder.existing_shards(reader.root)
    for path in sorted({file.parent for file in reader.root.glob("shards/*/*.warc.gz")}):
        if not (path / folder.DATABASE).exists():
            yield f"{path / folder.DATABASE} is missing"
    if not numbers and reader.manifest.origins:
        yield f"{reader.root / 'shards'} holds no database"
    for number in numbers:
        path = folder.shard_path(reader.root, number)
        try:
            yield from _shard_problems(path, reader.database(number), totals)
        except sqlite3.DatabaseError as error:
            yield f"{path / folder.DATABASE}: {error}"


def _shard_problems(path: Path, db: sqlite3.Connection, totals: Counter[str]) -> Iterator[str]:
    on_disk = {file.name for file in path.glob("*.warc.gz")}  # Before the list, which a crawl may add to.
    for (finding,) in db.execute("PRAGMA integrity_check(10)").fetchall():
        if finding != "ok":
            yield f"{path / folder.DATABASE}: {finding}"
    if db.execute("PRAGMA foreign_key_check").fetchall():
        yield f"{path / folder.DATABASE}: rows refer to others that are missing"
    if db.execute(_MISCOUNTS).fetchall():
        yield f"{path / folder.DATABASE}: the totals do not match the rows"
    listed = db.execute("SELECT id, name, length FROM warcs").fetchall()
    for name in sorted(on_disk - {name for _, name, _ in listed}):
        yield f"{path / name} is unknown to the database"
    for number, name, length in listed:
        if length:
            totals["files"] += 1
            expected = dict(db.execute(_EXPECTED.format(records=records(db)), (number, length)))
            found = list(_warc_problems(path / name, length, expected, totals))
            if expected:  # Those past the damage can still be read from their own offsets.
                rows = db.execute(_OWNERS.format(records=records(db)), (number, length))
                found += _losses([row for row in rows if row[2] in expected], path / name)
            yield from (f"{path / name}: {problem}" for problem in found)


def _losses(rows: list[tuple[str, bool, int, int, bool]], path: Path) -> Iterator[str]:
    lost = [row for row in rows if not Place(path, row[2], row[3]).is_intact()]
    yield f"responses that cannot be read: {len(lost):,}"
    for url, is_current, _, _, is_screenshot in lost:
        if is_current and not is_screenshot:
            yield f"the page {url}, which the next crawl or refresh fetches again"
        else:
            yield f"a {'screenshot' if is_screenshot else 'response'} of {url}"


def _warc_problems(path: Path, length: int, expected: dict[int, str], totals: Counter[str]) -> Iterator[str]:
    """Bytes past `length` are no fault: they are a running crawl's, or the next run cuts them off."""
    with suppress(FileNotFoundError):
        present(path, length)
    if not path.exists():
        yield "the file is missing"
        return
    if (lost := length - path.stat().st_size) > 0:
        yield f"the last {lost:,} bytes are missing"
    try:
        for offset, fields, block in warc.streamed(read_chunks(path, length)):
            digest = warc.digest_of_pieces(block)
            totals["records"] += 1
            if digest != fields.get("WARC-Block-Digest"):
                yield f"the record at byte {offset:,} does not match its digest"
            elif expected.pop(offset, None) != fields.get("WARC-Payload-Digest"):
                yield f"the record at byte {offset:,} is not the one in the database"
    except warc.Damaged as damage:
        yield str(damage)
