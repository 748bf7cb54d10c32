"""Writes runs (pieces of text with one style) as plain text, or as inline Markdown with the text escaped."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from salticid.extract.roles import Role

LINE_BREAK = "\u2028"  # Stands for <br>, as newlines in HTML are only spaces.
HARD_BREAK = "  \n"

_SPECIAL = re.compile(
    r"""[\\`*\[\]~<&_]
    (?<! <(?=\s) )                  # but not where it can't start a tag,
    (?<! &(?!\#?\w*+(?:;|$)) )      # or an entity,
    (?<! [^\W_]_(?=[^\W_]) )        # or is inside a word
    """,
    re.VERBOSE,
)
# The place for a backslash in a line that would start a heading, quotation, list, rule, underline or table.
_BLOCK_START = re.compile(r"(?=>|#{1,6}(?: |$)|[-+](?: |$)|[-=|:][-=|: ]*$)|\d{1,9}(?=[.)](?: |$))")
_BACKTICKS = re.compile("`+")
_URL_ESCAPES = {sign: f"%{ord(sign):X}" for sign in " <>|`\\"} | {sign: f"\\{sign}" for sign in "()&"}
_URL_SPECIAL = re.compile(r"[ <>|`\\()&](?<!&(?!#?\w+;))")


class Style(NamedTuple):
    href: str | None = None
    strong: bool = False
    emphasis: bool = False
    code: bool = False
    preformatted: bool = False
    image: tuple[str, str] | None = None  # Alternative text and source.
    role: Role = Role.NONE

    def linked_to(self, href: str) -> "Style":
        return Style(href, *self[1:])  # Several times as fast as `_replace`, and pages are full of links.


Run = tuple[str, Style]
PLAIN = Style()
SPACE: Run = (" ", PLAIN)
Resolver = Callable[[str], str | None]  # Makes a link absolute; None if it leads nowhere.


def collapsed(text: str) -> str:
    """The text with each stretch of white space as one space, and none at its ends."""
    text = text.strip()
    # No white space but the space itself is printable, and most text needs no splitting.
    return text if "  " not in text and text.isprintable() else " ".join(text.split())


def plain_lines(runs: Iterable[Run]) -> list[str]:
    return _lines("".join([text for text, _ in runs]))


def markdown_lines(runs: Sequence[Run], resolve: Resolver) -> list[str]:
    pieces: list[str] = []
    shown = (run for run in runs if not run[1].image or resolve(run[1].image[1]))
    for target, linked in groupby(shown, key=lambda run: None if run[1].href is None else resolve(run[1].href)):
        label = _emphasised(linked, resolve)
        if target and label.strip():
            if pieces and pieces[-1].endswith("!"):  # Or the link would be an image.
                pieces[-1] = pieces[-1][:-1] + r"\!"
            before, label, after = _trimmed(label.replace(LINE_BREAK, " "))
            label = f"{before}[{label}]({_destination(target)}){after}"
        if label:
            pieces.append(label)
    return _lines("".join(pieces))


def paragraph(lines: Iterable[str]) -> str:
    """Joins lines of inline Markdown, so that none of them starts a block."""
    return HARD_BREAK.join(
        f"{start[0]}\\{line[start.end() :]}" if (start := _BLOCK_START.match(line)) else line for line in lines
    )


def escape(text: str) -> str:
    return _SPECIAL.sub(lambda special: "\\" + special[0], text)


def fence_for(code: str, at_least: int) -> str:
    return "`" * max(at_least, 1 + max(map(len, _BACKTICKS.findall(code)), default=0))


def _lines(text: str) -> list[str]:
    return list(filter(None, map(collapsed, text.split(LINE_BREAK))))


def _emphasised(runs: Iterable[Run], resolve: Resolver) -> str:
    spans = [
        (mark, _span(alike, resolve))
        for mark, alike in groupby(
            runs, key=lambda run: "" if run[1].code else "*" * (2 * run[1].strong + run[1].emphasis)
        )
    ]
    pieces = [" "]
    for index, (mark, span) in enumerate(spans):
        if mark:
            before, core, after = _trimmed(span)
            following = after or (spans[index + 1][1][:1] if index + 1 < len(spans) else " ")
            if core and following and _can_mark(core[0], before or pieces[-1][-1]) and _can_mark(core[-1], following):
                span = f"{before}{mark}{core}{mark}{after}"
        if span:
            pieces.append(span)
    return "".join(pieces[1:])


def _can_mark(inside: str, outside: str) -> bool:
    """Whether CommonMark reads asterisks between these two characters as emphasis, and not as text."""
    if outside == "*":
        return False
    return inside.isalnum() or outside.isspace() or unicodedata.category(outside).startswith("P")


def _span(runs: Iterable[Run], resolve: Resolver) -> str:
    pieces = []
    for (image, code), alike in groupby(runs, key=lambda run: (run[1].image, run[1].code or run[1].preformatted)):
        text = "".join([text for text, _ in alike])
        if image:
            alternative, source = image
            pieces.append(f"![{escape(collapsed(alternative))}]({_destination(resolve(source) or '')})")
        else:
            pieces.append(LINE_BREAK.join(map(_code, text.split(LINE_BREAK))) if code else escape(text))
    return "".join(pieces)


def _code(text: str) -> str:
    before, code, after = _trimmed(text)
    if not code:
        return before
    fence = fence_for(code, 1)
    padding = " " if "`" in code else ""
    return f"{before}{fence}{padding}{code}{padding}{fence}{after}"


def _trimmed(text: str) -> tuple[str, str, str]:
    """The leading white space, the rest, and the trailing white space."""
    core = text.strip()
    start = len(text) - len(text.lstrip())
    return text[:start], core, text[start + len(core) :]


def _destination(url: str) -> str:
    return _URL_SPECIAL.sub(lambda special: _URL_ESCAPES[special[0]], url)
