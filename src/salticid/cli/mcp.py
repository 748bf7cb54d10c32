"""The `mcp` command."""

from pathlib import Path

import click

from salticid import extras
from salticid.cli.query_options import checked_model, model_option


@click.command(epilog="Example, as the command in an assistant's settings: salticid mcp ~/crawls/docs")
@click.argument("folder", metavar="DIR", type=Path)
@click.option("--allow-private", is_flag=True, help="Let its crawls ask private addresses, such as localhost.")
@model_option
def mcp(folder: Path, allow_private: bool, model: str | None) -> None:
    """Give an assistant tools to crawl into DIR and to read it.

    It speaks the Model Context Protocol on standard input and output. DIR may be new.
    """
    extras.require("mcp", "This command")
    from salticid.store import replica
    from salticid.store.disk import plain_errors
    from salticid.store.folder import manifest_for_writing

    root = replica.local(folder)
    with plain_errors(root):
        manifest_for_writing(root)  # A wrong folder is refused now, where the user sees it.
    from salticid.serve.mcp import serve

    serve(root, allow_private, checked_model(model))
