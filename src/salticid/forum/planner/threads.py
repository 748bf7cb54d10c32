"""The goal of `forum`: pages of posts."""

from typing import Any

from salticid.extract.odds import chance, log_odds
from salticid.forum import posts
from salticid.forum.planner.goals import Finding, Goal, fingerprint, longest_pieces, summary
from salticid.forum.planner.layouts import Layout, layout_of
from salticid.forum.planner.links import Group, text_of
from salticid.forum.planner.priors import has_titles, heads_rows
from salticid.model.page import Page

_MOST_AUTHORS = 1000
_ESTABLISHED, _ENOUGH = 5, 200  # Pages of posts.
_USUAL = 0.4  # The least likeness of a usual layout to the first thread's.
_DISTINCTIVE = 40  # Characters, with which a text is not likely to be written twice.
_LIST = 2.5  # The log odds that a page loses for looking like a list.
_MOST = 0.7
_SAID_SO = 0.8  # In log odds: the user has said that this is a forum, which the reader of one page cannot know.


class Threads(Goal):
    """Pages of posts. Where reading them is in doubt, the page's layout and its group of links decide."""

    least_patience = 14
    has_twins = False  # Each board may have its "Read this first".

    def __init__(self) -> None:
        super().__init__()
        self._census = posts.Census()

    def find(self, page: Page, groups: list[Group], leaning: float) -> Finding:
        language = page.capture.header("content-language") or None
        habits = self._census.habits()
        thread = posts.read(page.tree, page.url, page.capture.fetched_at, language, habits)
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
        lines = [max(post.text.split("\n"), key=len) for post in thread.posts]
        gists = map(fingerprint, [line for line in lines if len(line) >= _DISTINCTIVE] or lines)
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
        self._census, self.authors = posts.Census(**saved["census"]), set(saved["authors"])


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
