"""How relevant a page is, from 0 to 1.

What the user said gives signals: words, examples and meaning. Their log odds are pooled, and what the crawl has learned
then moves the result, within bounds. A country and rules are conditions, so each multiplies it.
"""

from collections.abc import Callable, Sequence
from itertools import islice
from math import sqrt
from typing import TYPE_CHECKING, Any, NamedTuple

from salticid.extract import words
from salticid.extract.odds import chance
from salticid.focus import excerpt as excerpts
from salticid.focus.excerpt import Excerpt
from salticid.focus.naive_bayes import Bag, Vocabulary, log_odds
from salticid.focus.phrases import PhraseScorer, phrases_of
from salticid.focus.topic import Topic, Vector

if TYPE_CHECKING:
    from salticid.focus.embedding_score import EmbeddingScorer

# In log odds: each signal starts below zero, and its evidence lifts it.
_NO_WORDS, _IN_TITLE, _IN_LEAD, _ANYWHERE, _THROUGHOUT = -3.2, 1.0, 3.0, 2.5, 1.0
_NO_MEANING, _BY_MEANING = -3.4, 14.0
_NO_EXAMPLES, _BY_EXAMPLES, _SUREST = -2.6, 28.0, 5.0
_COMMON_GROUND = 0.25  # What any two texts seem to share, until other pages show which words are common.
_NOTHING_LEARNED, _BY_LEARNED_WORDS, _BY_LEARNED_MEANING = -0.6, 14.0, 5.0
_SELF_TAUGHT = 0.7  # How far what was learned decides what is learned next.
_FAINT = 0.05  # A relevance that is none at all.
_MOST_LEARNED = 3.5  # So that what was learned cannot lead the crawl away from what was asked for.
_USUAL_LENGTH, _SHORT = 900, 300  # Words.
_BY_CHANCE = 0.03  # The log odds that any page may have for a class.
_MOST_NAMES = 200
_ENOUGH_SENTENCES = 4


class Verdict(NamedTuple):
    score: float
    parts: dict[str, float]  # What each signal says, from 0 to 1.
    worth: float  # To the crawl, for which a page that meets one condition of two is a step on the way.
    lesson: float  # How far to learn from it as a relevant page.
    trace: float  # Of the topic, however faint.


