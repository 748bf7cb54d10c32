import os
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from hypothesis import HealthCheck, settings

import salticid
from salticid.browser import discovery
from salticid.derived import embeddings
from tests.server import Site
from tests.shared import do_without

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

COMMAND = [sys.executable, "-m", "salticid"]


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="Leave out the tests in tests/slow.txt.")
    parser.addoption("--vital", action="store_true", help="Run only the tests that tests/slow.txt marks with `!`.")


def pytest_collection_modifyitems(config, items):
    lines = [line for line in Path(__file__).with_name("slow.txt").read_text().splitlines() if line[0] != "#"]
    left_out = []
    for item in items:
        entries = [line for line in lines if line.removeprefix("! ") in item.nodeid]
        is_vital = any(entry.startswith("!") for entry in entries)
        if (config.getoption("--quick") and entries) or (config.getoption("--vital") and not is_vital):
            left_out.append(item)
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def names(monkeypatch):
    """A fake resolver: fill in the address of each name. `names.asked` logs the look-ups."""

    class Names(dict):
        def __init__(self):
            self.asked = []

    table = Names()

    def getaddrinfo(host, port, *_):
        table.asked.append(host)
        if host not in table:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (table[host], port))]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return table


@pytest.fixture(autouse=True)
def own_configuration(monkeypatch, tmp_path_factory):
    """`serve` keeps its token there."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.getbasetemp() / "config"))


@pytest.fixture
def serve():
    sites = []

    def start(*arguments, **keywords):
        sites.append(Site(*arguments, **keywords))
        return sites[-1]

    yield start
    for site in sites:
        site.stop()


@pytest.fixture
def browser():
    try:
        return discovery.executable()
    except discovery.NoBrowser as problem:
        do_without(str(problem))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "crawl"


@pytest.fixture
def crawl(out):
    """`salticid.crawl` with no delay, into `out`."""
    return lambda seeds, **options: salticid.crawl(seeds, out, **{"delay": 0} | options)


def run(*arguments, patience=120, **keywords):
    """The command line. Whatever happens, it shows no traceback."""
    keywords = keywords if "input" in keywords else {"stdin": subprocess.DEVNULL} | keywords
    result = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=patience, **keywords
    )
    assert "Traceback" not in result.stderr, result.stderr
    return result


def start(*arguments):
    return subprocess.Popen(
        [*COMMAND, *map(str, arguments)], stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )


def paths(folder):
    """The path and query of each page, sorted."""
    return sorted(urlsplit(page.url)._replace(scheme="", netloc="").geturl() for page in folder.pages())


def pytest_make_parametrize_id(val):
    """Keep whole documents out of the names of tests."""
    return type(val).__name__ if isinstance(val, bytes) or (isinstance(val, str) and len(val) > 40) else None


@pytest.fixture(scope="session")
def model():
    try:
        return embeddings.locate("default")
    except salticid.Error as problem:
        do_without(str(problem))
