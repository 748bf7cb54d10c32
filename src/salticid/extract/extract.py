"""The entry points of extraction: from HTML or plain text to a `Document`."""

import re
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from salticid.extract import comments, image_labels, inline, markup, selection
from salticid.extract.blocks import Writer
from salticid.extract.document import Block, Document
from salticid.extract.features import Hints
from salticid.extract.genre import genre_of
from salticid.extract.headline import heading_text, main_heading, without_site_name
from salticid.extract.inline import Resolver
from salticid.extract.language import language_of
from salticid.extract.layout import Layout
from salticid.extract.links import link_resolver
from salticid.extract.markup import maths
from salticid.extract.metadata import Metadata
from salticid.extract.nodes import Html, parse
from salticid.extract.reader import lay_out

_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\ufeff\ud800-\udfff]")
_LAID_OUT = re.compile(r"\n[ \t]|\t| {3}")


def from_html(html: Html, url: str, language: str | None = None) -> Document:
    """`url` is the page's own address, and `language` its Content-Language header."""
    page = read(html, url)
    layout, heading = page.layout, page.hints.heading
    blocks, is_manual = selection.main_content(layout, page.hints, page.resolve)
    title = page.declared.title or next(filter(None, (heading_text(layout, box) for box in layout.headings)), None)
    prose = " ".join([block.text for block in blocks if block.kind != "code"])
    site_name = page.declared.opengraph.get("site_name")
    return replace(
        page.declared,
        blocks=tuple(blocks),
        comments=tuple(blocks_of(comments.as_html(page.comments, blocks), page.resolve)) if page.comments else (),
        is_manual=is_manual,
        title=title,
        headline=title and without_site_name(title, site_name, heading_text(layout, heading) if heading else None),
        language=language_of(prose, *page.languages, language),
    )


class Reading(NamedTuple):
    """A page before its content is chosen."""

    declared: Document  # Its metadata.
    languages: tuple[str | None, ...]
    comments: list[comments.Comment]
    layout: Layout
    hints: Hints
    resolve: Resolver


def read(html: Html, url: str) -> Reading:
    tree = parse(html)
    resolve, metadata = link_resolver(tree, url), Metadata(tree)
    declared = replace(metadata.document(resolve), images=image_labels.labels(tree, resolve))
    genre, remarks, expects_tex = genre_of(url, metadata.types), comments.read(tree), maths.is_expected(tree)
    for node in comments.outermost_of(remarks):
        node.attrs["role"] = "comment"
    markup.normalize(tree, url)
    layout = lay_out(tree.find("body"), resolve, expects_tex)
    heading = main_heading(layout, metadata.titles, metadata.meta.get("og:site_name"))
    hints = Hints(heading, genre, declared.description or "", url)
    return Reading(declared, metadata.languages, remarks, layout, hints, resolve)


def from_text(text: str, language: str | None = None) -> Document:
    return Document(tuple(text_blocks(text)), language=language_of(text, language))


def text_blocks(text: str) -> list[Block]:
    """Blank lines divide the paragraphs. Those that are laid out with spaces become code, which keeps the layout."""
    lines = map(str.rstrip, _UNPRINTABLE.sub("", text).splitlines())
    return [_text_block(list(paragraph)) for filled, paragraph in groupby(lines, key=bool) if filled]


def blocks_of(html: str, resolve: Resolver) -> list[Block]:
    """The blocks of a piece of HTML, with no boilerplate removal."""
    tree = parse(html)
    markup.normalize(tree)
    layout, writer = lay_out(tree.find("body"), resolve), Writer(resolve)
    writer.write(layout.body)
    writer.write_footnotes(layout.footnotes)
    return writer.blocks


def _text_block(lines: list[str]) -> Block:
    text = "\n".join(lines)
    if _LAID_OUT.search(text):
        fence = inline.fence_for(text, 3)
        return Block("code", text, f"{fence}\n{text}\n{fence}")
    return Block("paragraph", text, inline.paragraph(inline.escape(line.lstrip()) for line in lines))
