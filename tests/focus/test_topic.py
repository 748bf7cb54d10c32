import itertools
import json

import pytest

import salticid
from tests.commands import invoke
from tests.conftest import paths
from tests.focus.sites import article, library, scores, share, text_on
from tests.server import Reply, prose, redirect


def test_the_budget_goes_to_the_topic(serve, crawl, tmp_path):
    site = serve(library())
    assert share(paths(crawl(site.url, topic="birds", max_pages=25))) >= 0.8
    assert share(paths(salticid.crawl(site.url, tmp_path / "plain", delay=0, max_pages=25))) <= 0.3


def test_with_no_limit_nothing_is_left_out_and_scores_tell_the_pages_apart(serve, crawl):
    found = crawl(serve(library()).url, topic="birds")
    assert len(scores(found)) == 101
    assert all(0 <= score <= 1 for score in scores(found).values())
    assert {path for path, score in scores(found).items() if score >= 0.5} - {""} == {f"birds/{n}" for n in range(25)}
    assert {page.url for page in found.pages(min_score=0.5)} == {
        page.url for page in found.pages() if page.score >= 0.5
    }
    assert found.status().relevant == len(list(found.pages(min_score=0.5)))


def test_the_command_line_shows_the_harvest_and_what_made_a_score(serve, out):
    site = serve(library())
    result = invoke("crawl", site.url, "-o", out, "--delay", 0, "--per-host", 1, "--topic", "birds", "--max-pages", 12)
    assert "a harvest of" in result.stderr
    why = invoke("why", out, f"{site.origin}/birds/1").stdout
    assert "Score 0.9" in why or "Score 1.0" in why
    assert "the topic's words" in why and "bird" in why.partition("speak most for it")[2]
    assert "linked from 1 page" in invoke("why", out, f"{site.origin}/cars/0").stdout
    rows = [json.loads(line) for line in invoke("export", out, "--min-score", 0.9, "--pagerank").stdout.splitlines()]
    assert rows and all("/birds/" in row["url"] and row["pagerank"] > 0 for row in rows)
    assert invoke("export", out, "links", "--min-score", 0.5).returncode == 2
    assert invoke("export", out, "--min-score", 50).returncode == 2


@pytest.mark.parametrize(
    ("topic", "lang", "text"),
    [
        ("running", "en", "She runs and he runs, and the runs are long."),
        ("Häuser", "de", "Das Haus und die Häuser sind alt, und in dem Hause ist es kalt."),
        ("Werkzeuge", "de", "Die Malwerkzeuge und das Auswahlwerkzeug sind mit dem Messwerkzeug in der Leiste."),
        ("птицы", "ru", "У птиц есть перья, и о птицах мы знаем, что птица летает."),
        ("chevaux", "fr", "Le cheval est dans le pré, et le cheval de la ferme est un cheval de trait."),
        ("野鳥", "ja", "日本の野鳥は多い。野鳥の観察をする人は、野鳥を大切にする。"),
        ("鸟", "zh", "这种小鸟会飞。鸟类有羽毛，很多鸟在树上。"),
    ],
)
def test_words_are_stemmed_in_the_language_of_the_page(serve, crawl, topic, lang, text):
    home = article("Home", prose("home"), [("/page", "Page")])
    found = scores(crawl(serve({"/": home, "/page": article("Page", text, lang=lang)}).url, topic=topic))
    assert found["page"] >= 0.5 > 0.1 > found[""]


@pytest.mark.parametrize(
    "link",
    [
        '<p><a href="/wanted">Birds</a></p>',
        '<p><a href="/wanted" title="Birds"><img src="x.png"></a></p>',
        '<p>We keep a list of birds, which is <a href="/wanted">here</a>.</p>',
        '<h2><a href="/wanted">Notes</a></h2><p>On the birds of the coast.</p>',
        '<p><a href="/wanted?about=sea_birds">More</a></p>',
        '<nav><a href="/wanted">Birds</a></nav>',
    ],
)
def test_a_link_is_judged_by_its_text_its_surroundings_and_its_url(serve, crawl, link):
    others = "".join(f'<p>{prose(n, 30)} <a href="/{n}">{prose(n, 2)}</a> {prose(-n, 30)}</p>' for n in range(1, 20))
    site = serve({"/": others + link}, otherwise=lambda request: article("Page", prose(request.path)))
    crawl(site.url, topic="birds", max_pages=2)
    assert site.asked[1].startswith("/wanted")


def test_a_link_that_only_says_more_is_judged_by_what_it_follows(serve, crawl):
    def teasers(page, wanted=None):
        texts = ("New notes on birds." if n == wanted else prose((page, n), 9) for n in range(12))
        return "".join(f'<p>{text}</p><p><a href="/{page}{n}">More</a></p>' for n, text in enumerate(texts))

    routes = {"/": '<p><a href="/list">Birds</a></p>' + teasers("a"), "/list": teasers("b", wanted=7)}
    site = serve(routes, otherwise=lambda request: article("Page", prose(request.path)))
    assert paths(crawl(site.url, topic="birds", max_pages=3)) == ["/", "/b7", "/list"]


