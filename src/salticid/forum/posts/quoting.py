"""Parts an author's own words from quotes and signatures, also where they are marked as in plain mail."""

import re
from collections.abc import Iterator, Sequence, Set
from itertools import count, groupby

from salticid.extract.blocks import MAX_FRAMES
from salticid.extract.document import QUOTE_MARKER, Block, Document, Frame, Kind
from salticid.extract.extract import text_blocks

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
    return block.kind is Kind.PARAGRAPH or (is_plain_text and block.kind is Kind.CODE)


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
