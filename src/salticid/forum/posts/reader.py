"""Extracts a `Thread` from a page, by running the package's steps in order."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import mode

from salticid.extract.date_parser import Calendar
from salticid.extract.date_words import Vocabulary, language_of_months, vocabulary_of
from salticid.extract.genre import genre_of
from salticid.extract.inline import Resolver
from salticid.extract.language import language_of
from salticid.extract.links import link_resolver
from salticid.extract.metadata import Metadata
from salticid.extract.nodes import Html, parse
from salticid.forum.posts import (
    body_text,
    bylines,
    json_ld,
    location,
    page_type,
    permalinks,
    replies,
    selection,
    titles,
)
from salticid.forum.posts.flat_page import FlatPage
from salticid.forum.posts.listings import is_in_listing
from salticid.forum.posts.marks import Marks
from salticid.forum.posts.records import PostExtent, layout_of
from salticid.forum.posts.thread import LIKELY, NO_HABITS, Post, SiteFormat, Thread
from salticid.forum.posts.timestamps import MAX_BYLINE

VERSION = 5  # A cache key: raise it whenever the output changes.
DECLARED = 0.9  # The confidence in posts that only the JSON-LD has.


def read(
    html: Html | None, url: str, fetched_at: float, language: str | None = None, habits: SiteFormat = NO_HABITS
) -> Thread:
    """The posts on a page, if it is a thread's. `language` is its Content-Language header."""
    tree = parse(html or "")
    if (body := tree.find("body")) is None:
        return Thread()
    flat, metadata, resolve = FlatPage(body), Metadata(tree), link_resolver(tree, url)
    words = _vocabulary(flat, metadata, language)
    calendar = Calendar(words, fetched_at, habits.day_first)
    marks = Marks(flat, calendar, *titles.title_of(flat, metadata, None))
    proofs = {time.moment.day_first for time in marks.times} - {None}
    day_first = proofs.pop() if len(proofs) == 1 else None
    if day_first not in (None, calendar.day_first):
        calendar = Calendar(words, fetched_at, day_first)
        marks = Marks(flat, calendar, marks.title, marks.title_at)

    records = selection.find(marks, habits.layouts)
    thread = _shown(marks, records, metadata, url, habits, resolve)
    if not thread.posts and (posts := json_ld.posts(metadata, calendar, resolve)):
        thread = Thread(marks.title or None, posts=posts, confidence=DECLARED)
    if not thread.posts:
        return thread
    title, address = thread.title or "", location.address_of(url, metadata.canonical(resolve))
    first_post = records[0].start if records else len(flat.nodes)
    return replace(
        thread,
        board=location.board_of(flat, first_post, metadata, title, address, resolve),
        address=address,
        page_number=location.page_number(url),
        other_pages=location.other_pages(flat, title, len(thread.posts) == 1, resolve),
        answers=location.answered_page(flat, resolve) if len(thread.posts) == 1 else None,
        day_first=day_first,
    )


def _shown(
    marks: Marks, records: Sequence[PostExtent], metadata: Metadata, url: str, habits: SiteFormat, resolve: Resolver
) -> Thread:
    if not records or is_in_listing(marks, records):
        return Thread(marks.title or None)
    title, _ = titles.title_of(marks.flat, metadata, records[0].start)
    if not (posts := _posts(marks, records, url, resolve)):
        return Thread(title or None)
    each = [layout_of(marks, record) for record in records]
    layouts = tuple(dict.fromkeys([mode(reversed(each)), each[0]]))  # In a tie, a reply's is the usual one.
    is_known = not set(layouts).isdisjoint(habits.layouts)
    findings = page_type.DiscussionEvidence(marks, records, posts)
    confidence = page_type.confidence(findings, url, genre_of("", metadata.types), is_known)
    return Thread(title or None, posts=posts if confidence >= LIKELY else [], confidence=confidence, layouts=layouts)


def _vocabulary(flat: FlatPage, metadata: Metadata, language: str | None) -> Vocabulary:
    """The date words for the page. Many sites declare their software's language, and not the one it was set to."""
    declared = [tag.partition(",")[0].strip().replace("_", "-")[:20] for tag in (*metadata.languages, language) if tag]
    detected = language_of(" ".join(line.text for line in flat.lines), *declared)
    is_confirmed = any(tag.lower().partition("-")[0] == detected for tag in declared)
    languages = declared if not detected or is_confirmed else [detected, *declared]
    short = "\n".join(line.text for line in flat.lines if len(line.text) <= MAX_BYLINE)
    other = language_of_months(short, vocabulary_of(*languages))
    return vocabulary_of(*filter(None, [*languages, other]))


def _posts(marks: Marks, records: Sequence[PostExtent], url: str, resolve: Resolver) -> list[Post]:
    """Make the posts, leaving out empty ones: changes of a ticket's status, and blanks for scripts to fill in."""
    people = dict(zip(records, bylines.authors(marks, records), strict=True))
    written = body_text.bodies(marks, records, {person.name for person in people.values() if person}, resolve)
    bodies = {record: (text, markdown) for record, (text, markdown) in zip(records, written, strict=True) if markdown}
    if not (records := list(bodies)):
        return []
    moments = bylines.times(marks, records)
    anchors = permalinks.anchors(marks, records)
    numbers = permalinks.numbers(marks, records)
    links = permalinks.permalinks(marks, records, anchors, resolve)
    parents = replies.parents(marks, records, anchors, links, resolve)
    posts = []
    for record, moment, anchor, link, number, parent in zip(
        records, moments, anchors, links, numbers, parents, strict=True
    ):
        (text, markdown), person = bodies[record], people[record]
        posted_at, is_exact = (moment.iso, moment.is_exact) if moment else (None, False)
        permalink = link or (anchor and f"{url}#{anchor}")
        posts.append(
            Post(text, markdown, person and person.name, posted_at, is_exact, anchor, permalink, number, parent)
        )
    return posts
