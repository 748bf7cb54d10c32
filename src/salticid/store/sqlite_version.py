"""The oldest SQLite that can run our SQL."""

import sqlite3

from salticid.errors import Error

OLDEST = (3, 35)  # It brought RETURNING, and ON CONFLICT without a list of columns.


def require() -> None:
    """Raise a plain error if Python's SQLite is too old. Otherwise a query would fail with a syntax error."""
    if sqlite3.sqlite_version_info < OLDEST:
        raise Error(
            f"Salticid needs SQLite {'.'.join(map(str, OLDEST))} or later, and this Python has "
            f"{sqlite3.sqlite_version}. Upgrade the system's SQLite, or use a Python that brings its own, "
            "such as conda's or uv's."
        )
