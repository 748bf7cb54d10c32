"""The difference between two texts, by words."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from rapidfuzz.distance import LCSseq, Levenshtein

from salticid.extract import words

_JOINERS = frozenset(".,:'’-_")  # Between two words, they make one: "3.11.7", "don't".
_SPACE_OR_SIGN = re.compile(r"\s+|.")
_CONTEXT = 24  # Words and the spaces between them.
_MOST_PAIRS = 400_000_000  # Finding the longest common subsequence takes one bit of memory for each pair of items.
_LEAST_ALIKE = 0.4


class Piece(NamedTuple):
    kind: Literal["same", "removed", "added"]
    text: str


def passages(old: str, new: str) -> list[list[Piece]]:
    """Each place where they differ, with a few words around it."""
    before, after = ([line for line in text.splitlines() if line.strip()] for text in (old, new))
    found, start, new_start = [], 0, 0
    for end, new_end in [*_unchanged_lines(before, after), (len(before), len(after))]:
        removed, added = before[start:end], after[new_start:new_end]
        is_in_step = len(removed) == len(added)
        pairs = zip(removed, added, strict=True) if is_in_step else [("\n".join(removed), "\n".join(added))]
        found += [_by_words(*pair) for pair in pairs if pair[0] != pair[1]]
        start, new_start = end + 1, new_end + 1
    return found


def marked(passage: Sequence[Piece]) -> str:
    forms = {"same": "{}", "removed": "[-{}-]", "added": "{{+{}+}}"}
    return "".join(forms[kind].format(text) for kind, text in passage)


def _unchanged_lines(before: list[str], after: list[str]) -> Iterator[tuple[int, int]]:
    """The index of each in both texts."""
    # Without the lines that only one text has, the rest are mostly equal, and then matching takes linear time.
    shared = set(before) & set(after)
    old, new = ([index for index, line in enumerate(lines) if line in shared] for lines in (before, after))
    metric = LCSseq if len(old) * len(new) <= _MOST_PAIRS else Levenshtein  # Less exact, but in linear memory.
    for block in metric.editops([before[i] for i in old], [after[i] for i in new]).as_matching_blocks():
        yield from zip(old[block.a : block.a + block.size], new[block.b : block.b + block.size], strict=True)


def _by_words(old: str, new: str) -> list[Piece]:
    before, after = _tokens(old), _tokens(new)
    head = _shared_start(before, after)
    tail = _shared_start(before[head:][::-1], after[head:][::-1])
    middle = _middle(before[head : len(before) - tail], after[head : len(after) - tail])
    opening = Piece("same", ("…" if head > _CONTEXT else "") + "".join(before[:head][-_CONTEXT:]))
    closing = Piece("same", "".join(before[len(before) - tail :][:_CONTEXT]) + ("…" if tail > _CONTEXT else ""))
    return [piece for piece in (opening, *middle, closing) if piece.text]


def _tokens(text: str) -> list[str]:
    """The whole text, as words, runs of white space and single signs."""
    start, *rest = words.cut(text)
    tokens, continues = _SPACE_OR_SIGN.findall(start), False
    for word, gap in zip(rest[::2], rest[1::2], strict=True):
        is_spaced = not words.is_unspaced(word)
        if continues and is_spaced:
            tokens[-2:] = ["".join([*tokens[-2:], word])]
        else:
            tokens.append(word)
        tokens += _SPACE_OR_SIGN.findall(gap)
        continues = is_spaced and gap in _JOINERS
    return tokens


def _shared_start(before: list[str], after: list[str]) -> int:
    pairs = enumerate(zip(before, after, strict=False))
    return next((index for index, (old, new) in pairs if old != new), min(len(before), len(after)))


def _middle(before: list[str], after: list[str]) -> Iterator[Piece]:
    runs: list[tuple[int, int, int]] = []
    if len(before) * len(after) <= _MOST_PAIRS:  # A larger rewrite is shown whole.
        blocks = LCSseq.editops(before, after).as_matching_blocks()
        # A shared space, or a few chance words in a rewritten paragraph, would only make confetti.
        runs = [(run.a, run.b, run.size) for run in blocks if "".join(before[run.a : run.a + run.size]).strip()]
        if sum(size for *_, size in runs) < _LEAST_ALIKE * min(len(before), len(after)):
            runs = []
    old = new = 0
    for start, new_start, size in [*runs, (len(before), len(after), 0)]:
        yield Piece("removed", "".join(before[old:start]))
        yield Piece("added", "".join(after[new:new_start]))
        same = before[start : start + size]
        yield Piece("same", "".join(same if size <= 3 * _CONTEXT else [*same[:_CONTEXT], " … ", *same[-_CONTEXT:]]))
        old, new = start + size, new_start + size
