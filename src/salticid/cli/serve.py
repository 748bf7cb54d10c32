"""The `serve` command."""

import os
import socket
import sys
import threading
from contextlib import suppress
from urllib.parse import urlencode

import click

from salticid.cli.folders import folder_argument
from salticid.cli.query_options import checked_model, model_option
from salticid.cli.terminal import say
from salticid.errors import Error, UsageError

_USUAL_PORT = 8642


@click.command(epilog="Example: salticid serve docs")
@folder_argument
@click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N", help=f"Default: {_USUAL_PORT}, or any if that is taken."
)
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="Where to listen. Default: 127.0.0.1.")
@click.option(
    "--token",
    envvar="SALTICID_TOKEN",
    metavar="TEXT",
    help="A secret that visitors must have. Or set SALTICID_TOKEN. Default: one that is kept for this user.",
)
@click.option("--no-open", is_flag=True, help="Do not open a browser.")
@model_option
def serve(folder: str, port: int | None, host: str, token: str | None, no_open: bool, model: str | None) -> None:
    """Show a crawl as a web page, with a JSON API under it. A new or empty DIR offers a form for a first crawl."""
    from salticid.fetch import listening
    from salticid.serve import guards, server, tokens
    from salticid.store import replica
    from salticid.store.disk import plain_errors
    from salticid.store.folder import MANIFEST, manifest_for_writing

    if token is not None and not tokens.PATTERN.fullmatch(token):
        raise UsageError(f"--token: {tokens.EXPECTED}")
    root = replica.local(folder)
    with plain_errors(root):
        try:
            manifest_for_writing(root)
        except UsageError:
            raise Error(f"{root} is not a crawl folder. Give one, or a new or empty folder to start one.") from None
    model = checked_model(model)
    with _listen(host, port) as listener:
        is_local = token is None and listening.is_loopback(listener.getsockname()[0])
        lock = guards.Lock(token or tokens.of_user(), is_local)

        def announce() -> None:
            url = f"{listening.url_of(listener, host)}?{urlencode({'token': lock.token})}"
            click.echo(url)
            if not no_open:
                _open(url)
            what = "Serving" if (root / MANIFEST).exists() else "Ready for a first crawl into"
            say(f"{what} {root}. Open the address above in a browser; Ctrl-C stops.")

        server.serve(root, listener, lock, announce, model)


def _open(url: str) -> None:
    """Only for a person at a desktop: with no display, it would be a text browser that takes over the terminal."""
    import webbrowser

    from salticid.serve.tokens import redirect_page

    has_display = sys.platform in ("darwin", "win32") or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    if has_display and sys.stdout.isatty():
        with suppress(OSError):
            threading.Thread(target=webbrowser.open, args=(redirect_page(url).as_uri(),), daemon=True).start()


def _listen(host: str, port: int | None) -> socket.socket:
    from salticid.fetch.listening import listen

    if port is None:
        with suppress(Error):
            return listen(host, _USUAL_PORT)
    return listen(host, port or 0)
