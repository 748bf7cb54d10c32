import shutil
from contextlib import closing
from dataclasses import replace

import pytest

import salticid
from salticid import features
from salticid.forum import tables
from salticid.store.reader import Reader
from tests.forum.posts.engines import ENGINES, MAIL_PAGES
from tests.forum.posts.forums import BOARD, TITLE, messages
from tests.server import prose

PANELS = ENGINES["panels"]


@pytest.fixture
def table(serve, tmp_path):
    """Crawls these pages, in this order, into a new folder, and gives its `posts`."""
    site = serve({})

    def rows(pages):
        site.routes = pages
        shutil.rmtree(folder := tmp_path / "crawl", ignore_errors=True)
        salticid.crawl([site.origin + path for path in pages], folder, delay=0, per_host=1, max_depth=0, render="never")
        return read_table(folder)

    return rows


def read_table(folder):
    with closing(Reader(folder)) as reader:
        return list(tables.rows(reader, None))


def texts(items):
    return [item.text for item in items]


@pytest.mark.parametrize("name", ["panels", "generated class names", "loose text, in Russian", "bug tracker"])
def test_each_post_once_and_in_order_whatever_pages_show_it(table, name):
    engine = ENGINES[name]
    thread = messages(9, language=engine.language)
    rows = table(
        {
            "/topic/7?page=2": engine.html([thread[0], *thread[5:]]),
            "/topic/7": engine.html(thread[:5]),
            "/topic/7?sort=newest": engine.html(thread[:3:-1]),
            "/topic/post/3": engine.html(thread[2:3]),
        }
    )
    assert texts(rows) == texts(thread)
    assert [row.position for row in rows] == list(range(1, 10))
    assert len({row.id for row in rows}) == 9
    assert all(row.thread_url.endswith("/topic/7") and row.thread_title == TITLE for row in rows)
    assert tuple(rows[0]) == tuple(features.tables()["posts"].fields)


def test_pages_with_unknown_addresses_are_joined_by_their_pager(table):
    thread, pager = messages(6), '<a href="/s/xa">1</a> <a href="/s/qb">2</a>'
    rows = table({"/s/qb": PANELS.html(thread[3:], pager=pager), "/s/xa": PANELS.html(thread[:3], pager=pager)})
    assert [(row.position, row.board, row.thread_url[-5:]) for row in rows] == [
        (n, BOARD, "/s/xa") for n in range(1, 7)
    ]


def test_threads_with_one_title_stay_apart(table):
    rows = table({f"/topic/{n}": ENGINES["bug tracker"].html(messages(3, n)) for n in (1, 2)})
    assert [row.position for row in rows] == [1, 2, 3, 1, 2, 3]
    assert len({row.id for row in rows}) == 6


@pytest.mark.parametrize("name", ["panels", "generated class names", "bug tracker"])
def test_ids_outlast_edits_and_replies(table, name):
    engine, thread = ENGINES[name], messages(5)
    before = table({"/topic/7": engine.html(thread[:4])})
    thread[2].paragraphs = ["On second thoughts, no."]
    after = table({"/topic/7?sort=new": engine.html(thread)})
    assert [row.id for row in after[:4]] == [row.id for row in before]
    assert after[2].text == "On second thoughts, no."


def test_a_post_is_as_last_seen(table):
    thread = messages(4)
    old = PANELS.html(thread[:3])
    thread[1].paragraphs = ["On second thoughts, no."]
    assert texts(table({"/topic/a1": old, "/topic/b2": PANELS.html(thread)})) == texts(thread)


def test_parents_are_ids(table):
    thread = messages(8)
    rows = table({"/topic/7": ENGINES["custom elements"].html(thread)})
    assert [row.parent for row in rows] == [
        message.parent and rows[thread.index(message.parent)].id for message in thread
    ]


def test_a_members_page_adds_nothing(table):
    first, second = messages(4, 1), messages(4, 2)
    first[1].author = second[2].author = "ivo"
    pages = {"/topic/1": PANELS.html(first), "/topic/2": PANELS.html(second, "Rye")}
    rows = table(pages | {"/forum/who/ivo": PANELS.html([first[1], second[2]], "All that ivo wrote")})
    assert [row.thread_title for row in rows] == [TITLE] * 4 + ["Rye"] * 4


def test_no_post_is_lost_when_pages_with_different_titles_overlap(table):
    thread = messages(3)
    pairs = {"Rye": thread[:2], "Spelt": thread[1:], "Oats": thread[::2]}
    rows = table({f"/topic/{title}": PANELS.html(pair, title) for title, pair in pairs.items()})
    assert sorted(texts(rows)) == sorted(texts(thread))


NOTICE = "This is an automatic message about the nightly build, which has ended with this result:"


@pytest.mark.parametrize("name", ["panels", "generated class names", "rows with no classes", "bug tracker"])
@pytest.mark.parametrize("title", ["Build {}", "One title for all"])
@pytest.mark.parametrize("count", [1, 3])
def test_posts_that_begin_alike_in_one_minute_are_all_kept(table, tmp_path, name, title, count):
    threads = [messages(3, seed) for seed in range(3)]
    for number, thread in enumerate(threads):
        for message, model in zip(thread[:count], threads[0], strict=False):
            message.at, message.author = model.at, model.author
            message.paragraphs = [f"{NOTICE} zq{number}x{message.number} errors."]
    rows = table({f"/topic/{n}": ENGINES[name].html(thread, title.format(n)) for n, thread in enumerate(threads)})
    assert sorted(texts(rows)) == sorted(message.text for thread in threads for message in thread)
    assert len({row.thread_url for row in rows}) == 3
    assert len(salticid.open(tmp_path / "crawl").search("nightly", kind="post", limit=20)) >= 3


