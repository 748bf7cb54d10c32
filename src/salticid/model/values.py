"""The kinds of value that options take, from a shell, Python or `crawl.toml`. A wrong one raises ValueError."""

import os
from collections.abc import Iterable
from functools import partial

from salticid.model import units

_LONGEST_TOPIC = 1000


def switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("expected true or false")
    return value


class Choice:
    def __init__(self, *choices: str) -> None:
        self.choices = choices

    def __call__(self, value: object) -> str:
        name = str(value).lower().removesuffix("-first")
        name = {"bfs": "breadth", "dfs": "depth"}.get(name, name)
        if name not in self.choices:
            raise ValueError(f"expected one of {', '.join(self.choices)}")
        return name


def texts(value: object) -> tuple[str, ...]:
    items = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if not all(isinstance(item, str) for item in items):
        raise ValueError("expected text")
    return tuple(str(item) for item in items if item)


def line(value: object) -> str:
    if not isinstance(value, str) or not value.strip() or not value.isprintable():
        raise ValueError("expected one line of text")
    return value.strip()


def files(value: object) -> tuple[str, ...]:
    """As absolute paths, since a crawl may be resumed from elsewhere."""
    names = value if isinstance(value, list | tuple) else [value]
    return tuple(os.path.abspath(os.path.expanduser(str(name))) for name in names if name)


def file(value: object) -> str | None:
    return next(iter(files(value)), None)


def pages(value: object) -> tuple[str, ...]:
    names = map(str, value if isinstance(value, list | tuple) else [value])
    return tuple(_file_if_there(name) for name in names if name)


def model(value: object) -> str:
    return "default" if value == "default" else _file_if_there(line(str(value)))


def _file_if_there(name: str) -> str:
    path = os.path.expanduser(name)
    return os.path.abspath(path) if os.path.exists(path) else name


def words(value: object) -> str:
    text = " ".join(", ".join(texts(value)).split())
    if not any(map(str.isalnum, text)) or len(text) > _LONGEST_TOPIC:
        raise ValueError(f"expected some words, in at most {_LONGEST_TOPIC:,} characters")
    return text.encode(errors="replace").decode()


def timeout(value: object) -> float:
    if not (seconds := units.duration(value)):
        raise ValueError("expected more than 0 seconds")
    return seconds


positive = partial(units.count, least=1)
