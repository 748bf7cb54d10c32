"""How alike two pages are built.

A layout is the set of paths from the body to each element, so repeating a row adds nothing to it. What targets share
with the site's other pages is its frame, and does not count. Of the rest, what is nearest to the frame counts most.
"""

import re
import zlib
from collections import deque
from typing import Any

from selectolax.lexbor import LexborNode

from salticid.web.tree import Tree

Layout = dict[int, int]  # The parent of each path, parents first.

_UNSEEN = frozenset("script style link meta noscript template svg br b i em strong -comment".split())
_STATE = re.compile(r"\d|^(?:odd|even|alt|first|last|active|current|selected|new|unread|hot|sticky|(?:is|has|js)-.*)$")
_MOST_PATHS, _MOST_NODES = 600, 20_000
_DECAY = 0.6
_KEPT = 6  # Layouts of each side.
_SAME = 0.85


def label(node: LexborNode) -> str:
    """The tag, and the first class that does not tell a state or an identity."""
    names = (node.attributes.get("class") or "").split()
    name = next((name for name in names if not _STATE.search(name)), None)
    return f"{node.tag}.{name}" if name else node.tag or ""


def layout_of(tree: Tree) -> Layout:
    layout: Layout = {}
    waiting = deque([(tree.body, 0)] if tree.body else [])
    for _ in range(_MOST_NODES):
        if not waiting or len(layout) >= _MOST_PATHS:
            break
        node, path = waiting.popleft()
        for child in node.iter():
            if child.tag not in _UNSEEN:
                longer = zlib.crc32(label(child).encode(), path)
                layout[longer] = path
                waiting.append((child, longer))
    return layout


class Clusters:
    """A few different layouts of targets, and a few of other pages."""

    def __init__(self) -> None:
        self.targets: list[Layout] = []
        self.others: list[Layout] = []

    def add(self, layout: Layout, is_target: bool) -> bool:
        """Keep a layout if it is unlike those known. True if it was kept."""
        side = self.targets if is_target else self.others
        kept = len(side) < _KEPT and all(_overlap(layout, known, set()) < _SAME for known in side)
        if kept:
            side.append(layout)
        return kept

    def likeness(self, layout: Layout) -> tuple[float, float]:
        """The layout's similarity to the nearest target and to the nearest other page, each from 0 to 1."""
        # A page that was taken for an index, as an entry is, may be built just like the targets.
        others = [one for one in self.others if all(_overlap(one, target, set()) < _SAME for target in self.targets)]
        frame = set(self.targets[0]).intersection(*self.targets) if self.targets else set()
        frame = {path for path in frame if others and 2 * sum(path in other for other in others) >= len(others)}
        nearest = [
            max((_overlap(layout, known, frame) for known in side), default=0.0) for side in (self.targets, others)
        ]
        return nearest[0], nearest[1]

    def likeness_to_first(self, layout: Layout) -> float:
        return _overlap(layout, self.targets[0], set()) if self.targets else 1.0

    def to_json(self) -> list[Any]:
        return [[list(layout.items()) for layout in side] for side in (self.targets, self.others)]

    def load(self, saved: list[Any]) -> None:
        self.targets, self.others = ([dict(pairs) for pairs in side] for side in saved)


def _overlap(one: Layout, other: Layout, frame: set[int]) -> float:
    ours, theirs = _weights(one, frame), _weights(other, frame)
    total = sum(ours.values()) + sum(theirs.values())
    return sum(ours[path] + theirs[path] for path in ours.keys() & theirs.keys()) / total if total else 1.0


def _weights(layout: Layout, frame: set[int]) -> dict[int, float]:
    weights: dict[int, float] = {}
    for path, parent in layout.items():
        if path not in frame:
            weights[path] = weights.get(parent, 1.0) * (_DECAY if frame else 1.0)
    return weights
