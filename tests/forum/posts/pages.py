"""Plain pages of posts, and awkward ones of any size."""

from tests.forum.posts.forums import AUTHORS, TITLE
from tests.server import prose


def post(number, body, date=None):
    return f"""<div class="post" id="p{number}"><a href="/user/{number}">{AUTHORS[number % 8]}</a>
        <span>{date or f"{number % 28 + 1} May 2024, 10:00"}</span><div class="post-body">{body}</div></div>"""


def page(content, head=""):
    return f"<title>{TITLE}</title>{head}<h1>{TITLE}</h1>{content}"


GROWING = {
    "many posts": lambda n: "".join(post(k, f"Reply number {k} is here.") for k in range(n)),
    "many loose posts": lambda n: "".join(f"<b>m{k}</b> 3 May 2024, 10:00<br>Reply number {k}.<hr>" for k in range(n)),
    "a chain of replies": lambda n: "".join(f"<div>{post(k, prose(k, 6))}" for k in range(n // 2)),
    "deep quotes": lambda n: post(1, '<div class="quote">word ' * n) + post(2, prose(2)),
    "one line of names and dates": lambda n: '<a href="/user/1">Ann</a> <time title="3 May 2024">then</time> ' * 3 * n,
    "a line of links": lambda n: post(1, '<a href="/wiki/Rye">rye</a> ' * 5 * n + prose(1)) + post(2, prose(2)),
    "a class each": lambda n: "".join(f'<div class="{prose(k, 3)}">{prose(k, 9)}</div>3 May 2024' for k in range(n)),
    "long mail": lambda n: "<p>From: Ann<p>Date: 3 May 2024<pre>" + "> > quoted\nown words\n\n" * 3 * n,
    "many headings": lambda n: f"<h2>{TITLE}</h2><p>by Ann on 3 May 2024</p><pre>x</pre>" * n,
    "long attributes": lambda n: (
        post(1, f'<a href="{"1" * 300 * n}" id="{"a" * 300 * n}">x</a>') + post(2, "1 " * 99 * n)
    ),
}
