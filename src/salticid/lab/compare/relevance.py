"""Which pages of a replayed crawl are on the topic. The focus has no say in it, since it is what is measured."""

import os
from collections.abc import Collection, Sequence
from contextlib import closing

from salticid.errors import UsageError
from salticid.extract import words
from salticid.focus.phrases import phrases_of, stop_words
from salticid.inputs import seeds
from salticid.policies.filters import Glob
from salticid.reports.tables import PageRows
from salticid.store.reader import Reader


def among(pages: Collection[str], reader: Reader, topic: str | None, relevant: Sequence[str]) -> set[str]:
    """Those that `relevant` names; or else those that have the topic's words; or, with no topic, all."""
    found = {url for given in relevant for url in _named(pages, given)} if relevant else None
    found = found or (_worded(reader, topic) if topic else set(pages))
    if not found:
        raise UsageError(f"No page in {reader.root} has the words {topic!r}. Try others, or give --relevant.")
    return found


def _named(pages: Collection[str], given: str) -> list[str]:
    if os.path.isfile(path := os.path.expanduser(given)):
        try:
            with open(path, "rb") as file:
                found = [seed.url for seed in seeds.from_file(file, given) if seed.url in pages]
        except OSError as error:
            raise UsageError(f"Cannot read {given}: {error.strerror}.") from None
        problem = "the file lists no page of the crawl"
    else:
        found, problem = list(filter(Glob(given).matches, pages)), "it is no file, and matches no page of the crawl"
    if not found:
        raise UsageError(f"--relevant {given}: {problem}.")
    return found


def _worded(reader: Reader, topic: str) -> set[str]:
    """The pages whose title and main text have every word of one of the topic's alternatives."""
    found, phrases = set(), phrases_of(topic)
    with closing(PageRows(reader)) as rows:
        for page in rows.of(reader.versions()):
            terms = set(words.terms(f"{page.title or ''} {page.text or ''}", page.language))
            known = terms | stop_words(page.language)
            wanted = (set(words.terms(phrase.text, page.language)) for phrase in phrases)
            if any(each <= known and each & terms for each in wanted):
                found.add(page.url)
    return found
