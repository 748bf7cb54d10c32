"""Whole crawls of made-up forums: all posts, in few requests."""

import json
import re
import zlib

import pytest

import salticid
from salticid.forum.planner import routes
from tests.commands import invoke
from tests.conftest import start
from tests.forum.planner.forums import Forum, Post
from tests.forum.planner.others import Archive, Shop, Tracker
from tests.server import Reply, prose, redirect
from tests.waiting import PATIENCE, Gate, until

SMALL, TINY = (7, 0, 2, 2, 1), (3, 0, 1, 1, 0)  # Threads on each board. In a small forum, one list has two pages.
STARTS = {
    "entry": lambda forum: forum.entry,
    "portal": lambda forum: "/",
    "board": lambda forum: forum.board_url(forum.boards[0], 1),
    "thread": lambda forum: forum.thread_url(forum.threads[5]),
    "third page": lambda forum: forum.thread_url(forum.longest, 2),
}


def small():
    return Forum("keywords", "semantic", sizes=SMALL)


def tiny():
    return Forum("keywords", "semantic", sizes=TINY)


@pytest.mark.parametrize(
    ("style", "options", "begin"),
    [
        ("offsets table en window", {"session": "sid"}, "third page"),
        ("one-script foreign de steps", {"session": "visit"}, "thread"),
        ("slugs-in-queries semantic zh function", {"root": "/talk/"}, "portal"),
        ("keywords table hu onclick", {"latest": True}, "board"),
        ("letters foreign zh steps", {"nested": True}, "entry"),
        ("numbers semantic hu window", {"root": "/talk/"}, "thread"),
        ("slugs foreign en menu", {}, "entry"),
        ("flat semantic de more", {}, "third page"),
        ("hashes table hu more", {}, "thread"),
    ],
)
def test_any_page_leads_to_every_post_and_to_a_plan_that_wastes_nothing(trial, tmp_path, style, options, begin):
    addresses, *rest = style.split()
    forum = Forum(addresses.replace("-", " "), *rest, sizes=SMALL, **options)
    t = trial(forum)
    t.run(STARTS[begin](forum), forum=True)
    assert t.seen() == forum.tokens()
    assert len(t.asked) <= 1.3 * len(forum.useful()) + 25
    assert len(t.asked) == len(set(t.asked))
    assert json.loads(t.plan.read_text())["entry"] == [forum.entry]

    t.run(out=tmp_path / "planned", plan=t.plan)
    assert t.seen() == forum.tokens() and set(t.asked) <= forum.useful()


@pytest.mark.parametrize("make", [Archive, Tracker])
def test_archives_and_trackers(trial, make):
    t = trial(site := make())
    t.run(site.sample, forum=True)
    assert t.seen() == site.tokens() and len(t.asked) <= 1.3 * len(site.useful()) + 25
    t.run()
    assert t.asked and not t.seen()  # Only the lists.


def test_a_seed_whose_links_may_not_be_followed_leaves_the_folders_above_it(trial):
    t = trial(archive := Archive())
    t.server.routes[archive.sample] = '<meta name="robots" content="nofollow">' + archive.answer(archive.sample)
    t.run(archive.sample, forum=True)
    assert t.seen() == archive.tokens()


@pytest.mark.parametrize("form", ["{notice}<br>zq{id}x", "{notice}"])
def test_threads_that_share_their_longest_lines_are_still_news(trial, monkeypatch, form):
    forum, notice = Forum("keywords", "semantic"), prose("notice", 30)
    openings = {thread.posts[0].id for thread in forum.threads}

    def text(post):
        is_short = form == "{notice}" and post.id not in openings
        return f"Me too, zq{post.id}x" if is_short else form.format(notice=notice, id=post.id)

    monkeypatch.setattr(Post, "text", property(text))
    t = trial(forum)
    t.run(forum=True)
    assert t.seen() == set(re.findall(r"zq\d+x", " ".join(post.text for one in forum.threads for post in one.posts)))


