"""Learns a short list of rules from labelled examples, by covering the positive ones greedily.

Each step takes the candidate that gains most, of those that match a new example. One that is matched already still
counts for a little: of two words that each add one example, the commoner is less likely to be there by chance.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

from salticid.errors import Error, UsageError
from salticid.rules import sentences, words
from salticid.rules.examples import Example, Score, score
from salticid.rules.parser import parse
from salticid.rules.sentences import unwrap

_STEMS = range(4, 11)  # Letters before the star.
_LONGEST_WORD = 40
_TERMS = 1500  # The most telling ones are tried alone,
_PAIRED = 30  # and so many of them, and of the commonest, in pairs and with exceptions.
_EXCEPTIONS = 30
FOLDS = 4
_AGAIN = 0.3  # What is left of a positive example's worth after each rule that matches it,
_TIMES = 3  # up to so many.
_PENALTY = 4.0  # For a negative example.
_PENALTY_AGAIN = 2.0
_OPERATOR_COST = 0.03  # For each positive example: there are many more pairs than words, so some fit by luck.
_LEAST_GAIN = 0.9


class Candidate(NamedTuple):
    text: str
    examples: int  # A bit for each one that it matches.

    @property
    def operators(self) -> int:
        return self.text.count("[")


class Corpus:
    """Examples as bit sets. Each sentence is a bit, and so is each example: the one just above its sentences."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._places: dict[str, list[int]] = defaultdict(list)
        self._counts = {True: Counter[str](), False: Counter[str]()}
        own_bits: dict[bool, list[int]] = {True: [], False: []}
        self._size = 0
        for example in examples:
            seen: set[str] = set()
            for terms in map(_terms, sentences.split(unwrap(example.text))):
                seen |= terms
                for term in terms:
                    self._places[term].append(self._size)
                self._size += 1
            self._counts[example.positive].update(seen)
            own_bits[example.positive].append(self._size)
            self._size += 1
        self.positives, self.negatives = self._bits(own_bits[True]), self._bits(own_bits[False])

    def candidates(self) -> list[Candidate]:
        """The candidate rules. Of those that match the same examples, only the simplest is kept."""
        own_bits = self.positives | self.negatives
        ones = (1 << self._size) - 1 - own_bits
        # Adding a 1 for each sentence of an example carries into its own bit if any of them was set.
        found = (Candidate(text, (matched + ones) & own_bits) for text, matched in self._rules())
        simplest: dict[int, Candidate] = {}
        for candidate in sorted(found, key=lambda candidate: candidate.operators):
            simplest.setdefault(candidate.examples, candidate)
        return list(simplest.values())

    def _rules(self) -> Iterator[tuple[str, int]]:
        """The text of each candidate rule, with the sentences that it matches."""
        telling = self._best(True, _TERMS, against=1)
        yield from telling.items()
        paired = self._best(True, _PAIRED, against=1, single=True) | self._best(True, _PAIRED, against=0, single=True)
        for first, second in combinations(paired, 2):
            yield f"{first}[&]{second}", paired[first] & paired[second]
        exceptions = self._best(False, _EXCEPTIONS, against=1, single=True)
        for term, matched in paired.items():
            for exception, excepted in exceptions.items():
                yield f"{term}[&]!{exception}", matched & ~excepted

    def _best(self, positive: bool, most: int, against: float, single: bool = False) -> dict[str, int]:
        """The terms that most examples of one kind have, less those of the other kind."""
        ours, theirs = self._counts[positive], self._counts[not positive]

        def rank(term: str) -> tuple[float, bool, int, str]:  # In a tie, a whole word is the easiest to read.
            return against * theirs[term] - ours[term], term.endswith("*"), -len(term), term

        terms = (term for term in ours if not (single and "[" in term))
        distinct: dict[int, str] = {}
        for term in heapq.nsmallest(most * len(_STEMS), terms, key=rank):
            if len(distinct) < most:
                distinct.setdefault(self._bits(self._places[term]), term)
        return {term: matched for matched, term in distinct.items()}

    def _bits(self, places: Iterable[int]) -> int:
        packed = bytearray(self._size // 8 + 1)
        for place in places:
            packed[place >> 3] |= 1 << (place & 7)
        return int.from_bytes(packed, "little")


def _terms(sentence: str) -> set[str]:
    """A sentence's words, their stems, and its phrases of two words."""
    folded = [words.fold(word) for word in words.split(sentence)]
    terms = {*folded, *map("[+]".join, pairwise(folded))}
    for word in filter(str.isalpha, folded):
        terms.update([f"{word[:size]}*" for size in _STEMS if size <= len(word)])
    return {term for term in terms if len(term) <= _LONGEST_WORD}


def learn(examples: Sequence[Example], most: int) -> str:
    """Learn at most `most` rules, and return them as the text of a rule file."""
    corpus = Corpus(examples)
    if not (corpus.positives and corpus.negatives):
        raise UsageError(f"All the examples are {'positive' if corpus.positives else 'negative'}. Give some of each.")
    if not (chosen := _choose(corpus, most)):
        raise Error("No word or phrase tells the positive examples from the negative ones. Give more examples.")
    width = max(len(rule.text) for rule in chosen)
    lines = [
        f"# Learned from {corpus.positives.bit_count():,} positive and {corpus.negatives.bit_count():,} negative"
        " examples. Beside each rule is how many of each it matches."
    ]
    for rule in chosen:
        right, wrong = ((rule.examples & kind).bit_count() for kind in (corpus.positives, corpus.negatives))
        lines.append(f"{rule.text:{width}}  # +{right} -{wrong}")
    return "\n".join(lines) + "\n"


def cross_validate(examples: Sequence[Example], most: int) -> Score | None:
    """Each example is tested on rules that were learned without it. None if there are too few for that."""
    ordered = sorted(examples, key=lambda example: example.positive)
    positives = sum(example.positive for example in examples)
    if min(positives, len(examples) - positives) < 2 * FOLDS:
        return None
    mistakes = []
    for fold in range(FOLDS):
        held_out = ordered[fold::FOLDS]
        try:
            rules = learn([example for n, example in enumerate(ordered) if n % FOLDS != fold], most)
            mistakes += score(parse(rules), held_out).mistakes
        except Error:
            mistakes += [(example, None) for example in held_out if example.positive]
    return Score(len(examples), positives, mistakes)


def _choose(corpus: Corpus, most: int) -> list[Candidate]:
    candidates = corpus.candidates()
    matched = [corpus.positives] + [0] * (_TIMES - 1)  # The positive examples that no rule matches, one rule, ...
    spared = corpus.negatives
    operator_cost = _OPERATOR_COST * corpus.positives.bit_count()

    def gain(rule: Candidate) -> float:
        worth = sum(_AGAIN**times * (rule.examples & those).bit_count() for times, those in enumerate(matched))
        newly_wrong, wrong = ((rule.examples & those).bit_count() for those in (spared, corpus.negatives))
        return worth - _PENALTY * newly_wrong - _PENALTY_AGAIN * (wrong - newly_wrong) - operator_cost * rule.operators

    chosen: list[Candidate] = []
    while len(chosen) < most and candidates and gain(best := max(candidates, key=gain)) >= _LEAST_GAIN:
        chosen.append(best)
        hit = best.examples
        matched = [now & ~hit | before & hit for before, now in zip([0, *matched], matched, strict=False)]
        spared &= ~hit
        candidates = [rule for rule in candidates if rule.examples & matched[0]]
    return chosen
