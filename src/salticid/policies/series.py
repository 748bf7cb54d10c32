"""Tests a numbered series of pages by asking for one far ahead: a real series ends, and a trap does not.

A real series has ended long before, with an error, its last page, or an empty one. A trap goes on.
"""

import itertools
import re
from collections.abc import Collection
from statistics import median

from salticid.policies.learner import made_up_word
from salticid.web import url_shapes, urls

NUMBERED = re.compile(r"[/=]\d+(?:/|\.[a-z]+)?$")
LAST = -2  # The position of a URL's last number.

_LEAP = 10**8
_NUMBER = re.compile(r"(\d{1,18})")
_YEAR = re.compile(r"(?<!\d)(?:19|2\d)\d\d(?=\d\d(?:\d\d)?(?!\d)|(?!\d))")
_YEARS_AHEAD = 11
_SCATTERED = 1000  # A pager's links lie closer together than this.


def step(url: str, other: str) -> int | None:
    """Which number the two URLs differ in, counted from the end, if that is all that they differ in."""
    ours, theirs = _NUMBER.split(urls.target(url)), _NUMBER.split(urls.target(other))
    if len(ours) != len(theirs):
        return None
    differing = [index for index, part in enumerate(ours) if part != theirs[index]]
    return differing[0] - len(ours) if len(differing) == 1 and differing[0] % 2 else None


def leap(url: str, position: int) -> str | None:
    """The URL far ahead. For a date that is only some years, since a calendar may end after centuries."""
    parts = _NUMBER.split(urls.target(url))
    if url_shapes.has_date(url):
        later, found = _YEAR.subn(lambda year: str(int(year[0]) + _YEARS_AHEAD), urls.target(url))
        return urls.origin(url) + later if found else None
    if -position > len(parts):
        return None
    parts[position] = str(int(parts[position]) + _LEAP)
    return urls.origin(url) + "".join(parts)


def beside(url: str) -> str | None:
    """The URL with its last value, or else its name, made up: a far larger number for a number, or a word."""
    if NUMBERED.search(url):
        return leap(url, LAST)
    if "?" in url and "=" in url:
        return f"{url.rpartition('=')[0]}={made_up_word(url)}"
    folder, _, name = url.rstrip("/").rpartition("/")
    extension = name[name.rindex(".") :] if "." in name else ""
    return f"{folder}/{made_up_word(url)}{extension}{'/' * url.endswith('/')}"


def leads_further(probe: str, link: str) -> bool:
    """Whether a link on the page far ahead goes on from there. Month 10**8 may have become a year."""
    if url_shapes.shape(link) != url_shapes.shape(probe):
        return False
    position = step(link, probe)
    if position:
        return _number(link, position) > _number(probe, position) >= _LEAP
    ours, theirs = (set(map(int, _NUMBER.findall(urls.target(url)))) for url in (link, probe))
    return max(ours - theirs, default=0) > _LEAP // 1000


def goes_on(probe: str, position: int, links: Collection[str]) -> bool:
    """Whether the page far ahead leads further still or, as in a link farm, to numbers all over the place."""
    if url_shapes.has_date(probe):
        years = set(_YEAR.findall(urls.target(probe)))
        alike = (url for url in links if url_shapes.shape(url) == url_shapes.shape(probe))
        return any(years.intersection(_YEAR.findall(urls.target(url))) for url in alike)
    numbers = sorted(_number(url, position) for url in links if step(url, probe) == position)
    scattered = len(numbers) > 2 and median(b - a for a, b in itertools.pairwise(numbers)) > _SCATTERED
    return scattered or any(leads_further(probe, url) for url in links)


def _number(url: str, position: int) -> int:
    return int(_NUMBER.split(urls.target(url))[position])
