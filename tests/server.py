"""A loopback site to crawl. A test fills in its routes, and then reads its log."""

import random
import sys
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def prose(seed, words=40):
    """Text that no other seed gives."""
    rng = random.Random(str(seed))
    return " ".join("".join(rng.choices(SYLLABLES, k=rng.randint(2, 3))) for _ in range(words)).capitalize() + "."


def html(title, *links, text=None, head=""):
    anchors = " ".join(f'<a href="{link}">{link}</a>' for link in links)
    text = prose(title) if text is None else text
    return f"<!doctype html><title>{title}</title>{head}<main><h1>{title}</h1><p>{text}</p></main><nav>{anchors}</nav>"


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    content_type: str | None = "text/html"


def redirect(location, status=302, **headers):
    return Reply("", status, {"Location": location, **headers})


def in_turn(*replies):
    """A route that gives each reply once, and then keeps to the last."""
    waiting = list(replies)
    return lambda request: waiting.pop(0) if len(waiting) > 1 else waiting[0]


RAW = object()  # What a route returns once it has written to `request.wfile` itself.


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server
        self.time = time.monotonic()
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        site.log.append(Logged(self.time, self.path, self.headers, self.client_address[1], self.command, self.body))
        reply = site.routes.get(self.path, site.otherwise)
        reply = reply(self) if callable(reply) else reply
        if reply is RAW:
            self.close_connection = True
            return
        reply = reply if isinstance(reply, Reply) else Reply("Nothing here", 404) if reply is None else Reply(reply)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        headers = {"Content-Type": reply.content_type, "Content-Length": len(body)} | reply.headers
        head = "".join(f"{name}: {value}\r\n" for name, value in headers.items() if value is not None)
        self.wfile.write(f"HTTP/1.1 {reply.status} Status\r\n{head}\r\n".encode("latin-1") + body)

    do_CONNECT = do_POST = do_PUT = do_DELETE = do_OPTIONS = do_GET

    def log_message(self, *arguments):
        pass


@dataclass
class Logged:
    time: float
    path: str
    headers: object
    port: int
    method: str
    body: bytes


class Site(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, routes=None, otherwise=None, address="127.0.0.1", tls=None, port=0):
        super().__init__((address, port), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.routes, self.otherwise, self.log = dict(routes or {}), otherwise, []
        self.origin = f"{'https' if tls else 'http'}://{address}:{self.server_port}"
        self.url = self.origin + "/"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def server_bind(self):
        self.socket.bind(self.server_address)  # Without the reverse lookup that HTTPServer would make.
        self.server_address = self.socket.getsockname()
        self.server_port = self.server_address[1]

    def handle_error(self, request, address):
        if not isinstance(sys.exception(), OSError):  # Crawlers hang up.
            super().handle_error(request, address)

    def stop(self):
        self.shutdown()
        self.server_close()

    @property
    def asked(self):
        """The paths requested, apart from robots.txt, the guesses at a sitemap and an llms.txt, and probes."""
        paths = (entry.path for entry in self.log if entry.path not in ("/robots.txt", "/sitemap.xml"))
        return [path for path in paths if not path.endswith("/llms.txt") and "salticidprobe" not in path]


def tree(count, fan=5, name=""):
    """A route for a site of `count` pages: `/`, and `/p/1` onwards."""

    def route(request):
        number = "0" if request.path == "/" else request.path.removeprefix("/p/")
        if number.isdigit() and int(number) < count:
            children = range(int(number) * fan + 1, min(count, (int(number) + 1) * fan + 1))
            return html(f"Page {name}{number}", "/", *(f"/p/{child}" for child in children))
        return None

    return route
