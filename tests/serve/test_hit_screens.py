"""Each kind of hit opens at what was found, and times are read as they are shown, in Chromium."""

from contextlib import closing

import pytest

import salticid
from tests.search.folders import HOME, load, page, record
from tests.serve.served import APP, Served
from tests.serve.test_screens import click, expect, settled, visit
from tests.server import prose
from tests.test_comments import blog, comment

pytestmark = pytest.mark.xdist_group("serve")

FILLER = "".join(f"<p>{prose(number, 60)}" for number in range(30))
LONG = f"""<!doctype html><meta charset=utf-8><title>Long</title><header><img src=/logo.gif alt="Ocelot logo"></header>
<main><h1>Long</h1><p>An okapi is shy.{FILLER}
<p>🕷 The <b>stri</b>ped okapi eats <code>leaves</code> at the café.{FILLER}
<p><img src=/dot.gif alt="A tapir asleep"> See <a href="http://b.example/x#top">the quagga</a> too.{FILLER}</main>"""


def thread(*texts):
    """Its permalinks lead to addresses that are never fetched."""
    post = (
        '<div class="post" id="p{0}"><a class="author" href="/user/{1}">{1}</a> <a href="viewtopic?p={0}#p{0}">'
        '<time datetime="2019-05-01T10:{2:02}:00Z">1 May 2019</time></a><div class="content"><p>{3} {4}</p></div></div>'
    )
    posts = (post.format(1000 + n, f"user{n % 7}", n, text, prose(n, 25)) for n, text in enumerate(texts))
    return f"<!doctype html><html lang=en><title>Stable trouble</title><h1>Stable trouble</h1>{''.join(posts)}"


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    root, many = tmp_path_factory.mktemp("hits") / "hits", ["Quite so."] * 55
    load(
        root,
        record("/forum/viewtopic?t=1", thread(*many, "My zebra is ill."), "2020"),
        record("/forum/viewtopic?t=1", thread(*many, "My horse is well."), "2021"),
        record("/long", LONG),
        record("/blog", blog(comment(1, "Bo", "Mine is a portia."))),
        record("/gallery", page("Gallery", 'Look. <img src="/emu.gif" alt="An emu">'), "2020"),
        record("/gallery", page("Gallery", "Closed for now."), "2021"),
    )
    with closing(Served(root)) as server:
        yield server.indexed()


def open_hit(tab, server, path, **query):
    visit(tab, server, path, **query).locator(".hits a").first.click()
    found = settled(tab).locator("[data-found]")
    expect(found).to_be_in_viewport()
    expect(found).to_be_focused()
    return tab.locator("main")


def test_a_passage_of_a_page_or_of_its_comments(tab, archive):
    for path, query in ("/search", {"query": "striped okapi cafe"}), ("/rules", {"rules": "striped[+]okapi[&]café"}):
        main = open_hit(tab, archive, path, **query)
        expect(main.locator("p:has(mark)")).to_have_text(["🕷 The striped okapi eats leaves at the café."])
        expect(main.locator("mark")).to_have_text(["stri", "ped", "okapi", "café"])
    main = open_hit(tab, archive, "/search", query="Whose is a portia?")
    expect(main.locator(".card", has_text="Readers’ comments").locator("mark").last).to_have_text("portia")


def test_an_image_or_a_link_on_its_page(tab, archive):
    for query, text in ("tapir", "A tapir asleep"), ("anchor:quagga", "the quagga"):
        main = open_hit(tab, archive, "/search", query=query, kind=["image", "link"][":" in query])
        expect(main.locator(".found")).to_have_text(text)
    expect(open_hit(tab, archive, "/search", query="emu", kind="image", since="2019")).to_contain_text(
        "earlier version"
    )
    main = visit(tab, archive, "/search", query="ocelot", kind="image")
    main.locator(".hits a").click()
    expect(main.locator(".notice")).to_contain_text("a.example/logo.gif is on this page, outside its main text")


