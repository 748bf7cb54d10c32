import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from selectolax.lexbor import LexborHTMLParser

import salticid
from salticid import Error, UsageError
from tests.search.folders import HOME, load, page, record

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)


@pytest.fixture
def library(out):
    library = load(out, record("/eyes", page("Eight eyes"))).library
    library.add(f"{HOME}/eyes#front", into="Spiders/Senses", author="Ann")
    library.add(into="Spiders", title="Field notes", report="Portia was hunting.\r\n\r\nIt rained on the café.")
    library.add("b.example/bees", into="Insects", title="Bees/wasps")
    return library


def outline(walked):
    return [" " * depth + entry.title for depth, entry in walked]


def test_adding(library):
    assert outline(library.walk()) == ["Spiders", " Senses", "  Eight eyes", " Field notes", "Insects", " Bees/wasps"]
    pointer, report = library.path("spiders/senses/Eight eyes")[-1], library.path("/Spiders/Field notes")[-1]
    assert (pointer.kind, pointer.url, pointer.author) == ("pointer", f"{HOME}/eyes#front", "Ann")
    assert (report.kind, report.report) == ("report", "Portia was hunting.\n\nIt rained on the café.")
    assert library.path("Insects/Bees/wasps")[-1].url == "https://b.example/bees"
    again = library.add(pointer.url, into=pointer.parent, report="Good.")
    assert again == pointer._replace(report="Good.")


def test_moving_editing_and_removing(library):
    library.move("Spiders/Senses", "Insects", position=1)
    library.move("Spiders/Field notes", "/")
    assert library.edit("Insects/Senses/Eight eyes", title="Eyes", author="").author is None
    assert outline(library.walk()) == ["Spiders", "Insects", " Senses", "  Eyes", " Bees/wasps", "Field notes"]
    assert ([entry.title for entry in library.entries(limit=1, offset=1)], library.size()) == (["Insects"], 3)
    assert (library.remove("Spiders"), library.remove("Insects", recursive=True)) == (1, 4)
    assert outline(library.walk()) == ["Field notes"]


@pytest.mark.parametrize(
    ("act", "complaint"),
    [
        (lambda library: library.move("Spiders", "Spiders/Senses/New"), "into itself"),
        (lambda library: library.move("Insects", 3), "not a collection"),
        (lambda library: library.edit("Insects", title="SPIDERS"), "already a collection"),
        (lambda library: library.edit("Insects", title=" "), "cannot be empty"),
        (lambda library: library.edit("Insects", url="a.example"), "only a pointer"),
        (lambda library: library.remove("Spiders"), "`recursive=True`"),
        (lambda library: library.remove("Spiders/Legs"), "'Spiders' has no 'Legs'"),
        (lambda library: library.remove(99), "no entry 99"),
        (lambda library: library.remove("/", recursive=True), "Name an entry"),
        (lambda library: library.add("javascript:alert(1)", into="New"), "not a web address"),
        (lambda library: library.add("Spiders"), "not a web address"),
        (lambda library: library.add(title="T", image=b"<html>"), "not a PNG"),
        (lambda library: library.add(title="T", image="file:///etc/hostname"), "not a web address"),
        (lambda library: library.add(title="T", report="x" * 1_000_001), "longer than"),
        (lambda library: library.add(report="No title."), "needs a title"),
        (lambda library: library.propose("concepts", save=True), "`ontology`"),
        (lambda library: library.add(), "Say what to add"),
    ],
)
def test_a_refusal_says_why_and_changes_nothing(library, act, complaint):
    before = library.walk()
    with pytest.raises(UsageError, match=complaint):
        act(library)
    assert library.walk() == before


def test_a_name_that_could_mean_two_entries_is_refused(library):
    library.add(title="1")
    library.add(into="Spiders", title="Field notes", report="More.")
    for name, complaint in (("1", "id:1 or /1"), ("Spiders/Field notes", "id: 4, 8")):
        with pytest.raises(UsageError, match=complaint):
            library.remove(name)
    assert [library.path(name)[-1].title for name in ("id:1", 1, "/1")] == ["Spiders", "Spiders", "1"]


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ("hunts CAFE", ["Field notes"]),
        ('"was hunting" OR wasp', ["Bees/wasps", "Field notes"]),
        ("ann", ["Eight eyes"]),
        ("title:sens*", ["Senses"]),
        ("example -site:b.example", ["Eight eyes"]),
        ("url:bees", ["Bees/wasps"]),
        ('"', []),
    ],
)
def test_searching(library, query, titles):
    assert [found.entry.title for found in library.search(query)] == titles


