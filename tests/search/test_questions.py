"""Partial matches, questions, and the section that a hit names."""

import json

import pytest

from tests.commands import invoke
from tests.extract.test_comments import blog, comment
from tests.search.folders import HOME, found, load, page, record
from tests.server import prose

GUIDE = f"""<html lang=en><title>Guide</title><main><h1>Guide</h1>
<p>See Weaving silk below. {prose(1, 60)}
<h2 id=hunt>Hunting</h2><p>{prose(2, 60)}
<section id=night><h3>At night</h3><p>{prose(3, 60)} Moths are the usual prey.</section>
<h2 id=silk>Weaving silk</h2><p>{prose(4, 60)}</main>"""
PAGES = {
    "/all": page("Notes", f"{prose(5, 100)} A backup of the database is made weekly."),
    "/some": page("Backup", "Backup the backup, and backup the backup weekly."),
    "/far": page("Index", f"The database. {prose(6, 700)} The backup. {prose(7, 700)} Restore."),
    "/faq": page("FAQ", "How do I ask? How do I know? How do I leave the room?"),
    "/restore": page("Restoring", "Restore the backup into an empty database."),
    "/guide": GUIDE,
    "/blog": blog(comment(1, "Bo", "Mine is a portia.")),
} | {f"/{number}": page(f"Filler {number}", "The end.") for number in range(10)}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return load(tmp_path_factory.mktemp("questions") / "crawl", *(record(*pair) for pair in PAGES.items()))


def marks(site, query, **options):
    """The paths of the hits, with ~ after a partial one."""
    return [hit.url.removeprefix(HOME) + "~" * hit.partial for hit in site.search(query, **options)]


def test_pages_with_every_word_come_first_and_then_the_best_of_the_others(site):
    hits = site.search("weekly backup database")
    assert marks(site, "weekly backup database")[:2] == ["/all", "/some~"] and hits.total == len(hits) == 4
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert [site.search("weekly backup database", limit=1, offset=n)[0] for n in range(4)] == hits
    assert site.trend("weekly backup database")[-1].hits == 1


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("the room", "/faq"),
        ("room unheardof", "/faq~"),
        ("room AND unheardof", ""),
        ('room "unheardof"', ""),
        ("room unheard*", ""),
        ('"empty database" weekly', "/restore~"),
        ("weekly database -made", "/far~ /restore~ /some~"),
        ("weekly database title:backup", "/some~"),
        ("weekly room site:a.example/faq", "/faq~"),
        ("room OR empty unheardof", "/faq~ /restore~"),
    ],
)
def test_a_partial_match_has_a_telling_word_and_obeys_phrases_and_operators(site, query, expected):
    assert sorted(marks(site, query)) == expected.split()


@pytest.mark.parametrize("question", ["How do I restore a database backup?", "how do i restore the database's backup"])
def test_a_question_needs_only_its_subject_but_in_one_passage(site, question):
    hits = marks(site, question.replace("'s", ""))
    assert hits[0] == "/restore" and "/far~" in hits and "/faq~" not in hits
    assert found(site, question)[0] == "/restore"
    assert "/far" in marks(site, "restore database backup")
    assert marks(site, "How do I?") == ["/faq"]


def test_a_page_that_has_the_question_as_its_title_comes_first(out):
    site = load(
        out, record("/a", page("Silk", "Silk, silk and silk.")), record("/b", page("What is silk?", "A fibre."))
    )
    assert found(site, "what is silk?") == ["/b", "/a"]


def test_an_earlier_version_with_every_word_is_not_hidden_by_a_later_one_with_some(out):
    site = load(out, record("/", page("A", "heron pond"), "2020"), record("/", page("A", "heron"), "2021"))
    (hit,) = site.search("heron pond", since="2019")
    assert hit.until and not hit.partial and marks(site, "heron pond") == ["/~"]


@pytest.mark.parametrize(
    ("query", "section", "anchor"),
    [
        ("moths", "At night", "/guide#night"),
        ("what is the usual prey?", "At night", "/guide#night"),
        ("weave silk", "Weaving silk", "/guide#silk"),
        ("title:guide", "Guide", "/guide"),
        ("portia", "Comments", "/blog"),
    ],
)
def test_a_hit_names_its_section(site, query, section, anchor):
    hit = site.search(query)[0]
    assert (hit.section, hit.anchor) == (section, HOME + anchor)


def test_the_command_shows_both(site):
    result = invoke("search", site.path, "moths unheardof")
    assert f"Guide › At night\n  {HOME}/guide#night  (2020-01-01, partial match)" in result.stdout
    assert "With every word: 0." in result.stderr
    assert json.loads(invoke("search", site.path, "moths unheardof", "--json").stdout)["partial"] is True
    assert not invoke("search", site.path, "moths unheardof", "--no-partial").stdout
