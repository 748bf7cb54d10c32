import json
import os
import signal
import subprocess

import pytest

import salticid
from salticid.model.policy import Render
from salticid.web import urls
from tests.browser.pages import app, data, page_at, texts
from tests.conftest import paths, run
from tests.server import Reply, html, prose


def test_a_place_within_a_route_is_neither_a_page_nor_an_event(serve, crawl):
    script = """(onhashchange = () => $('#app').innerHTML = `<h2 id="use"><a href="${location.hash.split('?')[0] || '#/'}?at=use">Use</a></h2>
        <p>${{'#/a': 'Ants', '#/a?page=2': 'More ants', '#/b': 'Bees'}[location.hash] ?? 'Home'}</p>`)()"""
    links = ["#/a?at=far", "#/a?page=2&at=far", "#/b#far", "#/b"]
    site = serve({"/": app(script, "".join(f'<a href="{link}">{link}</a> ' for link in links))})
    folder = crawl(site.url, explore=True, learn=False)
    assert paths(folder) == ["/", "/#/a", "/#/a?page=2", "/#/b"]
    assert not any("Use" in row.event for row in folder.transitions())


WINDOWED = """
    const rows = %s, box = $('#app');
    box.style = 'height: 200px; overflow: auto';
    box.innerHTML = `<ul style="height: ${rows.length * 40}px; margin: 0; position: relative"></ul>`;
    const draw = () => {
        const first = Math.floor(box.scrollTop / 40), shown = rows.slice(first, first + 7), list = $('ul');
        if (%s || !list.children.length) list.innerHTML = shown.map(() => '<li style="position: absolute"></li>').join('');
        shown.forEach((text, i) => Object.assign(list.children[i], {textContent: text}).style.top = `${(first + i) * 40}px`);
    };
    box.addEventListener('scroll', draw); draw()"""
ENDLESS = """
    let page = 0;
    const more = async () => {
        const rows = await (await fetch(`/rows?page=${page++}`)).json();
        $('#app').insertAdjacentHTML('beforeend', rows.map((row) => `<p style="height: 900px">${row}</p>`).join(''));
        $('#app').append(end);
    };
    const end = document.createElement('hr');
    new IntersectionObserver(([entry]) => entry.isIntersecting && more()).observe(end);
    more()"""


def test_lazy_lists_are_read_whole_within_a_bound(serve, crawl):
    rows = texts("row", 60)
    routes = {f"/{way}": app(WINDOWED % (json.dumps(rows), way)) for way in ("true", "false")} | {
        "/endless": app(ENDLESS)
    }
    site = serve(routes, lambda request: data(texts(request.path, 3)) if "/rows" in request.path else None)
    folder = crawl([site.origin + path for path in routes], max_scrolls=12, select="rows=li")
    for way in ("true", "false"):  # The rows are replaced, or used again.
        assert page_at(folder, site.url + way).rows.split("\n") == rows
    assert 12 <= sum(path.startswith("/rows") for path in site.asked) <= 14
    assert texts("/rows?page=11", 1)[0] in page_at(folder, site.url + "endless").text


def test_a_policy_can_have_a_button_clicked_until_it_brings_no_more(serve, crawl):
    class Pager(salticid.Policy):
        def preview(self, page):
            return Render(more="button")

    rows = texts("post", 20)
    script = f"""let at = 0; const draw = () => $('#app').innerHTML = {json.dumps(rows)}.slice(at, at + 5)
        .map((row) => `<p>${{row}}</p>`).join(''); draw(); $('button').onclick = () => {{ at = Math.min(15, at + 5); draw() }}"""
    folder = crawl(serve({"/": app(script, "<button>Older</button>")}).url, policies=[Pager()], select="rows=#app p")
    assert next(folder.pages()).rows.split("\n") == rows


@pytest.fixture
def opened(monkeypatch):
    """The path of each page that is opened in the browser."""
    from salticid.browser.tab import Tab

    found, original = [], Tab.open
    monkeypatch.setattr(
        Tab, "open", lambda tab, page, *rest: found.append(urls.target(page.url)) or original(tab, page, *rest)
    )
    return found


