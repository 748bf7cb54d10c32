"""The assets that each stored response names: found when first asked for, and cached."""

import sqlite3
from contextlib import suppress

import orjson

from salticid.derived.caches import Cache, digest
from salticid.errors import FetchError
from salticid.model import assets
from salticid.model.page import Page
from salticid.model.visit import Visit
from salticid.store.archive import Place
from salticid.store.reader import Reader

_VERSION = 2  # Of the rules in web/assets.py.
_SCHEMA = "CREATE TABLE assets (record INTEGER PRIMARY KEY, kinds)"
_SAVED_AT_ONCE = 200


class NamedAssets:
    def __init__(self, reader: Reader) -> None:
        self._settings = settings = reader.manifest.settings
        self._db = Cache(reader.root, "assets", _SCHEMA, _VERSION, settings.max_links, settings.max_nesting).open()
        self._unsaved: dict[int, bytes] = {}

    def close(self) -> None:
        self._save()
        self._db.close()

    def of(self, url: str, place: Place, fetched_at: float, kind: str) -> dict[str, str]:
        """The kind of each URL that a response names, if it is loaded as `kind`. Raises `Unreadable`."""
        key = digest(url, place.file.name, place.offset, place.length, fetched_at, kind)
        with suppress(Exception):  # Whether it is absent or damaged, it is found again.
            return dict(
                orjson.loads(self._db.execute("SELECT kinds FROM assets WHERE record = ?", (key,)).fetchone()[0])
            )
        found = {}
        with suppress(FetchError):
            found = assets.named_by(Page(Visit(url), place.read(fetched_at), self._settings), kind)
        self._unsaved[key] = orjson.dumps(found)
        if len(self._unsaved) >= _SAVED_AT_ONCE:
            self._save()
        return found

    def _save(self) -> None:
        with suppress(sqlite3.DatabaseError), self._db:  # A full disk need not stop a report.
            self._db.executemany("REPLACE INTO assets VALUES (?, ?)", self._unsaved.items())
        self._unsaved.clear()
