"""The limit on open files is raised in Salticid's own processes, and left alone in a user's."""

import subprocess
import sys

import pytest

from tests.server import html

PROGRAM = """
import resource, sys
import salticid, salticid.cli
resource.setrlimit(resource.RLIMIT_NOFILE, (300, 900))
url, out = sys.argv[1:]
sys.argv[1:] = ["crawl", url, "-o", out]
try:
    {}
finally:
    print(salticid.open(out).status().pages, resource.getrlimit(resource.RLIMIT_NOFILE)[0])
"""


@pytest.mark.parametrize(("call", "limit"), [("salticid.crawl(url, out)", 300), ("salticid.cli.main()", 900)])
def test_only_the_command_raises_the_limit(serve, out, call, limit):
    command = [sys.executable, "-c", PROGRAM.format(call), serve({"/": html("Home")}).url, out]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert result.stdout.splitlines()[-1] == f"1 {limit}"
