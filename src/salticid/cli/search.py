"""The `search` command."""

import json
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from salticid.cli.folders import folder_argument, reading
from salticid.cli.options import as_of_option
from salticid.cli.query_options import QueryCommand, model_option, scope_options
from salticid.cli.terminal import harmless, highlighted, lines_option, plural, say, show
from salticid.errors import UsageError

if TYPE_CHECKING:
    from salticid.search.hits import Hit, Results
    from salticid.search.scope import Scope
    from salticid.store.reader import Reader


@click.command(
    cls=QueryCommand, epilog="""Example: salticid search docs '"connection pool" -pgbouncer' --as-of 2026-03"""
)
@folder_argument
@click.argument("words", nargs=-1, metavar="QUERY")
@as_of_option
@scope_options
@click.option(
    "-n", "--limit", type=click.IntRange(0), metavar="N", help="How many hits to show; 0 for all. Default: 20."
)
@click.option("--offset", type=click.IntRange(0), default=0, metavar="N", help="How many of the best to pass over.")
@click.option("--no-partial", is_flag=True, help="Only the hits that have every word.")
@model_option
@click.option("--worm", is_flag=True, help="The WWW Worm's T, R and I lines: of the hits, or with no query of all.")
@click.option("--rebuild", is_flag=True, help="Build the index afresh. It needs no query.")
@lines_option
def search(
    folder: str,
    words: tuple[str, ...],
    limit: int | None,
    offset: int,
    no_partial: bool,
    model: str | None,
    worm: bool,
    rebuild: bool,
    as_json: bool,
    **when: Any,
) -> None:
    """Search a crawl, now or in the past.

    \b
    Hits with every word of the QUERY come first, and then the best partial
    matches. Every hit obeys these:
      "a phrase"   this OR that   -word   prefix*
      title:word   anchor:word   url:word   site:example.org/docs
    """
    from salticid.cli.indexing import Bar
    from salticid.search import hits, index
    from salticid.search.scope import Scope

    scope = Scope.of(**when)
    if not (words or worm or rebuild):
        raise UsageError("Say what to search for, after the folder.")
    if worm and (as_json or scope.start < scope.end):
        raise UsageError("--worm writes its own lines, of one moment. It takes --as-of, but no range and no --json.")
    if model and (worm or not words):
        raise UsageError("--model ranks the hits of a query. Give one, and no --worm.")
    with reading(folder) as reader, Bar() as bar:
        ask = partial(hits.search, reader, " ".join(words), scope, watcher=bar)
        if rebuild:
            index.discard(reader, bar)
            index.bring_up_to_date(reader, bar)
        if worm:
            _worm(reader, scope, ask(limit or None, offset, partial=False) if words else None)
        elif words:
            limit = hits.PAGE_SIZE if limit is None else limit or None
            found = ask(limit, offset, partial=not no_partial, model=model)
            for hit in found.hits:
                show(json.dumps(asdict(hit)) if as_json else _hit_text(hit))
            say(" ".join(_summary(found, offset)))
            if when["as_of"] and not found.total and not any(reader.versions(scope.end)):
                say("The folder had no pages yet at that time. It knows the past from its first crawl on.")
        else:
            say("The index is built.")


def _worm(reader: "Reader", scope: "Scope", found: "Results | None") -> None:
    from salticid.search import worm

    only = found and {hit.url for hit in found.hits}
    sys.stdout.buffer.writelines(f"{line}\n".encode() for line in worm.lines(reader, scope.end, only))


def _hit_text(hit: "Hit") -> str:
    when = hit.fetched_at and hit.fetched_at[:10] + (f" to {hit.until[:10]}" if hit.until else "")
    facts: dict[str, list[str | None]] = {
        "page": [when],
        "post": ["post" + (f" by {hit.author}" if hit.author else ""), (hit.posted_at or "")[:10]],
        "state": [f"state {hit.state}", f"after: {' > '.join(hit.clicks)}" if hit.clicks else None],
        "link": [f"linked from {hit.source}"],
        "image": [f"image on {hit.source}"],
    }
    lines = [highlighted(hit.title or "(no title)", hit.title_marks, bold=True)]
    if hit.section and hit.section not in hit.title:
        lines[0] += harmless(f" › {hit.section}")
    lines.append(f"  {click.style(harmless(hit.anchor), fg='cyan')}")
    about = filter(None, [*facts[hit.kind], "partial match" if hit.partial else None])
    lines[-1] += click.style(harmless(f"  ({', '.join(about)})"), dim=True)
    if hit.snippet and not hit.source:
        lines.append(textwrap.indent(highlighted(hit.snippet, hit.snippet_marks), "  "))
    return "\n".join([*lines, ""])


def _summary(found: "Results", offset: int) -> Iterator[str]:
    from salticid.search.query import MOST_WORDS

    last = offset + len(found.hits)
    if found.hits and len(found.hits) < found.total:
        yield f"Hits {offset + 1:,} to {last:,} of {found.total:,}."
        if last < found.total:
            yield f"For more, add --offset {last} or --limit 0."
    else:
        yield f"{plural(found.total, 'hit')}." if found.total else "No hits."
    if found.partial:
        yield f"With every word: {found.total - found.partial:,}."
    if found.hidden:
        yield f"Pages marked noindex have {found.hidden:,} more: add --noindex."
    if found.is_cut:
        yield f"Only the first {MOST_WORDS} words of the query count."
