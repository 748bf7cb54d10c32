"""`get`: single pages, with no folder."""

import asyncio
import json
import tempfile
import threading

import pytest

import salticid
from salticid.web.spa_detection import awaits_content
from tests.commands import invoke
from tests.conftest import run
from tests.extract.documents.files import pdf
from tests.server import Reply, html, prose, redirect

ARTICLE = prose("article", 120)
SHELL = "<title>App</title><div id=app></div><script src=/app.js></script>"
SCRIPT = Reply("app.innerHTML = '<h1>Drawn</h1><p>By a script.</p>'", content_type="text/javascript")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Nothing may be left there."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    yield
    assert not list(tmp_path.glob("salticid-*"))


def requested(site):
    return [entry.path for entry in site.log]


def test_it_prints_markdown_and_asks_for_nothing_else(serve, tmp_path, monkeypatch):
    head = '<link rel=alternate type=application/rss+xml href=/feed><script src="/stats.js"></script>'
    site = serve({"/docs/a": html("Café", "/docs/b", text=ARTICLE, head=head)})
    site.routes["/robots.txt"] = Reply(f"Sitemap: {site.url}map.xml", content_type="text/plain")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    result = run("get", site.url + "docs/a")
    assert (result.returncode, result.stdout, result.stderr) == (0, f"# Café\n\n{ARTICLE}\n", "")
    assert requested(site) == ["/robots.txt", "/docs/a"]
    assert not list(tmp_path.iterdir())


def test_json_is_the_row_of_pages(serve, crawl):
    site = serve({"/": html("Home")})
    row = json.loads(invoke("get", site.url, "--json", "--select", "name=h1").stdout)
    (stored,) = crawl(site.url, select={"name": "h1"}).pages()
    assert row | {"fetched_at": ""} == stored | {"fetched_at": ""} and row["name"] == "Home"


def test_a_failure_says_why_and_the_others_are_printed_in_order(serve):
    site = serve({"/b": html("B"), "/a": html("A"), "/secret": html("Secret")})
    site.routes["/robots.txt"] = Reply("User-agent: *\nDisallow: /secret", content_type="text/plain")
    result = invoke("get", *(site.url + path for path in ("b", "gone", "secret", "a")), "--delay", 0)
    assert result.returncode == 1 and "/secret" not in requested(site)
    assert result.stdout.index(f'url: "{site.url}b"') < result.stdout.index("# B") < result.stdout.index("# A")
    assert "gone: HTTP 404" in result.stderr and "secret: forbidden by robots.txt" in result.stderr


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (redirect("/"), "back to|circle"),
        (redirect("/gone"), "leads to .*/gone: HTTP 404"),
        (Reply("", 401), "login"),
        (Reply(b"\x89PNG\r\n\x1a\n", content_type="image/png"), "no text.*image/png"),
        (Reply(b"%PDF-1.4 cut", content_type="application/pdf"), "damaged"),
        (Reply("<urlset></urlset>", content_type="text/xml"), "salticid map"),
        ("<iframe src=/gone></iframe>", "gone: HTTP 404"),
    ],
)
def test_failures(serve, reply, cause):
    with pytest.raises(salticid.Error, match=cause):
        salticid.get(serve({"/": reply}).url)


def test_wrong_use_is_refused_before_any_request(serve):
    site = serve()
    for url, options in ((site.url, {"max_depth": 2}), (site.url, {"timeuot": 1}), ([site.url], {}), ("a b", {})):
        with pytest.raises(salticid.UsageError):
            salticid.get(url, **options)
    assert run("get").returncode == 2 and not site.log


def test_redirects_are_followed_and_secrets_stay_behind(serve):
    other = serve({"/b": '<meta http-equiv=refresh content="0; url=/c">Moved', "/c": html("End")}, address="127.0.0.2")
    site = serve({"/a": redirect(other.url + "b")})
    page = salticid.get(site.url + "a", headers={"X-Key": "k"}, user_agent="Reader/1")
    assert (page.url, page.title) == (other.url + "c", "End")
    assert site.log[-1].headers["X-Key"] == "k" and site.log[-1].headers["User-Agent"] == "Reader/1"
    assert not any(entry.headers["X-Key"] for entry in other.log)


