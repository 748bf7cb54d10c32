import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from salticid.extract.document import Document
from salticid.extract.extract import blocks_of, from_html, from_text
from tests.extract.pages import URL, extract, markdown, rendered

TAGS = ["div", "p", "ul", "ol", "li", "dl", "dt", "dd", "table", "tr", "td", "th", "pre", "h1", "h2", "a", "b"]
TAGS += ["code", "blockquote", "main", "nav", "section", "aside", "img", "br", "frameset", "svg", "math", "title"]
TAGS += ["script", "style", "noscript", "select", "button"]
ATTRIBUTES = ["", "href", "href=#", "src=a", "class", "class=footer", "hidden", "colspan=0", "rowspan=9", "start=-1"]
soup = st.lists(
    st.builds("<{} {}>".format, st.sampled_from(TAGS), st.sampled_from(ATTRIBUTES))
    | st.builds("</{}>".format, st.sampled_from(TAGS))
    | st.sampled_from(["word ", "\n", "\x00", "\ud800", "a long run of words " * 20]),
    min_size=5,
    max_size=40,
).map("".join)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(soup)
def test_any_tag_soup_gives_text_that_its_markdown_has_too(html):
    document = from_html(html, URL)
    assert "".join(document.text.split()) in "".join(rendered(document.markdown).text().split())


@pytest.mark.parametrize("opening", ["<div>", "<b>", "<blockquote>", "<ul><li>", "<table><tr><td>", "<h1><span>"])
def test_deep_nesting(opening):
    html = "".join(f"{opening}x{number} " for number in range(2500))
    assert Document(tuple(blocks_of(html, str))).text.count("x") == 2500
    assert 2500 < len(extract(html).markdown) < 50 * 2500


def test_many_siblings():
    assert len(extract("<p>x" * 30_000).blocks) == 30_000


def test_a_huge_text_node():
    assert len(extract("<p>" + "long word " * 1_000_000).markdown) == 10_000_000 - 1


def test_huge_spans():
    html = "<table><tr><td colspan=1000000 rowspan=1000000>a<td>b<tr><td>c</table>"
    assert markdown(html) == "| a | b |\n| --- | --- |\n|  | c |"


def test_a_ragged_table_is_not_padded_to_a_square():
    assert len(markdown("<table><tr>" + "<td>a" * 2000 + "<tr><td>b" * 2000)) < 20_000


def test_a_page_with_no_usable_address_keeps_its_text():
    assert from_html("<a href=next>Next</a>", "not a url").markdown == "Next"


def test_plain_text_can_always_be_encoded():
    assert from_text("\ufeffa\ud800\x00b").markdown.encode() == b"ab"
