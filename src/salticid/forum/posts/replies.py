"""Finds the parent of each post: the one that it replies to."""

import re
from collections.abc import Sequence

from salticid.extract.inline import Resolver
from salticid.forum.posts.bylines import in_margins
from salticid.forum.posts.flat_page import Node, holds
from salticid.forum.posts.marks import Marks
from salticid.forum.posts.permalinks import shortened
from salticid.forum.posts.records import PostExtent

_LEVEL = re.compile(r"(?:level|depth|indent)[-_=]?(\d{1,3})\b|(?:margin|padding)-left: ?(\d{1,4})")


def parents(
    marks: Marks,
    records: Sequence[PostExtent],
    anchors: Sequence[str | None],
    links: Sequence[str | None],
    resolve: Resolver,
) -> list[int | None]:
    """Each post's parent, by a link in its byline to another post, or else by nesting or indentation."""
    targets = {f"#{anchor}": index for index, anchor in enumerate(anchors) if anchor}
    targets |= {shortened(link): index for index, link in enumerate(links) if link}
    chosen = _nested(records)
    for index, record in enumerate(records):
        for link in in_margins(marks.flat.links, record):
            href = link.get("href")
            target = targets.get("#" + href.partition("#")[2], targets.get(shortened(resolve(href) or "")))
            if target is not None and target < index and (target or _names_parent(marks, link)):
                chosen[index] = target
    return chosen


def _names_parent(marks: Marks, link: Node) -> bool:
    """Whether a link means "in reply to". Posts may link to the first only because it is the top of the thread."""
    label = marks.flat.label(link)
    return len(label) < 30 and bool(label) and "top" not in label.lower()


def _nested(records: Sequence[PostExtent]) -> list[int | None]:
    levels = [(record.node.depth, _stated_level(record)) for record in records]
    if len(set(levels[1:])) == 1 and levels[0][1] == levels[1][1] and not _encloses(records):
        return [None] * len(records)  # Only the first post is set apart.
    chosen: list[int | None] = []
    open_posts: list[int] = []
    for index, level in enumerate(levels):
        while open_posts and levels[open_posts[-1]] >= level:
            open_posts.pop()
        chosen.append(open_posts[-1] if open_posts else None)
        open_posts.append(index)
    return chosen


def _encloses(records: Sequence[PostExtent]) -> bool:
    """Whether the second post is inside the first, and in an element of the same kind."""
    common = next(node for node in records[0].node.lineage() if holds(node, records[1]))
    return common.name.kind != "div" and any(
        node.name.kind == common.name.kind for node in records[1].node.lineage() if node.depth > common.depth
    )


def _stated_level(record: PostExtent) -> int:
    for node in record.node.lineage():
        if node.start < record.whole.start:
            break
        said = " ".join(f"{name}={value}" for name, value in node.attributes.items() if value and len(value) < 200)
        if level := _LEVEL.search(said):
            return int(level[1] or level[2])
    return 0
