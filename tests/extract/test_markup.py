"""The ways in which sites mark up formulas, code, footnotes, alerts, tabs and images."""

import pytest

from tests.extract.pages import extract, markdown, prose, rendered

SITE = "https://site.example/guide/"
MATHML = "<mfrac><mi>a</mi><msup><mi>b</mi><mn>2</mn></msup></mfrac>"
TEX = r"\frac{a}{b^{2}}"
ANNOTATED = f"<semantics>{MATHML}<annotation encoding=application/x-tex>{TEX}</annotation></semantics>"


def within_article(html):
    """The Markdown of a piece that stands between two paragraphs."""
    before, after = markdown(prose("before", 1)), markdown(prose("after", 1))
    whole = markdown(f"<main><h1>Title</h1>{prose('before', 1)}{html}{prose('after', 1)}</main>")
    assert whole.startswith(f"# Title\n\n{before}\n\n")
    return whole.removeprefix(f"# Title\n\n{before}\n\n").replace(f"\n\n{after}", "")


@pytest.mark.parametrize(
    ("html", "text", "expected"),
    [
        ("2<sup>10</sup>", "2^10", "2<sup>10</sup>"),
        ("e<sup>n + 1</sup>", "e^(n + 1)", "e<sup>n + 1</sup>"),
        ("H<sub>2</sub>O and x<sub>i</sub>", "H₂O and x_i", "H<sub>2</sub>O and x<sub>i</sub>"),
        ("1<sup>st</sup> Acme<sup>®</sup>", "1st Acme®", "1<sup>st</sup> Acme®"),
        ("<code>2<sup>32</sup></code>", "2^32", "`2^32`"),
        ("<del>€17.50</del> €12.50", "~~€17.50~~ €12.50", "~~€17.50~~ €12.50"),
        ("now<s>€9</s>5", "now~~€9~~5", "now<del>€9</del>5"),
        ("<span style='text-decoration: line-through'>9</span> 5", "~~9~~ 5", "~~9~~ 5"),
        ("From $5 to $10, or $HOME/$USER.", "From $5 to $10, or $HOME/$USER.", r"From $5 to $10, or \$HOME/$USER."),
    ],
)
def test_raised_lowered_and_struck_text_keeps_its_meaning(html, text, expected):
    document = extract(f"<p>{html}</p>")
    assert (document.text, document.markdown) == (text, expected)


@pytest.mark.parametrize(
    "html",
    [
        f"<math>{MATHML}</math>",
        f"<span class=katex><span><math>{ANNOTATED}</math></span><span aria-hidden=true>ab2</span></span>",
        f"<mjx-container><mjx-math aria-hidden=true>ab2</mjx-math><mjx-assistive-mml><math>{MATHML}</math>"
        "</mjx-assistive-mml></mjx-container>",
        f"<span class=MathJax_Preview>a/b</span><span class=MathJax>ab2</span><script type=math/tex>{TEX}</script>",
        rf"<span><span style=display:none><math alttext='{{\displaystyle {TEX}}}'>{MATHML}</math></span>"
        f"<img src=f.svg aria-hidden=true alt='{TEX}'></span>",
        f"<img class=latex src=f.png alt='{TEX}'>",
        rf"\({TEX}\)",
        f"${TEX}$",
    ],
)
def test_a_formula_comes_once_as_tex(html):
    assert within_article(f"<p>So {html} holds.</p>") == f"So ${TEX}$ holds."


@pytest.mark.parametrize("html", [f"<math display=block>{MATHML}</math>", rf"\[{TEX}\]", f"$$\n{TEX}\n$$"])
def test_a_displayed_formula_has_a_block_of_its_own(html):
    assert within_article(f"<p>So {html} holds.</p>") == f"So\n\n$${TEX}$$\n\nholds."


def test_a_formula_cannot_bring_markup():
    body = rendered(markdown("<p><math alttext='<img src=x> [a](b) $ <b>'></math></p>"))
    assert [node.tag for node in body.css("body *")] == ["p"]


LINES = ["def f():", "    return 1", "", "f()"]


def each(template, separator=""):
    return separator.join(template.format(n=number, line=line) for number, line in enumerate(LINES, 1))


