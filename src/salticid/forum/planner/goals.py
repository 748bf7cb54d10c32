"""A `Goal` says whether a page is a target, and what it holds: `Threads` for `forum`, `Lookalikes` for `--like`."""

import heapq
import math
import re
import zlib
from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

from salticid.extract.metadata import Metadata
from salticid.extract.nodes import parse
from salticid.extract.odds import chance, log_odds
from salticid.forum import posts, url_patterns
from salticid.forum.planner.layouts import Clusters, Layout, layout_of
from salticid.forum.planner.links import Group, text_of
from salticid.forum.planner.priors import has_titles, heads_rows
from salticid.model.page import Page
from salticid.policies.learner import steady
from salticid.web import urls

CERTAIN = math.inf  # The prior log odds of the page that --like names.
_PIECES, _MOST_PIECES = 12, 40
_NOT_WORDS = re.compile(r"\W+")
_MOST_AUTHORS = 1000
_ESTABLISHED, _ENOUGH = 5, 200  # Pages of posts.
_USUAL = 0.4  # The least likeness of a usual layout to the first thread's.
_DISTINCTIVE = 40  # Characters, with which a text is not likely to be written twice.
_LIST = 2.5  # The log odds that a page loses for looking like a list.
_MOST = 0.7
_SAID_SO = 0.8  # In log odds: the user has said that this is a forum, which the reader of one page cannot know.
_PROSE = 60  # Characters.
# Types of schema.org that set a page apart from others with its template, as a recipe from the rest of a blog.
_KINDS = frozenset({"Recipe", "Event", "JobPosting", "Course", "Book", "Movie"})


class Finding(NamedTuple):
    score: float  # That the page is a target.
    items: tuple[int, ...] = ()  # Fingerprints of its content, by which the same is known at another address.
    gists: tuple[int, ...] = ()  # Rougher fingerprints, by which it is known in another layout, such as a print view.
    title: str = ""
    is_unusual: bool = False  # It has such another layout.

    @property
    def is_target(self) -> bool:
        return self.score >= 0.5


class Goal(ABC):
    least_patience: ClassVar[int]  # How many vain samples end the crawl, once the plan seems whole.
    has_twins: ClassVar[bool]  # Whether two links with one name are likely to lead to one page.

    def __init__(self) -> None:
        self.clusters = Clusters()
        self.changed = False  # Since it was last saved.
        self.authors: set[str] = set()  # A link with such a text leads to a profile.

    @abstractmethod
    def find(self, page: Page, groups: list[Group], leaning: float) -> Finding:
        """Judge a page. `leaning` is the prior, in log odds, from the group of links that led to it."""

    def to_json(self) -> dict[str, Any]:
        return {"clusters": self.clusters.to_json()}

    def load(self, saved: dict[str, Any]) -> None:
        self.clusters.load(saved["clusters"])


def longest_pieces(page: Page) -> list[str]:
    """The page's longest runs of text, which no sorting or highlighting changes. Its own URL does not count."""
    pieces = {" ".join(piece.split()) for piece in page.visible_text.split("\0") if "/" not in piece or " " in piece}
    return heapq.nlargest(_MOST_PIECES, pieces, key=lambda piece: (len(piece), piece))


def summary(page: Page, pieces: list[str]) -> tuple[int]:
    """One fingerprint for a whole page, whose parts are not known."""
    return (fingerprint(" ".join([page.title, *map(steady, pieces[:_PIECES])])),)


def fingerprint(text: str) -> int:
    words = _NOT_WORDS.sub("", text).casefold().encode()
    return zlib.crc32(words) << 16 | len(words) % 2**16


