import pytest

from salticid.web import spa_detection


@pytest.mark.parametrize(
    ("markup", "prose", "has_sign"),
    [
        ('<div id="root"></div><script src="a.js"></script>', 0, True),
        ("<my-app></my-app><script src=a.js></script>", 100, True),
        ('<script>$("#news").html(news)</script>', 900, True),
        ('<a href="javascript:void(0)">Menu</a><a href="#">Top</a><script src=a.js></script>', 900, False),
        ('<div class="clear"></div><div id="modal-root"></div><script src=a.js></script>', 900, False),
        ('<div id="root"></div>', 0, False),
        ('<p>Hi</p><script type="application/ld+json">{"a": "innerHTML"}</script>', 2, False),
    ],
)
def test_a_plain_need_of_a_browser(markup, prose, has_sign):
    assert bool(spa_detection.sign(markup.encode(), prose)) == has_sign


PAGE = """<script src="{up}js/app.{sum}.js?v={n}"></script><script>track("{name}", {n}); var on = {flag}</script>
    <tr onclick="go('{name}')"><h2 id="{name}">{name}</h2><div id="ad-{n}"></div><button class="top">Up</button>"""
FIRST = PAGE.format(up="", sum="a5f9d56c", n=1, name="ant", flag="true")


def test_pages_from_one_template_have_the_same_traits():
    second = PAGE.format(up="../../", sum="57a0d79d", n=22, name="bee", flag="false")
    assert spa_detection.traits(FIRST.encode()) == spa_detection.traits(second.encode())


@pytest.mark.parametrize(
    "extra",
    [
        "<script src=js/more.js></script>",
        "<script>settimeout(leave, 5000)</script>",
        "<body onload='leave()'>",
        '<a href="javascript:page(2)">2</a>',
        '<a class="more" href="#">more</a>',
        "<button id=more>more</button>",
        '<div class="reviews">one moment</div>',
        "<form method=post><input type=hidden name=page><input type=submit></form>",
    ],
)
def test_another_script_handler_control_or_box_makes_another_kind(extra):
    assert spa_detection.traits(FIRST.encode()) != spa_detection.traits((FIRST + extra).encode())


def test_data_and_a_form_to_fill_in_are_no_code():
    markup = b'<script type="application/ld+json">{}</script><form method=post><textarea></textarea><button></form>'
    assert spa_detection.traits(markup) == (set(), set())