def test_auto_samples_each_kind_and_renders_those_that_gain(serve, crawl, opened):
    shared = '<script src="/site.js"></script>'
    heads = {"view": '<link rel="canonical" href="/idle/1">', "tool": '<meta name="robots" content="none">'}

    def page(request):
        kind = request.path.split("/")[1]
        if kind not in ("shell", "idle", "plain", *heads):
            return None
        if kind == "shell":
            return app(f"show({json.dumps(prose(request.path))})")
        extra = '<div id="reviews"></div>' if request.path == "/idle/39" else ""
        script = "" if kind == "plain" else shared if kind == "idle" else f'<script src="/{kind}.js"></script>'
        return html(request.path, text=prose(request.path, 100), head=heads.get(kind, "")) + extra + script

    counts = {"idle": 40, "shell": 6, "plain": 3, "view": 2, "tool": 2}
    links = [f"/{kind}/{number}" for kind, count in counts.items() for number in range(count)]
    script = Reply(f"if (window.reviews) reviews.append('{prose(1)}')", content_type="text/javascript")
    site = serve({"/": html("Home", *links), "/site.js": script}, page)
    folder = crawl(site.url, per_host=1, learn=False)
    assert sorted(urls.target(page.url) for page in folder.pages() if page.rendered) == ["/idle/39", *links[40:46]]
    assert prose(1) in page_at(folder, site.url + "idle/39").text
    assert {path.split("/")[1] for path in opened} == {"idle", "shell"} and len(opened) < 20
    assert [path for path in site.asked if path.endswith(".js")] == ["/site.js"]


def test_pages_with_no_script_never_start_a_browser(serve, crawl, opened):
    data_only = '<script type="application/ld+json">{}</script><form><input name="q"></form><div id="results"></div>'
    site = serve({"/": html("Home", "/a", "/b"), "/a": html("A") + data_only, "/b": "<p>Short</p>"})
    assert crawl(site.url).status().pages == 3 and not opened


def test_with_no_browser_nothing_is_said_of_an_ordinary_site_with_scripts(serve, out):
    script = '<button onclick="menu()">Menu</button><script src="/site.js"></script>'
    site = serve({"/": html("Home", "/a") + script, "/a": html("A") + script})
    result = run("crawl", site.url, "-o", out, "--delay", 0, env=os.environ | {"SALTICID_BROWSER": "/no/such/one"})
    assert "Done: 2 pages" in result.stderr and "need a" not in result.stderr and "/no/such" not in result.stderr


def test_with_no_browser_the_summary_names_the_pages_and_a_later_run_renders_them(serve, out):
    site = serve({"/": html("Home", "/app"), "/app": app(f"show('{prose(3)}')")})
    nowhere = os.environ | {"SALTICID_BROWSER": "/no/such/chromium"}
    result = run("crawl", site.url, "-o", out, "--delay", 0, env=nowhere)
    assert (
        result.returncode == 0
        and f"need a browser, and were stored as they came: 1 page\n  {site.url}app" in result.stderr
    )
    for options in ({"explore": True}, {"render": "always"}):
        with pytest.raises(salticid.Error, match="no browser at /no/such/chromium"):
            salticid.crawl(site.url, out.with_name("other"), browser="/no/such/chromium", **options)
        assert not out.with_name("other").exists()
    folder = salticid.crawl([], out)
    assert prose(3) in page_at(folder, site.url + "app").text
    assert (folder.status().pages, folder.status().unrendered) == (2, 0)


def descendants(process):
    listed = subprocess.run(["ps", "-eo", "pid=,ppid=,args="], capture_output=True, text=True, check=True).stdout
    rows = [line.split(None, 2) for line in listed.splitlines()]
    family = {str(process): ""}
    for _ in range(6):
        family |= {pid: command for pid, parent, command in rows if parent in family}
    return {int(pid): command for pid, command in family.items() if command}


@pytest.mark.parametrize("victim", ["--type=renderer", "--remote-debugging-pipe"])
def test_a_crashed_tab_or_browser_is_replaced(serve, crawl, victim):
    def api(request):
        if site.asked.count("/api") == 1:
            for pid, command in descendants(os.getpid()).items():
                if victim in command:
                    os.kill(pid, signal.SIGKILL)
        return data(prose(4))

    site = serve({"/": app("fetch('/api').then((r) => r.json()).then(show)"), "/api": api})
    assert prose(4) in next(crawl(site.url).pages()).text


def test_a_page_that_hangs_or_cannot_be_read_is_stored_as_it_came_and_the_crawl_goes_on(serve, crawl, expect_hang):
    expect_hang("open", lambda page: page.url.endswith("/hangs"))
    scripts = {"/hangs": "for (;;);", "/breaks": "Object.keys = null", "/ok": f"show('{prose(5)}')"}
    site = serve({"/": html("Home", *scripts)} | {path: app(script) for path, script in scripts.items()})
    folder = crawl(site.url)
    assert prose(5) in page_at(folder, site.url + "ok").text
    assert sorted(folder.status().unrendered_pages) == [site.url + "breaks", site.url + "hangs"]
    assert "hung" in next(fetch.error for fetch in folder.fetches() if fetch.url.endswith("/hangs"))
