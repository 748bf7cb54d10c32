"""`salticid explore`."""

from typing import Any

import click

from salticid.cli import crawling
from salticid.cli.options import GroupedCommand


@click.command(
    cls=GroupedCommand,
    params=[parameter for parameter in crawling.crawl.params if parameter.name != "explore"],
    epilog="Example: salticid explore https://example.org/app/ -o app --max-events 300",
)
def explore(**arguments: Any) -> None:
    """Find what clicks reveal in the JavaScript applications at URLS.

    This is `crawl --explore --max-depth 0`. Read the result with `salticid export DIR states`.
    """
    context = click.get_current_context()
    for name, value in {"explore": True, "max_depth": 0}.items():
        if arguments.get(name) is None:
            arguments[name] = value
            context.set_parameter_source(name, click.core.ParameterSource.COMMANDLINE)
    assert crawling.crawl.callback is not None
    crawling.crawl.callback(**arguments)
