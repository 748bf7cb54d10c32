"""The assets that a response names: those of a page, and those that an asset needs in its turn."""

import itertools
from collections.abc import Iterable

from salticid.model.page import Page
from salticid.model.visit import Kind, Visit
from salticid.web import assets, embeds, encoding, media, urls
from salticid.web.assets import FRAME, MANIFEST, SCRIPT, STYLE
from salticid.web.rewriter import decode_css

_SVG = "image/svg+xml"


def named_by(page: Page, kind: str = FRAME) -> dict[str, str]:
    """The kind of each URL. `kind` is what the response was loaded as. Raises `FetchError`."""
    found: dict[str, str] = {}
    preloads = [one for link in page.header_links for one in assets.of_link(*link)] if kind == FRAME else []
    for reference, its_kind in itertools.chain(preloads, _references(page, kind)):
        if assets.is_address(reference) and (target := page.outline.resolve(reference)):
            found.setdefault(urls.without_route(target), its_kind)
            if len(found) >= page.settings.max_links:
                break
    found.pop(urls.without_route(page.url), None)
    return named_by(page.raw) | found if page.raw else found  # A replay that runs scripts starts from what was sent.


def may_name_others(kind: str, content_type: str) -> bool:
    """Whether a stored asset is worth reading."""
    return kind in (FRAME, STYLE, SCRIPT, MANIFEST) or content_type == "text/css"


def as_style_sheet(page: Page) -> Page:
    """What is loaded as a style sheet, with the type of one. Raises `FetchError`.

    Browsers take one that has no type, and on old sites one that is declared as plain text or HTML.
    """
    if page.content_type not in ("text/plain", "text/html") or media.is_html(media.sniff("", page.body)):
        return page
    _, mark, parameters = page.capture.header("content-type").partition(";")
    return Page(page.visit, page.capture.with_header("Content-Type", f"text/css{mark}{parameters}"), page.settings)


def visits(source: Visit, found: dict[str, str]) -> list[Visit]:
    """An asset's visit has its kind as its text, and as its nesting the number of assets that lead to it."""
    nesting = source.nesting + 1 if source.kind is Kind.ASSET else 0
    return [
        Visit(url, source.depth + 1, source.url, kind, Kind.ASSET, nesting=nesting)
        for url, kind in found.items()
        if kind != FRAME or nesting < embeds.MOST_NESTING
    ]


def _references(page: Page, kind: str) -> Iterable[assets.Reference]:
    """A page that is sent in place of a picture or a script is never shown, so it needs nothing."""
    page = as_style_sheet(page) if kind == STYLE else page
    declared = page.content_type
    if kind == FRAME and (page.markup or declared == _SVG):
        return assets.of_markup(page.markup or page.source.encode(errors="replace"), page.settings.max_nesting)
    if media.is_html(declared) or not media.is_text(declared):
        return ()
    if kind == STYLE or (declared == "text/css" and kind != FRAME):
        return assets.of_css(decode_css(page.body, page.capture.header("content-type")))
    if kind == SCRIPT:
        return assets.of_script(_text(page))
    return assets.of_manifest(_text(page)) if kind == MANIFEST else ()


def _text(page: Page) -> str:
    return encoding.decode(page.body, encoding.sniff(page.body, page.capture.header("content-type"), markup=False))
