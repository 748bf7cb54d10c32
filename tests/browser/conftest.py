import pytest


@pytest.fixture(autouse=True)
def needs_a_browser(browser, monkeypatch, tmp_path_factory):
    """Each crawl starts Playwright's driver, which is a third quicker if it need not be compiled again."""
    monkeypatch.setenv("NODE_COMPILE_CACHE", str(tmp_path_factory.getbasetemp() / "node"))


@pytest.fixture
def explore(crawl):
    return lambda url, **options: crawl(url, **{"explore": True, "max_depth": 0} | options)
