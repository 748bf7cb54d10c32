"""Turns a post's body into text and Markdown, telling the author's words from quotes, signatures and buttons."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from html import escape
from itertools import count, groupby, islice
from typing import NamedTuple

from salticid.extract.blocks import MAX_FRAMES
from salticid.extract.document import QUOTE_MARKER, Block, Document, Frame
from salticid.extract.extract import blocks_of, text_blocks
from salticid.extract.inline import Resolver
from salticid.forum.posts import class_names
from salticid.forum.posts.flat_page import TEXT, FlatPage, Line, Node, within
from salticid.forum.posts.marks import Marks
from salticid.forum.posts.records import PostExtent
from salticid.forum.posts.timestamps import EDITING

KEPT_ATTRIBUTES = ("href", "src", "data-src", "alt", "width", "start", "colspan", "rowspan", "data-lang", "alttext")
VOID_TAGS = frozenset({"br", "hr", "img", "meta", "link", "wbr", "col", "area", "track"})
RAW_TAGS = frozenset({"xmp", "plaintext", "noscript"})  # Written out again, they would be parsed differently.
EDGE_LINES = 3
MIN_POSTS_FOR_TEMPLATE = 3
MAX_CONTROL = 200  # An element with more prose than this is no button, whatever it is called.

_QUOTE_HEADING = re.compile(r"(?:quote|zitat|citation|cita|citazione|citaat|cytat|цитата|引用) ?[:：]", re.IGNORECASE)
_EDIT_NOTE = re.compile(
    r"\W*(?:last edit|last modified|edited (?:by|.{0,30}\d.* by )|this post (?:was|has been) (?:last )?(?:edit|modif))",
    re.I,
)
MAX_ATTRIBUTION = 200
MAX_SIGNATURE_LINES = 12

_MARKERS = re.compile(r"(?: ?>)+ ?")
_SIGNATURE = re.compile(r"-- ?|_{15,}|-{5,} ?next part ?-{5,}")
_FORWARDED = re.compile(r"-{3,} ?original message ?-{3,}", re.IGNORECASE)
_WROTE = re.compile(
    r"\b(?:wrote|writes|said|says|quote|quoting|posted|schrieb|écrit|escribió|escreveu|scritto|schreef|skrev|napisał"
    r"|pisze|napsal|kirjoitti|yazdı|писал|пишет|написал|сказал)|写道|書きました|\S@\S|\d:\d\d",
    re.IGNORECASE,
)


class _Open(NamedTuple):
    """An element whose end tag is still to be written."""

    end: int
    tag: str
    wraps_quote: bool


def bodies(marks: Marks, records: Sequence[PostExtent], authors: Set[str], resolve: Resolver) -> list[tuple[str, str]]:
    """The text and the Markdown of each post."""
    template = _template_text(marks, records)
    written = []
    for record in records:
        html = "".join(_html(marks, record, template))
        written.append(write(blocks_of(html, resolve), authors, _is_plain_text(marks.flat, record)))
    return written


def _template_text(marks: Marks, records: Sequence[PostExtent]) -> set[Node]:
    """The lines that most bodies begin or end with, and notes of editing."""
    edges = []
    for record in records:
        lines = within(marks.flat.lines, *record.body)
        edges.append({*lines[:EDGE_LINES], *lines[-EDGE_LINES:]} if len(lines) > 1 else set())
    counts = Counter(text for lines in edges for text in {line.text for line in lines if _is_wording(line)})
    common = max(MIN_POSTS_FOR_TEMPLATE, 0.8 * len(records))
    return {
        piece
        for lines in edges
        for line in lines
        if counts[line.text] >= common or _is_edit_note(marks, line)
        for piece in line.pieces
    }


def _is_edit_note(marks: Marks, line: Line) -> bool:
    times = within(marks.times, line.start, line.end)
    is_dated = any(time.moment.has_clock and EDITING.search(time.moment.rest) for time in times)
    return is_dated or _EDIT_NOTE.match(line.text) is not None


def _is_wording(line: Line) -> bool:
    """Whether the line is more than a horizontal rule. A rule is kept, since a signature may follow it."""
    return not line.pieces[0].in_quote and any(map(str.isalnum, line.text))


def _is_plain_text(flat: FlatPage, record: PostExtent) -> bool:
    """Whether the body is preformatted because it is mail, and not because it is code."""
    lines = within(flat.lines, *record.body)
    preformatted = sum(any(node.tag == "pre" for node in islice(line.block.lineage(), 3)) for line in lines)
    elements = within(flat.elements, *record.body)
    has_markup = any(node.tag in ("code", "p") and node.children for node in elements)
    return preformatted > 0.8 * len(lines) and not has_markup


def _html(marks: Marks, record: PostExtent, omitted: Set[Node]) -> Iterator[str]:
    """The body as clean HTML, so that the Markdown writer of ordinary pages can take it from there."""
    nodes = marks.flat.nodes
    index, end = record.body
    yield "<pre>" if record.node.tag == "pre" else ""
    index += record.is_element
    closing: list[_Open] = []
    while index < end:
        node = nodes[index]
        while closing and closing[-1].end <= index:
            yield f"</{closing.pop().tag}>"
        if node.tag == TEXT:
            yield "" if node in omitted else escape(node.text)
        elif _is_omitted(marks, node, record):
            index = node.end
            continue
        else:
            # The wrapper of a quote, its heading and the <blockquote> in it are one quote.
            in_wrapper = bool(closing) and closing[-1].wraps_quote
            is_quote = _is_quote(marks.flat, node)
            tag = _tag(node, is_quote, in_wrapper)
            yield f"<{tag}{_attributes(node)}>"
            if tag not in VOID_TAGS:
                closing.append(_Open(node.end, tag, node.tag != "blockquote" and (in_wrapper or is_quote)))
        index += 1


def _tag(node: Node, is_quote: bool, in_wrapper: bool) -> str:
    if is_quote and node.tag not in ("td", "tr", "tbody", "table", *VOID_TAGS):
        return "div" if in_wrapper else "blockquote"
    return "div" if node.tag in RAW_TAGS else node.tag


def _is_quote(flat: FlatPage, node: Node) -> bool:
    if node.tag == "blockquote" or node.name.is_quote:
        return True
    if node.tag != "div" or len(node.children) < 2:
        return False
    return node.children[0].tag == "div" and _QUOTE_HEADING.fullmatch(flat.label(node.children[0])) is not None


def _is_omitted(marks: Marks, node: Node, record: PostExtent) -> bool:
    words = node.name.words
    if node.tag in ("button", "form", "nav") or not class_names.SIGNATURE.isdisjoint(words):
        return not _is_in_code(node)
    if not node.attributes or node.tag == "img" or _is_in_code(node):
        return False
    if (
        not class_names.CONTROLS.isdisjoint(words)
        or node.get("href") == "#"
        or node.get("href").startswith("javascript:")
    ):
        return marks.prose(node) < min(MAX_CONTROL, 0.8 * marks.prose(record.body) + 1) and "spoiler" not in words
    is_folded = (
        node.in_quote
        or node.tag == "blockquote"
        or any("spoiler" in around.name.words for around in islice(node.lineage(), 3))
    )
    is_hidden = class_names.is_hidden(node.tag, node.attributes)
    return is_hidden and not is_folded and marks.prose(node) < marks.prose(record.body)


def _is_in_code(node: Node) -> bool:
    return node.tag == "span" and any(around.tag == "code" for around in islice(node.lineage(), 4))


def _attributes(node: Node) -> str:
    kept = (*KEPT_ATTRIBUTES, "class") if node.tag in ("pre", "code") else KEPT_ATTRIBUTES
    return "".join(f' {name}="{escape(value)}"' for name, value in node.attributes.items() if value and name in kept)


def write(blocks: Sequence[Block], authors: Set[str], is_plain_text: bool) -> tuple[str, str]:
    """The author's own words as text, and the whole post as Markdown with its quotes."""
    serials = count(-1, -1)
    blocks = [
        part for block in _unsigned(blocks, is_plain_text) for part in _with_quotes(block, is_plain_text, serials)
    ]
    own = []
    for index, block in enumerate(blocks):
        if not _is_quoted(block):
            introduces = index + 1 < len(blocks) and _is_quoted(blocks[index + 1])
            own.append(block._replace(text=_without_attribution(block.text, authors)) if introduces else block)
    return Document(tuple(own)).text, Document(tuple(blocks)).markdown


