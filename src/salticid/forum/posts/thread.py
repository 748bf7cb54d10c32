"""The posts of one page (`Thread`), and what a site's pages teach about reading its others (`SiteFormat`)."""

from dataclasses import dataclass, field
from typing import NamedTuple

LIKELY = 0.5  # The least confidence at which a page is taken for one of posts.
SURE = 0.8  # The least confidence at which a page is certainly a thread.
RARE = 0.05  # A layout on less than this share of the commonest one's pages is a view for printing, or a misreading.
MAX_HABITS = 4
MAX_COUNTED = 64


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


class SiteFormat(NamedTuple):
    layouts: tuple[str, ...] = ()  # The most trusted first.
    day_first: bool | None = None

    def fit(self, thread: Thread) -> bool:
        return not self.layouts or not set(self.layouts).isdisjoint(thread.layouts)


NO_HABITS = SiteFormat()


def is_sure(thread: Thread) -> bool:
    """Whether the page is certainly a conversation. A single post is much more easily misread."""
    return thread.confidence >= SURE and len({post.author for post in thread.posts}) > 1


@dataclass
class FormatCounts:
    """Counts of one site's pages of posts."""

    pages: dict[str, int] = field(default_factory=dict)  # By layout.
    conversations: dict[str, int] = field(default_factory=dict)  # The sure ones, by the layout of most of their posts.
    day_first: int = 0  # Pages that put the day first, less those that put the month first.

    @property
    def size(self) -> int:
        return max(self.pages.values(), default=0)

    def count(self, thread: Thread) -> None:
        for layout in thread.layouts:
            if layout in self.pages or len(self.pages) < MAX_COUNTED:
                is_main = is_sure(thread) and layout == thread.layouts[0]
                self.pages[layout] = self.pages.get(layout, 0) + 1
                self.conversations[layout] = self.conversations.get(layout, 0) + is_main
        if thread.day_first is not None:
            self.day_first += 1 if thread.day_first else -1

    def habits(self) -> SiteFormat:
        least = RARE * self.size
        usual = [layout for layout, count in self.pages.items() if count >= least]
        usual.sort(key=lambda layout: (-self.conversations[layout], -self.pages[layout], layout))
        return SiteFormat(tuple(usual[:MAX_HABITS]), self.day_first > 0 if self.day_first else None)
