import pytest


@pytest.fixture(autouse=True)
def needs_a_browser(browser):
    pass


@pytest.fixture
def explore(crawl):
    return lambda url, **options: crawl(url, **{"explore": True, "max_depth": 0} | options)
