"""Endless sites end, and large real ones lose nothing."""

import json
import random
import re
import secrets
import zlib
from urllib.parse import parse_qsl, urlsplit

import pytest

from salticid.cli.summary import summary
from tests.commands import invoke
from tests.conftest import paths
from tests.crawl.traps import DOORS, TRAPS
from tests.server import Reply, html, prose, redirect


def trapped_site(request):
    """200 real pages. Their links carry a token and a sort order, and unknown paths get a soft 404."""
    _, _, path, query, _ = urlsplit(request.path)
    if trap := TRAPS.get(path.split("/")[1]):
        return trap(path, dict(parse_qsl(query)))
    name = path.removeprefix("/article/") if path != "/" else "0"
    if not name.isdigit() or int(name) >= 200:
        return html("Oops", "help/", text=f"We looked everywhere for {path}.")
    number, token = int(name), secrets.token_hex(6)
    links = [
        f"/article/{other}?visit={token}"
        for other in (number * 3 + 1, number * 3 + 2, number * 3 + 3, number // 2)
        if 0 < other < 200
    ]
    links += [f"{path}?view={view}" for view in ("wide", "narrow")] + [f"/old/{number % 10}"]
    return html(f"Article {number}", *links, *DOORS)


def test_a_site_full_of_traps_ends_with_all_its_real_pages(serve, crawl):
    site = serve(otherwise=trapped_site)
    folder = crawl(site.url, max_pages=2000)
    pages = list(folder.pages())
    assert folder.status().stop_reason == "done" and len(site.log) <= 620
    originals = [page.title for page in pages if page.title.startswith("Article") and not page.duplicate_of]
    assert sorted(originals) == sorted(f"Article {n}" for n in range(200))
    assert "Oops" not in {page.title for page in pages}
    assert folder.why(site.url + "old/1").reason == "soft-404"


@pytest.mark.parametrize("door", DOORS)
def test_each_trap_is_cut_and_reported(serve, crawl, door):
    site = serve(
        {"/": html("Home", door)}, lambda request: trapped_site(request) if request.path.startswith(door) else None
    )
    status = crawl(site.url, max_pages=500).status()
    assert status.stop_reason == "done" and len(site.log) < 130
    assert "`learn=False`" in summary(status)
    assert door == "/mirror/" or any(door.rstrip("/") in pattern for pattern in status.trap_patterns)


def test_learning_can_be_turned_off_or_overruled(serve, crawl, out):
    site = serve(
        {"/": html("Home", "/counter")}, lambda request: trapped_site(request) if "counter" in request.path else None
    )
    folder = crawl(site.url)
    (last,) = {link.target for link in folder.links()} - {page.url for page in folder.pages()}
    assert (folder.why(last).state, folder.why(last).reason) == ("parked", "trap")

    file = out / "learned" / "127.0.0.1.json"
    file.write_text(file.read_text().replace('"trap"', '"real"'), encoding="utf-8-sig")
    assert crawl([], max_pages=60).status().pages == 60
    file.write_text(
        json.dumps({"Traps": {f"{urlsplit(site.url).netloc}/counter?n": {"verdict": "trap", "barren": 99}}})
    )
    assert crawl([], max_pages=90).status().pages == 60
    assert crawl([], learn=False).status().pages == 90


def catalogue(count, item_text):
    """Lists of nothing but links, each leading to the next and to 50 items."""

    def route(request):
        name, _, number = request.path.partition("=")
        if name == "/list?page" and int(number) < count // 50:
            items = (f"/item?id={int(number) * 50 + n}" for n in range(50))
            return html(
                f"List {number}", *items, *[f"/list?page={int(number) + 1}"] * (int(number) + 1 < count // 50), text=""
            )
        if name == "/item?id" and int(number) < count:
            return html(
                f"Item {number}", "/list?page=0", text=f"{prose('boilerplate', 150)}</p><p>{item_text(int(number))}"
            )
        return None

    return route


@pytest.mark.parametrize(
    ("count", "item_text"),
    [
        (5000, lambda n: prose(n, 5)),
        (1500, lambda n: f"Price: {n * 37 % 991}"),
        (1500, lambda n: prose(n, 5) * (n > 300)),
    ],
    ids=["words", "only numbers", "a blank start"],
)
def test_similar_real_pages_are_all_kept(serve, crawl, count, item_text):
    site = serve(otherwise=catalogue(count, item_text))
    assert crawl(site.url + "list?page=0").status().pages == count + count // 50


@pytest.mark.parametrize("address", ["/list?page={}", "/list?shelf=1&page={}"])
@pytest.mark.parametrize("past_the_end", ["404", "last", "empty"])
def test_a_real_series_of_nothing_but_figures_is_crawled_to_its_end(serve, crawl, address, past_the_end):
    def route(request):
        number = int(request.path.rpartition("=")[2]) if "page=" in request.path else None
        if number is None or (number > 60 and past_the_end == "404"):
            return None
        number = min(number, 60) if past_the_end == "last" else number
        links = [address.format(other) for other in (number - 1, number + 1) if 1 <= other <= max(60, number - 1)]
        return html(f"Table {number}", *links, text=f"Total: {number * 37}")

    assert crawl(serve(otherwise=route).origin + address.format(1)).status().pages == 60


@pytest.mark.parametrize("name", ["{}", "P{:04}", "1.{}"])
def test_an_id_is_not_idle_though_many_items_are_withdrawn(serve, crawl, name):
    items = {
        f"/item?id={name.format(n)}": html("Item", text="Withdrawn" if n < 150 else f"Price {n}") for n in range(300)
    }
    assert crawl(serve(items | {"/": html("Home", *items)}).url).status().pages == 301


def test_a_session_in_the_path(serve, crawl):
    def route(request):
        name = request.path.rpartition("/")[2] or "0"
        links = (f"/s/a1{secrets.token_hex(15)}/{(int(name) * step + 1) % 100}" for step in (1, 3, 7))
        return html(f"Story {name}", *links) if name.isdigit() else None

    site = serve(otherwise=route)
    assert len({page.title for page in crawl(site.url, max_pages=500).pages()}) == 100 and len(site.log) < 160


@pytest.mark.parametrize("address", ["/farm/{}", "/farm?id={}", "/farm?id=x{:x}x"])
def test_a_farm_of_fresh_prose_beside_a_real_site(serve, crawl, address):
    def route(request):
        if not request.path.startswith("/farm"):
            return None
        digits = re.sub(r"\D", "", request.path)
        number = int(digits) if address.endswith("{}") and digits else zlib.crc32(request.path.encode())
        return html(prose(request.path, 3), *(address.format(number * 5 + n) for n in range(1, 6)))

    real = {f"/{name}": html(name) for name in "abcdefghij"}
    site = serve(real | {"/": html("Home", *real, address.format(1))}, route)
    assert crawl(site.url, max_pages=500).status().stop_reason == "done" and len(site.log) < 80


def test_a_calendar_with_a_page_for_each_day(serve, crawl):
    def route(request):
        if request.path.startswith("/day/"):
            return html(request.path, "/", text="Nothing planned")
        if not (match := re.fullmatch(r"/cal\?a=(\d+)&b=(\d+)", request.path)):
            return None
        year, month = divmod(int(match[1]) * 12 + int(match[2]) + 1, 12)
        return html("Calendar", f"/cal?a={year}&b={month}", *(f"/day/{year}/{month + 1}/{day}" for day in range(1, 29)))

    site = serve({"/": html("Home", "/cal?a=2026&b=0")}, route)
    assert crawl(site.url, max_pages=500).status().stop_reason == "done" and len(site.log) < 100


def test_real_pages_are_no_soft_404s_on_a_server_that_answers_anything(serve, crawl):
    routes = {
        "/": html("Home", "/help", *(f"/p{n}" for n in range(10))),
        "/help": html("Troubleshooting - File not found"),
    }
    site = serve(routes, lambda request: html("Page", "/", text=f"This is {request.path}"))
    assert crawl(site.url).status().pages == 12


def test_an_index_of_tags_is_no_trap(serve, crawl):
    tags = [f"/tags/{name}" for name in set(prose("tags", 80).lower().strip(".").split())]
    site = serve(
        {"/": html("Tags", "/tags"), "/tags": html("Tags", *tags, text="")}
        | {tag: html("Tags", "/", text="") + tag for tag in tags}
    )
    assert crawl(site.url).status().pages == len(tags) + 2


@pytest.mark.parametrize("tag", ["?sid={}", ";jsessionid={}", "?PHPSESSID={}&utm_source=x"])
def test_session_ids_never_double_a_page(serve, crawl, tag):
    def route(request):
        path = urlsplit(request.path).path.partition(";")[0]
        links = (f"{target}{tag.format('a1' + secrets.token_hex(15))}#top" for target in ("/", "/a", "/b"))
        return html(path, *links) if path in ("/", "/a", "/b") else None

    site = serve(otherwise=route)
    assert paths(crawl(site.url)) == sorted(site.asked) == ["/", "/a", "/b"]


def test_what_looks_like_a_session_id_may_name_a_story(serve, crawl):
    stories = [f"/story?sid=a1{random.Random(n).randbytes(15).hex()}" for n in range(8)]
    site = serve({"/": html("Home", *stories)} | {story: html(story) for story in stories})
    assert crawl(site.url).status().pages == 9


HOME = html("Home", "real", "gone/1", "gone/2")


@pytest.mark.parametrize(
    "not_found",
    [
        HOME,
        html("Hoppla", "hilfe/", text="Diese Seite gibt es nicht."),
        lambda request: html("Hm", "help/", text=f"No {request.path} here. Request {secrets.token_hex(12)}1."),
        lambda request: html("Page not found | Shop", "help/", text=prose(request.path, 400)),
        lambda request: html("Hm", "help/") if request.path == "/error.html" else redirect("/error.html"),
    ],
    ids=["home", "fixed", "echo", "varying", "redirect"],
)
def test_soft_404s_are_no_pages_and_lead_nowhere(serve, crawl, not_found):
    site = serve({"/": HOME, "/real": html("Real"), "/robots.txt": Reply("", 404)}, not_found)
    folder = crawl(site.url)
    assert paths(folder) == ["/", "/real"] and folder.status().failed == 0
    assert set(site.asked) - {"/error.html"} == {"/", "/real", "/gone/1", "/gone/2"}


def test_only_a_page_that_adds_no_text_is_a_duplicate(serve, crawl):
    article = prose("article", 200)
    routes = {
        "/a": html("Article", text=article),
        "/copy": html("Article", text=article),
        "/near": html("Article (print)", text=article + " Printed on Monday."),
        "/item/1": html("Item 1", text=prose("shared", 400)),
        "/item/2": html("Item 2", text=prose("shared", 400) + " Now 9 €."),
        "/half": html("Article", text=article[: len(article) // 2] + prose("other", 100)),
    }
    site = serve(routes | {"/": html("Home", *routes)})
    found = {page.url.removeprefix(site.origin): page.duplicate_of for page in crawl(site.url, per_host=1).pages()}
    assert found == dict.fromkeys(["/", *routes]) | {"/copy": site.url + "a"}


def test_a_second_version_that_is_nearly_the_first_is_crawled_whole(serve, crawl):
    names = list(dict.fromkeys(prose("manual", 300).lower().strip(".").split()))[:130]
    routes = {}
    for version, after in (("v1", f"/v2/{names[0]}"), ("v2", "/")):
        following = [*(f"/{version}/{name}" for name in names[1:]), after]
        routes |= {f"/{version}/{name}": html(name, link) for name, link in zip(names, following, strict=True)}
    assert crawl(serve(routes | {"/": html("Home", f"/v1/{names[0]}")}).url).status().pages == 261


def test_a_title_is_no_proof_of_a_soft_404_but_is_worth_a_look(serve, crawl):
    routes = {"/http/404": html("404 Not Found - HTTP"), "/item?id=1": html("Kettle")}
    missing = html("Not found", text="We have no such item.")
    routes["/"] = html("Home", *routes, "/item?id=2")
    folder = crawl(serve(routes, lambda request: missing if request.path.startswith("/item") else None).url)
    assert paths(folder) == ["/", "/http/404", "/item?id=1"]


@pytest.mark.parametrize("named_by", ["canonical", "redirect"])
def test_of_true_copies_the_one_that_is_named_is_kept(serve, crawl, tmp_path, named_by):
    page = html("Old harbour", head='<link rel=canonical href="/harbour">' * (named_by == "canonical"))
    routes = {"/alias": page, "/old": redirect("/harbour", 301) if named_by == "redirect" else html("Old", "/harbour")}
    site = serve(routes | {"/harbour": page, "/": html("Home", *routes)})
    folder = crawl(site.url, per_host=1)
    assert {row.url: row.duplicate_of for row in folder.pages() if row.duplicate_of} == {
        site.url + "alias": site.url + "harbour"
    }
    assert [hit.url for hit in folder.search(prose("Old harbour"), partial=False)] == [site.url + "harbour"]

    said = invoke("export", folder.path, "-o", file := tmp_path / "llms-full.txt").stderr
    assert (
        "Pages left out: 1 duplicate. --all includes them." in said
        and "Source: " + site.url + "alias" not in file.read_text()
    )
    assert "left out" not in invoke("export", folder.path, "--all", "-o", file).stderr
    assert "Source: " + site.url + "alias" in file.read_text()
