"""`salticid lab compare`."""

import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from salticid.cli.lab.common import Command, files_for, options_of, out_option, present
from salticid.cli.options import GroupedCommand, GroupedOption, given, setting
from salticid.cli.terminal import json_option, say
from salticid.errors import UsageError
from salticid.features import OPTIONS
from salticid.lab.compare.recipe import Recipe
from salticid.model.options import declared
from salticid.model.settings import BROWSER, OUTPUT, SCALE
from salticid.spelling import flag_of

if TYPE_CHECKING:
    from salticid.lab.compare.contestants import ContestantSpec

_EACH = "For all policies, or after one's name for it alone (with any option of `crawl`)"
_HELP = {
    "max_pages": "Stop each crawl at N pages. 'none' crawls the whole web. Default: 2000.",
    "topic": "What the harvest counts, and what focus and colony look for. Default: the web's first topic.",
}
# These need a real network, a browser or more machines.
_UNREAL = {name for name, option in OPTIONS.items() if option.group in (BROWSER, OUTPUT, SCALE)} - {"link_tables"}
_UNREAL |= {"seed_search", "max_bandwidth", "timeout", "max_size", "verify_tls", "allow_private"}


def _policy_options(command: Command) -> Command:
    common: dict[str, Any] = {"cls": GroupedOption, "group": _EACH}
    own = [
        *(click.option(flag_of(name), metavar=OPTIONS[name].metavar, help=_HELP[name], **common) for name in _HELP),
        click.option("--budget", metavar="N", help="Refresh with N requests a day, where they gain most.", **common),
        click.option("--all", "everything", is_flag=True, help="Refresh every page in each round.", **common),
        click.option("--every", metavar="TIME", help="The time between rounds.", **common),
    ]
    for name in [name for name in OPTIONS if name not in _HELP]:
        command = setting(name)(command)
        vars(command)["__click_params__"][-1].hidden = True
    for decorate in reversed(own):
        command = decorate(command)
    return command


@click.command(
    cls=GroupedCommand,
    epilog="Example: salticid lab compare breadth 'breadth --no-learn' focus my.py:MyPolicy --traps 80%",
)
@click.argument("policies", nargs=-1, metavar="[POLICY]...")
@click.option("--web", metavar="DIR|FILE", type=Path, help="A crawl folder to replay, or a generated web's TOML file.")
@click.option("--relevant", multiple=True, metavar="GLOB|FILE", help="A folder's pages that are on the topic.")
@click.option("--watch-for", metavar="TIME", help="Then refresh for this long. Default: 7d, or a folder's history.")
@out_option("compare.html, or nowhere with --json")
@json_option
@options_of(Recipe)
@_policy_options
def compare(
    policies: Sequence[str],
    web: Path | None,
    relevant: Sequence[str],
    watch_for: str | None,
    out: Path | None,
    as_json: bool,
    **values: Any,
) -> None:
    """Crawl a simulated web with each POLICY, and compare their harvest, coverage and freshness.

    A POLICY is breadth, depth, pagerank, colony, focus, or your own as FILE.py:CLASS. In quotes, options may follow it.
    With none, the built-in ones are compared.
    """
    from salticid.lab.compare import comparison, page

    web, options, entries = web and web.expanduser(), _simulable(given(values)), list(map(entry_of, policies))
    files = files_for(out or (None if as_json else Path("compare.html")), web)
    recipe = {name: options.pop(name) for name in declared(Recipe) if name in options}
    found = comparison.open_web(web, recipe, options.get("topic"), relevant)
    result = comparison.compare(found, entries, options, watch_for, say)
    present(result, page.table(result).text(), lambda: page.html(result), files, as_json)
    if caveat := page.caveat(result):
        say(caveat)


@click.command(add_help_option=False, options_metavar="")
@click.argument("names", nargs=-1)
@_policy_options
def _policy(**_: Any) -> None:
    """Only for its parser."""


def entry_of(typed: str) -> "ContestantSpec":
    from salticid.lab.compare.contestants import ContestantSpec

    try:
        is_file = os.path.isfile(re.sub(r":\w+$", "", typed))  # Its name may have spaces.
        with _policy.make_context("", [typed] if is_file else shlex.split(typed)) as context:
            options = _simulable(given(context.params))
    except (click.UsageError, ValueError) as error:
        problem = error.format_message() if isinstance(error, click.UsageError) else str(error)
        raise UsageError(f"In the policy {typed!r}: {problem}") from None
    if not typed.strip():
        raise UsageError("A policy needs a name, such as breadth.")
    return ContestantSpec(" ".join(typed.split()), options.pop("names", ()), options)


def _simulable(options: dict[str, Any]) -> dict[str, Any]:
    if unreal := [name for name in options if name in _UNREAL and (name, options[name]) != ("render", "never")]:
        raise UsageError(f"{flag_of(unreal[0])} has no meaning in a simulation.")
    return options
