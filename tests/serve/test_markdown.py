"""The page's own reader of Markdown, against markdown-it."""

import itertools
import re
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from benchmarks.extraction import wcxb_samples
from salticid.extract.extract import from_html
from tests.extract.pages import URL, markdown, rendered
from tests.extract.test_markdown import SURROUNDINGS, inline_html
from tests.serve.served import TOKEN
from tests.shared import shared

pytestmark = pytest.mark.xdist_group("serve")

SHOW = """async (texts) => {
    const [{markdown}, {h}] = await Promise.all([import("/static/markdown.js"), import("/static/dom.js")]);
    const makers = {link: (href, children) => h("a", {href}, children), image: (url, alt) => h("img", {alt})};
    return texts.map((text) => markdown(text, makers).innerHTML);
}"""
AWKWARD = [
    "<p>2 * 3 * 4, a_b_, [x](y), `z`, &lt;br&gt; &amp;copy; <b><i>both</i></b> <code>a`b *c*</code><br>1. next",
    "<p><a href='/a(b)'><b>Bold</b> [link] <img src=i.png alt='an [image]'></a> wow!<a href=/c>c</a>",
    "<ol start=9><li>Nine<ul><li>Inner<p>More<pre>a\n\n```\n- b</pre></ul><li>Ten<blockquote><p>Said<p>Twice</ol>",
    "<h2>C# <i>notes</i> #</h2><table><tr><th>A|B<th>C<tr><td><code>x|y</code><td>one<br>two \\</table>",
]


def meaning(node, around=()):
    """Each letter, with the elements that it is in."""
    for child in node.iter(include_text=True):
        if child.tag in ("-text", "img"):
            text = child.text() if child.tag == "-text" else "🖼"
            yield from ((letter, around) for letter in text if not letter.isspace())
        else:
            name = "h" if child.tag[1:].isdigit() else unquote(child.attributes.get("href") or child.tag)
            yield from meaning(child, around if name in ("p", "div") else (*around, name))


def differences(tab, shown, texts):
    tab.goto(f"{shown.origin}/rules?token={TOKEN}")
    for text, ours in zip(texts, tab.evaluate(SHOW, texts), strict=True):
        pairs = list(itertools.zip_longest(meaning(LexborHTMLParser(ours).body), meaning(rendered(text))))
        if (place := next((n for n, (own, other) in enumerate(pairs) if own != other), None)) is not None:
            yield "".join(other[0] for _, other in pairs[max(0, place - 20) : place + 20] if other), pairs[place]


def test_awkward_text_is_shown_as_commonmark_shows_it(tab, shown):
    bodies = list(AWKWARD)

    @given(inline_html, inline_html, st.sampled_from(SURROUNDINGS))
    def collect(first, second, surroundings):
        bodies.append(surroundings.format(first + second))

    collect()
    assert not list(differences(tab, shown, list(map(markdown, bodies))))


def test_so_are_real_pages(tab, shown):
    samples = itertools.islice(wcxb_samples(shared("data/extract-wcxb")), 30)
    texts = [from_html(sample.html, URL, None).markdown for sample in samples]
    without_footnotes = [re.sub(r"\[\^\w+\](?:: )?", "", text) for text in texts]  # CommonMark has none.
    assert not list(differences(tab, shown, without_footnotes))


def test_text_that_is_not_ours_loses_no_word_and_ends(tab, shown):
    tab.goto(f"{shown.origin}/rules?token={TOKEN}")
    texts = [f"{sign * 20_000}word" for sign in ("[", "*a **", "> ", "- ", "](", "`a``", "![a](")]
    assert all("word" in html for html in tab.evaluate(SHOW, texts))


def test_githubs_additions_are_shown(tab, shown):
    tab.goto(f"{shown.origin}/rules?token={TOKEN}")
    html = """<p>2<sup>10</sup> at <del>€9</del> €5<sup><a href=#n>1</a></sup></p><div class=warning><p>Hot.</div>
        <ol><li id=n>A note.</ol>"""
    (found,) = tab.evaluate(SHOW, [markdown(html)])
    assert "2<sup>10</sup> at <s>€9</s> €5<sup>1</sup>" in found
    assert "<blockquote><strong>WARNING</strong><p>Hot.</p>" in found and "<sup>1</sup> A note." in found
