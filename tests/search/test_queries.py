import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.search.folders import HOME, found, load, page, record

PAGES = {
    "/pool": page("Connection pools", "A connection pool keeps sockets open. Use pg_dump first."),
    "/swim": page("Swimming", "The pool has no connection with the well-known lido AND nothing else."),
    "/cpp": page("Languages", "Written in C++ and C#."),
    "/c": page("Vitamins", "Vitamin C is known well."),
    "/docs/caf%C3%A9": page("Café", "Les crêpes sont mangées à la crèmerie.", lang="fr"),
    "/de": page("Wohnen", "Die Häuser an der Straße.", lang="de"),
    "/ru": page("Полка", "Новые книги на полке.", lang="ru"),
    "/zh": page("数据库", "如何配置连接池的大小。Connected clients", lang="zh"),
    "/ja": page("案内", "東京都のガイドブックです。", lang="ja"),
    "/": page("Home", "Welcome.", {"/swim": "lido hours", "/pool": "database tuning"}),
    "http://www.b.example:8080/docs/x": page("Elsewhere", "Welcome, sockets."),
}
B = "http://www.b.example:8080/docs/x"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return load(tmp_path_factory.mktemp("queries") / "crawl", *(record(*pair) for pair in PAGES.items()))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("connection POOL", "/pool /swim"),
        ("connection AND pool", "/pool /swim"),
        ('"connection pool"', "/pool"),
        ("“connection pool”", "/pool"),
        ('"pool connection"', ""),
        ('"connection pool', "/pool /swim"),
        ("pool -lido", "/pool"),
        ('pool -"well known"', "/pool"),
        ("pool -title:swimming", "/pool"),
        ("vitamin OR lido", "/c /swim"),
        ("(vitamin OR lido) pool", "/swim"),
        ("vitamin or lido", ""),
        ("connecti*", "/pool /swim"),
        ('"connection po*"', "/pool"),
        ("pg_du*", "/pool"),
        ("title:pool", "/pool"),
        ('title:"connection pools"', "/pool"),
        ("anchor:lido", "/swim"),
        ("anchor:pool", ""),
        ("tuning sockets", "/pool"),
        ('"hours database"', ""),
        ("url:docs", f"/docs/caf%C3%A9 {B}"),
        ("url:docs/café", "/docs/caf%C3%A9"),
        (f"{HOME}/cpp", "/cpp"),
        ("welcome site:b.example", B),
        ("welcome site:https://WWW.b.example:8080/docs", B),
        ("welcome site:b.example:81", ""),
        ("welcome site:w.b.example", ""),
        ("welcome -site:b.example", "/"),
        ("site:a.example/d", "/de /docs/caf%C3%A9"),
        ("c++", "/cpp"),
        ("C#", "/cpp"),
        ("c", "/c"),
        ("well-known", "/swim"),
        ("AND", "/cpp /swim"),
        ("connecting", "/pool /swim /zh"),
        ('"connected"', "/zh"),
        ("cafe CREPE", "/docs/caf%C3%A9"),
        ("manger", "/docs/caf%C3%A9"),
        ("haus strasse", "/de"),
        ("книга", "/ru"),
        ("连接池", "/zh"),
        ("池", "/zh"),
        ("池连", ""),
        ("東京 ｶﾞｲﾄﾞ", "/ja"),
        ('"', ""),
        ("", ""),
        ("* - title: OR", ""),
    ],
)
def test_what_a_query_finds(site, query, expected):
    assert sorted(found(site, query, partial=False)) == expected.split()
    complete = [hit for hit in site.search(query) if not hit.partial]
    assert complete == site.search(query, partial=False) == site.search(query)[: len(complete)]


@settings(max_examples=150)
@given(st.lists(st.text(max_size=4) | st.sampled_from([*'"*-() \ud800\0', "OR", "AND", "site:", "url:", "pool", "池"])))
def test_nothing_is_a_syntax_error(site, pieces):
    hits = site.search("".join(pieces), limit=None)
    assert hits.total == len(hits) == len({hit.url for hit in hits})


def test_the_end_of_a_very_long_query_is_ignored(site):
    assert found(site, "lido " * 5000 + "vitamin") == ["/swim"]


@pytest.mark.parametrize(
    ("query", "marked"),
    [("socket open", ["sockets", "open"]), ("creme*", ["crèmerie"]), ("连接池", ["连接池"]), ("pg_dump", ["pg_dump"])],
)
def test_a_snippet_marks_the_words(site, query, marked):
    (hit,) = site.search(query, partial=False)
    assert [hit.snippet[start:end] for start, end in hit.snippet_marks] == marked


def test_a_snippet_is_the_passage_with_the_most_of_the_query(out):
    filler = "Nothing much about a zebrawood table here. " * 400
    text = f"A zebra alone. {filler} So it is. The zebra jumps &lt;far&gt; today. {filler} It jumps."
    (hit,) = load(out, record("/", page("Long", text))).search("zebra jump")
    assert hit.snippet.startswith("The zebra jumps <far> today.")
    assert hit.snippet.endswith("…") and len(hit.snippet) < 230


def test_pages_of_hits_neither_overlap_nor_leave_gaps(site):
    everything = found(site, "-nonsense", limit=None)
    assert len(everything) == len(PAGES) == site.search("-nonsense", limit=0).total
    assert [path for start in range(0, 12, 3) for path in found(site, "-nonsense", limit=3, offset=start)] == everything
