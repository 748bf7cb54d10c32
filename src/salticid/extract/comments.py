"""Finds readers' comments and reviews on a page, and writes them as a plain list.

A class word, a schema.org type or a form to write in says where to look. What is found there counts only if it is built
like a comment: a body, with an author and a date or an anchor, that does not stand for another page.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy
from html import escape
from itertools import islice
from typing import NamedTuple

from turbohtml import Element, Node

from salticid.extract.comment_parts import Parts, is_called_body, parts_of
from salticid.extract.document import Block
from salticid.extract.nodes import (
    Tree,
    ancestors,
    attribute,
    holds,
    lineage,
    matches,
    tag_of,
    text_of,
)

MAX_WRAPPERS = 3  # Between a comment's own element and the one that also holds its replies.
MAX_PARTS = 30  # An element with more that are named like comments is a section of the page.
MAX_CLIMB = 6  # From a date to its comment.
MIN_DISTINCTIVE = 30  # A shorter line may be found inside the main text by chance.

_TAGS = ":is(li, div, article, section, dd, table, tr)"
_SUSPECTS = f"{_TAGS}:is([class*=omment i], [class*=oment i], [class*=review i], [id*=omment i], [itemscope])"
_COMMENT = re.compile(r"[ck]omm?ent", re.IGNORECASE)  # Also "Kommentar", "commentaire", "comentario".
_ONE_COMMENT = re.compile(r"[ck]omm?ent(?!s)", re.IGNORECASE)
_REVIEW = re.compile(r"(?<!p)review", re.IGNORECASE)
_TAXONOMY = re.compile(r"(?<!\S)(?:category|tag)-\S*")  # Blogs put the subjects of an article among its classes.
_BYLINE = re.compile(r"(?:meta|metadata|head|header|footer|author|info|top)(?!\S)", re.IGNORECASE)
_WHOLE = re.compile(r"(?:[ck]omm?ent(?:ar|ario|aire|o)?|review)(?!\S)", re.IGNORECASE)
_NUMBERED = re.compile(r"\D*\d")


class Comment(NamedTuple):
    node: Element
    parts: Parts
    level: int = 0  # How many comments it is a reply to.


def outermost_of(comments: Sequence[Comment]) -> list[Element]:
    """The outermost elements that are comments, each with any replies inside it."""
    return _outermost([_wrapper(comment.node) for comment in comments])


def read(tree: Tree) -> list[Comment]:
    """All comments and replies, in the page's order. The tree is not changed, and may be changed afterwards."""
    suspects = [node for node in tree.select(_SUSPECTS) if _is_suspect(node)]
    found = _among(suspects, tree) if suspects else []
    if not found and tree.find_all("textarea"):
        found = list(filter(_links_to_itself, _among(_dated_rows(tree), tree)))
    return list(_threaded(found))


def as_html(comments: Sequence[Comment], content: Sequence[Block]) -> str:
    """For `blocks_of`: a list with an item for each comment that the main `content` lacks, and its replies inside."""
    html, depth = [], 0
    for _, parts, level in _not_in(content, comments):
        closed = max(0, depth - level)
        byline = ", ".join(filter(None, (parts.author and f"<b>{escape(parts.author)}</b>", escape(parts.date or ""))))
        html.append(f"{'</li></ul>' * closed}<ul><li><p>{byline}</p>{parts.html}")
        depth += 1 - closed
    return "".join(html)


def _names(node: Element) -> str:
    return f"{_TAXONOMY.sub('', attribute(node, 'class'))} {attribute(node, 'id')}"


def _is_declared(node: Element) -> bool:
    """A review that is no property of anything may be the article itself."""
    is_property = not {"comment", "review"}.isdisjoint(attribute(node, "itemprop").split())
    is_typed = attribute(node, "itemtype").endswith(("Comment", "Comments"))
    return is_property or is_typed or "p-comment" in _names(node).split()


def _is_suspect(node: Element) -> bool:
    names = [name for name in _names(node).split() if _COMMENT.search(name) or _REVIEW.search(name)]
    is_named = bool(names) and not all(map(_BYLINE.search, names))
    return is_named or _is_declared(node) or (attribute(node, "itemtype")).endswith("Review")


def _dated_rows(tree: Tree) -> list[Element]:
    """The elements around dates that have numbered anchors, whatever they are called."""
    rows = set()
    for time in tree.select("time"):
        around = (node for node in islice(ancestors(time), MAX_CLIMB - 1) if node.tag != "a")
        if row := next((node for node in around if _NUMBERED.match(attribute(node, "id"))), None):
            rows.add(row)
    return [node for node in tree.select(f"{_TAGS}[id]") if node in rows]


def _among(suspects: list[Element], tree: Tree) -> list[Comment]:
    heading = tree.select_one("h1")
    around_heading = set(lineage(heading)) if heading else set()
    suspects = [node for node in suspects if node not in around_heading]
    known = set(suspects)
    language = tree.root.attr("lang") if tree.root else None
    found = [comment for outer in _outermost(suspects) for comment in _inside(outer, known, language)]
    if not found:
        return []
    anchors = {node.attr("id") or node.attr("name") for node in tree.select("[id], a[name]")}
    found = [comment for comment in found if not _stands_for_another_page(comment, anchors)]
    kinds = Counter(_kind(comment.node) for comment in found)
    return [comment for comment in found if kinds[_kind(comment.node)] > 1 or _can_stand_alone(comment)]


