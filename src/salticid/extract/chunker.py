"""Cuts a section into chunks of Markdown that fit a size, each of which renders on its own.

A cut falls between blocks if it can. Otherwise it falls between the lines of code or the rows of a table, whose fence
or header is repeated, or between sentences. A line of code or a row is never cut, so only those can exceed the size.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from salticid.extract import inline
from salticid.extract.document import Block, markdown_of

# Where prose may be cut, the best first. The cut is at the end of a match.
_BREAKS = [re.compile(pattern) for pattern in (r"\n\n", r"\n", r"[.!?][\"'”’)*]*\s+(?![a-z])|[。！？]", r"\s+")]
# Escapes, and then what a cut would spoil: code, links, formulas and emphasis.
_SPAN = re.compile(
    r"\\.|(`++).{1,2000}?(?<!`)\1(?!`)|!?\[(?:\\.|[^\[\]\\])*+\]\((?:\\.|[^\s\\)])*+\)"
    r"|(\$\$?|\*\*?)(?=\S).{1,500}?(?<![\s\\])\2"
)
_INTRODUCES = ("heading", "term")
_LEAST_ROOM = 20  # Deep in lists, the margins alone might fill a small size.


def chunks(blocks: Sequence[Block], size: int) -> Iterator[str]:
    blocks = [block for block in blocks if block.markdown]
    if len(whole := markdown_of(blocks)) <= size:
        return iter([whole] if whole else ())
    return map(markdown_of, _grouped(blocks, size))


def cuts(text: str, size: int, spans: Iterable[tuple[int, int]] = ()) -> Iterator[tuple[int, int]]:
    """The start and end of each piece of a text. No cut falls within one of the `spans`, unless that is too long."""
    inside = {at for start, end in spans if end - start <= size for at in range(start + 1, end)}
    start = 0
    while len(text) - start > size:
        end = start + size
        ends = ([found.end() for found in pattern.finditer(text, start + size // 4, end + 1)] for pattern in _BREAKS)
        usable = ([at for at in found if at <= end and at not in inside] for found in ends)
        end = next((found[-1] for found in usable if found), None) or next(
            at for at in range(end, start, -1) if at not in inside
        )
        yield start, end
        start = end
    yield start, len(text)


def _grouped(blocks: Iterable[Block], size: int) -> Iterator[list[Block]]:
    group: list[Block] = []
    used = 0  # With the gap before another block.
    for block in blocks:
        lead = _lead(group, block, size)
        room = size - sum(map(_cost, lead))
        # A term is as good a place to cut as a heading, and keeps an edit from moving all the cuts after it.
        if block.kind == "term" and used > size / 2 and not lead:
            yield group
            group, used = [], 0
        for piece in [block] if _length(block) <= room else _pieces(block, room):
            if group and (used + _length(piece) > size or (piece is not block and not lead)):
                kept = lead if _length(piece) <= room else []
                yield group[: len(group) - len(kept)]
                group, used = kept, sum(map(_cost, kept))
            group.append(piece)
            used, lead = used + _cost(piece), []
    yield group


def _lead(group: list[Block], following: Block, size: int) -> list[Block]:
    """The end of a group that introduces the following block, and so should stay with it."""
    start = len(group)
    if group and group[-1].markdown.endswith(":") and _cost(group[-1]) + _length(following) <= size:
        start -= 1
    while start and group[start - 1].kind in _INTRODUCES:
        start -= 1
    return group[start:] if sum(map(_cost, group[start:])) <= size / 2 else []


def _length(block: Block) -> int:
    return len(markdown_of([block]))


def _cost(block: Block) -> int:
    return _length(block) + 2 + _margin(block)


def _margin(block: Block) -> int:
    return sum(len(frame.marker) for frame in block.frames)


def _pieces(block: Block, room: int) -> Iterator[Block]:
    margin, lines = _margin(block), block.markdown.split("\n")
    room -= _length(block._replace(markdown="x")) - 1 - margin  # The names of alerts.
    if block.kind == "code":
        texts = _by_lines(lines[:1], lines[1:-1], lines[-1:], room, margin)
    elif block.kind == "table":
        texts = _by_lines(lines[:2], lines[2:], [], room, margin)
    else:
        texts = _by_sentences(block.markdown, room, margin)
    return (block._replace(kind="paragraph", markdown=text) for text in texts)


def _by_lines(head: list[str], lines: list[str], foot: list[str], room: int, margin: int) -> Iterator[str]:
    room -= sum(margin + len(line) + 1 for line in head + foot) - 1
    taken: list[str] = []
    used = 0
    for line in lines:
        if taken and used + margin + len(line) + 1 > room:
            yield "\n".join(head + taken + foot)
            taken, used = [], 0
        taken.append(line)
        used += margin + len(line) + 1
    yield "\n".join(head + taken + foot)


def _by_sentences(markdown: str, room: int, margin: int) -> Iterator[str]:
    filler = "\0" * (margin + len(inline.HARD_BREAK) - 1)  # It stands for each line's margin during the cutting.
    padded = markdown.replace(inline.HARD_BREAK, "\n").replace("\n", filler + "\n")
    size = max(_LEAST_ROOM, room - margin - 1)  # A piece may need a backslash, so as not to start a list.
    for start, end in cuts(padded, size, (span.span() for span in _SPAN.finditer(padded))):
        if text := padded[start:end].replace("\0", "").strip().replace("\n", inline.HARD_BREAK):
            yield inline.paragraph_line(text) if start else text
