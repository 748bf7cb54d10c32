import pytest

from benchmarks import extraction
from salticid.extract import comments
from salticid.extract.extract import from_html
from salticid.extract.nodes import parse
from tests.extract.pages import URL, extract, prose, sentence
from tests.shared import shared

ARTICLE = f"<article><h1>Spiders</h1>{prose('spiders', 12)}</article>"
FORM = "<form><p>Leave a reply</p><textarea></textarea><button>Send</button></form>"


def comment(number, author, body, replies=""):
    return f"""<li id=comment-{number} class="comment even"><article class=comment-body>
        <footer class=comment-meta><div class="comment-author vcard"><img class=avatar src=/a.png>
        <b class=fn>{author}</b> <span>says:</span></div>
        <a href="#comment-{number}"><time datetime=2025-03-0{number}T10:00:00Z>{number} days ago</time></a></footer>
        <div class=comment-content><p>{body}</p></div><div class=reply><a href="?to={number}">Reply</a></div>
        </article>{replies and f"<ol class=children>{replies}</ol>"}</li>"""


def blog(*items):
    return f"{ARTICLE}<div id=comments><h2>Thoughts</h2><ol class=comment-list>{''.join(items)}</ol>{FORM}</div>"


THREE = blog(comment(1, "Ann", "See <a href=/x>this</a>.", comment(2, "Bo", "Thanks!")), comment(3, "Cy", "3*4*5"))


def test_comments_have_an_author_a_date_a_body_and_replies():
    document = extract(THREE)
    assert document.comments_markdown == (
        "- **Ann**, 2025-03-01\n\n  See [this](https://site.example/x).\n"
        "  - **Bo**, 2025-03-02\n\n    Thanks!\n"
        "- **Cy**, 2025-03-03\n\n  3\\*4\\*5"
    )
    assert document.other_text.startswith("Ann, 2025-03-01\n\nSee this.")
    assert "Thanks" not in document.text


def test_find_gives_the_outermost_elements_and_leaves_the_tree_alone():
    tree = parse(THREE)
    before = tree.html
    assert [node.attr("id") for node in comments.outermost_of(comments.read(tree))] == ["comment-1", "comment-3"]
    assert tree.html == before


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (comment(1, "Ann", "Good."), "Ann, 2025-03-01\n\nGood."),
        (
            "<div class=comment><cite>Ann</cite> wrote:<br><small>4 March 2025</small><p>Good.</p>"
            "<div><a href=/reply>Reply</a> | <a href=/flag>Report</a></div></div>",
            "Ann, 4 March 2025\n\nGood.",
        ),
        (
            "<div class=kommentar><p>Sehr gut.</p><p><b>Jörg</b> am 4. März 2025</p></div>",
            "Jörg, am 4. März 2025\n\nSehr gut.",
        ),
        (
            "<div class=comment><h5>花子</h5><span>2025年3月4日</span><p>いいですね。</p></div>",
            "花子, 2025年3月4日\n\nいいですね。",
        ),
        (
            "<div itemprop=review itemscope><b itemprop=author>Ann</b><p itemprop=reviewBody>Good.</p></div>",
            "Ann\n\nGood.",
        ),
        (
            "<div class='p-comment h-cite'><a class=p-author>Ann</a><p class=e-content>Good.</p></div>",
            "Ann\n\nGood.",
        ),
        (
            "".join(
                f"<div id=r{n}><b>Ad{'a' * n}</b> <a href=#r{n}><time>{n} May 2025</time></a><p>Goed {n}.</p></div>"
                for n in (1, 2)
            )
            + FORM,
            "Ada, 1 May 2025\n\nGoed 1.\n\nAdaa, 2 May 2025\n\nGoed 2.",
        ),
        (
            comment(1, "Ann", "Bo says:<br>March 2, 2025 at 1:00 pm<br>No.</p><p>Yes."),
            "Ann, 2025-03-01\n\nBo says:\nMarch 2, 2025 at 1:00 pm\nNo.\n\nYes.",
        ),
    ],
    ids=["single", "unmarked body", "German", "Japanese", "microdata", "microformats", "unnamed", "pasted byline"],
)
def test_kinds_of_markup(markup, expected):
    assert extract(f"{ARTICLE}<div class=comments>{markup}</div>").other_text == expected


SIGNED = "<span class=author>Ann</span> <time>4 March 2025</time>"


@pytest.mark.parametrize(
    "body",
    [
        f"{ARTICLE}<section id=comments><h2>Comments</h2><p>Since 4 March 2025 a comment starts with #.</p></section>",
        f"{ARTICLE}<pre><span class=comment># Ann, 4 March 2025</span></pre>",
        f"{ARTICLE}<div class=comment>{sentence('asides')}</div><div class=comment>{sentence('more')}</div>",
        f"<article class='post has-comments'><h1>Spiders</h1>{SIGNED}{prose('spiders')}</article>",
        f"<h1>Site</h1><article class=review>{SIGNED}{prose('a film')}</article>",
        "<h1>Reviews</h1>"
        + f"<div class=review><h2><a href=/a>The best of nets</a></h2>{SIGNED}<p>Good.</p></div>" * 3,
        ARTICLE + f"<li class=recent-comment>{SIGNED} <a href=/b#comment-7>on Webs</a><p>Good.</p></li>" * 3,
        blog(),
    ],
    ids=["section", "code", "notes", "article", "own review", "teasers", "recent comments", "form"],
)
def test_what_is_no_comment(body):
    assert comments.outermost_of(comments.read(parse(body))) == []


def test_posts_that_are_the_main_content_are_not_repeated():
    posts = "".join(comment(number, "Ann", sentence(f"webs {number}")) for number in range(1, 5))
    document = extract(f"<h1>Webs</h1><ol>{posts}</ol>", url="https://site.example/forum/thread/1")
    assert sentence("webs 4") in document.text
    assert document.comments == ()


def test_a_comment_that_repeats_the_article_is_kept():
    document = extract(blog(comment(1, "Ann", f"{sentence('spiders 1')}</p><p>Wrong."), comment(2, "Bo", "spiders")))
    assert "Wrong." in document.other_text
    assert "Bo" in document.other_text


def test_deep_nesting():
    opening = f"<div class=comment>{SIGNED}<p>Good.</p>"
    assert from_html(ARTICLE + opening * 200, URL).other_text.count("Good.") == 200
    assert from_html(ARTICLE + "<div class=comment>Good." * 400, URL).comments == ()


def test_real_blogs():
    """Each item of a list of comments is found, however its theme builds it."""
    trees = (parse(one.html) for one in extraction.aeb_samples(shared("data/extract-aeb")))
    counts = [(len(items), len(comments.read(tree))) for tree in trees if (items := tree.select("li.comment[id]"))]
    assert len(counts) > 4
    assert all(found >= listed for listed, found in counts)
