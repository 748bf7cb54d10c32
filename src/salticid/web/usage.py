"""What a site says that its pages may be used for, in `Content-Signal` and `Content-Usage`.

Both come as rules of robots.txt and as response headers. They govern use, and not fetching.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from salticid.web.robots import CONTENT_SIGNAL, CONTENT_USAGE, Robots

USES = ("search", "ai-input", "ai-train")
REFUSAL = "no-"  # With a use, the flag of a version whose headers refuse it.

# The values of each preference, the strictest first. `use` is a ceiling on how much of a page is kept.
_VALUES = dict.fromkeys(USES, ("no", "yes")) | {"use": ("immediate", "reference", "full")}
_SIGNAL_SYNONYMS = {"allow": "yes", "disallow": "no"}
_USAGE_KEYS = {"search": "search", "ai-use": "ai-input", "train-ai": "ai-train"}
_USAGE_VALUES = {"y": "yes", "n": "no"}

# A dictionary by RFC 9651.
_KEY = r"[a-z*][a-z0-9_.*-]*+"
_ITEM = r"""(?:[A-Za-z*][\w!#$%&'*+.^`|~:/-]*+|@?-?\d++(?:\.\d++)?|%?"(?:[^"\\]|\\.)*+"|:[\w+/=]*+:|\?[01])"""
_PARAMETERS = rf"(?:; *+{_KEY}(?:={_ITEM})?)*+"
_MEMBER = rf"({_KEY})(?:=({_ITEM}|\((?: *+{_ITEM}{_PARAMETERS})*+ *+\)))?{_PARAMETERS}"
_DICTIONARY = re.compile(rf"{_MEMBER}(?:[ \t]*+,[ \t]*+{_MEMBER})*+", re.ASCII)


def preferences(robots: Robots, target: str, header_values: Callable[[str], Sequence[str]]) -> dict[str, str]:
    """What is stated for a path and query: "yes" or "no" for each of `USES`, and perhaps `use`.

    `header_values` gives a response header's values by its name in lower case. Of two statements the stricter holds.
    """
    signals = [*robots.statements(CONTENT_SIGNAL, target), *header_values(CONTENT_SIGNAL)]
    usages = [] if robots.forbids(target) else robots.statements(CONTENT_USAGE, target)
    stated = {*_of_signals(signals), *_of_usages([*usages, ", ".join(header_values(CONTENT_USAGE))])}
    strictest = {key: next((one for one in values if (key, one) in stated), None) for key, values in _VALUES.items()}
    return {key: value for key, value in strictest.items() if value}


def in_headers(header_values: Callable[[str], Sequence[str]]) -> dict[str, Sequence[str]]:
    """Those of a response's headers that state preferences."""
    return {name: values for name in (CONTENT_SIGNAL, CONTENT_USAGE) if (values := header_values(name))}


def refusal_flags(header_values: Callable[[str], Sequence[str]]) -> list[str]:
    stated = preferences(Robots(), "/", header_values) if in_headers(header_values) else {}
    return [REFUSAL + use for use, value in stated.items() if value == "no"]


def refused_anywhere(robots: Robots) -> set[str]:
    """The uses that a robots.txt refuses for some path."""
    signals, usages = (
        [text for field, _, text in robots.preferences if field == name] for name in (CONTENT_SIGNAL, CONTENT_USAGE)
    )
    return {use for use, value in (*_of_signals(signals), *_of_usages(usages)) if use in USES and value == "no"}


def _of_signals(statements: Iterable[str]) -> Iterator[tuple[str, str]]:
    for statement in statements:
        for key, value in re.findall(r"(?<![\w-])([\w-]++)\s*+=\s*+(\w+)", statement.lower()):
            yield key, _SIGNAL_SYNONYMS.get(value, value)


def _of_usages(statements: Iterable[str]) -> Iterator[tuple[str, str]]:
    for statement in filter(_DICTIONARY.fullmatch, map(str.strip, statements)):
        for key, value in dict(re.findall(_MEMBER, statement)).items():
            if key in _USAGE_KEYS and value in _USAGE_VALUES:
                yield _USAGE_KEYS[key], _USAGE_VALUES[value]
