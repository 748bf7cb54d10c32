"""A prefilter: which of the rules' words a word of the text is, and so which rules a sentence may match at all.

Most sentences are settled here. Each rule has a few clauses: sets of `Words` nodes, of which a matching sentence must
have one each. Every clause is a bit, a word has the bits of its clauses, and all rules are sifted in one operation.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import reduce
from itertools import chain
from operator import or_
from typing import AnyStr, TypeVar

from salticid.rules import words
from salticid.rules.nodes import Both, Either, Near, Not, RuleSet, Words

ANY_WORD = ("*",)  # It would make every word a hit, so it is left to the matcher.
_CLAUSES = 4  # For each rule. `rules_with` relies on the number.
_REMEMBERED = 500_000  # Words.
_LONGEST_REMEMBERED = 64
_KEY = 4  # Wildcards are filed under this many of their first or last letters.
_ONE_OTHER_WORD = ((),)  # Shared, since most words are this, and the memory is quicker while it is small.

# Lower case for ASCII, and a space for what can be in no word.
_PLAINER = bytes(byte if byte > 127 or chr(byte).isalnum() or byte in b"'.," else 32 for byte in range(256)).lower()

_Wildcards = dict[str, list[tuple[list[str], int]]]  # Of each, what stands around its stars, and its node.
T = TypeVar("T")


class _Memo(dict[AnyStr, T]):
    """A memo that is quicker than `functools.cache`, since a hit calls no function."""

    def __init__(self, work_out: Callable[[AnyStr], T]) -> None:
        self._work_out: Callable[[AnyStr], T] = work_out

    def __missing__(self, word: AnyStr) -> T:
        if len(self) >= _REMEMBERED:
            self.clear()
        found = self._work_out(word)
        if len(word) <= _LONGEST_REMEMBERED:
            self[word] = found
        return found


def _chunks(sentence: str) -> list[bytes]:
    """Split a sentence at its spaces. A chunk is nearly always one word, and far quicker to find."""
    return plainer(sentence.encode(errors="replace")).rstrip(b". ").split()


def plainer(text: bytes) -> bytes:
    """Lower ASCII letters and blank out separators, leaving each word in its place."""
    return text.translate(_PLAINER).replace(b", ", b"  ")


class Lexicon:
    def __init__(self, rules: RuleSet) -> None:
        self._exact: dict[str, list[int]] = defaultdict(list)
        self.patterns: set[str] = set()
        self._heads: _Wildcards = defaultdict(list)
        self._tails: _Wildcards = defaultdict(list)
        for number in rules.needed_by(*(rule.node for rule in rules.rules)):
            if isinstance(node := rules.nodes[number], Words) and node.patterns != ANY_WORD:
                for pattern in node.patterns:
                    self._file(pattern, number)
        self._head_slices = [slice(size) for size in set(map(len, self._heads))]
        self._tail_slices = [slice(-size, None) for size in set(map(len, self._tails))]
        self._count = len(rules.rules)
        self._bits: dict[int, int] = defaultdict(int)
        self._given = 0  # The clauses that rules lack.
        clauses = _clauses(rules)
        for position, rule in enumerate(rules.rules):
            for index in range(_CLAUSES):
                bit = 1 << (index * self._count + position)
                if index < len(clauses[rule.node]):
                    for number in clauses[rule.node][index]:
                        self._bits[number] |= bit
                else:
                    self._given |= bit
        self.bits_of = _Memo(self._bits_of_chunk)
        self._nodes_of = _Memo(self._nodes_of_chunk)

    def possible(self, sentence: str) -> int:
        """A bit for each rule that a sentence has the words for."""
        return self.rules_with(reduce(or_, filter(None, map(self.bits_of.__getitem__, _chunks(sentence))), 0))

    def rules_with(self, bits: int) -> int:
        """A bit for each rule that has all its clauses among `bits`."""
        bits |= self._given
        bits &= bits >> 2 * self._count
        return bits & bits >> self._count

    def nodes(self, sentence: str) -> list[tuple[int, ...]]:
        """For each word of a sentence, the `Words` nodes that have it."""
        return list(chain.from_iterable(map(self._nodes_of.__getitem__, _chunks(sentence))))

    def _bits_of_chunk(self, chunk: bytes) -> int:
        bits = 0
        for numbers in self._nodes_of_chunk(chunk):
            for number in numbers:
                bits |= self._bits[number]
        return bits

    def _nodes_of_chunk(self, chunk: bytes) -> tuple[tuple[int, ...], ...]:
        if chunk.isalnum():
            found = self._look_up(chunk.decode())
            return (found,) if found else _ONE_OTHER_WORD
        return tuple([self._look_up(words.fold(word)) for word in words.split(chunk.decode())])

    def _look_up(self, word: str) -> tuple[int, ...]:
        found = [*self._exact.get(word, ())]
        for slices, wildcards in (self._head_slices, self._heads), (self._tail_slices, self._tails):
            for key in slices:
                if word[key] in wildcards:
                    found += [number for parts, number in wildcards[word[key]] if _fits(parts, word)]
        return tuple(found)

    def _file(self, pattern: str, number: int) -> None:
        self.patterns.add(pattern)
        parts = pattern.split("*")
        if len(parts) == 1:
            self._exact[pattern].append(number)
        elif parts[0] or not parts[-1]:
            self._heads[parts[0][:_KEY]].append((parts, number))
        else:
            self._tails[parts[-1][-_KEY:]].append((parts, number))


def _fits(parts: list[str], word: str) -> bool:
    """Whether the word is these parts with anything between them. The first place for each is always the best."""
    at, end = len(parts[0]), len(word) - len(parts[-1])
    if at > end or not (word.startswith(parts[0]) and word.endswith(parts[-1])):
        return False
    for part in parts[1:-1]:
        if (at := word.find(part, at, end)) < 0:
            return False
        at += len(part)
    return True


def _clauses(rules: RuleSet) -> list[list[frozenset[int]]]:
    found: list[list[frozenset[int]]] = []
    for number, node in enumerate(rules.nodes):
        parts = [found[part] for part in node.parts]
        match node:
            case Words(patterns):
                clauses = [] if patterns == ANY_WORD else [frozenset({number})]
            case Not():
                clauses = []
            case Near() | Both():
                clauses = parts[0] + parts[1]
            case Either():  # Any clause of each choice, taken together, is a clause of the whole.
                turns = range(_CLAUSES if all(parts) else 0)
                clauses = [frozenset().union(*(part[turn % len(part)] for part in parts)) for turn in turns]
            case _:
                clauses = parts[0]
        found.append(list(dict.fromkeys(clauses))[-_CLAUSES:])
    return found
