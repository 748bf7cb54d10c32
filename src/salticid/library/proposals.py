"""Proposes a tree of collections for a crawl's pages, by their URLs' paths or by the ontology's concepts."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from salticid.derived.duplicates import DuplicateIndex, by_precedence
from salticid.derived.texts import Texts
from salticid.errors import UsageError
from salticid.focus import saved_topic
from salticid.focus.options import FocusOptions
from salticid.focus.topic import Concept
from salticid.library.entries import COLLECTION, POINTER, LibraryEntry, crawled_title
from salticid.spelling import Opt
from salticid.store.reader import Reader
from salticid.web import urls

_LONG_LIST = 30  # Pages in one collection. More are sorted by the first word of their file names,
_LEAST_GROUP = 4  # where this many share it.
_FIRST_WORD = re.compile(r"[^\W\d_]+(?=[-_.:\d].*[^\W_])")
_EXTENSION = re.compile(r"\.[a-z]{2,5}\Z")
_MOST_CONCEPTS = 3  # That a page is filed under.


@dataclass
class _Branch:
    branches: dict[str, "_Branch"] = field(default_factory=dict)
    pages: dict[str, str] = field(default_factory=dict)  # The title of each URL.

    def at(self, path: Iterable[str]) -> "_Branch":
        branch = self
        for name in path:
            branch = branch.branches.setdefault(crawled_title(name) or "-", _Branch())
        return branch


def propose(reader: Reader, by: str) -> list[tuple[int, LibraryEntry]]:
    if by == "paths":
        return list(_walk(_by_paths({url: title for url, title, _ in _pages(reader)})))
    if by == "concepts":
        return list(_walk(_by_concepts(reader)))
    raise UsageError(f"A tree cannot be proposed by {by}. Choose from paths and concepts.")


def _pages(reader: Reader) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """The URL, the title without the site's name, and the fields of each page that is no duplicate."""
    with closing(Texts(reader)) as texts, closing(DuplicateIndex()) as originals:
        for version, derived in texts.of(by_precedence(reader)):
            fields = derived.fields()
            if not originals.original_of(version.url, derived.content):
                title = crawled_title(fields["headline"] or fields["title"] or "")
                yield version.url, title or crawled_title(version.url), fields


def _by_concepts(reader: Reader) -> _Branch:
    from salticid.focus.thesaurus import Thesaurus

    _, concepts = saved_topic.read_concepts(reader.root)
    if not concepts or not FocusOptions.of(reader.manifest.settings).ontology:
        raise UsageError(
            f"{reader.root} has no concepts. Crawl with {Opt('ontology')} FILE, or propose {Opt('by', 'paths')}."
        )
    thesaurus, languages = Thesaurus(concepts), Counter[str | None]()
    filed = []
    for url, title, fields in _pages(reader):
        found = thesaurus.classify(title, fields["text"], fields["language"])[:_MOST_CONCEPTS]
        filed += [(concept, url, title) for concept, _ in found]
        languages[fields["language"]] += 1
    top = _Branch()
    for concept, url, title in filed:
        ancestry = _ancestry(concept, thesaurus.concepts)
        top.at(above.name(languages.most_common(1)[0][0]) for above in ancestry).pages[url] = title
    return top


def _ancestry(concept: Concept, concepts: Mapping[str, Concept]) -> list[Concept]:
    """A concept's chain of broader ones, broadest first. A tree allows only one parent, and no cycle."""
    line = {concept.iri: concept}
    while above := [iri for iri in concept.broader if iri in concepts and iri not in line]:
        concept = line[min(above)] = concepts[min(above)]
    return list(line.values())[::-1]


def _by_paths(titles: dict[str, str]) -> _Branch:
    top = _Branch()
    paths = {url: (urls.host(url), *map(unquote, filter(None, urls.path(url).split("/")))) for url in titles}
    folders = {path[:length] for path in paths.values() for length in range(1, len(path))}
    # A page is at the head of the folder of its name, if there is one. A folder with one page is not worth having.
    homes = {url: path if path in folders or len(path) == 1 else path[:-1] for url, path in paths.items()}
    below = Counter(home[:length] for home in homes.values() for length in range(1, len(home) + 1))
    for url, home in homes.items():
        while len(home) > 1 and below[home] == 1:
            home = home[:-1]
        homes[url] = home
    sizes = Counter(homes.values())
    firsts = {url: _FIRST_WORD.match(_EXTENSION.sub("", paths[url][-1].lower())) for url in titles}
    groups = Counter((homes[url], first[0]) for url, first in firsts.items() if first)
    for url, home in homes.items():
        first = firsts[url]
        if first and sizes[home] > _LONG_LIST and _LEAST_GROUP <= groups[home, first[0]] < sizes[home] - 1:
            home = (*home, first[0])
        top.at(home).pages[url] = titles[url]
    return top


def _walk(top: _Branch) -> Iterator[tuple[int, LibraryEntry]]:
    waiting = [(-1, "", top)]
    while waiting:
        depth, name, branch = waiting.pop()
        if branch is not top:
            yield depth, LibraryEntry(0, None, COLLECTION, name)
        yield from ((depth + 1, LibraryEntry(0, None, POINTER, title, url)) for url, title in branch.pages.items())
        waiting += [
            (depth + 1, *pair)
            for pair in sorted(branch.branches.items(), key=lambda pair: pair[0].casefold(), reverse=True)
        ]
