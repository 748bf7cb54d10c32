"""`get` and `map`, which print their result and keep no folder."""

import json
import sys
from collections.abc import Mapping
from contextlib import closing
from typing import TYPE_CHECKING, Any

import click

from salticid.cli import progress, seeds, startup
from salticid.cli.options import GroupedCommand, given, only_options, secrets_of
from salticid.cli.terminal import harmless, say, show
from salticid.errors import Error, UsageError
from salticid.model.settings import OF_GET, OF_MAP

if TYPE_CHECKING:
    from salticid.inputs.seeds import Seed


@click.command(cls=GroupedCommand, epilog="Example: salticid get https://example.org/docs/install")
@click.argument("urls", nargs=-1, metavar="URL...")
@click.option("--json", "as_json", is_flag=True, help="Print the rows of `pages`, as JSON Lines.")
@only_options(OF_GET, retries=1, delay="none for one URL, and 0.25s for more")
def get(urls: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Print each page or document as Markdown.

    It obeys robots.txt, runs the scripts of a page that needs it, follows no links, and keeps nothing. If a URL
    fails, the others are still printed, and the status is 1. URLs may also come on standard input.
    """
    with startup.importing(options["proxy"]):
        from salticid.api.getter import get_each

    secrets, wanted, has_failed = secrets_of(options), _seeds(urls), False
    with closing(get_each(wanted, given(options), secrets, say)) as results:
        for result in results:
            if isinstance(result, Error):
                say(f"salticid: {result}")
                has_failed = True
            else:
                _print(json.dumps(result) if as_json else _markdown(result, is_one_of_several=len(wanted) > 1))
    if has_failed:
        raise click.exceptions.Exit(1)


@click.command("map", cls=GroupedCommand, epilog="Example: salticid map https://example.org/docs/")
@click.argument("urls", nargs=-1, metavar="URL...")
@only_options(OF_MAP)
def map_(urls: tuple[str, ...], **options: Any) -> None:
    """List a site's URLs, one a line.

    They come from its sitemaps, feeds and llms.txt. It crawls for links only if those are missing or plainly
    incomplete, and keeps nothing.
    """
    with startup.importing(options["proxy"]):
        from salticid.api.mapper import list_urls

    secrets = secrets_of(options)
    _print("\n".join(list_urls(_seeds(urls), given(options), secrets, say, progress.watch)))


def _seeds(urls: tuple[str, ...]) -> list["Seed"]:
    if not urls and not seeds.are_piped(patient=True):
        raise UsageError("Give a URL, such as https://example.org/docs/.")
    return list(seeds.read(urls or ("-",), ()))


def _markdown(page: Mapping[str, Any], is_one_of_several: bool) -> str:
    from salticid.extract.document import with_comments

    markdown = with_comments(page["markdown"], page["comments"])
    if not is_one_of_several:
        return markdown
    # A JSON string is also a YAML string.
    head = "".join(f"{name}: {json.dumps(page[name], ensure_ascii=False)}\n" for name in ("url", "title") if page[name])
    return f"---\n{head}---\n\n{markdown}\n"


def _print(text: str) -> None:
    """A file or a pipe gets the text exactly, in UTF-8."""
    if text and sys.stdout.isatty():
        show(harmless(text))
    elif text:
        click.echo(text.encode(errors="replace"))
