"""Writes runs (pieces of text with one style) as inline Markdown, with the page's own text escaped."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

LINE_BREAK = "\u2028"  # Stands for <br>, as newlines in HTML are only spaces.
HARD_BREAK = "  \n"

# A style is a sum of these. Plain integers, because there is one for every text node.
PLAIN, EMPHASIS, STRONG, STRUCK, CODE = 0, 1, 2, 4, 8

# The text, the address that it links to, and its style. In place of a style, an image, a formula or a tag has its
# finished Markdown.
Run = tuple[str, str | None, int | str]
SPACE: Run = (" ", None, PLAIN)
Resolver = Callable[[str], str | None]  # Makes a link absolute; None if it leads nowhere.

text_of: Callable[[Run], str] = itemgetter(0)
_href_of: Callable[[Run], str | None] = itemgetter(1)

_SPECIAL = re.compile(
    r"""[\\`*\[\]~<&_$]
    (?<! <(?=\s) )                  # but not where it can't start a tag,
    (?<! &(?!\#?\w*+(?:;|$)) )      # or an entity,
    (?<! [^\W_]_(?=[^\W_]) )        # or is inside a word,
    (?<! \$(?![^\s$][^$]{0,200}+(?<=\S)\$(?!\d)|\$) )  # or can't start a formula
    """,
    re.VERBOSE,
)
# The place for a backslash in a line that would start a heading, quotation, list, rule, underline or table.
_BLOCK_START = re.compile(r"(?=>|#{1,6}(?: |$)|[-+](?: |$)|[-=|:][-=|: ]*$)|\d{1,9}(?=[.)](?: |$))")
_BACKTICKS = re.compile("`+")
_URL_ESCAPES = {sign: f"%{ord(sign):X}" for sign in " <>|`\\"} | {sign: f"\\{sign}" for sign in "()&"}
_URL_SPECIAL = re.compile(r"[ <>|`\\()&](?<!&(?!#?\w+;))")


def collapsed(text: str) -> str:
    """The text with each stretch of white space as one space, and none at its ends."""
    text = text.strip()
    # No white space but the space itself is printable, and most text needs no splitting.
    return text if "  " not in text and text.isprintable() else " ".join(text.split())


def lines_of(text: str) -> list[str]:
    return list(filter(None, map(collapsed, text.split(LINE_BREAK))))


def markdown_of(runs: Sequence[Run], resolve: Resolver) -> str:
    """Its white space is not yet collapsed, and it may have `LINE_BREAK`s."""
    pieces: list[str] = []
    unlinked: list[Run] = []
    for href, alike in groupby(runs, _href_of):
        if href is None or not (target := resolve(href)):
            unlinked += alike
            continue
        linked = list(alike)
        before, label, after = _trimmed(_styled(linked).replace(LINE_BREAK, " "))
        if not label:
            unlinked += linked
            continue
        lead = (_styled(unlinked) if unlinked else "") + before
        lead = f"{lead[:-1]}\\!" if lead.endswith("!") else lead  # Or the link would be an image.
        pieces.append(f"{lead}[{label}]({destination(target)}){after}")
        unlinked = []
    return "".join(pieces) + _styled(unlinked) if unlinked else "".join(pieces)


def paragraph(lines: Iterable[str]) -> str:
    """Joins lines of inline Markdown, so that none of them starts a block."""
    return HARD_BREAK.join(map(paragraph_line, lines))


def paragraph_line(line: str) -> str:
    return f"{start[0]}\\{line[start.end() :]}" if (start := _BLOCK_START.match(line)) else line


def escape(text: str) -> str:
    return _SPECIAL.sub(_escaped, text)


def image(alternative: str, url: str) -> str:
    return f"![{escape(collapsed(alternative))}]({destination(url)})"


def destination(url: str) -> str:
    return _URL_SPECIAL.sub(_escaped_in_url, url)


def fence_for(code: str, at_least: int) -> str:
    if "`" not in code:
        return "`" * at_least
    return "`" * max(at_least, 1 + max(map(len, _BACKTICKS.findall(code)), default=0))


def _escaped(special: re.Match[str]) -> str:
    return "\\" + special[0]


def _escaped_in_url(special: re.Match[str]) -> str:
    return _URL_ESCAPES[special[0]]


def _styled(runs: Sequence[Run]) -> str:
    if len(runs) == 1:  # As most are.
        text, _, style = runs[0]
        if style == PLAIN:
            return _SPECIAL.sub(_escaped, text)
        if style == CODE:
            return _code(text)
    texts: list[str] = []
    styles: list[int | str] = []
    for text, _, style in runs:
        if style == "":  # A sign that only plain text has.
            continue
        if styles and style == styles[-1] and isinstance(style, int):
            texts[-1] += text
        elif text or isinstance(style, str):
            texts.append(text)
            styles.append(style)
    marked = []
    for place, style in enumerate(styles):
        if isinstance(style, str):
            texts[place] = style
            continue
        text = _code(texts[place]) if style & CODE else _SPECIAL.sub(_escaped, texts[place])
        # After a footnote's mark, these would make it a link or a definition.
        texts[place] = f"\\{text}" if place and text[0] in "(:" and texts[place - 1].endswith("]") else text
        if style not in (PLAIN, CODE):
            marked.append((place, style))
    for place, style in marked:
        outside = (texts[place - 1][-1:] if place else " ", "".join(texts[place + 1 : place + 2])[:1] or " ")
        texts[place] = _marked(texts[place], style, *outside)
    return "".join(texts)


def _marked(text: str, style: int, previous: str, following: str) -> str:
    """Emphasis that Markdown can't express here is left out. Striking out changes the meaning, so it never is."""
    before, core, after = _trimmed(text)
    if not core:
        return text
    previous, following = before[-1:] or previous, after[:1] or following
    stars = "*" * (style & (EMPHASIS | STRONG))
    if style & STRUCK:
        core = f"{stars}{core}{stars}"
        fits = _can_mark(core[0], previous, "~") and _can_mark(core[-1], following, "~")
        return f"{before}~~{core}~~{after}" if fits else f"{before}<del>{core}</del>{after}"
    fits = _can_mark(core[0], previous, "*") and _can_mark(core[-1], following, "*")
    return f"{before}{stars}{core}{stars}{after}" if fits else text


def _can_mark(inside: str, outside: str, sign: str) -> bool:
    """Whether CommonMark reads the sign between these two characters as a delimiter, and not as text."""
    if outside in ("", sign):
        return False
    return inside.isalnum() or outside.isspace() or unicodedata.category(outside).startswith("P")


@lru_cache(maxsize=4096)  # A manual names the same things again and again.
def _code(text: str) -> str:
    if LINE_BREAK in text:
        return LINE_BREAK.join(map(_code, text.split(LINE_BREAK)))
    before, code, after = _trimmed(text)
    if not code:
        return before
    if "`" not in code:
        return f"{before}`{code}`{after}"
    fence = fence_for(code, 1)
    return f"{before}{fence} {code} {fence}{after}"


def _trimmed(text: str) -> tuple[str, str, str]:
    """The leading white space, the rest, and the trailing white space."""
    core = text.strip()
    if len(core) == len(text):
        return "", core, ""
    start = len(text) - len(text.lstrip())
    return text[:start], core, text[start + len(core) :]
