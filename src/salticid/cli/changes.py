"""The commands that say what changed."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from salticid.cli.folders import folder_argument, open_folder
from salticid.cli.options import since_option, until_option
from salticid.cli.terminal import harmless, json_option, lines_option, report, say

if TYPE_CHECKING:
    from salticid.reports.rows import Row

_STYLES = {"removed": {"fg": "red", "strikethrough": True}, "added": {"fg": "green", "underline": True}, "same": {}}


@click.command(epilog="Example: salticid changes docs --since 7d")
@folder_argument
@since_option
@until_option
@click.option("--atom", is_flag=True, help="Write the latest as an Atom feed.")
@lines_option
def changes(folder: str, since: str | None, until: str | None, atom: bool, as_json: bool) -> None:
    """List the pages that were added, changed or removed after the first crawl."""
    site = open_folder(folder)
    if atom:
        from salticid.refresher.notifications import write_feed

        write_feed(site.path, None, since, until)
        return
    count = 0
    for change in site.changes(since=since, until=until):
        report(change, f"{_time(change.at)}  {change.kind:8} {change.url}", as_json)
        count += 1
    if not count:
        say("No changes were found" + (" in that time." if since or until else ". `salticid refresh` looks for them."))


@click.command(epilog="Example: salticid history docs https://example.org/docs/install")
@folder_argument
@click.argument("url")
@lines_option
def history(folder: str, url: str, as_json: bool) -> None:
    """List the versions of one page."""
    for row in open_folder(folder).history(url):
        what = f"HTTP {row.status}" if row.kind == "removed" else f"{row.characters:,} characters  {row.title or ''}"
        report(row, f"{row.at}  {row.kind:8} {what}", as_json)  # In full, so that --as-of finds this version by it.


@click.command(epilog="Example: salticid diff docs https://example.org/docs/install --from 2026-03")
@folder_argument
@click.argument("url")
@click.option(
    "--from", "--since", "since", metavar="TIME", help="From the page as it was then. Default: its last change."
)
@click.option("--to", "--until", "--as-of", "until", metavar="TIME", help="To the page as it was then. Default: now.")
@json_option
def diff(folder: str, url: str, since: str | None, until: str | None, as_json: bool) -> None:
    """Show how one page changed, word by word."""
    found = open_folder(folder).diff(url, since=since, until=until)
    heading = f"{found.url}\nFrom {_time(found.since)} to {_time(found.until)}\n"
    if not found.diff and not as_json:
        say(f"No difference: {found.url} has one version" + (" in that time." if since or until else "."))
    elif as_json or not sys.stdout.isatty():
        report(found, f"{heading}\n{found.diff}", as_json)
    else:
        from salticid.refresher.pictures import in_words

        pictures = map(harmless, map(in_words, found.images))
        click.echo("\n\n".join([harmless(heading.rstrip()), *map(_coloured, found.passages), *pictures]))


def _coloured(passage: Iterable["Row"]) -> str:
    return "".join(click.style(harmless(piece.text), **_STYLES[piece.kind]) for piece in passage)  # type: ignore[arg-type]


def _time(iso: str) -> str:
    return f"{iso[:19]}Z"
