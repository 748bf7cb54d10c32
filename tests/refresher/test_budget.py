import random
from email.utils import formatdate

import pytest

import salticid
from salticid.lab.simulation import EPOCH
from salticid.refresher.round import DAY
from tests.refresher.wikis import SimulatedWiki
from tests.server import Reply, html


class Sitemap:
    def __init__(self, site):
        self.site, self.stamps, self.turn = site, dict.fromkeys(site.pages, 0), 0
        site.pages["/sitemap.xml"] = self.text

    def stamp(self, *paths):
        self.turn += 1
        self.stamps |= dict.fromkeys(paths, self.turn)

    def text(self):
        entry = "<url><loc>{}{}</loc><lastmod>2020-01-01T{:02}:00:00Z</lastmod></url>"
        return f"<urlset>{''.join(entry.format(self.site.origin, *pair) for pair in self.stamps.items())}</urlset>"


def with_sitemap(site):
    site.sitemap = Sitemap(site)


@pytest.fixture
def simulated(out):
    def start(count, prepare=lambda site: None):
        prepare(site := SimulatedWiki(out, count))
        site.crawl()
        return site

    return start


def test_a_budget_is_spent_exactly_and_moves_on_through_the_site(wiki, out):
    site = wiki(count=29)
    rounds = []
    for _ in range(3):
        salticid.refresh(out, budget=10)
        rounds.append(site.asked())
    assert list(map(len, rounds)) == [10] * 3
    assert len(set().union(*rounds)) >= 27


def test_new_links_share_the_budget_and_the_rest_wait(wiki, out):
    site = wiki(count=19)
    site.pages |= {f"/new/{n}": html(f"New {n}") for n in range(30)}
    site.pages["/"] = html("Home", *site.pages)
    first = salticid.refresh(out, budget=20)
    assert (len(site.asked()), first.added, first.queued) == (20, 10, 20)
    assert salticid.refresh(out).added == 20


def test_pages_that_keep_changing_get_the_visits(simulated):
    site = simulated(count=60)
    busy = [f"/p/{n}" for n in range(7, 60, 10)]
    for options in [{"all": True}] * 4 + [{"budget": 12}]:
        site.edit(*busy)
        changes = site.refresh(**options)
    assert len(changes) >= 4  # Of the six. Chance would find one.


def test_a_page_that_was_lately_modified_goes_first(simulated):
    def date(site):
        for n in range(40):
            modified = formatdate(EPOCH - (3600 if n % 10 == 5 else 300 * DAY), usegmt=True)
            site.pages[f"/p/{n}"] = Reply(site.pages[f"/p/{n}"], headers={"Last-Modified": modified})

    site = simulated(count=40, prepare=date)
    site.refresh(budget=6)
    assert {"/p/5", "/p/15", "/p/25", "/p/35"} <= set(site.asked)


def test_a_sample_that_has_changed_sets_off_a_sweep(simulated):
    site = simulated(count=80)
    site.refresh()
    assert len(site.asked) == 20
    site.edit(*site.pages)
    assert len(site.refresh()) == 81


def test_a_budget_goes_to_the_section_that_has_changed(simulated):
    def sections(site):
        site.pages |= {f"/{name}/{n}": html(f"{name} {n}", "/") for name in "abcde" for n in range(30)}
        site.pages["/"] = html("Home", *site.pages)

    site = simulated(count=0, prepare=sections)
    site.edit(*(f"/d/{n}" for n in range(30)))
    assert len(site.refresh(budget=45)) >= 28


def test_a_truthful_sitemap_spares_the_other_pages(simulated):
    site, rng = simulated(count=100, prepare=with_sitemap), random.Random(1)
    requests = 0
    for _ in range(5):
        site.edit(*(edited := rng.sample(sorted(site.sitemap.stamps), 8)))
        site.sitemap.stamp(*edited)
        assert set(site.refresh(budget=50)) == set(edited)
        requests += len(site.asked)
    assert requests <= 1.2 * 40


def test_a_page_that_a_trusted_sitemap_drops_is_asked_for(simulated):
    site = simulated(count=40, prepare=with_sitemap)
    site.edit(*(edited := ["/p/1", "/p/2", "/p/3", "/p/4"]))
    site.sitemap.stamp(*edited)
    site.refresh()
    del site.pages["/p/30"], site.sitemap.stamps["/p/30"]
    assert site.refresh() == {"/p/30": "removed"}


def test_a_sitemap_that_falls_silent_is_found_out(simulated):
    site = simulated(count=40, prepare=with_sitemap)
    site.edit(*(edited := ["/p/1", "/p/2", "/p/3", "/p/4"]))
    site.sitemap.stamp(*edited)
    site.refresh()
    assert len(site.asked) == 4
    site.edit(*site.sitemap.stamps)
    assert len(site.refresh()) == 41


@pytest.mark.parametrize("lie", ["always", "never", "at random"])
def test_a_sitemap_that_lies_is_soon_ignored(simulated, lie):
    site, rng = simulated(count=60, prepare=with_sitemap), random.Random(2)
    busy, everything = [f"/p/{n}" for n in range(3, 60, 10)], sorted(site.sitemap.stamps)
    for options in [{"all": True}] * 4 + [{"budget": 12}]:
        site.edit(*busy)
        site.sitemap.stamp(*{"always": everything, "never": [], "at random": rng.sample(everything, 15)}[lie])
        changes = site.refresh(**options)
    assert len(changes) >= 4  # Of the six. Chance would find one.


def test_a_feed_and_a_new_link_text_point_to_a_change(simulated):
    def feed(site, day):
        entry = f'<entry><link href="{site.origin}/p/70"/><updated>2020-01-0{day}T00:00:00Z</updated></entry>'
        site.pages["/feed"] = f"<feed>{entry}</feed>"

    def prepare(site):
        site.pages["/"] += '<link rel="alternate" type="application/atom+xml" href="/feed">'
        feed(site, 1)

    site = simulated(count=100, prepare=prepare)
    site.edit("/p/70", "/p/80")
    feed(site, 2)
    site.pages["/"] = site.pages["/"].replace(">/p/80<", ">Page 80, revised<")
    assert {"/p/70", "/p/80"} <= set(site.refresh(budget=8))


def test_only_the_sitemaps_that_an_index_dates_anew_are_sure_to_be_read(simulated):
    def index(site, moved=()):
        children = ""
        for n in range(40):
            stamp = f"<lastmod>2020-01-0{1 + (n in moved)}</lastmod>"
            site.pages[f"/map/{n}"] = f"<urlset><url><loc>{site.origin}/p/{n}</loc>{stamp}</url></urlset>"
            children += f"<sitemap><loc>{site.origin}/map/{n}</loc>{stamp}</sitemap>"
        site.pages["/sitemap.xml"] = f"<sitemapindex>{children}</sitemapindex>"

    site = simulated(count=40, prepare=index)
    for moved in ([37], [37, 38], [37, 38, 39]):
        site.edit(path := f"/p/{moved[-1]}")
        index(site, moved)
        assert site.refresh(budget=1) == {path: "changed"}
        assert sum("/map/" in path for path in site.asked) <= 12
