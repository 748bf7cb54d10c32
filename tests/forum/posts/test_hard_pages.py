"""Ways of real forum software that are easily misread."""

from dataclasses import replace

import pytest

from tests.forum.posts.engines import ENGINES
from tests.forum.posts.forums import AUTHORS, TITLE, messages, read
from tests.forum.posts.test_pages import page, post, rows, second_post
from tests.server import prose


def bylines(thread):
    return [(found.author, found.posted_at) for found in thread.posts]


@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_hidden_copy_of_a_post_and_a_dialog_are_not_read(count):
    posts = "".join(
        f"""<div class="item" id="c{n}"><a class="author" href="/{AUTHORS[n]}">{AUTHORS[n]}</a> {n + 1} May 2024, 10:00
        <div class="ui comment-body"><div class="markup"><p>{prose(n)}</p></div>
        <div class="source-content u-hidden">**{prose(n)}**</div></div></div>"""
        for n in range(count)
    )
    dialog = (
        f'<div class="modal" id="m1"><b>Block a user</b><div class="ui comment-body">{prose("ban", 60)}</div></div>'
    )
    assert [found.text for found in read(page(posts + dialog)).posts] == [prose(n) for n in range(count)]


def test_a_link_with_each_posts_serial_number_heads_no_list():
    entry = """<tr><th><a href="/message2{n}">message2{n} (view)</a><th>Author: {author}<th>Date: {date}</tr>
        <tr><td class="content"><pre>{text}</pre></tr>"""
    assert len(read(page(f"<table>{rows(entry)}</table>")).posts) == 6


@pytest.mark.parametrize("wrap", [" ", "\n"])
def test_the_line_that_introduces_a_quote_in_mail_is_no_byline(wrap):
    mail = f"""<b>Ole</b> <a href="mailto:list@example.org">ole at example.org</a><br><i>4 May 2024, 11:00</i><hr><pre>
On Fri, May 3, 2024 at 9:12 AM Ann &lt;<a href="/info">ann at example.org</a>&gt;{wrap}wrote:

&gt; Why?\n\n{prose(1)}"""
    thread = read(page(mail), "https://example.org/lists/bread/7.html")
    assert bylines(thread) == [("Ole", "2024-05-04T11:00:00Z")] and thread.posts[0].text == prose(1)


def test_a_mail_is_what_follows_its_headers_however_long_the_instructions_below():
    mail = f"""<pre>From: Ole &lt;ole@example.org&gt;\nTo: list@example.org\nSubject: {TITLE}
Date: Sat, 4 May 2024 11:00:00 +0000\n\n{prose(1, 20)}</pre><hr><pre id="help">{prose(2, 60)}</pre>"""
    assert [found.text for found in read(page(mail)).posts] == [prose(1, 20)]


def test_a_sender_who_shares_a_line_with_the_date():
    mail = '<pre>From: {author} @ {date} (<a href="/{n}/raw">raw</a>)\n  To: list\n\n{text}</pre><hr>'
    assert [found.author for found in read(page(rows(mail, 3))).posts] == AUTHORS[1:4]


def test_a_button_about_the_author_is_not_the_author():
    button = '</div><div class="author_buttons"><a href="/search?uid=1">Find</a>'
    assert read(page(post(1, prose(1) + button))).posts[0].author == AUTHORS[1]


def test_the_only_time_may_be_called_updated():
    html = post(1, prose(1)).replace("<span>", '<span class="updated">')
    assert bylines(read(page(html))) == [(AUTHORS[1], "2024-05-02T10:00:00Z")]


@pytest.mark.parametrize("language", ["ru", "pl", "tr", "el", "pt"])
def test_months_in_a_language_that_neither_the_page_nor_its_posts_declare(language):
    written = messages(4)
    engine = replace(ENGINES["panels"], language=language, date="d MMMM y, HH:mm")
    thread = read(engine.html(written).replace(f'lang="{language}"', ""), engine.url)
    assert bylines(thread) == [(message.author, f"{message.at:%Y-%m-%dT%H:%M:%SZ}") for message in written]


@pytest.mark.parametrize(
    "note", ["本帖最后由 Ann 于 2024-12-1 15:01 编辑", "Geändert von Ann (01.12.2024 um 15:01 Uhr)"]
)
def test_a_note_of_editing_in_another_language(note):
    assert second_post(f"<i>{note}</i><br><br>{prose(2)}").text == prose(2)


def test_a_single_comment_inside_the_box_of_an_answer():
    comment = f"""<div class="comment"><div class="comment-body">{prose("aside", 12)}</div>
        <a href="/user/7">{AUTHORS[7]}</a> 9 May 2024, 10:00</div>"""
    answers = [post(n, prose(n, 60)) for n in (1, 2, 3)]
    answers[1] = answers[1].removesuffix("</div>") + comment + "</div>"
    assert [found.author for found in read(page("".join(answers))).posts] == [AUTHORS[n] for n in (1, 2, 7, 3)]


def test_a_link_to_the_next_ticket_is_no_permalink():
    html = post(1, prose(1)).replace("<span>", '<a title="#8" href="/issues/8">Next</a> <span>')
    assert read(page(html), "https://example.org/issues/7").posts[0].permalink == "https://example.org/issues/7#p1"


def test_a_title_that_only_the_breadcrumbs_show():
    html = f"<title>{TITLE} - Topic - Crumb Club</title><ol><li>{TITLE}</ol>{post(1, prose(1))}{post(2, prose(2))}"
    assert read(html).title == TITLE


BOARD = """<div class="row"><a href="/b/{n}">Board{n}</a><div class="description">{text}</div>
    <div class="last-post">by <a href="/user/{n}">{author}</a> <span>{date}</span></div></div>"""
MONTH = """<ul><li><b>Messages sorted by:</b> <a href="s.html">[ subject ]</a></ul>
    <p><b>Starting:</b> <i>Wed May 1 06:35:00 UTC 2024</i><p><ul>{}</ul>"""
NO_THREADS = {
    "boards with one-word names": ("/forum/", rows(BOARD)),
    "a month of mail": ("/list/thread.html", MONTH.format(rows('<li><a href="{n}.html">{title}</a> <i>{author}</i>'))),
    "a member's wall": ("/forum/members/ivo.12/", "<h1>ivo</h1>" + post(1, prose(1)) + post(2, prose(2))),
}


@pytest.mark.parametrize("name", NO_THREADS)
def test_pages_that_look_like_threads(name):
    path, content = NO_THREADS[name]
    assert read(content, f"https://example.org{path}").posts == []
