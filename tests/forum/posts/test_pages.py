import json
import sys
from itertools import count

import pytest

from benchmarks import posts as benchmark
from tests.forum.posts.engines import ENGINES
from tests.forum.posts.forums import AUTHORS, messages, read
from tests.forum.posts.pages import GROWING, page, post
from tests.server import prose
from tests.shared import shared


def second_post(body):
    return read(page(post(1, prose(1)) + post(2, body) + post(3, prose(3)))).posts[1]


def json_ld(**thing):
    return f'<script type="application/ld+json">{json.dumps(thing)}</script>'


def rows(template, last=6):
    return "".join(
        template.format(n=n, title=prose(n, 5), text=prose(-n, 25), author=AUTHORS[n], date=f"{n} May 2024, 10:00")
        for n in range(1, last + 1)
    )


@pytest.mark.parametrize(
    ("body", "text", "markdown"),
    [
        ('See <a href="/x">this</a>, <b>now</b>.', "See this, now.", "See [this](https://example.org/x), **now**."),
        (
            "<p>Try:</p><pre><code>&gt; run\n-- \nok</code></pre>",
            "Try:\n\n> run\n--\nok",
            "Try:\n\n```\n> run\n-- \nok\n```",
        ),
        (
            "<p>The manual is clear:</p><blockquote>No.</blockquote>",
            "The manual is clear:",
            "The manual is clear:\n\n> No.",
        ),
        ("<blockquote><blockquote>A</blockquote>B</blockquote>C", "C", "> > A\n>\n> B\n\nC"),
        ('<aside class="quote"><div>Ann:</div><blockquote>A</blockquote></aside>B', "B", "> Ann:\n>\n> A\n\nB"),
        ("&gt;&gt; A<br>&gt; B<br>C", "C", "> > A\n>\n> B\n\nC"),
        ("Yes.<br>-- <br>Ann, baker", "Yes.", "Yes."),
        ('Yes.<div class="sig">Ann</div><div class="buttons"><a href="/q">Quote</a></div>', "Yes.", "Yes."),
        ("<p>Yes.</p><p>Last edited by Ann on 3 May 2024, 11:00</p>", "Yes.", "Yes."),
        ('Look <div class="spoiler"><div style="display:none">He did it.</div></div>', "Look\n\nHe did it.", None),
        ('<img src="/a.png" alt="loaf">', "", "![loaf](https://example.org/a.png)"),
    ],
)
def test_bodies(body, text, markdown):
    found = second_post(body)
    assert found.text.replace(" \n", "\n") == text
    assert found.markdown == (markdown or text)


def test_anchor_number_and_permalink():
    engine, written = ENGINES["a table each"], messages(3)
    found = read(engine.html(written), engine.url).posts[2]
    assert (found.anchor, found.number) == (f"post{written[2].serial}", 3)
    assert found.permalink == f"{engine.url}#post{written[2].serial}"


def test_one_date_settles_the_order_of_day_and_month_for_its_page():
    thread = read(page(post(1, prose(1), "03/04/2024 10:00") + post(2, prose(2), "13/04/2024 10:00")))
    assert [found.posted_at for found in thread.posts] == ["2024-04-03T10:00:00Z", "2024-04-13T10:00:00Z"]


def test_dates_are_read_in_the_language_of_the_text_when_another_is_declared():
    engine = ENGINES["nested lists, in French"]
    written = messages(5, language="fr")
    thread = read(engine.html(written).replace('lang="fr"', 'lang="en"'), engine.url)
    assert thread.posts[0].posted_at == f"{written[0].at:%Y-%m-%dT%H:%M:%SZ}"


def test_comments_under_answers_are_their_replies():
    comment = (
        '<li class="comment"><span class="comment-text">{text}</span> <a href="/user/{n}">{author}</a> {date}</li>'
    )
    answers = (f"<div>{post(n, prose(n, 90))}<ul>{rows(comment, 2) if n == 2 else ''}</ul></div>" for n in (1, 2, 3))
    assert [found.parent for found in read(page("".join(answers))).posts] == [None, None, 1, 1, None]


