"""`salticid refresh`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from salticid.cli import progress
from salticid.cli.folders import folder_argument, open_folder
from salticid.cli.options import GroupedCommand, crawl_options, given, secrets_of
from salticid.cli.summary import by_reason, host_problems
from salticid.cli.terminal import json_option, plural, report, say
from salticid.errors import Error, UsageError

if TYPE_CHECKING:
    from salticid.reports.rows import Row

_CHANGES_SHOWN = 10


@click.command(cls=GroupedCommand, epilog="Example: salticid refresh docs --watch --budget 500 --feed changes.atom")
@folder_argument
@click.option("--all", "everything", is_flag=True, help="Revisit every page.")
@click.option("--budget", metavar="N", help="Make N requests for pages, where they gain most. With --watch, N a day.")
@click.option("--watch", is_flag=True, help="Keep going, round after round.")
@click.option("--every", metavar="TIME", help="The time between rounds. By default it follows from the budget.")
@click.option("--on-change", metavar="COMMAND", help="Run it for each change, with JSON on its standard input.")
@click.option("--feed", metavar="FILE", type=Path, help="Keep an Atom feed of the changes there.")
@json_option
@crawl_options()
def refresh(
    folder: str,
    everything: bool,
    budget: str | None,
    watch: bool,
    every: str | None,
    on_change: str | None,
    feed: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Revisit the pages that are due, follow new links, and keep every version.

    It uses the options that the folder was crawled with.
    """
    from salticid.api.refresher import Refresher
    from salticid.refresher import outcome
    from salticid.refresher.notifications import Notifier

    if every and not watch:
        raise UsageError("--every says how often --watch looks. Add --watch.")
    secrets = secrets_of(options)
    refresher = Refresher(open_folder(folder).path, given(options), secrets, say=say, wait=progress.watch)
    notifier = Notifier(refresher.root, on_change, feed and feed.expanduser(), say)
    try:
        notifier.expect()
        for found in refresher.watch(everything, budget, every) if watch else [refresher.once(everything, budget)]:
            if as_json:
                report(found, "", as_json)
            say(_summary(found, folder))
            if undelivered := notifier.announce(bool(found.changes)):
                say(f"--on-change failed for {plural(undelivered, 'change')}. Its next run tries again.")
            if watch:
                notifier.expect()
            elif outcome.has_failed(found, bool(found.unreachable_hosts)):
                raise Error(outcome.NONE_CHECKED)
    except KeyboardInterrupt:
        say("Interrupted, with everything saved; the same command goes on.")
        raise


def _summary(found: "Row", folder: str) -> str:
    from salticid.refresher.outcome import sentence

    unchecked = found.pages_before - found.checked - found.unanswered
    lines = [f"{sentence(found)} The crawl has {found.pages:,}."]
    lines += [f"  {change.kind:8} {change.url}" for change in found.changes[:_CHANGES_SHOWN]]
    if len(found.changes) > _CHANGES_SHOWN:
        lines.append(f"  and more, which `salticid changes {shlex.quote(folder)}` lists")
    if found.unanswered:
        lines.append(f"Could not be checked, and kept as they were: {plural(found.unanswered, 'page')}")
        lines += by_reason(found.failed_by_reason)
    if unchecked > 0:
        lines.append(f"Not checked: {plural(unchecked, 'page')} (--all checks every one that may be fetched)")
    if found.queued:
        cause = f" (stopped at --{found.stop_reason})" if "max-" in found.stop_reason else ""
        lines.append(f"Still queued: {found.queued:,}{cause}")
    return "\n".join([*lines, *host_problems(found)])
