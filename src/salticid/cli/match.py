"""The `match` command."""

import json
import os
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from salticid.cli.options import GroupedCommand, GroupedOption, as_of_option, crawl_options, given, secrets_of
from salticid.cli.terminal import harmless, highlighted, lines_option, plural, say, show
from salticid.errors import UsageError
from salticid.spelling import flag_of

if TYPE_CHECKING:
    from salticid.reports.rows import Row
    from salticid.rules import RuleSet
    from salticid.rules.volunteers.options import VolunteerOptions

_VOLUNTEERS: dict[str, Any] = {"cls": GroupedOption, "group": "Volunteers"}
_TERMS = ("gateways", "host", "port", "wait", "share_signed_in")
_RULE_SHOWN = 100  # Characters.


@click.command(cls=GroupedCommand, epilog="Example: salticid match -e 'aspirin[&<5]headache*' docs notes.txt")
@click.argument("arguments", nargs=-1, metavar="RULES SOURCE...")
@click.option("-e", "--rule", "inline", multiple=True, metavar="RULE", help="A rule, in place of RULES. Repeatable.")
@as_of_option
@click.option("--kind", multiple=True, metavar="page|post|state", help="Read only these. Repeatable.")
@click.option("-o", "--out", metavar="DIR", type=Path, help="Keep the crawl of the URLs in this folder.")
@lines_option
@click.option("--volunteers", is_flag=True, help="Serve a page where people can lend their browsers.", **_VOLUNTEERS)
@click.option(
    "--gateways",
    type=click.IntRange(1, 16),
    metavar="N",
    help="Processes that fetch pages and serve volunteers. Default: 1.",
    **_VOLUNTEERS,
)
@click.option("--host", metavar="ADDRESS", help="Where to listen. Default: 127.0.0.1.", **_VOLUNTEERS)
@click.option(
    "--port",
    type=click.IntRange(0, 65519),
    metavar="N",
    help="The page's port; the gateways take the next ones. Default: any that are free.",
    **_VOLUNTEERS,
)
@click.option("--wait", metavar="TIME", help="How long to wait for the first volunteer. Default: 15s.", **_VOLUNTEERS)
@click.option(
    "--share-signed-in", is_flag=True, help="Also let them read texts that were fetched signed in.", **_VOLUNTEERS
)
@crawl_options("index")
def match(
    arguments: tuple[str, ...],
    inline: tuple[str, ...],
    as_of: str | None,
    kind: tuple[str, ...],
    out: Path | None,
    as_json: bool,
    volunteers: bool,
    **options: Any,
) -> None:
    """Find the sentences that match the rules in the file RULES.

    A SOURCE is a crawl folder, a text file, - for standard input, or a URL, which is crawled now.
    """
    from salticid.api import matching

    files, sources = ((), arguments) if inline else (arguments[:1], arguments[1:])
    if not sources:
        raise click.UsageError("Give the rules, as a file or with -e, and then a folder, a text file or a URL.")
    rules = load(files, inline)
    terms = _terms(volunteers, given({name: options.pop(name) for name in _TERMS}))
    secrets = secrets_of(options)
    if (unused := next(iter(given(options | {"out": out})), None)) and not any(map(matching.is_address, sources)):
        raise UsageError(f"{flag_of(unused)} is for crawling, but no source is a URL.")
    if terms and "workers" in given(options):
        raise UsageError("With --volunteers the gateways do the crawling. Give --gateways in place of --workers.")
    live = matching.Live(given(options), secrets, out)
    rows = matching.match(rules, sources, as_of=as_of, kind=kind, live=live, volunteers=terms, say=say)
    with closing(rows):
        count = _write(rows, as_json)
    say(f"{plural(count, 'sentence')} matched.")


def load(files: Sequence[str], inline: Sequence[str] = ()) -> "RuleSet":
    from salticid.rules import Source, parse
    from salticid.rules import files as rule_files

    for name in files:
        if os.path.isdir(name) or (name != "-" and not os.path.exists(name)):
            raise UsageError(f"There is no file of rules named {name}. To give a rule itself, put -e before it.")
    rules = parse(*map(rule_files.read, files), *(Source(rule, "-e") for rule in inline))
    for warning in rules.warnings:
        say(f"Warning: {warning}")
    return rules


def _terms(volunteers: bool, options: dict[str, Any]) -> "VolunteerOptions | None":
    if not volunteers:
        if options:
            raise UsageError(f"{flag_of(next(iter(options)))} needs --volunteers.")
        return None
    from salticid.model import units
    from salticid.rules.volunteers.options import VolunteerOptions

    options["wait"] = units.read("wait", options.get("wait", VolunteerOptions.wait), units.duration)
    return VolunteerOptions(**options)


def _write(rows: Iterable["Row"], as_json: bool) -> int:
    count, heading = 0, None
    for row in rows:
        count += 1
        if as_json:
            print(json.dumps(row), flush=True)
            continue
        source = harmless(row.source) + (f" (state {row.id})" if row.kind == "state" else "")
        if source != heading:
            show(("\n" if heading else "") + click.style(source, fg="magenta"))
            heading = source
        show(f"  {highlighted(row.sentence, row.spans)}\n    {explanation(row.rule, row.words)}")
    return count


def explanation(rule: str, words: Sequence[str]) -> str:
    rule = rule if len(rule) <= _RULE_SHOWN else f"{rule[:_RULE_SHOWN]}…"
    return click.style(harmless(f"{rule}: {', '.join(words)}" if words else rule), dim=True)
