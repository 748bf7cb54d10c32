"""A site whose pages a test edits, on loopback or on a simulated clock. `/` links to those that it starts with."""

import zlib

import salticid
from salticid.model import units
from salticid.refresher.round import Round
from salticid.web import urls
from tests.engine.simulation import Answer, Web
from tests.server import Reply, html, prose

AIDS = ("/robots.txt", "/sitemap.xml")


class Wiki:
    def __init__(self, count):
        self.pages = {f"/p/{n}": html(f"Page {n}", "/") for n in range(count)}
        self.pages["/"] = html("Home", *self.pages)
        self.edits = 0

    def edit(self, *paths):
        for path in paths:
            self.edits += 1
            self.pages[path] = self.pages[path].replace("</main>", f"<p>{prose(self.edits, 12)}</p></main>")


class ServedWiki(Wiki):
    def __init__(self, serve, count, etags=True):
        super().__init__(count)
        self.etags = etags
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

    def asked(self):
        """Since the last call."""
        asked = self.server.asked
        self.server.log.clear()
        return asked

    def kinds(self, report):
        return {change.url.removeprefix(self.origin): change.kind for change in report.changes}


class SimulatedWiki(Wiki):
    """For which pages a refresh chooses: that depends on the time between visits, which must not be the machine's."""

    origin = "http://wiki.test"

    def __init__(self, root, count):
        super().__init__(count)
        self.web = Web(root, self._answer)

    def _answer(self, url, now):
        page = self.pages.get(urls.target(url))
        page = page() if callable(page) else page
        return Answer(page.body, headers=page.headers) if isinstance(page, Reply) else page

    def crawl(self):
        self._run(None, self.origin + "/")

    def refresh(self, budget=None, all=False):
        """An hour later. Gives the kind of each change, by its path."""
        self.web.now += 3600
        began = self.web.epoch + self.web.now
        self._run(Round(sweep=began) if all else Round(budget, reserve=0) if budget else Round())
        changes = salticid.open(self.web.root).changes(since=units.iso(began))
        return {urls.target(change.url): change.kind for change in changes}

    def _run(self, round, *seeds):
        self.web.log.clear()
        self.web.crawl(*seeds, round=round, sitemaps=True, delay=0)
        self.asked = [path for _, url in self.web.log if (path := urls.target(url)) not in AIDS]
