"""What a crawl with no options reaches by way of scripts, on pages that look as if they needed none."""

import json
from functools import cache
from urllib.parse import parse_qs

import pytest

import salticid
from tests.browser.pages import data, page_at, texts
from tests.conftest import run
from tests.server import Reply, Site, html, prose, redirect

pytestmark = pytest.mark.xdist_group("reach")

ARTICLES = [f"/article/{number}" for number in range(9)]
TEASERS = texts("teaser", 9)
ROWS = [f'<li><a href="{path}">Story</a> {text}</li>' for path, text in zip(ARTICLES, TEASERS, strict=True)]


def wordy(body, script="", attributes=""):
    script = script and f"<script>const $ = (css) => document.querySelector(css); {script}</script>"
    return f"<!doctype html><title>News</title><body {attributes}><main><p>{prose(body, 150)}</p>{body}</main>{script}"


def rows(page):
    return "".join(ROWS[page * 3 : page * 3 + 3])


def site_of(home, **routes):
    def otherwise(request):
        if request.path.startswith("/rows/"):
            return data(rows(int(request.path[6:])))
        return html(request.path) if request.path in ARTICLES else None

    return Site({"/": home} | {f"/{path}": reply for path, reply in routes.items()}, otherwise)


GET = "const get = async (page) => (await fetch(`/rows/${page}`)).json();"


def load_more():
    """Its handler is in the script that all pages share, and its label is in no list of words."""
    script = f"""{GET} let page = 0; document.addEventListener('click', ({{target}}) => target.matches('.b') &&
        setTimeout(async () => document.querySelector('ul').insertAdjacentHTML('beforeend', await get(++page)), 400))"""
    home = wordy(f'<ul>{rows(0)}</ul><div class="b">Näytä lisää</div><script src="/site.js"></script>')
    return site_of(home, **{"site.js": Reply(script, content_type="text/javascript")})


def rows_in_the_script():
    script = f"const rest = {json.dumps(ROWS[3:])}; $('#m').onclick = () => ($('ul').innerHTML += rest.splice(0, 2).join(''), false)"
    return site_of(wordy(f'<ul>{rows(0)}</ul><a id="m" href="#">さらに</a>', script))


def link_with_a_handler():
    """It leads to its own page, and the script notes each page in the address."""
    script = f"""{GET} let page = 0; $('#m').onclick = (event) => {{ event.preventDefault();
        history.replaceState(null, '', '#' + ++page); get(page).then((rows) => $('ul').innerHTML += rows) }}"""
    return site_of(wordy(f'<ul>{rows(0)}</ul><a id="m" href="/" aria-expanded="false">+</a>', script))


def numbered_pager():
    """Its rows are replaced, and only a script knows their addresses."""
    script = f"""{GET} const draw = async (page) => $('table').innerHTML = (await get(page))
        .replace(/<li><a href="(.*?)">Story<.a>(.*?)<.li>/g, `<tr onclick="location = '$1'"><td>$2</td></tr>`); draw(0)"""
    buttons = "".join(f'<button onclick="draw({page})">{page + 1}</button>' for page in range(3))
    return site_of(wordy(f"<table></table><nav>{buttons}</nav>", script))


def next_and_previous():
    script = f"""{GET} let page = 0;
        const go = async (by) => $('ul').innerHTML = await get(page = Math.max(0, Math.min(2, page + by)))"""
    return site_of(
        wordy(f'<ul>{rows(0)}</ul><a href="javascript:void go(-1)">‹</a> <a href="javascript:void go(1)">›</a>', script)
    )


def selects():
    options = [
        "<option>Choose</option>" + "".join(f'<option value="{path}">{path}</option>' for path in half)
        for half in (ARTICLES[:5], ARTICLES[5:])
    ]
    go = '<button onclick="setTimeout(() => location = this.previousSibling.value, 200)">OK</button>'
    return site_of(
        wordy(
            f'<select onchange="location = this.value">{options[0]}</select><div><select>{options[1]}</select>{go}</div>'
        )
    )


