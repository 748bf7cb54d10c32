"""What a crawl is after. A goal says whether a page is a target, and what it holds."""

import heapq
import math
import re
import zlib
from typing import Any, ClassVar, NamedTuple

from salticid.content import posts
from salticid.model.page import Page
from salticid.policies.learner import steady
from salticid.policies.structure.layouts import Clusters, layout_of
from salticid.policies.structure.links import Group, text_of
from salticid.policies.structure.promise import has_titles, heads_rows

_PIECES = 12
_NOT_WORDS = re.compile(r"\W+")
_MOST_LAYOUTS, _MOST_AUTHORS = 8, 1000
_USUAL = 0.4
_LIST = 2.5  # In log odds.
_MOST = 0.7
_SAID_SO = 0.8  # In log odds: the user has said that this is a forum, which the reader of one page cannot know.


class Finding(NamedTuple):
    score: float  # That the page is a target.
    items: tuple[int, ...] = ()  # Fingerprints of its content, by which the same is known at another address.
    gists: tuple[int, ...] = ()  # Rougher ones, by which it is known in another layout, such as one for printing.
    title: str = ""
    is_unusual: bool = False  # Its layout is such another.

    @property
    def is_target(self) -> bool:
        return self.score >= 0.5


class Goal:
    least_patience: ClassVar[int]  # Samples in vain, once the plan seems whole.

    def __init__(self) -> None:
        self.clusters = Clusters()
        self.changed = False
        self.authors: set[str] = set()  # A link with such a text leads to a profile.

    def find(self, page: Page, groups: list[Group], leaning: float) -> Finding:
        """`leaning` is what the page's group of links suggests, in log odds. It is infinite for a sample."""
        raise NotImplementedError

    def to_json(self) -> dict[str, Any]:
        return {"clusters": self.clusters.to_json()}

    def load(self, saved: dict[str, Any]) -> None:
        self.clusters.load(saved["clusters"])


class Threads(Goal):
    """Pages of posts. Where reading them is in doubt, the page's layout and its group of links decide."""

    least_patience = 14

    def __init__(self) -> None:
        super().__init__()
        self._layouts: list[str] = []

    def find(self, page: Page, groups: list[Group], leaning: float) -> Finding:
        language = page.capture.header("content-language") or None
        thread = posts.read(page.tree, page.url, page.capture.fetched_at, language, posts.Habits(tuple(self._layouts)))
        layout = layout_of(page.tree)
        like_threads, like_others = self.clusters.likeness(layout)
        resemblance = 5 * (like_threads - like_others) if self.clusters.targets and self.clusters.others else 0.0
        score = _chance(
            _log_odds(thread.confidence) + _SAID_SO + resemblance + leaning - _LIST * _is_list(groups, thread)
        )
        if score < 0.5:
            self.changed |= self.clusters.add(layout, is_target=False)
            return Finding(score)
        if not thread.posts:
            return Finding(score, _longest_pieces(page))
        like_usual = self.clusters.likeness_to_first(layout)
        self.changed |= self.clusters.add(layout, is_target=True)
        if thread.layout and thread.layout not in self._layouts and len(self._layouts) < _MOST_LAYOUTS:
            self._layouts.append(thread.layout)
            self.changed = True
        names = {post.author for post in thread.posts if post.author} - self.authors
        if names and len(self.authors) < _MOST_AUTHORS:
            self.authors, self.changed = self.authors | names, True
        items = tuple(_print(f"{post.author} {post.text or post.markdown}") for post in thread.posts)
        gists = tuple(_print(max(post.text.split("\n"), key=len)) for post in thread.posts)
        return Finding(score, items, gists, thread.title or "", is_unusual=like_usual < _USUAL)

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"layouts": self._layouts, "authors": sorted(self.authors)}

    def load(self, saved: dict[str, Any]) -> None:
        super().load(saved)
        self._layouts, self.authors = saved["layouts"], set(saved["authors"])


class Lookalikes(Goal):
    """Pages that are built like a sample."""

    least_patience = 5

    def find(self, page: Page, groups: list[Group], leaning: float) -> Finding:
        layout = layout_of(page.tree)
        like_sample, like_others = self.clusters.likeness(layout)
        if not self.clusters.targets:
            odds = leaning - 0.1  # A plan outlives its sample.
        elif not self.clusters.others:
            odds = 20 * (like_sample - 0.85) + leaning  # Until the frame is known, every page looks much the same.
        else:
            odds = 10 * (like_sample - max(0.45, like_others)) + leaning
        score = _chance(odds)
        # Only clear cases become models, or the likeness would drift.
        if abs(odds) >= 2 or not (self.clusters.others or score >= 0.5):
            self.changed |= self.clusters.add(layout, score >= 0.5)
        return Finding(score, _longest_pieces(page) if score >= 0.5 else ())


def _is_list(groups: list[Group], thread: posts.Thread) -> bool:
    """Boards with their descriptions and latest authors can pass for posts, but each is headed by a link away."""
    authors = [post.author for post in thread.posts if post.author]
    names = [*authors, thread.title or "\0"]
    for group in groups:
        headings = [link for link in group.links if not any(name in link.text for name in names)]
        is_plain = not any(link.recurs or "#" in (link.node.attributes.get("href") or "") for link in headings)
        if len(headings) >= max(2, _MOST * len(thread.posts)) and is_plain and heads_rows(group):
            if not thread.posts and len(headings) > 3 and has_titles(group):
                return True
            rows = " ".join(map(text_of, group.rows)) if len(authors) > _MOST * len(thread.posts) else ""
            if sum(" ".join(post.text[:40].split()) in rows for post in thread.posts) > _MOST * len(thread.posts):
                return True
    return False


def _longest_pieces(page: Page) -> tuple[int, ...]:
    """One fingerprint of the title and the longest runs of text, which no sorting or highlighting changes."""
    pieces = {" ".join(piece.split()) for piece in page.visible_text.split("\0") if "/" not in piece or " " in piece}
    longest = heapq.nlargest(_PIECES, pieces, key=lambda piece: (len(piece), piece))
    return (_print(" ".join([page.title, *map(steady, longest)])),)


def _print(text: str) -> int:
    words = _NOT_WORDS.sub("", text).casefold().encode()
    return zlib.crc32(words) << 16 | len(words) % 2**16


def _log_odds(chance: float) -> float:
    chance = min(0.99, max(0.02, chance))
    return math.log(chance / (1 - chance))


def _chance(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))