class Threads(Goal):
    """Pages of posts. Where reading them is in doubt, the page's layout and its group of links decide."""

    least_patience = 14
    has_twins = False  # Each board may have its "Read this first".

    def __init__(self) -> None:
        super().__init__()
        self._census = posts.FormatCounts()

    def find(self, page: Page, groups: list[Group], leaning: float) -> Finding:
        language = page.capture.header("content-language") or None
        habits = self._census.habits()
        thread = posts.read(page.markup, page.url, page.capture.fetched_at, language, habits)
        layout = layout_of(page.tree)
        odds = log_odds(thread.confidence) + self._resemblance(layout) + leaning
        score = chance(odds - _LIST * _is_list(groups, thread))
        if score < 0.5:
            self.changed |= self.clusters.add(layout, is_target=False)
            return Finding(score)
        if not thread.posts:
            return Finding(score, summary(page, longest_pieces(page)))
        is_unusual = not habits.fit(thread) or self.clusters.likeness_to_first(layout) < _USUAL
        if self._census.size < _ENOUGH or is_unusual:
            self._census.count(thread)
            self.changed = True
        self.changed |= self.clusters.add(layout, is_target=True)
        names = {post.author for post in thread.posts if post.author} - self.authors
        if names and len(self.authors) < _MOST_AUTHORS:
            self.authors, self.changed = self.authors | names, True
        texts = [post.text for post in thread.posts]
        gists = map(fingerprint, [text for text in texts if len(text) >= _DISTINCTIVE] or texts)
        return Finding(score, tuple(map(_identity, thread.posts)), tuple(gists), thread.title or "", is_unusual)

    def _resemblance(self, layout: Layout) -> float:
        """Log odds from the layout. Once the site's threads are known, a page unlike them needs more evidence."""
        like_threads, like_others = self.clusters.likeness(layout)
        if self._census.size >= _ESTABLISHED:
            return 6 * (like_threads - max(0.5, like_others))
        return _SAID_SO + (5 * (like_threads - like_others) if self.clusters.targets and self.clusters.others else 0.0)

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"census": vars(self._census), "authors": sorted(self.authors)}

    def load(self, saved: dict[str, Any]) -> None:
        super().load(saved)
        self._census, self.authors = posts.FormatCounts(**saved["census"]), set(saved["authors"])


def _identity(post: posts.Post) -> int:
    """A post's fingerprint. Views differ in how they show the author, so that counts only where the text is short."""
    is_long = len(post.text) > 2 * _DISTINCTIVE
    return fingerprint(post.text if is_long else f"{post.author} {post.text or post.markdown}")


def _is_list(groups: list[Group], thread: posts.Thread) -> bool:
    """Whether the "posts" are a list of boards with descriptions and latest authors: each heading links elsewhere."""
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


class Lookalikes(Goal):
    """Pages that are built like a sample. One whose address is shaped otherwise has to be more like it."""

    least_patience = 5
    has_twins = True

    def __init__(self) -> None:
        super().__init__()
        self._shapes: list[str] = []
        self._kinds: list[list[str]] = []  # For each sample.
        self._wording: set[int] = set()  # The samples' text. Other targets share what comes from their template.

    def find(self, page: Page, groups: list[Group], leaning: float) -> Finding:
        layout, pieces = layout_of(page.tree), longest_pieces(page)
        kinds = _KINDS.intersection(Metadata(parse(page.markup or "")).types)
        if leaning == CERTAIN:
            self._shapes.append(_shape(page.url))
            self._wording |= _prose(pieces)
            self._kinds.append(sorted(kinds))
            self.changed = True
        is_unusual = bool(self._shapes) and _shape(page.url) not in self._shapes
        like_sample, like_others = self.clusters.likeness(layout)
        if not self.clusters.targets:
            odds = leaning - 0.1  # A plan outlives its sample.
        elif not self.clusters.others:
            odds = 20 * (like_sample - 0.85) + leaning  # Until the site's template is known, all pages look alike.
        else:
            odds = 10 * (like_sample - max(0.45, like_others)) + leaning - 2 * is_unusual
        if self._kinds and all(own and kinds.isdisjoint(own) for own in self._kinds):
            odds = min(odds, -1.0)
        score = chance(odds)
        # Only clear cases become models, or the likeness would drift.
        if (odds >= 2 and not is_unusual) or odds <= -2 or (odds < 0 and not self.clusters.others):
            self.changed |= self.clusters.add(layout, odds > 0)
        if score < 0.5:
            return Finding(score)
        # What is the page's own, whatever the order and the controls around it. Numbers in prose may be a clock's.
        gists = tuple(sorted(_prose(pieces) - self._wording))
        items = (fingerprint(f"{page.title} {gists}"),) if gists else summary(page, pieces)
        heading = page.tree.css_first("h1")
        title = text_of(heading) if heading else ""
        return Finding(score, items, gists, title, is_unusual=is_unusual and len(gists) > 1)

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"shapes": self._shapes, "kinds": self._kinds, "wording": list(self._wording)}

    def load(self, saved: dict[str, Any]) -> None:
        super().load(saved)
        self._shapes, self._kinds, self._wording = saved["shapes"], saved["kinds"], set(saved["wording"])


def _prose(pieces: list[str]) -> set[int]:
    return {fingerprint(re.sub(r"\d", "", piece)) for piece in pieces if len(piece) >= _PROSE}


def _shape(url: str) -> str:
    """A URL's first folder, and its depth."""
    segments = url_patterns.guess(urls.path(url)).strip("/").split("/")
    return f"{segments[0] if len(segments) > 1 else ''} {len(segments)}"
