"""Formulas as TeX between dollar signs, and finding those that a page leaves in its text for a script to draw."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from salticid.extract.inline import CODE, LINE_BREAK, PLAIN, Run, text_of

_LONGEST = 5000
_MOST_UNCLOSED = 20
_RAW = re.compile(
    rf"""\\\((?P<inline>(?:(?!\\\().){{1,{_LONGEST}}}?)\\\)
    | \\\[(?P<display>(?:(?!(?<!\\)\\\[).){{1,{_LONGEST}}}?)\\\]
    | \$\$(?P<dollars>[^$]{{1,{_LONGEST}}}+)\$\$
    | (?P<environment>\\begin\{{(?P<name>[a-z]+\*?)\}}
        (?:(?!\\begin\{{(?P=name)\}}).){{1,{_LONGEST}}}?\\end\{{(?P=name)\}})
    | (?<![\w$\\])\$(?P<dollar>[^\s$][^$]{{0,300}}+)(?<=\S)\$(?![\w$])
    """,
    re.VERBOSE | re.DOTALL,
)
_TEX_SIGN = re.compile(r"^\w$|\\[a-zA-Z]{2}|[\w})][\^=]\S|_\{|\b[a-zA-Z]_\w\b| [=<>] ")
_ARITHMETIC = re.compile(r"[\w\s+=()/,-]{1,40}")  # Unlike a regular expression, which has the same delimiters.
# What a renderer without maths would take for a tag, a link, code or the formula's end. TeX ignores the spaces.
_UNSAFE = re.compile(r"<(?=\S)|\](?=[(\[:])|&(?=#?\w+;)")


def formula(tex: str, href: str | None, is_display: bool) -> list[Run]:
    tex = " ".join(re.sub(r"(?<!\\)%.*\n", "\n", tex).split())
    tex = re.sub(r"(?<!\\)\$", r"\\$", _UNSAFE.sub(r"\g<0> ", tex)).replace("`", "'")
    if not tex:
        return []
    if not is_display:
        return [(f"${tex}$", href, f"${tex}$")]
    gap: list[Run] = [(LINE_BREAK, None, PLAIN)] * 2
    return [*gap, (f"$${tex}$$", None, f"$${tex}$$"), *gap]


def with_formulas(runs: Sequence[Run], is_expected: bool) -> Iterator[Run]:
    """Unless the page has a script for formulas (`is_expected`), delimiters count only around what looks like TeX."""
    for (href, style), alike in groupby(runs, itemgetter(1, 2)):
        if isinstance(style, str) or style & CODE:
            yield from alike
            continue
        text, done = "".join(map(text_of, alike)), 0
        length = len(text.strip())
        is_balanced = text.count("\\begin{") <= text.count("\\end{") + _MOST_UNCLOSED
        for found in _RAW.finditer(text) if is_balanced else ():
            kind = "environment" if found["environment"] else found.lastgroup or ""
            is_alone = kind != "dollar" and len(found[0]) == length
            is_plain = kind in ("inline", "display") and _ARITHMETIC.fullmatch(found[kind])
            if is_expected or is_alone or is_plain or _TEX_SIGN.search(found[kind]):
                yield from _lines(text[done : found.start()], href, style)
                yield from formula(found[kind], href, is_display=kind not in ("inline", "dollar"))
                done = found.end()
        yield from _lines(text[done:], href, style)


def _lines(text: str, href: str | None, style: int) -> Iterator[Run]:
    """A line break is a run of its own."""
    return ((piece, href, style) for piece in re.split(f"({LINE_BREAK})", text) if piece)
