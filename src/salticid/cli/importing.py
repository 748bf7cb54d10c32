"""The `import` command."""

from pathlib import Path
from typing import Any

import click

from salticid.cli.options import given, out_option, setting
from salticid.cli.terminal import json_option, plural, report, say

_PROBLEMS_SHOWN = 20


@click.command("import", epilog="Example: salticid import 2024.warc.gz 2025.wacz -o archive")
@click.argument("files", nargs=-1, required=True, type=Path)
@out_option
@setting("max_size")
@setting("max_media_size")
@setting("select")
@json_option
def import_(files: tuple[Path, ...], out: Path, as_json: bool, **options: Any) -> None:
    """Bring in WARC and WACZ FILES, with their own dates.

    A WACZ that `salticid export` wrote gives the same tables again. A damaged file gives what is whole, and what is
    not is reported.
    """
    from salticid.api.importer import import_archives
    from salticid.api.site import Site

    problems: list[str] = []

    def complain(problem: str) -> None:
        problems.append(problem)
        if len(problems) <= _PROBLEMS_SHOWN:
            say(f"Not imported: {problem}")
        elif len(problems) == _PROBLEMS_SHOWN + 1:
            say("There are more problems; --json lists them all.")

    count = import_archives(files, out.expanduser(), given(options), complain)
    status = Site(out).status()
    if as_json:
        report(status | {"responses": count, "problems": problems}, "", as_json)
    say(
        f"Read {plural(count, 'response')}, with {plural(len(problems), 'problem')}. "
        f"{out} has {plural(status.pages, 'page')}."
    )
