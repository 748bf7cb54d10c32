"""Infers a PDF's headings, paragraphs, lists and code from the sizes and places of its lines, and writes HTML.

It never changes the order of the text, so a wrong guess costs structure and not words.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import pairwise

from salticid.extract.documents.pdf_lines import (
    HYPHEN,
    MAX_LABEL,
    Font,
    Line,
    Sheet,
    Word,
    compounds_in,
    inline_html,
    printable,
)
from salticid.extract.documents.pdf_tables import LEADER, LIST_MARKER, Table, with_aligned_tables, with_ruled_tables

LARGER = 1.14  # Than the body's text: a heading.
MAX_HEADING = 200  # Characters.
MAX_BOLD_HEADING = 90
MAX_LIST_DEPTH = 8
MAX_INDENT = 200  # Spaces in code.
MIN_RUNNING = 3  # Pages that a header or footer stands on.

_NUMBER = re.compile(r"\b[0-9]{1,5}\b")
_SECTION_NUMBER = re.compile(r"(?:[0-9]{1,2}|[A-Z])(?:\.[0-9]{1,2})+\.? ")
_SENTENCE_END = tuple(".:!?。：！？")

Item = Line | Table


class _Kind(Enum):
    PARAGRAPH = auto()
    ITEM = auto()
    CODE = auto()


@dataclass(slots=True)
class _Block:
    kind: _Kind
    lines: list[Line]
    marker: Word | None = None
    number: int | None = None
    right: float = field(init=False)  # Of its longest line.

    def __post_init__(self) -> None:
        self.right = self.lines[0].right


def write(sheets: Sequence[Sheet]) -> str:
    pages = [with_ruled_tables(sheet.words, sheet.rules) for sheet in sheets]
    for sheet, page in zip(sheets, pages, strict=True):
        _apply_marks(sheet, page)
    body = _body_size(sheets)
    pages = _without_running_lines(pages, body)
    leading = _usual_leading(pages, body)
    blocks = _blocks([item for page in pages for item in with_aligned_tables(page)], leading, body)
    return "".join(_html(blocks, body, compounds_in(word for sheet in sheets for word in sheet.words)))


def _apply_marks(sheet: Sheet, page: list[Item]) -> None:
    """Give the words what is drawn apart from them: links, lines that strike them out, and bullets."""
    for area, url in sheet.links:
        for word in sheet.words:
            if area.bottom - word.font.size < word.baseline < area.top and area.holds(word):
                word.url = url
    for at, line in enumerate(page):
        if not isinstance(line, Line) or not line.words[0].is_upright:
            continue
        low, high = line.baseline + 0.15 * line.size, line.baseline + 0.45 * line.size
        for rule in sheet.rules:
            if low < (rule.bottom + rule.top) / 2 < high and line.left - 2 < rule.left < rule.right < line.right + 2:
                for word in line.words:
                    word.is_struck |= (
                        rule.left < word.centre[0] < rule.right and rule.width > rule.height and not word.shift
                    )
        for dot in sheet.dots:
            if low < (dot.bottom + dot.top) / 2 < high and 0 < line.left - dot.right < 1.5 * line.size:
                line.words[0].space = " "
                page[at] = Line([Word("•", dot.left, dot.right, line.baseline, Font(line.size), ""), *line.words])


def _body_size(sheets: Sequence[Sheet]) -> float:
    sizes: Counter[tuple[bool, float]] = Counter()
    for sheet in sheets:
        for word in sheet.words:
            sizes[word.font.is_monospaced, word.font.size] += len(word.text)
    # Listings are set smaller, and may outweigh the prose.
    return max(sizes, key=lambda key: sizes[key] / (5 if key[0] else 1), default=(False, 1))[1]


def _usual_leading(pages: Sequence[Sequence[Item]], body: float) -> float:
    """The ems from one line of a paragraph to the next."""
    drops = Counter(
        round((above.baseline - line.baseline) / body, 1)
        for page in pages
        for above, line in pairwise(page)
        if isinstance(above, Line) and isinstance(line, Line) and above.size == line.size == body
        if len(above.text) > 30 and not above.text.endswith(_SENTENCE_END) and len(above.segments) == 1
    )
    return next((drop for drop, _ in drops.most_common() if 0.9 < drop < 2.6), 1.2)


def _without_running_lines(pages: Sequence[list[Item]], body: float) -> list[list[Item]]:
    """Drop page numbers, and the repeats of a header or footer. Only the page's number may differ between them."""
    alike: dict[tuple[object, ...], list[Line]] = defaultdict(list)
    for number, page in enumerate(pages):
        for line in _outermost([item for item in page if isinstance(item, Line)]):
            if line.size < LARGER * body:
                alike[round(line.baseline), line.text].append(line)
                for found in _NUMBER.finditer(line.text):
                    around = line.text[: found.start()], line.text[found.end() :]
                    alike[round(line.baseline), around, int(found[0]) - number].append(line)
    running = [lines for lines in alike.values() if len(lines) >= MIN_RUNNING]
    dropped = {line for lines in running for line in (lines if lines[0].text.isdecimal() else lines[1:])}
    return [[item for item in page if not isinstance(item, Line) or item not in dropped] for page in pages]