def redirects():
    countdown = "let left = 25; setInterval(() => --left || location.assign('/article/' + 2), 1000)"
    canonical = '<link rel="canonical" href="/elsewhere">'
    return site_of(
        html("Home", "/a", "/b", "/c", *ARTICLES[3:]),
        a=wordy("", attributes="onload=\"location = '/article/' + 0\""),
        b=wordy(canonical, "setTimeout(() => location.href = '/article/' + 1, 5000)"),
        c=wordy("", countdown),
    )


def shortened():
    script = "[...document.querySelectorAll('p')].slice(-3).forEach((one) => one.remove()); $('ul').append('Showing the first few')"
    return site_of(
        wordy(f"<ul>{''.join(ROWS)}</ul>" + "".join(f"<p>{prose(number)}</p>" for number in range(3)), script)
    )


def actions():
    """Each button would add to the list, or is one of those in every row."""
    script = (
        "const act = (what) => fetch(what).then(() => $('ul').innerHTML += `<li>Done with ${what}, thank you</li>`)"
    )
    each = "".join(row.replace("</li>", "<button onclick=\"act('/act/row')\">☆</button></li>") for row in ROWS)
    labels = ["Mark all read", "Subscribe", "Delete", "Log out"]
    buttons = "".join(
        f"<button onclick=\"act('/act/{number}')\">{label}</button>" for number, label in enumerate(labels)
    )
    buttons += "<button onclick=\"act('/act/table?id=3')\">Varaa</button>"
    booking = '<form action="/act/table"><select name="at"><option>9<option>10</select><button>Book now</button></form>'
    return site_of(wordy(f"<ul>{each}</ul>{buttons}{booking}", script))


def marked_noindex():
    """A list, and a notice whose code is in another file."""
    marked = '<meta name="robots" content="noindex, follow">'
    script = f"{GET} $('button').onclick = async () => $('ul').innerHTML += await get(1)"
    return site_of(
        html("Home", "/list", "/old", *ARTICLES[7:]),
        list=wordy(f"{marked}<ul>{rows(0)}</ul><button>Load more</button>", script),
        old=wordy(f'{marked}<script src="/go.js"></script>', attributes='onload="go()"'),
        **{"go.js": Reply("function go() { location = '/article/' + 6 }", content_type="text/javascript")},
    )


LISTS = [load_more, link_with_a_handler, rows_in_the_script, numbered_pager, next_and_previous]
SITES = [*LISTS, selects, redirects, shortened, actions, marked_noindex]


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    """The sites share one crawl, since starting a browser costs more than all the rest."""
    sites = {make: make() for make in SITES}

    @cache
    def crawl():
        return salticid.crawl([site.url for site in sites.values()], tmp_path_factory.mktemp("reach") / "out", delay=0)

    yield lambda make: (crawl(), sites[make])
    for site in sites.values():
        site.stop()


@pytest.mark.parametrize("make", SITES)
def test_every_article_is_reached(crawled, make):
    folder, site = crawled(make)
    assert {site.origin + path for path in ARTICLES} <= {page.url for page in folder.pages()}
    assert len(site.asked) == len(set(site.asked))


@pytest.mark.parametrize("make", LISTS)
def test_the_list_has_each_row_once_and_in_order(crawled, make):
    folder, site = crawled(make)
    text = page_at(folder, site.url).text
    assert [text.count(teaser) for teaser in TEASERS] == [1] * 9
    assert sorted(TEASERS, key=text.index) == TEASERS


def test_a_sample_that_loses_more_than_it_gains_is_stored_as_it_came(crawled):
    folder, site = crawled(shortened)
    assert prose(2) in page_at(folder, site.url).text


def test_no_action_is_clicked_in_search_of_more(crawled):
    assert not [path for path in crawled(actions)[1].asked if path.startswith("/act")]


