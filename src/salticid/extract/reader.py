"""Walks a parsed page once, and builds its `Layout`: the block elements and the passages of text in them."""

from collections import Counter
from collections.abc import Set
from functools import lru_cache
from typing import Any

from selectolax.lexbor import LexborNode

from salticid.extract.inline import LINE_BREAK, Run, Style, collapsed
from salticid.extract.layout import HEADINGS, LABEL_SIZE, MIN_WEIGHT, Attributes, Box, Layout, Passage, size_of
from salticid.extract.roles import Role, role_of

BOX_TAGS = HEADINGS.union(
    {"article", "aside", "center", "dialog", "div", "footer", "header", "hgroup", "main", "nav", "noscript", "section"},
    {"address", "blockquote", "details", "fieldset", "figcaption", "figure", "form", "hr", "legend", "p", "pre"},
    {"caption", "dd", "dl", "dt", "li", "menu", "ol", "summary", "table", "td", "th", "tr", "ul"},
)
TEXTLESS_TAGS = frozenset(
    {"-comment", "link", "meta", "noembed", "noframes", "rp", "rt", "script", "style", "template", "title"}
    | {"audio", "canvas", "embed", "iframe", "map", "object", "source", "svg", "video"}
    | {"datalist", "input", "select", "textarea"}
)
ITEM_TAGS = frozenset({"a", "button", "label", "span", "time"})
STYLE_TAGS: dict[str, dict[str, Any]] = {
    **{tag: {"code": True} for tag in ("code", "kbd", "samp", "tt")},
    **{tag: {"strong": True} for tag in ("b", "strong")},
    **{tag: {"emphasis": True} for tag in ("i", "em")},
}
PERMALINK_SIGNS = frozenset({"#", "¶", "§", "🔗", "\u200b"})
INLINE_ROLES = (Role.CHROME, Role.EXTRA, Role.DETAIL)
CACHED_STYLES = 64
NEVER_SKIPPED = "h1, main, [role=main], pre"
MAX_SKIPPED_RATIO = 1.5  # How many times the rest of the page a skipped part must hold, for it to be read after all.


def lay_out(body: LexborNode | None, boilerplate: Set[Role]) -> Layout:
    """The layout of `body`. For speed, boxes with a role in `boilerplate` may be left empty.

    They are most of a typical page. If they turn out to hold most of its prose, the page is read again in full.
    """
    if body is None:  # A page of frames.
        return _Reader().layout
    if not boilerplate:
        return _Reader().read(body)
    reader = _Reader(boilerplate, _ancestors(body.css(NEVER_SKIPPED)))
    layout = reader.read(body)
    found = sum(passage.weight for passage in layout.passages)
    if found < MIN_WEIGHT or max(reader.skipped.values(), default=0) > MAX_SKIPPED_RATIO * found:
        return _Reader().read(body)
    return layout