def test_a_page_for_each_post_is_no_news_though_it_adds_a_line_of_its_own(trial):
    class WithPermalinks(Forum):
        def post_url(self, thread, post):
            return self.at(f"/message{post.id}", self.message, post)

        def message(self, post):
            entries = [(post.author, post.time, post.text), ("admin", "2025-01-01 09:00", f"Filed as {post.id}")]
            rows = (
                f'<div class="x"><b class="author">{who}</b> {at}<pre>{text}</pre></div>' for who, at, text in entries
            )
            return self.frame(f"Message {post.id}", None, "".join(rows))

    t = trial(forum := WithPermalinks("keywords", "semantic", sizes=SMALL))
    folder = t.run(forum=True)
    assert t.seen() == forum.tokens() and len(t.asked) <= 1.3 * len(forum.useful()) + 25
    assert sum("zq" in post.text for post in folder.posts()) == len(forum.tokens())


@pytest.mark.parametrize("style", ["offsets table en window", "hashes foreign zh steps"])
def test_a_second_run_fetches_the_indexes_and_what_has_changed(trial, style):
    t = trial(forum := Forum(*style.split(), sizes=SMALL))
    t.run(forum=True)
    indexes = {forum.entry} | {
        forum.board_url(board, page) for board in forum.boards for page in range(len(forum.lists(board)))
    }
    t.run()
    assert set(t.asked) == indexes  # Although every count of views has changed.

    old, short = forum.tokens(), min(forum.threads, key=lambda thread: len(thread.posts))
    for thread in [short, *[forum.longest] * 3]:  # The long one gains a page.
        forum.reply(thread)
    new = forum.start(forum.boards[1], 1)
    folder = t.run()
    threads = [(short, 0), (new, 0), (forum.longest, 6), (forum.longest, 7)]
    assert set(t.asked) == indexes | {forum.thread_url(*page) for page in threads}
    assert t.seen() >= forum.tokens() - old
    assert len({page.url for page in folder.pages()}) == folder.status().pages and folder.verify().ok


@pytest.mark.parametrize("has_etags", [False, True])
def test_refresh_runs_the_plan_again(trial, out, has_etags):
    t = trial(forum := small())
    forum.thread_row = lambda thread, row=forum.thread_row: re.sub(r"<dd>\d{4}<", "<", row(thread))  # No views.
    repeats = []

    def tagged(request):
        page = forum.answer(request.path)
        if not isinstance(page, str):
            return page
        tag = f'"{zlib.crc32(page.encode())}"'
        repeats.append(request.headers["If-None-Match"] == tag)
        return Reply("" if repeats[-1] else page, 304 if repeats[-1] else 200, {"ETag": tag})

    t.server.otherwise = tagged if has_etags else t.server.otherwise
    t.run(forum=True)
    first = len(t.asked)
    for options, most in [({}, 1.2 * first), ({"budget": 20}, 21), ({"all": True}, 2 * first)]:
        forum.reply(forum.threads[2])
        forum.start(forum.boards[3], 1)
        t.server.log.clear()
        salticid.refresh(out, **options)
        found = [token for post in salticid.open(out).posts() for token in re.findall(r"zq\d+x", post.text)]
        assert sorted(found) == sorted(forum.tokens()) and len(t.server.asked) <= most
    assert any(repeats) == has_etags


def test_plain_refreshes_come_upon_an_edited_post(trial, out):
    t = trial(forum := small())
    t.run(forum=True)
    token, sound = sorted(forum.tokens())[0], t.server.otherwise

    def edited(request):
        page = sound(request)
        return page.replace(token, "corrected") if isinstance(page, str) else page

    t.server.otherwise = edited
    for _ in range(3):
        salticid.refresh(out)
    assert any("corrected" in post.text for post in salticid.open(out).posts())


def test_a_crawl_that_is_killed_or_limited_goes_on_where_it_was(trial, out):
    t = trial(forum := small())
    assert t.run(forum=True, max_pages=6).status().pages == 6
    t.server.otherwise = gate = Gate(t.server.otherwise, after=14)
    process = start("crawl", "-o", out, "--max-pages", "none", "--timeout", PATIENCE)
    until(lambda: salticid.open(out).status().pages >= 18)
    process.kill()
    process.communicate()
    gate.open()
    asked = t.server.asked
    t.run()
    t.asked += asked
    assert t.seen() == forum.tokens() and len(t.asked) - len(set(t.asked)) <= 3  # What was not committed.