def _outermost(lines: list[Line]) -> Iterator[Line]:
    """The top line and the bottom one, if they stand apart from the rest."""
    lines = sorted(lines, key=lambda line: line.baseline)
    for line, inner in ((lines[0], lines[1]), (lines[-1], lines[-2])) if len(lines) > 2 else ():
        is_row = len(line.segments) > 2 and len(line.segments) == len(inner.segments)
        if abs(line.baseline - inner.baseline) > 1.9 * line.size and not is_row:
            yield line


def _blocks(items: Sequence[Item], leading: float, body: float) -> list[_Block | Table]:
    blocks: list[_Block | Table] = []
    for line in items:
        last = blocks[-1] if blocks else None
        if isinstance(line, Table):
            blocks.append(line)
        elif isinstance(last, _Block) and _continues(last, line, leading, body):
            last.lines.append(line)
            last.right = max(last.right, line.right)
        else:
            blocks.append(_new_block(line, body))
    return blocks


def _marker(line: Line) -> re.Match[str] | None:
    first, _, rest = line.text.partition(" ")
    return LIST_MARKER.fullmatch(first) if rest and not line.words[0].shift else None


def _new_block(line: Line, body: float) -> _Block:
    if line.is_monospaced:
        return _Block(_Kind.CODE, [line])
    marker = _marker(line)
    if not marker or marker["label"] or (marker["number"] and (line.is_bold or line.size >= LARGER * body)):
        return _Block(_Kind.PARAGRAPH, [line])
    start = next(at for at, word in enumerate(line.words) if at and word.space)
    number = int(marker["number"]) if marker["number"] else None
    return _Block(_Kind.ITEM, [Line(line.words[start:])], line.words[0], number)


def _continues(block: _Block, line: Line, leading: float, body: float) -> bool:
    above = block.lines[-1]
    drop = (above.baseline - line.baseline) / above.size
    if block.kind is _Kind.CODE:
        return line.is_monospaced and drop < 3 * leading
    if abs(line.size - above.size) > 0.11 * above.size or LEADER.search(above.text):
        return False
    is_open = not above.text.endswith(_SENTENCE_END)
    if drop < 0:  # The next column or page.
        return is_open and line.text[0].islower() and not (line.is_monospaced or above.is_bold or _marker(line))
    is_large = above.size >= LARGER * body
    if drop > (1.45 if is_large else 1.17 * leading):  # Unless this passage is spaced more widely than the rest.
        is_prose = len(above.text) > MAX_LABEL and abs(line.left - above.left) < 1 and not line.is_monospaced
        return drop < 2.1 and is_prose and is_open and line.text[0].islower() and not _marker(line)
    if is_large and block.kind is _Kind.PARAGRAPH:
        return not (_marker(line) or _SECTION_NUMBER.match(line.text))
    if above.text.endswith(HYPHEN):
        return True
    if line.words[0].shift == "sup":  # A footnote.
        return False
    if above.is_bold != line.is_bold and not line.text[0].islower() and (len(block.lines) == 1 or not is_open):
        return False  # A heading and its text.
    return _runs_on(block, line, is_open)


def _runs_on(block: _Block, line: Line, is_open: bool) -> bool:
    """Whether the line above ended only because it was full. `is_open` says that it ends within a sentence."""
    above = block.lines[-1]
    first_word = line.text.partition(" ")[0] if line.text[0] < "\u2e80" else line.text[0]
    room = (max(block.right, line.right) - above.right) / line.size
    is_full = room < 0.6 * len(first_word) + 2
    if marker := _marker(line):  # Unless a sentence happens to break before a dash or a number.
        is_bullet = not marker.lastgroup and marker[0] not in "–—-*"
        is_flush = abs(line.left - above.left) < 1 and len(above.text) > 30
        return not is_bullet and is_full and is_open and is_flush
    if block.marker and line.left < block.marker.left + 1 and not is_open:
        return False
    is_indented = line.left - above.left > 0.7 * line.size and len(block.lines) > 1
    return (is_full and (is_open or not is_indented)) or (is_open and line.text[0].islower() and not line.is_monospaced)


