"""The countries of IP addresses, from a database in MaxMind's format."""

from collections.abc import Callable
from functools import lru_cache

from salticid.errors import UsageError


def locator(path: str) -> Callable[[str], str | None]:
    import maxminddb

    try:
        database = maxminddb.open_database(path)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror or error}.") from None
    except (maxminddb.InvalidDatabaseError, ValueError):
        raise UsageError(f"{path} is not an MMDB file. If it came in an archive, unpack it first.") from None

    @lru_cache(maxsize=4096)
    def locate(address: str) -> str | None:
        try:
            return _code_in(database.get(address))
        except (maxminddb.InvalidDatabaseError, ValueError):  # An IPv6 address, say, in a database of IPv4.
            return None

    return locate


def _code_in(record: object) -> str | None:
    """MaxMind and DB-IP nest the code in `country`. IPinfo and others give it directly."""
    if isinstance(record, dict):
        fields = ("iso_code", "country_code", "country", "registered_country")
        return next(filter(None, (_code_in(record.get(name)) for name in fields)), None)
    return record.upper() if isinstance(record, str) and len(record) == 2 else None
