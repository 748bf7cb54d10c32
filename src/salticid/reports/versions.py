"""From an address to its page's history, and to the version of some time. Redirects are followed."""

import itertools

from salticid.errors import Error
from salticid.model import units
from salticid.reports import status
from salticid.store.history import Moment, moments_of
from salticid.store.reader import Reader, Version
from salticid.web import urls


class NoVersion(Error):
    """The folder has no such page at that time."""


class NeverStored(NoVersion):
    """Nor at any other."""


def moments(reader: Reader, url: str) -> list[Moment]:
    """Oldest first, without the past versions whose records are lost, which nothing can be compared with."""
    *past, last = _all_moments(reader, url)
    return [*(moment for moment in past if not moment.version or reader.can_read(moment.version)), last]


def _all_moments(reader: Reader, url: str) -> list[Moment]:
    """From its first version on."""
    for hop in urls.redirects_from(url, reader.redirect_of):
        if found := list(itertools.dropwhile(lambda moment: not moment.version, moments_of(reader, hop))):
            return found
    raise NeverStored(f"{hop} is not a page of this crawl: {status.why(reader, hop).explanation}.")


def at(reader: Reader, url: str, as_of: float | None) -> Version:
    found = _all_moments(reader, url)
    first = found[0]
    earlier = [moment for moment in found if as_of is None or moment.at <= as_of]
    if not earlier:
        raise NoVersion(f"{first.url} was first fetched at {units.iso(first.at)}.")
    if not earlier[-1].version:
        raise NoVersion(f"{first.url} was found gone at {units.iso(earlier[-1].at)}. Its earlier versions are kept.")
    return earlier[-1].version