def test_pages_that_are_hard_to_read_are_stored_and_scored(serve, crawl):
    routes = {
        "/bad.pdf": Reply(b"%PDF-1.4 damaged", content_type="application/pdf"),
        "/birds.txt": Reply(text_on("birds", 1), content_type="text/plain"),
        "/empty": "",
        "/marks": "<p>\x01 birds \x03 &#1; <a href='/empty'>\x01</a> <div role=navigation><p role=banner>x</p></div>",
        "/frames": "<frameset><frame src='/empty'></frameset>",
    }
    site = serve(routes | {"/": article("Home", prose("home"), [(path, "Page") for path in routes])})
    found = scores(crawl(site.url, topic="birds", country="CA"))
    assert len(found) == 6 and None not in found.values()
    assert scores(crawl(site.url, country="none"))["birds.txt"] >= 0.5


def test_what_every_page_of_a_site_says_makes_no_page_relevant(serve, crawl):
    banner = "<div>Birds, birds and more birds: the best site for birds and for all who love birds.</div>"
    routes = {path: page.replace("<p>", f"{banner}<p>", 1) for path, page in library(10).items()}
    found = scores(crawl(serve(routes).url, topic="birds"))
    assert all((score >= 0.5) == path.startswith("birds") for path, score in found.items() if path)


def test_it_tunnels_through_a_few_pages_that_are_off_the_topic(serve, crawl):
    routes = {"/": article("Home", prose("home"), [*((f"/dull/{n}", prose(n, 2)) for n in range(60)), ("/a", "Birds")])}
    routes["/a"] = article("Birds", text_on("birds", 0), [("/b", "Onward")])
    routes["/b"] = article("Gate", prose("b"), [("/c", "Further")])
    routes["/c"] = article("Path", prose("c"), [("/goal", "Beyond")])
    routes["/goal"] = article("Goal", text_on("birds", 1))
    site = serve(routes, otherwise=lambda request: article("Dull", prose(request.path)))
    assert "/goal" in paths(crawl(site.url, topic="birds", max_pages=8))


def test_it_learns_which_links_pay_though_they_never_name_the_topic(serve, crawl):
    links = [(f"/{n}", f"{'Exhibit' if n % 4 == 3 else 'Notice'} {prose(n, 1)}") for n in range(120)]
    routes = {f"/{n}": article("Page", text_on("birds" if n % 4 == 3 else "money", n)) for n in range(120)}
    site = serve(routes | {"/": article("Home", prose("home"), links)})
    found = scores(crawl(site.url, topic="birds", max_pages=31))
    assert sum(score >= 0.5 for score in found.values()) >= 20  # By chance it would be 8.


@pytest.mark.parametrize(("found", "first"), [(0, "/hub"), (10, "/aside")])
def test_a_page_that_many_link_to_goes_early_only_until_the_topic_is_found(serve, crawl, found, first):
    seeds = {f"/birds{n}": article("Birds", text_on("birds", n)) for n in range(found)}
    for n in range(8):
        seeds[f"/{n}"] = article(
            "Money", text_on("money", n), [("/hub", "Onward"), *[("/aside", "Further")] * (n == 7)]
        )
    site = serve(seeds, otherwise=lambda request: article("Page", prose(request.path)))
    folder = crawl([site.origin + path for path in seeds], topic="birds", max_pages=len(seeds) + 1, per_host=1)
    assert set(paths(folder)) - set(seeds) == {first}


def test_a_search_that_fails_leaves_a_clique_of_hubs(serve, crawl):
    hubs, others = ([(f"/{n}", "Onward") for n in numbers] for numbers in (range(100), range(100, 120)))
    routes = {path: article("Money", text_on("money", n), hubs) for n, (path, _) in enumerate(hubs)}
    routes["/"] = article("Home", prose("home"), hubs + others)
    site = serve(routes, otherwise=lambda request: article("Page", prose(request.path)))
    assert len(set(paths(crawl(site.url, topic="birds", max_pages=50, per_host=1))) - set(routes)) >= 15


def test_the_words_in_a_sitemap_lead_to_the_topic(serve, crawl):
    routes = {path: page for path, page in library().items() if path != "/"}
    routes["/"] = article("Home", prose("home"), [("/cars/0", "Start")])
    site = serve(routes)
    listed = "".join(f"<url><loc>{site.origin}{path}</loc></url>" for path in reversed(routes))
    site.routes["/sitemap.xml"] = Reply(f"<urlset>{listed}</urlset>", content_type="application/xml")
    assert share(paths(crawl(site.url, topic="birds", max_pages=20))) >= 0.7


def test_a_redirect_keeps_the_promise_of_its_link(serve, crawl):
    links = [*((f"/{n}", prose(n, 2)) for n in range(20)), ("/go", "Birds")]
    routes = {"/": article("Home", prose("home"), links), "/go": redirect("/there")}
    site = serve(routes, otherwise=lambda request: article("Page", prose(request.path)))
    assert paths(crawl(site.url, topic="birds", max_pages=2)) == ["/", "/there"]


