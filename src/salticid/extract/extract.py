"""The entry points of extraction: from HTML or plain text to a `Document`."""

import re
from dataclasses import replace
from functools import cache, partial
from itertools import groupby

import ada_url
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from salticid.extract import inline
from salticid.extract.blocks import data_tables, heading_block, write_blocks
from salticid.extract.document import Block, Document, Kind
from salticid.extract.genre import Genre, genre_of
from salticid.extract.headline import heading_text, main_heading, without_site_name
from salticid.extract.inline import SPACE, Resolver
from salticid.extract.language import language_of
from salticid.extract.layout import HEADINGS, Box, Layout
from salticid.extract.metadata import Metadata
from salticid.extract.reader import lay_out
from salticid.extract.roles import Role
from salticid.extract.selection import boilerplate_roles, select

VERSION = 2  # A cache key: raise it whenever the output changes.

MAX_URL_LENGTH = 4096  # Each block under a link repeats its address.
LINK_SCHEMES = ("http:", "https:", "ftp:", "mailto:", "tel:")

_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\ufeff\ud800-\udfff]")
_LAID_OUT = re.compile(r"\n[ \t]|\t| {3}")


def from_html(html: str, url: str, language: str | None = None) -> Document:
    """`url` is the page's own address, and `language` its Content-Language header.

    Parsing takes time in the square of the nesting, so the caller checks that first, with `web.nesting`.
    """
    # With mutation events on, a long <select> takes quadratic time.
    tree = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
    resolve = link_resolver(tree, url)
    metadata = Metadata(tree)
    site_name = metadata.meta.get("og:site_name")
    genre = genre_of(url, metadata.types)

    for node in tree.css("script, style"):  # Or they would count as the text of the elements around them.
        node.decompose()
    layout = lay_out(tree.body, boilerplate_roles(genre) - {Role.DETAIL})  # The heading may be in a <header>.
    heading = main_heading(layout, metadata.titles, site_name)
    blocks = _main_content(layout, heading, genre, resolve)

    headings = (heading_text(layout, box) for box in layout.boxes if box.tag in HEADINGS)
    title = metadata.title or next(filter(None, headings), None)
    prose = " ".join(block.text for block in blocks if block.kind is not Kind.CODE)
    return replace(
        metadata.document(resolve),
        blocks=tuple(blocks),
        title=title,
        headline=title and without_site_name(title, site_name, heading_text(layout, heading) if heading else None),
        language=language_of(prose, *metadata.languages, language),
    )


def from_text(text: str, language: str | None = None) -> Document:
    return Document(tuple(text_blocks(text)), language=language_of(text, language))


def text_blocks(text: str) -> list[Block]:
    """Blank lines divide the paragraphs. Those that are laid out with spaces become code, which keeps the layout."""
    lines = map(str.rstrip, _UNPRINTABLE.sub("", text).splitlines())
    return [_text_block(list(paragraph)) for filled, paragraph in groupby(lines, key=bool) if filled]


def blocks_of(html: str, resolve: Resolver) -> list[Block]:
    """The blocks of a piece of HTML, with no boilerplate removal."""
    layout = lay_out(LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS).body, frozenset())
    return write_blocks(layout.boxes[0], layout.passages, data_tables(layout), resolve)


def _main_content(layout: Layout, heading: Box | None, genre: Genre, resolve: Resolver) -> list[Block]:
    grids = data_tables(layout)
    root, passages, is_body = select(layout, heading, genre, grids)
    blocks = write_blocks(root, passages, grids, resolve)
    if heading and not root.holds(heading):
        runs = [run for passage in layout.passages[heading.start : heading.end] for run in (*passage.runs, SPACE)]
        block = heading_block(runs, heading.tag, resolve)
        # An article's text is its body alone; the Markdown is read on its own, and needs the heading.
        blocks.insert(0, block._replace(text="") if is_body else block)
    return blocks


def _text_block(lines: list[str]) -> Block:
    text = "\n".join(lines)
    if _LAID_OUT.search(text):
        fence = inline.fence_for(text, 3)
        return Block(Kind.CODE, text, f"{fence}\n{text}\n{fence}")
    return Block(Kind.PARAGRAPH, text, inline.paragraph(inline.escape(line.lstrip()) for line in lines))


def link_resolver(tree: LexborHTMLParser, url: str) -> Resolver:
    """A function that makes the page's links absolute, honouring `<base>`."""
    element = tree.css_first("base[href]")
    base = (element and _joined(url, element.attributes["href"] or "")) or url
    return cache(partial(_joined, base))


def _joined(base: str, reference: str) -> str | None:
    if len(reference) > MAX_URL_LENGTH:
        return None
    try:
        url = ada_url.join_url(base, reference)
    except ValueError:
        return None
    return url if url.startswith(LINK_SCHEMES) else None
