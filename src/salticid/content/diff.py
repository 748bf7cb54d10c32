"""The difference between two texts, by words."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

_WORD = re.compile(r"\s+|[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+(?:[.,:'’-]\w+)*|.")
_CONTEXT = 24  # Words and the spaces between them.
_MOST_PAIRS = 4_000_000  # Of words. A larger rewrite is shown whole, since matching it could take minutes.
_LEAST_ALIKE = 0.4


class Piece(NamedTuple):
    kind: Literal["same", "removed", "added"]
    text: str


def passages(old: str, new: str) -> list[list[Piece]]:
    """Each place where they differ, with a few words around it."""
    before, after = ([line for line in text.splitlines() if line.strip()] for text in (old, new))
    found = []
    for kind, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if kind != "equal":
            removed, added = before[start:end], after[new_start:new_end]
            is_in_step = len(removed) == len(added)
            pairs = zip(removed, added, strict=True) if is_in_step else [("\n".join(removed), "\n".join(added))]
            found += [_by_words(*pair) for pair in pairs if pair[0] != pair[1]]
    return found


def marked(passage: Sequence[Piece]) -> str:
    forms = {"same": "{}", "removed": "[-{}-]", "added": "{{+{}+}}"}
    return "".join(forms[kind].format(text) for kind, text in passage)


def _by_words(old: str, new: str) -> list[Piece]:
    before, after = _WORD.findall(old), _WORD.findall(new)
    head = next((i for i, pair in enumerate(zip(before, after, strict=False)) if pair[0] != pair[1]), None)
    head = min(len(before), len(after)) if head is None else head
    ends = list(zip(reversed(before[head:]), reversed(after[head:]), strict=False))
    tail = next((i for i, pair in enumerate(ends) if pair[0] != pair[1]), len(ends))
    middle = _middle(before[head : len(before) - tail], after[head : len(after) - tail])
    opening = Piece("same", ("…" if head > _CONTEXT else "") + "".join(before[:head][-_CONTEXT:]))
    closing = Piece("same", "".join(before[len(before) - tail :][:_CONTEXT]) + ("…" if tail > _CONTEXT else ""))
    return [piece for piece in (opening, *middle, closing) if piece.text]


def _middle(before: list[str], after: list[str]) -> Iterator[Piece]:
    runs: list[tuple[int, int, int]] = []
    if len(before) * len(after) <= _MOST_PAIRS:
        blocks = SequenceMatcher(str.isspace, before, after, autojunk=False).get_matching_blocks()
        # A shared space, or a few chance words in a rewritten paragraph, would only make confetti.
        runs = [block for block in blocks if "".join(before[block.a : block.a + block.size]).strip()]
        if sum(size for *_, size in runs) < _LEAST_ALIKE * min(len(before), len(after)):
            runs = []
    old = new = 0
    for start, new_start, size in [*runs, (len(before), len(after), 0)]:
        yield Piece("removed", "".join(before[old:start]))
        yield Piece("added", "".join(after[new:new_start]))
        same = before[start : start + size]
        yield Piece("same", "".join(same if size <= 3 * _CONTEXT else [*same[:_CONTEXT], " … ", *same[-_CONTEXT:]]))
        old, new = start + size, new_start + size
