"""What a browser may send, and when."""

import gzip
import threading
from datetime import datetime, timedelta
from itertools import pairwise

from salticid.fetch.addresses import GuardedResolver
from tests.browser.pages import app, data, missing, texts
from tests.server import Reply, in_turn, prose, redirect

GET = "const get = (url, how) => fetch(url, how).then((r) => r.json()).then(show, () => {});"


def buttons(**handlers):
    return "".join(
        f'<button onclick="{handler}">{name.replace("_", " ")}</button>' for name, handler in handlers.items()
    )


def test_robots_txt_binds_every_request_and_every_hop(serve, explore):
    other = serve(
        {"/robots.txt": "User-agent: *\nDisallow: /no", "/lib.js": Reply("window.lib = 1")}, address="127.0.0.2"
    )
    scripts = "".join(f'<script src="{url}"></script>' for url in (other.url + "lib.js", other.url + "no.js", "/no.js"))
    body = (
        buttons(One="get('/no/data')", Two="get('/hop')", Three="get('/moved')") + '<iframe src="/no/frame"></iframe>'
    )
    script = f"{GET} new Worker('/worker.js'); new Image().src = '/image.png'; navigator.sendBeacon('/beacon');"
    script += "new WebSocket(`ws://${location.host}/socket`); new EventSource('/stream'); show(navigator.userAgent)"
    routes = {"/robots.txt": "User-agent: *\nDisallow: /no", "/": app(script, scripts + body), "/yes": data(prose(1))}
    routes |= {"/hop": redirect("/no/more"), "/moved": redirect("/yes")}
    routes |= {"/worker.js": Reply("fetch('/no/worker')", content_type="text/javascript")}
    site = serve(routes)
    folder = explore(site.url)
    assert sorted(site.asked) == ["/", "/hop", "/moved", "/socket", "/worker.js", "/yes"]
    assert other.asked == ["/lib.js"]
    assert not missing(folder, [prose(1)])
    first = next(row for row in folder.transitions() if "One" in row.event)
    assert first.requests == [{"method": "GET", "url": site.url + "no/data", "outcome": "robots"}]
    assert len(list(folder.fetches())) == len(site.log) + len(other.log)
    assert all(entry.headers["User-Agent"].startswith("Salticid") for entry in site.log)
    assert not missing(folder, ["AppleWebKit", "Salticid"])


def test_a_public_page_cannot_reach_a_private_address(serve, crawl, monkeypatch):
    async def starts_private(self):
        return False

    monkeypatch.setattr(GuardedResolver, "_starts_private", starts_private)  # As if the seed were a public site.
    inside = serve(otherwise=data("secret"), address="127.0.0.2")
    script = f"{GET} show('{prose(2)}'); get('{inside.url}a'); window.open('{inside.url}b'); get('/hop');"
    script += f"new WebSocket('ws{inside.url[4:]}')"
    body = f'<script src="{inside.url}c"></script><link rel="prefetch" href="{inside.url}d">'
    site = serve({"/": app(script, body), "/hop": redirect(inside.url)})
    assert prose(2) in next(crawl(site.url).pages()).text
    assert inside.log == []


def test_clicks_keep_the_pace_across_tabs_and_the_same_call_is_made_once(serve, explore):
    body = buttons(**{f"Part_{number}": f"get('/part/{number}?_=' + Date.now())" for number in range(4)})
    site = serve({"/": app(GET, body)}, lambda request: data(prose(request.path.partition("?")[0])))
    folder = explore(site.url, delay=0.3, tabs=3, strategy="greedy")
    assert sum(path.startswith("/part") for path in site.asked) == 4 and folder.status().events >= 20
    began = [datetime.fromisoformat(fetch.fetched_at) for fetch in folder.fetches() if "/part" in fetch.url]
    assert min(later - earlier for earlier, later in pairwise(began)) > timedelta(seconds=0.29)
    assert folder.status().states == 5


def test_a_page_never_has_more_connections_than_its_host_allows(serve, crawl):
    lock, counts, two_at_once = threading.Lock(), [0, 0], threading.Event()

    def script(request):
        with lock:
            counts[0] += 1
            counts[1] = max(counts)
            if counts[0] == 2:
                two_at_once.set()
        two_at_once.wait(100)
        threading.Event().wait(0.03)  # A third would come now.
        with lock:
            counts[0] -= 1
        return Reply("0", content_type="text/javascript")

    scripts = {f"/{number}.js": script for number in range(12)}
    site = serve({"/": app("show(1)", "".join(f'<script src="{path}" async></script>' for path in scripts))} | scripts)
    crawl(site.url, delay=0.05, sitemaps=False, learn=False)
    assert counts[1] == 2 and len(site.asked) == 13


