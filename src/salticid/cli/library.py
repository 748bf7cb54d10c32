"""The `library` commands."""

import json
import os
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from salticid.cli.folders import folder_argument, open_folder
from salticid.cli.options import together
from salticid.cli.query_options import QueryCommand
from salticid.cli.terminal import harmless, highlighted, json_option, lines_option, plural, report, say, show
from salticid.errors import UsageError

if TYPE_CHECKING:
    from salticid.library import Library, LibraryEntry


class _FolderFirst(click.Group):
    """Every other command has its folder first, so `library DIR add` is `library add DIR`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in self.commands and os.path.isdir(os.path.expanduser(args[0])):
            has_verb = len(args) > 1 and args[1] in self.commands
            args = [args[1], args[0], *args[2:]] if has_verb else ["list", *args]
        return super().parse_args(ctx, args)


@click.group(cls=_FolderFirst, epilog="Example: salticid library add docs https://example.org/eyes --in Spiders/Eyes")
def library() -> None:
    """Keep your own collections of pointers and reports.

    An ENTRY or a COLLECTION is an id, or a path of titles such as Spiders/Eyes. The top is /.
    """


def _open(folder: str) -> "Library":
    return open_folder(folder).library


_field_options = together(
    click.option("--title", help="For a pointer to a crawled page, the page's by default."),
    click.option("--report", metavar="TEXT", help="The text of a report, or a note on a pointer."),
    click.option("--report-file", metavar="FILE", help="The same, from a text file, or from - for standard input."),
    click.option("--image", metavar="URL|FILE", help="A picture. A file is copied into the library."),
    click.option("--author", metavar="NAME", help="Who adds the entry."),
    json_option,
)


def _fields(report_file: str | None, image: str | None, **fields: Any) -> dict[str, Any]:
    if report_file and fields["report"] is not None:
        raise UsageError("Give --report or --report-file, but not both.")
    if report_file:
        fields["report"] = _text_of(report_file)
    return fields | {"image": Path(image).expanduser() if image and "://" not in image else image}


def _text_of(name: str) -> str:
    from salticid.inputs import text_files
    from salticid.library.entries import LONGEST_REPORT

    text = text_files.read(os.path.expanduser(name), LONGEST_REPORT)
    if not text.strip():  # As when the command before it in a pipe has failed.
        raise UsageError(
            f"There is no text in {'standard input' if name == '-' else name}. To clear a note, give --report ''."
        )
    return text


@library.command(epilog="Example: salticid library add docs https://example.org/eyes --in Spiders/Eyes")
@folder_argument
@click.argument("url", required=False)
@click.option("--in", "into", metavar="COLLECTION", help="Where to put it. Missing collections are made.")
@_field_options
def add(folder: str, url: str | None, into: str | None, as_json: bool, **fields: Any) -> None:
    """Add a pointer to a URL, a written report, or with neither a collection."""
    from salticid.library import Conflict

    try:
        entry = _open(folder).add(url, into=into, **_fields(**fields))
    except Conflict as conflict:
        raise UsageError(f"{conflict} To replace it, use {_command('edit', folder, conflict.entry.id)}.") from None
    report(entry._asdict(), _line(entry), as_json)


@library.command(epilog="Example: salticid library edit docs 3 --title 'How they see'")
@folder_argument
@click.argument("entry")
@click.option("--url", help="Where a pointer leads.")
@click.option("--in", "into", metavar="COLLECTION", help="Also move it there.")
@_field_options
def edit(folder: str, entry: str, as_json: bool, **fields: Any) -> None:
    """Change an entry. An empty value removes a note, an image or an author."""
    edited = _open(folder).edit(entry, **_fields(**fields))
    report(edited._asdict(), _line(edited), as_json)


@library.command(epilog="Example: salticid library move docs 3 Spiders --position 1")
@folder_argument
@click.argument("entry")
@click.argument("collection")
@click.option("--position", type=click.IntRange(1), metavar="N", help="Its place there, from 1. Default: last.")
@json_option
def move(folder: str, entry: str, collection: str, position: int | None, as_json: bool) -> None:
    """Move an entry, with all that is in it, into a collection."""
    moved = _open(folder).move(entry, collection, position)
    report(moved._asdict(), _line(moved), as_json)


@library.command(epilog="Example: salticid library remove docs Spiders/Eyes --recursive")
@folder_argument
@click.argument("entry")
@click.option("-r", "--recursive", is_flag=True, help="Also all that is in a collection.")
@json_option
def remove(folder: str, entry: str, recursive: bool, as_json: bool) -> None:
    """Put an entry in the trash."""
    count = _open(folder).remove(entry, recursive=recursive)
    report({"removed": count}, f"Removed {_entries(count)}.", as_json)
    say(f"To undo that, use {_command('restore', folder)}.")


@library.command(epilog="Example: salticid library restore docs")
@folder_argument
@click.argument("id", type=click.IntRange(0, 2**53), required=False)
@json_option
def restore(folder: str, id: int | None, as_json: bool) -> None:
    """Undo the last removal, or that of an entry in the trash."""
    restored = _open(folder).restore(id)
    report(restored._asdict(), _line(restored), as_json)


@library.command(epilog="Example: salticid library trash docs")
@folder_argument
@click.option("--empty", is_flag=True, help="Delete it all for good.")
@lines_option
def trash(folder: str, empty: bool, as_json: bool) -> None:
    """List what was removed, the latest first."""
    if empty:
        count = _open(folder).empty_trash()
        report({"deleted": count}, f"Deleted {_entries(count)} for good.", as_json)
        return
    removals = _open(folder).trash()
    for entry, path, size, removed_at in removals:
        line = f"{_line(entry)}  ({_entries(size)}, from /{'/'.join(path)}, on {removed_at[:10]})"
        report(entry._asdict() | {"path": path, "size": size, "removed_at": removed_at}, line, as_json)
    if not removals:
        say("The trash is empty.")


@library.command("list", epilog="Example: salticid library list docs Spiders")
@folder_argument
@click.argument("entry", required=False)
@lines_option
def list_(folder: str, entry: str | None, as_json: bool) -> None:
    """Show the tree, one collection, or one entry in full."""
    held = _open(folder)
    found = next(reversed(held.path(entry)), None)
    if found and found.kind != "collection":
        image = found.image and ("(in the library)" if found.image.startswith("data:") else found.image)
        parts = [_line(found), image and f"Image: {image}", found.report and f"\n{found.report}"]
        report(found._asdict(), "\n".join(filter(None, parts)).expandtabs(), as_json)
    elif walked := held.walk(entry):
        _print(walked, as_json)
    else:
        say(f"Nothing is there yet. Try `salticid library add {folder} URL`, or `salticid library propose {folder}`.")


@library.command(cls=QueryCommand, epilog="Example: salticid library search docs retina")
@folder_argument
@click.argument("words", nargs=-1, required=True, metavar="QUERY")
@click.option("--in", "within", metavar="COLLECTION", help="Only below this collection.")
@lines_option
def search(folder: str, words: tuple[str, ...], within: str | None, as_json: bool) -> None:
    """Search the titles, reports, authors and URLs."""
    hits = _open(folder).search(" ".join(words), within)
    for entry, path, title, snippet in hits:
        if as_json:
            click.echo(json.dumps(entry._asdict() | {"path": path, "snippet": snippet.text}))
        else:
            show(f"{entry.id:>4}  {harmless('/'.join([*path, '']))}{highlighted(*title, bold=True)}  {entry.url or ''}")
            if snippet.text:
                show(f"      {highlighted(*snippet)}")
    say(f"{plural(len(hits), 'hit')}." if hits else "No hits.")


@library.command(epilog="Example: salticid library export docs -o library.html")
@folder_argument
@click.argument("collection", required=False)
@click.option("-o", "--out", metavar="FILE", help="Where to write. Default: standard output.")
def export(folder: str, collection: str | None, out: str | None) -> None:
    """Write the library, or one collection, as a page of HTML."""
    if out and out != "-":
        _open(folder).export(out, collection)
        say(f"Wrote {out}")
    else:
        sys.stdout.buffer.write(_open(folder).html(collection).encode())


@library.command(epilog="Example: salticid library propose docs --save")
@folder_argument
@click.option("--by", type=click.Choice(["paths", "concepts"]), default="paths", help="Default: paths.")
@click.option("--save", is_flag=True, help="Add the tree to the library. What is already there stays as it is.")
@click.option("--in", "into", metavar="COLLECTION", help="Where to save it.")
@lines_option
def propose(folder: str, by: str, save: bool, into: str | None, as_json: bool) -> None:
    """Propose a tree of the crawl's pages."""
    proposed = _open(folder).propose(by, save=save, into=into)
    _print(proposed, as_json)
    say("There are no pages to propose." if not proposed else "Saved." if save else "To keep it, add --save.")


def _entries(count: int) -> str:
    return f"{count:,} {'entry' if count == 1 else 'entries'}"


def _command(verb: str, *arguments: object) -> str:
    return f"`salticid library {verb} {shlex.join(map(str, arguments))}`"


def _print(walked: Iterable[tuple[int, "LibraryEntry"]], as_json: bool) -> None:
    for depth, entry in walked:
        report(entry._asdict() | {"depth": depth}, _line(entry, depth), as_json)


def _line(entry: "LibraryEntry", depth: int = 0) -> str:
    name = {"collection": f"{entry.title}/", "pointer": f"{entry.title}  {entry.url}"}.get(entry.kind)
    by = f"  by {entry.author}" if entry.author else ""
    return f"{entry.id or '':>4}  {'  ' * depth}{name or f'{entry.title}  (report)'}{by}"