def test_a_hit_has_its_path_and_marks(library):
    (found,) = library.search("rain", collection="Spiders")
    assert (found.path, [found.snippet.text[slice(*span)] for span in found.snippet.spans]) == (["Spiders"], ["rained"])
    assert library.search("rain", "Insects") == []


def test_the_page_keeps_text_as_text_and_needs_no_other_file(library, tmp_path):
    odd = '"><script>alert(1)</script>'
    (tmp_path / "a.png").write_bytes(PNG)
    library.add(f"{HOME}/#{odd}", into="Spiders", title=odd, report=odd, author=odd, image=tmp_path / "a.png")
    library.export(tmp_path / "library.html")
    tree = LexborHTMLParser((tmp_path / "library.html").read_text())
    assert not tree.css("script") and tree.body.text().count(odd) == 3
    assert tree.css_first("img").attributes["src"].startswith("data:image/png;base64,iVBOR")
    inner = [link.attributes["href"] for link in tree.css('a[href^="#"]')]
    assert len(inner) == 6 and all(map(tree.css_first, inner))
    assert "Insects" not in library.html("Spiders")


def test_collections_nest_to_any_depth(library):
    parent = None
    for _ in range(3):
        parent = library.add(into=parent, title="Deep").id
        deepest = library.add(into="/".join("x" * 490))
        library.move("x", parent)
        parent = deepest.id
    assert len(library.path(parent)) == 3 * 491 == library.html("Deep").count("<section")
    assert library.remove("Deep", recursive=True) == 3 * 491


def test_it_outlasts_the_index_a_move_and_writers_at_once(library, out):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: library.add(f"{HOME}/{n}", into="Many"), range(20)))
    salticid.open(out).search("eyes")
    shutil.rmtree(out / "index")
    assert salticid.open(out.rename(out.with_name("moved"))).library.size("Many") == 20


def test_a_library_that_cannot_be_read_is_never_replaced(library, out):
    path = out / "library.sqlite"
    for export in (library.export, lambda path: salticid.open(out).export(path, format="csv")):
        with pytest.raises(UsageError, match="belongs to the crawl"):
            export(path)
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(Error, match="Upgrade"):
        library.walk()
    path.write_bytes(b"damaged" * 100)
    with pytest.raises(Error, match="left as it was"):
        library.add(title="New")
    assert path.read_bytes() == b"damaged" * 100


def test_a_tree_is_proposed_from_paths_and_saved_once(out):
    paths = ["/", "/guide", "/guide/a", "/guide/b/", "/caf%C3%A9/c", "/caf%C3%A9/d", "/lone/deep/e"]
    paths += [f"/ref/{family}-{n}.html" for family in ("sql", "app") for n in range(16)]
    library = load(out, *(record(path, page(f"Page {path}")) for path in paths)).library
    proposed = library.propose()
    assert [line for line in outline(proposed) if "/ref/" not in line] == [
        *["a.example", " Page /", " Page /lone/deep/e", " café", "  Page /caf%C3%A9/c", "  Page /caf%C3%A9/d"],
        *[" guide", "  Page /guide", "  Page /guide/a", "  Page /guide/b/", " ref", "  app", "  sql"],
    ]
    assert library.walk() == [] and not (out / "library.sqlite").exists()
    library.propose(save=True, into="Site")
    assert outline(library.walk("Site")) == outline(proposed)
    library.edit("Site/a.example/Page /", title="Front door")
    before = library.walk()
    library.propose(save=True, into="Site")
    assert library.walk() == before


def test_a_tree_is_proposed_from_concepts(serve, crawl, tmp_path):
    (ontology := tmp_path / "animals.ttl").write_text("""
        @prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://a.example/> .
        :animal a s:Concept; s:prefLabel "Tiere"@de, "Animals"@en .
        :spider a s:Concept; s:prefLabel "Spiders"@en; s:broader :animal .
        :salticid a s:Concept; s:prefLabel "Jumping spiders"@en; s:broader :spider .
        :bee a s:Concept; s:prefLabel "Bees"@en; s:broader :animal .
    """)
    home = page("Welcome", "", {"/a": "jumping spiders", "/b": "bees"})
    routes = {"/": home, "/a": page("A jumping spider", "On jumping spiders."), "/b": page("Bees", "A bee, two bees.")}
    library = crawl(serve(routes).url, ontology=str(ontology)).library
    expected = ["Animals", " Bees", "  Bees", " Spiders", "  Jumping spiders", "   A jumping spider"]
    assert outline(library.propose("concepts")) == expected


def test_a_pointer_to_a_page_with_a_very_long_title_is_added(out):
    library = load(out, record("/", page("Okapi " * 300))).library
    assert library.add(HOME).title == ("Okapi " * 50).strip()
