import json

import pytest

import salticid
from tests.server import Reply
from tests.structure.others import Shop


@pytest.mark.parametrize("flat", [False, True])
def test_every_product_is_found_and_so_are_later_ones(trial, flat):
    t = trial(shop := Shop(flat))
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
    with pytest.raises(salticid.UsageError, match="not crawled with --like"):
        t.run(like=shop.sample)