def test_a_post_of_the_present_or_the_past_in_any_crawl(tab, archive):
    for path, query, word in [
        ("/search", {"query": "horse"}, "horse"),
        ("/search", {"query": "zebra", "since": "1 Jan 2019"}, "zebra"),
    ]:
        main = open_hit(tab, archive, path, **query)
        expect(main.locator("article.found mark")).to_have_text([word])
        expect(main.locator(".pager")).to_contain_text("51–56 of 56")
    click(tab, "Previous")
    expect(main.locator("article")).to_have_count(50)

    main = visit(tab, archive, "/thread", url=f"{HOME}/long", find="The striped okapi", marks="12-17")
    expect(main.locator("p:has(mark)")).to_contain_text("striped okapi eats")  # No post is there, but the words are.


def test_a_post_of_a_forum_in_its_whole_thread(tab, forum):
    threads = {thread["thread_url"]: thread for thread in forum.items("threads")}
    post = max(forum.items("posts"), key=lambda post: post["position"])
    assert post["url"] != post["thread_url"] and post["permalink"] != post["url"]
    words = post["text"].split()[:4]
    phrase = " ".join(words)
    for path, query in [
        ("/search", {"query": f'"{phrase}"'}),
        ("/rules", {"rules": "[+]".join(words)}),
        ("/rules", {"rules": "[+]".join(words), "as_of": "2999"}),
    ]:
        main = open_hit(tab, forum, path, **query)
        expect(main.locator("article.found")).to_contain_text(phrase)
        if "as_of" not in query:
            expect(main.locator("article")).to_have_count(threads[post["thread_url"]]["posts"])


def test_a_state_as_it_was(tab, served, serve, out):
    site = serve({"/": APP})
    salticid.crawl(site.url, out, explore=True, max_depth=0, delay=0)
    then = max(row.fetched_at for row in salticid.open(out).search("stalk OR leap"))
    site.routes["/"] = APP.replace("They stalk", "They wait").replace("Welcome", "Hello")
    salticid.refresh(out, all=True)
    server = served(out).indexed()
    assert not server.items("search", query="stalk")
    for path, query in ("/search", {"query": "stalk", "since": "1900"}), ("/rules", {"rules": "stalk", "as_of": then}):
        main = open_hit(tab, server, path, **query)
        expect(main.locator("mark")).to_have_text(["stalk"])
        expect(main.locator(".state[aria-current]")).to_contain_text("Hunting")
    click(tab, 'click "Leaping"')
    expect(main.locator(".notice")).to_contain_text("how it was then")


def test_a_time_is_taken_as_the_page_shows_it(tab, archive):
    main = visit(tab, archive, "/page", url=f"{HOME}/gallery", as_of="2020")
    shown = main.locator(".heading .facts > span").last.inner_text()
    assert shown == "1 Jan 2020, 00:00:00 UTC"
    visit(tab, archive, "/rules", rules="look")
    expect(main.get_by_role("status")).to_have_text("0 sentences matched.")
    main.get_by_label("As it was at").fill(shown)
    click(tab, "Find sentences", "button")
    expect(main.get_by_role("status")).to_have_text("1 sentence matched.")


def test_a_wrong_time_is_refused_in_the_words_of_the_form(tab, archive):
    for path, query, words in [
        ("/search", {"query": "a", "as_of": "31 Jun 2023"}, "“As it was at” is ‘31 Jun 2023’: expected a time"),
        ("/search", {"query": "a", "posted": "true", "kind": "page"}, "“Posts, by when they were written” is for"),
        ("/trends", {"query": "a", "since": "2021", "until": "2020"}, "“From” 2021 is after “To” 2020"),
        ("/trends", {"query": "a", "by": "second"}, "Give a longer “By”"),
        ("/rules", {"rules": "a", "as_of": "soon"}, "“As it was at” is ‘soon’"),
    ]:
        expect(visit(tab, archive, path, **query).get_by_role("alert")).to_contain_text(words)
