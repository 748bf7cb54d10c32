"""Examples, rules, a country, a model, a search engine and PageRank."""

import json
import socket
from urllib.parse import parse_qs, urlsplit

import pytest

import salticid
from salticid.focus import excerpt
from salticid.focus.country import Country
from salticid.focus.passages import Boilerplate
from salticid.model.capture import Capture
from salticid.model.page import Page
from salticid.model.settings import DEFAULTS
from salticid.model.visit import Visit
from tests.conftest import paths, run
from tests.focus.sites import SUBJECTS, article, library, scores, share, text_on
from tests.server import Reply, html, prose, redirect


def test_examples_train_the_classifier_and_are_not_needed_again(serve, crawl, tmp_path):
    site, elsewhere = serve(library()), serve({"/old": redirect("/new"), "/new": article("A", text_on("birds", "a"))})
    (file := tmp_path / "example.txt").write_text(text_on("birds", "b"), encoding="utf-16")
    assert share(paths(crawl(site.url, example=[f"{elsewhere.origin}/old", file], max_pages=20))) >= 0.75
    file.unlink()
    found = scores(crawl(site.url, max_pages=60))
    assert {path for path, score in found.items() if score >= 0.5} == {f"birds/{n}" for n in range(25)}
    assert elsewhere.asked == ["/old", "/new"]


def test_an_example_within_the_scope_is_a_way_in(serve, crawl):
    routes = library() | {"/": article("Home", prose("home"), [("/cars/0", "Start")])}
    site = serve(routes)
    assert share(paths(crawl(site.url, example=f"{site.origin}/birds/0", max_pages=15))) >= 0.6


def test_a_counter_example_settles_a_word_with_two_senses(serve, tmp_path):
    routes = {f"/{name}": article("Kites", f"kite kites {text_on(name, 1)} kite") for name in ("birds", "cars")}
    site = serve(routes | {"/": article("Home", prose("home"), [(path, "Page") for path in routes])})
    (file := tmp_path / "not.html").write_text(article("Kite", f"kite {text_on('cars', 2)}"))
    assert scores(salticid.crawl(site.url, tmp_path / "a", delay=0, per_host=1, topic="kites"))["cars"] >= 0.5
    found = scores(salticid.crawl(site.url, tmp_path / "b", delay=0, per_host=1, topic="kites", counter_example=file))
    assert found["birds"] >= 0.5 > found["cars"]


def test_an_example_elsewhere_gets_no_secret_and_keeps_its_robots_txt(serve, crawl, out):
    rules = Reply("User-agent: *\nDisallow: /private", content_type="text/plain")
    site, other = serve(library(3)), serve({"/robots.txt": rules}, lambda _: article("A", text_on("birds", 1)))
    with pytest.raises(salticid.Error, match=r"could not be fetched: forbidden by robots\.txt"):
        crawl(site.url, example=f"{other.origin}/private", ignore_robots=True)
    assert not out.exists()
    crawl(site.url, example=f"{other.origin}/open", headers=["X-Key: secret"])
    assert other.asked == ["/open"] and not any(entry.headers["X-Key"] for entry in other.log)


@pytest.mark.parametrize(("content", "message"), [(b"", "no text"), (b"PK\x03\x04\0\0", "ZIP"), (b"%PDF-1.4 x", "PDF")])
def test_an_example_that_cannot_be_read_is_refused(serve, crawl, tmp_path, content, message):
    (file := tmp_path / "example").write_bytes(content)
    with pytest.raises(salticid.UsageError, match=message):
        crawl(serve().url, example=file)


def test_rules_are_a_signal(serve, crawl, tmp_path):
    (rules := tmp_path / "birds.rules").write_text("beak [/] feathers [/] plumage\n")
    site = serve(library())  # Rules say nothing of links, so each subject gets a seed.
    found = crawl([site.url, *(f"{site.origin}/{name}/0" for name in SUBJECTS)], match=rules, max_pages=25)
    assert share(paths(found)) >= 0.6
    for page in found.pages():
        assert (page.score >= 0.5) == any(word in page.text.split() for word in ("beak", "feathers", "plumage"))


