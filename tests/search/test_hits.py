"""What is a hit, and which comes first."""

from datetime import UTC, datetime

import pytest

import salticid
from salticid.search import worm
from salticid.store.reader import Reader
from tests.search.folders import HOME, found, load, page, record
from tests.server import prose


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        (page("Zebra", "Some zebra here."), page("Horse", "Some zebra here.")),
        (page("One", "zebra zebra zebra"), page("Two", "zebra and horse")),
        (page("One", "A zebra."), page("Two", "A zebra. " + prose(1, 300))),
        (page("One", "A zebra."), page("Two", "The zebras.")),
    ],
)
def test_title_count_length_and_form_decide(out, better, worse):
    assert found(load(out, record("/worse", worse), record("/better", better)), "zebra") == ["/better", "/worse"]


def test_words_that_stand_together_count_for_more(out):
    site = load(out, record("/a", page("A", "spider by the zebra")), record("/b", page("B", "by the zebra spider")))
    assert found(site, "zebra spider") == ["/b", "/a"]


@pytest.mark.parametrize("label", ["zebra", "this"])
def test_anchor_text_and_link_rank_decide(out, label):
    links = {"/b": label} | ({"/a": "that"} if label == "zebra" else {})
    others = [record(f"/{n}", page(f"Other {n}", "", links)) for n in range(4)]
    site = load(out, record("/a", page("A", "A zebra.")), record("/b", page("B", "A zebra.")), *others)
    assert found(site, "zebra") == ["/b", "/a"]


def test_what_was_only_linked_to_is_found_by_what_is_said_of_it(out):
    images = (
        '<img src="/1.png" alt="A peacock dancing"><img src="/2" ><img src="/rule.gif" alt="">'
        '<figure><a href="/big.jpg"><img src="/3.png" alt=""></a> <figcaption>Portia hunting</figcaption></figure>'
    )
    site = load(out, record("/", page("Gallery", images, {"https://far.example/paper.pdf": "Vision in salticids"})))
    (hit,) = site.search("vision")
    assert (hit.url, hit.kind, hit.title) == ("https://far.example/paper.pdf", "link", "Vision in salticids")
    assert (hit.source, hit.fetched_at) == (f"{HOME}/", None)
    assert found(site, "url:pdf") == found(site, "site:far.example") == [hit.url]
    assert [found(site, query, kind="image") for query in ("dance", "gallery", "portia")] == [
        ["/1.png"],
        ["/2"],
        ["/3.png"],
    ]
    assert sorted(found(site, "site:a.example", kind="images")) == ["/1.png", "/2", "/3.png", "/big.jpg", "/rule.gif"]


def test_links_count_for_where_they_redirect_and_not_for_what_is_gone(out):
    site = load(
        out,
        record("/", page("Home", "", {"/old": "zebra", "/dead": "zebra", "/loop": "zebra"})),
        record("/old", "", "2020-02", 301, Location="/mid"),
        record("/mid", "", "2020-02", 302, Location="/new"),
        record("/new", page("New"), "2020-03"),
        record("/dead", "", "2020-02", 404),
        record("/loop", "", "2020-02", 302, Location="/loop"),
    )
    assert sorted(found(site, "zebra", as_of="2020-01")) == ["/dead", "/loop", "/old"]
    assert [(hit.url, hit.kind) for hit in site.search("zebra", as_of="2020-02")] == [(f"{HOME}/new", "link")]
    assert [(hit.url, hit.kind) for hit in site.search("zebra")] == [(f"{HOME}/new", "page")]


def test_a_duplicate_gives_way_to_its_original_while_that_is_there(out):
    text = "zebra " + prose(1, 200)
    site = load(
        out,
        record("/near", page("Zebra", text + " printed"), "2020-03"),
        record("/copy", page("Zebra", text), "2020-02"),
        record("/first", page("Zebra", text), "2020-01"),
        record("/first", "", "2021-01", 410),
    )
    assert found(site, "zebra", as_of="2020") == found(site, "zebra", since="2019") == ["/first", "/near"]
    assert found(site, "zebra") == ["/copy", "/near"] and found(site, "printed", as_of="2020") == ["/near"]
    assert found(site, "url:copy") == found(site, "url:copy", as_of="2020") == ["/copy"]


def test_neither_a_noindex_page_nor_its_own_past_makes_a_page_a_duplicate(out):
    text = "zebra " + prose(1, 200)
    site = load(
        out,
        record("/print", page("Zebra", text + " okapi", extra="<meta name=robots content=noindex>"), "2020-01"),
        record("/page", page("Zebra", text), "2020-02"),
        record("/page", page("Zebra", text + " okapi"), "2020-03"),
    )
    assert found(site, "zebra") == found(site, "okapi") == found(site, "okapi", since="2019") == ["/page"]
    assert originals(site) == ["/page"]


def originals(site, **when):
    return [row.url.removeprefix(HOME) for row in site.pages(**when) if not row.duplicate_of]


