"""Finds the sentences that match, and the words in them that take part."""

import unicodedata
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from salticid.rules import sentences, spans, words
from salticid.rules.lexicon import ANY_WORD, Lexicon
from salticid.rules.nodes import Both, Either, Gap, Near, Node, Not, RuleSet, Sized, Without, Words
from salticid.rules.spans import NOWHERE, Spans

if TYPE_CHECKING:
    from salticid.rules.prefilter import Prefilter

_WORTH_SIEVING = 3000  # Characters.


class Match(NamedTuple):
    sentence: str  # With single spaces, in NFC.
    rules: tuple[str, ...]  # Each one that matches, in their order.
    spans: tuple[tuple[int, int], ...]  # Where in `sentence` each matched word starts and ends.

    @property
    def words(self) -> list[str]:
        return [self.sentence[start:end] for start, end in self.spans]


class Matcher:
    """Matches texts against rules. Keep one for many texts: it caches the words that it has seen."""

    def __init__(self, rules: RuleSet) -> None:
        self.rules = rules
        self._lexicon = Lexicon(rules)
        self._plans: dict[int, list[int]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Matcher, (self.rules,)

    def matches(self, text: str) -> Iterator[Match]:
        """Each sentence that matches. A line break ends a sentence; `sentences.unwrap` joins wrapped lines."""
        return (match for _, match in self.numbered_matches(text))

    def numbered_matches(self, text: str) -> Iterator[tuple[int, Match]]:
        split = sentences.split(text)
        sifted = self._sieve.possible(split) if len(text) > _WORTH_SIEVING else map(self._lexicon.possible, split)
        for number, possible in enumerate(sifted):
            if possible and (match := self._match(split[number], possible)):
                yield number, match

    @cached_property
    def _sieve(self) -> "Prefilter":
        from salticid.rules.prefilter import Prefilter  # NumPy is slow to import.

        return Prefilter(self._lexicon)

    def match(self, sentence: str) -> Match | None:
        possible = self._lexicon.possible(sentence)
        return self._match(sentence, possible) if possible else None

    def _match(self, sentence: str, possible: int) -> Match | None:
        if not (nodes_of_words := self._lexicon.nodes(sentence)):
            return None
        found: dict[int, Spans] = {}
        for place, numbers in enumerate(nodes_of_words):
            if numbers:
                for number in numbers:
                    found.setdefault(number, {})[place] = 2 << place
        nodes, size = self.rules.nodes, len(nodes_of_words)
        rules, marked = [], set()
        for position in spans.places(possible):
            rule, root = self.rules.rules[position]
            plan = self._plans.get(root) or self._plans.setdefault(root, self.rules.needed_by(root))
            for number in plan:
                if number not in found:
                    found[number] = _evaluate(nodes[number], found, sentence, size)
            if found[root]:
                rules.append(rule)
                marked |= _matched_words(nodes, plan, found, size)
        return _shown(sentence, rules, marked) if rules else None


def _shown(sentence: str, rules: list[str], marked: set[int]) -> Match:
    sentence = unicodedata.normalize("NFC", " ".join(sentence.split()))
    places = list(words.pattern_for(sentence).finditer(sentence)) if marked else []
    return Match(sentence, tuple(rules), tuple([places[index].span() for index in sorted(marked)]))


def _evaluate(node: Node, found: dict[int, Spans], sentence: str, size: int) -> Spans:
    if isinstance(node, Words):
        # Any other that the sentence has is found already.
        return {place: 2 << place for place in range(size)} if node.patterns == ANY_WORD else {}
    first = found[node.parts[0]]
    match node:
        case Near():
            return spans.near(first, found[node.parts[1]], node.gap, size)
        case Both():
            return spans.both(first, found[node.parts[1]])
        case Either():
            return spans.union([found[part] for part in node.parts])
        case Not():
            return {} if first else spans.WORDLESS
        case Without():
            other = found[node.parts[1]]
            bad_starts = spans.later(spans.ends(other), node.gap, size) if node.before else 0
            bad_ends = spans.earlier(spans.starts(other), node.gap, size) if node.after else 0
            return spans.within(first, ~bad_starts, ~bad_ends)
        case Sized():
            count = size if node.unit == "words" else words.length(words.split(sentence))
            return first if node.least <= count <= node.most else {}


def _matched_words(nodes: tuple[Node, ...], plan: list[int], found: dict[int, Spans], size: int) -> set[int]:
    """The indexes of the words that take part in a match. From the rule down, each node keeps the spans it needed.

    `plan` ends with the rule's own node, and `found` has where each node matches.
    """
    needed: dict[int, list[Spans]] = {plan[-1]: [found[plan[-1]]]}
    words: set[int] = set()
    for number in reversed(plan):
        if not (sets := needed.get(number)):
            continue
        wanted = spans.union(sets)
        wanted.pop(NOWHERE, None)
        if isinstance(node := nodes[number], Words):
            words.update(wanted)
        elif wanted:
            for part, kept in _needs(node, wanted, found, size):
                needed.setdefault(part, []).append(kept)
    return words


def _needs(node: Node, wanted: Spans, found: dict[int, Spans], size: int) -> list[tuple[int, Spans]]:
    match node:
        case Near((left, right), gap):
            first, last = spans.starts(wanted), spans.ends(wanted)
            needs: list[tuple[int, Spans]] = []
            for pair in [(left, right)] if gap.ordered else [(left, right), (right, left)]:
                needs += zip(pair, _in_turn(found[pair[0]], found[pair[1]], first, last, gap, size), strict=True)
            return needs
        case Both((left, right)):
            return [
                (left, _with_partner(found[left], found[right], wanted)),
                (right, _with_partner(found[right], found[left], wanted)),
            ]
        case Either(parts):
            return [(part, _common(found[part], wanted)) for part in parts]
        case Without() | Sized():
            return [(node.parts[0], wanted)]
    return []


def _common(these: Spans, those: Spans) -> Spans:
    return {start: shared for start, row in these.items() if (shared := row & those.get(start, 0))}


def _in_turn(left: Spans, right: Spans, first: int, last: int, gap: Gap, size: int) -> tuple[Spans, Spans]:
    right = spans.within(right, -1, last)
    left = spans.within(left, first, spans.earlier(spans.starts(right), gap, size))
    return left, spans.within(right, spans.later(spans.ends(left), gap, size), -1)


def _with_partner(own: Spans, other: Spans, wanted: Spans) -> Spans:
    """The own spans that, together with one of the other's, start and end where wanted ones do."""
    order = sorted((own.keys() | other.keys()) - {NOWHERE})
    last = spans.ends(wanted)
    partners: Spans = {}
    ends = 0
    for start in order:  # Those that start the pair.
        partners[start] = ends = ends | (other.get(start, 0) if start in wanted else 0)
    ends = 0
    kept = {}
    for start in reversed(order):
        ends |= other.get(start, 0)
        beside = partners[start] | (ends if start in wanted else 0)
        up_to_theirs = (1 << (beside & last).bit_length()) - 1
        if row := own.get(start, 0) & (last & spans.from_lowest(beside) | up_to_theirs):
            kept[start] = row
    return spans.union((kept, _common(own, wanted))) if NOWHERE in other else kept