@pytest.mark.parametrize(
    ("code", "url", "markup", "expected"),
    [
        ("BD", "https://bank.com.bd/", "<p>Loans", True),
        ("GB", "https://shop.co.uk/", "<p>Tea", True),
        ("CA", "https://shop.com/", "<footer>Call +1 416 555 0199</footer>", True),
        ("CA", "https://shop.com/", "<footer>Call +1 212 555 0199</footer>", False),
        ("CA", "https://shop.com/", '<html lang="fr-CA"><p>Bonjour', True),
        ("CA", "https://shop.com/en-ca/", "<p>Hello", True),
        ("NZ", "https://shop.com/", '<script>{"addressCountry": "NZ"}</script>', True),
        ("PL", "https://shop.com/", '<html lang="pl"><p>Sklep', True),
        ("DE", "https://shop.at/", '<html lang="de"><p>Laden', False),
        ("US", "https://shop.com/", '<html lang="en-US"><p>Hello', False),
        ("FR", "https://news.com/", '<html lang="en"><p>A week in France', False),
        ("IO", "https://example.com/", "<p>Hello", False),
    ],
)
def test_the_cues_of_a_country(code, url, markup, expected):
    capture = Capture(url, 0, 200, headers=[(b"content-type", b"text/html")], body=markup.encode())
    page = Page(Visit(url), capture, DEFAULTS)
    assert (Country(code, None).of_page(page, excerpt.of_page(page, Boilerplate()))[0] >= 0.5) is expected


def test_a_servers_country_comes_from_the_users_database(serve, crawl, tmp_path):
    from mmdb_writer import MMDBWriter
    from netaddr import IPSet

    writer = MMDBWriter()
    writer.insert_network(IPSet(["127.0.0.2/32"]), {"country": {"iso_code": "CA"}})
    writer.insert_network(IPSet(["127.0.0.3/32"]), {"country_code": "DE"})
    writer.to_db_file(str(database := tmp_path / "places.mmdb"))
    sites = [serve(library(4), address=address) for address in ("127.0.0.2", "127.0.0.3")]
    found = crawl([site.url for site in sites], country="canada", mmdb=database, topic="birds")
    relevant = {page.url for page in found.pages(min_score=0.5)}
    assert relevant == {f"{sites[0].origin}/birds/{n}" for n in range(4)}
    assert found.why(min(relevant)).grounds["cues"] == ["server", "language"]
    database.write_text("not a database")
    with pytest.raises(salticid.UsageError, match="not an MMDB file"):
        crawl(sites[0].url)


def test_a_model_finds_the_topic_where_its_words_never_come(serve, crawl, model):
    names = "Taxation Gearbox Sparrow Mortgage Sonnet Heron Granite Parliament Falcon Algebra".split()
    birds = {"Sparrow", "Heron", "Falcon"}
    text = {name: f"The {name.lower()} has feathers and a beak, and lays eggs in a nest." for name in birds}
    routes = {f"/{n}": article(name, text.get(name, f"All about {name.lower()}.")) for n, name in enumerate(names)}
    site = serve(routes | {"/": article("Home", "Welcome.", [(f"/{n}", name) for n, name in enumerate(names)])})
    crawl(site.url, topic="birds", model=model, max_pages=3)
    found = crawl(site.url, max_pages=4)
    assert {page.title for page in found.pages()} == {"Home", *birds}
    assert found.why(site.url).grounds["signals"]["meaning"] < 0.5 < found.why("/2").grounds["signals"]["meaning"]


def test_a_folder_with_no_model_in_it_is_refused(serve, crawl, tmp_path, model):
    (folder := tmp_path / "model").mkdir()
    with pytest.raises(salticid.UsageError, match=r"expected a folder with tokenizer\.json"):
        crawl(serve().url, topic="birds", model=folder)
    for name in ("tokenizer.json", "model.onnx"):
        (folder / name).write_text("damaged")
    with pytest.raises(salticid.UsageError, match="no sentence-embedding model"):
        crawl(serve().url, topic="birds", model=folder)


