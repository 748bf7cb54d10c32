import zlib

import pytest

from tests.server import Reply, html, prose


class Wiki:
    """A site whose pages a test edits. `/` links to those that it starts with."""

    def __init__(self, serve, count, etags=True):
        self.pages = {f"/p/{n}": html(f"Page {n}", "/") for n in range(count)}
        self.pages["/"] = html("Home", *self.pages)
        self.etags, self.edits = etags, 0
        self.server = serve(otherwise=self._answer)
        self.url, self.origin = self.server.url, self.server.origin

    def _answer(self, request):
        body = self.pages.get(request.path)
        body = body(request) if callable(body) else body
        if not isinstance(body, str) or not self.etags:
            return body
        tag = f'W/"{zlib.crc32(body.encode())}"'
        is_same = request.headers["If-None-Match"] == tag
        return Reply("" if is_same else body, 304 if is_same else 200, {"ETag": tag})

    def edit(self, *paths):
        for path in paths:
            self.edits += 1
            self.pages[path] = self.pages[path].replace("</main>", f"<p>{prose(self.edits, 12)}</p></main>")

    def asked(self):
        """Since the last call."""
        asked = self.server.asked
        self.server.log.clear()
        return asked

    def kinds(self, report):
        return {change.url.removeprefix(self.origin): change.kind for change in report.changes}


@pytest.fixture
def wiki(serve, crawl):
    def start(count=6, prepare=lambda site: None, etags=True, **options):
        site = Wiki(serve, count, etags)
        prepare(site)
        site.folder = crawl(site.url, **options)
        site.asked()
        return site

    return start
