"""What a page embeds is part of it."""

import base64
from collections import Counter
from html import escape

import pytest

import salticid
from tests.conftest import paths
from tests.extract.documents.files import pdf
from tests.server import Reply, html, prose, redirect

RULES = "Lanterns must be trimmed before dusk."


def frame(url, more=""):
    return f'<iframe src="{url}" {more}></iframe>'


def holder(*frames):
    return f"<!doctype html><title>Holder</title><body>{''.join(frames)}</body>"


def finds(folder, word):
    return [hit.url for hit in folder.search(word)]


@pytest.mark.parametrize(
    "markup",
    [
        holder(frame("/embed/rules")),
        holder('<iframe src="about:blank" data-src="/embed/rules"></iframe>'),
        holder('<iframe data-consent-src="../embed/rules"></iframe>'),
        holder('<object data="/embed/rules" type="text/html">No objects</object>'),
        holder('<embed src="/embed/rules">'),
        holder(f'<iframe srcdoc="{escape(frame("/embed/rules"))}"></iframe>'),
        '<frameset><frame src="/embed/rules"></frameset>',
    ],
)
def test_an_embedded_page_is_stored_whatever_the_element_and_the_scope(serve, crawl, markup):
    site = serve({"/docs/": markup, "/embed/rules": html("Rules", "/embed/more", "/docs/next", text=RULES)})
    site.routes["/docs/next"] = html("Next")
    folder = crawl(site.url + "docs/", render="never")
    assert site.asked == ["/docs/", "/embed/rules", "/docs/next"]
    assert folder.why(site.url + "embed/more").reason == "scope"
    assert finds(folder, "lanterns") == [site.url + "embed/rules"]


@pytest.mark.parametrize(
    "element",
    [
        '<embed src="/files/a.pdf#page=2">',
        '<object data="/files/a.pdf"></object>',
        frame("/view?file=%2Ffiles%2Fa.pdf"),
    ],
)
def test_an_embedded_pdf_is_exported(serve, crawl, tmp_path, element):
    site = serve({"/docs/": holder(element), "/files/a.pdf": Reply(pdf(RULES), content_type="application/pdf")})
    crawl(site.url + "docs/", render="never").export(tmp_path / "llms-full.txt")
    assert RULES in (tmp_path / "llms-full.txt").read_text()


@pytest.mark.parametrize(
    "attribute",
    [
        lambda markup: f'srcdoc="{escape(markup)}"',
        lambda markup: f'srcdoc="{escape(f"""<iframe srcdoc="{escape(markup)}"></iframe>""")}"',
        lambda markup: f'src="data:text/html;base64,{base64.b64encode(markup.encode()).decode()}"',
    ],
    ids=["srcdoc", "nested", "data"],
)
def test_a_frame_with_no_url_is_text_of_its_page(serve, crawl, attribute):
    inner = f"<title>Inner</title><p>{RULES} <a href='/on'>Go on</a></p><script>hidden()</script>"
    site = serve({"/": holder(f"<h1>Outer</h1><p>Before.</p><iframe {attribute(inner)}></iframe>"), "/on": html("On")})
    home, linked = crawl(site.url, render="never").pages()
    assert home.markdown == f"# Outer\n\nBefore.\n\n{RULES} [Go on]({site.url}on)"
    assert (home.title, linked.title) == ("Holder", "On")


def test_frames_are_followed_through_frames_and_redirects_but_not_for_ever(serve, crawl):
    site = serve({"/docs/": holder(frame("/moved")), "/moved": redirect("/f/1")})
    site.routes |= {f"/f/{n}": html(f"Frame {n}") + frame(f"/f/{n + 1}") for n in range(1, 20)}
    folder = crawl(site.url + "docs/", render="never")
    assert paths(folder) == ["/docs/", *(f"/f/{n}" for n in range(1, 6))]
    assert folder.why(site.url + "f/6").reason == "scope"


def test_a_frame_takes_no_step_of_depth(serve, crawl):
    site = serve({"/": '<frameset><frame src="/menu"></frameset>', "/menu": html("Menu", "/a") + frame("/")})
    site.routes |= {"/a": html("A", "/b") + frame("/in-a"), "/in-a": html("In A", "/c"), "/b": html("B")}
    assert paths(crawl(site.url, max_depth=0, render="never")) == ["/", "/menu"]
    assert paths(crawl([], max_depth=1)) == ["/", "/a", "/in-a", "/menu"]
    assert max(Counter(site.asked).values()) == 1


