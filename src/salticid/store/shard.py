"""The writer of one shard. Everything done to it between two commits happens whole, or not at all."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, suppress
from functools import cache, cached_property
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import orjson

from salticid.model.capture import Capture
from salticid.model.page import Page
from salticid.model.settings import Settings
from salticid.model.visit import ChangeStatus, Rank, Visit
from salticid.store import deltas, disk, folder, migrations, sqlite_version, warc
from salticid.store.archive import Archive, Unreadable
from salticid.store.loads import Loads
from salticid.store.queue import Queue, fields_of, visit_from
from salticid.store.revisits import Revisits
from salticid.store.screenshots import Screenshots
from salticid.web import media, urls, usage

T = TypeVar("T")

_BATCH_SIZE = 1000  # Visits.
SHELLS = "SELECT url FROM versions WHERE until IS NULL AND flags LIKE '%shell%'"  # They needed a browser.
_FLAGS = ("noindex", "noarchive", "nofollow")


class LinkBatch(NamedTuple):
    """Links on their way from one shard to another."""

    sender: int
    id: int
    receiver: int
    packed: bytes

    def visits(self) -> list[Visit]:
        return [visit_from(row) for row in orjson.loads(self.packed)]


class Shard:
    def __init__(self, root: Path, number: int, settings: Settings, is_durable: bool = True) -> None:
        self.number = number
        self._path = folder.shard_path(root, number)
        self._path.mkdir(parents=True, exist_ok=True)
        self._unsent: dict[int, list[Visit]] = {}
        with ExitStack() as stack:
            # The worker of a run that was just killed may take a moment to go.
            stack.enter_context(disk.locked(self._path, patience=10))
            self._db = _connect(self._path / folder.DATABASE)
            stack.callback(self._db.close)
            if not is_durable:
                self._db.executescript(
                    "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -100000"
                )
            facts = {"robots": "ignore" if settings.ignore_robots else "obey"}
            self._archive = Archive(self._path, self._db, settings.warc_size, facts, is_durable)
            stack.callback(self._archive.close)
            self.reserve, self.write_large = self._archive.reserve, self._archive.write_large
            self.copy_large = self._archive.copy_large
            self.loads = Loads(self._db)
            self.commits = 0
            self.queue, self.revisits = Queue(self._db), Revisits(self._db, self._archive)
            self.screenshots = Screenshots(self._db, self._archive)
            self.commit()
            self._closing = stack.pop_all()

    def tables(self, kind: Callable[[sqlite3.Connection], T]) -> T:
        """A feature's own tables, which are committed with the rest."""
        return kind(self._db)

    @property
    def must_commit(self) -> bool:
        """The WARC file is full, and the next can start only at a commit."""
        return self._archive.is_full

    def commit(self) -> None:
        for receiver in list(self._unsent):
            self._pack(receiver)
        self._archive.commit()
        self.commits += 1

    @property
    def changes(self) -> int:
        """The rows that have been written since it was opened."""
        return self._db.total_changes

    def limit_cache(self, size: int) -> None:
        self._db.execute(f"PRAGMA cache_size = -{size >> 10}")

    def close(self) -> None:
        """Drop whatever is not committed."""
        self._closing.close()

    def counts(self) -> dict[str, int]:
        totals = dict(self._db.execute("SELECT name, sum(n) FROM counts GROUP BY name"))
        return totals | {"requests": self._db.execute("SELECT coalesce(max(id), 0) FROM fetches").fetchone()[0]}

    # Captures.

    def add_fetch(
        self, capture: Capture, packed: warc.Packed | None, error: object = None, original: int | None = None
    ) -> int:
        """Record a request. With `packed`, its response goes into the archive, or its revisit of `original`."""
        digest, place = (packed.payload_digest, self._archive.append(packed)) if packed else (None, (None, None, None))
        error = None if error is None else str(error)
        content_type = media.essence(capture.header("content-type"))
        row = capture.url, capture.fetched_at, capture.status or None, error, capture.size, content_type, digest
        method = None if capture.method == "GET" else capture.method
        query = "INSERT INTO fetches VALUES (NULL,?,?,?,?,?,?,?,?,?,?,?,?)"
        return self._db.execute(query, (*row, *place, original, method)).lastrowid or 0

    def add_warning(self, url: str, warning: str) -> None:
        """To the last fetch of a URL, unless that has one."""
        last = "SELECT max(id) FROM fetches WHERE url = ?"
        self._db.execute(f"UPDATE fetches SET error = coalesce(error, ?) WHERE id = ({last})", (warning, url))

    def add_version(self, fetch: int, page: Page, links: Mapping[str, str] | None) -> None:
        """With no links, the page is gone."""
        flags = [flag for flag in _FLAGS if flag in page.directives] if links is not None else []
        marks: dict[str, object] = {"truncated": page.capture.truncated, "rendered": page.raw, "shell": page.unrendered}
        marks["revised"] = page.visit.change is ChangeStatus.CHANGED
        flags += [flag for flag, applies in marks.items() if applies]
        flags += usage.refusal_flags((page.raw or page).capture.values) if links is not None else []
        self.put_version(fetch, page.visit, page.capture.fetched_at, flags, page.score, links)

    def put_version(
        self,
        fetch: int,
        visit: Visit,
        since: float,
        flags: list[str],
        score: float | None,
        links: Mapping[str, str] | None,
    ) -> None:
        """In its place in the page's history."""
        until = self._make_room(visit.id, since) if visit.is_revisit else None
        host = self.queue.host_id(urls.host(visit.url))
        row = fetch, visit.id, host, since, until, int(links is None), " ".join(flags), score
        self._db.execute("INSERT INTO versions VALUES (?,?,?,?,?,?,?,?)", row)
        if links:
            self._db.execute("INSERT INTO links VALUES (?, ?)", (fetch, orjson.dumps(links)))

    def _make_room(self, url: int, since: float) -> float | None:
        """End the version that was current at a time, and give the start of the next, if there is one."""
        self._db.execute(
            "UPDATE versions SET until = ?2 WHERE url = ?1 AND since <= ?2 AND (until IS NULL OR until > ?2)",
            (url, since),
        )
        query = "SELECT min(since) FROM versions WHERE url = ? AND since > ?"
        return self._db.execute(query, (url, since)).fetchone()[0]  # type: ignore[no-any-return]

    def add_rendering(self, fetch: int, page: Page, original: warc.Packed) -> None:
        self.put_rendering(fetch, warc.pack_rendering(page.url, page.capture, original))

    def put_rendering(self, fetch: int, packed: warc.Packed) -> None:
        row = fetch, packed.payload_digest, *self._archive.append(packed)
        self._db.execute("INSERT INTO renderings VALUES (?,?,?,?,?)", row)

    def has_shells(self) -> bool:
        return bool(self._db.execute(f"{SHELLS} LIMIT 1").fetchone())

    def queue_shells(self) -> None:
        self._db.execute(f"UPDATE urls SET again = 1 WHERE id IN ({SHELLS})")

    def queue_lost(self) -> int:
        """Queue what a damaged WARC file has lost, and say how many URLs that is."""
        rows = [(Rank.KNOWN_PAGE, url) for url in self._archive.lost_urls()]
        query = "UPDATE urls SET state = 'queued', reason = '', detail = '', attempts = 0, rank = ? WHERE id = ?"
        self._db.executemany(query, rows)
        if self.must_commit:
            self.commit()
        return len(rows)

    def has_fetch(self, capture: Capture) -> bool:
        """A WARC record has its time to the microsecond."""
        query = "SELECT 1 FROM fetches WHERE fetched_at BETWEEN ?1 - 1e-6 AND ?1 + 1e-6 AND +url = ?2 AND digest = ?3"
        digest = warc.payload_digest_of(capture)
        return bool(self._db.execute(query, (capture.fetched_at, capture.url, digest)).fetchone())

    def has_current_version(self, visit: Visit) -> bool:
        query = "SELECT 1 FROM versions WHERE url = ? AND until IS NULL AND NOT gone"
        return bool(self._db.execute(query, (visit.id,)).fetchone())

    def followed_links(self, visit: Visit) -> dict[str, str]:
        row = self._db.execute(
            "SELECT texts FROM versions JOIN links USING (fetch)"
            " WHERE url = ? AND until IS NULL AND flags NOT LIKE '%nofollow%'",
            (visit.id,),
        ).fetchone()
        return orjson.loads(row[0]) if row else {}

    def indexable(self, host: str, most: int) -> list[str]:
        """The URLs of a host's latest HTML pages that are not marked noindex."""
        query = (
            "SELECT urls.url FROM versions JOIN urls ON urls.id = versions.url JOIN fetches ON fetches.id = fetch"
            " WHERE versions.host = ? AND until IS NULL AND NOT gone AND flags NOT LIKE '%noindex%'"
            " AND content_type LIKE '%html%' ORDER BY fetch DESC LIMIT ?"
        )
        return [url for (url,) in self._db.execute(query, (self.queue.host_id(host), most))]

    def stored_pages(self) -> Iterator[tuple[str, Capture]]:
        """The pages that are stored now, each as the browser made it if it was rendered."""
        query = (
            "SELECT fetch, urls.url, name, offset, contents.length, since FROM versions JOIN contents USING (fetch)"
            " JOIN urls ON urls.id = versions.url JOIN warcs ON warcs.id = warc"
            " WHERE until IS NULL AND NOT gone AND fetch > ? AND fetch <= ? ORDER BY fetch LIMIT 1"
        )
        last, end = 0, self.counts()["requests"]
        while row := self._db.execute(query, (last, end)).fetchone():
            last, url, *place = row
            with suppress(Unreadable):  # It is fetched again.
                yield url, self._archive.read(*place)

    def robots(self, origin: str) -> tuple[float, bytes] | None:
        row = self._db.execute("SELECT fetched_at, body FROM robots WHERE origin = ?", (origin,)).fetchone()
        return (row[0], row[1]) if row else None

    def save_robots(self, origin: str, fetched_at: float, body: bytes) -> None:
        self._db.execute("INSERT OR REPLACE INTO robots VALUES (?, ?, ?)", (origin, fetched_at, body))

    def referrer_policies(self, url: str) -> dict[str, str]:
        """Those that a page declared. Each request asks, and on most sites no page has any."""
        return self.recall(f"referrer {url}").get("policies", {}) if self._has_referrer_policies else {}

    def note_referrer_policies(self, url: str, policies: Mapping[str, str]) -> None:
        self._has_referrer_policies = True
        self.remember(f"referrer {url}", "policies", policies)

    @cached_property
    def _has_referrer_policies(self) -> bool:
        return bool(self._db.execute("SELECT 1 FROM memory WHERE owner GLOB 'referrer *' LIMIT 1").fetchone())

    # The outbox.

    def post(self, receiver: int, visit: Visit) -> None:
        visits = self._unsent.setdefault(receiver, [])
        visits.append(visit)
        if len(visits) >= _BATCH_SIZE:
            self._pack(receiver)

    def _pack(self, receiver: int) -> None:
        packed = orjson.dumps([fields_of(visit) for visit in self._unsent.pop(receiver)])
        self._db.execute("INSERT INTO outbox (shard, visits) VALUES (?, ?)", (receiver, packed))

    def batches(self, after: int, room: int) -> list[LinkBatch]:
        """The next ones, until they fill `room` bytes."""
        batches = []
        with closing(self._db.execute("SELECT * FROM outbox WHERE id > ? ORDER BY id", (after,))) as rows:
            while room > 0 and (row := rows.fetchone()):
                batches.append(batch := LinkBatch(self.number, *row))
                room -= len(batch.packed)
        return batches

    def delivered(self, batch: int) -> None:
        self._db.execute("DELETE FROM outbox WHERE id = ?", (batch,))

    # Reviews.

    def ask_review(self, site: str, reason: str) -> None:
        self._db.execute("INSERT OR REPLACE INTO reviews (site, reason) VALUES (?, ?)", (site, reason))

    def next_review(self) -> tuple[int, str, str] | None:
        return self._db.execute("SELECT * FROM reviews ORDER BY id LIMIT 1").fetchone()  # type: ignore[no-any-return]

    def reviewed(self, review: int) -> None:
        self._db.execute("DELETE FROM reviews WHERE id = ?", (review,))

    # What policies remember.

    def recall(self, owner: str, key: str | None = None) -> dict[str, Any]:
        if key is None:
            rows = self._db.execute("SELECT key, value FROM memory WHERE owner = ?", (owner,))
        else:
            rows = self._db.execute("SELECT key, value FROM memory WHERE owner = ? AND key = ?", (owner, key))
        return {key: orjson.loads(value) for key, value in rows}

    def recall_containing(self, owner: str, text: str) -> Iterator[tuple[str, Any]]:
        """Each key and value whose JSON has a text in it."""
        query = "SELECT key, value FROM memory WHERE owner = ? AND instr(value, ?)"
        return ((key, orjson.loads(value)) for key, value in self._db.execute(query, (owner, text.encode())))

    def remember(self, owner: str, key: str, value: Any) -> None:
        packed = orjson.dumps(value, option=orjson.OPT_NON_STR_KEYS)
        self._db.execute("INSERT OR REPLACE INTO memory VALUES (?, ?, ?)", (owner, key, packed))


