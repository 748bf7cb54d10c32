import pytest

from tests.extract.documents.files import read

BLOCKS = "# Title\n\nA **sharp** knife\n\n```python\nx = a * b\n```\n\n| A | B |\n| --- | --- |\n| 1 | 2 |"


@pytest.mark.parametrize(
    ("kind", "url"), [("text/markdown; charset=utf-8", "https://a.org/x"), ("text/plain", "https://a.org/x.md?raw=1")]
)
def test_markdown_stays_markdown_and_its_text_has_no_signs(kind, url):
    document = read(BLOCKS, kind, url)
    assert (document.markdown, document.title) == (BLOCKS, "Title")
    assert document.text == "Title\n\nA sharp knife\n\nx = a * b\n\nA\tB\n1\t2"


def test_other_plain_text_is_not_markdown():
    assert read("# Title", "text/plain", "https://a.org/x.txt?from=a.md").text == "# Title"


def test_links_are_absolute_and_html_is_harmless():
    source = "[Up](../up) [bad](javascript:alert(1)) <b onclick=x>bold</b> List<String> <title>"
    source += "\n\n<script>x()</script>\n\nEnd"
    document = read(source, "text/markdown")
    assert document.text == "Up bad bold List<String> <title>\n\nEnd"
    assert document.markdown.startswith("[Up](https://example.org/up) bad **bold** ")


@pytest.mark.parametrize(
    "front",
    [
        "---\ntitle: Wicks\nauthors: [Ann, {name: Bo}]\ndate: 2026-03-04\n---\n",
        "\ufeff---\r\ntitle: 'Wicks'\r\nauthor: Ann, Bo\r\ndate: 4 March 2026\r\n---\r\n",
        '+++\ntitle = "Wicks"\nauthors = ["Ann", "Bo"]\ndate = 2026-03-04\n+++\n',
    ],
)
def test_front_matter_is_metadata(front):
    document = read(front + "Trim them.", "text/markdown")
    assert (document.title, document.author, document.date) == ("Wicks", "Ann, Bo", "2026-03-04")
    assert document.markdown == "# Wicks\n\nTrim them."


@pytest.mark.parametrize(
    "source",
    ["---\nKept words\n\n---\n", "A[^1]\n\n[^1]: Kept words", "A\n\n[^unused]: Kept words", "$5 Kept words $6"],
)
def test_no_text_is_lost(source):
    assert "Kept words" in read(source, "text/markdown").text


@pytest.mark.parametrize("source", [">" * 5000 + " x", "<div>" * 50_000], ids=["quotations", "html"])
def test_deep_nesting_is_told_of(source):
    assert "nest" in read(source, "text/markdown").error
