import pytest

from salticid.web import spa_detection


@pytest.mark.parametrize(
    ("markup", "prose", "has_sign"),
    [
        ('<div id="root"></div><script src="a.js"></script>', 0, True),
        ('<main></main><script type="module">import "./a.js"</script>', 900, True),
        ("<my-app></my-app><script src=a.js></script>", 100, True),
        ("<div class=x><p>Loading…</p></div><script src=a.js></script>", 900, True),
        ('<a href="javascript:go(2)">2</a>', 900, True),
        ("""<td onclick="location.href='/a'">a</td>""", 900, True),
        ('<a href="javascript:void(0)">Menu</a><a href="#">Top</a><script src=a.js></script>', 900, False),
        ('<div class="clear"></div><div id="modal-root"></div><script src=a.js></script>', 900, False),
        ('<div id="root"></div>', 0, False),
        ('<ul><li><a href="#load">Loading libraries</a></li></ul><script src=a.js></script>', 900, False),
        ('<script>$("#news").html(news)</script>', 900, True),
        ('<script>$("#search-results").html(hits)</script>', 900, False),
        ('<p>Hi</p><script type="application/ld+json">{"a": "innerHTML"}</script>', 2, False),
    ],
)
def test_signs_of_needing_a_browser(markup, prose, has_sign):
    assert bool(spa_detection.sign(markup.encode(), prose)) == has_sign
