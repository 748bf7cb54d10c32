"""Features that users combine, through the command line."""

import json

import pytest

import salticid
from salticid import demo
from tests.commands import invoke
from tests.search.folders import page, record
from tests.server import html, prose

APP = """<title>Notes</title><main id="app"></main><script>
const show = (name) => fetch("/api/" + name).then((r) => r.text()).then((text) => { app.innerText = text; });
show("first");
</script><button onclick="show('second')">More</button>"""


def rows(*arguments):
    result = invoke(*arguments, "--json")
    assert result.returncode == 0, result.stderr
    return list(map(json.loads, result.stdout.splitlines()))


def test_a_forum_is_refreshed_searched_in_the_past_and_matched(out):
    with demo.serving() as site:
        rows("forum", f"{site.home}talk/thread/2", "-o", out, "--delay", 0, "--workers", 2)
        before = rows("export", out, "fetches")[-1]["fetched_at"]
        for path in ("/talk/thread/3", "/talk/board/1"):
            site.pages[path] = site.pages[path].replace("Stripes help", "Camouflage helps")
        assert rows("refresh", out, "--all")[0]["changed"] == 1
    (hit,) = rows("search", out, "camouflage", "--kind", "post")
    assert hit["permalink"].endswith("/talk/thread/3#p301") and not rows("search", out, "camouflage", "--as-of", before)
    assert not rows("search", out, "stripes") and rows("search", out, "stripes", "--as-of", before)
    assert [found["sentence"] for found in rows("match", "-e", "camouflage", out)] == [
        "Camouflage helps, but only so much."
    ]
    assert [found["kind"] for found in rows("match", "-e", "stripes", out, "--as-of", before)] == ["post"]
    assert len(rows("export", out, "posts")) == 26


def test_a_topic_is_followed_by_workers_to_an_exact_limit(serve, out):
    def route(request):
        if request.path == "/":
            links = "".join(f'<a href="/{name}/{n}">{name} {n}</a> ' for n in range(40) for name in ("cars", "spiders"))
            return f"<title>Home</title>{links}"
        subject = request.path.split("/")[1]
        return html(subject, text=f"{subject} " * 5 + prose(request.path)) if request.path.count("/") == 2 else None

    sites = [serve(otherwise=route, address=f"127.0.0.{n}") for n in range(1, 5)]
    options = "--topic", "spiders", "--workers", 2, "--max-pages", 40, "--delay", 0
    (status,) = rows("crawl", *(site.url for site in sites), "-o", out, *options)
    assert status["pages"] == 40 and status["relevant"] >= 28  # Breadth first finds about 18.


def test_an_application_is_rendered_explored_refreshed_and_searched(serve, out, browser):
    site = serve({"/": APP, "/api/first": f"Apples. {prose(1)}", "/api/second": f"Quinces. {prose(2)}"})
    rows("explore", site.url, "-o", out, "--delay", 0)
    before = rows("export", out, "fetches")[-1]["fetched_at"]
    assert [hit["kind"] for hit in rows("search", out, "quinces")] == ["state"]
    site.routes["/api/first"] = f"Pears. {prose(1)}"
    assert rows("refresh", out, "--all")[0]["changed"] == 1
    assert rows("search", out, "pears") and not rows("search", out, "apples")
    assert rows("search", out, "apples", "--as-of", before)


def test_an_imported_archive_has_a_trend(out, tmp_path):
    archive = tmp_path / "old.warc.gz"
    archive.write_bytes(
        b"".join(record(f"/{n}", page(f"Note {n}", f"A zebra {prose(n)}"), f"202{n}-06") for n in (1, 2, 3))
    )
    rows("import", archive, "-o", out)
    assert [row["hits"] for row in rows("trend", out, "zebra", "--by", "year", "--to", "2023")] == [1, 2, 3]


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"strategy": "greedy"}, "is for exploring"),
        ({"tabs": 2}, "is for exploring"),
        ({"max_events": 5}, "is for exploring"),
        ({"render": "never", "max_scrolls": 5}, "which `render='never'` forbids"),
        ({"render": "never", "explore": True}, "which `render='never'` forbids"),
        ({"order": "depth", "topic": "spiders"}, "an order of its own"),
        ({"order": "depth", "forum": True}, "an order of their own"),
        ({"forum": True, "like": "/a"}, "either of a forum or"),
        ({"stop_below": 0.1}, "needs `topic`"),
    ],
)
def test_a_pair_that_cannot_work_is_refused_with_a_reason(serve, crawl, out, options, reason):
    with pytest.raises(salticid.UsageError, match=reason):
        crawl((site := serve()).url, **options)
    assert not site.log and not out.exists()
