import json
import signal
import subprocess
from contextlib import contextmanager
from functools import partial
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from salticid.serve import tokens
from tests.commands import invoke
from tests.conftest import COMMAND
from tests.serve.served import TOKEN

pytestmark = pytest.mark.xdist_group("serve")


@pytest.mark.parametrize(
    "path", ["/", "/api/status", "/openapi.json", "/static/app.js", "/replay/2020/http://a.example/"]
)
def test_only_loopback_names_are_answered(shown, path):
    for host in ("rebound.example", "127.0.0.1.rebound.example", "localhost@rebound.example", "localhost.example", ""):
        assert shown.ask(path, headers={"Host": host}).status == 403
    for host in ("localhost:9", "LOCALHOST", "[::1]:80", "127.0.0.1"):
        assert shown.ask(path, headers={"Host": host}).status != 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"},
    ],
)
def test_other_sites_can_neither_read_nor_write(shown, headers):
    assert shown.ask("/api/status", headers=headers).status == 403
    assert shown.ask("POST /api/library", {"title": "Planted"}, headers).status == 403
    assert not shown.items("library", query="Planted")


def test_another_site_may_link_to_a_screen_but_not_frame_it(shown):
    linked = shown.ask("/search", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    assert linked.status == 200
    assert "frame-ancestors 'none'" in linked.headers["Content-Security-Policy"]
    assert shown.ask("/search", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}).status == 403
    assert shown.ask("/static/../server.py").status == 404


def test_a_token_opens_everything_and_nothing_else_does(shown, served):
    ask = partial(served(shown.root, is_local=False).ask, credentials={})
    for path in ("/", "/api/status", "/openapi.json", "/?token=wrong", f"/replay/2020/{shown.home}/eyes", "/nothing"):
        assert ask(path).status == 401
        assert ask(path, headers={"Authorization": "Bearer wröng"}).status == 401
    assert ask("/api/status", headers={"Authorization": f"Bearer {TOKEN}", "Host": "box.example"}).status == 200

    signed_in = ask(f"/search?query=a%26b&token={TOKEN}")
    assert (signed_in.status, signed_in.headers["Location"]) == (303, "/search?query=a%26b")
    assert "HttpOnly" in signed_in.headers["Set-Cookie"] and TOKEN not in signed_in.headers["Set-Cookie"]
    cookie = {"Cookie": signed_in.headers["Set-Cookie"].partition(";")[0]}
    assert ask("/api/status", headers=cookie).status == 200
    assert ask("/api/status", headers=cookie | {"Origin": "https://other.example"}).status == 403
    assert ask(f"//other.example/?token={TOKEN}").headers["Location"] == "/other.example/"


@contextmanager
def serving(root):
    """Gives the address, and the token that was printed with it."""
    command = [*COMMAND, "serve", root, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip().split("?token=")
        finally:
            server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.communicate()[1]
    assert server.returncode == 0


def test_the_command_asks_for_a_token_that_outlasts_it(shown):
    with serving(shown.root) as (address, token):
        assert address.startswith("http://127.0.0.1:") and len(token) > 20
        with pytest.raises(HTTPError, match="401"):
            urlopen(f"{address}api/pages")
    with serving(shown.root) as (address, _):
        request = Request(f"{address}api/pages", headers={"Authorization": f"Bearer {token}"})
        assert json.load(urlopen(request))["total"] > 60
    assert tokens.path().read_text().strip() == token and tokens.path().stat().st_mode & 0o777 == 0o600


def test_a_token_that_others_could_read_is_replaced():
    exposed = tokens.of_user()
    tokens.path().chmod(0o644)
    assert tokens.of_user() != exposed and tokens.path().stat().st_mode & 0o777 == 0o600


def test_the_file_that_a_browser_opens_signs_it_in(shown, tab):
    file = tokens.redirect_page(f"{shown.origin}/?token={TOKEN}")
    tab.goto(file.as_uri())
    tab.wait_for_selector("main[aria-busy=false]")
    assert tab.url == f"{shown.origin}/" and file.stat().st_mode & 0o777 == 0o600


def test_the_command_says_why_it_cannot_start(shown, tmp_path):
    (tmp_path / "thesis.txt").touch()
    assert "is not a crawl folder" in invoke("serve", tmp_path).stderr
    assert "Cannot listen" in invoke("serve", shown.root, "--port", shown.port).stderr
