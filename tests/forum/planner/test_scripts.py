"""Forums that cannot be read without a browser."""

import base64
import json
import re

import pytest

from tests.forum.planner import styles
from tests.forum.planner.forums import Forum
from tests.server import Reply

pytestmark = pytest.mark.usefixtures("browser")

LOAD_MORE = """document.querySelector("#more")?.addEventListener("click", async ({target}) => {
  const text = await (await fetch(atob(target.dataset.key))).text();
  const next = new DOMParser().parseFromString(text, "text/html");
  document.querySelector(".thread").append(...next.querySelector(".thread").children);
  const key = next.querySelector("#more")?.dataset.key;
  key ? target.dataset.key = key : target.remove();
});"""


def hidden_pager(forum, page, count, url):
    if "threads" not in url(0):
        return styles.window(forum, page, count, url)
    key = base64.b64encode(url(page + 1).encode()).decode() if page + 1 < count else None
    return f'<button id="more" data-key="{key}">Load more posts</button><script src="/app.js"></script>' if key else ""


def tokens(folder):
    return {token for post in folder.posts() for token in re.findall(r"zq\d+x", post.text)}


def test_a_button_with_no_address_is_clicked_on_the_pages_that_have_one(trial):
    forum = Forum("keywords", "semantic", sizes=(2, 0, 1, 1, 0))
    forum.pager_style = hidden_pager
    t = trial(forum)
    t.server.routes["/app.js"] = Reply(LOAD_MORE, content_type="text/javascript")
    folder = t.run(forum=True, render="auto")
    assert tokens(folder) == forum.tokens()
    long = {t.url(forum.thread_url(thread)) for thread in forum.threads if len(thread.posts) > 4}
    assert long <= {page.url for page in folder.pages() if page.rendered}
    assert not any(page.rendered for page in folder.pages() if page.score < 0.5)


def test_a_list_of_boards_that_a_script_writes_is_the_last_resort(trial):
    t = trial(forum := Forum("keywords", "semantic", sizes=(2, 0, 1, 1, 0)))
    boards = json.dumps("".join(map(forum.board_row, forum.boards)))
    script = f"<script>document.querySelector('#content').innerHTML = {boards}</script>"
    t.server.routes["/"] = forum.frame("Home", None, f'<p>{"Welcome to all. " * 30}</p><ul id="content"></ul>{script}')
    assert tokens(t.run(forum=True, render="auto")) == forum.tokens()
