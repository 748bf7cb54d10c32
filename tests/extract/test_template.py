import pickle

import pytest

from salticid.extract.template import SiteTemplate
from tests.extract.pages import extract, prose, sentence

PROMO = "<p>Try our premium plan today, and get the first three months for nothing.</p>"
FOOTER = "<h2>Stay in touch</h2><p>We write once a week.</p><ul><li><a href=/a>Terms</a><li><a href=/b>Jobs</a></ul>"


def site(template, pages=6):
    """Pages in which {n} is the page's number, and {text} is prose of its own."""
    html = f"<main><h1>Page {{n}}</h1>{template}</main>"
    return [extract(html.format(n=n, text=prose(f"topic {n}"), more=prose(f"more {n}"))) for n in range(pages)]


def stripped(documents):
    template = pickle.loads(pickle.dumps(SiteTemplate.learn(documents)))
    return [template.strip(document) for document in documents]


@pytest.mark.parametrize("pages", [5, 50])
@pytest.mark.parametrize(
    ("with_boilerplate", "without"),
    [
        (PROMO + "{text}", "{text}"),
        ("{text}" + PROMO + "{more}", "{text}{more}"),
        ("{text}" + FOOTER, "{text}"),
        ("{text}<ul><li>Point {n}</ul>" + PROMO, "{text}<ul><li>Point {n}</ul>"),
        (PROMO + "<h2>Parameters</h2>{text}", "<h2>Parameters</h2>{text}"),
        (PROMO + "<p>Item {n} is in stock.</p>" + FOOTER, "<p>Item {n} is in stock.</p>"),
    ],
)
def test_repeated_blocks_are_dropped(with_boilerplate, without, pages):
    assert stripped(site(with_boilerplate, pages)) == site(without, pages)


@pytest.mark.parametrize(
    "template",
    [
        "<h2>Parameters</h2>{text}<h2>See also</h2><ul><li>Page {n} again<li>The index</ul>",
        "<p><b>Description</b></p>{text}<p>Returns nothing.</p>{more}",
        "<h2>Usage</h2><h3>Options</h3>{text}",
        "{text}<table><tr><th>Name<th>Type<tr><td>size {n}<td>int</table>",
        "<pre>import spider</pre>{text}<pre>spider.close()</pre>",
        "{text}<dl><dt>timeout<dd>The number of seconds to wait before the call gives up.</dl>{more}",
        "{text}<h2>Errors</h2><p>It raises an error if the connection has already been closed.</p>{more}",
        "{text}<p>The following example shows how the function is usually called:</p><pre>call({n})</pre>",
    ],
)
def test_recurring_structure_is_kept(template):
    assert stripped(site(template)) == site(template)


def test_copies_of_an_article_do_not_make_it_boilerplate():
    copies = [extract(f"<h1>Story</h1>{prose('it', 3)}<p>{sentence(f'visit {n}')}</p>") for n in range(20)]
    documents = copies + site("{text}", 4)
    assert stripped(documents) == documents


def test_an_article_under_many_headings_is_kept():
    documents = site(prose("the story", 12) + "{text}")
    assert stripped(documents) == documents


def test_a_page_is_never_emptied():
    template = SiteTemplate.learn(site("{text}" + PROMO))
    for page in (extract(PROMO), extract("<h1>Offer</h1>" + PROMO), extract("")):
        assert template.strip(page) == page


@pytest.mark.parametrize("pages", [0, 1, 2])
def test_too_few_pages_teach_nothing(pages):
    assert SiteTemplate.learn(site("{text}" + PROMO, pages)) == SiteTemplate()


def test_a_notice_that_is_most_of_each_short_page_is_dropped():
    notice = (
        "<p>" + "Prices include tax and may change without notice, and delivery takes up to ten days. " * 5 + "</p>"
    )
    texts = [document.text for document in stripped(site("<p>Part {n}</p>" + notice, 20))]
    assert texts == [f"Page {n}\n\nPart {n}" for n in range(20)]