class _Reader:
    def __init__(self, skippable: Set[Role] = frozenset(), protected: Set[int] = frozenset()) -> None:
        self.skippable = tuple(skippable)
        self.protected = protected
        self.skipped: Counter[tuple[str, str | None]] = Counter()  # The prose left unread, by its boxes' name.
        self.box = Box("body", {}, Role.NONE, None, 0, 0)
        self.layout = Layout([self.box], [])
        self.runs: list[Run] = []

    def read(self, body: LexborNode) -> Layout:
        # An explicit stack, because pages nest deeper than Python recurses.
        stack: list[tuple[LexborNode | None, Style, bool]] = []
        node, style = body.first_child, Style()
        while node is not None or stack:
            if node is None:
                node, style, was_box = stack.pop()
                if was_box:
                    self._close_box()
                continue
            tag = node.tag
            if tag == "-text":
                text = node.text_content
                if text and (self.runs or not text.isspace() or style.preformatted):
                    self.runs.append((text, style))
            elif tag and tag not in TEXTLESS_TAGS:
                around = self.box
                if inside := self._enter(node, tag, style):
                    stack.append((node.next, style, self.box is not around))
                    node, style = node.first_child, inside
                    continue
            node = node.next
        self._close_box()
        return self.layout

    def _enter(self, node: LexborNode, tag: str, style: Style) -> Style | None:
        """The style inside an element, or None if there is nothing more to read in it."""
        if tag == "br":
            self.runs.append(("\n" if style.preformatted else LINE_BREAK, style))
            return None
        if style.preformatted:
            return self._enter_in_code(node, tag, style)
        attributes = node.attributes
        role = role_of(tag, attributes)
        if tag in BOX_TAGS or ("-" in tag and role):
            return self._enter_box(node, tag, attributes, role, style)
        if role:
            if role is Role.HIDDEN:
                return None
            if role in INLINE_ROLES:
                style = _restyled(style, role=role)
        if tag in ITEM_TAGS and self.runs and self._needs_space(node, style):
            self.runs.append((" ", style))
        if tag == "a" and (href := attributes.get("href")) is not None:
            return None if "#" in href and _is_permalink(node) else style.linked_to(href)
        if tag in STYLE_TAGS:
            return _restyled(style, **STYLE_TAGS[tag])
        if tag == "img":
            if source := _image_source(attributes):
                self.runs.append(("", style._replace(image=(attributes.get("alt") or "", source))))
            return None
        if tag == "math":
            if formula := attributes.get("alttext") or _formula(node):
                self.runs.append((formula, style))
            return None
        return style

    def _enter_box(self, node: LexborNode, tag: str, attributes: Attributes, role: Role, style: Style) -> Style | None:
        if self.runs:
            self._end_passage()
        parent = self.box
        self.box = Box(tag, attributes, role, parent, parent.depth + 1, len(self.layout.passages))
        parent.children.append(self.box)
        self.layout.boxes.append(self.box)
        if role in self.skippable and node.mem_id not in self.protected and not self.layout.may_be_content(self.box):
            if role is not Role.COMMENTS:  # They may well be longer than what they comment on.
                self.skipped[self.box.name] += _prose_size(node)
            self._close_box()
            return None
        return style._replace(preformatted=tag == "pre", role=Role.NONE) if tag == "pre" or style.role else style

    def _enter_in_code(self, node: LexborNode, tag: str, style: Style) -> Style | None:
        """In code, elements only colour the text or put it on lines of its own."""
        if tag == "button":
            return None
        if tag == "code":  # It may name the language.
            self.box.attributes.setdefault("code-class", node.attributes.get("class"))
        elif tag in BOX_TAGS and self.runs and not self.runs[-1][0].endswith("\n"):
            self.runs.append(("\n", style))
        return style

    def _needs_space(self, node: LexborNode, style: Style) -> bool:
        """Whether a space is missing because CSS separates the elements: <span>12 May</span><span>Reply</span>."""
        last = self.runs[-1][0]
        if len(last) < 2 or not last[-1].isalnum() or style.code or self.box.tag == "p":
            return False
        before, first = node.prev, node.first_child
        initial = (first.text_content or "")[:1] if first else ""
        starts_anew = not initial or initial.isupper() or initial.isdigit()
        return starts_anew and before is not None and before.tag in ITEM_TAGS

    def _close_box(self) -> None:
        if self.runs:
            self._end_passage()
        self.box.end = len(self.layout.passages)
        self.box = self.box.parent or self.box

    def _end_passage(self) -> None:
        runs, self.runs = self.runs, []
        pieces, links, roles = [], [], []
        for text, style in runs:
            pieces.append(text)
            if style.href is not None:
                links.append(text)
            if not text.isspace():
                roles.append(style.role)
        if roles:
            role = roles[0] if all(roles) and not _is_heading(self.box) else Role.NONE
            linked = size_of(collapsed("".join(links))) if links else 0
            self.layout.passages.append(Passage(self.box, runs, collapsed("".join(pieces)), linked, role))


def _is_heading(box: Box) -> bool:
    return box.tag in HEADINGS or box.attributes.get("role") == "heading"


def _ancestors(nodes: list[LexborNode]) -> set[int]:
    found = set()
    for start in nodes:
        node: LexborNode | None = start
        while node is not None and node.mem_id not in found:
            found.add(node.mem_id)
            node = node.parent
    return found


@lru_cache(maxsize=CACHED_STYLES)
def _restyled(style: Style, **changes: Any) -> Style:
    return style._replace(**changes)


def _prose_size(node: LexborNode) -> int:
    pieces = node.text(separator="\0", strip=True).split("\0")
    return size_of("".join([piece for piece in pieces if len(piece) > LABEL_SIZE or not piece.isascii()]))


def _is_permalink(link: LexborNode) -> bool:
    """Whether this is the little sign that links to the heading beside it."""
    child = link.first_child
    return child is not None and child.next is None and (child.text_content or "").strip() in PERMALINK_SIGNS


def _formula(math: LexborNode) -> str:
    """MathML's own source text, often TeX, or else its symbols."""
    return (math.css_first("annotation") or math).text()


def _image_source(attributes: Attributes) -> str | None:
    if attributes.get("width") in ("0", "1"):  # A tracking pixel or a spacer.
        return None
    # Lazy loading leaves a placeholder in `src`.
    return attributes.get("data-src") or attributes.get("data-lazy-src") or attributes.get("src")
