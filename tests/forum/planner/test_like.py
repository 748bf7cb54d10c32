import json

import pytest

import salticid
from tests.forum.planner.others import Shop
from tests.forum.planner.sites import a, slug
from tests.server import Reply, prose


@pytest.mark.parametrize("flat", [False, True])
def test_every_product_is_found_and_so_are_later_ones(trial, flat):
    t = trial(shop := Shop(flat, products=60))
    folder = t.run(like=t.url(shop.sample))
    assert {page.url for page in folder.pages() if page.score >= 0.5 and "?" not in page.url} == set(
        map(t.url, shop.targets())
    )
    assert len(t.asked) <= 1.3 * shop.perfect()

    old = shop.targets()
    for _ in range(4):
        shop.add()
    t.run()
    assert shop.targets().intersection(t.asked) == shop.targets() - old

    shop.add()
    salticid.refresh(t.out, all=True)
    assert {page.url for page in folder.pages()} >= set(map(t.url, shop.targets()))


class ShopWithTwins(Shop):
    """Each product is on two shelves, with an address on each, and has a link for each of its colours."""

    def __init__(self, twins_differ=False):
        self.twins_differ = twins_differ
        super().__init__(products=60)

    def shelf(self, shelf, page):
        shelves = list(self.stock)
        links = [
            (self.at(f"/aisle/{slug(shelf)}/item/{slug(name)}", self.twin, name, shelf), name)
            for name in self.stock[shelf] + self.stock[shelves[shelves.index(shelf) - 1]]
        ]
        cards = (
            f'<div class="card"><h3>{a(url, name)}</h3>'
            f"<p>{a(self.at(f'{url}?colour={len(name)}', self.views[url]), '')}</p></div>"
            for url, name in links
        )
        return self.frame(shelf, f'<h1>{shelf}</h1><div class="grid">{"".join(cards)}</div>')

    def twin(self, name, shelf):
        return self.product(name).replace(prose(name), prose(name + shelf * self.twins_differ))


def test_a_product_on_several_shelves_is_fetched_once(trial, tmp_path):
    t = trial(shop := ShopWithTwins())
    for options in ({"like": shop.sample}, {"plan": t.plan, "out": tmp_path / "planned"}):
        t.run(**options)
        assert {path.rpartition("/")[2] for path in t.asked} >= set(map(slug, shop.products()))
        assert len(t.asked) <= 1.3 * (9 + len(shop.products()))


def test_namesakes_that_prove_to_differ_are_all_fetched(trial, tmp_path):
    t = trial(shop := ShopWithTwins(twins_differ=True))
    for options in ({"like": shop.sample}, {"plan": t.plan, "out": tmp_path / "planned"}):
        t.run(**options)
        assert len({path for path in t.asked if path.count("/") == 4 and "?" not in path}) >= 2 * 60 - 4


def test_a_page_that_lacks_the_type_that_the_sample_declares_is_not_like_it(trial):
    class Cookbook(Shop):
        def product(self, name):
            return super().product(name) + '<p itemscope itemtype="https://schema.org/Recipe">' * (name not in stories)

    t = trial(site := Cookbook(products=30))
    stories = site.products()[10:30:4]
    found = {page.url for page in t.run(like=site.sample).pages() if page.score >= 0.5 and "?" not in page.url}
    assert found == {t.url(site.url(name)) for name in site.products() if name not in stories}


def test_a_plan_fits_a_mirror_and_outlives_its_sample(trial, tmp_path):
    t = trial(shop := Shop(products=40))
    t.run(like=shop.sample)
    assert json.loads(t.plan.read_text())["like"] == [shop.sample]

    mirror = trial(shop)
    mirror.server.routes[shop.sample] = Reply("Sold out", 404)
    mirror.run(out=tmp_path / "mirror", plan=t.plan)
    assert set(mirror.asked) >= shop.targets() and len(mirror.asked) <= shop.perfect() + 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"like": "http://localhost/item"}, "same site"),
        ({"like": "/item", "forum": True}, "either"),
        ({"plan": "missing.json"}, "Cannot read the plan"),
        ({"plan": 3}, "path"),
    ],
)
def test_wrong_usage_touches_nothing(trial, out, options, message):
    with pytest.raises(salticid.UsageError, match=message):
        trial(Shop()).run(**options)
    assert not out.exists()


def test_a_sample_that_is_missing_is_a_failure(trial):
    with pytest.raises(salticid.Error, match=r"No page like \S+/item/none"):
        trial(Shop()).run(like="/item/none")


def test_a_plain_folder_is_not_turned_into_another_kind(trial):
    t = trial(shop := Shop())
    t.run(max_pages=2)
    with pytest.raises(salticid.UsageError, match="not crawled with `like`"):
        t.run(like=shop.sample)
