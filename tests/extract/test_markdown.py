from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from salticid.extract.extract import from_text
from tests.extract.pages import extract, markdown, rendered

seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)
awkward = st.lists(
    st.sampled_from([*'*_`~#>-+=|:[]()!<&\\. "a7é字€', "1. ", "2) ", "&amp;", "<b>", "---", "<a@b.c>", "<1@b.c>"]),
    min_size=1,
    max_size=8,
).map("".join)
inline_html = st.recursive(
    awkward.map(escape) | st.just("<br>"),
    lambda inner: st.builds(
        lambda tag, parts: f"<{tag}>{''.join(parts)}</{tag.split()[0]}>",
        st.sampled_from(["b", "i", "code", "span", "a href='/x_(y)'", "a href='javascript:go()'"]),
        st.lists(inner, max_size=3),
    ),
    max_leaves=6,
)
SURROUNDINGS = [
    "<p>{}</p>",
    "<h2>{}</h2>",
    "<ul><li>{}</li></ul>",
    "<blockquote><ol><li>{}</li></ol></blockquote>",
    "<table><tr><th>k</th><th>v</th></tr><tr><td>{}</td><td>z</td></tr></table>",
]


def letters(text):
    return "".join(text.split())


@seeded
@given(st.lists(inline_html, min_size=1, max_size=4).map("".join), st.sampled_from(SURROUNDINGS))
def test_markdown_renders_as_the_text_of_the_page(inline, surroundings):
    document = extract(surroundings.format(inline))
    assert letters(rendered(document.markdown).text()) == letters(document.text)


@seeded
@given(st.lists(awkward | st.sampled_from(["\n", "\n\n", "\r\n", "    ", "\t", "```"])).map("".join))
def test_plain_text_renders_as_written(text):
    assert letters(rendered(from_text(text).markdown).text()) == letters(text)


@pytest.mark.parametrize(
    "text", ["3*4*5", "# not a heading", "<script>alert(1)</script>", "[x](y)", "1. one", "- - -", "&copy;", "~~a~~"]
)
def test_prose_stays_prose(text):
    body = rendered(markdown(f"<p>{escape(text)}</p>"))
    assert [node.tag for node in body.css("body *")] == ["p"]
    assert body.text().strip() == text


def test_ordinary_prose_is_not_escaped():
    text = "Call snake_case (twice) if a < b & c > 1.5 - that's #1!"
    assert markdown(f"<p>{escape(text)}</p>") == text


def test_inline_styles():
    html = "<p>A <b>bold </b>word, <em>stress</em>, <code>a`b</code> and <img src=i.png alt='a [cat]'></p>"
    assert markdown(html) == r"A **bold** word, *stress*, `` a`b `` and ![a \[cat\]](https://site.example/guide/i.png)"


def test_links_are_absolute_and_safe():
    html = "<p><a href=' files/9 '>file</a> <a href=' JavaScript:go()'>go</a> <a href='http://['>bad</a></p>"
    assert markdown(html, "<base href='/forum/'>") == "[file](https://site.example/forum/files/9) go bad"


def test_nested_lists_and_quotations():
    html = "<ol start=9><li>nine<ul><li>inner</ul><li><p>ten<blockquote><p>said<p>again</blockquote></ol>"
    assert markdown(html) == "9. nine\n   - inner\n10. ten\n\n    > said\n    >\n    > again"


def test_definition_lists_are_lists():
    html = "<dl><dt>Part one<dd><dl><dt>Start<dt>End</dl><dt>timeout<dd>Seconds to wait.</dl>"
    assert markdown(html) == "- Part one\n  - Start\n  - End\n- timeout\n\n  Seconds to wait."


@pytest.mark.parametrize(
    "template",
    [
        "<pre><code class='language-python'>{}</code></pre>",
        "<div class='highlight-python'><div class=highlight><pre>{}</pre></div></div>",
        "<ul><li>Run:<div class=code-toolbar><pre data-lang=python>{}<button>Copy</button></pre></div></ul>",
    ],
)
def test_code_keeps_its_spacing_and_language(template):
    code = rendered(markdown(template.format("  if a:\n\n\t<span class=comment># ```</span>  b"))).css_first("pre code")
    assert code.text() == "  if a:\n\n\t# ```  b\n"
    assert code.attributes["class"] == "language-python"


def test_code_with_an_element_for_each_line():
    assert (
        extract("<pre><div>one</div><div>  two</div><div>three<br>four</div></pre>").text == "one\n  two\nthree\nfour"
    )


def test_spanning_cells_keep_the_columns_in_line():
    html = """<table><caption>Sizes</caption><tr><th>a<th colspan=2>b
        <tr><td rowspan=2>c<td>d|e<td><p>f<p>g <tr><td>h<td>i</table>"""
    assert markdown(html).splitlines() == [
        "Sizes",
        "",
        "| a | b |  |",
        "| --- | --- | --- |",
        r"| c | d\|e | f<br>g |",
        "|  | h | i |",
    ]


def test_layout_tables_are_unwrapped():
    data = "<table><tr><td>a<td>b<tr><td>c<td>d</table>"
    html = f"<table><tr><td><h1>Title</h1><td>Left<tr><td>{data}<td>Right</table>"
    assert markdown(html) == "# Title\n\nLeft\n\n| a | b |\n| --- | --- |\n| c | d |\n\nRight"


def test_line_breaks():
    assert markdown("<div>one<br>two<br> <br>three</div>") == "one  \ntwo\n\nthree"


def test_headings_lose_their_permalinks():
    assert markdown("<h2><a href='#toc'>Usage</a><a href='#usage'>¶</a></h2><p>Text") == "## Usage\n\nText"


def test_labels_that_only_a_style_sheet_parts_are_not_glued():
    assert extract("<div><span>12 May</span><span>Reply</span></div>").text == "12 May Reply"
    assert extract("<div><span>W</span><span>ORD</span></div>").text == "WORD"


def test_plain_text_keeps_its_columns():
    assert from_text("Prices\n\napple    1\npear     2\n").markdown == "Prices\n\n```\napple    1\npear     2\n```"