def test_posts_that_only_json_ld_has():
    reply = {"text": "<p>Less <b>water</b>.</p>", "author": {"name": "Ole"}, "url": "/t/7#r2"}
    opening = {"@type": "DiscussionForumPosting", "text": "Why?", "author": "Ann", "datePublished": "2024-05-01T10:00Z"}
    first, second = read(page('<div id="app"></div>', json_ld(**opening, comment=[reply]))).posts
    assert (first.author, first.posted_at, first.text) == ("Ann", "2024-05-01T10:00:00Z", "Why?")
    assert (second.markdown, second.permalink) == ("Less **water**.", "https://example.org/t/7#r2")


TEASER = (
    '<div class="post"><h3><a href="/t/{n}">{title}</a></h3><a href="/user/{n}">{author}</a> {date}<p>{text}</p></div>'
)
BYLINE = '<p>By <a rel="author" href="/author/ann">Ann Lee</a>, 3 May 2024</p>'
ARTICLE = f'<article>{BYLINE}<div class="post-content"><p>{prose("article", 400)}</p></div></article>'
COMMENT = (
    '<div class="comment" id="c{n}"><b class="author">{author}</b> {date}<div class="comment-body">{text}</div></div>'
)
ROW = '<tr><td><a href="/t/{n}">{title}</a><td><a href="/user/{n}">{author}</a><td>{date}</tr>'
BOARD = '<div><a href="/b/{n}"><h2>Board{n}</h2></a><p>{text}<p>Last by <a href="/user/{n}">{author}</a> {date}</div>'
NO_THREADS = {
    "index": ("/forum/4", f"<table>{rows(ROW)}</table>"),
    "index with excerpts": ("/forum/4", rows(TEASER)),
    "index of one thread": ("/forum/4", rows(TEASER, 1)),
    "boards": ("/forum/", rows(BOARD)),
    "a member's posts": ("/forum/x/3", rows(TEASER.replace("{author}", "Ann"))),
    "profile": ("/forum/user/3", f'<a href="/user/3">Ann</a><p>Joined 3 May 2020</p><div>{prose(1)}</div>'),
    "login": ("/forum/login", "<p>It is now 3 May 2024, 10:00</p><form><label>Name</label><input></form>"),
    "article": ("/2024/05/bread", ARTICLE),
    "article with comments": ("/2024/05/bread", ARTICLE + rows(COMMENT)),
    "reviews": ("/shop/oven", rows(COMMENT.replace("comment", "review"))),
    "empty": ("/forum/7", ""),
}


@pytest.mark.parametrize("name", NO_THREADS)
def test_other_pages_have_no_posts(name):
    path, content = NO_THREADS[name]
    thread = read(page(content), f"https://example.org{path}")
    assert thread.posts == []
    assert thread.confidence < 0.5


def steps_to_read(html):
    """How many calls and lines of Python it takes. `benchmarks/posts.py` times these pages, for what runs in C."""
    steps = count()

    def trace(frame, event, argument):
        next(steps)
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        read(html)
    finally:
        sys.settrace(before)
    return next(steps)


@pytest.mark.parametrize("name", GROWING)
def test_work_is_near_linear(name):
    small, large = (page(GROWING[name](size)) for size in (25, 100))
    read(small), read(large)  # Fills the caches.
    assert steps_to_read(large) < 4.6 * steps_to_read(small)


def test_quality_on_real_forums():
    score = benchmark.score(benchmark.forum_samples(shared("data/extract-wcxb")))
    assert score.recall >= 0.85
    assert score.precision >= 0.9


@pytest.mark.parametrize("count", [1, 2, 6])
def test_a_blogs_listing_has_no_posts_however_short_its_titles(count):
    entry = """<article id=post-{n} class=post><h2><a href=/2024/mill-{n}/>Mill {author}</a></h2>
        <div class=entry-content><p>{text}</p></div>
        <footer><time datetime=2024-05-0{n}T10:00:00Z>{date}</time>
        <a class=author href=/u/{n}>{author}</a></footer></article>"""
    assert read(page(rows(entry, count))).posts == []
