"""The goal of `forum`."""

from typing import Any

from salticid.content import posts
from salticid.model.page import Page
from salticid.policies.structure.goals import Finding, Goal, chance, fingerprint, log_odds, longest_pieces, summary
from salticid.policies.structure.layouts import Layout, layout_of
from salticid.policies.structure.links import Group, text_of
from salticid.policies.structure.promise import has_titles, heads_rows

_MOST_LAYOUTS, _MOST_AUTHORS = 8, 1000
_ESTABLISHED = 5  # Pages of posts.
_USUAL = 0.4
_LIST = 2.5  # In log odds.
_MOST = 0.7
_SAID_SO = 0.8  # In log odds: the user has said that this is a forum, which the reader of one page cannot know.


class Threads(Goal):
    """Pages of posts. Where reading them is in doubt, the page's layout and its group of links decide."""

    least_patience = 14

    def __init__(self) -> None:
        super().__init__()
        self._layouts: list[str] = []
        self._read = 0

    def find(self, page: Page, groups: list[Group], leaning: float) -> Finding:
        language = page.capture.header("content-language") or None
        thread = posts.read(page.tree, page.url, page.capture.fetched_at, language, posts.Habits(tuple(self._layouts)))
        layout = layout_of(page.tree)
        score = chance(
            log_odds(thread.confidence) + self._resemblance(layout) + leaning - _LIST * _is_list(groups, thread)
        )
        if score < 0.5:
            self.changed |= self.clusters.add(layout, is_target=False)
            return Finding(score)
        if not thread.posts:
            return Finding(score, summary(page, longest_pieces(page)))
        if self._read < _ESTABLISHED:
            self._read, self.changed = self._read + 1, True
        like_usual = self.clusters.likeness_to_first(layout)
        self.changed |= self.clusters.add(layout, is_target=True)
        if thread.layout and thread.layout not in self._layouts and len(self._layouts) < _MOST_LAYOUTS:
            self._layouts.append(thread.layout)
            self.changed = True
        names = {post.author for post in thread.posts if post.author} - self.authors
        if names and len(self.authors) < _MOST_AUTHORS:
            self.authors, self.changed = self.authors | names, True
        items = tuple(fingerprint(f"{post.author} {post.text or post.markdown}") for post in thread.posts)
        gists = tuple(fingerprint(max(post.text.split("\n"), key=len)) for post in thread.posts)
        return Finding(score, items, gists, thread.title or "", is_unusual=like_usual < _USUAL)

    def _resemblance(self, layout: Layout) -> float:
        """In log odds. Once the site's threads are known, a page that is unlike them has to be plainly one."""
        like_threads, like_others = self.clusters.likeness(layout)
        if self._read >= _ESTABLISHED:
            return 6 * (like_threads - max(0.5, like_others))
        return _SAID_SO + (5 * (like_threads - like_others) if self.clusters.targets and self.clusters.others else 0.0)

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"layouts": self._layouts, "authors": sorted(self.authors), "read": self._read}

    def load(self, saved: dict[str, Any]) -> None:
        super().load(saved)
        self._layouts, self.authors, self._read = saved["layouts"], set(saved["authors"]), saved["read"]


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
