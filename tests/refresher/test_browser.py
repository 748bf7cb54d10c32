import json

import pytest

import salticid
from tests.browser.pages import app, data
from tests.server import prose

pytestmark = pytest.mark.usefixtures("browser")


def test_a_rendered_page_changes_with_its_data_though_its_shell_does_not(serve, crawl, out):
    site = serve({"/": app("fetch('/api').then((r) => r.json()).then(show)"), "/api": data(prose(1))})
    folder = crawl(site.url)
    assert not salticid.refresh(out).changes
    assert not salticid.refresh(out, render="never").changes
    site.routes["/api"] = data(prose(2))
    assert salticid.refresh(out, render="auto").changed == 1
    assert [(page.text, page.rendered) for page in folder.pages()] == [(prose(2), True)]
    assert folder.verify().ok


def test_an_application_is_explored_again_and_keeps_its_past(serve, crawl, out):
    def page(hidden):
        return app(
            f"const secret = {json.dumps(hidden)}", f'<p>{prose(0)}</p><button onclick="show(secret)">More</button>'
        )

    def shown(**when):
        return " ".join(state.text for state in folder.states(**when))

    site = serve({"/": page(prose(1))})
    folder = crawl(site.url, explore=True)
    before = list(folder.states())
    assert not salticid.refresh(out).changes
    assert list(folder.states()) == before
    then = max(fetch.fetched_at for fetch in folder.fetches())

    site.routes["/"] = page(prose(2))
    assert salticid.refresh(out).changed == 1
    assert (prose(1) in shown(), prose(2) in shown()) == (False, True)
    assert (prose(1) in shown(as_of=then), prose(2) in shown(as_of=then)) == (True, False)
    assert folder.diff(site.url).added == [prose(2)[:-1]]
    assert folder.status().states == len(before) and folder.verify().ok

    site.routes["/"] = None
    assert salticid.refresh(out).removed == 1 and not shown()
