"""Brings a shard's database up to the current format, when it is first written to. Readers take any format."""

import sqlite3
import time

import orjson

UPGRADED_AT = "format", "upgraded at"  # From format 1. Its owner and key in the table `memory`.

# Format 1 added these to a visit's priority, in place of a rank.
_BANDS = {-1: -1e15, 1: 1e15, 2: 1.6e15, 3: 1.8e15, 4: 2e15}
_REFERRALS = {3: 4}  # Nofollow, which is still the last.


def _to_format_2(db: sqlite3.Connection) -> None:
    db.execute("ALTER TABLE urls ADD COLUMN signs INTEGER NOT NULL DEFAULT 0")
    db.execute("ALTER TABLE urls ADD COLUMN rank INTEGER NOT NULL DEFAULT 0")
    db.execute("ALTER TABLE urls ADD COLUMN nesting INTEGER NOT NULL DEFAULT 0")
    db.executemany("UPDATE urls SET referral = ?2 WHERE referral = ?1", _REFERRALS.items())
    db.execute("ALTER TABLE apps ADD COLUMN untried TEXT")
    db.execute("CREATE TABLE loads (fetch INTEGER PRIMARY KEY REFERENCES fetches, kinds BLOB)")
    db.execute("ALTER TABLE fetches ADD COLUMN method TEXT")
    db.execute("""CREATE TABLE screenshots (
        fetch INTEGER NOT NULL REFERENCES fetches, kind TEXT NOT NULL, digest TEXT NOT NULL,
        warc INTEGER NOT NULL REFERENCES warcs, offset INTEGER NOT NULL, length INTEGER NOT NULL,
        PRIMARY KEY (fetch, kind)
    )""")
    db.execute("CREATE INDEX seeds ON urls (id) WHERE depth = 0")
    db.execute("DROP INDEX queue")
    for band in _BANDS.items():
        db.execute("UPDATE urls SET rank = ?1, priority = priority - ?2 WHERE abs(priority - ?2) < 1e14", band)
    db.execute("CREATE INDEX queue ON urls (host, rank DESC, priority DESC) WHERE state = 'queued'")
    db.execute("""CREATE TRIGGER page_gone AFTER INSERT ON versions WHEN new.gone BEGIN
        UPDATE counts SET n = n - (
            SELECT count(*) FROM views JOIN apps ON app = id
            WHERE url = new.url AND until IS NULL AND views.name = state
        ) WHERE name = 'states';
        UPDATE apps SET until = new.since WHERE url = new.url AND until IS NULL;
    END""")
    db.execute("CREATE INDEX versions_truncated ON versions (url) WHERE until IS NULL AND flags LIKE '%truncated%'")
    db.execute("CREATE INDEX versions_refusing ON versions (host, flags) WHERE until IS NULL AND flags LIKE '%no-%'")
    db.execute("INSERT INTO memory VALUES (?, ?, ?)", (*UPGRADED_AT, orjson.dumps(time.time())))
    for (batch,) in db.execute("SELECT id FROM outbox").fetchall():
        (packed,) = db.execute("SELECT visits FROM outbox WHERE id = ?", (batch,)).fetchone()
        visits = [[*old[:6], _REFERRALS.get(old[6], old[6]), *old[7:], 0, 0, 0] for old in orjson.loads(packed)]
        db.execute("UPDATE outbox SET visits = ? WHERE id = ?", (orjson.dumps(visits), batch))


_TO_FORMAT = {2: _to_format_2}


def migrate(db: sqlite3.Connection) -> None:
    """Each step is one transaction. The format is the database's `user_version`, which in format 1 is 0."""
    for number, step in _TO_FORMAT.items():
        if db.execute("PRAGMA user_version").fetchone()[0] < number:
            with db:
                db.execute("BEGIN")
                step(db)
                db.execute(f"PRAGMA user_version = {number}")
