"""llms.txt as a sitemap, and Markdown twins."""

import pytest

from salticid.web import sitemaps
from tests.conftest import paths
from tests.server import Reply, html, prose

INDEX = """\
# Lamps

> How to care for them.

## Guide

- [Wicks](/guide/wicks.md): trimming, with [a note](note)
* [Oil (lamp)](<{origin}/guide/oil (lamp).md> "Title")
- Brass: {origin}/guide/brass
- [More](/more/llms.txt)
- [All of it](/llms-full.txt)

```
[Not a link](/code)
```
"""


def text(body):
    return Reply(body, content_type="text/plain")


def entries(body, url="http://x.example/guide/llms.txt"):
    return {one.url.removeprefix("http://x.example"): one.title for one in sitemaps.parse(body, url, 10_000)}


@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_its_links_are_its_entries(saved):
    assert entries(saved(INDEX.format(origin="http://x.example"))) == {
        "/guide/wicks.md": "Wicks",
        "/guide/note": "a note",
        "/guide/oil%20(lamp).md": "Oil (lamp)",
        "/guide/brass": "",
        "/more/llms.txt": "More",
    }


def test_relative_links_start_from_the_base_url():
    assert entries(b"# A\n\nBase URL: http://x.example/v2/\n\n- [B](b.md)") == {"/v2/b.md": "B"}


def listing(*names):
    return text("# Lamps\n\n## Guide\n\n" + "".join(f"- [{name}]({name})\n" for name in names))


def markdown(title, more=""):
    return text(f"# {title}\n\n{prose(title)}\n\n{more}")


@pytest.mark.parametrize("options", [{}, {"max_depth": 1}])
def test_as_a_seed_it_gives_its_links_and_is_no_page(serve, crawl, options):
    site = serve({"/llms.txt": listing("a.md", "/b/c"), "/a.md": markdown("A"), "/b/c": html("C")})
    assert paths(crawl(site.url + "llms.txt", **options)) == ["/a.md", "/b/c"]


def test_one_that_holds_the_whole_text_is_a_page_too(serve, crawl):
    site = serve({"/llms.txt": text("[A](/a)\n\n" + "\n\n".join(map(prose, range(60)))), "/a": html("A")})
    assert paths(crawl(site.url + "llms.txt")) == ["/a", "/llms.txt"]


def test_it_is_looked_for_beside_a_seed_at_its_root_and_where_a_page_names_it(serve, crawl):
    site = serve({f"/docs/{name}": html(name) for name in "abc"} | {"/outside": html("Outside")})
    site.routes["/docs/"] = html("Docs", head="<link rel=describedby href=/static/llms.txt>")
    site.routes |= {"/docs/llms.txt": listing("a"), "/llms.txt": listing("docs/b", "outside")}
    site.routes["/static/llms.txt"] = listing("/docs/c")
    assert paths(crawl(site.url + "docs/")) == ["/docs/", "/docs/a", "/docs/b", "/docs/c"]


def test_looking_in_vain_is_no_failure_and_costs_little(serve, crawl):
    site = serve(otherwise=lambda request: html(request.path) if request.path.endswith(("/", "/0/llms.txt")) else None)
    status = crawl([f"{site.url}{n}/" for n in range(10)]).status()
    assert (status.pages, status.failed, status.skipped) == (10, 0, 0)
    assert sum(entry.path.endswith("llms.txt") for entry in site.log) == 4


@pytest.mark.parametrize("is_named", [True, False])
def test_twins_of_stored_pages_are_left_and_the_others_are_pages(serve, crawl, is_named):
    names = list("abcdefgh")
    site = serve({"/": html("Home", *names[:4]), "/llms.txt": listing(*(f"{name}.md" for name in [*names, "only"]))})
    site.routes["/sitemap.xml"] = "\n".join(site.url + name for name in names)
    for name in names:
        site.routes[f"/{name}"] = html(name, head=is_named * f"<link rel=alternate type=text/markdown href={name}.md>")
        site.routes[f"/{name}.md"] = markdown(name, is_named * "The index is in llms.txt.")
    site.routes["/only.md"] = markdown("Only")
    folder = crawl(site.url, per_host=1)
    assert paths(folder) == ["/", *(f"/{name}" for name in names), "/only.md"]
    assert [path for path in site.asked if path.endswith(".md")] == ["/a.md", "/b.md", "/c.md", "/only.md"]
    assert folder.why(site.url + "h.md").detail == f"of {site.url}h"


def test_the_file_beside_a_stub_is_fetched_after_any_number_of_twins(serve, crawl):
    names = list("abcde")
    site = serve({"/": html("Home", *names), "/llms.txt": listing(*(f"{name}.md" for name in names))})
    site.routes |= {f"/{name}": html(name) for name in names} | {f"/{name}.md": markdown(name) for name in names}
    site.routes["/e"] = html("e", text="Loading…")
    assert [path for path in paths(crawl(site.url, per_host=1)) if path.endswith(".md")] == ["/e.md"]


def test_a_file_that_is_only_named_like_a_page_is_kept(serve, crawl):
    site = serve({"/": html("Home", "/a/"), "/a/": html("A"), "/llms.txt": listing("a.md")})
    site.routes["/a.md"] = markdown("A", "It costs 12.")
    assert paths(crawl(site.url)) == ["/", "/a.md", "/a/"]
