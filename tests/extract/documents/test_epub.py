import re

from salticid.extract.documents import epub as reader
from tests.extract.documents.files import epub, read


def test_chapters_come_in_reading_order_with_only_the_links_that_lead_somewhere():
    first = '<h1>One</h1><p><a href="part%201.xhtml">Next</a>, <a href="https://example.org/">out</a></p>'
    document = read(epub(first, '<h1>Two</h1><p><img src="a.png" alt="A web"/></p>'))
    assert document.markdown == "# One\n\nNext, [out](https://example.org/)\n\n# Two\n\nA web"
    assert (document.title, document.author, document.error) == ("Webs", "Ann Lee", None)


def test_each_note_is_told_from_those_of_other_chapters():
    chapter = '<p>Text<a epub:type="noteref" href="#n">1</a></p><aside epub:type="footnote" id="n">Note</aside>'
    html = reader.convert(epub(chapter, chapter), 500).html
    targets = re.findall('href="#(.*?)" role="doc-noteref"', html)
    assert len(set(targets)) == 2 and targets == re.findall('id="([^"]*)" role="doc-footnote"', html)


def test_chapters_that_cannot_be_read_are_told_of():
    locked = {"META-INF/encryption.xml": '<e><CipherReference URI="book/part%201.xhtml"/></e>'}
    document = read(epub("<p>Kept</p>", "<p>Ciphertext</p>", "<div>" * 50_000, parts=locked))
    assert document.text == "Kept" and "DRM" in document.error and "nested" in document.error