def _is_quoted(block: Block) -> bool:
    return any(frame.marker == QUOTE_MARKER for frame in block.frames)


def _is_prose(block: Block, is_plain_text: bool) -> bool:
    return block.kind == "paragraph" or (is_plain_text and block.kind == "code")


def _unsigned(blocks: Sequence[Block], is_plain_text: bool) -> Sequence[Block]:
    """The blocks before the line that starts a signature or a mailing list's footer."""
    remaining = sum(block.text.count("\n") + 1 for block in blocks)
    for index, block in enumerate(blocks):
        lines = block.text.split("\n")
        for number, line in enumerate(lines if _is_prose(block, is_plain_text) and not block.frames else ()):
            is_near_end = remaining - number <= MAX_SIGNATURE_LINES or (is_plain_text and line == "-- ")
            if (index or number) and is_near_end and _SIGNATURE.fullmatch(line):
                kept = "\n".join(lines[:number])
                return [*blocks[:index], *([block._replace(text=kept)] if is_plain_text else text_blocks(kept))]
        remaining -= len(lines)
    return blocks


def _with_quotes(block: Block, is_plain_text: bool, serials: Iterator[int]) -> Iterator[Block]:
    lines = block.text.split("\n")
    if not _is_prose(block, is_plain_text) or not (is_plain_text or any(map(_depth, lines))):
        yield block
        return
    forwarded = next((index for index, line in enumerate(lines) if _FORWARDED.fullmatch(line.strip())), len(lines))
    lines[forwarded:] = [f"> {line}" for line in lines[forwarded:]]
    frames: tuple[Frame, ...] = ()
    for depth, run in groupby(lines, key=_depth):
        frames = (*frames[:depth], *(Frame(next(serials), QUOTE_MARKER) for _ in range(depth - len(frames))))
        text = "\n".join(_MARKERS.sub("", line, count=1) if depth else line for line in run)
        yield from (part._replace(frames=block.frames + frames) for part in text_blocks(text))


def _depth(line: str) -> int:
    markers = _MARKERS.match(line)
    is_post_number = line.startswith(">>") and line[2:3].isdigit()  # As image boards refer to a post.
    return min(markers[0].count(">"), MAX_FRAMES) if markers and not is_post_number else 0


def _without_attribution(text: str, authors: Set[str]) -> str:
    """Drops "Ann wrote:" from the end of the text before a quote. Mail may wrap that over two lines."""
    lines = text.split("\n")
    last = lines[-1]
    names_author = last.rstrip(":： ") in authors or (last.count(" ") < 4 and last.partition(" ")[0] in authors)
    if len(last) > MAX_ATTRIBUTION or not last.endswith((":", "：")) or not (names_author or _WROTE.search(last)):
        return text
    is_wrapped = len(lines) > 1 and re.search(r"\d:\d\d", lines[-2]) is not None and not re.search(r"\d:\d\d", last)
    return "\n".join(lines[: -1 - is_wrapped])
