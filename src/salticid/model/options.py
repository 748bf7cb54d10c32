"""How an option is declared: once, as a field of a dataclass. Each front and `crawl.toml` read that."""

import dataclasses
import difflib
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from salticid.errors import UsageError
from salticid.spelling import Opt

Parse = Callable[[Any], Any]  # Raises ValueError.


class Option(NamedTuple):
    default: Any
    group: str  # Its heading in the help.
    parse: Parse
    metavar: str
    help: str
    judging: bool  # When it changes, the links that were skipped are judged again.
    label: str  # What the web page calls it.
    local: bool  # It is refused over the network, as all must be that name a file or a program, or lift a guard.


def option(
    default: Any,
    group: str,
    parse: Parse,
    metavar: str,
    help: str,
    judging: bool = True,
    label: str = "",
    local: bool = False,
) -> Any:
    """A field of a dataclass."""
    return dataclasses.field(
        default=default, metadata={"option": Option(default, group, parse, metavar, help, judging, label, local)}
    )


def declared(kind: Any) -> dict[str, Option]:
    """The options of a dataclass, by name."""
    return {field.name: field.metadata["option"] for field in dataclasses.fields(kind) if field.metadata}


def parsed(options: Mapping[str, Option], given: Mapping[str, Any], others: Iterable[str] = ()) -> dict[str, Any]:
    """The given values, checked. None stands for the default. `others` has more names that a typo may have meant."""
    for name in given.keys() - options.keys():
        close = difflib.get_close_matches(name, [*options, *others], 1)
        raise UsageError(f"There is no option {name}." + (f" Did you mean {close[0]}?" if close else ""))
    return {name: _parse(name, options[name], value) for name, value in given.items()}


def _parse(name: str, option: Option, value: Any) -> Any:
    if value is None or (option.default is None and str(value).lower() == "none"):
        return option.default
    try:
        return option.parse(value)
    except ValueError as error:
        shown = ", ".join(map(str, value)) if isinstance(value, tuple | list) else value
        raise UsageError(f"{Opt(name, shown, as_given=True)}: {error}.") from None