@pytest.mark.parametrize(
    "html",
    [
        f"<pre class=language-py>{each('<span class=linenos>{n}</span>{line}', chr(10))}</pre>",
        f"<pre class=language-py>{each('<span class=x>{n}</span>{line}', chr(10))}</pre>",
        f"<pre><code class=language-py>{each('<span class=line>{line}</span>')}</code></pre>",
        f"<pre><code class=language-py>{each('<span class=line>{line}</span>', chr(10))}</code></pre>",
        f"<pre class=language-py>{each('<span class=token-line>{line}<br></span>')}</pre>",
        f"<pre data-language=py>{each('<div><div class=gutter>{n}</div><div>{line}</div></div>')}</pre>",
        f"<pre class='lang-py'><ol>{each('<li>{line}</li>')}</ol></pre>",
        f"<pre class=language-py style=display:grid>{each('<i class=lineno>{n}</i><i>{line}</i>', chr(10))}</pre>",
        f"<div class=language-py><table><tr><td class=linenos><pre>{each('{n}', chr(10))}</pre>"
        f"<td><pre>{each('{line}', chr(10))}</pre></table></div>",
        f"<table data-lang=py>{each('<tr><td class=blob-num><td class=blob-code>{line}</td>')}</table>",
        f"<div class=cm-content data-language=py>{each('<div class=cm-line>{line}</div>')}</div>",
        f"<div><div><span class=lang>py</span><button>Copy</button></div><pre>{each('{line}', chr(10))}</pre>"
        f"<div aria-hidden=true>{each('<span>{n}</span><br>')}</div></div>",
    ],
)
def test_code_has_only_its_lines_and_language(html):
    assert within_article(html) == "\n".join(["```py", *LINES, "```"])


def test_numbers_that_are_data_stay_in_code():
    html = "<pre><span class=mi>1</span>st\n<span class=mi>2</span>nd</pre><pre>1\n2\n3</pre>"
    assert within_article(html) == "```\n1st\n2nd\n```\n\n```\n1\n2\n3\n```"


@pytest.mark.parametrize(
    "html", ["<div><div class=title><code>a.py</code></div><pre>x</pre></div>", "<pre data-filename=a.py>x</pre>"]
)
def test_code_keeps_its_file_name(html):
    assert within_article(html) == "`a.py`\n\n```\nx\n```"


@pytest.mark.parametrize(
    ("reference", "note"),
    [
        ("<sup id=r><a href=#n>1</a></sup>", "<ol><li id=n><p>Note. <a href=#r>↩</a></ol>"),
        ("<a id=r href=#n role=doc-noteref>1</a>", "<aside id=n><span>[<a href=#r>1</a>]</span><p>Note.</aside>"),
        ("<sup id=r><a href=#n>[1]</a></sup>", "<ol><li id=n><span><b><a href=#r>^</a></b></span> Note.</ol>"),
        ("<a id=r href=#n>[1]</a>", "<dl><dt id=n><a href=#r>1</a><dd>Note.</dl>"),
        ("<a id=r href=#n>[1]</a>", "<table id=n><tr><td><a href=#r>[1]</a><td>Note.</table>"),
        ("<a name=r href=#n><sup>1</sup></a>", "<p><a name=n href=#r><sup>1</sup></a> Note.</p>"),
    ],
)
def test_footnotes(reference, note):
    assert within_article(f"<p>Said{reference} so.</p>{note}") == "Said[^1] so.\n\n[^1]: Note."


def test_a_raised_link_to_a_section_is_no_footnote():
    assert "[^" not in within_article("<p>See<sup><a href=#s>2</a></sup></p><div id=s><h2>Two</h2><p>More.</div>")


@pytest.mark.parametrize(
    "opening", ["div class='admonition warning'", "aside class=x-aside--warning", "div class='alert alert-warning'"]
)
def test_an_admonition_is_an_alert(opening):
    html = f"<{opening}><p class=title>Warning</p><p>Hot.</p></{opening.split()[0]}>"
    assert within_article(html) == "> [!WARNING]\n> Hot."


@pytest.mark.parametrize(
    "html",
    [
        "<div><ul role=tablist><li role=tab>A<li role=tab>B</ul>"
        "<div><div role=tabpanel>one</div><div role=tabpanel hidden>two</div></div></div>",
        "<ul><li><a data-toggle=tab href=#a>A</a><li><a data-toggle=tab href=#b>B</a></ul>"
        "<div id=a>one</div><div id=b style=display:none>two</div>",
        "<div><input type=radio id=a><input type=radio id=b><div><label for=a>A</label><label for=b>B</label></div>"
        "<div><div class=tabbed-block>one</div><div class=tabbed-block>two</div></div></div>",
    ],
)
def test_each_tab_has_its_label(html):
    assert within_article(html) == "**A**\n\none\n\n**B**\n\ntwo"


