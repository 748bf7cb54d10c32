"""The `localStorage` of a storage state reaches the pages of its own origin, and nothing else."""

import json

from tests.browser.pages import app
from tests.safety.test_secrets import stored
from tests.server import Reply, prose

TOKEN = "SECRET0123456789abcdef"


def test_a_token_signs_the_page_in_and_goes_nowhere_else(serve, crawl, browser, out, tmp_path):
    spy = serve(otherwise=Reply("{}"), address="127.0.0.2")
    script = f"""fetch('{spy.url}?' + localStorage.token).catch(() => 0);
        fetch('/me', {{headers: {{Authorization: localStorage.token}}}}).then(r => r.text()).then(show)"""
    site = serve({"/": app(script), "/me": lambda request: prose(request.headers["Authorization"])})
    origins = [{"origin": site.origin, "localStorage": [{"name": "token", "value": TOKEN}]}]
    (state := tmp_path / "state.json").write_text(json.dumps({"cookies": [], "origins": origins}))
    assert prose(TOKEN) in next(crawl(site.url, cookies=state, render="always").pages()).text
    assert spy.asked == [] and b"SECRET" not in stored(out)
