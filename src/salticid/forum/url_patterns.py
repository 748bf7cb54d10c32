"""Patterns of addresses, such as `/board/{*}-{n}/?page={n}`: how to guess one, widen it and match it.

`{n}` is a number. `{*}` is any text within one part, and parts end at `/ ? & ; =`.
"""

import re
from functools import lru_cache
from urllib.parse import unquote

NUMBER, ANY = "{n}", "{*}"

_SEPARATOR = re.compile(r"([/?&;=])")
_VARIABLE = re.compile(r"(\{[n*]\})")
_TOKEN = re.compile(r"\{[n*]\}|[^\W_]+|.", re.DOTALL)
_HASH = re.compile(r"(?<![a-zA-Z\d])(?=[a-zA-Z]*+\d++[a-zA-Z]++\d|[a-f\d]{8}|[a-zA-Z\d]{20})[a-zA-Z\d]{6,}+")
_ESCAPED_TEXT = re.compile(r"(?:%[89a-fA-F][0-9a-fA-F]|%20)+")
_EXTENSION = re.compile(r"\.[a-z]{2,5}$")
_NUMBERED = re.compile(r"\{n\}|(?:[a-z]{1,8}[-_]?)?\{n\}\.[a-z]{2,5}")  # Such as msg12.html.
MOST_VARIABLES = 4  # In one part. It keeps matching quick.


@lru_cache(maxsize=4096)
def spelled(address: str) -> str:
    """An address as patterns spell it: letters of any script are themselves, and braces are escaped."""
    return _ESCAPED_TEXT.sub(lambda run: unquote(run[0]), address).replace("{", "%7B").replace("}", "%7D")


@lru_cache(maxsize=4096)
def guess(address: str) -> str:
    """The pattern of one address: only its numbers and hashes are known to vary."""
    parts = split(spelled(address))
    return "".join(part if _is_name(parts, at) else _masked(part) for at, part in enumerate(parts))


def split(pattern: str) -> list[str]:
    """The parts, with a separator between each two."""
    return _SEPARATOR.split(pattern)


@lru_cache(maxsize=4096)
def skeleton(pattern: str) -> str:
    """What no widening changes: the host if there is one, separators, names of parameters, and numbered parts."""
    parts = split(pattern)
    return "".join(
        part if at % 2 or _is_name(parts, at) or _NUMBERED.fullmatch(part) else "_" * bool(part)
        for at, part in enumerate(parts)
    )


def matches(pattern: str, address: str) -> bool:
    return _regex(pattern).fullmatch(spelled(address)) is not None


def widened(pattern: str, other: str, varying: frozenset[str] = frozenset(), freely: bool = False) -> str | None:
    """The narrowest pattern for both, which have one skeleton. None if they differ in a keyword.

    A plain word is a keyword where something that varies follows it, as in `/user/{n}`, unless it is known to be
    `varying`.
    """
    ours, theirs = split(pattern), split(other)
    more_varies = False
    for at in range(len(ours) - 1, -1, -2):
        pair = ours[at], theirs[at]
        if pair[0] != pair[1]:
            if more_varies and not freely and all(_is_word(part) and part not in varying for part in pair):
                return None
            ours[at] = _common(*pair)
        more_varies = more_varies or "{" in ours[at]
    return "".join(ours)


def fixed_text(pattern: str) -> str:
    return _VARIABLE.sub(" ", pattern)


def _is_name(parts: list[str], at: int) -> bool:
    return parts[at + 1 : at + 2] == ["="] or (at == 4 and parts[0].endswith(":"))


def _is_word(part: str) -> bool:
    return _EXTENSION.sub("", part).isalpha()


def _masked(part: str) -> str:
    masked = re.sub(r"\d+", NUMBER, _HASH.sub(lambda found: found[0] if found[0].isdigit() else ANY, part))
    return ANY if masked.count("{") > MOST_VARIABLES else masked


def _common(one: str, other: str) -> str:
    ours, theirs = _TOKEN.findall(one), _TOKEN.findall(other)
    start = _shared(ours, theirs)
    end = _shared(ours[start:][::-1], theirs[start:][::-1])
    common = "".join([*ours[:start], ANY, *ours[len(ours) - end :]])
    common = re.sub(r"(?:\{[n*]\})*\{\*\}(?:\{[n*]\})*", lambda _: ANY, common)
    return ANY if common.count("{") > MOST_VARIABLES else common


def _shared(ours: list[str], theirs: list[str]) -> int:
    differing = (at for at, (one, other) in enumerate(zip(ours, theirs, strict=False)) if one != other)
    return next(differing, min(len(ours), len(theirs)))


@lru_cache(maxsize=4096)
def _regex(pattern: str) -> re.Pattern[str]:
    variables = {NUMBER: r"\d+", ANY: "[^/?&;=]*"}
    pieces = [variables.get(piece) or re.escape(piece) for piece in _VARIABLE.split(pattern)]
    return re.compile("".join(pieces).replace("/[^/?&;=]*", "/(?![/?]|$)[^/?&;=]*"))  # A segment is never empty.
