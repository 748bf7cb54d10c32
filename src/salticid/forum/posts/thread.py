"""The posts of one page (`Thread`), and what a site's pages teach about reading its others (`Habits`)."""

from dataclasses import dataclass, field
from typing import NamedTuple

LIKELY = 0.5  # The least confidence at which a page is taken for one of posts.


class Post(NamedTuple):
    text: str  # The author's own words, without quotes.
    markdown: str  # With quotes, as quotes.
    author: str | None = None
    posted_at: str | None = None  # ISO 8601: a time in UTC, or a day.
    is_time_exact: bool = False  # It is to the minute, and will read the same on another day.
    anchor: str | None = None  # The site's own name for the post, which may be unique only in its thread.
    permalink: str | None = None
    number: int | None = None  # Its place in the thread, if the page shows that.
    parent: int | None = None  # The index, among the page's posts, of the one that it answers.


@dataclass(frozen=True, slots=True)
class Thread:
    """One page of a thread."""

    title: str | None = None
    board: str | None = None
    posts: list[Post] = field(default_factory=list)
    confidence: float = 0.0  # That this is a page of posts.
    address: str | None = None  # Of the thread as a whole.
    page_number: int = 1
    other_pages: tuple[str, ...] = ()  # Links that lead to more of the thread, if the page there has its title.
    answers: str | None = None  # On the page of a single message: that of the one that it replies to.
    layouts: tuple[str, ...] = ()  # How most of its posts are marked up, and its first. A site's threads share them.
    day_first: bool | None = None  # What the page's dates prove about the order in 03/04/2024.
