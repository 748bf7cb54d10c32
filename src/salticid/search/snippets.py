"""The passage of a text that best shows why it was found, as plain text with the places of the words."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from salticid.extract import words

LENGTH = 220
_LEAD = 50  # Characters before the first of the words.
_PIECE = 520
_MOST_PIECES = 10
_SENTENCE_END = re.compile(r"[.!?:]\s+|[。！？\n]\s*")
_SPACE = re.compile(r"\s+")


class Pattern(NamedTuple):
    """A phrase to highlight. Each slot has the folded forms that one of its words may take."""

    slots: tuple[frozenset[str], ...]
    is_prefix: bool = False
    weight: int = 1  # In choosing the passage.

    @classmethod
    def exactly(cls, typed: Sequence[str], is_prefix: bool) -> "Pattern":
        return cls(tuple(frozenset([words.fold(word)]) for word in typed), is_prefix)

    def places(self, folded: Sequence[str]) -> list[int]:
        """The indexes of these words at which the phrase starts."""
        *firsts, last = self.slots
        rest = folded[len(firsts) :]
        if self.is_prefix:
            starts = tuple(last)
            found = [at for at, word in enumerate(rest) if word.startswith(starts)]
        else:
            found = list(itertools.compress(itertools.count(), map(last.__contains__, rest)))
        for offset, slot in enumerate(firsts):
            found = [at for at in found if folded[at + offset] in slot]
        return found


class Marked(NamedTuple):
    text: str
    spans: list[tuple[int, int]]  # In order and apart. They count characters, as Python does.


class _Match(NamedTuple):
    start: int
    end: int
    pattern: int


def marked(text: str, patterns: Sequence[Pattern]) -> Marked:
    """The whole of a short text, such as a title, with the spans that match."""
    text = " ".join(text.split())
    spans: list[tuple[int, int]] = []
    for start, end, _ in _matches(text, patterns):
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return Marked(text, spans)


def has_all(text: str, patterns: Sequence[Pattern]) -> bool:
    folded = words.fold_text(text)
    if not all(_may_have(folded, pattern) for pattern in patterns):
        return False
    return len({match.pattern for match in _matches(text, patterns)}) == len(patterns)


def snippet(text: str, patterns: Sequence[Pattern], first: int | None = None) -> Marked:
    """From a little before `first`, which is by default the `best_start`."""
    first = 0 if len(text) <= LENGTH else best_start(text, patterns) if first is None else first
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


def best_start(text: str, patterns: Sequence[Pattern]) -> int:
    """The start of the first passage with the most weight. Only pieces that could hold it are split into words."""
    best = chosen = 0
    total = sum(pattern.weight for pattern in patterns)
    for tried, (bound, start) in enumerate(_candidate_pieces(text, patterns)):
        if bound <= best or (best and tried >= _MOST_PIECES):
            break
        # A piece may begin or end within a word, whose rest must not pass for another.
        margin = min(start, 1)
        found = _matches(text[start - margin : start + _PIECE + 1], patterns)
        found = [match for match in found if margin <= match.start and match.end <= margin + _PIECE]
        for number, match in enumerate(found):
            near = {other.pattern for other in found[number : number + 30] if other.end <= match.start + LENGTH - _LEAD}
            if (weight := sum(patterns[one].weight for one in near | {match.pattern})) > best:
                best, chosen = weight, start - margin + match.start
            if best == total:
                return chosen
    return chosen


def _candidate_pieces(text: str, patterns: Sequence[Pattern]) -> Iterator[tuple[int, int]]:
    """For overlapping pieces of the text: an upper bound on its weight, and its start. The best come first."""
    lesser, total = [], sum(pattern.weight for pattern in patterns)
    for start in range(0, len(text), _PIECE - LENGTH):
        folded = words.fold_text(text[start : start + _PIECE])
        bound = sum(pattern.weight for pattern in patterns if _may_have(folded, pattern))
        if bound == total:
            yield bound, start
        else:
            lesser.append((bound, start))
    yield from sorted(lesser, key=lambda piece: -piece[0])


def _may_have(folded: str, pattern: Pattern) -> bool:
    return all(any(map(folded.__contains__, slot)) for slot in pattern.slots)


def _matches(text: str, patterns: Sequence[Pattern]) -> list[_Match]:
    is_plain = text.isascii()  # Then folding keeps every place, and can be done to the whole at once.
    pieces = words.cut(text.lower() if is_plain else text)
    folded = pieces[1::2] if is_plain else list(map(words.fold, pieces[1::2]))
    ends = list(itertools.accumulate(map(len, pieces)))
    matches = []
    for number, pattern in enumerate(patterns):
        last = 2 * len(pattern.slots) - 1
        matches += [_Match(ends[2 * at], ends[2 * at + last], number) for at in pattern.places(folded)]
    return sorted(matches)
