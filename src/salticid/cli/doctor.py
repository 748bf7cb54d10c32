"""The `doctor` command."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from salticid import extras
from salticid.cli.terminal import json_option, plural, report
from salticid.errors import Error

if TYPE_CHECKING:
    from salticid.reports.rows import Row

_FEW_REQUESTS = 1000


@click.command(epilog="Example: salticid doctor")
@json_option
def doctor(as_json: bool) -> None:
    """Report the browser, the extras and the limits of this machine."""
    from salticid.api.machine import examine

    found = examine()
    report(found, "\n".join(_lines(found)), as_json)
    if found.sqlite_problem:  # Unlike a missing browser or extra, this stops every crawl.
        raise Error(found.sqlite_problem)


def _lines(found: "Row") -> Iterator[str]:
    yield f"Salticid {found.version}, with Python {found.python} and SQLite {found.sqlite} on {found.system}"
    yield f"Browser: {found.browser.problem or found.browser.path + ' starts'}"
    yield from (f"  {note}" for note in found.browser.notes)
    yield "Extras:"
    for name, is_installed in found.extras.items():
        use = extras.EXTRAS[name].use
        yield f"  {name:11}" + ("installed" if is_installed else f"missing; for {use}: {extras.install_command(name)}")
    yield "Limits:"
    yield f"  {plural(found.cores, 'core')}, and so as many useful --workers"
    if found.memory:
        yield f"  {found.memory / 1e9:,.1f} GB of memory"
    yield f"  {found.free_disk / 1e9:,.1f} GB free on this folder's disk"
    advice = "; raise the hard limit on open files for more" if found.max_requests < _FEW_REQUESTS else ""
    yield f"  {plural(found.max_requests, 'request')} at once for each worker{advice}"
    if found.proxies:
        yield f"Requests go through the proxy of {' and '.join(f'{scheme}_proxy' for scheme in found.proxies)}."
