"""`salticid seeds`, and where a command's seeds come from: its arguments, files, and standard input."""

import os
import re
import select
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import click

from salticid.cli.folders import folder_argument, open_folder
from salticid.cli.terminal import lines_option, report, say
from salticid.errors import UsageError

if TYPE_CHECKING:
    from salticid.inputs.seeds import Seed

_FILE_NAME = re.compile(r"(?:[./~][^:]*|[^/:]+)\.(?:txt|csv|tsv|lst|list)", re.IGNORECASE)
_WORD = re.compile(r"(?!localhost$)[^\W\d][\w-]*", re.IGNORECASE)


def read(arguments: Iterable[str], files: Iterable[str]) -> Iterator["Seed"]:
    from salticid.inputs import seeds

    names = list(files)
    for argument in arguments:
        if argument == "-" or ("://" not in argument and (_FILE_NAME.fullmatch(argument) or os.path.isfile(argument))):
            names.append(argument)
        elif _WORD.fullmatch(argument):  # As in `--topic sea birds`.
            raise UsageError(
                f"{argument!r} is not a web address. If it belongs to an option's value, put that in quotes. "
                f"If it is a host, write http://{argument}/."
            )
        else:
            yield from seeds.from_arguments([argument])
    for name in names:
        yield from seeds.from_path(name)


def are_piped(patient: bool) -> bool:
    """A crawl that is only being resumed must not wait for a pipe that nobody writes to."""
    if sys.stdin is None or sys.stdin.isatty():
        return False
    if not patient and (sys.platform == "win32" or not select.select([sys.stdin], [], [], 0.2)[0]):
        return False
    return bool(sys.stdin.buffer.peek(1))  # type: ignore[union-attr]


@click.command(epilog="Example: salticid seeds docs --remove https://example.org/dcos/")
@folder_argument
@click.option("--remove", multiple=True, metavar="URL", help="Take this seed out. Its stored pages stay. Repeatable.")
@lines_option
def seeds(folder: str, remove: tuple[str, ...], as_json: bool) -> None:
    """List the seeds and what became of each, or remove one.

    To correct one: salticid crawl URL -o DIR --instead-of URL
    """
    site = open_folder(folder)
    for url in site.remove_seeds(remove) if remove else ():
        say(f"Removed the seed {url}")
    if not remove:
        for row in site.seeds():
            report(row, f"{row.state:8} {row.url}" + f"  ({row.explanation})" * bool(row.reason), as_json)
