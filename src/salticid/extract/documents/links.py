"""The links of a document, each with its text. The crawl loop asks for them, so no more is read than they need.

A file that cannot be read has none. Its text, when that is asked for, comes with the reason.
"""

import re
from contextlib import suppress

from salticid.extract.documents import read
from salticid.web import media, urls
from salticid.web.link_extractor import Outline

_LONGEST_TEXT = 300
_OFFICE_LINK = re.compile(rb"""TargetMode=["']External|HYPERLINK|<\w+:a\s[^<>]*href""")


def of_markdown(text: str, url: str, max_nesting: int) -> dict[str, str]:
    from salticid.extract.documents import markdown

    return _of_html(markdown.convert(text, max_nesting).html, url)


def of_file(data: bytes, media_type: str, url: str, max_nesting: int) -> dict[str, str]:
    """`media_type` is one of `media.DOCUMENTS`."""
    with suppress(Exception):
        if media_type == media.PDF:
            return _of_pdf(data, url)
        if media_type == media.EPUB or _may_have_links(data):
            return _of_html(read.convert(data, media_type, max_nesting).html, url)
    return {}


def _of_pdf(data: bytes, url: str) -> dict[str, str]:
    from salticid.extract.documents import pdf

    found: dict[str, str] = {}
    for reference, text in pdf.links(data):
        if (target := urls.resolve(reference, url)) and not found.get(target):
            found[target] = " ".join(text.split())[:_LONGEST_TEXT]
    return found


def _may_have_links(office_file: bytes) -> bool:
    from salticid.extract.documents.package import Package

    package = Package(office_file)
    names = sorted((name for name in package.sizes if name.endswith((".xml", ".rels"))), key=package.sizes.__getitem__)
    return any(_OFFICE_LINK.search(package.markup(name)) for name in names)


def _of_html(html: str, url: str) -> dict[str, str]:
    return Outline(html.encode(errors="replace"), url).links()