def test_a_plan_can_be_edited_and_mends_itself(trial, tmp_path):
    t = trial(forum := small())
    t.run(forum=True)
    plan = json.loads(t.plan.read_text())
    edited = tmp_path / "edited.json"

    edited.write_text(json.dumps(plan | {"avoid": [f"*.{forum.longest.id}/*"]}))
    folder = t.run(out=tmp_path / "avoiding", plan=edited)
    assert forum.tokens() - t.seen() == {f"zq{post.id}x" for post in forum.longest.posts}
    why = folder.why(t.url(forum.thread_url(forum.longest)))
    assert why.state == "parked" and "the plan avoids" in why.explanation

    stale = [step | {"follow": step["follow"].replace("threads", "topics")} for step in plan["steps"]]
    edited.write_text(json.dumps(plan | {"steps": stale}))
    t.run(out=tmp_path / "stale", plan=edited)
    assert t.seen() == forum.tokens()


def test_an_edit_in_the_folder_is_taken_up_and_so_is_its_undoing(trial):
    t = trial(forum := tiny())
    t.run(forum=True)
    plan, new = json.loads(t.plan.read_text()), forum.thread_url(forum.start(forum.boards[0], 1))
    t.plan.write_text(json.dumps(plan | {"avoid": [new]}))
    t.run()
    assert forum.entry in t.asked and new not in t.asked and json.loads(t.plan.read_text())["avoid"] == [new]
    t.plan.write_text(json.dumps(plan))
    t.run()
    assert new in t.asked


@pytest.mark.parametrize("door", [redirect("/"), '<meta http-equiv="refresh" content="0; url=/">'])
def test_a_seed_that_sends_its_visitor_on(trial, door):
    t = trial(forum := tiny())
    t.server.routes["/old"] = door
    t.run("/old", forum=True)
    assert t.seen() == forum.tokens() and json.loads(t.plan.read_text())["entry"] == ["/"]


def test_a_page_that_has_gone_by_the_next_run_is_no_longer_one(trial):
    t = trial(forum := tiny())
    board = forum.board_url(forum.boards[3])
    assert t.url(board) in {page.url for page in t.run(forum=True).pages()}
    t.server.routes[board] = Reply("Gone", 410)
    assert t.url(board) not in {page.url for page in t.run().pages()}


def test_links_past_the_memory_of_a_route_are_found_in_the_frontier(trial, monkeypatch):
    monkeypatch.setattr(routes, "_MOST_LEADS", 3)
    t = trial(archive := Archive())
    t.run(forum=True)
    assert t.seen() == archive.tokens()


def test_threads_behind_a_wall_or_a_ban_do_not_hide_the_others(trial):
    t = trial(forum := Forum("slugs", "semantic", sizes=(12, 0, 3, 5, 1)))
    closed = [thread for thread in forum.threads if thread.board is forum.boards[0]]
    t.server.routes |= {forum.thread_url(thread): Reply("No", 403) for thread in closed}
    t.server.routes["/robots.txt"] = Reply(f"User-agent: *\nDisallow: {forum.board_url(forum.boards[4])}", 200)
    t.run(forum=True)
    others = [thread for thread in forum.threads if thread.board in forum.boards[2:4]]
    assert t.seen() >= {f"zq{post.id}x" for thread in others for post in thread.posts}
    assert not any(path.startswith(forum.board_url(forum.boards[4])) for path in t.asked)


def test_boards_are_all_tried_though_most_are_empty(trial):
    t = trial(forum := Forum("slugs", "foreign", sizes=(6, 0, 3, 2, *[0] * 7, 2, *[0] * 7, 2, 0, 1)))
    t.run(forum=True, workers=2)
    assert t.seen() == forum.tokens()


def test_the_command_reports_its_plan_and_explains_what_it_left(trial, out):
    t = trial(forum := small())
    result = invoke("forum", t.url(forum.thread_url(forum.longest)), "-o", out, "--delay", "0")
    assert result.returncode == 0 and "Plan: enter at /, with threads at /threads/{*}.{n}/" in result.stderr
    folder = salticid.open(out)
    reasons = [folder.why(link.target).reason for link in folder.links() if "/report/" in link.target]
    assert reasons.count("off-plan") > 0.9 * len(reasons)


def test_a_site_that_is_no_forum_is_soon_given_up(trial, out):
    t = trial(Shop())
    result = invoke("forum", t.url("/"), "-o", out, "--delay", "0")
    assert result.returncode == 1 and "does not look like a forum" in result.stderr
    assert "salticid crawl" in result.stderr and len(t.server.log) <= 30 and not t.plan.exists()