def test_a_url_that_was_skipped_as_a_link_is_taken_once_a_page_embeds_it(serve, crawl):
    site = serve({"/docs/": html("Docs", "/moved", "a"), "/docs/a": holder(frame("/moved"))})
    site.routes |= {"/moved": redirect("/rules"), "/rules": html("Rules")}
    assert "/rules" in paths(crawl(site.url + "docs/", render="never"))


def test_a_waiting_frame_outlasts_a_resume_with_other_options(serve, crawl):
    site = serve({"/docs/": holder(frame("/a"), frame("/b"), frame("/c.png")), "/a": html("A"), "/b": html("B")})
    assert crawl(site.url + "docs/", max_pages=1, render="never").status().queued >= 2
    folder = crawl([], max_pages=None, include="/docs/*", exclude="/b")
    assert paths(folder) == ["/a", "/docs/"]
    assert site.asked == ["/docs/", "/a"]


def test_a_refresh_checks_frames_and_finds_new_ones(serve, crawl, out):
    other = serve({"/a": html("A"), "/b": html("B")}, address="127.0.0.2")
    site = serve({"/": html("Home") + frame(other.url + "a")})
    crawl(site.url, render="never")
    site.routes["/"] += frame(other.url + "b")
    other.routes["/a"] = html("A", text=RULES)
    salticid.refresh(out, all=True)
    assert paths(folder := salticid.open(out)) == ["/", "/a", "/b"]
    assert finds(folder, "lanterns") == [other.url + "a"]


def test_a_frame_that_asks_to_be_indexed_only_there_is_found(serve, crawl):
    marked = html("Rules", text=RULES, head='<meta name=robots content="noindex, indexifembedded">')
    site = serve({"/": holder(frame("/rules")), "/rules": marked})
    assert finds(crawl(site.url, render="never"), "lanterns") == [site.url + "rules"]


@pytest.mark.parametrize("workers", [1, 2])
def test_another_site_gives_its_embedded_documents_and_nothing_else(serve, crawl, workers):
    other = serve(otherwise=lambda request: html(request.path, "/", "/more"), address="127.0.0.2")
    other.routes["/robots.txt"] = f"User-agent: *\nDisallow: /closed\nSitemap: {other.url}map.xml"
    frames = [
        frame(other.url + "document"),
        frame(other.url + "closed"),
        frame(other.url + "pixel", "width=0 height=0"),
        frame(other.url + "player", 'allow="autoplay; encrypted-media"'),
        f'<embed src="{other.url}film" type="video/mp4">',
    ]
    site = serve({"/": html("Home") + "".join(frames)})
    folder = crawl(site.url, workers=workers, headers="X-Key: mine", render="never")
    assert [entry.path for entry in other.log] == ["/robots.txt", "/document"]
    assert not any("X-Key" in entry.headers for entry in other.log)
    assert paths(folder) == ["/", "/document"]
    assert [folder.why(other.url + name).reason for name in ("closed", "player", "more")] == [
        "robots",
        "scope",
        "scope",
    ]


def test_another_site_is_left_once_its_frames_prove_to_have_no_text(serve, crawl):
    other = serve(otherwise="<div id=player></div><script src=/p.js></script>", address="127.0.0.2")
    other.routes["/notes/1"] = html("Notes")
    frames = [frame(f"{other.url}videos/{n}") for n in range(30)] + [frame(other.url + "notes/1")]
    site = serve({"/": html("Home", text=prose("home", 400)) + "".join(frames)})
    folder = crawl(site.url, per_host=1, render="never")
    assert other.asked == [*(f"/videos/{n}" for n in range(5)), "/notes/1"]
    assert paths(folder) == ["/", "/notes/1"]
    assert folder.status().skipped_by_reason == {"widget": 30}


def test_pages_that_differ_only_in_what_they_embed_are_not_taken_for_one(serve, crawl):
    site = serve({"/docs/": html("Docs", *(f"view?name=n{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"))})
    site.otherwise = lambda request: (
        holder(f'<object data="/files/{request.path[-2:]}"></object>')
        if "?" in request.path
        else html(request.path)
        if request.path.startswith("/files/n")
        else None
    )
    folder = crawl(site.url + "docs/", render="never", per_host=1)
    assert sum(path.startswith("/files/") for path in paths(folder)) == 26
