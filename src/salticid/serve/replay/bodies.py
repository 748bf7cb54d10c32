"""The body that replay sends for each type of response. The only documents are HTML that we wrote or rewrote."""

import re
from collections.abc import Callable
from html import escape
from typing import NamedTuple

from salticid.errors import FetchError
from salticid.model.page import Page
from salticid.serve.replay.rewriter import Rewriter, rewrite_css
from salticid.web import encoding, media, urls

_SHOWN_AS_IT_IS = re.compile(
    r"image/(?:png|apng|jpe?g|gif|webp|avif|bmp|x-icon|vnd\.microsoft\.icon)|(?:audio|video)/(?:mp4|mpeg|ogg|webm|wav)"
)
_SVG = "image/svg+xml"
_CHARSET_RULE = re.compile(rb'@charset "([\w-]+)";')
_HTML = "text/html; charset=utf-8"
_NOTICE = (
    '<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">'
    '<meta name="color-scheme" content="light dark"><title>{title}</title>'
    "<style>body{{font:16px/1.5 system-ui;max-width:44em;margin:2em auto;padding:0 1em;overflow-wrap:anywhere}}"
    "h1{{font-size:1.25em}}pre{{font:inherit;white-space:pre-wrap}}</style><h1>{title}</h1>{html}"
)


class Body(NamedTuple):
    content: bytes
    content_type: str
    is_download: bool = False
    is_ours: bool = False  # No part of its markup comes from the crawl.


def replayed(page: Page, locate: Callable[[str], str], raw_address: str, is_opened: bool) -> Body:
    """`is_opened` if it is to fill a window or a frame, rather than be part of a page."""
    try:
        return _replayed(page, locate, raw_address, is_opened)
    except FetchError as refusal:
        return notice("This cannot be shown", f"{page.url}: {refusal}.", _download(raw_address))


def raw(page: Page) -> Body:
    try:
        return Body(page.body, _inert(page.content_type), is_download=True)
    except FetchError:
        return Body(page.capture.body, _inert(""), is_download=True)


def notice(title: str, text: str, html: str = "") -> Body:
    page = _NOTICE.format(title=escape(title), html=f"<p>{escape(text)}</p>{html}")
    return Body(page.encode(errors="replace"), _HTML, is_ours=True)


def _replayed(page: Page, locate: Callable[[str], str], raw_address: str, is_opened: bool) -> Body:
    kind = page.content_type
    rewriter = Rewriter(page.outline.resolve, locate, page.settings.max_nesting)
    if page.markup is not None:
        return Body(rewriter.document(page.markup).encode(errors="replace"), _HTML)
    if kind == "text/css":
        return Body(rewrite_css(_sheet(page), rewriter.relink).encode(errors="replace"), "text/css; charset=utf-8")
    if _SHOWN_AS_IT_IS.fullmatch(kind):
        return Body(page.body, kind)
    if media.is_text(kind) and kind != _SVG:
        return Body(page.source.encode(errors="replace"), "text/plain; charset=utf-8")
    if not is_opened:
        return raw(page)  # As an image or a font it serves all the same.
    if kind == _SVG:  # As an image it has no links and loads nothing. As a document it would.
        image = f'<img src="{escape(raw_address)}" alt="" style="max-width:100%">'
        return Body(f'<!doctype html><body style="margin:0">{image}'.encode(), _HTML, is_ours=True)
    # A browser's PDF viewer is outside the sandbox, and follows links.
    text = f"<pre>{escape(page.document.text)}</pre>" if kind in media.DOCUMENTS else ""
    name = urls.path(page.url).rpartition("/")[2] or page.url
    return notice(name, f"{kind}, {len(page.body):,} bytes.", _download(raw_address) + text)


def _sheet(page: Page) -> str:
    declared = page.capture.header("content-type")
    if "charset" not in declared.lower() and (rule := _CHARSET_RULE.match(page.body)):
        declared = f"text/css; charset={rule[1].decode()}"
    return encoding.decode(page.body, encoding.sniff(page.body, declared, markup=False))


def _inert(kind: str) -> str:
    """The media type, or a generic one if it is not safe to put in a header."""
    return kind if re.fullmatch(r"[\w.+-]+/[\w.+-]+", kind, re.ASCII) else "application/octet-stream"


def _download(raw_address: str) -> str:
    return f'<p><a href="{escape(raw_address)}">Download it as it came</a></p>'
