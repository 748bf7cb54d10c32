"""Tells the WebSocket messages that only read from those that may write."""

import re
from collections.abc import Iterator

import orjson

from salticid.web.actions import commands

_READS = frozenset(
    """get list load loadmore fetch read query search find more next page history snapshot subscribe sub listen join
    hello hi init ready connect ping pong probe heartbeat""".split()
)
_WRITES = frozenset(
    """create add insert save update edit set put post send say publish submit upload mark register reset toggle clear
    write mutation""".split()
)
_NAMING = frozenset("type action method op operation cmd command event msg kind do request".split())
_ARGUMENTS = frozenset("id ids payload data params args channel topic room ref path url key token version".split())
_FRAMING = re.compile(r"\d*(?:/[\w/-]*,\d*)?")  # Some protocols put a code and a namespace before their JSON.
_LEADING_WORDS = 3
_DEEPEST = 3


def objection(message: str | bytes, is_trusted: bool) -> str | None:
    """Why a message is held back. A trusted one goes unless it names an action, and another only if it names a read."""
    if isinstance(message, bytes):
        return None if is_trusted else "a binary message, which might be an action"
    text = _FRAMING.sub("", message, count=1)
    try:
        names = list(_names(orjson.loads(text), 0))
    except ValueError:
        names = [" ".join(text.partition("\n")[0].split()[:_LEADING_WORDS])]
    words = set(commands.words(" ".join(names)))
    is_doubtful = not is_trusted and commands.effects(" ".join(words - _READS))
    if words & _WRITES or any(map(commands.is_command, words - _READS)) or is_doubtful:
        return "a message that names an action"
    is_wordless = not any(map(str.isalpha, text))
    return None if is_trusted or is_wordless or words & _READS else "a message that might be an action"


def _names(value: object, depth: int) -> Iterator[str]:
    """The parts of a message that say what it does."""
    if isinstance(value, str):
        yield " ".join(value.split()[:_LEADING_WORDS])
    elif isinstance(value, list) and depth < _DEEPEST:
        for item in value:
            yield from _names(item, depth + 1)
    elif isinstance(value, dict) and depth < _DEEPEST:
        for key, item in value.items():
            if key == "query" and isinstance(item, str):
                yield "mutation" if "mutation" in item else "query"
            elif key.lower() in _NAMING or isinstance(item, dict):
                yield from _names(item, depth + 1)
            if depth == 0 and not _NAMING.intersection(value) and key.lower() not in _ARGUMENTS:
                yield key  # As in {"delete": 3}.