def test_a_call_that_is_refused_for_now_is_made_again_and_one_that_never_ends_is_left(serve, crawl, monkeypatch):
    def answer_and_hurry(request):
        monkeypatch.setattr("salticid.engine.side_requests._DATA_TIMEOUT", 0.01)  # For the calls after this one.
        return data(prose(3))

    over, replies = threading.Event(), in_turn(lambda _: Reply("", 429, {"Retry-After": "0"}), answer_and_hurry)
    script = f"{GET} get('/api').then(() => get('/wait')).then(() => $('#app').append(' Gave up.'))"
    site = serve({"/": app(script), "/api": lambda r: replies(r)(r), "/wait": lambda _: over.wait() and None})
    try:
        assert f"{prose(3)} Gave up." in next(crawl(site.url).pages()).text
    finally:
        over.set()


def shop(serve):
    post = "const post = (url, body) => get(url, {method: 'POST', body: JSON.stringify(body)});"
    body = buttons(
        Reviews="post('/graphql', {query: 'query { reviews { text } }'})",
        Results="post('/api/search', {words: 'spider'})",
        Star="post('/graphql', {query: 'mutation { star }'})",
        Hmm="post('/api/things', {name: 'x'})",
        Tidy="get('/api/things/1', {method: 'PUT'})",
        Leave="get('/account/logout')",
        Log_out="show('out'); get('/out')",
        Buy_now="show('bought'); get('/bought')",
        Risky="confirm('Sure?') && get('/confirmed')",
    )
    body += '<i class="icon-trash" onclick="get(\'/trashed\')">×</i><form method="post" action="/form"><button>Go</button></form>'
    body += '<form onsubmit="get(\'/guessed\'); return false"><input type="password"><button>Enter</button></form>'
    return serve({"/": app(GET + post, body)}, lambda request: data(prose(request.path + request.body.decode(), 8)))


def test_by_default_nothing_is_changed_but_reading_posts_work(serve, explore):
    site = shop(serve)
    folder = explore(site.url)
    sent = {(entry.path, b"mutation" in entry.body) for entry in site.log}
    assert sent == {("/robots.txt", False), ("/", False), ("/graphql", False), ("/api/search", False)}
    assert folder.status().states == 3
    assert {call.outcome for row in folder.transitions() if "Star" in row.event for call in row.requests} == {"write"}


def test_allowing_writes_still_leaves_logout_delete_and_purchase_unclicked(serve, explore):
    site = shop(serve)
    explore(site.url, allow_writes=True, max_events=20)
    assert {"/api/things", "/api/things/1"} <= set(site.asked)
    assert {"/out", "/bought", "/trashed", "/confirmed", "/guessed"}.isdisjoint(site.asked)


def test_credentials_reach_only_the_seeds_origin_and_are_not_stored(serve, explore, out, tmp_path):
    other = serve(otherwise=data(0))
    words = texts("private", 1)

    def api(request):
        signed = request.headers["X-Key"] == "k3y" and "sid=s3cret" in request.headers["Cookie"]
        return data(words[0] if signed and request.headers["X-Token"] == "t0ken" else "no")

    click = f"fetch('{other.url}'); get('/api', {{headers: {{'X-Token': document.cookie.match(/csrf=(\\w+)/)[1]}}}})"
    site = serve({"/": Reply(app(GET, buttons(Open=click)), headers={"Set-Cookie": "csrf=t0ken"}), "/api": api})
    (cookies := tmp_path / "cookies.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\ts3cret\n")
    folder = explore(site.url, headers={"X-Key": "k3y"}, cookies=cookies)
    assert not missing(folder, words)
    assert other.asked == ["/"] and not any("s3cret" in str(e.headers) or "k3y" in str(e.headers) for e in other.log)
    stored = gzip.decompress(next(out.glob("shards/*/*.warc.gz")).read_bytes())
    assert b"s3cret" not in stored and b"k3y" not in stored and b"t0ken" not in stored


def test_a_guide_can_sign_in_and_its_password_is_not_stored(serve, explore, out, tmp_path):
    def login(request):
        return Reply('{"token": "s3cret"}', headers={"Set-Cookie": "sid=s3cret"} if request.body == b"s3cret" else {})

    body = """<form><input type="password" name="word" oninput="this.setAttribute('value', this.value)">
        <button>Sign in</button></form>"""
    script = f"""{GET} $('form').onsubmit = () =>
        (fetch('/login', {{method: 'POST', body: $('input').value}}).then(() => get('/inbox')), false)"""
    routes = {"/": app(script, body), "/login": login}
    site = serve(routes, lambda request: data(prose(5) if request.headers["Cookie"] == "sid=s3cret" else "no"))
    (guide := tmp_path / "guide.toml").write_text('steps = "Sign in"\nallow = "/login"\n[type]\nword = "s3cret"')
    folder = explore(site.url, guide=guide)
    assert not missing(folder, [prose(5)])
    folder.export(tmp_path / "mirror", format="html")
    stored = [gzip.decompress(file.read_bytes()) for file in out.glob("shards/*/*.warc.gz")]
    stored += [file.read_bytes() for file in [*out.glob("shards/*/state.sqlite*"), *tmp_path.glob("mirror/*")]]
    assert not any(b"s3cret" in content for content in stored)