def test_a_crawl_that_has_run_dry_stops_and_can_go_on(serve, crawl):
    site = serve(library(60))
    status = crawl(site.url, topic="birds", stop_below="20%").status()
    assert status.stop_reason == "stop-below" and status.relevant >= 60 and status.pages < 120
    assert crawl(site.url, stop_below="none").status().pages == 241


def test_a_topic_can_be_given_later_or_changed(serve, crawl):
    site = serve(library())
    with pytest.raises(salticid.UsageError, match="No page has a score"):
        list(crawl(site.url, max_pages=10).pages(min_score=0.5))
    crawl(site.url, topic="birds", max_pages=20)
    assert share(site.asked[10:]) >= 0.9
    found = crawl(site.url, topic="cooking", max_pages=30)
    assert share(site.asked[20:], "/cooking/") >= 0.9
    assert {path for path, score in scores(found).items() if (score >= 0.5) != path.startswith("cooking")} == set()
    assert len(site.asked) == 30


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"topic": " ? "}, "expected some words"),
        ({"topic": "birds " * 200}, "1,000 characters"),
        ({"stop_below": 0.1}, "`stop_below` needs `topic`"),
        ({"topic": "birds", "stop_below": 10}, "from 0 to 1"),
        ({"concept": "Stars"}, "`concept` needs `ontology`"),
        ({"model": "default"}, "`model` needs `topic`"),
        ({"country": "XY"}, "two letters"),
        ({"example": "brids.txt"}, "is no file"),
        ({"seed_search": "http://127.0.0.1:9/"}, "needs `topic` or `concept`"),
    ],
)
def test_wrong_options_are_refused_before_the_folder_is_made(serve, crawl, out, options, message):
    with pytest.raises(salticid.UsageError, match=message):
        crawl(serve().url, **options)
    assert not out.exists()


def test_other_views_of_a_relevant_page_do_not_eat_the_budget(serve, crawl):
    def wiki(request):
        name = request.path.rpartition("/")[2]
        views = [(f"/w?title={name}&action={action}", action) for action in ("edit", "history", "cite")]
        first, second = (prose(request.path + str(n), 1)[:-1] for n in range(2))
        onward = [(f"/wiki/{other}", "More") for other in (f"Birds_{first}", first, second)]
        return article("Page", text_on("birds", request.path), [*views, (f"/wiki/Talk:{name}", "Talk"), *onward])

    site = serve(otherwise=wiki)
    found = paths(crawl(f"{site.origin}/wiki/Birds", topic="birds", scope="host", max_pages=30, learn=False))
    assert sum("action" in path or "Talk" in path for path in found) <= 2


def test_the_crawl_delay_is_kept_after_an_example_is_fetched(serve, crawl):
    robots = Reply("User-agent: *\nCrawl-delay: 1", content_type="text/plain")
    site = serve({"/robots.txt": robots}, lambda request: f"<p>Herons wade. {prose(request.path)}")
    crawl(site.url, example=site.url + "heron", max_pages=1, learn=False, sitemaps=False)
    assert min(later.time - earlier.time for earlier, later in itertools.pairwise(site.log)) > 0.95


def manual():
    """A chapter's title names the topic. Its sections' titles do not, and other pages have links that seem to."""
    contents = [(f"/section/{n}", prose(n, 3)) for n in range(1, 11)]
    asides = "".join(f'<p>{prose(-n, 9)} birds <a href="/aside/{n}">{prose(-n, 3)}</a></p>' for n in range(1, 21))
    routes = {path: article(title, text_on("birds", path)) for path, title in contents}
    routes["/chapter"] = article("Part two", "", contents)
    return routes | {"/": article("Manual", prose("home", 900), [("/chapter", "Birds")]) + asides}


@pytest.mark.parametrize("name", [None, "default"])
def test_a_table_of_contents_on_the_topic_speaks_for_its_links(serve, crawl, request, name):
    if name:
        request.getfixturevalue("model")
    site = serve(manual(), otherwise=lambda request: article("Aside", text_on("money", request.path)))
    assert share(paths(crawl(site.url, topic="birds", model=name, max_pages=12)), "/section/") >= 0.75


def test_late_in_a_crawl_a_page_off_the_topic_still_raises_a_link_that_names_it(serve, crawl):
    waiting, named = [f"/{n}" for n in range(150)], []

    def page(request):
        waiting.remove(request.path)
        if len(waiting) != 40:
            return article("Page", prose(request.path))
        named.extend([request.path, waiting[20]])
        return article("Page", prose(request.path), [(waiting[20], "Birds")])

    home = article("Home", prose("home"), [(path, "page") for path in waiting])
    site = serve({"/": home} | dict.fromkeys(waiting, page))
    crawl(site.url, topic="birds", per_host=1)
    source, target = map(site.asked.index, named)
    assert target - source in (1, 2)