def _inside(outer: Element, suspects: set[Element], language: str | None) -> list[Comment]:
    """Works from the inside out on a copy, from which each comment is taken, so that no reply counts for its parent."""
    if not text_of(outer):
        return []
    pairs = zip(matches(outer, _TAGS), matches(deepcopy(outer), _TAGS), strict=True)
    found, left = [], Counter[Element]()
    for node, copy in reversed([pair for pair in pairs if pair[0] in suspects]):
        parts = parts_of(deepcopy(copy), language) if left[node] <= MAX_PARTS else None
        parent = next((one for one in ancestors(node) if one in suspects), None)
        if parts and _is_signed(node, parts) and not _only_quotes_a_byline(node, parts, parent):
            found.append(Comment(node, parts))
            copy.decompose()
        elif parent:
            left[parent] += left[node] + 1
    return found[::-1]


def _is_signed(node: Element, parts: Parts) -> bool:
    return (
        bool(parts.author and parts.date is not None)
        or (parts.is_author_marked and _is_anchored(node))
        or _is_declared(node)
    )


def _only_quotes_a_byline(node: Element, parts: Parts, parent: Element | None) -> bool:
    """Whether it is the body of a comment, in which the reader has pasted a name and a date."""
    is_inside = parent is not None and (_is_whole(parent) or is_called_body(parent))
    return is_inside and is_called_body(node) and not parts.is_author_marked


def _is_anchored(node: Element) -> bool:
    """Whether it has a number of its own as a comment, for links to lead to."""
    return any(
        _NUMBERED.match(attribute(one, "id")) and _ONE_COMMENT.search(_names(one)) for one in (node, _wrapper(node))
    )


def _links_to_itself(comment: Comment) -> bool:
    ids = [name for one in (comment.node, _wrapper(comment.node)) if _NUMBERED.match(name := attribute(one, "id"))]
    return any(re.search(rf"[#/]{re.escape(name)}(?![\w-])", link) for name in ids for link in comment.parts.links)


def _stands_for_another_page(comment: Comment, anchors: set[str | None]) -> bool:
    """As a teaser for a review does, or an entry of "Recent comments"."""
    node, parts, _ = comment
    fragments = [fragment for link in parts.links if _NUMBERED.match(fragment := link.partition("#")[2])]
    if not anchors.isdisjoint(fragments) or _is_anchored(node) or _links_to_itself(comment):
        return False
    is_beside = any(tag_of(around) in ("aside", "nav", "footer") for around in lineage(node))
    return parts.is_teaser or is_beside or any(map(_COMMENT.search, fragments))


def _kind(node: Element) -> tuple[str | None, str]:
    return node.tag, re.sub(r"\d+", "", _names(node).strip().partition(" ")[0])


def _can_stand_alone(comment: Comment) -> bool:
    """A lone "review" is usually the site's own."""
    node, parts, _ = comment
    is_named = bool(_ONE_COMMENT.search(_names(node))) and (
        parts.is_author_marked or _is_anchored(node) or _is_whole(node)
    )
    return is_named or _is_declared(node)


def _is_whole(node: Element) -> bool:
    return bool(_WHOLE.search(_names(node)))


def _wrapper(node: Element) -> Element:
    """The element that starts with this comment and is named as one, such as the list item around it."""
    found = inner = node
    for outer in islice(ancestors(node), MAX_WRAPPERS):
        if _is_whole(found) and found != node:
            break
        if any(map(text_of, inner.previous_siblings)) or outer.tag in ("ol", "ul"):
            break
        found, inner = outer if _is_whole(outer) else found, outer
    return found


def _outermost(nodes: Sequence[Element]) -> list[Element]:
    """The nodes are in the page's order."""
    found: list[Element] = []
    for node in nodes:
        if not found or not holds(found[-1], node):
            found.append(node)
    return found


def _threaded(comments: Sequence[Comment]) -> Iterator[Comment]:
    """A reply lies deeper in the markup than the comment that it answers, and within it or close to it."""
    above: list[tuple[int, Node]] = []  # The depth of each open comment, and the element that its replies are in.
    for comment in comments:
        around = list(lineage(comment.node))
        while above and (above[-1][0] >= len(around) or above[-1][1] not in around):
            above.pop()
        yield comment._replace(level=len(above))
        above.append((len(around), around[:MAX_WRAPPERS][-1]))


def _not_in(content: Sequence[Block], comments: Sequence[Comment]) -> list[Comment]:
    lines = {"".join(line.split()) for block in content for line in block.text.splitlines()}
    text = "".join("".join(block.text.split()) for block in content)

    def is_shown(line: str) -> bool:
        return line in lines or (len(line) >= MIN_DISTINCTIVE and line in text)

    bodies = [["".join(line.split()) for line in comment.parts.lines] for comment in comments]
    uses = Counter(line for body in bodies for line in set(body))
    # A thread's content lacks its posts' signatures and ranks, so there one line of a post's own stands for it all.
    # Under an article it does not, since a reader may quote.
    partly = [
        any(is_shown(line) for line in body if uses[line] == 1 or len(line) >= MIN_DISTINCTIVE) for body in bodies
    ]
    is_thread = sum(partly) > max(1, len(comments) / 2)
    return [
        comment
        for comment, body, is_partly_shown in zip(comments, bodies, partly, strict=True)
        if not (is_thread and is_partly_shown) and not (body and all(map(is_shown, body)))
    ]
