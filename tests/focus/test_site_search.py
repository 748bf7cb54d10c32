"""`--site-search`: the topic is typed into the site's own search form."""

from urllib.parse import parse_qs, urlsplit

import pytest

import salticid
from tests.commands import invoke
from tests.conftest import paths
from tests.focus.sites import article, scores, text_on
from tests.server import Reply, prose, redirect

FORM = '<form action="/find"><input type="hidden" name="in" value="all"><input name="q"><button>Search</button></form>'


def page_of(request):
    """Only the search links to the birds."""
    if request.path.startswith("/find"):
        (query,) = parse_qs(urlsplit(request.path).query)["q"]
        orders = [(f"/wiki/find?q={query}&by={order}", f"{query} by {order}") for order in ("date", "size", "name")]
        found = [(f"/wiki/b{n}", prose(n, 2)) for n in range(5)] if query == "birds" else []
        return article(f"Search for {query}", f"Results for {query}", [*orders, *found])
    return article("Page", text_on("birds" if "/b" in request.path else "money", request.path))


def wiki(serve, form=FORM, **routes):
    home = article("Home", prose("home"), [(f"/wiki/m{n}", prose(-n, 2)) for n in range(1, 20)])
    return serve({"/wiki/": home + form} | routes, otherwise=page_of)


def searches(site):
    return [path for path in site.asked if path.startswith("/find")]


def test_the_results_lead_to_the_topic_but_are_not_on_it(serve, crawl):
    site = wiki(serve)
    found = scores(crawl(f"{site.origin}/wiki/", topic="birds and sea fowl", site_search=True, max_pages=8))
    assert searches(site) == ["/find?q=birds&in=all", "/find?q=sea+fowl&in=all"]
    assert {path for path, score in found.items() if score >= 0.5} == {f"wiki/b{n}" for n in range(5)}


def test_the_topic_is_sent_only_if_asked_and_then_also_by_a_finished_crawl(serve, crawl):
    site = wiki(serve)
    crawl(f"{site.origin}/wiki/", topic="birds")
    assert not searches(site)
    found = crawl(f"{site.origin}/wiki/", site_search=True)
    assert "/wiki/b4" in paths(found)
    assert found.why(f"{site.origin}/find?q=birds&in=all").grounds is None


def test_a_search_may_redirect_to_a_page(serve, crawl):
    site = wiki(serve, **{"/find?q=birds&in=all": redirect("/wiki/birds")})
    assert scores(crawl(f"{site.origin}/wiki/", topic="birds", site_search=True, max_pages=2))["wiki/birds"] >= 0.5


@pytest.mark.parametrize(
    ("form", "is_sent"),
    [
        ('<form action="/find"><input type="search" name="q"></form>', True),
        ('<form action="/find"><input name="q"><select name="in"><option>a<option>b</select></form>', True),
        (FORM.replace("<form", '<form method="post"'), False),
        (FORM.replace('name="q"', 'name="email"'), False),
        (FORM.replace("<button", '<input name="author"><button'), False),
        (FORM.replace("Search", "Delete"), False),
        (FORM.replace('name="in" value="all"', 'name="action" value="delete"'), False),
        (FORM + '<meta name="robots" content="nofollow">', False),
    ],
)
def test_only_a_form_that_searches_is_sent(serve, crawl, form, is_sent):
    site = wiki(serve, form)
    crawl(f"{site.origin}/wiki/", topic="birds", site_search=True, max_pages=3)
    assert len(searches(site)) == is_sent


def test_robots_txt_holds_and_no_other_host_is_told_the_topic(serve, crawl):
    other, robots = serve(otherwise=page_of), Reply("User-agent: *\nDisallow: /find", content_type="text/plain")
    site = wiki(serve, FORM.replace("/find", f"{other.origin}/find") + FORM, **{"/robots.txt": robots})
    found = crawl(f"{site.origin}/wiki/", topic="birds", site_search=True, scope="any", max_pages=3)
    assert not searches(site) and not other.asked
    assert found.why(f"{site.origin}/find?q=birds&in=all").reason == "robots"


def test_it_needs_words_to_search_for(serve, crawl):
    with pytest.raises(salticid.UsageError, match="needs"):
        crawl(wiki(serve).url, country="CA", site_search=True)


def test_a_seed_without_a_search_form_is_reported(serve, out):
    seed = f"{wiki(serve, form='').origin}/wiki/"
    result = invoke("crawl", seed, "-o", out, "--delay", 0, "--topic", "birds", "--site-search", "--max-pages", 2)
    assert "has no search form" in result.stderr
