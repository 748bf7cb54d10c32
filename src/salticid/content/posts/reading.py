"""From a parsed page to its `Thread`."""

from collections.abc import Sequence

from selectolax.lexbor import LexborHTMLParser

from salticid.content.extract import link_resolver
from salticid.content.inline import Resolver
from salticid.content.language import language_of
from salticid.content.metadata import Metadata
from salticid.content.posts import bylines, references, search, setting, titles, verdict, writing
from salticid.content.posts.listings import is_in_listing
from salticid.content.posts.marks import Marks
from salticid.content.posts.people import Person
from salticid.content.posts.records import Record
from salticid.content.posts.sheet import Sheet
from salticid.content.posts.thread import LIKELY, Habits, Post, Thread
from salticid.content.posts.times import Calendar
from salticid.content.posts.vocabulary import Vocabulary, vocabulary_of

VERSION = 1  # A cache key: raise it whenever the output changes.
NO_HABITS = Habits()


def read(
    tree: LexborHTMLParser, url: str, fetched_at: float, language: str | None = None, habits: Habits = NO_HABITS
) -> Thread:
    """The posts on a page, if it is a thread's. `language` is its Content-Language header."""
    if tree.body is None:
        return Thread()
    sheet, metadata, resolve = Sheet(tree.body), Metadata(tree), link_resolver(tree, url)
    title, title_at = titles.title_of(sheet, metadata, None)
    words = _vocabulary(sheet, metadata, language)
    marks = Marks(sheet, Calendar(words, fetched_at, habits.day_first), title, title_at)
    proofs = {time.moment.day_first for time in marks.times} - {None}
    day_first = proofs.pop() if len(proofs) == 1 else None
    if day_first is not None and day_first != (words.day_first if habits.day_first is None else habits.day_first):
        marks = Marks(sheet, Calendar(words, fetched_at, day_first), title, title_at)

    group = search.find(marks, title, habits.layouts)
    if not group or is_in_listing(marks, group.records, title):
        return Thread(title or None)
    title = titles.title_of(sheet, metadata, group.records[0].start)[0]
    people = bylines.authors(marks, group.records, title)
    posts = _posts(marks, group.records, people, url, resolve)
    confidence = verdict.confidence(
        marks, metadata, url, title, group.records, posts, people, group.layout in habits.layouts
    )
    if confidence < LIKELY:
        return Thread(title or None, confidence=confidence)
    address = setting.thread_address(url)
    return Thread(
        title or None,
        setting.board_of(sheet, metadata, title, group.records[0].start, address, resolve),
        posts,
        confidence,
        address,
        setting.page_number(url),
        setting.other_pages(sheet, title, len(posts) == 1, resolve),
        group.layout,
        day_first,
    )


def _vocabulary(sheet: Sheet, metadata: Metadata, language: str | None) -> Vocabulary:
    """Many sites declare the language that their software came in, and not the one that it was set to."""
    declared = [tag.partition(",")[0].strip().replace("_", "-")[:20] for tag in (*metadata.languages, language) if tag]
    detected = language_of(" ".join(line.text for line in sheet.lines), *declared)
    is_confirmed = not detected or any(tag.lower().partition("-")[0] == detected for tag in declared)
    return vocabulary_of(*([] if is_confirmed or not detected else [detected]), *declared)


def _posts(
    marks: Marks, records: Sequence[Record], people: Sequence[Person | None], url: str, resolve: Resolver
) -> list[Post]:
    moments = bylines.times(marks, records)
    anchors = references.anchors(marks, records)
    numbers = references.numbers(marks, records)
    links = references.permalinks(marks, records, anchors, resolve)
    parents = references.parents(marks, records, anchors, links, resolve)
    bodies = writing.bodies(marks, records, {person.name for person in people if person}, resolve)
    return [
        Post(
            text,
            markdown,
            author=person and person.name,
            posted_at=moment and moment.iso,
            is_time_exact=bool(moment and moment.has_clock and not moment.is_relative),
            anchor=anchor,
            permalink=link or (anchor and f"{url}#{anchor}"),
            number=number,
            parent=parent,
        )
        for (text, markdown), person, moment, anchor, link, number, parent in zip(
            bodies, people, moments, anchors, links, numbers, parents, strict=True
        )
    ]
