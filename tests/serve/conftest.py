from contextlib import ExitStack, closing

import pytest

import salticid
from benchmarks.chromium import chromiums
from salticid.browser import discovery
from tests.forum.planner.forums import Forum
from tests.search.folders import load, record
from tests.serve.served import APP, SCRIPT, Served, calendar, guide, page
from tests.server import Site
from tests.shared import do_without
from tests.waiting import PATIENCE


@pytest.fixture
def served():
    with ExitStack() as stack:
        yield lambda root, **options: stack.enter_context(closing(Served(root, **options)))


@pytest.fixture(scope="session")
def elsewhere():
    site = Site()
    yield site
    site.stop()


@pytest.fixture(scope="session")
def shown(tmp_path_factory, elsewhere):
    """A crawl that was refreshed, and has one capture from 2020. `home` is the origin of its site."""
    site, root = Site(guide(elsewhere.origin), calendar), tmp_path_factory.mktemp("shown") / "guide"
    salticid.crawl(site.url, root, delay=0, render="never", assets=True)
    site.routes["/eyes"] = site.routes["/eyes"].replace("six", "eight").replace("</nav>", '<a href="/new">New</a>')
    site.routes |= {"/doomed": None, "/new": page("New", "Lately found.")}
    salticid.refresh(root, all=True)
    site.stop()
    load(root, record(f"{site.origin}/eyes", page(f"Eyes {SCRIPT}", "Spiders have two dim eyes."), "2020-06-01"))
    elsewhere.log.clear()
    with closing(Served(root)) as server:
        server.home = site.origin
        yield server.indexed()


@pytest.fixture(scope="session")
def forum(tmp_path_factory):
    made_up, root = Forum("keywords", "semantic", sizes=(3, 0, 2, 2, 1)), tmp_path_factory.mktemp("forum") / "forum"

    def answer(request):
        found = made_up.answer(request.path)
        return found.replace(" See zq", " &lt;script>pwned=1&lt;/script> zq") if isinstance(found, str) else found

    site = Site(otherwise=answer)
    salticid.crawl(site.origin + made_up.entry, root, forum=True, delay=0, render="never")
    site.stop()
    with closing(Served(root)) as server:
        yield server.indexed()


@pytest.fixture(scope="session")
def executable():
    try:
        return discovery.executable()
    except discovery.NoBrowser as problem:
        do_without(str(problem))


@pytest.fixture(scope="session")
def app(tmp_path_factory, executable):
    site, root = Site({"/": APP}), tmp_path_factory.mktemp("app") / "app"
    salticid.crawl(site.url, root, explore=True, max_depth=0, delay=0)
    site.stop()
    with closing(Served(root)) as server:
        yield server.indexed()


@pytest.fixture(scope="module")
def chromium(executable):
    """No longer than a module, since Playwright keeps a loop running on this thread."""
    with chromiums() as (launched,):
        yield launched


@pytest.fixture
def tab(chromium, elsewhere):
    """Whatever a test does in it, no crawled script runs, nothing breaks, and nothing is asked of another host."""
    tab, faults = chromium.new_page(), []
    tab.set_default_timeout(PATIENCE * 1000)
    tab.on("pageerror", faults.append)
    tab.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    yield tab
    assert tab.evaluate("window.pwned") is None
    tab.close()
    assert not faults
    assert not elsewhere.log
