"""The sites behind each released format's archive, and how the last was made. An archive is never made again."""

import json
import os
import shutil
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import salticid
from salticid.demo import forum
from salticid.store import deltas, folder
from salticid.store.snapshots import Snapshots
from tests.conftest import run
from tests.search.folders import page, record
from tests.server import Reply, Site, html, prose, redirect

ARCHIVES = {number: Path(__file__).with_name(f"format-{number}.zip") for number in range(1, folder.FORMAT + 1)}
APP = """<title>Notes</title><main id="app"></main><button onclick="show('second')">More</button><script>
const show = (name) => fetch("/api/" + name).then((r) => r.text()).then((text) => { app.innerText = text; });
show("first");
</script>"""
TABLES = ("pages", "links", "fetches", "posts", "states", "transitions", "annotations", "changes")
TABLES += ("broken", "redirects", "missing")
THESAURUS = '<urn:birds> a <{0}Concept>; <{0}prefLabel> "herons"@en .'.format("http://www.w3.org/2004/02/skos/core#")


def web():
    """A proxy that is also the sites, so that their addresses hold no port."""
    links = "/herons", "/old", "/gone", "/private/a", "/missing", "/days/1", "http://other.example/", "/notes.txt"
    pages = {
        "guide.example/": html("Guide", *links, head='<link rel="stylesheet" href="/style.css">'),
        "guide.example/robots.txt": Reply("User-agent: *\nDisallow: /private/", content_type="text/plain"),
        "guide.example/style.css": Reply("main { color: teal }", content_type="text/css"),
        "guide.example/notes.txt": Reply(prose("notes"), content_type="text/plain"),
        "guide.example/herons": html("Herons", text=f"Herons wade at noon. {prose('herons')}"),
        "guide.example/gone": html("Soon gone"),
        "guide.example/old": redirect("/herons", 301),
        **{f"guide.example/days/{n}": f'<title>Day {n}</title><a href="/days/{n + 1}">Next</a>' for n in range(1, 60)},
        **{f"other.example/{n}": html(f"Other {n}", "/1", "/2", "/3") for n in ("", 1, 2, 3)},
        "film.example/": html("Film", "http://other.example/lost", text='Egrets fly. <video src="/film.mp4"></video>'),
        "film.example/film.mp4": Reply(bytes(5 << 20), content_type="video/mp4"),
        "app.example/": APP,
        "app.example/api/first": f"Apples. {prose(1)}",
        "app.example/api/second": f"Quinces. {prose(2)}",
        **{f"talk.example{path}": text for path, text in forum.pages().items()},
    }
    proxy = Site(otherwise=lambda request: pages.get(urlsplit(request.path)._replace(scheme="").geturl()[2:]))
    return proxy, pages


def read(root):
    site = salticid.open(root)
    tables = {name: list(getattr(site, name)()) for name in TABLES}
    histories = {row.url: site.history(row.url) for row in tables["changes"]}
    library = [entry._asdict() for _, entry in site.library.walk()]
    others = {"status": site.status(), "history": histories, "library": library, "trash": site.library.trash()}
    return json.loads(json.dumps(tables | others))


def _leave_a_delta(root):
    """As a cluster that is killed does: the database as it was, and what a further crawl changed."""
    (shard,) = root.glob("shards/*")
    database = shard / folder.DATABASE
    snapshots = Snapshots(shard, is_stored=True)
    snapshots.save(earlier := Path("earlier"), may_be_delta=False)
    salticid.crawl([], root, max_pages=None)
    number = snapshots.save(delta := Path("delta"), may_be_delta=True).delta
    snapshots.close()
    for log in shard.glob(f"{folder.DATABASE}-*"):
        log.unlink()
    earlier.replace(database)
    os.renames(delta, deltas.name_of(str(database), number))


def _make(home):
    proxy, pages = web()
    os.environ.update(http_proxy=proxy.origin, no_proxy="")
    os.chdir(home)
    guide = salticid.crawl("http://guide.example/", "guide", delay=0, assets=True, select={"heading": "h1"})
    pages["guide.example/herons"] = pages["guide.example/herons"].replace("noon", "dusk")
    del pages["guide.example/gone"]
    salticid.refresh("guide", all=True)
    run("refresh", "guide", "--watch", "--every", "1s", "--max-time", "1s")
    Path("old.warc.gz").write_bytes(record("http://guide.example/herons", page("Herons", "Herons nest."), "2020"))
    run("import", "old.warc.gz", "-o", "guide")
    guide.library.add("http://guide.example/herons", into="Birds/Waders", author="guide")
    guide.library.add(title="Field notes", report="Seen at dusk.", image=b"GIF89a", into="Birds")
    guide.library.remove(guide.library.add(title="Draft", report="Seen at dawn.", into="Birds").id)
    guide.export("chunks.jsonl", table="chunks")
    salticid.crawl("http://film.example/", "film", delay=0, assets=True, screenshots=True, check_links=True)
    salticid.crawl("http://other.example/", "cluster", delay=0, max_pages=1)
    _leave_a_delta(Path("cluster"))
    salticid.crawl("http://talk.example/talk/", "forum", delay=0, forum=True)
    salticid.crawl("http://app.example/", "app", delay=0, explore=True, max_depth=0)
    Path("birds.ttl").write_text(THESAURUS)
    focus = {"ontology": "birds.ttl", "example": "http://guide.example/herons", "scope": "any", "max_pages": 3}
    salticid.crawl("http://guide.example/", "focus", delay=0, **focus)
    Path("expected.json").write_text(json.dumps({root.name: read(root) for root in sorted(Path().glob("*/"))}))
    for litter in ("old.warc.gz", "birds.ttl", "chunks.jsonl"):
        os.remove(litter)
    for index in Path().glob("*/index"):
        shutil.rmtree(index)
    shutil.make_archive(str(ARCHIVES[folder.FORMAT].with_suffix("")), "zip")


if __name__ == "__main__":
    assert not ARCHIVES[folder.FORMAT].exists(), (
        "A released format keeps its archive. A new format gets one of its own."
    )
    with tempfile.TemporaryDirectory() as scratch:
        _make(scratch)
