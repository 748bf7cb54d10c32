"""URL templates, such as `example.org/wiki/History/{*}?limit={n}`, in which `{*}` is a name and `{n}` a number.

A page's history, print view or feed has an address that is made from the page's own, so a template is found by
looking for that page's name in it.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import unquote_plus

from salticid.web import urls

_NAME, _NUMBER = "{*}", "{n}"
_DIGITS = r"(?:(?<![a-z])(?=[a-f]{0,63}\d)[0-9a-f]{7,}|\d+)"  # Or a hash.
_ANY_NUMBER = re.compile(_DIGITS)
_EXTENSION = re.compile(r"(?:/index)?\.\w{1,5}$")
_FIRST_VALUE = re.compile(r"(?<==)[^&]+")
_TITLE = re.compile(r"(?<==)(?![a-z\d]*+(?:&|$))[^&]+")  # A value that is no plain word or number.
_LAST_SEGMENT = re.compile(r"[^/]+(?=/?$)")
_SLOT = re.compile(r"(\{[*n]\})")


def address(url: str) -> str:
    """What templates are matched with. A space is the same however it is written."""
    return urls.host(url) + _target(url)


def _target(url: str) -> str:
    return unquote_plus(urls.target(url)).replace(" ", "_")


def name_in(url: str, page: str) -> str | None:
    """The longest name of `page` that another URL on its host has, beyond what all such pages have."""
    if not page or url == page or urls.host(url) != urls.host(page):
        return None
    target = _target(url)
    return next((name for name in _names(page) if _place_of(name, target) >= 0), None)


def end_of_name(url: str, page: str) -> int:
    """Where in a URL the name of `page` ends. Of several pages that it names, the last is the most particular."""
    name = name_in(url, page)
    return _place_of(name, _target(url)) + len(name) if name else 0


@lru_cache(maxsize=256)
def _names(url: str) -> list[str]:
    path, _, query = _target(url).partition("?")
    values = [pair.partition("=")[2] for pair in query.split("&")]
    is_script = bool(query and _EXTENSION.search(path))
    return sorted(filter(None, values if is_script else [*values, *_tails(path)]), key=len, reverse=True)


def _tails(path: str) -> Iterator[str]:
    segments = _EXTENSION.sub("", path).strip("/").split("/")
    return ("/".join(segments[start:]) for start in range(len(segments)))


def _place_of(name: str, target: str) -> int:
    """Where a name stands as a whole, and not as a part of a longer one."""
    start = len(target)
    while (start := target.rfind(name, 0, start + len(name) - 1)) > 0:
        if target[start - 1] in "/=:" and target[start + len(name) :][:1] in "/?&.;":
            return start
    return -1


def template(url: str, subject: str | None = None) -> str:
    """The URL without its numbers, and without the name of `subject` or else what seems to be its own name."""
    target = _target(url)
    name = subject and name_in(url, subject)
    if name and not name.isdecimal():
        start = _place_of(name, target)
        return urls.host(url) + _ANY_NUMBER.sub(_NUMBER, target[:start] + _NAME + target[start + len(name) :])
    masked = _ANY_NUMBER.sub(_NUMBER, _TITLE.sub(_NAME, target, count=1))
    if masked == target:
        masked = (_FIRST_VALUE if "?" in target else _LAST_SEGMENT).sub(_NAME, target, count=1)
    return urls.host(url) + masked


def has_number(url: str, subject: str) -> bool:
    """Whether a URL has a number that the address of its subject lacks, as that of a revision does."""
    return bool(_ANY_NUMBER.search(_target(url).replace(name_in(url, subject) or "\0", "", 1)))


def matches(template: str, address: str) -> bool:
    return _compiled(template).fullmatch(address) is not None


def folder_in(template: str, address: str) -> str:
    """The first folder of the name that an address has in a template's place for one."""
    match = _compiled(template).fullmatch(address)
    folder, slash, _ = (match[1] if match and match.lastindex else "").partition("/")
    return _ANY_NUMBER.sub(_NUMBER, folder) if slash else ""


@lru_cache(maxsize=4096)
def _compiled(template: str) -> re.Pattern[str]:
    slots = {_NAME: "([^?&]+)", _NUMBER: f"(?>{_DIGITS})"}
    return re.compile("".join(slots.get(part) or re.escape(part) for part in _SLOT.split(template)))