@cache
def _empty_database() -> sqlite3.Connection:
    """Links to other sites open most shards at once, and copying this is quicker than running the schema for each."""
    schema = resources.files(__package__).joinpath("schema.sql").read_text()
    db = sqlite3.connect(":memory:", check_same_thread=False)
    db.executescript(f"{schema}; PRAGMA user_version = {folder.FORMAT}")
    return db


def _connect(path: Path) -> sqlite3.Connection:
    sqlite_version.require()
    if not path.exists():
        # Made under another name, so that a reader never finds a database without its tables.
        draft = path.with_suffix(".new")
        draft.unlink(missing_ok=True)
        with closing(sqlite3.connect(draft)) as db:
            db.execute("PRAGMA journal_mode = OFF")
            _empty_database().backup(db)
            db.execute("PRAGMA journal_mode = WAL")
        draft.replace(path)
    db = sqlite3.connect(path, timeout=10)
    # FULL, because a sender forgets a parcel once its receiver has committed it.
    db.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY;"
        "PRAGMA cache_size = -500; PRAGMA journal_size_limit = 64000000;"
        "PRAGMA recursive_triggers = ON"  # Or a cluster's checkpoints would miss the rows that a REPLACE deletes.
    )
    deltas.absorb(db, path)
    migrations.migrate(db)
    return db
