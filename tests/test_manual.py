"""Real sites: the PostgreSQL and Python manuals, behind nginx."""

import html
import re
from collections import Counter

import pytest

from benchmarks import grounds
from salticid.forum import posts
from tests.shared import SHARED

pytestmark = [
    pytest.mark.skipif(
        not SHARED.exists(), reason="downloads nginx and the manuals, which a clone leaves to `make bench`"
    ),
    pytest.mark.xdist_group("manual"),
]


def test_every_page_that_links_reach_is_stored_once_with_its_text(crawl):
    with grounds.manual() as manual:
        home = f"http://127.0.0.1:{manual.port}/postgres/"
        folder = crawl(home)
        requests = manual.requests()

    files = {file.name: file.read_text() for file in (manual.home / "site" / "postgres").glob("*.html")}
    reached, waiting = set(), {"index.html"}
    while waiting:
        reached |= waiting
        waiting = {
            name for page in waiting for name in re.findall(r'<a [^>]*href="([^"#]+)', files[page])
        } & files.keys() - reached

    pages = {page.url.removeprefix(home): page for page in folder.pages()}
    assert len(reached) > 1000 and pages.keys() == reached | {""}
    assert max(Counter(requests).values()) == 1 and len(requests) < len(pages) + 10
    for name in reached:
        assert pages[name].title == " ".join(
            html.unescape(re.search("<title>(.*?)</title>", files[name], re.S)[1]).split()
        )
        assert pages[name].text
    assert "retrieves rows from zero or more tables" in pages["sql-select.html"].text
    assert [name for name, page in pages.items() if page.duplicate_of] == ["index.html"]


def test_the_functions_on_pages_about_threads_and_mail_are_no_posts():
    with grounds.manual() as manual:
        library = manual.home / "site" / "python" / "library"
    for name in ("threading.html", "email.utils.html", "email.errors.html"):
        assert posts.read((library / name).read_bytes(), f"https://example.org/library/{name}", 0).posts == []
