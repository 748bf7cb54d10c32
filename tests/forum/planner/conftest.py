import re

import pytest

import salticid


class Trial:
    """A made-up site on loopback, and what each run asked of it."""

    def __init__(self, site, serve, out):
        self.site, self.out = site, out
        self.server = serve(otherwise=lambda request: site.answer(request.path))
        self.asked = []

    def url(self, path):
        return self.server.origin + path

    def run(self, start=None, out=None, **options):
        self.server.log.clear()
        try:
            options = {"delay": 0, "render": "never", "per_host": 1} | options  # So that no answer overtakes another.
            return salticid.crawl(self.url(start or self.site.entry), out or self.out, **options)
        finally:
            self.asked = [self.site.plain(path) for path in self.server.asked]

    def seen(self):
        """The posts on the pages that the last run fetched."""
        return {token for path in self.asked for token in re.findall(r"zq\d+x", str(self.site.answer(path)))}

    @property
    def plan(self):
        return self.out / "learned" / "127.0.0.1.plan.json"


@pytest.fixture
def trial(serve, out):
    return lambda site: Trial(site, serve, out)
