"""Finds what could be a post's time anywhere on a page: in attributes, and in short lines that are no sentences."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from salticid.extract.date_parser import Calendar, Moment
from salticid.forum.posts import class_names
from salticid.forum.posts.flat_page import FlatPage, Line, Node, within

MAX_BYLINE = 240
MAX_BYLINE_WORDS = 9  # Besides its time and its links. A line with more is a sentence.
MAX_LABEL = 18  # The text before a date that says what happened then.
MAX_PIECE = 70  # A longer piece of a byline is its subject.
MAX_SHORT_LINE = 30  # One with no digit may still be "an hour ago".

_TIME_ATTRIBUTE = re.compile(r"date|time|created|posted|published|^(?:data-(?:original-|bs-)?)?title$|^ts$|utc|epoch")
EDITING = re.compile(
    r"(?<![a-z])[eé]dit(?!or)|modif|bearbeit|geändert|bewerkt|zmienion|edytow|редакт|измен|编辑|編[集輯]"
)
_OTHER_EVENT = re.compile(
    r"join|regist|since|updat|last |seen|dabei|seit|inscri|iscritt|depuis|desde|dołącz|регистр|注册|登録|가입|lastedit"
    rf"|{EDITING.pattern}"
)
_DIGIT = re.compile(r"\d")
_WORD = re.compile(r"[^\W\d]{2,}")
_SENTENCE_END = re.compile(r"[^\W\d]{4}[.!?。]$|\0[.!?]$")


class Time(NamedTuple):
    start: int
    node: Node
    moment: Moment
    source: str  # The attribute, or nothing for text.
    line: Line | None = None

    @property
    def is_posting(self) -> bool:
        """Whether nothing says that it is the time of an edit, of joining, or the like."""
        label = self.moment.rest.partition("\0")[0][-MAX_LABEL:]
        is_named_other = any(class_names.NOT_POSTING_TIME & node.name.words for node in islice(self.node.lineage(), 2))
        return not (is_named_other or _OTHER_EVENT.search(f"{self.source} {label}"))


def find(flat: FlatPage, calendar: Calendar, title: str) -> list[Time]:
    """The candidates for a post's time, in document order."""
    return sorted([*_in_attributes(flat, calendar), *_in_text(flat, calendar, title)], key=lambda time: time.start)


def _in_attributes(flat: FlatPage, calendar: Calendar) -> Iterator[Time]:
    for node in flat.elements:
        if node.in_quote or node.tag == "img":
            continue
        for attribute, value in node.attributes.items():
            is_stated = attribute == "content" and "date" in node.name.words
            if value and len(value) <= MAX_PIECE and (is_stated or _TIME_ATTRIBUTE.search(attribute)):
                moment = calendar.stamp(value) if _DIGIT.search(value) else None
                if moment and len(_WORD.findall(moment.rest)) <= MAX_BYLINE_WORDS // 2:
                    rest = _lead_in(flat, node) + moment.rest
                    yield Time(node.start, node, moment._replace(rest=rest or "\0"), attribute)


def _lead_in(flat: FlatPage, node: Node) -> str:
    """The text just before an element on its line, such as "Edited"."""
    index = flat.line_at(node.start)
    pieces = flat.lines[index].pieces if index < len(flat.lines) else []
    return "".join(piece.text.lower() for piece in within(pieces, node.start - 4, node.start)).strip()


def _in_text(flat: FlatPage, calendar: Calendar, title: str) -> Iterator[Time]:
    read = cache(calendar.read)  # Labels and buttons come again with each post.
    for index, line in enumerate(flat.lines):
        size = len(line.text)
        if size > MAX_BYLINE or flat.is_others_words(index):
            continue
        if size > MAX_SHORT_LINE and not _DIGIT.search(line.text) and len(line.pieces) == 1:
            continue
        pieces = [piece for piece in line.pieces if not _is_subject(piece, title)]
        text = " ".join(piece.text for piece in pieces)
        moment = read(text)
        if not moment or _is_sentence(moment, pieces):
            continue
        if not moment.has_clock and (after := flat.lines[index + 1 : index + 2]) and calendar.is_clock(after[0].text):
            moment = calendar.read(f"{text} {after[0].text}") or moment
        if index and not moment.rest.strip("\0 ") and _is_label(flat.lines[index - 1]):
            moment = moment._replace(rest=f"{flat.lines[index - 1].text.lower()} \0")
        dated = next((piece for piece in pieces if len(pieces) > 1 and calendar.read(piece.text)), pieces[0])
        yield Time(dated.start, dated.parent or line.block, moment, "", line)


def _is_label(line: Line) -> bool:
    return len(line.text) < MAX_SHORT_LINE and (line.block.tag in ("dt", "th") or line.text.endswith(":"))


def _is_subject(piece: Node, title: str) -> bool:
    """Whether a piece of a byline is the post's subject, which may hold a date of its own."""
    text = piece.text.strip()
    return (len(text) > MAX_PIECE and piece.link is not None) or (len(text) > MAX_SHORT_LINE and text[4:] in title)


def _is_sentence(moment: Moment, pieces: list[Node]) -> bool:
    words = len(_WORD.findall(moment.rest)) - sum(len(_WORD.findall(piece.text)) for piece in pieces if piece.link)
    if len(pieces) == 1 and words > 2 and (moment.rest.endswith(":") or _SENTENCE_END.search(moment.rest)):
        return moment.rest.endswith(":") or not moment.has_clock or words > MAX_BYLINE_WORDS // 2
    is_vague = len(pieces) == 1 and not moment.has_clock
    return words > (MAX_BYLINE_WORDS // 2 if is_vague else MAX_BYLINE_WORDS + 2 * len(pieces))