def test_a_page_that_has_moved_gives_way_to_its_new_address_until_it_returns(out):
    text = "zebra " + prose(1, 200)
    site = load(
        out,
        record("/old", page("Zebra", text), "2020-01"),
        record("/old", "", "2021-01-01", 301, Location="/new"),
        record("/new", page("Zebra", text), "2021-01-02"),
    )
    assert found(site, "zebra") == originals(site) == ["/new"]
    assert found(site, "zebra", as_of="2021-01-01") == originals(site, as_of="2021-01-01") == ["/old"]
    assert [row.hits for row in site.trend("zebra", by="year")] == [1, 1]
    load(out, record("/old", page("Zebra", text), "2022-01"), record("/new", "", "2022-01", 404))
    assert found(site, "zebra") == originals(site) == ["/old"]


def test_a_page_is_taken_at_its_word_on_noindex_and_nofollow(out):
    robots = '<meta name="robots" content="{}">'.format
    site = load(
        out,
        record("/hidden", page("Zebra", "", {"/a": "okapi"}, extra=robots("noindex"))),
        record("/shy", page("Shy", "", {"/b": "okapi"}, extra=robots("nofollow"))),
    )
    assert (found(site, "zebra"), found(site, "zebra", noindex=True), found(site, "okapi")) == ([], ["/hidden"], ["/a"])


def thread(title, *posts):
    post = (
        '<div class="post" id="post-{0}"><a class="author" href="/user/{1}">{1}</a> <time datetime="{2}T10:00:00Z">{2}'
        '</time><div class="content"><p>{3} {4}</p></div><a href="/reply">Reply</a></div>'
    )
    shown = "".join(post.format(7000 + n, *fields, prose(fields, 25)) for n, fields in enumerate(posts))
    return f"<!doctype html><html lang=en><title>{title}</title><h1>{title}</h1>{shown}"


def test_posts(out):
    posts = (
        ("ann", "2017-05-01", "My zebra is ill."),
        ("bob", "2018-06-01", "Feed it."),
        ("cy", "2019-07-01", "Zebras sulk."),
    )
    site = load(
        out,
        record("/forum/thread/1", thread("Stable trouble", *posts), "2020-01"),
        record("/forum/thread/1?print", thread("Stable trouble", *posts), "2020-02"),
    )
    (hit,) = site.search("stable feed")
    assert (hit.kind, hit.author, hit.title, hit.posted_at[:10]) == ("post", "bob", "Stable trouble", "2018-06-01")
    assert hit.permalink == f"{HOME}/forum/thread/1#post-7001" and hit.snippet.startswith("Feed it.")
    assert [hit.kind for hit in site.search("stable")] == ["page"]
    assert site.search("zebra").total == 1
    assert sorted(hit.author for hit in site.search("zebra", kind="post")) == ["ann", "cy"]
    assert [hit.author for hit in site.search("zebra", posted=True, since="2018")] == ["cy"]
    counts = [(row.period, row.hits) for row in site.trend("zebra", posted=True, by="year")]
    assert counts == [("2017", 1), ("2018", 0), ("2019", 1)]


def test_the_states_of_an_application_through_refreshes(serve, out, browser):
    def zoo(animal):
        script = f"document.querySelector('main').textContent = 'Here lives the {animal}'"
        return f'<!doctype html><title>Zoo</title><main>Welcome to the zoo</main><button onclick="{script}">Go</button>'

    app = serve({"/": zoo("okapi")})
    site = salticid.crawl(app.url, out, delay=0, explore=True, max_depth=0)
    (hit,) = site.search("okapi")
    (state,) = (state for state in site.states() if "okapi" in state.text)
    assert (hit.kind, hit.url, hit.state, hit.clicks) == ("state", app.url, state.id, state.clicks)
    assert [hit.kind for hit in site.search("welcome")] == ["page"]
    site.export(out.with_name("zoo.md"))
    assert "Here lives the okapi" in out.with_name("zoo.md").read_text()
    before, app.routes["/"] = datetime.now(UTC), zoo("tapir")
    salticid.refresh(out, all=True)
    assert [site.search(word).total for word in ("okapi", "tapir")] == [0, 1]
    assert [site.search(word, as_of=before).total for word in ("okapi", "tapir")] == [1, 0]
    del app.routes["/"]
    salticid.refresh(out, all=True)
    assert [site.search("tapir", **when).total for when in ({}, {"since": before})] == [0, 1]


def test_the_worms_lines(out):
    body = page("Two\nlines", '<img src="i.png" alt="eye">', {"/b": "the\x1b other", "/c": ""})
    load(out, record("/", body), record("/b", "<p>Bare"), record("/later", page("Later"), "2021"))
    assert list(worm.lines(Reader(out), as_of=1.6e9)) == [
        f"T {HOME}/ Two lines",
        f"R {HOME}/b {HOME}/ the other",
        f"R {HOME}/c {HOME}/",
        f"I {HOME}/i.png {HOME}/ Two lines",
        f"T {HOME}/b Zero Length Title",
    ]
