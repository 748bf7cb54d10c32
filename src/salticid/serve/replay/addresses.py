"""The addresses under /replay/, and the two ways in which they and Memento's headers write a time."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from email.utils import formatdate, parsedate_to_datetime
from urllib.parse import quote, unquote

from salticid.web import urls
from salticid.web.rewriter import Use

PLAIN = "/replay/"
RAW = "id_"  # After a time, it asks for the bytes as they came. Other archives spell it so too.
EMBEDDED = "em_"  # After the time of a page, it asks for the copy of an asset or a frame that goes with it.
STAMP = r"[0-9]{4,20}"

_EARLIEST = "00000101000000000000"
_HTTP_DATE = re.compile(r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun), \d\d [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d GMT", re.ASCII)


def address(url: str, moment: float, prefix: str = PLAIN, form: str = "") -> str:
    """The path that replays `url` as it was nearest to `moment`, in seconds since 1970."""
    return f"{prefix}{stamp(moment)}{form}/{tail(url)}"


def locator(moment: float, prefix: str) -> Callable[[str, Use], str]:
    """`address` for the many URLs of one page."""
    start = f"{prefix}{stamp(moment)}"
    return lambda url, use: f"{start}{'' if use is Use.LINK else EMBEDDED}/{tail(url)}"


def tail(url: str) -> str:
    """A URL as the end of a path. A `#` route is escaped, so that it reaches the server and its `..` climbs nowhere."""
    start, mark, route = url.partition("#")
    return f"{start}%23{quote(route, safe='').replace('%', '!')}" if mark else url


def urls_in(written: str) -> list[str]:
    """The URLs that a tail may stand for, since its last `%23` either is the URL's own or starts its route."""
    written = re.sub(r"(?i)^(https?):/*", r"\1://", written)  # Proxies merge slashes.
    start, mark, rest = written.rpartition("%23")
    candidates = [written, f"{start}#{unquote(rest.replace('!', '%'))}"] if mark else [written]
    return [url for candidate in candidates if (url := urls.resolve(urls.with_scheme(candidate)))]


def stamp(moment: float) -> str:
    """A time as the usual 14 digits, and the microseconds if there are any: two versions may share a second."""
    time = datetime.fromtimestamp(moment, UTC)
    return f"{time.year:04}{time:%m%d%H%M%S%f}".removesuffix("000000")


def moment_of(digits: str) -> float:
    """Parse a stamp. Fewer digits mean the start of the year, the month or the day. Raises ValueError."""
    return datetime.strptime(digits + _EARLIEST[len(digits) :], "%Y%m%d%H%M%S%f").replace(tzinfo=UTC).timestamp()


def http_date(moment: float) -> str:
    return formatdate(int(moment), usegmt=True)


def moment_of_http_date(text: str) -> float:
    """Parse the one form of date that Memento allows. Raises ValueError."""
    if not _HTTP_DATE.fullmatch(text):
        raise ValueError(text)
    return parsedate_to_datetime(text).timestamp()
