"""Finds the sentences that match."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from salticid.rules import marking, sentences, spans, words
from salticid.rules.lexicon import Lexicon
from salticid.rules.nodes import Both, Either, Near, Node, Not, RuleSet, Sized, Without, Words
from salticid.rules.spans import Spans


class Match(NamedTuple):
    sentence: str  # With single spaces.
    rules: tuple[str, ...]  # Each one that matches, in their order.
    spans: tuple[tuple[int, int], ...]  # Where in `sentence` each matched word starts and ends.

    @property
    def words(self) -> list[str]:
        return [self.sentence[start:end] for start, end in self.spans]


class Matcher:
    """Keep one for many texts: it remembers the words that it has seen."""

    def __init__(self, rules: RuleSet) -> None:
        self.rules = rules
        self._lexicon = Lexicon(rules)
        self._plans: dict[int, list[int]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Matcher, (self.rules,)

    def matches(self, text: str) -> Iterator[Match]:
        """Each sentence that matches. A line break ends a sentence; `wrapping.unwrap` joins wrapped lines."""
        return filter(None, map(self.match, sentences.split(text)))

    def match(self, sentence: str) -> Match | None:
        if not (possible := self._lexicon.possible(sentence)):
            return None
        written = words.split(sentence)
        rules, marked = [], set()
        for rule, plan, found in self._matching(possible, written):
            rules.append(rule)
            marked |= marking.marked(self.rules.nodes, plan, found, len(written))
        if not rules:
            return None
        sentence = " ".join(sentence.split())
        places = list(words.pattern_for(sentence).finditer(sentence)) if marked else []
        return Match(sentence, tuple(rules), tuple([places[index].span() for index in sorted(marked)]))

    def accepts(self, sentence: str) -> bool:
        """Whether `match` would find something, which is quicker to tell."""
        possible = self._lexicon.possible(sentence)
        return bool(possible) and any(self._matching(possible, words.split(sentence)))

    def _matching(self, possible: int, written: list[str]) -> Iterator[tuple[str, list[int], dict[int, Spans]]]:
        if not written:
            return
        found: dict[int, Spans] = {}
        for place, numbers in enumerate(map(self._lexicon.nodes_of.__getitem__, written)):
            if numbers:
                for number in numbers:
                    found.setdefault(number, {})[place] = 2 << place
        nodes = self.rules.nodes
        for position in spans.places(possible):
            rule, root = self.rules.rules[position]
            plan = self._plans.get(root) or self._plans.setdefault(root, self.rules.needed_by(root))
            for number in plan:
                if number not in found:
                    found[number] = _evaluate(nodes[number], found, written)
            if found[root]:
                yield rule, plan, found


def _evaluate(node: Node, found: dict[int, Spans], written: list[str]) -> Spans:
    if isinstance(node, Words):
        return {}  # Those that the sentence has are found already.
    first = found[node.parts[0]]
    match node:
        case Near():
            return spans.near(first, found[node.parts[1]], node.gap, len(written))
        case Both():
            return spans.both(first, found[node.parts[1]])
        case Either():
            return spans.union([found[part] for part in node.parts])
        case Not():
            return {} if first else spans.WORDLESS
        case Without():
            other = found[node.parts[1]]
            bad_starts = spans.later(spans.ends(other), node.gap, len(written)) if node.before else 0
            bad_ends = spans.earlier(spans.starts(other), node.gap, len(written)) if node.after else 0
            return spans.within(first, ~bad_starts, ~bad_ends)
        case Sized():
            size = len(written) if node.unit == "words" else words.length(written)
            return first if node.least <= size <= node.most else {}
