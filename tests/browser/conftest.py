import pytest

from salticid.explore.application import Application


@pytest.fixture(autouse=True)
def needs_a_browser(browser):
    """Every test here does."""


@pytest.fixture(autouse=True)
def resets_cost_ten_events(monkeypatch):
    """The cost is otherwise measured, and so the way through an application would vary with the machine's load."""
    take = Application.take
    monkeypatch.setattr(
        Application, "take", lambda self, move: take(self, move._replace(seconds=1 if move.source else 10))
    )


@pytest.fixture
def expect_hang(monkeypatch):
    """Have a tab give up quickly from one call of a method on. No other call gets a limit that load could reach."""
    from salticid.browser.tab import Tab

    def expect(method, when):
        original = getattr(Tab, method)

        def call(tab, first, *others):
            tab.command_limit = 0.5 if when(first) else 120
            return original(tab, first, *others)

        monkeypatch.setattr(Tab, method, call)

    return expect


@pytest.fixture
def explore(crawl):
    return lambda url, **options: crawl(url, **{"explore": True, "max_depth": 0} | options)
