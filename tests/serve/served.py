"""A server on a thread, a client for it, and the sites whose crawls it shows."""

import asyncio
import http.client
import json
import socket
import threading
from html import escape
from typing import NamedTuple
from urllib.parse import urlencode

from aiohttp import web

from salticid.serve.context import Context
from salticid.serve.guards import Lock
from salticid.serve.server import runner_for
from tests.server import Reply, prose, redirect
from tests.waiting import PATIENCE, until

SCRIPT = "<img src=x onerror=pwned=1><script>pwned=1</script>\"'"
DOT = bytes.fromhex("47494638396101000100800000000000ffffff2c00000000010001000002024401003b")


class Answer(NamedTuple):
    status: int
    headers: object
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


TOKEN = "open-sesame"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


class Served:
    def __init__(self, root, is_local=True):
        self.root, self.context, self._loop = root, Context(root), asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        listener = socket.create_server(("127.0.0.1", 0))
        self.port = listener.getsockname()[1]
        self.origin = f"http://127.0.0.1:{self.port}"

        async def start():
            self._runner = runner_for(self.context, Lock(TOKEN, is_local))
            await self._runner.setup()
            await web.SockSite(self._runner, listener).start()

        asyncio.run_coroutine_threadsafe(start(), self._loop).result()

    def close(self):
        self.context.close()
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def ask(self, route, body=None, headers=None, credentials=BEARER):
        headers = credentials | (headers or {})
        method, _, path = route.rpartition(" ")
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            connection.request(method or "GET", path, json.dumps(body) if type(body) is dict else body, headers)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()

    def get(self, name, **query):
        """Once its index is current, however slow the machine."""

        def current():
            answer = self.ask(f"/api/{name}?{urlencode(query, doseq=True)}")
            assert answer.status == 200, answer.body
            return answer.json.get("is_current", True) and answer.json

        return until(current)

    def indexed(self):
        """Once all its indexes are current."""
        self.get("run")
        for name in ("pages", "changes", "threads", "apps"):
            self.get(name)
        self.get("search", query="a")
        return self

    def items(self, name, **query):
        return self.get(name, **{"limit": 1000} | query)["items"]


def page(title, text, *links, more=""):
    anchors = " ".join(f'<a href="{link}">{escape(f"To {link} {SCRIPT}")}</a>' for link in links)
    head = f"<!doctype html><meta charset=utf-8><title>{escape(title)}</title>"
    head += f'<meta name=author content="{escape(SCRIPT)}">'
    return f"{head}<main><h1>{escape(title)}</h1><p>{escape(text)}<p>{prose(title)}{more}</main><nav>{anchors}</nav>"


def guide(elsewhere):
    """Each title, text and link holds a script. `elsewhere` is a server that nothing may ask."""
    things = (
        '<p>See <a href="/notes/1">the first note</a> and <a href="javascript:pwned=1">a trick</a>.'
        f'<p><img src="/dot.gif" alt="A dot"> <img src="{elsewhere}/spy.gif" alt="A spy">'
        f"<script>pwned = 1; fetch('{elsewhere}/told')</script>"
    )
    notes = [f"/notes/{number}" for number in range(60)]
    others = "/eyes", "/old", "/private", "/missing", "/calendar?month=1", "/doomed", "/notes"
    return {
        "/robots.txt": Reply("User-agent: *\nDisallow: /private", content_type="text/plain"),
        "/": page(f"Guide {SCRIPT}", "A guide to spiders.", *others),
        "/eyes": page(f"Eyes {SCRIPT}", f"🕷 Spiders have six keen eyes. {SCRIPT}", "/", more=things),
        "/dot.gif": Reply(DOT, content_type="image/gif"),
        "/old": redirect("/eyes", 301),
        "/doomed": page("Doomed", "Soon gone.", "/eyes"),
        "/notes": page("Notes", "All the notes.", *notes, "/old"),
    } | {path: page(f"Note {path}", f"Silk number {path}.", "/") for path in notes}


def calendar(request):
    if request.path.startswith("/calendar?month="):
        return f'<title>Calendar</title>No events. <a href="?month={int(request.path.partition("=")[2]) + 1}">Next</a>'
    return None


APP = r"""<!doctype html><title>App &lt;script>pwned=1&lt;/script></title><div id=app></div><script>
const last = "They leap <script>pwned=1<\/script>";
const views = {"": ["Welcome", "Hunting"], Hunting: ["They stalk", "Leaping"], Leaping: [last]};
const make = (tag, textContent, onclick) => Object.assign(document.createElement(tag), {textContent, onclick});
function show(name) {
    const [text, ...next] = views[name];
    app.replaceChildren(make("p", text), ...next.map((one) => make("button", one, () => show(one))));
}
show("");
</script>"""
