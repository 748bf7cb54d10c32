"""The goal of `--like`: pages whose layout resembles a sample's."""

import re
from typing import Any

from salticid.extract.metadata import Metadata
from salticid.extract.odds import chance
from salticid.forum import url_patterns
from salticid.forum.planner.goals import CERTAIN, Finding, Goal, fingerprint, longest_pieces, summary
from salticid.forum.planner.layouts import layout_of
from salticid.forum.planner.links import Group, text_of
from salticid.model.page import Page
from salticid.web import urls

_PROSE = 60  # Characters.
# Types of schema.org that set a page apart from others with its template, as a recipe from the rest of a blog.
_KINDS = frozenset({"Recipe", "Event", "JobPosting", "Course", "Book", "Movie"})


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
        kinds = _KINDS.intersection(Metadata(page.tree).types)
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
