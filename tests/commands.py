"""The command line within the test's own process, which saves the time that Python takes to start."""

from subprocess import CompletedProcess
from unittest.mock import patch

from click.testing import CliRunner

from salticid import cli, spelling


def invoke(*arguments, input=None):
    """Like `conftest.run`, for commands that need no terminal, signal or second process."""
    words = ["salticid", *map(str, arguments)]
    flags = patch("salticid.spelling._default", spelling.as_flag)
    with patch("sys.argv", words), flags, CliRunner().isolation(input) as (out, err, _):
        status = cli._run()
        return CompletedProcess(words, status, out.getvalue().decode(), err.getvalue().decode())
