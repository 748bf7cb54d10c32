import threading

import salticid
from tests.conftest import paths
from tests.server import Reply, html, tree


def table(*lines):
    return Reply("\r\n".join(lines), content_type="text/plain")


def test_a_pages_links_are_fetched_before_it_has_arrived(serve, crawl):
    linked_was_asked = threading.Event()
    routes = {
        "/slow.html": lambda request: linked_was_asked.wait(300) and html("Slow", "a.html", "b.html"),
        "/slow.TOL": table("\ufeffa.html\tThe first", "", "# A remark", "/private.html", "http://127.0.0.9:1/far"),
        "/a.html": lambda request: linked_was_asked.set() or html("A"),
        "/b.html": html("B"),
        "/": html("Home", "slow.html"),
        "/robots.txt": table("User-agent: *", "Disallow: /private"),
    }
    folder = crawl((site := serve(routes)).url, link_tables=True)
    assert paths(folder) == ["/", "/a.html", "/b.html", "/slow.html"]
    assert (folder.why("/a.html").source, folder.why("/a.html").text) == (f"{site.url}slow.html", "The first")
    assert "/private.html" not in site.asked and not folder.status().failed


def test_a_site_that_has_none_is_soon_left_alone(serve, crawl):
    site = serve(otherwise=lambda request: tree(60)(request) or html("Anything", "/p/999", text="Welcome"))
    crawl(site.url, link_tables=True, learn=False, max_pages=30)
    crawl(site.url, max_pages=None)
    assert sum(path.endswith(".TOL") for path in site.asked) == 3 and "/p/999" not in site.asked


def test_the_tables_that_are_exported_serve_another_crawl(serve, crawl, tmp_path):
    site = serve({"/p/3": html("Odd", "/..%2F..%2Fout"), "/..%2F..%2Fout": html("Out")}, tree(8))
    crawl(site.url).export(tmp_path / "tables", format="tol")
    (home,) = (tmp_path / "tables").glob("127.*")
    files = {f"/{path.relative_to(home)}": path.read_text() for path in tmp_path.rglob("*.TOL")}
    assert sorted(files) == ["/index.TOL", *(f"/p/{n}.TOL" for n in range(1, 8))]
    site.routes = {path: table(text) for path, text in files.items()}
    site.otherwise = lambda request: html(request.path) if "." not in request.path else None
    assert len(paths(salticid.crawl(site.url, tmp_path / "again", link_tables=True, delay=0, learn=False))) == 8
