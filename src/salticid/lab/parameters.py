"""The kinds of option that simulations have, and reading them from a TOML file."""

import difflib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from salticid.errors import UsageError
from salticid.model import units
from salticid.model.options import Option, Parse, declared, option, parsed


def declare(default: object, group: str, metavar: str, parse: Parse, help: str, shown: str = "") -> Any:
    """`shown` is the default as the help gives it."""
    return option(default, group, parse, metavar, f"{help} Default: {shown or default}.")


def whole(default: int, group: str, least: int, most: int, help: str, shown: str = "") -> Any:
    def parse(value: object) -> int:
        with suppress(ValueError):
            if (number := units.count(str(value).removesuffix(".0"), least)) <= most:
                return number
        raise ValueError(f"expected a whole number from {least} to {most:,}")

    return declare(default, group, "N", parse, help, shown)


def amount(default: float, group: str, help: str, least: float = 0) -> Any:
    def parse(value: object) -> float:
        with suppress(ValueError):
            if least <= (number := float(str(value))) <= 1e6:
                return number
        raise ValueError(f"expected a number from {least:g} to 1,000,000")

    return declare(default, group, "X", parse, help, f"{default:g}")


def share(default: float, group: str, help: str) -> Any:
    return declare(default, group, "SHARE", units.share, help, f"{default:.0%}")


def seed(default: int, group: str) -> Any:
    return whole(default, group, 0, 10**15, "The same seed gives the same results.")


def given(kind: Any, options: Mapping[str, object], file: Path | None = None) -> dict[str, Any]:
    """The values for the dataclass `kind`, checked. An option wins over the file."""
    known = declared(kind)
    values = _read(file, known) if file else {}
    return values | parsed(known, options)


def _read(path: Path, known: Mapping[str, Option]) -> dict[str, Any]:
    from salticid.inputs import toml

    values: dict[str, Any] = {}
    for key, value in _entries(toml.read(path)):
        if (name := key.strip().lower().replace("-", "_")) not in known:
            close = difflib.get_close_matches(name, known, 1)
            hint = f"Did you mean {close[0]}?" if close else "--help lists them."
            raise UsageError(f"{path}: there is no setting {key}. {hint}")
        if name in values:
            raise UsageError(f"{path}: {key} is given twice.")
        try:
            values[name] = known[name].parse(value)
        except ValueError as error:
            raise UsageError(f"{path}: {key} {value!r}: {error}.") from None
    if not values:
        raise UsageError(f"{path} has no settings.")
    return values


def _entries(table: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Tables, of any name, only group the keys."""
    for key, value in table.items():
        yield from _entries(value) if isinstance(value, dict) else [(key, value)]
