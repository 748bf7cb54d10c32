"""The type of a page, from its schema.org types or its URL. It decides, for one, whether comments are content."""

import re
from collections.abc import Set
from enum import Enum, auto


class Genre(Enum):
    ARTICLE = auto()
    DISCUSSION = auto()
    PRODUCT = auto()
    UNKNOWN = auto()


# Types from schema.org, in order of precedence. OpenGraph's "article" is missing because all kinds of page claim it.
TYPES = {
    Genre.DISCUSSION: {"DiscussionForumPosting", "QAPage"},
    Genre.ARTICLE: {"Article", "NewsArticle", "ReportageNewsArticle", "OpinionNewsArticle", "BlogPosting"},
    Genre.PRODUCT: {"Product", "ProductGroup", "product"},
}

_DISCUSSION_URL = re.compile(
    r"(?<=[/.])(?:forums?|threads?|showthread|viewtopic|topic|discussions?|questions|comments)(?:/|\.(?!html))"
)


def genre_of(url: str, types: Set[str]) -> Genre:
    for genre, names in TYPES.items():
        if not types.isdisjoint(names):
            return genre
    return Genre.DISCUSSION if _DISCUSSION_URL.search(url) else Genre.UNKNOWN
