"""The explorations of one shard: each application, the views of it that were seen, and every move that was made."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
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


class App(NamedTuple):
    """One exploration of a page. It is what the page showed from `since` until `until`."""

    id: int
    url: str
    since: float
    until: float | None


class Apps:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(self, url: int, now: float) -> None:
        """Explore a page. If it has been explored to the end, that stands until the new exploration has ended."""
        query = "SELECT id, ending FROM apps WHERE url = ? AND until IS NULL ORDER BY id DESC"
        latest, ending = self._db.execute(query, (url,)).fetchone() or (None, None)
        if latest and ending in (None, "failed"):
            self._db.execute("UPDATE apps SET ending = NULL WHERE id = ?", (latest,))
        else:
            worn_out = "(SELECT worn_out FROM apps WHERE id = ?)"
            row = url, None if latest else now, latest
            self._db.execute(f"INSERT INTO apps (url, since, worn_out) VALUES (?, ?, {worn_out})", row)

    def waiting(self, recipe: str) -> list[str]:
        """Each page that has not been explored to the end with these options."""
        self._db.execute(
            "INSERT INTO apps (url, since) SELECT versions.url, since FROM versions JOIN fetches ON fetches.id = fetch"
            " WHERE until IS NULL AND NOT gone AND content_type LIKE '%html%'"
            " AND versions.url NOT IN (SELECT url FROM apps)"
        )
        latest = "id IN (SELECT max(id) FROM apps WHERE until IS NULL GROUP BY url)"
        self._db.execute(
            f"UPDATE apps SET ending = NULL WHERE (recipe != ? OR ending = 'failed') AND {latest}", (recipe,)
        )
        query = "SELECT urls.url FROM apps JOIN urls ON urls.id = apps.url WHERE ending IS NULL AND until IS NULL"
        return [url for (url,) in self._db.execute(f"{query} ORDER BY apps.id")]

    def under_way(self, url: int) -> tuple[int, int | None] | None:
        """The exploration to go on with, and the one that it may replace."""
        rows = self._db.execute(
            "SELECT id, ending FROM apps WHERE url = ? AND until IS NULL ORDER BY id", (url,)
        ).fetchall()
        return (rows[-1][0], rows[0][0] if rows[1:] else None) if rows and rows[-1][1] is None else None

    def worn_out(self, app: int, proposed: Iterable[str]) -> set[str]:
        """The first proposal stands, so that two explorations of a page can be compared."""
        query = "UPDATE apps SET worn_out = coalesce(worn_out, ?) WHERE id = ? RETURNING worn_out"
        return set(orjson.loads(self._db.execute(query, (orjson.dumps(sorted(proposed)), app)).fetchall()[0][0]))

    def set_untried(self, app: int, counts: Mapping[str, int]) -> None:
        self._db.execute("UPDATE apps SET untried = ? WHERE id = ?", (orjson.dumps(counts).decode(), app))

    def untried(self) -> Counter[str]:
        """How many controls the current explorations left, by reason."""
        if not self._db.execute("SELECT 1 FROM pragma_table_info('apps') WHERE name = 'untried'").fetchone():
            return Counter()  # Format 1 did not count them.
        query = "SELECT key, sum(value) FROM apps, json_each(untried) WHERE since IS NOT NULL AND until IS NULL"
        return Counter(dict(self._db.execute(f"{query} GROUP BY key")))

    def end(self, app: int, ending: str, recipe: str) -> None:
        self._db.execute("UPDATE apps SET ending = ?, recipe = ? WHERE id = ?", (ending, recipe, app))

    def replace(self, old: int, new: int, now: float) -> None:
        self._retire(old, now)
        self._db.execute("UPDATE apps SET since = ? WHERE id = ?", (now, new))

    def discard(self, app: int) -> None:
        self._retire(app, 0)
        for table, column in (("moves", "app"), ("views", "app"), ("apps", "id")):
            self._db.execute(f"DELETE FROM {table} WHERE {column} = ?", (app,))

    def _retire(self, app: int, now: float) -> None:
        self._db.execute("UPDATE apps SET until = ? WHERE id = ?", (now, app))
        states = "SELECT count(*) FROM views WHERE app = ? AND name = state"
        self._db.execute(f"UPDATE counts SET n = n - ({states}) WHERE name = 'states'", (app,))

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
        self._db.execute("INSERT INTO moves VALUES (NULL,?,?,?,?,?,?,?,?,?,?)", row)

    # For dumps.

    def outcome(self, app: int) -> tuple[str | None, dict[str, int]]:
        """Its ending, and how many controls it left."""
        rows = self._db.execute("SELECT * FROM apps WHERE id = ?", (app,))
        row = dict(zip((column[0] for column in rows.description), rows.fetchone(), strict=True))
        return row["ending"], orjson.loads(row.get("untried") or "{}")

    def put(self, url: int, since: float, until: float | None, ending: str | None, untried: Mapping[str, int]) -> None:
        """Add one to its page's history, unless it is there. Each ends when the next begins, at the latest."""
        query = "SELECT id FROM apps WHERE url = ? AND since = ?"
        if not self._db.execute(query, (url, since)).fetchone():
            self._db.execute("INSERT INTO apps (url, since) VALUES (?, ?)", (url, since))
        (app,) = self._db.execute(query, (url, since)).fetchone()
        if ending:
            self._db.execute("UPDATE apps SET ending = ? WHERE id = ?", (ending, app))
            self.set_untried(app, untried)
        current = (
            "SELECT id, (SELECT min(since) FROM apps WHERE url = ?1 AND since > own.since) FROM apps AS own"
            " WHERE url = ?1 AND until IS NULL"
        )
        for other, following in self._db.execute(current, (url,)).fetchall():
            if (end := until if other == app and until is not None else following) is not None:
                self._retire(other, end)

    def named(self, url: str, since: float) -> int:
        """Raises `ValueError`."""
        query = "SELECT apps.id FROM apps JOIN urls ON urls.id = apps.url WHERE urls.url = ? AND since = ?"
        if not (row := self._db.execute(query, (url, since)).fetchone()):
            raise ValueError("its exploration is missing")
        return int(row[0])

    def has_view(self, app: int, name: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM views WHERE app = ? AND name = ?", (app, name)).fetchone())

    def put_view(self, app: int, name: str, state: str, look: bytes, html: str | None) -> None:
        if self.has_view(app, name):
            return
        self.add_view(app, name, state, look)
        if html is not None:
            self.add_html(app, name, html.encode())
        is_past = "(SELECT until IS NOT NULL FROM apps WHERE id = ?)"  # Then its states do not count.
        self._db.execute(f"UPDATE counts SET n = n - ? WHERE name = 'states' AND {is_past}", (name == state, app))

    def has_move(self, app: int, made_at: float, event: str) -> bool:
        query = "SELECT 1 FROM moves WHERE app = ? AND made_at = ? AND event = ?"
        return bool(self._db.execute(query, (app, made_at, event)).fetchone())

    # For readers.

    def cut_short(self) -> list[str]:
        """The ending of each exploration that did not finish."""
        return [
            ending for (ending,) in self._db.execute("SELECT ending FROM apps WHERE ending != 'done' AND until IS NULL")
        ]

    def all(self) -> list[App]:
        query = (
            "SELECT apps.id, urls.url, since, until FROM apps JOIN urls ON urls.id = apps.url WHERE since IS NOT NULL"
        )
        return list(map(App._make, self._db.execute(f"{query} ORDER BY apps.id")))

    def began(self, app: int) -> float:
        return float(self._db.execute("SELECT min(made_at) FROM moves WHERE app = ?", (app,)).fetchone()[0] or 0)

    def lines(self, app: int) -> list[str]:
        """Each different line of text that it showed."""
        return list(dict.fromkeys(text for name in self.states(app) for _, text in self.view_lines(app, name)))

    def view_lines(self, app: int, name: str) -> list[tuple[str, str]]:
        """The place and the text of each."""
        return [(path, text) for path, text in orjson.loads(self.view(app, name)[0])["lines"]]

    def states(self, app: int) -> dict[str, str]:
        """The state of each view, in the order in which they were seen."""
        return dict(self._db.execute("SELECT name, state FROM views WHERE app = ? ORDER BY rowid", (app,)))

    def view(self, app: int, name: str) -> tuple[bytes, str | None]:
        """Its look and, if it was the first of its state, its HTML."""
        look, html = self._db.execute("SELECT look, html FROM views WHERE app = ? AND name = ?", (app, name)).fetchone()
        return isal_zlib.decompress(look), html and isal_zlib.decompress(html).decode()

    def moves(self, app: int) -> Iterator[StoredMove]:
        for _, _, *row in self._db.execute("SELECT * FROM moves WHERE app = ? ORDER BY rowid", (app,)).fetchall():
            move = StoredMove(*row)
            yield move._replace(calls=orjson.loads(row[-2]))