def _heading_rank(block: _Block | Table, body: float) -> tuple[float, int] | None:
    """None if it is no heading. A lower rank is a higher level."""
    if isinstance(block, Table) or block.kind is not _Kind.PARAGRAPH or len(block.lines) > 3:
        return None
    text, size = " ".join(line.text for line in block.lines), block.lines[0].size
    if sum(map(str.isalpha, text)) < 2 or LEADER.search(text) or len(block.lines[0].segments) > 2:
        return None
    if size >= LARGER * body:
        is_heading = len(text) <= MAX_HEADING
    else:
        is_label = len(text) <= MAX_BOLD_HEADING and not text.endswith((".", ",", ";")) and size > 0.85 * body
        is_entry = len(block.lines[-1].segments) > 1 and block.lines[-1].segments[-1].text.isdecimal()  # Of contents.
        is_heading = is_label and not is_entry and all(line.is_bold for line in block.lines)
    section = _SECTION_NUMBER.match(text)
    return (-round(size), section[0].rstrip(". ").count(".") if section else 0) if is_heading else None


def _html(blocks: Sequence[_Block | Table], body: float, compounds: Set[str]) -> Iterator[str]:
    sections: list[tuple[float, int]] = []  # The rank of each heading that the text is under.
    lists: list[_Block] = []  # The latest item of each list that is open.
    for block in blocks:
        if rank := _heading_rank(block, body):
            sections = [*(outer for outer in sections if outer < rank), rank]
        if isinstance(block, _Block) and block.marker:
            yield from _open_item(lists, block, block.marker.left)
        else:
            left = block.lines[0].left if isinstance(block, _Block) and not rank else float("-inf")
            while lists and not -2 < left - lists[-1].lines[0].left < 3 * body:
                yield _close(lists.pop())
        if isinstance(block, Table):
            yield _table(block, compounds)
        elif block.kind is _Kind.CODE:
            yield _code(block.lines)
        else:
            tag = f"h{min(len(sections), 6)}" if rank else "p"
            yield f"<{tag}>{LEADER.sub(' … ', inline_html(block.lines, compounds))}</{tag}>"


def _open_item(lists: list[_Block], item: _Block, left: float) -> Iterator[str]:
    """The tags that lead from the open lists to this item. It nests by where its marker and its text begin."""

    def is_level_with(other: _Block) -> bool:
        return abs(item.lines[0].left - other.lines[0].left) < 3 or bool(
            other.marker and abs(left - other.marker.left) < 3
        )

    while lists and not is_level_with(lists[-1]):
        if len(lists) < MAX_LIST_DEPTH and 0 < item.lines[0].left - lists[-1].lines[0].left < 6 * item.lines[0].size:
            break
        yield _close(lists.pop())
    if lists and is_level_with(lists[-1]):
        before = lists.pop()
        if item.number == (None if before.number is None else before.number + 1):
            lists.append(item)
            yield "</li><li>"
            return
        yield _close(before)
    lists.append(item)
    yield "<ul><li>" if item.number is None else f'<ol start="{item.number}"><li>'


def _close(item: _Block) -> str:
    return "</li></ul>" if item.number is None else "</li></ol>"


def _table(table: Table, compounds: Set[str]) -> str:
    rows = (
        "".join(f"<td>{LEADER.sub(' … ', inline_html(cell, compounds))}</td>" for cell in row) for row in table.rows
    )
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def _code(lines: Sequence[Line]) -> str:
    """Spaces are counted from the gaps, since few files draw them."""
    widest = max((word for line in lines for word in line.words), key=lambda word: len(word.text))
    pitch = max(1, (widest.right - widest.left) / len(widest.text))
    margin, written = min(line.left for line in lines), []
    for above, line in pairwise([lines[0], *lines]):
        if above.baseline - line.baseline > 1.9 * line.size:
            written.append("")
        text, end = "", margin
        for word in line.words:
            spaces = min(round((word.left - end) / pitch), MAX_INDENT) if word.space or not text else 0
            text += " " * max(spaces, bool(text and word.space)) + word.text.replace(HYPHEN, "-")
            end = word.right
        written.append(printable(text))
    return "<pre>" + "\n".join(written) + "</pre>"
