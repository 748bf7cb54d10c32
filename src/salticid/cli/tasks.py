"""The top of the command line: its commands, listed by task."""

import os
import shlex
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib import import_module
from typing import Any

import click

from salticid.errors import UsageError

COMPLETING = "_SALTICID_COMPLETE"  # A shell sets it when it asks for completions.

# What other tools call things. Click suggests only names that are spelled alike.
_GUESSES = dict.fromkeys(("download", "mirror", "archive"), "crawl URL -o DIR")
_GUESSES |= dict.fromkeys(("fetch", "scrape"), "get URL") | dict.fromkeys(("sitemap", "urls"), "map URL")
_GUESSES |= dict.fromkeys(("resume", "continue"), "crawl -o DIR") | {"update": "refresh DIR", "help": "--help"}


class _Commands(Mapping[str, click.Command]):
    """Imports each command when it is first looked up."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths = {_name(path): path for path in paths}

    def __getitem__(self, name: str) -> click.Command:
        module, function = self._paths[name].split(".")
        command: click.Command = getattr(import_module(f"{__package__}.{module}"), function)
        return command

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)


def _name(path: str) -> str:
    return path.partition(".")[2].removesuffix("_")


class Tasks(click.Group):
    def __init__(self, *arguments: Any, tasks: Mapping[str, Sequence[str]], **keywords: Any) -> None:
        """`tasks` names each command by its module in this package and its function."""
        keywords["commands"] = _Commands(path for paths in tasks.values() for path in paths)
        super().__init__(*arguments, **keywords)
        self._tasks = tasks

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for task, paths in self._tasks.items():
            commands = [self.commands[_name(path)] for path in paths]
            with formatter.section(task):
                formatter.write_dl([(f"{one.name:{width}}", one.get_short_help_str(limit=200)) for one in commands])
                formatter.write(f"{'':{formatter.current_indent}}{commands[0].epilog}\n")

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if not ctx.resilient_parsing and "://" in args[0]:
            raise UsageError(f"To crawl it: salticid crawl {shlex.quote(args[0])} -o DIR")
        if not ctx.resilient_parsing and args[0] in _GUESSES:
            raise UsageError(f"There is no command {args[0]}. Try `salticid {_GUESSES[args[0]]}`.")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            status = super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:  # The reader, such as `head`, has had enough.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        return status
