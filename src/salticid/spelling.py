"""Options in messages. A message holds an `Opt`, and the front that the user came through spells it.

Python's keywords are the default. The command line sets flags for its whole process, and a server sets a spelling for
each request.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

_FLAGS = {"out": "-o", "path": "-o", "headers": "--header", "since": "--from", "until": "--to"}


@dataclass(frozen=True)
class Opt:
    """An option by its keyword, perhaps with a value: `f"Try {Opt('render', 'never')}."`"""

    name: str
    value: object = ...
    as_given: bool = False  # The value is the user's own, so it is quoted whatever it is.

    def __str__(self) -> str:
        return current()(self)


Spelling = Callable[[Opt], str]


def as_keyword(option: Opt) -> str:
    return f"`{option.name}`" if option.value is ... else f"`{option.name}={option.value!r}`"


def as_flag(option: Opt) -> str:
    flag, value = _FLAGS.get(option.name) or flag_of(option.name), option.value
    if option.as_given:
        return f"{flag} {value!r}"
    if value is ... or value is True:
        return flag
    if value is False:
        return flag_of(f"no_{option.name}")
    text = "none" if value is None else str(value)
    return f"{flag} {text if text and ' ' not in text else repr(text)}"


@dataclass(frozen=True)
class Parameters:
    """For a request to a server: keywords for the options that it takes, and the operator's flags for the others."""

    names: frozenset[str]

    def __call__(self, option: Opt) -> str:
        return as_keyword(option) if option.name in self.names else as_flag(option)


@dataclass(frozen=True)
class Labels:
    """For the web page, which turns a label in these quotation marks into a link to its field."""

    labels: Mapping[str, str]

    def __call__(self, option: Opt) -> str:
        label, value = f"“{self.labels.get(option.name) or option.name.replace('_', ' ').capitalize()}”", option.value
        if option.as_given:
            return f"{label} is ‘{value}’"
        if value is ... or value is True:
            return label
        if value is False:
            return f"{label} turned off"
        return f"{label} left empty" if value in (None, "") else f"{label} set to {value}"


@dataclass(frozen=True)
class Phrase:
    """Words that differ on the web page, which has buttons where the other fronts have commands."""

    usual: str
    on_page: str

    def __str__(self) -> str:
        return self.on_page if isinstance(current(), Labels) else self.usual


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


_default: Spelling = as_keyword
_of_request = ContextVar[Spelling]("spelling")


def current() -> Spelling:
    return _of_request.get(_default)


def set_default(spelling: Spelling) -> None:
    """For a whole process, threads included."""
    global _default
    _default = spelling


@contextmanager
def using(spelling: Spelling) -> Iterator[None]:
    token = _of_request.set(spelling)
    try:
        yield
    finally:
        _of_request.reset(token)
