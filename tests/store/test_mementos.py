"""Which copy of an asset goes with a page."""

import pytest

import salticid
from salticid.store import mementos
from salticid.store.reader import reading
from tests.search.folders import load
from tests.serve.replays import at, record
from tests.server import Reply, html, redirect

HOME = "http://a.example/"
STYLED = "<link rel=stylesheet href=/s.css><img src=/i.png>"


def css(text):
    return Reply(text, content_type="text/css")


def body(reader, url, moment):
    found = mementos.resource(reader, url, moment)
    return found and found.read(reader.manifest.settings).body.decode()


@pytest.mark.parametrize("later", [None, Reply("Busy", 503), redirect("/"), redirect("/nowhere"), html("Not found")])
def test_each_run_keeps_its_own_assets_however_soon_the_next_follows(serve, crawl, out, later):
    site = serve({"/": html("Home", head=STYLED), "/b": html("B", head=STYLED), "/s.css": css("old")})
    site.routes["/i.png"] = Reply("picture", content_type="image/png")
    crawl(site.url, assets=True, retries=0)
    crawl(site.url + "b")
    site.routes |= {"/s.css": css("new"), "/i.png": later}
    salticid.refresh(out, all=True)
    with reading(out) as reader:
        for url in (site.url, site.url + "b"):
            version = reader.current_version(url)
            then, now = version.fetched_at, mementos.last_fetched(reader, version)
            assert [body(reader, site.url + "s.css", moment) for moment in (then, now)] == ["old", "new"]
            assert [body(reader, site.url + "i.png", moment) for moment in (then, now)] == ["picture"] * 2
            assert mementos.last_fetched(reader, version, as_of=then) == then


def test_imported_assets(out):
    def sheet(name, text, when, **more):
        return record(HOME + name, text, when, kind="text/css", **more)

    load(
        out,
        record(HOME, "<p>Home", "2020-06-01"),
        sheet("soon", "before", "2020-05-31T23:00:00"),
        sheet("soon", "moments after", "2020-06-01T00:00:09"),
        sheet("changed", "long before", "2019-01-01"),
        sheet("changed", "next day", "2020-06-02"),
        sheet("late", "", "2020-06-01", status=404),
        sheet("late", "first", "2021-01-01"),
        sheet("late", "second", "2022-01-01"),
        sheet("moved", "", "2018-01-01", status=302, Location="/soon"),
        sheet("loop", "", "2020-06-01", status=302, Location="/loop"),
        sheet("gone", "", "2020-06-01", status=404),
    )
    expected = {"soon": "moments after", "changed": "long before", "late": "first", "moved": "moments after"}
    expected |= {"loop": None, "gone": None, "unknown": None, "": "<p>Home"}
    with reading(out) as reader:
        assert {name: body(reader, HOME + name, at("2020-06-01")) for name in expected} == expected
