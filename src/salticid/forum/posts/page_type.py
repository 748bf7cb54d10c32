"""Weighs the evidence that what was found is a discussion, and not an article, its comments, reviews or a list.

The weights are in log odds, and were set by judgement.
"""

import re
from collections.abc import Sequence
from itertools import islice, pairwise
from statistics import fmean
from typing import NamedTuple
from urllib.parse import unquote

from salticid.extract.genre import Genre
from salticid.extract.layout import HEADINGS
from salticid.extract.odds import chance
from salticid.forum.posts import class_names
from salticid.forum.posts.author_names import PROFILE
from salticid.forum.posts.bylines import in_margins
from salticid.forum.posts.flat_page import Span, within
from salticid.forum.posts.listings import is_teaser
from salticid.forum.posts.marks import Marks, is_mail_header
from salticid.forum.posts.records import PostExtent
from salticid.forum.posts.thread import Post

PRIOR = -4.5
SHORT_TEXT, LONG_TEXT = 500, 1000
MANY_LINKS = 3
PLAIN_SETTING = 1.5  # With this much evidence of a forum, a long first text is no article.
FORUM_WORDS = frozenset({"forum", "thread", "topic", "discussion", "issue", "ticket", "bug", "postbit"})

DISCUSSION_URL = re.compile(
    r"for[ou]m|foro|thread|topic|discuss|communit|board|bbs|/[td]/|/issues?|ticket|bug|question|message|/comments/"
    r"|mail|lists?[./]|/msg\d|/(?:sujet|hilo|th?ema|temat|konu)",
    re.IGNORECASE,
)
_OTHER_URL = re.compile(r"[/=](?:search|users?|members?|profile|tags?|timeline|activity)(?:[/.?&]|$)", re.IGNORECASE)
_ANSWERING = re.compile(
    r"reply|quote|antwort|zitier|répondre|citer|responder|citar|rispondi|reageer|odpowiedz|cytuj|ответ|цитат|回复|返信|引用",
    re.IGNORECASE,
)


class DiscussionEvidence(NamedTuple):
    marks: Marks
    records: Sequence[PostExtent]
    posts: Sequence[Post]


def confidence(found: DiscussionEvidence, url: str, genre: Genre, is_known: bool) -> float:
    """The chance that the page is a thread. `genre` is as declared; `is_known`, that the site's threads look so."""
    around = (node.name.words for record in found.records[:3] for node in islice(record.node.lineage(), 5))
    words = frozenset[str]().union(*around)
    is_declared = genre is Genre.DISCUSSION
    known = 4.0 * is_known  # Profiles and teasers share the layout of threads, so doubts of those cancel this.
    setting = 3.0 * is_declared + known + _setting(found, url) + (not FORUM_WORDS.isdisjoint(words))
    voices = len({post.author for post in found.posts if post.author})
    doubts = (
        3.5 * (genre in (Genre.ARTICLE, Genre.PRODUCT))
        + 4.0 * (not is_declared and not class_names.REVIEW.isdisjoint(words))
        + (3.0 + known) * (voices < 2 and bool(_OTHER_URL.search(url)))
        + 3.5 * (setting < PLAIN_SETTING and _follows_article(found))
        + 1.5 * (setting < PLAIN_SETTING and _is_newest_first(found.posts))
        + (3.0 + known) * (len(found.posts) == 1 and not is_declared and is_teaser(found.marks, found.records[0]))
        + (8.0 + known) * _is_named_in(found.marks.title, url)
        + 5.0 * _tells_of_other_events(found)
        + 3.0 * _is_glossary(found)
        + _thinness(found)
    )
    likeness = _completeness(found.posts) + 0.7 * (not class_names.POST.isdisjoint(words)) + 1.5 * (voices > 1)
    return chance(PRIOR + setting + likeness - doubts)


def _is_named_in(title: str, url: str) -> bool:
    """Whether the page is a member's own, where others may leave greetings."""
    return bool(title) and any(
        re.match(rf"(?:\d+-)?{re.escape(title)}(?:\.\d+)?(?:[/?&]|$)", unquote(url[place.end() :]), re.IGNORECASE)
        for place in PROFILE.finditer(url)
    )


def _is_glossary(found: DiscussionEvidence) -> bool:
    """In a list of definitions, such as a manual's functions, each term looks like an author. Few have a date."""
    is_list = found.records[0].node.tag in ("dl", "dt", "dd")
    return is_list and fmean(bool(post.posted_at) for post in found.posts) < 0.5


def _tells_of_other_events(found: DiscussionEvidence) -> bool:
    """Whether the dates are of last activity, as in a list, and not of writing."""
    times = [time for record in found.records for time in in_margins(found.marks.times, record)]
    is_anchored = any(post.anchor for post in found.posts)
    return len(times) > 1 and not is_anchored and not any(time.is_posting for time in times)


def _setting(found: DiscussionEvidence, url: str) -> float:
    marks, first = found.marks, found.records[0]
    is_mail = any(map(is_mail_header, within(marks.flat.lines, 0, first.start)[-20:])) and found.posts[0].author
    has_profile = any(PROFILE.search(person.node.get("href")) for person in in_margins(marks.people, first))
    return 1.5 * bool(DISCUSSION_URL.search(url)) + 2.5 * bool(is_mail) + has_profile


def _completeness(posts: Sequence[Post]) -> float:
    return fmean(
        2.0 * bool(post.posted_at)
        + 0.5 * post.is_time_exact
        + 2.0 * bool(post.author)
        + 0.7 * bool(post.anchor or post.number)
        for post in posts
    )


def _thinness(found: DiscussionEvidence) -> float:
    """The penalty for a post that is alone, a small part of the page, or links and counts in place of words."""
    marks, records = found.marks, found.records
    prose = sum(marks.prose(record.body) for record in records)
    share = prose / (marks.prose(marks.flat.root) + 1)
    wordless = fmean(not _has_words(marks, record) for record in records)
    can_answer = any(_ANSWERING.search(line.text[:40]) for line in in_margins(marks.flat.lines, records[0])[-12:])
    alone = 1.8 - 0.7 * (prose < SHORT_TEXT) if len(records) == 1 else 0
    return alone - 0.8 * can_answer + 3.0 * max(0.0, 0.4 - share) + 7.0 * max(0.0, wordless - 0.25)


def _has_words(marks: Marks, record: PostExtent) -> bool:
    lines = (
        line
        for line in within(marks.flat.lines, *record.body)
        if marks.repeats[line.text] < 3 and marks.prose(line) and line.block.tag not in HEADINGS
    )
    pieces = [piece for line in islice(lines, 8) for piece in line.pieces]
    letters = [(sum(map(str.isalpha, piece.text[:100])), piece.link) for piece in pieces]
    least = 0.5 if len({link for _, link in letters if link}) >= MANY_LINKS else 0.2
    return sum(count for count, link in letters if not link) > least * sum(count for count, _ in letters)


def _follows_article(found: DiscussionEvidence) -> bool:
    """Whether a long text that is not built like the posts comes before them, or is the only one."""
    marks, (first, *rest) = found.marks, found.records
    is_apart = not rest or first.node.name.kind != rest[0].node.name.kind
    end = first.body.end if is_apart else first.body.start
    return marks.prose(Span(min(marks.title_at, end), end)) > LONG_TEXT


def _is_newest_first(posts: Sequence[Post]) -> bool:
    steps = [before > after for before, after in pairwise(post.posted_at for post in posts if post.posted_at)]
    return sum(steps) > max(1, len(steps) / 2)
