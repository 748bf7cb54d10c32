"""What the `lab` commands share: the options of a simulation, and where its results go."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from salticid.cli.options import GroupedOption
from salticid.cli.terminal import report, say
from salticid.model.options import declared
from salticid.spelling import flag_of

if TYPE_CHECKING:
    from salticid.lab.output import Files

Command = Callable[..., Any]


def options_of(kind: type) -> Callable[[Command], Command]:
    """One for each of the parameters that a dataclass declares."""

    def decorate(command: Command) -> Command:
        for name, (_, group, _, metavar, help, *_) in reversed(declared(kind).items()):
            command = click.option(flag_of(name), metavar=metavar, help=help, cls=GroupedOption, group=group)(command)
        return command

    return decorate


def out_option(default: str) -> Callable[[Command], Command]:
    help = f"Where the HTML report goes. The JSON goes beside it. Default: {default}."
    return click.option("-o", "--out", metavar="FILE", type=Path, help=help)


def files_for(out: Path | None, source: Path | None) -> "Files | None":
    from salticid.lab import output

    return output.files_for(out.expanduser(), source) if out else None


def present(
    result: Mapping[str, Any], text: str, html: Callable[[], str], files: "Files | None", as_json: bool
) -> None:
    """The files come first, since a closed pipe ends the command."""
    if files:
        files.write(html(), result)
    report(result, text, as_json)
    if files:
        say(f"Wrote {files.html} and {files.json}")
