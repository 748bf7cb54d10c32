"""The explorations of one shard: each application, the views of it that were seen, and every move that was made."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import orjson
from isal import isal_zlib


class StoredMove(NamedTuple):
    source: str | None  # A view. None for a reset.
    event: str
    target: str
    seconds: float
    asked_server: bool
    made_at: float
    label: str
    calls: list[Any]  # Each is a method, a URL and an outcome.
    error: str | None


class Apps:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(self, url: int) -> None:
        self._db.execute("INSERT INTO apps (url) VALUES (?) ON CONFLICT DO UPDATE SET ending = NULL", (url,))

    def waiting(self, recipe: str) -> list[str]:
        """Each page that has not been explored to the end with these options."""
        self._db.execute(
            "INSERT OR IGNORE INTO apps (url) SELECT versions.url FROM versions JOIN fetches ON fetches.id = fetch"
            " WHERE until IS NULL AND NOT gone AND content_type LIKE '%html%'"
        )
        self._db.execute("UPDATE apps SET ending = NULL WHERE recipe != ? OR ending = 'failed'", (recipe,))
        query = "SELECT urls.url FROM apps JOIN urls ON urls.id = apps.url WHERE ending IS NULL ORDER BY apps.url"
        return [url for (url,) in self._db.execute(query)]

    def end(self, app: int, ending: str, recipe: str) -> None:
        self._db.execute("UPDATE apps SET ending = ?, recipe = ? WHERE url = ?", (ending, recipe, app))

    def add_view(self, app: int, name: str, state: str, look: bytes) -> None:
        self._db.execute("INSERT INTO views VALUES (?,?,?,?,NULL)", (app, name, state, isal_zlib.compress(look)))

    def add_html(self, app: int, name: str, html: bytes) -> None:
        self._db.execute("UPDATE views SET html = ? WHERE app = ? AND name = ?", (isal_zlib.compress(html), app, name))

    def regroup(self, app: int, states: Iterable[tuple[str, str]]) -> None:
        """Say afresh which state each view is."""
        query = "UPDATE views SET state = ?3 WHERE app = ?1 AND name = ?2 AND state != ?3"
        self._db.executemany(query, ((app, name, state) for name, state in states))

    def add_move(self, app: int, move: StoredMove) -> None:
        row = app, *move._replace(calls=orjson.dumps(move.calls))  # type: ignore[arg-type]
        self._db.execute("INSERT INTO moves VALUES (?,?,?,?,?,?,?,?,?,?)", row)

    def cut_short(self) -> list[str]:
        """The ending of each exploration that did not finish."""
        return [ending for (ending,) in self._db.execute("SELECT ending FROM apps WHERE ending != 'done'")]

    def all(self) -> list[tuple[int, str]]:
        return self._db.execute("SELECT id, urls.url FROM apps JOIN urls ON id = apps.url ORDER BY id").fetchall()

    def states(self, app: int) -> dict[str, str]:
        """The state of each view, in the order in which they were seen."""
        return dict(self._db.execute("SELECT name, state FROM views WHERE app = ? ORDER BY rowid", (app,)))

    def view(self, app: int, name: str) -> tuple[bytes, str | None]:
        """Its look and, if it was the first of its state, its HTML."""
        look, html = self._db.execute("SELECT look, html FROM views WHERE app = ? AND name = ?", (app, name)).fetchone()
        return isal_zlib.decompress(look), html and isal_zlib.decompress(html).decode()

    def moves(self, app: int) -> Iterator[StoredMove]:
        for _, *row in self._db.execute("SELECT * FROM moves WHERE app = ? ORDER BY rowid", (app,)).fetchall():
            move = StoredMove(*row)
            yield move._replace(calls=orjson.loads(row[-2]))
