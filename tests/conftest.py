import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from hypothesis import HealthCheck, settings

import salticid
from salticid.browser import finding
from tests.server import Site
from tests.shared import do_without

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

COMMAND = [sys.executable, "-m", "salticid"]


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="Leave out the tests in tests/slow.txt.")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick"):
        parts = [line for line in Path(__file__).with_name("slow.txt").read_text().splitlines() if line[0] != "#"]
        slow = [item for item in items if any(part in item.nodeid for part in parts)]
        config.hook.pytest_deselected(items=slow)
        items[:] = [item for item in items if item not in slow]


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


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
        return finding.executable()
    except finding.NoBrowser as problem:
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
