"""What a site's pages teach about reading its others."""

from dataclasses import dataclass, field
from typing import NamedTuple

from salticid.forum.posts.thread import Thread

SURE = 0.8  # The least confidence at which a page is certainly a thread.
RARE = 0.05  # A layout on less than this share of the commonest one's pages is a view for printing, or a misreading.
MAX_HABITS = 4
MAX_COUNTED = 64


class Habits(NamedTuple):
    layouts: tuple[str, ...] = ()  # The most trusted first.
    day_first: bool | None = None

    def fit(self, thread: Thread) -> bool:
        return not self.layouts or not set(self.layouts).isdisjoint(thread.layouts)


NO_HABITS = Habits()


def is_sure(thread: Thread) -> bool:
    """Whether the page is certainly a conversation. A single post is much more easily misread."""
    return thread.confidence >= SURE and len({post.author for post in thread.posts}) > 1


@dataclass
class Census:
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

    def habits(self) -> Habits:
        least = RARE * self.size
        usual = [layout for layout, count in self.pages.items() if count >= least]
        usual.sort(key=lambda layout: (-self.conversations[layout], -self.pages[layout], layout))
        return Habits(tuple(usual[:MAX_HABITS]), self.day_first > 0 if self.day_first else None)