class Relevance:
    def __init__(self, typed: str | None, topic: Topic) -> None:
        self._topic = typed
        self.phrases = [*phrases_of(typed or ""), *topic.phrases]
        self.examples = [excerpts.of_text(*sample) for sample in topic.examples]
        self.counter_examples = [excerpts.of_text(*sample) for sample in topic.counter_examples]
        for excerpt in self.counter_examples:  # That they have the topic's own words is no fault of those.
            own = set(words.terms(typed or "", excerpt.language))
            excerpt.terms = [term for term in excerpt.terms if term not in own]
            excerpt.title_terms = [term for term in excerpt.title_terms if term not in own]
        self.vocabulary = Vocabulary(self.examples, self.counter_examples)
        self.meaning: EmbeddingScorer | None = None
        self._wording = PhraseScorer(self.phrases, self.vocabulary.commonness)
        self._rules = None
        if topic.rules:
            from salticid.rules import Matcher

            self._rules = Matcher(topic.rules)

    def use_model(self, encode: Callable[[Sequence[str]], list[Vector]]) -> None:
        from salticid.focus.embedding_score import EmbeddingScorer

        parts = [phrase.text for phrase in self.phrases[:_MOST_NAMES]]
        whole = self._topic or ", ".join(phrase.text for phrase in self.phrases if not phrase.is_exact)
        names = encode([whole or parts[0], *parts]) if parts else []
        samples = (encode([excerpt.summary for excerpt in group]) for group in (self.examples, self.counter_examples))
        (any_vector,) = encode(["size"])
        self.meaning = EmbeddingScorer(len(any_vector), names, *samples)

    def match(self, terms: list[str], language: str | None, half: float) -> float:
        """How plainly a few words, such as those of a link, name the topic."""
        found = self._wording.match(terms, language, half)
        if keywords := self.vocabulary.keywords:
            found = max(found, max((keywords.get(term, 0.0) for term in terms), default=0.0) / (1 + half))
        return found

    def judge(self, excerpt: Excerpt, bag: Bag, vector: "Vector | None", place: float | None) -> Verdict:
        """`place` is the chance that the page is from the country that was asked for."""
        signals, trace = self._signals(excerpt, bag, vector)
        parts = {name: chance(odds) for name, odds in signals.items()}
        conditions = {} if place is None else {"country": place}
        if self._rules:
            conditions["rules"] = self._by_rules(excerpt)
        score = lesson = 1.0
        if signals:
            stated = sum(signals.values()) / sqrt(len(signals))
            if self.counter_examples:
                against = self._against(bag)
                stated, parts["counter-examples"] = stated - against, chance(-against)
            learned = self._learned(bag, vector)
            score, parts["learned"] = chance(stated + learned), chance(learned)
            lesson = _SELF_TAUGHT * score + (1 - _SELF_TAUGHT) * chance(stated)
        factors = [score, *conditions.values()] if signals else list(conditions.values())
        for condition in conditions.values():
            score *= condition
        worth = (2 * score + sum(factors) / len(factors)) / 3
        lesson = lesson if signals else score
        return Verdict(score, parts | conditions, worth, max(0.0, lesson - _FAINT) / (1 - _FAINT), max(trace, worth))

    def _signals(self, excerpt: Excerpt, bag: Bag, vector: "Vector | None") -> tuple[dict[str, float], float]:
        signals, trace = {}, 0.0
        if self.phrases:
            match, language = self._wording.match, excerpt.language
            length = max(len(excerpt.terms), _SHORT) / _USUAL_LENGTH
            trace = match(excerpt.terms, language, length)
            signals["words"] = _NO_WORDS + _IN_TITLE * match(excerpt.title_terms, language, 0.2)
            if trace:
                signals["words"] += _ANYWHERE * trace + _IN_LEAD * match(excerpt.lead, language, 1)
                signals["words"] += _THROUGHOUT * match(excerpt.terms, language, 8 * length)
        if self.examples:
            others = self.vocabulary.irrelevant
            odds = log_odds(bag, self.vocabulary.wanted, others) - _COMMON_GROUND / (1 + others.mass / 3)
            signals["examples"] = min(_SUREST, _NO_EXAMPLES + _BY_EXAMPLES * odds)
        if self.meaning and self.meaning.has_aim and vector is not None:
            signals["meaning"] = _NO_MEANING + _BY_MEANING * self.meaning.nearness(vector, is_page=True)
        return signals, trace

    def _against(self, bag: Bag) -> float:
        """The log odds that it loses for being more like the counter-examples than like anything else."""
        known = self.vocabulary
        odds = min(log_odds(bag, known.unwanted, other) for other in (known.wanted, known.irrelevant))
        return _BY_EXAMPLES * max(0.0, odds - _BY_CHANCE)

    def _learned(self, bag: Bag, vector: "Vector | None") -> float:
        relevant, irrelevant = self.vocabulary.relevant, self.vocabulary.irrelevant
        odds = _BY_LEARNED_WORDS * log_odds(bag, relevant, irrelevant)
        if self.meaning and vector is not None:
            odds += _BY_LEARNED_MEANING * self.meaning.likeness(vector)
        sureness = relevant.mass / (relevant.mass + 1)
        most = _MOST_LEARNED * (irrelevant.mass + 1) / (irrelevant.mass + 5)
        return sureness * max(-most / 2, min(most, odds + _NOTHING_LEARNED))

    def _by_rules(self, excerpt: Excerpt) -> float:
        """One sentence that matches makes a page relevant, and more make it more so."""
        assert self._rules
        found = len(list(islice(self._rules.matches(excerpt.text), _ENOUGH_SENTENCES)))
        return 1 - 0.3**found

    def save(self) -> list[Any]:
        return [self.vocabulary.save(), self.meaning and self.meaning.save()]

    def load(self, saved: list[Any]) -> None:
        self.vocabulary.load(saved[0])
        if self.meaning:
            self.meaning.load(saved[1])
