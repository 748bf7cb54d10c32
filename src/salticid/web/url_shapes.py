"""Reduces URLs to patterns, so that similar ones can be grouped and crawler traps recognised."""

import re
from functools import lru_cache
from itertools import accumulate

from salticid.web import urls

_DATE = re.compile(
    r"(?<!\d)(?:19|2\d)\d\d(?:[-/_.]|%2F)(?:w\d|0?[1-9]|1[0-2])(?!\d)|(?<!\d)(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:[0-3]\d)?(?!\d)"
    r"|(?<![a-z])(?:(?:year|month|week|day|date)[=/]\d|(?:y|yr)=\d{4})",
    re.IGNORECASE,
)
_NUMBERED_SEGMENT = re.compile(r"/[^/\d]*+\d[^/]*+")
_RUNS = {times: re.compile(rf"((?:/[^/]*+){{1,4}}?)\1{{{times - 1}}}(?![^/])") for times in (3, 6)}


@lru_cache(maxsize=1024)
def shape(url: str) -> str:
    """The URL with what varies left out: `example.org/cal/*/*`, `example.org/shop?colour&sort`."""
    path, _, query = urls.target(url).partition("?")
    masked = _NUMBERED_SEGMENT.sub("/*", path)
    if query:
        masked += "?" + "&".join(sorted({pair.partition("=")[0] for pair in query.split("&")}))
    elif masked == path and path != "/":
        masked = path.rstrip("/").rpartition("/")[0] + "/*"
    return urls.host(url) + masked


@lru_cache(maxsize=1024)
def sections(url: str) -> list[str]:
    """The parts of the site that the URL is in, widest first: the host, and the first two segments of its path."""
    segments = _NUMBERED_SEGMENT.sub("/*", urls.path(url)).split("/", 3)[1:3]
    if "?" not in url and urls.path(url).count("/") <= 2:
        segments.pop()  # That is the page's own name.
    return [f"{start}/…" for start in accumulate([urls.host(url), *segments], "{}/{}".format)]


def has_date(url: str) -> bool:
    return _DATE.search(urls.target(url)) is not None


def repeats(url: str, times: int) -> bool:
    """Whether a run of segments comes 3, or 6, times in a row, as when a relative link leads back to its page."""
    path = urls.path(url)
    run = _RUNS[times].search(path) if path.count("/") >= times else None
    return run is not None and (times > 3 or not run[1].replace("/", "").isdigit())  # As in section 1/1/1.