def test_a_signature_is_code():
    html = "<dl><dt class='sig py'><span>f</span>(<em>a</em>, *<em>b</em>)<a href=s.html>[source]</a><a href=#f>¶</a>"
    assert within_article(f"{html}<dd>Does it.</dl>") == "- `f(a, *b)`\n\n  Does it."


@pytest.mark.parametrize(
    "html",
    [
        "<img alt=Cat src=blank.gif data-lazy-src=cat.jpg>",
        "<img alt=Cat srcset='small.jpg 300w, cat.jpg 900w'>",
        "<picture><source srcset=cat.jpg><img alt=Cat src='data:,'></picture>",
        "<img alt=Cat src='data:,'><noscript><img alt=Cat src=cat.jpg></noscript>",
    ],
)
def test_an_image_has_its_real_address_and_caption(html):
    figure = f"<figure class=wp-caption>{html}<figcaption>At dusk</figcaption></figure>"
    assert within_article(figure) == f"![Cat]({SITE}cat.jpg)\n\nAt dusk"


@pytest.mark.parametrize(
    "html",
    [
        "<h2 id=use>Usage</h2>",
        "<section id=use><h2>Usage</h2></section>",
        "<h2><a name=use></a>Usage</h2>",
        "<h2>Usage<a href=#use>¶</a></h2>",
        "<div><h2 id=use>Usage</h2><a href=#use><span class=sr-only>Section titled Usage</span></a></div>",
        "<div><h2 id=use>Usage</h2><span>[<a href=?action=edit>Bearbeiten</a>]</span></div>",
        "<h2><span id=use>Usage</span><span>[<a href=?action=edit>edit</a>]</span></h2>",
    ],
)
def test_a_heading_has_its_anchor_and_no_tools(html):
    assert within_article(html) == "## Usage"
    assert extract(f"<h1>Title</h1>{html}{prose('it')}").blocks[1].anchor == "use"


def test_a_tracking_frame_that_is_left_open_does_not_swallow_the_page():
    assert extract("<noscript><iframe src=/t /></noscript><p>Still here.</p>").text == "Still here."


@pytest.mark.parametrize(
    ("html", "kept"),
    [
        ("<div><pre>6*7</pre><pre>42</pre></div>", "```\n42\n```"),
        ("<div><pre>count()</pre><div><pre>1\n2\n3</pre></div></div>", "```\n1\n2\n3\n```"),
        ("<figure><pre>cp a b</pre><figcaption>Copying a file</figcaption></figure>", "Copying a file"),
        ("<table><tr><th>Task<th>How<tr><td>Copy<td><pre>cp</pre></table>", "| Copy | `cp` |"),
        ("<pre>x = <del>1</del><ins>2</ins></pre>", "x = ~~1~~2"),
        ("<p style='text-decoration: line-through'>Cancelled</p>", "~~Cancelled~~"),
        ("<p>m<span style='vertical-align: super'>2</span></p>", "m<sup>2</sup>"),
        ("<p>A<sup><a href=#n>1</a></sup></p><ol><li id=n><span>1984</span> it was.</ol>", "[^1]: 1984 it was."),
        ("<p>See <a href=#a>[A]</a></p><p id=a>Apple</p>", "#a)\n\nApple"),
        ("<p>$$<br>a^2<br>$$</p>", "$$a^2$$"),
        ('<p>Let <mjx-container><svg><use data-c="1D465"></use></svg></mjx-container> be</p>', "Let $x$ be"),
        ("<img class=latex-gloves alt=Gloves src=g.jpg>", "![Gloves]"),
        ("<p><img src=a.jpg></p><noscript><img src=b.jpg></noscript>", "a.jpg"),
        ("<h2 id=s><a href=#s>Install<svg></svg></a> <span>Beta</span></h2>", "## Install Beta"),
        ("<div class=highlights><div class=line-clamp-2><a href=a>Free</a></div></div><p>Shipping.", "[Free]"),
        ("<table><tr><td style=display:none>1<td class=country-code>FR<td>France</table>", "FR\n\nFrance"),
    ],
)
def test_what_only_resembles_such_markup_keeps_its_meaning(html, kept):
    assert kept in within_article(html)


def test_a_wikis_line_with_its_own_address_is_dropped():
    address = "<div>Retrieved from <a href='{0}'>{0}</a></div>".format(f"{SITE}w?title=page.html&oldid=7")
    assert "Retrieved" not in markdown(f"<main><h1>Page</h1><div>{prose('it')}<pre>x</pre>{address}</div></main>")
