"""Searching a library. It is small and always changing, so it is read through rather than indexed."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from salticid.extract import words
from salticid.extract.language import language_of
from salticid.library.entries import COLLECTION, LibraryEntry
from salticid.search import snippets
from salticid.search.query import Condition, Field, SiteFilter, Term, address_words, parse
from salticid.search.snippets import Marked, Pattern

_STEM_START = 2  # Letters that the forms of a word can be trusted to share.


class Found(NamedTuple):
    entry: LibraryEntry
    path: list[str]  # The titles of the collections that it is in.
    title: Marked
    snippet: Marked


def search(walked: Sequence[tuple[int, LibraryEntry]], above: list[str], text: str) -> list[Found]:
    query, path = parse(text), list(above)
    scored = []
    for depth, entry in walked if query.clauses else ():
        del path[len(above) + depth :]
        own = _EntryWords(entry)
        if all(any(map(own.holds, clause)) for clause in query.clauses):
            patterns = [own.pattern(term) for term in query.terms]
            title, snippet = snippets.marked(entry.title, patterns), snippets.snippet(entry.report or "", patterns)
            in_title = sum(own.has(term, Field.TITLE) for term in query.terms)
            scored.append(((-in_title, -len(snippet.spans)), Found(entry, path[:], title, snippet)))
        if entry.kind == COLLECTION:
            path.append(entry.title)
    return [found for _, found in sorted(scored, key=lambda pair: pair[0])]


class _EntryWords:
    """A pointer's title is the text of its link, so `anchor:` is `title:`. A plain word may be in the URL too."""

    def __init__(self, entry: LibraryEntry) -> None:
        self._entry = entry
        title, address = words.split(entry.title), address_words(entry.url or "")
        rest = words.split(f"{entry.report or ''} {entry.author or ''}") + address
        self._words = {Field.TITLE: title, Field.ANCHOR: title, Field.URL: address, Field.TEXT: rest}

    def holds(self, condition: Condition) -> bool:
        wanted = condition.wanted
        if isinstance(wanted, SiteFilter):
            found = bool(self._entry.url) and wanted.has(self._entry.url or "")
        else:
            found = any(self.has(wanted, field) for field in wanted.fields)
        return found != condition.is_negated

    def has(self, term: Term, field: Field) -> bool:
        return bool(self.pattern(term, field).places(list(map(words.fold, self._words[field]))))

    def pattern(self, term: Term, *fields: Field) -> Pattern:
        if term.is_exact:
            return Pattern.exactly(term.words, term.is_prefix)
        wanted = words.fold(term.words[0])
        own = {word for field in fields or self._words for word in self._words[field]}
        alike = [word for word in own if words.fold(word).startswith(wanted[:_STEM_START])]
        stem = self._stemmer() if alike else words.fold
        return Pattern(
            (frozenset([wanted, *(words.fold(word) for word in alike if stem(word) == stem(term.words[0]))]),)
        )

    def _stemmer(self) -> Callable[[str], str]:
        return words.stemmer(words.stemmed_as(language_of(f"{self._entry.title} {self._entry.report or ''}")))