@pytest.mark.parametrize("name", ["panels", "generated class names", "rows with no classes"])
def test_the_same_words_in_two_threads_are_two_posts(table, name):
    first, second = messages(2, 1), messages(2, 2)
    second[0].at, second[0].author, second[0].paragraphs = first[0].at, first[0].author, first[0].paragraphs
    rows = table({"/topic/1": ENGINES[name].html(first), "/topic/2": ENGINES[name].html(second, "Rye")})
    assert sorted(texts(rows)) == sorted(texts(first + second))


def test_a_members_page_keeps_the_posts_that_no_other_page_has(table):
    first, second, unseen = (messages(4, seed) for seed in (1, 2, 3))
    first[1].author = second[2].author = unseen[0].author = "ivo"
    excerpt = replace(first[0], paragraphs=[first[0].paragraphs[0][:70] + "…"])
    pages = {"/topic/1": PANELS.html(first), "/topic/2": PANELS.html(second, "Rye")}
    rows = table(pages | {"/forum/who/ivo": PANELS.html([excerpt, first[1], second[2], unseen[0]], "What ivo wrote")})
    assert texts(rows) == texts([*first, *second, unseen[0]])


def test_two_posts_in_one_minute_on_either_side_of_a_page_break(table):
    engine, thread = ENGINES["rows with no classes"], messages(6)
    engine = replace(engine, post=engine.post.replace("{id}", ""))
    thread[3].at, thread[3].author = thread[2].at, thread[2].author
    rows = table({"/topic/7": engine.html(thread[:3]), "/topic/7?page=2": engine.html(thread[3:])})
    assert texts(rows) == texts(thread)


def test_other_threads_show_the_layout_and_the_order_of_day_and_month(table):
    engine = replace(ENGINES["generated class names"], date="dd/MM/y HH:mm")
    engine = replace(engine, post=engine.post.replace('title="{iso}">a while back', ">{date}"))
    long, (lone,) = messages(30), messages(1, 5)
    lone.at = lone.at.replace(month=4, day=3)
    assert table({"/x/2": engine.html([lone], "Rye")}) == []
    rows = table({"/x/2": engine.html([lone], "Rye"), "/x/1": engine.html(long)})
    assert (rows[0].text, rows[0].posted_at[:10]) == (lone.text, "2024-04-03")


def test_what_ends_all_of_an_authors_posts_is_a_signature(table):
    threads = [messages(3, seed) for seed in range(3)]
    expected = [message.text for thread in threads for message in thread]
    for thread in threads:
        thread[0].author, thread[1].author, thread[2].author = "ivo", "Zoë", "quill77"
        thread[1].paragraphs = [*thread[1].paragraphs, "Greetings from the old mill by the river"]
    rows = table({f"/topic/{n}": PANELS.html(thread, prose(n, 4)) for n, thread in enumerate(threads)})
    assert texts(rows) == expected
    assert not any("Greetings" in row.markdown for row in rows)


def test_messages_that_link_to_each_other_by_subject_are_a_thread(table):
    engine, thread = MAIL_PAGES["a list of headers"], messages(3)
    engine = replace(engine, post=engine.post.replace("Something else altogether", TITLE))
    rows = table({f"/list/msg{message.serial}.html": engine.html([message]) for message in reversed(thread)})
    assert [(row.position, row.text) for row in rows] == list(enumerate(texts(thread), 1))
    assert {row.thread_url for row in rows} == {rows[0].url}


def test_the_cache_is_used_and_may_be_damaged(table, tmp_path, monkeypatch):
    rows = table({"/topic/7": PANELS.html(messages(3))})
    with monkeypatch.context() as patch:
        patch.delattr("salticid.forum.posts.read")
        assert read_table(tmp_path / "crawl") == rows
    (tmp_path / "crawl/index/posts.sqlite").write_bytes(b"not a database" * 100)
    assert read_table(tmp_path / "crawl") == rows != []


@pytest.mark.parametrize(
    "header", ["<li><b>In reply to:</b> {parent}</li>", "<li><b>References</b>:<ul><li>{first}<li>{parent}</ul></li>"]
)
def test_a_message_names_the_one_that_it_answers(table, header):
    engine, thread = MAIL_PAGES["a list of headers"], messages(6)

    def link(message):
        return f'<a href="msg{message.serial}.html">Earlier</a>'

    def html(message):
        line = header.format(first=link(thread[0]), parent=link(message.parent)) if message.parent else ""
        return engine.html([message]).replace("<li>Prev by Date", line + "<li>Prev by Date")

    rows = table({f"/list/msg{message.serial}.html": html(message) for message in thread})
    assert [row.parent for row in rows] == [
        message.parent and rows[thread.index(message.parent)].id for message in thread
    ]


def test_a_view_for_printing_adds_nothing_and_names_no_thread(table):
    threads = [messages(3, seed) for seed in range(24)]
    pages = {f"/topic/{n}": PANELS.html(thread[: 2 + bool(n)], prose(n, 4)) for n, thread in enumerate(threads)}
    rows = table(pages | {"/forum/print/0": ENGINES["rows with no classes"].html(threads[0], "Crumb Club")})
    assert [row.thread_title for row in rows if row.text in texts(threads[0][:2])] == [prose(0, 4)] * 2


def test_a_pager_joins_pages_though_its_links_carry_a_session(table):
    thread, pager = messages(6), f'<a href="/s?PHPSESSID={"a1" * 16}&t=7.0">1</a>'
    rows = table({"/s?t=7.0": PANELS.html(thread[:3]), "/s?t=7.3": PANELS.html(thread[3:], pager=pager)})
    assert [row.position for row in rows] == [1, 2, 3, 4, 5, 6]
