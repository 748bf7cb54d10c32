"""Uses a thesaurus to widen a topic, and to say which concepts a text is about."""

import difflib
import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import lru_cache

from salticid.errors import UsageError
from salticid.extract import words
from salticid.focus.phrases import stop_words
from salticid.focus.topic import Concept, Label, Phrase

_NARROWER, _FARTHEST = 0.8, 0.5  # The weight of a concept one step down, and the least at any depth.
_LONE_WORD = 0.6  # A label of one word often has other senses.
_QUALIFIER = re.compile(r"^[Tt]he |\s*\(.*\)$")
_PLURAL = re.compile(r"(?<=..)(?:ies|(?<=ss|ch|sh)es|(?<=x)es|(?<![su])s)$")
_IN_TITLE = 4
_USUAL_LENGTH = 1000  # Words.
_LEAST_SCORE, _MOST_CONCEPTS = 0.5, 10

_Index = dict[str, dict[tuple[str, ...], set[str]]]  # By first stem, then by all the stems: the IRIs.


class Thesaurus:
    def __init__(self, concepts: Sequence[Concept]) -> None:
        self.concepts = {concept.iri: concept for concept in concepts}
        self._indexes: dict[str | None, _Index] = {}

    def find(self, name: str) -> list[Concept]:
        """By IRI, by preferred label, by any label, or else whatever the ending."""
        if name in self.concepts:
            return [self.concepts[name]]
        for language, only_preferred in ((None, True), (None, False), ("en", False)):
            wanted = words.terms(name, language)
            found = [
                concept
                for concept in self.concepts.values()
                for label in concept.labels
                if (label.is_preferred or not only_preferred) and words.terms(label.text, language) == wanted
            ]
            if found:
                return found
        return []

    def require(self, name: str) -> list[Concept]:
        if found := self.find(name):
            return found
        labels = {label.text.casefold(): label.text for concept in self.concepts.values() for label in concept.labels}
        close = difflib.get_close_matches(name.casefold(), labels) or [key for key in labels if name.casefold() in key]
        hint = f" Did you mean {' or '.join(repr(labels[key]) for key in close[:3])}?" if close else ""
        raise UsageError(f"The ontology has no concept {name!r}.{hint}")

    def widen(self, chosen: Sequence[Concept]) -> list[Phrase]:
        """The labels of some concepts and of all that are narrower, nearest first. With none, those of every one."""
        narrower = defaultdict(list)
        for concept in self.concepts.values():
            for above in concept.broader:
                narrower[above].append(concept.iri)
        depths = {concept.iri: 0 for concept in chosen} or dict.fromkeys(self.concepts, 1)
        waiting = deque(depths)
        while waiting:
            iri = waiting.popleft()
            for below in narrower[iri]:
                if below not in depths:
                    depths[below] = depths[iri] + 1
                    waiting.append(below)
        return [phrase for iri, depth in depths.items() for phrase in _phrases(self.concepts[iri], depth)]

    def classify(self, title: str, text: str, language: str | None) -> list[tuple[Concept, float]]:
        """The concepts that a page names often enough to be about them, best first, each with a score up to 1."""
        index = self._indexes.get(language) or self._indexes.setdefault(language, self._index(language))
        body = _forms(text, language)
        evidence: dict[str, float] = defaultdict(float)
        in_body = min(1.0, (_USUAL_LENGTH / max(1, len(body))) ** 0.5)
        for terms, weight in ((_forms(title, language), _IN_TITLE), (body, in_body)):
            for stems in _longest_matches(terms, index):
                for iri in index[stems[0]][stems]:
                    evidence[iri] += weight * (1 if len(stems) > 1 else _LONE_WORD)
        best = sorted(evidence, key=lambda iri: (-evidence[iri], iri))[:_MOST_CONCEPTS]
        scored = ((self.concepts[iri], round(evidence[iri] / (evidence[iri] + 2), 2)) for iri in best)
        return [(concept, score) for concept, score in scored if score >= _LEAST_SCORE]

    def _index(self, language: str | None) -> _Index:
        index: _Index = {}
        for concept in self.concepts.values():
            for label in [label for label in concept.labels if label.language in ("", language)] or concept.labels:
                if _is_telling(label) and (stems := tuple(_forms(_QUALIFIER.sub("", label.text), language))):
                    index.setdefault(stems[0], {}).setdefault(stems, set()).add(concept.iri)
        return index


def _forms(text: str, language: str | None) -> list[str]:
    """English has few endings, and its stemmer would also take "relative" for Relativity. So only plurals go."""
    return list(map(_singular, words.terms(text, None))) if language == "en" else words.terms(text, language)


@lru_cache(maxsize=1 << 16)
def _singular(word: str) -> str:
    return _PLURAL.sub(lambda ending: "y" if ending[0] == "ies" else "", word)


def _longest_matches(terms: list[str], index: _Index) -> Iterator[tuple[str, ...]]:
    end = 0
    for place, term in enumerate(terms):
        if place >= end and term in index:
            found = [stems for stems in index[term] if tuple(terms[place : place + len(stems)]) == stems]
            if found:
                yield (longest := max(found, key=len))
                end = place + len(longest)


def _phrases(concept: Concept, depth: int) -> Iterator[Phrase]:
    for label in concept.labels:
        text = _QUALIFIER.sub("", label.text)
        if not depth and label.is_preferred:
            yield Phrase(text, 1.0, label.language)
        elif _is_telling(label):
            weight = max(_FARTHEST, _NARROWER**depth) * (_LONE_WORD if depth and len(words.split(text)) == 1 else 1)
            yield Phrase(text, weight, label.language, is_exact=True)


def _is_telling(label: Label) -> bool:
    """Without their capitals, AU and "A stars" would be found in any text."""
    terms = words.terms(_QUALIFIER.sub("", label.text), label.language or "en")
    is_short = label.text.isascii() and len(label.text) <= (2 if label.is_preferred else 3)
    return bool(terms) and not is_short and terms[0] not in stop_words(label.language or "en")
