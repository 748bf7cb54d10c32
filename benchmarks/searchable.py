"""The encyclopedia with a search form on each page. SQLite's full-text index answers it, with the best 20 by BM25."""

import html
import re
import sqlite3
import threading
import urllib.request
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.error import HTTPError
from urllib.parse import parse_qs, unquote, urlsplit

from benchmarks import subjects

_FORM = b'<form action="/search"><input type="search" name="q"><button>Search</button></form>'
_BEST = "SELECT name, title, snippet(pages, 2, '', '', '...', 20) FROM pages(?) ORDER BY rank LIMIT 20"


def _index() -> sqlite3.Connection:
    """The articles have lost the header that names their subject."""
    db = sqlite3.connect(":memory:", check_same_thread=False)
    db.execute("CREATE VIRTUAL TABLE pages USING fts5(name UNINDEXED, title, text, tokenize=porter)")
    rows = ((name, unquote(name).replace("_", " "), text) for name, text in subjects.articles().items())
    db.executemany("INSERT INTO pages VALUES (?, ?, ?)", rows)
    return db


def _results(db: sqlite3.Connection, query: str) -> bytes:
    rows = db.execute(_BEST, (" ".join(f'"{word}"' for word in re.findall(r"\w+", query)),))
    items = (f'<li><a href="/wiki/{name}">{html.escape(title)}</a><p>{html.escape(text)}' for name, title, text in rows)
    return f'<!doctype html><html lang="en"><title>Search: {html.escape(query)}</title><ul>{"".join(items)}'.encode()


@contextmanager
def in_front_of(origin: str) -> Iterator[str]:
    """Gives its own origin."""
    db, opener = _index(), urllib.request.build_opener(urllib.request.ProxyHandler({}))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            try:
                if query := parse_qs(urlsplit(self.path).query).get("q"):
                    body = _results(db, query[0])
                else:
                    body = opener.open(origin + self.path).read() + _FORM
            except HTTPError as error:
                self.send_error(error.code)
                return
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    with closing(db), HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
