"""Brings a shard's database up to the current format, when it is first written to. Readers take any format."""

import sqlite3

import orjson


def _add_link_signs(db: sqlite3.Connection) -> None:
    db.execute("ALTER TABLE urls ADD COLUMN signs INTEGER NOT NULL DEFAULT 0")
    for (batch,) in db.execute("SELECT id FROM outbox").fetchall():
        (packed,) = db.execute("SELECT visits FROM outbox WHERE id = ?", (batch,)).fetchone()
        visits = [[*fields, 0] for fields in orjson.loads(packed)]
        db.execute("UPDATE outbox SET visits = ? WHERE id = ?", (orjson.dumps(visits), batch))


_TO_FORMAT = {2: _add_link_signs}


def migrate(db: sqlite3.Connection) -> None:
    """Each step is one transaction. The format is the database's `user_version`, which in format 1 is 0."""
    for number, step in _TO_FORMAT.items():
        if db.execute("PRAGMA user_version").fetchone()[0] < number:
            with db:
                db.execute("BEGIN")
                step(db)
                db.execute(f"PRAGMA user_version = {number}")