def test_documents_are_read(serve):
    index = "# Site\n\n- [A](/a.md)\n"
    site = serve({"/llms.txt": Reply(index, content_type="text/plain")})
    assert salticid.get(site.url + "llms.txt").markdown.startswith("# Site\n\n- [A](")
    assert requested(site) == ["/robots.txt", "/llms.txt"]
    site.routes["/a.pdf"] = Reply(pdf("The annual report"), content_type="application/pdf")
    site.routes["/viewer"] = "<embed src=/a.pdf>"
    assert salticid.get(site.url + "a.pdf").text == salticid.get(site.url + "viewer").text == "The annual report"


def test_what_is_embedded_as_content_is_included(serve):
    other = serve({"/ad": html("Advertisement"), "/doc": html("Hosted")}, address="127.0.0.2")
    frames = f"<iframe src=/table></iframe><iframe src={other.url}ad></iframe><aside><iframe src=/box></iframe></aside>"
    site = serve({"/article": html("Article", text=ARTICLE) + frames, "/table": html("Table"), "/box": html("Box")})
    site.routes["/set"] = "<frameset><frame src=/menu><frame src=/wrapper></frameset>"
    site.routes["/menu"] = "<a href=/article>Menu</a>"
    site.routes["/wrapper"] = f"<iframe src={other.url}doc></iframe><iframe src=/set></iframe>"
    assert salticid.get(site.url + "article").text == f"Article\n\n{ARTICLE}\n\nTable\n\n{prose('Table')}"
    assert site.asked == ["/article", "/table"] and not other.log
    assert salticid.get(site.url + "set").markdown == f"# Hosted\n\n{prose('Hosted')}"


def test_a_page_that_needs_it_is_rendered(serve, browser):
    site = serve({"/": SHELL, "/app.js": SCRIPT, "/old": "<script>location = '/new'</script>", "/new": html("New")})
    page = salticid.get(site.url)
    assert page.rendered and page.markdown == "# Drawn\n\nBy a script."
    assert requested(site) == ["/robots.txt", "/", "/app.js"]
    assert salticid.get(site.url + "old").title == "New"
    assert not salticid.get(site.url, render="never").markdown


def test_a_shell_without_a_browser_is_a_failure(serve, monkeypatch):
    def missing(*_):
        raise salticid.browser.discovery.NoBrowser("No Chromium.")

    monkeypatch.setattr("salticid.browser.discovery.executable", missing)
    with pytest.raises(salticid.Error, match="needs a browser"):
        salticid.get(serve({"/": SHELL}).url)


@pytest.mark.parametrize(
    ("markup", "length", "expected"),
    [
        ("<div id=app></div>", 0, False),
        ("<p>Hi</p><script src=a.js></script>", 2, True),
        ("<div class=app></div><script src=a.js></script>", 200, True),
        ("<p>Short</p><script src=stats.js></script>", 200, False),
        ("<div id=ad></div><script src=ads.js></script>", 2000, False),
        ("<div id=menu>Menu</div><script>$('#menu').html(x)</script>", 2000, False),
        ("<script>document.write(new Date().getFullYear())</script>", 2000, False),
        ("<div id=reviews></div><script>get('#reviews').innerHTML = x</script>", 2000, True),
        ("<div id=list>Wird geladen…</div><script src=a.js></script>", 2000, True),
        ("<table><tbody></tbody></table><script src=a.js></script>", 2000, True),
        ("<script>for (q of quotes) document.write('<p>' + q)</script>", 2000, True),
    ],
)
def test_signs_that_a_page_awaits_its_content(markup, length, expected):
    assert awaits_content(markup.lower().encode(), lambda: length) is expected


def test_asyncio(serve):
    """The page is answered only once the loop has gone on, so a blocked loop would never get it."""
    asked, go_on = threading.Event(), threading.Event()

    def slow(request):
        asked.set()
        return html("Slow") if go_on.wait(60) else None

    site = serve({"/": html("Home", "/a"), "/a": html("A"), "/slow": slow})

    async def main():
        assert salticid.get(site.url).title == "Home"
        assert {page.title async for page in salticid.stream(site.url + "a", max_depth=0)} == {"A"}
        cancelled = asyncio.create_task(salticid.aget(site.url + "slow"))
        await asyncio.to_thread(asked.wait)
        cancelled.cancel()
        with pytest.raises(asyncio.CancelledError):
            await cancelled
        asked.clear()
        waiting = asyncio.create_task(salticid.aget(site.url + "slow"))
        await asyncio.to_thread(asked.wait)
        go_on.set()
        assert (await waiting).title == "Slow"

    asyncio.run(main())
