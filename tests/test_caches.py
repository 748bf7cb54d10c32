import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from salticid.derived.caches import Cache

SCHEMA = "CREATE TABLE numbers (n)"


def add(cache, number):
    with closing(cache.open()) as db, db:
        db.execute("INSERT INTO numbers VALUES (?)", (number,))


def numbers(cache):
    with closing(cache.read()) as db:
        return sorted(n for (n,) in db.execute("SELECT n FROM numbers"))


def test_writers_that_start_at_once_share_one_file(tmp_path):
    cache = Cache(tmp_path, "test", SCHEMA)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add, [cache] * 8, range(8)))
    assert numbers(cache) == list(range(8))


def test_a_file_that_was_made_otherwise_is_replaced(tmp_path):
    first, second = (Cache(tmp_path, "test", SCHEMA, version) for version in (1, 2))
    first.path.parent.mkdir()
    with closing(sqlite3.connect(first.path)) as db:
        db.execute("CREATE TABLE numbers (other, columns)")
    add(first, 1)
    assert (numbers(first), numbers(second)) == ([1], [])
    add(second, 2)
    assert (numbers(first), numbers(second)) == ([], [2])
