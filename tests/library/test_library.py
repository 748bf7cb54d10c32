import random
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from selectolax.lexbor import LexborHTMLParser

import salticid
from salticid import Error, UsageError
from salticid.library import Conflict
from tests.commands import invoke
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


def test_adding_again_replaces_nothing_that_was_typed(library):
    pointer = library.add(f"{HOME}/eyes#front", into="Spiders/Senses", title="Sight", report="Good.")
    assert pointer.title == "Sight"  # The one before was only the page's own.
    assert library.add(pointer.url, into=pointer.parent, report="", author=" ", image="") == pointer
    assert library.add(pointer.url, into=pointer.parent, report="Good.\r\n", author="Ann") == pointer
    collection = library.add(title="Spiders", kind="collection", report="Mine.", author="Ann")
    before = library.walk()
    for saved, lost, given in [
        (
            pointer,
            ["author", "report"],
            {"url": pointer.url, "into": pointer.parent, "author": "Bob", "report": "Bad."},
        ),
        (pointer, ["title"], {"url": pointer.url, "into": pointer.parent, "title": "Eyes", "image": PNG}),
        (collection, ["author"], {"title": "spiders", "author": "Bob"}),
        (collection, ["author"], {"into": "Spiders", "author": "Bob"}),
    ]:
        with pytest.raises(Conflict, match="already there") as raised:
            library.add(**given)
        assert (raised.value.entry, raised.value.fields, library.walk()) == (saved, lost, before)


def test_an_edit_replaces_only_what_its_maker_has_seen(library):
    read = library.path("Spiders/Field notes")[-1]
    library.edit(read.id, report="Newer.", was=read)
    assert library.edit(read.id, title="Notes", was=read).report == "Newer."
    assert library.edit(read.id, report="Newer.", was=read).title == "Notes"
    with pytest.raises(Conflict, match="changed meanwhile"):
        library.edit(read.id, report="Older.", into="New", was=read)
    assert library.path("Spiders/Notes")[-1].report == "Newer." and library.size() == 2


def test_a_rename_and_a_move_are_one_step(library):
    library.edit("Spiders/Senses", title="Insects")
    library.edit("Spiders/Insects", title="Field notes", into="/")  # Its old title is taken there,
    library.edit("Field notes", title="Insects", into="Spiders")  # and its new one here.
    assert outline(library.walk("Spiders")) == ["Field notes", "Insects", " Eight eyes"]


@pytest.mark.parametrize("seed", range(5))
def test_removals_undone_in_reverse_leave_all_as_it_was(library, seed):
    draw = random.Random(seed)
    for number in range(12):
        library.add(f"{HOME}/{number}", into="/".join(draw.choices("ab", k=draw.randrange(4))), image=PNG)
    earlier = []
    while walked := library.walk():
        earlier.append((walked, library.remove(draw.choice(walked)[1].id, recursive=True)))
    assert [removal.size for removal in library.trash()] == [size for _, size in reversed(earlier)]
    for walked, _ in reversed(earlier):
        library.restore()
        assert library.walk() == walked
    assert library.trash() == []


def test_an_entry_is_restored_though_its_place_is_gone_or_taken(library):
    spiders, senses, eyes = library.path("Spiders/Senses/Eight eyes")
    library.remove(eyes.id)
    library.remove(senses.id)
    library.edit(spiders.id, title="Arachnids")
    assert [(removal.entry, removal.path) for removal in library.trash()] == [
        (senses, ["Spiders"]),
        (eyes, ["Spiders", "Senses"]),
    ]
    library.restore(eyes.id)
    library.restore(senses.id)
    assert outline(library.walk("Arachnids")) == ["Senses (restored)", "Field notes", "Senses", " Eight eyes"]


def test_emptying_the_trash_leaves_nothing_in_the_file(library, out):
    assert (library.trash(), library.empty_trash()) == ([], 0)
    library.remove("Spiders", recursive=True)
    assert library.empty_trash() == 4
    assert b"Portia" not in (out / "library.sqlite").read_bytes()


def test_the_commands_lose_nothing(library, out, tmp_path):
    before = library.walk()
    refused = invoke("library", "add", out, f"{HOME}/eyes#front", "--in", "Spiders/Senses", "--author", "Bob")
    assert refused.returncode == 2 and f"library edit {out} 3" in refused.stderr
    (tmp_path / "empty.txt").touch()
    assert "no text in" in invoke("library", "edit", out, 3, "--report-file", tmp_path / "empty.txt").stderr
    assert "library restore" in invoke("library", "remove", out, "Spiders", "-r").stderr
    assert "Spiders/  (4 entries, from /," in invoke("library", "trash", out).stdout
    assert "Spiders/" in invoke("library", "restore", out).stdout
    assert library.walk() == before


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
        (lambda library: library.edit("Spiders", title="New", into="Spiders/Senses/New"), "into itself"),
        (lambda library: library.edit("Spiders/Senses", title="Insects", into="/"), "already a collection"),
        (lambda library: library.restore(), "trash is empty"),
        (lambda library: library.restore(1), "does not list an entry 1"),
        (lambda library: library.add(title="T", kind="pointer"), "which has a URL"),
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