def searx(results):
    def answer(request):
        if parse_qs(urlsplit(request.path).query) != {"q": ["sea birds"], "format": ["json"]}:
            return html("Results")
        return Reply(json.dumps({"results": [{"url": url} for url in results]}), content_type="application/json")

    return answer


def opensearch(results):
    items = "".join(f"<item><title>A</title><link>{url}</link></item>" for url in results)
    feed = Reply(f'<rss version="2.0"><channel><link>/about</link>{items}</channel></rss>', content_type="text/xml")
    return lambda request: feed if request.path in ("/find?for=sea%20birds&n=", "/rss?q=sea%20birds") else None


@pytest.mark.parametrize(
    ("engine", "address"),
    [(searx, "/search"), (opensearch, "/find?for={searchTerms}&n={count?}"), (opensearch, "/rss")],
)
def test_seeds_come_from_a_search_once(serve, out, engine, address):
    site = serve(library())
    search = serve(otherwise=engine([f"{site.origin}/birds/3", "javascript:void(0)", f"{site.origin}/birds/4"]))
    options = {"topic": "sea birds", "seed_search": search.origin + address, "delay": 0, "per_host": 1}
    assert paths(salticid.crawl([], out, max_pages=2, **options)) == ["/birds/3", "/birds/4"]
    search.log.clear()
    assert "/" in paths(salticid.crawl([], out, max_pages=30, **options)) and not search.log


def test_a_search_that_fails_says_why(serve, out):
    for reply, message in [(Reply("", 429), "HTTP 429"), (html("Results"), "neither RSS"), (searx([]), "no seeds")]:
        result = run("crawl", "-o", out, "--topic", "sea birds", "--seed-search", serve(otherwise=reply).url)
        assert result.returncode == 1 and message in result.stderr and not out.exists()
    with pytest.raises(salticid.UsageError, match="neither signing in"):
        salticid.crawl([], out, topic="birds", seed_search=serve().url, auth="me:secret")


def test_a_public_engine_cannot_send_the_crawl_to_a_private_address(serve, out, monkeypatch):
    inside = serve(library(2))
    proxy = serve(otherwise=searx([inside.url]))
    public = [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("93.184.216.34", 0))]
    resolve = socket.getaddrinfo
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda host, *rest: public if host.endswith(".test") else resolve(host, *rest)
    )
    with pytest.raises(salticid.Error, match="no seeds"):
        salticid.crawl([], out, topic="sea birds", seed_search="http://search.test/", proxy=proxy.origin)
    assert proxy.log and not inside.log


def test_pagerank_order_takes_first_what_many_pages_point_to(serve, crawl):
    routes = {"/": html("Home", *(f"/{n}" for n in range(5)))}
    routes |= {f"/{n}": html(f"Page {n}", *(f"/{n}/{leaf}" for leaf in range(3)), "/hub") for n in range(5)}
    site = serve(routes, otherwise=lambda request: html(request.path))
    assert "/hub" in paths(crawl(site.url, order="pagerank", max_pages=7))


@pytest.mark.parametrize(("order", "is_ahead"), [("breadth", False), ("pagerank", True)])
def test_pagerank_decides_between_links_that_promise_the_same(serve, crawl, order, is_ahead):
    routes = {"/wide": article("Wide", prose("wide"), [(f"/leaf/{n}", "Page") for n in range(30)])}
    routes["/narrow"] = article("Narrow", prose("narrow"), [("/leaf/99", "Page")])
    site = serve(routes)
    found = crawl([site.origin + path for path in routes], topic="birds", order=order, max_pages=2)
    only, one_of_many = (found.why(f"/leaf/{n}").promise["priority"] for n in (99, 0))
    assert (only > 2 * one_of_many) is is_ahead