def test_signed_in_a_list_is_read_on_and_other_buttons_are_counted(serve, crawl):
    script = f"{GET} let page = 0; const more = async () => page < 2 && ($('ul').innerHTML += await get(++page))"
    buttons = "<button onclick=\"fetch('/act/seen')\">Got it</button><button onclick=more()>Load more</button>"
    buttons += "<button onclick=\"location = '/act/reserve?id=3'\">Reserve</button>"
    routes = {"/": wordy(f"<ul>{rows(0)}</ul>{buttons}", script)} | {f"/rows/{n}": data(rows(n)) for n in (1, 2)}
    site = serve(routes, lambda request: html(request.path) if request.path in ARTICLES else None)
    folder = crawl(site.url, headers="Cookie: session=abc")
    assert (folder.status().pages, folder.status().skipped_by_reason) == (10, {"button": 2})
    assert not [path for path in site.asked if path.startswith("/act")]
    assert '"Got it"' in folder.why(site.url + "act/seen").detail


def postbacks(request):
    """A grid whose pager is its last row, in a form that is the whole page. It checks the state that it gave out."""
    sent = {name: value for name, (value,) in parse_qs(request.body.decode()).items()}
    page = int(sent.get("argument", "0"))
    if sent and (abs(int(sent["state"]) - page) != 1 or request.headers["Cookie"] != "id=7"):
        return Reply("Bad state", 500)
    cells = [
        f"<span>{n + 1}</span>" if n == page else f"<a href=\"javascript:post('{n}')\">{n + 1}</a>"
        for n in range(3)
        if abs(n - page) < 2
    ]
    grid = rows(page).replace("<li>", "<tr><td>").replace("</li>", "</td></tr>")
    body = f"""<form method="post" action="./"><input type="hidden" name="state" value="{page}"><input type="hidden" name="argument">
        <header><input name="q"><input type="submit" name="find" value="Search"></header><p>{prose(1, 80)}</p>
        <table>{grid}<tr><td><table><tr><td>{"</td><td>".join(cells)}</td></tr></table></td></tr></table>
        <input type="submit" name="actA" value="Approve all"><input type="submit" name="actB" value="Varaa"></form>
        <script>function post(to) {{ const [form] = document.forms; form.argument.value = to; form.submit() }}</script>"""
    return Reply(f"<!doctype html><title>Grid</title>{body}", headers={"Set-Cookie": "id=7"})


def plain_form():
    """With no script. The server keeps the place, and redirects to the same address."""
    place = [0]

    def route(request):
        if request.command == "POST":
            place[0] += 1
            return redirect("/", 303)
        form = '<form method="post"><input type="hidden" name="page" value="next"><button>Weiter</button></form>'
        form = '<form method="post" action="/act"><button>Archive</button></form>' + form
        return f"<title>List</title><main><p>{prose(2, 80)}</p><ul>{rows(place[0])}</ul>{form * (place[0] < 2)}</main>"

    return route


def test_a_post_is_left_and_told_of_until_writes_are_allowed(serve, crawl, out):
    sites = [
        serve({"/": home}, lambda r: html(r.path) if r.path in ARTICLES else None) for home in (postbacks, plain_form())
    ]
    folder = crawl([site.url for site in sites])
    assert all(entry.method == "GET" for site in sites for entry in site.log)
    assert (folder.status().pages, folder.status().skipped_by_reason) == (8, {"post": 2, "button": 2})
    assert "by POST, which was left" in run("why", out, sites[0].url).stdout

    folder = crawl([site.url for site in sites], allow_writes=True)
    assert (folder.status().pages, folder.status().skipped) == (20, 2)
    for site in sites:
        assert [page_at(folder, site.url).text.count(teaser) for teaser in TEASERS] == [1] * 9
        assert "POST" not in folder.why(site.url).explanation
    assert "/act" not in sites[1].asked
    assert not any(b"find" in entry.body or b"act" in entry.body for entry in sites[0].log)
