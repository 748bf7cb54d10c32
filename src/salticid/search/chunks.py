"""The rows of `chunks`: the pages with their comments, a forum's posts, and the states of applications."""

import hashlib
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

import orjson
from rapidfuzz.distance import Postfix, Prefix

from salticid.derived.texts import Texts
from salticid.explore import tables as state_tables
from salticid.extract import chunker, extract, inline, sections
from salticid.extract.document import Block
from salticid.extract.documents import markdown
from salticid.extract.sections import Section
from salticid.forum import post_cache
from salticid.forum import tables as post_tables
from salticid.forum.options import ForumOptions
from salticid.reports.omissions import content_pages
from salticid.reports.rows import Row, Selection
from salticid.store.reader import Reader


class _Source(NamedTuple):
    """A page, a post or a state."""

    key: object  # The same in any folder, and after an edit.
    url: str
    link: str  # What leads to it.
    sections: Iterable[Section]


def rows(reader: Reader, selection: Selection, size: int, left_out: Counter[str]) -> Iterator[Row]:
    # Elsewhere, finding posts would cost several times all the rest, and their text is in their pages anyway.
    is_forum = ForumOptions.of(reader.manifest.settings).forum
    threads = {page.url for page in post_cache.pages_of_posts(reader, selection.as_of)} if is_forum else set()
    posts = _posts(reader, selection, size) if is_forum else ()
    positions = Counter[str]()
    for source in itertools.chain(_pages(reader, selection, threads, left_out), posts, _states(reader, selection)):
        for name, (headings, fragment, _), text in _cut(source.sections, size):
            positions[source.url] += 1
            yield Row(
                id=_hash(source.key, name),
                url=source.url,
                anchor=sections.address(source.link, fragment),
                headings=list(headings),
                position=positions[source.url],
                text=text,
                hash=_hash(headings, text),
            )


def _cut(parts: Iterable[Section], size: int) -> Iterator[tuple[object, Section, str]]:
    """Each chunk, with a name that no edit to another section changes, nor one to the page's heading."""
    seen = Counter[tuple[str, ...]]()
    for section, following in itertools.pairwise([*parts, Section((), None, [])]):
        headings, _, blocks = section
        seen[path := headings[1:]] += 1
        is_bare = len(blocks) == 1 and blocks[0].kind == "heading"
        if not (is_bare and following.headings[:-1] == headings):  # Or else its subsections name it.
            for part, text in enumerate(chunker.chunks(blocks, size)):
                yield (path, seen[path], part), section, text


def _hash(*facts: object) -> str:
    """As long as a UUID, which some stores require of an id."""
    return hashlib.sha256(orjson.dumps(facts)).hexdigest()[:32]


def _pages(reader: Reader, selection: Selection, threads: set[str], left_out: Counter[str]) -> Iterator[_Source]:
    chosen = {page.url: True for page in content_pages(reader, selection, left_out) if page.url not in threads}
    # A running crawl may have replaced one since it was chosen, and then the new version stands for it.
    versions = (one for one in reader.versions(selection.as_of) if chosen.pop(one.url, False))
    with closing(Texts(reader)) as texts:
        for version, derived in texts.of(versions):
            yield _Source(version.url, version.url, version.url, derived.sections())


def _posts(reader: Reader, selection: Selection, size: int) -> Iterator[_Source]:
    least = selection.min_score
    below = {one.url for one in reader.versions(selection.as_of) if (one.score or 0) < least} if least else ()
    for post in post_tables.rows(reader, selection.as_of, selection.use):
        if post.url not in below:
            blocks = [Block("paragraph", "", post.markdown)]
            if len(post.markdown) > size:
                html = markdown.convert(post.markdown, reader.manifest.settings.max_nesting).html
                blocks = extract.blocks_of(html, lambda url: url) or blocks
            headings = tuple(filter(None, (post.thread_title or post.thread_url, post.author)))
            yield _Source(("post", post.id), post.url, post.permalink or post.url, [Section(headings, None, blocks)])


def _states(reader: Reader, selection: Selection) -> Iterator[_Source]:
    """A state comes without the start and the end that it shares with the first, which are the menus and footer."""
    seen = Counter[tuple[str, ...]]()
    for app in state_tables.explored(reader, selection.as_of, selection.use):
        first: list[str] = []
        for state in sorted(state_tables.states_of(app), key=lambda state: len(state.clicks)):
            lines = [line for line in state.text.splitlines() if line.strip()]
            own, first = _without_shared(lines, first), first or lines
            blocks = [Block("paragraph", line, inline.paragraph_line(inline.escape(line))) for line in own]
            url = state.url if state.url.startswith(("http://", "https://")) else state.app
            seen[way := (state.app, *state.clicks)] += 1
            section = Section((state.title or url, *state.clicks), None, blocks)
            yield _Source(("state", way, seen[way]), url, url, [section])


def _without_shared(lines: list[str], others: list[str]) -> list[str]:
    start = Prefix.similarity(lines, others)
    return lines[start : len(lines) - Postfix.similarity(lines[start:], others[start:])]
