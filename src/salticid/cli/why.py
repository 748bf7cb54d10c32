"""The `why` command."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import click

from salticid.cli.folders import folder_argument, open_folder
from salticid.cli.terminal import json_option, plural, report, say

if TYPE_CHECKING:
    from salticid.reports.rows import Row

_SIGNALS = {
    "words": "the topic's words in its title and text",
    "examples": "its likeness to the examples",
    "counter-examples": "its difference from the counter-examples",
    "meaning": "its meaning, by the model",
    "learned": "its likeness to the relevant pages before it",
    "country": "its country",
    "rules": "its sentences that match the rules",
}


@click.command(epilog="Example: salticid why docs https://example.org/docs/missing")
@folder_argument
@click.argument("url")
@json_option
def why(folder: str, url: str, as_json: bool) -> None:
    """Say why one URL was or wasn't fetched."""
    from salticid.api.messages import why_through_redirects

    chain = why_through_redirects(open_folder(folder), url)
    report(chain[0], "\n".join(line for found in chain for line in _explanation(found, found is chain[0])), as_json)
    if chain[0].state == "unknown" and "://" not in url and not url.startswith("/"):
        say("That was taken for the name of a host. A path starts with /.")


def _explanation(found: "Row", with_trail: bool) -> Iterator[str]:
    yield found.url
    yield f"  {found.state.title()}: {found.explanation}."
    if found.fetched_at:
        yield f"  Fetched at {found.fetched_at[:19]}Z, with HTTP {found.status}."
    yield from (f"  {line}" for line in _grounds(found))
    if found.remedy:
        yield f"  To change that: {found.remedy}."
    if with_trail and found.trail:
        yield f"  Found at depth {found.depth}" + (f", as {found.text!r}" if found.text else "") + ", by way of:"
        yield from (f"    {url}" for url in found.trail)
    elif with_trail and found.depth == 0 and found.state != "fetched":
        yield "  It is a seed."


def _grounds(why: Mapping[str, Any]) -> Iterator[str]:
    """What made a page's score, or a link's place in the queue."""
    if found := why["grounds"]:
        yield f"Score {why['score']:.2f}, from these signals, each from 0 to 1:"
        for name, value in found["signals"].items():
            cues = f" ({', '.join(found['cues'])})" if name == "country" and found["cues"] else ""
            yield f"  {value:.2f}  {_SIGNALS[name]}{cues}"
        if found["words"]:
            yield f"The stems that speak most for it: {', '.join(found['words'])}."
    if link := why["promise"]:
        sources = plural(link["pages"], "page")
        yield f"Priority {link['priority']:.2f}: linked from {sources}, with a PageRank so far of {link['rank']:.2f}."
        if "relevance" in link:
            yield f"  {link['relevance']:.2f}  the mean relevance of those pages"
            yield f"  {link['trail']:.2f}  the strongest trace of the topic on the way there"
            yield f"  {link['text']:.2f}  the topic in its text and its URL"
            yield f"  {link['context']:.2f}  the topic in the text around it"
        if "meaning" in link:
            yield f"  {link['meaning']:.2f}  the meaning of its text, by the model"
