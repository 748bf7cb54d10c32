"""Weighs the evidence that what was found is a discussion, and not an article, its comments, reviews or a list."""

import math
import re
from collections.abc import Sequence, Set
from itertools import islice
from statistics import fmean

from salticid.content.genre import TYPES, Genre, genre_of
from salticid.content.metadata import Metadata
from salticid.content.posts import names
from salticid.content.posts.listings import is_teaser
from salticid.content.posts.marks import Marks
from salticid.content.posts.people import PROFILE, Person
from salticid.content.posts.records import Record
from salticid.content.posts.sheet import Span, within
from salticid.content.posts.thread import Post

LONG_TEXT = 1000
FORUM_WORDS = frozenset({"forum", "thread", "topic", "discussion", "issue", "ticket", "bug", "postbit"})

_DISCUSSION_URL = re.compile(
    r"forum|foro|thread|topic|discuss|communit|board|bbs|/t/|/d/|/issues?|ticket|bug|question|pipermail|lists?[./]|/msg\d|message",
    re.IGNORECASE,
)
_OTHER_URL = re.compile(r"[/=](?:search|users?|members?|profile|tags?|timeline|activity)(?:[/.?&]|$)", re.IGNORECASE)
_MAIL_HEADER = re.compile(
    r"(?:subject|message-id|in-reply-to|to|cc|next message|previous message)\b.{0,16}:", re.IGNORECASE
)


def confidence(
    marks: Marks,
    metadata: Metadata,
    url: str,
    title: str,
    records: Sequence[Record],
    posts: Sequence[Post],
    people: Sequence[Person | None],
    is_known: bool,
) -> float:
    """The weights are in log odds, and were set by judgement."""
    types = metadata.types
    is_declared = not TYPES[Genre.DISCUSSION].isdisjoint(types)
    genre = genre_of("", types)
    words: Set[str] = frozenset[str]().union(
        *(node.name.words for record in records[:3] for node in islice(record.node.lineage(), 5))
    )
    authors = {post.author for post in posts if post.author}
    setting = (
        3.0 * is_declared
        + 3.0 * is_known
        + 1.5 * bool(_DISCUSSION_URL.search(url))
        + 2.5 * _is_mail(marks, records[0], people[0])
        + 1.0 * (not FORUM_WORDS.isdisjoint(words))
        + 1.0 * fmean(bool(person and PROFILE.search(person.node.get("href"))) for person in people)
    )
    odds = (
        -4.5
        + setting
        + 2.0 * fmean(bool(post.posted_at) for post in posts)
        + 0.5 * fmean(post.is_time_exact for post in posts)
        + 2.0 * fmean(bool(post.author) for post in posts)
        + 0.7 * fmean(bool(post.anchor or post.number) for post in posts)
        + 0.7 * (not names.POST.isdisjoint(words))
        + (1.5 if len(authors) > 1 else 0.0 if len(posts) > 1 else -2.0)
        - 3.5 * (genre in (Genre.ARTICLE, Genre.PRODUCT))
        - 4.0 * (not is_declared and not names.REVIEW.isdisjoint(words))
        - 3.0 * (len(authors) < 2 and bool(_OTHER_URL.search(url)))
        - 3.0 * (setting < 1.5 and _follows_article(marks, records))
        - 4.0
        * max(0.0, 0.5 - sum(marks.prose(record.body) for record in records) / (marks.prose(marks.sheet.root) + 1))
        - 6.0 * max(0.0, fmean(not _has_words(marks, record) for record in records) - 0.25)
        - 3.0 * (len(records) == 1 and not is_declared and is_teaser(marks, records[0], title))
    )
    return 1 / (1 + math.exp(-odds))


def _has_words(marks: Marks, record: Record) -> bool:
    """Whether its body is more than links, counts and labels."""
    lines = (
        line
        for line in within(marks.sheet.lines, *record.body)
        if line not in marks.bylines and marks.repeats[line.text] < 3
    )
    sizes = [
        (sum(map(str.isalpha, piece.text[:100])), piece.link) for line in islice(lines, 8) for piece in line.pieces
    ]
    return sum(size for size, link in sizes if not link) > 0.2 * sum(size for size, _ in sizes)


def _is_mail(marks: Marks, record: Record, author: Person | None) -> bool:
    lines = within(marks.sheet.lines, 0, record.body.start)
    return author is not None and any(_MAIL_HEADER.match(line.text) for line in lines[-20:])


def _follows_article(marks: Marks, records: Sequence[Record]) -> bool:
    """Whether a long text that is not built like the posts comes before them, or is the only one."""
    first = records[0]
    is_apart = len(records) == 1 or first.node.name.kind != records[1].node.name.kind
    return (
        marks.prose(Span(marks.title_at, max(marks.title_at, first.body.end if is_apart else first.whole.start)))
        > LONG_TEXT
    )
