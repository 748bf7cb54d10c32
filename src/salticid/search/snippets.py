"""The passage of a text that best shows why it was found, as plain text with the places of the words."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from salticid.content import words

LENGTH = 220
_LEAD = 50  # Characters before the first of the words.
_PIECE = 2000
_MOST_PIECES = 8
_SENTENCE_END = re.compile(r"[.!?:]\s+|[。！？\n]\s*")
_SPACE = re.compile(r"\s+")


class Pattern(NamedTuple):
    """Folded words that follow one another. Each has its alternatives."""

    slots: tuple[frozenset[str], ...]
    is_prefix: bool = False

    @classmethod
    def exactly(cls, typed: Sequence[str], is_prefix: bool) -> "Pattern":
        return cls(tuple(frozenset([words.fold(word)]) for word in typed), is_prefix)

    def fits(self, folded: Sequence[str], at: int) -> bool:
        found = folded[at : at + len(self.slots)]
        if len(found) < len(self.slots) or not all(map(frozenset.__contains__, self.slots[:-1], found)):
            return False
        return found[-1].startswith(tuple(self.slots[-1])) if self.is_prefix else found[-1] in self.slots[-1]


class Marked(NamedTuple):
    text: str
    spans: list[tuple[int, int]]  # In order and apart. They count characters, as Python does.


class _Match(NamedTuple):
    start: int
    end: int
    pattern: int


def marked(text: str, patterns: Sequence[Pattern]) -> Marked:
    """All of a short text, such as a title."""
    text = " ".join(text.split())
    spans: list[tuple[int, int]] = []
    for start, end, _ in _matches(text, patterns):
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return Marked(text, spans)


def snippet(text: str, patterns: Sequence[Pattern]) -> Marked:
    first = _best_start(text, patterns) if len(text) > LENGTH else 0
    before = text[max(0, first - _LEAD) : first]
    lead = 0 if first <= _LEAD else _after_last(_SENTENCE_END, before)
    opens_midway = lead is None
    if lead is None:
        lead = space.end() if (space := _SPACE.search(before)) else 0
    start = first - len(before) + lead
    shown = " ".join(text[start : start + 4 * LENGTH].split())
    is_cut = len(shown) > LENGTH or bool(text[start + 4 * LENGTH :].strip())
    if len(shown) > LENGTH:
        shown = shown[: space_at if (space_at := shown.rfind(" ", LENGTH - 30, LENGTH + 1)) > 0 else LENGTH]
    return marked("…" * opens_midway + shown + "…" * is_cut, patterns)


def _after_last(pattern: re.Pattern[str], text: str) -> int | None:
    return max((match.end() for match in pattern.finditer(text)), default=None)


def _best_start(text: str, patterns: Sequence[Pattern]) -> int:
    """Of the first passage with the most of the patterns. Only the pieces that could have it are split into words."""
    starts = range(0, len(text), _PIECE - LENGTH)
    best = best_start = 0
    hopes = {start: _hope(text[start : start + _PIECE], patterns) for start in starts}
    for tried, start in enumerate(sorted(starts, key=lambda start: -hopes[start])):
        if hopes[start] <= best or (best and tried >= _MOST_PIECES):
            break
        # A piece may begin or end within a word, whose rest must not pass for another.
        margin = min(start, 1)
        piece = text[start - margin : start + _PIECE + 1]
        matches = [
            match for match in _matches(piece, patterns) if margin <= match.start and match.end <= margin + _PIECE
        ]
        for number, match in enumerate(matches):
            near = {
                other.pattern for other in matches[number : number + 30] if other.end <= match.start + LENGTH - _LEAD
            }
            if max(1, len(near)) > best:
                best, best_start = max(1, len(near)), start - margin + match.start
    return best_start


def _hope(piece: str, patterns: Sequence[Pattern]) -> int:
    """No more of the patterns than this are in it."""
    folded = words.fold_text(piece)
    return sum(all(any(form in folded for form in slot) for slot in pattern.slots) for pattern in patterns)


def _matches(text: str, patterns: Sequence[Pattern]) -> list[_Match]:
    found = list(words.find(text))
    folded = [words.fold(match[0]) for match in found]
    matches = []
    for number, pattern in enumerate(patterns):
        first, is_open = pattern.slots[0], pattern.is_prefix and len(pattern.slots) == 1
        for at, word in enumerate(folded):
            if (is_open or word in first) and pattern.fits(folded, at):
                matches.append(_Match(found[at].start(), found[at + len(pattern.slots) - 1].end(), number))
    return sorted(matches)
