import pytest

from benchmarks.extraction import aeb_f1, aeb_samples, wcxb_f1, wcxb_samples, with_salticid
from tests.extract.pages import MENU, declared, extract, prose, sentence
from tests.shared import shared

COMMENTS = "".join(f"<div class=comment><b>user{n}</b>{prose(f'reply {n}', 2)}</div>" for n in range(4))


def cards(count):
    card = "<div class=item><img src={0}.png><h3><a href=/p/{0}>Kettle {0}</a></h3>"
    card += "<p>£20</p><button>Add to basket</button></div>"
    return f"<div class=grid>{''.join(map(card.format, range(count)))}</div>"


def test_an_article_loses_what_surrounds_it():
    document = extract(
        f"""{MENU}<div class=cookie-bar>{prose("noise", 1)}</div>
        <div><h1>Spiders</h1><div class=text>{prose("spiders", 20)}<div class=share-tools>Share this noise</div>
        <p style="display: none">noise</p><p><a href=/other>Read more noise</a></p>{cards(3)}</div></div>
        <div class=x>{prose("noise", 1)}</div><aside>{prose("noise")}</aside>{COMMENTS}<footer>noise</footer>""",
        declared("NewsArticle"),
    )
    assert document.text.split("\n\n")[:20] == [sentence(f"spiders {n}") for n in range(20)]
    assert "noise" not in document.markdown.replace("Read more noise", "")
    assert document.markdown.startswith("# Spiders\n\nThis paragraph")


def test_an_article_in_parts_is_whole():
    parts = "<div class=ad>Buy</div>".join(f"<div><div class=part>{prose(name)}</div></div>" for name in "abc")
    text = extract(f"<div>{parts}</div><div class=sidebar>{prose('noise', 2)}</div>").text
    assert text.count("This paragraph") == 12
    assert "noise" not in text


@pytest.mark.parametrize("wrapper", ["div class=content-sidebar-wrap", "div hidden", "noscript", "form id=form"])
def test_a_wrapper_with_a_misleading_name_is_kept(wrapper):
    text = extract(f"{MENU}<{wrapper}>{prose('spiders', 9)}<div class=sidebar>noise</div>").text
    assert text.count("This paragraph") == 9
    assert "noise" not in text and "Home" not in text


@pytest.mark.parametrize(
    ("head", "url"), [(declared("DiscussionForumPosting"), "https://a.example/7"), ("", "https://a.example/threads/7")]
)
def test_the_comments_of_a_thread_are_its_content(head, url):
    text = extract(f"{MENU}<h1>Help</h1><div>{COMMENTS}<div class=signature>noise</div></div>", head, url).text
    assert all(f"user{n}" in text and sentence(f"reply {n} 1") in text for n in range(4))
    assert "noise" not in text


def test_comments_are_the_content_only_when_there_is_nothing_else():
    assert "reply 3" in extract(f"<h1>Ask: which kettle?</h1>{COMMENTS}").text
    assert "reply" not in extract(f"<h1>Kettles</h1>{prose('kettles')}{COMMENTS}").text


def test_a_listing_keeps_its_items_and_prices_but_not_their_buttons():
    text = extract(f"{MENU}<main><h1>Kettles</h1><div class=intro>{prose('kettles', 3)}</div>{cards(12)}</main>").text
    assert all(f"Kettle {n}" in text for n in range(12))
    assert text.count("£20") == 12
    assert "Add to basket" not in text


def test_a_product_keeps_its_details_and_folded_answers():
    details = f"<div><h1>Teapot</h1><p>£35</p></div><div>{prose('tea')}</div><h3>Is it big?</h3><p hidden>Two litres."
    text = extract(f"<main>{details}</p>{cards(4)}<div id=reviews>{prose('noise')}</div>", declared("Product")).text
    assert text.startswith("Teapot\n\n£35") and "Two litres." in text and "noise" not in text


def test_a_manual_keeps_its_notes_and_repeats():
    text = extract(
        f"""{MENU}<div role=main><section><h1>Cookies</h1><nav><a href=#cookie-objects>Contents</a></nav>
        <section id=cookie-objects><h2>Objects</h2>{prose("jars", 9)}<p class=signature>bake(n)</p>
        <p>Changed in version 3.2: it is faster.</p><aside>A side note.</aside>
        <figure><img src=jar.png><figcaption>A jar.</figcaption></figure>
        <p>Changed in version 3.2: it is faster.</p></section>
        <div id=SQL-COMMENT><h2>See also</h2><ul><li><a href=other.html>Other</a></ul></div></section></div>"""
    ).text
    assert all(part in text for part in ("Cookies", "bake(n)", "A side note.", "A jar.", "Other"))
    assert text.count("Changed in") == 2
    assert "Home" not in text


def test_a_chinese_character_weighs_as_much_as_several_letters():
    paragraphs = "".join(f"<p>跳蛛是蜘蛛目中最大的一科，视力极好，会先观察第{n}个猎物。</p>" for n in range(6))
    text = extract(f"<div>{paragraphs}</div><div class=sidebar>{prose('noise', 7)}</div>").text
    assert text.count("跳蛛") == 6
    assert "noise" not in text


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<h1>Hello</h1><p>One sentence.</p>", "Hello\n\nOne sentence."),
        ("<header><h1>Hello</h1></header><main><p>One sentence.</p></main>", "Hello\n\nOne sentence."),
        (f"<h1>Hello</h1><p>Hi.</p><div class=footer>{prose('law', 2)}</div>", "Hello\n\nHi."),
        ("<ul><li><a href=a>First</a><li><a href=b>Second</a></ul>", "First\n\nSecond"),
        (MENU, "Home Shop About us"),
        ("bare", "bare"),
        ("<script>draw()</script>", ""),
    ],
)
def test_tiny_pages_keep_their_text(body, text):
    assert extract(body).text == text


def test_the_markdown_starts_with_the_main_heading():
    body = f"<h1><a href=/>Site</a></h1><div><p>News</p><p>{sentence('it')}</p><h2>Spiders</h2>{prose('legs')}</div>"
    assert extract(body, "<title>Spiders | Site</title>").markdown.startswith(f"## Spiders\n\nNews\n\n{sentence('it')}")


@pytest.mark.parametrize(
    ("name", "samples", "f1", "floor"),
    [("extract-aeb", aeb_samples, aeb_f1, 0.96), ("extract-wcxb", wcxb_samples, wcxb_f1, 0.85)],
)
def test_f1_on_public_data(name, samples, f1, floor):
    assert f1([(with_salticid(sample), sample.truth) for sample in samples(shared(f"data/{name}"))]) >= floor
