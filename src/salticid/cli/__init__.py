"""The `salticid` command. Only the command that runs is imported, and it imports what it needs only then."""

import gc
import os
import signal
import sys
from typing import NoReturn

import click

from salticid import spelling
from salticid.cli.tasks import COMPLETING, Tasks
from salticid.cli.terminal import say
from salticid.errors import Error, UsageError
from salticid.processes import tune_process
from salticid.version import __version__

FAILED, WRONG_USAGE, INTERRUPTED = 1, 2, 130


@click.group(
    cls=Tasks,
    tasks={
        "Fetch": ["crawl.crawl", "crawl.forum", "crawl.explore", "get.get", "get.map_", "importing.import_"],
        "Check a crawl": ["why.why", "reading.status", "seeds.seeds", "reading.verify"],
        "Use it": [
            "serve.serve",
            "reading.export",
            "search.search",
            "match.match",
            "rules.rules",
            "library.library",
            "mcp.mcp",
        ],
        "Follow it through time": [
            "refresh.refresh",
            "changes.changes",
            "changes.history",
            "changes.diff",
            "trend.trend",
        ],
        "Try things": ["demo.demo", "lab.lab"],
        "Set up": ["doctor.doctor", "completion.completion"],
    },
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    epilog="`salticid COMMAND --help` says more.",
)
@click.version_option(__version__, prog_name="salticid")
def salticid() -> None:
    """A web crawler that learns the site it crawls."""


def main() -> NoReturn:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's `&` would have it ignored.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    tune_process()
    spelling.set_default(spelling.as_flag)
    if COMPLETING in os.environ:
        from salticid.cli import completion

        completion.prepare(salticid)
    status = _run()
    gc.freeze()  # Nothing is left that needs collecting, and looking takes a tenth of a second.
    sys.exit(status)


def _run() -> int:
    try:
        return salticid.main(prog_name="salticid", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message(), err=True)
        return WRONG_USAGE
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "salticid"
        say(f"salticid: {error.format_message()} See `{command} --help`.")
        return WRONG_USAGE
    except Error as error:
        say(f"salticid: {error}")
        return WRONG_USAGE if isinstance(error, UsageError) else FAILED
    except (click.Abort, KeyboardInterrupt):
        return INTERRUPTED
