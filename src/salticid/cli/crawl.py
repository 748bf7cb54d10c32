"""`crawl`, and its two presets: `forum` and `explore`."""

import itertools
import shlex
import signal
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from salticid.cli import progress, seeds
from salticid.cli.options import F, GroupedCommand, crawl_options, given, out_option, secrets_of, together
from salticid.cli.summary import summary
from salticid.cli.terminal import json_option, report, say
from salticid.errors import Error
from salticid.explore.options import ExploreOptions
from salticid.focus.options import FocusOptions
from salticid.forum.options import ForumOptions

if TYPE_CHECKING:
    from salticid.model.settings import Settings


def _crawling(*left_out: str) -> Callable[[F], F]:
    return together(
        click.argument("urls", nargs=-1, metavar="URL..."),
        out_option,
        click.option(
            "-i", "--seeds", "files", multiple=True, metavar="FILE", help="A file of URLs; - is standard input."
        ),
        click.option("--instead-of", multiple=True, metavar="URL", help="Remove this seed first, as to correct it."),
        click.option("--plan", metavar="FILE", help="Follow a plan that was saved under learned/."),
        json_option,
        crawl_options(*left_out),
    )


@click.command(cls=GroupedCommand, epilog="Example: salticid crawl https://example.org/docs/ -o docs --max-pages 500")
@_crawling()
def crawl(**typed: Any) -> None:
    """Crawl from each URL into a folder.

    The same command again resumes, and a raised limit or a new seed extends. Options are saved in the folder.
    """
    _crawl({}, **typed)


@click.command(cls=GroupedCommand, epilog="Example: salticid forum https://forum.example.org/t/welcome/1 -o forum")
@_crawling("forum", "like", "order", "sitemaps")
def forum(**typed: Any) -> None:
    """Crawl a forum, issue board or list archive, from any of its pages.

    It learns which links lead to posts, and follows only those. The same command again fetches the indexes and
    the threads that have new posts.
    """
    _crawl({"forum": True}, **typed)


@click.command(cls=GroupedCommand, epilog="Example: salticid explore https://example.org/app/ -o app --max-events 300")
@_crawling("explore")
def explore(**typed: Any) -> None:
    """Find what clicks reveal in the JavaScript application at each URL.

    This is `crawl --explore --max-depth 0`. Where ordinary links lead to all the content, `crawl` is enough: it
    runs the scripts of the pages that need it.
    """
    _crawl({"explore": True, "max_depth": 0}, **typed)


def _crawl(
    preset: Mapping[str, Any], urls: tuple[str, ...], out: Path, files: tuple[str, ...], as_json: bool, **options: Any
) -> None:
    from salticid.api.launch import launch
    from salticid.api.messages import outcome, require_pages
    from salticid.api.site import Site
    from salticid.store import folder, last_run, replica

    secrets, instead_of = secrets_of(options), options.pop("instead_of")
    root = replica.local(out) if out.parts[:1] == ("s3:",) else out.expanduser()
    if not urls and not files and seeds.are_piped(patient=not root.exists() and not options["seed_search"]):
        files = ("-",)
    rest = seeds.read(urls, files)
    first = list(itertools.islice(rest, 1))
    before = Site(root).status() if last_run.read(root).get("stop_reason") == "done" else None
    interrupted = False
    options = {**preset, **given(options)}
    every = itertools.chain(first, rest)
    with launch(every, root, options, secrets, say=say, indexes=True, instead_of=instead_of) as run:
        try:
            progress.watch(run)
        except KeyboardInterrupt:
            interrupted = True
    site = Site(root)
    status = site.status()
    if as_json:
        report(status, "", as_json)
    try:
        if not interrupted:
            require_pages(site, first[0] if first else None)
    except Error as error:
        hint = f" If it was mistyped, give the right one with --instead-of {shlex.quote(first[0].url)}" if first else ""
        raise Error(f"{error}{hint}") from None
    say("\n".join([summary(status), *outcome(root)]))
    if interrupted:
        raise click.exceptions.Exit(128 + signal.SIGINT)
    settings, name = folder.read_manifest(root).settings, shlex.quote(str(out).replace("s3:/", "s3://"))
    if before and before.pages == status.pages and not ForumOptions.of(settings).goal:
        say(f"There was no new page to fetch. To look for changes: salticid refresh {name}")
    say(_way_out(settings, name))


def _way_out(settings: "Settings", name: str) -> str:
    if ForumOptions.of(settings).forum:
        return f"For the posts: salticid export {name} posts -o posts.csv"
    if ExploreOptions.of(settings).explore:
        return f"For what the clicks revealed: salticid export {name} states -o states.md"
    if FocusOptions.of(settings).is_focused or ForumOptions.of(settings).like:
        return f"For the pages that you asked for: salticid export {name} --min-score 0.5 -o pages.jsonl"
    return f"For the pages as Markdown: salticid export {name} -o llms-full.txt"
