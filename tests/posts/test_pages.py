import json
import time

import pytest

from benchmarks import posts as benchmark
from tests.posts.engines import ENGINES
from tests.posts.forums import AUTHORS, TITLE, messages, read
from tests.server import prose
from tests.shared import shared


def post(number, body, date=None):
    return f"""<div class="post" id="p{number}"><a href="/user/{number}">{AUTHORS[number % 8]}</a>
        <span>{date or f"{number % 28 + 1} May 2024, 10:00"}</span><div class="post-body">{body}</div></div>"""


def page(content, head=""):
    return f"<title>{TITLE}</title>{head}<h1>{TITLE}</h1>{content}"


def second_post(body):
    return read(page(post(1, prose(1)) + post(2, body) + post(3, prose(3)))).posts[1]


def json_ld(**thing):
    return f'<script type="application/ld+json">{json.dumps(thing)}</script>'


def rows(template, count=6):
    return "".join(
        template.format(n=n, title=prose(n, 5), text=prose(-n, 25), author=AUTHORS[n], date=f"{n} May 2024, 10:00")
        for n in range(1, count + 1)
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


HARD = {
    "many posts": lambda n: "".join(post(k, f"Reply number {k} is here.") for k in range(n)),
    "many loose posts": lambda n: "".join(f"<b>m{k}</b> 3 May 2024, 10:00<br>Reply number {k}.<hr>" for k in range(n)),
    "a chain of replies": lambda n: "".join(f"<div>{post(k, prose(k, 6))}" for k in range(n // 2)),
    "deep quotes": lambda n: post(1, '<div class="quote">word ' * n) + post(2, prose(2)),
    "one line of names and dates": lambda n: '<a href="/user/1">Ann</a> <time title="3 May 2024">then</time> ' * 3 * n,
    "a class each": lambda n: "".join(f'<div class="{prose(k, 3)}">{prose(k, 9)}</div>3 May 2024' for k in range(n)),
    "long mail": lambda n: "<p>From: Ann<p>Date: 3 May 2024<pre>" + "> > quoted\nown words\n\n" * 3 * n,
    "many headings": lambda n: f"<h2>{TITLE}</h2><p>by Ann on 3 May 2024</p><pre>x</pre>" * n,
    "long attributes": lambda n: (
        post(1, f'<a href="{"1" * 300 * n}" id="{"a" * 300 * n}">x</a>') + post(2, "1 " * 99 * n)
    ),
}


@pytest.mark.parametrize("name", HARD)
def test_time_is_near_linear(name):
    def seconds(size):
        html, started = page(HARD[name](size)), time.process_time()
        read(html)
        return time.process_time() - started

    small = min(seconds(200), seconds(200))
    assert seconds(1600) < 24 * max(small, 0.02)


def test_quality_on_real_forums():
    score = benchmark.score(benchmark.forum_samples(shared("data/extract-wcxb")))
    assert score.recall >= 0.85
    assert score.precision >= 0.9
