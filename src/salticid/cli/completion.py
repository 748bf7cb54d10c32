"""Completion in a shell. Click knows the commands and options; what goes after them is told here, by its name."""

from collections.abc import Iterator
from functools import partial

import click
from click.shell_completion import CompletionItem, get_completion_class

from salticid import features
from salticid.cli.tasks import COMPLETING
from salticid.explore.options import STRATEGIES

_FILES = ("FILE", "PATH", "RULES", "EXAMPLES", "FOLDER")


@click.command(epilog='Example, for ~/.bashrc: eval "$(salticid completion bash)"')
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Write the script that has a shell complete commands and options."""
    completer = get_completion_class(shell)
    assert completer is not None
    click.echo(completer(click.get_current_context().find_root().command, {}, "salticid", COMPLETING).source())


def prepare(command: click.Command) -> None:
    for parameter in command.params:
        if not isinstance(parameter.type, click.Choice):
            parameter.shell_complete = partial(_complete, parameter)  # type: ignore[method-assign]
    for inner in getattr(command, "commands", {}).values():
        prepare(inner)


def _complete(parameter: click.Parameter, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
    shown = parameter.metavar or (parameter.name or "").upper()
    if shown == "DIR":
        return [CompletionItem(incomplete, "dir")]
    if any(name in shown for name in _FILES):
        return [CompletionItem(incomplete, "file")]
    return [CompletionItem(word) for word in _words(parameter.name, shown) if word.startswith(incomplete)]


def _words(name: str | None, shown: str) -> Iterator[str]:
    if "|" in shown and shown.islower():
        yield from shown.split("|")
    elif name == "strategy":
        yield from STRATEGIES
    elif name in ("table", "format"):
        yield from features.tables() if name == "table" else features.exporter().names
