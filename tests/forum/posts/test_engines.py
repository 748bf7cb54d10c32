import re
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from salticid.forum.posts import SiteFormat
from tests.forum.posts.engines import ENGINES, MAIL_PAGES
from tests.forum.posts.forums import BOARD, TITLE, messages, read


def assert_read(thread, written, has_parents=False):
    found = [(post.author, datetime.fromisoformat(post.posted_at), post.text) for post in thread.posts]
    assert found == [(message.author, message.at, message.text) for message in written]
    parents = [written.index(message.parent) if has_parents and message.parent else None for message in written]
    assert [post.parent for post in thread.posts] == parents


@pytest.mark.parametrize("count", [2, 3, 12])
@pytest.mark.parametrize("name", ENGINES)
def test_each_post_with_its_author_time_and_own_words(name, count):
    engine = ENGINES[name]
    written = messages(count, language=engine.language)
    thread = read(engine.html(written), engine.url)
    assert_read(thread, written, engine.has_parents)
    assert thread.title == TITLE
    assert thread.board == (BOARD if "{board}" in engine.page else None)


@pytest.mark.parametrize("name", ENGINES)
def test_a_long_thread_shows_how_to_read_one_with_no_replies(name):
    engine = ENGINES[name]
    habits = SiteFormat(read(engine.html(messages(6, 1, engine.language)), engine.url).layouts)
    written = messages(1, language=engine.language)
    assert_read(read(engine.html(written), engine.url, habits=habits), written)


@pytest.mark.parametrize("name", ENGINES)
def test_a_thread_with_no_replies_needs_no_other_page_if_its_address_says_forum(name):
    engine = ENGINES[name]
    written = messages(1, language=engine.language)
    assert_read(read(engine.html(written), "https://example.org/forum/7"), written)


@pytest.mark.parametrize("name", MAIL_PAGES)
def test_a_page_for_each_message(name):
    engine = MAIL_PAGES[name]
    reply = messages(2)[1]
    reply.quotes_parent = True
    thread = read(engine.html([reply]), engine.url)
    assert_read(thread, [reply])
    assert f"> {reply.parent.paragraphs[0]}" in thread.posts[0].markdown


@pytest.mark.parametrize("name", ENGINES)
def test_quotes_are_marked_in_markdown(name):
    engine = ENGINES[name]
    written = messages(4, language=engine.language)
    written[1].quotes_parent = True
    lines = read(engine.html(written), engine.url).posts[1].markdown.splitlines()
    assert any(line.startswith("> ") and written[0].paragraphs[0] in line for line in lines)
    assert lines[-1] == written[1].paragraphs[-1]


@settings(max_examples=60)
@given(st.sampled_from(list(ENGINES)), st.integers(4, 25), st.integers(0, 10**6))
def test_any_thread_on_any_engine(name, count, seed):
    engine = ENGINES[name]
    written = messages(count, seed, engine.language)
    assert_read(read(engine.html(written), engine.url), written, engine.has_parents)


@settings(max_examples=150)
@given(st.sampled_from([*ENGINES.values(), *MAIL_PAGES.values()]), st.randoms(use_true_random=False))
def test_a_damaged_page_gives_a_well_formed_thread(engine, rng):
    pieces = re.split("(?=<)", engine.html(messages(rng.randint(1, 5), language=engine.language)))
    for _ in range(rng.randint(1, 12)):
        place, source = rng.randrange(len(pieces) + 1), rng.randrange(len(pieces) + 1)
        pieces[place : place + rng.randint(0, 6)] = pieces[source : source + rng.randint(0, 6)]
    thread = read("".join(pieces), engine.url)
    assert bool(thread.posts) == (thread.confidence >= 0.5)
    assert all(
        post.markdown and (post.parent is None or post.parent < index) for index, post in enumerate(thread.posts)
    )
