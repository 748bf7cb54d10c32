"""How strongly a text shows the words and phrases of a topic, stemmed in the text's own language."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from salticid.extract import words
from salticid.extract.language import COMMON_WORDS
from salticid.focus.topic import Phrase

_ALTERNATIVES = re.compile(r"[,;:/|、，；：]|\s(?:and|or|&|und|oder|et|ou|y|e|en|och|og|и|или)\s", re.IGNORECASE)
_COMPOUNDING = frozenset("de nl sv da no nb nn fi et hu is af".split())
_SHORTEST_ROOT, _ROOT = 5, 6  # A word that starts like a longer stem is akin to it: musician, astronomer.
_KIN = 0.5
_ONE_OF_SEVERAL = 0.8


class _Pattern(NamedTuple):
    """Stems have a space on each side, so that they can be counted in stems that are joined by spaces."""

    whole: str
    parts: Sequence[tuple[str, str]]  # Each telling stem, and what its kin have in common.
    weight: float


def phrases_of(topic: str) -> list[Phrase]:
    """Commas and conjunctions part a topic into alternatives. Quotation marks keep words together."""
    pieces = re.split('["“”„«»]', topic)
    quoted = [Phrase(piece.strip(), is_exact=True) for piece in pieces[1::2]]
    plain = [Phrase(part.strip()) for piece in pieces[::2] for part in _ALTERNATIVES.split(piece)]
    return [phrase for phrase in plain + quoted if words.split(phrase.text)]


@cache
def stop_words(language: str | None) -> frozenset[str]:
    return frozenset(words.terms(f"{COMMON_WORDS.get(language or '', '')} {COMMON_WORDS['en']}", language))


class PhraseScorer:
    def __init__(self, phrases: Sequence[Phrase], commonness: Callable[[str], float]) -> None:
        """`commonness` gives the share of off-topic pages that have a stem."""
        self._phrases, self._commonness = phrases, commonness
        self._languages: dict[str | None, tuple[list[_Pattern], dict[str, list[_Pattern]]]] = {}

    def match(self, terms: list[str], language: str | None, half: float) -> float:
        """From 0 to 1. A word that comes `half` times counts a half."""
        loose, exact = self._languages.get(language) or self._compile(language)
        text, missed = f" {' '.join(terms)} ", 1.0
        for pattern in loose:
            for _, root in pattern.parts:
                if root in text:
                    missed *= 1 - pattern.weight * self._strength(pattern, text, half)
                    break
        for first in exact.keys() & terms if exact else ():
            for whole, _, weight in exact[first]:
                if count := text.count(whole):
                    missed *= 1 - weight * count / (count + half) * (1 - self._commonness(whole.strip())) ** 2
        return 1 - missed

    def _strength(self, pattern: _Pattern, text: str, half: float) -> float:
        found = total = 0.0
        for stem, root in pattern.parts:
            count = _KIN * text.count(root) + (1 - _KIN) * text.count(stem)
            rarity = 1.1 - self._commonness(stem.strip())
            found, total = found + rarity * count / (count + half), total + rarity
        if len(pattern.parts) == 1:
            return found / total
        together = text.count(pattern.whole)
        return float(0.7 * (found / total) ** 1.5 + 0.3 * together / (together + half / 2))

    def _compile(self, language: str | None) -> tuple[list[_Pattern], dict[str, list[_Pattern]]]:
        """An ontology has thousands of exact phrases, so those are looked up by their first stem."""
        phrases = list(_in_language(self._phrases, language))
        share = 1.0 if sum(not phrase.is_exact for phrase in phrases) == 1 else _ONE_OF_SEVERAL
        loose: dict[str, _Pattern] = {}
        exact: dict[str, list[_Pattern]] = {}
        for phrase in phrases:
            terms = words.terms(phrase.text, language)
            whole = f" {' '.join(terms)} "
            if terms and not phrase.is_exact:
                telling = [term for term in terms if term not in stop_words(language)] or terms
                loose[whole] = _Pattern(whole, [_part(term, language) for term in telling], share * phrase.weight)
            elif terms and all(whole != known.whole for known in exact.get(terms[0], ())):
                exact.setdefault(terms[0], []).append(_Pattern(whole, (), phrase.weight))
        self._languages[language] = list(loose.values()), exact
        return self._languages[language]


def _in_language(phrases: Sequence[Phrase], language: str | None) -> Iterable[Phrase]:
    """Those for a language, or all of them if it has none of its own."""
    if any(phrase.language == language for phrase in phrases):
        return (phrase for phrase in phrases if phrase.language in ("", language))
    return phrases


def _part(term: str, language: str | None) -> tuple[str, str]:
    if len(term) == 1 and words.is_unspaced(term):
        return f" {term}", term  # The text is in pairs of characters.
    if len(term) < _SHORTEST_ROOT:
        return f" {term} ", f" {term} "
    return f" {term} ", term if language in _COMPOUNDING else f" {term[:_ROOT]}"
