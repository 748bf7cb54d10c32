"""A file's bytes outrank its declared type, from the crawl to search and refresh."""

import pytest

import salticid
from salticid.web import media
from tests.conftest import paths
from tests.extract.documents.files import docx, epub, odf, page, paragraph, pdf, read, xml, zipped
from tests.server import Reply, html

WARRANTY = docx(paragraph("Guaranteed for seven winters"))
OLD = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)
FILES = {
    media.DOCX: WARRANTY,
    media.ODT: odf("text", "<text:p>Guaranteed for seven winters</text:p>"),
    media.EPUB: epub("Guaranteed for seven winters"),
    media.PDF: b"<br />\n<b>Warning</b>: headers already sent\n" + pdf("Guaranteed for seven winters"),
    "text/html": b"<!DOCTYPE html><p>Guaranteed for seven winters",
}


@pytest.mark.parametrize(
    "declared", ["", "application/zip", "application/octet-stream", "text/html", media.PDF, media.XLSX]
)
@pytest.mark.parametrize("kind", FILES)
def test_the_bytes_decide(kind, declared):
    found = page(FILES[kind], declared)
    assert (found.content_type, found.text, found.document.error) == (kind, "Guaranteed for seven winters", None)


def test_a_page_about_pdf_is_not_one():
    assert page(b"<html><pre>" + pdf("Hello") + b"</pre></html>", "text/html").content_type == "text/html"


@pytest.mark.parametrize(
    ("data", "declared", "reason"),
    [
        (OLD, "application/msword", ".doc"),
        (OLD + "EncryptedPackage".encode("utf-16-le"), media.DOCX, "encrypted"),
        (rb"{\rtf1 Hello}", "text/rtf", "RTF"),
        (bytes(range(256)), "", "application/octet-stream"),
        (zipped({"inner.docx": WARRANTY}), "text/html", "application/zip"),
    ],
    ids=range(5),
)
def test_other_types_say_that_they_are_not_read(data, declared, reason):
    document = read(data, declared)
    assert not document.text and reason in document.error


def test_documents_are_crawled_searched_and_refreshed(serve, crawl, out):
    routes = {
        "/download": Reply(WARRANTY, content_type="application/zip"),
        "/archive": Reply(zipped({"notes.txt": "x"}), content_type="application/zip"),
        "/old.doc": Reply(OLD, content_type="application/msword"),
    }
    site = serve({"/": html("Home", *routes), **routes})
    folder = crawl(site.url)
    assert paths(folder) == ["/", "/download", "/old.doc"] and folder.status().skipped_by_reason == {"media": 1}
    assert [page.url for page in folder.pages() if page.error] == [f"{site.origin}/old.doc"]
    assert [hit.url for hit in folder.search("winters")] == [f"{site.origin}/download"]

    saved = {"docProps/core.xml": xml("core", "<modified>2026-03-05</modified>")}
    for text, changes in ("Guaranteed for seven winters", 0), ("Guaranteed for six winters", 1):
        site.routes["/download"] = Reply(docx(paragraph(text), saved), content_type="application/zip")
        assert salticid.refresh(out, all=True).changed == changes
