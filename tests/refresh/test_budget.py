import random
from email.utils import formatdate

import pytest

import salticid
from salticid.model import units
from tests.server import Reply, html


class Sitemap:
    def __init__(self, site):
        self.site, self.stamps, self.turn = site, dict.fromkeys(site.pages, 0), 0
        site.pages["/sitemap.xml"] = lambda request: Reply(self.text(), content_type="application/xml")

    def stamp(self, *paths):
        self.turn += 1
        self.stamps |= dict.fromkeys(paths, self.turn)

    def text(self):
        entry = "<url><loc>{}{}</loc><lastmod>2020-01-01T{:02}:00:00Z</lastmod></url>"
        return f"<urlset>{''.join(entry.format(self.site.origin, *pair) for pair in self.stamps.items())}</urlset>"


def with_sitemap(site):
    site.sitemap = Sitemap(site)


def test_a_budget_is_spent_exactly_and_moves_on_through_the_site(wiki, out):
    site = wiki(count=59)
    rounds = []
    for _ in range(3):
        salticid.refresh(out, budget=20)
        rounds.append(site.asked())
    assert list(map(len, rounds)) == [20] * 3
    assert len(set().union(*rounds)) >= 55


def test_new_links_share_the_budget_and_the_rest_wait(wiki, out):
    site = wiki(count=19)
    site.pages |= {f"/new/{n}": html(f"New {n}") for n in range(30)}
    site.pages["/"] = html("Home", *site.pages)
    first = salticid.refresh(out, budget=20)
    assert (len(site.asked()), first.added, first.queued) == (20, 10, 20)
    assert salticid.refresh(out).added == 20


def test_pages_that_keep_changing_get_the_visits(wiki, out):
    site = wiki(count=60)
    busy = [f"/p/{n}" for n in range(7, 60, 10)]
    for options in [{"all": True}] * 4 + [{"budget": 12}]:
        site.edit(*busy)
        report = salticid.refresh(out, **options)
    assert report.changed >= 4  # Of the six. Chance would find one.


def test_a_page_that_was_lately_modified_goes_first(wiki, out):
    def date(site):
        for n in range(40):
            modified = formatdate(units.end_of("1h" if n % 10 == 5 else "300d"), usegmt=True)
            site.pages[f"/p/{n}"] = Reply(site.pages[f"/p/{n}"], headers={"Last-Modified": modified})

    site = wiki(count=40, prepare=date)
    salticid.refresh(out, budget=6)
    assert {"/p/5", "/p/15", "/p/25", "/p/35"} <= set(site.asked())


def test_a_sample_that_has_changed_sets_off_a_sweep(wiki, out):
    site = wiki(count=150)
    assert salticid.refresh(out).checked == 20
    site.edit(*site.pages)
    assert salticid.refresh(out).changed == 151


def test_a_budget_goes_to_the_section_that_has_changed(wiki, out):
    def sections(site):
        site.pages |= {f"/{name}/{n}": html(f"{name} {n}", "/") for name in "abcde" for n in range(30)}
        site.pages["/"] = html("Home", *site.pages)

    site = wiki(count=0, prepare=sections)
    site.edit(*(f"/d/{n}" for n in range(30)))
    assert salticid.refresh(out, budget=45).changed >= 28


def test_a_truthful_sitemap_spares_the_other_pages(wiki, out):
    site, rng = wiki(count=100, prepare=with_sitemap), random.Random(1)
    requests = 0
    for _ in range(5):
        site.edit(*(edited := rng.sample(sorted(site.sitemap.stamps), 8)))
        site.sitemap.stamp(*edited)
        assert set(site.kinds(salticid.refresh(out, budget=50))) == set(edited)
        requests += len(site.asked())
    assert requests <= 1.2 * 40


def test_a_page_that_a_trusted_sitemap_drops_is_asked_for(wiki, out):
    site = wiki(count=40, prepare=with_sitemap)
    site.edit(*(edited := ["/p/1", "/p/2", "/p/3", "/p/4"]))
    site.sitemap.stamp(*edited)
    salticid.refresh(out)
    del site.pages["/p/30"], site.sitemap.stamps["/p/30"]
    assert site.kinds(salticid.refresh(out)) == {"/p/30": "removed"}


def test_a_sitemap_that_falls_silent_is_found_out(wiki, out):
    site = wiki(count=40, prepare=with_sitemap)
    site.edit(*(edited := ["/p/1", "/p/2", "/p/3", "/p/4"]))
    site.sitemap.stamp(*edited)
    assert salticid.refresh(out).checked == 4
    site.edit(*site.sitemap.stamps)
    assert salticid.refresh(out).changed == 41


@pytest.mark.parametrize("lie", ["always", "never", "at random"])
def test_a_sitemap_that_lies_is_soon_ignored(wiki, out, lie):
    site, rng = wiki(count=60, prepare=with_sitemap), random.Random(2)
    busy, everything = [f"/p/{n}" for n in range(3, 60, 10)], sorted(site.sitemap.stamps)
    for options in [{"all": True}] * 4 + [{"budget": 12}]:
        site.edit(*busy)
        site.sitemap.stamp(*{"always": everything, "never": [], "at random": rng.sample(everything, 15)}[lie])
        report = salticid.refresh(out, **options)
    assert report.changed >= 4  # Of the six. Chance would find one.


def test_a_feed_and_a_new_link_text_point_to_a_change(wiki, out):
    def feed(site, day):
        entry = f'<entry><link href="{site.origin}/p/70"/><updated>2020-01-0{day}T00:00:00Z</updated></entry>'
        site.pages["/feed"] = Reply(f"<feed>{entry}</feed>", content_type="application/atom+xml")

    def prepare(site):
        site.pages["/"] += '<link rel="alternate" type="application/atom+xml" href="/feed">'
        feed(site, 1)

    site = wiki(count=100, prepare=prepare)
    site.edit("/p/70", "/p/80")
    feed(site, 2)
    site.pages["/"] = site.pages["/"].replace(">/p/80<", ">Page 80, revised<")
    assert {"/p/70", "/p/80"} <= set(site.kinds(salticid.refresh(out, budget=8)))


def test_only_the_sitemaps_that_an_index_dates_anew_are_sure_to_be_read(wiki, out):
    def index(site, moved=()):
        for n in range(40):
            stamp = f"<lastmod>2020-01-0{1 + (n in moved)}</lastmod>"
            site.pages[f"/map/{n}"] = Reply(f"<urlset><url><loc>{site.origin}/p/{n}</loc>{stamp}</url></urlset>")
            site.children[n] = f"<sitemap><loc>{site.origin}/map/{n}</loc>{stamp}</sitemap>"
        site.pages["/sitemap.xml"] = Reply(f"<sitemapindex>{''.join(site.children.values())}</sitemapindex>")

    site = wiki(count=40, prepare=lambda site: (setattr(site, "children", {}), index(site)))
    for moved in ([37], [37, 38], [37, 38, 39]):
        site.edit(path := f"/p/{moved[-1]}")
        index(site, moved)
        assert site.kinds(salticid.refresh(out, budget=1)) == {path: "changed"}
        assert sum("/map/" in path for path in site.asked()) <= 12
