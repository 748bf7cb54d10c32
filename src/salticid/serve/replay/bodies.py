"""The body that replay sends for each type of response. The only documents are HTML that we wrote or rewrote."""

import re
from html import escape
from typing import NamedTuple

from salticid.errors import FetchError
from salticid.model.page import Page
from salticid.store.mementos import Stream
from salticid.web import media, urls
from salticid.web.rewriter import Links, Rewriter, decode_css, rewrite_css

_IMAGE = re.compile(r"image/(?:png|apng|jpe?g|gif|webp|avif|bmp|x-icon|vnd\.microsoft\.icon)")
_RECORDING = re.compile(r"(audio|video)/[\w.-]+", re.ASCII)
_SVG = "image/svg+xml"
_HTML = "text/html; charset=utf-8"
_NOTICE = (
    '<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">'
    '<meta name="color-scheme" content="light dark"><title>{title}</title>'
    "<style>body{{font:16px/1.5 system-ui;max-width:44em;margin:2em auto;padding:0 1em;overflow-wrap:anywhere}}"
    "h1{{font-size:1.25em}}pre{{font:inherit;white-space:pre-wrap}}</style><h1>{title}</h1>{html}"
)


class Body(NamedTuple):
    content: bytes | Stream
    content_type: str
    is_download: bool = False
    is_ours: bool = False  # No part of its markup comes from the crawl.


def replayed(page: Page, links: Links, raw_address: str, is_opened: bool) -> Body:
    """`is_opened` if it is to fill a window or a frame, rather than be part of a page."""
    try:
        return _replayed(page, links, raw_address, is_opened)
    except FetchError as refusal:
        return notice("This cannot be shown", f"{page.url}: {refusal}.", _download(raw_address))


def of_file(content: bytes | Stream, kind: str, url: str, raw_address: str, is_opened: bool, text: str = "") -> Body:
    """What is neither markup nor text. `text` is that of a document."""
    recording = _RECORDING.fullmatch(kind)
    if _IMAGE.fullmatch(kind) or (recording and not is_opened):
        return Body(content, kind)
    if not is_opened:
        return Body(content, _inert(kind), is_download=True)  # As an image or a font it serves all the same.
    if kind == _SVG:  # As an image it has no links and loads nothing. As a document it would.
        return _alone(f'<img src="{escape(raw_address)}" alt="" style="max-width:100%">')
    if recording:
        return _alone(f'<{recording[1]} src="{escape(raw_address)}" controls style="max-width:100%"></{recording[1]}>')
    size = len(content) if isinstance(content, bytes) else content.size
    more = _download(raw_address) + (text and f"<pre>{escape(text)}</pre>")
    return notice(urls.path(url).rpartition("/")[2] or url, f"{kind}, {size:,} bytes.", more)


def raw(page: Page | Stream) -> Body:
    if isinstance(page, Stream):
        return Body(page, _inert(page.content_type), is_download=True)
    try:
        return Body(page.body, _inert(page.content_type), is_download=True)
    except FetchError:
        return Body(page.capture.body, _inert(""), is_download=True)


def notice(title: str, text: str, html: str = "") -> Body:
    page = _NOTICE.format(title=escape(title), html=f"<p>{escape(text)}</p>{html}")
    return Body(page.encode(errors="replace"), _HTML, is_ours=True)


def _replayed(page: Page, links: Links, raw_address: str, is_opened: bool) -> Body:
    kind = page.content_type
    if page.markup is not None:
        return Body(Rewriter(links, page.settings.max_nesting).document(page.markup).encode(errors="replace"), _HTML)
    if kind == "text/css":
        css = rewrite_css(decode_css(page.body, page.capture.header("content-type")), links)
        return Body(css.encode(errors="replace"), "text/css; charset=utf-8")
    if media.is_text(kind) and kind != _SVG:
        return Body(page.source.encode(errors="replace"), "text/plain; charset=utf-8")
    # A browser's PDF viewer is outside the sandbox, and follows links.
    text = page.document.text if is_opened and kind in media.DOCUMENTS else ""
    return of_file(page.body, kind, page.url, raw_address, is_opened, text)


def _alone(element: str) -> Body:
    return Body(f'<!doctype html><body style="margin:0">{element}'.encode(), _HTML, is_ours=True)


def _inert(kind: str) -> str:
    """The media type, or a generic one if it is not safe to put in a header."""
    return kind if re.fullmatch(r"[\w.+-]+/[\w.+-]+", kind, re.ASCII) else "application/octet-stream"


def _download(raw_address: str) -> str:
    return f'<p><a href="{escape(raw_address)}">Download it as it came</a></p>'
