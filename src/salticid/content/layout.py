"""Reads a page as a browser lays it out: nested boxes, which hold passages of styled text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from salticid.content.inline import LINE_BREAK, Run, Style
from salticid.content.roles import Role, role_of

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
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
CODE_TAGS = frozenset({"code", "kbd", "samp", "tt"})
PERMALINK_SIGNS = frozenset({"#", "¶", "§", "🔗", "\u200b"})
LINK_SHARE = 0.7  # A passage with more of its text in links is a link.
WIDE_LETTER_SIZE = 3  # A Chinese or Japanese character says about as much as three Latin letters.

_DIGITS = re.compile(r"\d+")
_NUMBER = re.compile(r"\s*([0-9]{1,8})")
_WIDE_LETTERS = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")

Attributes = dict[str, str | None]


@dataclass(slots=True, eq=False)
class Box:
    """A block-level element. It holds the passages from `start` up to `end`."""

    tag: str
    attributes: Attributes
    role: Role
    parent: "Box | None"
    depth: int
    start: int
    end: int = 0
    children: list["Box"] = field(default_factory=list)

    @property
    def name(self) -> tuple[str, str | None]:
        return self.tag, self.attributes.get("class") or self.attributes.get("id")

    @property
    def style(self) -> tuple[str, str]:
        """What boxes from one template share: later classes and numbers tell them apart, as in "post-7 odd"."""
        return self.tag, _DIGITS.sub("", (self.attributes.get("class") or "").strip().partition(" ")[0])

    def lineage(self) -> Iterator["Box"]:
        """This box, then those around it."""
        box: Box | None = self
        while box:
            yield box
            box = box.parent

    def holds(self, other: "Box") -> bool:
        return self.start <= other.start and other.end <= self.end

    def number(self, attribute: str) -> int | None:
        digits = _NUMBER.match(self.attributes.get(attribute) or "")
        return int(digits[1]) if digits else None


@dataclass(slots=True, eq=False)
class Passage:
    """The inline content between two box edges."""

    box: Box
    runs: list[Run]
    text: str  # With its white space collapsed.
    size: int
    linked: int  # How much of the size is in links.
    role: Role  # What the inline elements around all of it claim.

    @property
    def is_link(self) -> bool:
        return self.linked > LINK_SHARE * self.size

    @property
    def leads_away(self) -> bool:
        """Whether it is a link to another page."""
        return self.is_link and not any((style.href or "").startswith("#") for _, style in self.runs)


class Layout(NamedTuple):
    boxes: list[Box]  # Parents before their children; the first is the whole page.
    passages: list[Passage]

    def with_descendants(self, boxes: Iterable[Box]) -> set[Box]:
        found = set(boxes)
        for box in self.boxes:
            if box.parent in found:
                found.add(box)
        return found


def lay_out(body: LexborNode | None) -> Layout:
    """A page of frames has no body."""
    reader = _Reader()
    if body:
        reader.read(body)
    return reader.layout


def size_of(text: str) -> int:
    """How much a text says, in Latin letters."""
    if text.isascii():
        return len(text)
    return len(text) + (WIDE_LETTER_SIZE - 1) * sum(map(len, _WIDE_LETTERS.findall(text)))


class _Reader:
    def __init__(self) -> None:
        self.box = Box("body", {}, Role.NONE, None, 0, 0)
        self.layout = Layout([self.box], [])
        self.runs: list[Run] = []

    def read(self, body: LexborNode) -> None:
        # An explicit stack, because pages nest deeper than Python recurses.
        stack = [(body.iter(include_text=True), Style(), True)]
        while stack:
            children, style, is_box = stack[-1]
            for node in children:
                tag = node.tag
                if tag == "-text":
                    text = node.text_content
                    if text and (self.runs or not text.isspace() or style.preformatted):
                        self.runs.append((text, style))
                elif tag and tag not in TEXTLESS_TAGS and (inside := self._enter(node, tag, style)):
                    stack.append((node.iter(include_text=True), *inside))
                    break
            else:
                stack.pop()
                if is_box:
                    self._close_box()

    def _enter(self, node: LexborNode, tag: str, style: Style) -> tuple[Style, bool] | None:
        """The style inside an element and whether it opened a box, or None if there is nothing more to read in it."""
        if tag == "br":
            self.runs.append(("\n" if style.preformatted else LINE_BREAK, style))
            return None
        attributes = node.attributes
        if style.preformatted:
            return self._enter_in_code(tag, attributes, style)
        role = role_of(tag, attributes)
        if tag in BOX_TAGS or ("-" in tag and role is not Role.NONE):
            self._open_box(tag, attributes, role)
            if tag == "pre" or style.role is not Role.NONE:
                style = style._replace(preformatted=tag == "pre", role=Role.NONE)
            return style, True
        if role is Role.HIDDEN:
            return None
        if tag == "img":
            if source := _image_source(attributes):
                self.runs.append(("", style._replace(image=(attributes.get("alt") or "", source))))
            return None
        if tag == "math":
            self.runs.append((attributes.get("alttext") or _formula(node), style))
            return None
        if tag in ITEM_TAGS and self._abuts_item(node, style):
            self.runs.append((" ", style))
        if tag == "a" and (href := attributes.get("href")) is not None:
            if "#" in href and _is_permalink(node):
                return None
            style = style._replace(href=href)
        elif tag in CODE_TAGS:
            style = style._replace(code=True)
        elif tag in ("b", "strong"):
            style = style._replace(strong=True)
        elif tag in ("i", "em"):
            style = style._replace(emphasis=True)
        if role in (Role.CHROME, Role.EXTRA, Role.DETAIL):
            style = style._replace(role=role)
        return style, False

    def _abuts_item(self, node: LexborNode, style: Style) -> bool:
        """Whether only a style sheet parts this element from the last: <span>12 May</span><span>Reply</span>."""
        if not self.runs or style.code or self.box.tag == "p":
            return False
        before, last = node.prev, self.runs[-1][0]
        if before is None or before.tag not in ITEM_TAGS or len(last) < 2 or not last[-1].isalnum():
            return False
        first = node.first_child
        initial = (first.text_content or "")[:1] if first else ""
        return not initial or initial.isupper() or initial.isdigit()

    def _enter_in_code(self, tag: str, attributes: Attributes, style: Style) -> tuple[Style, bool] | None:
        """In code, elements only colour the text or put it on lines of its own."""
        if tag == "button":
            return None
        if tag == "code":  # It may name the language.
            self.box.attributes.setdefault("code-class", attributes.get("class"))
        elif tag in BOX_TAGS and self.runs and not self.runs[-1][0].endswith("\n"):
            self.runs.append(("\n", style))
        return style, False

    def _open_box(self, tag: str, attributes: Attributes, role: Role) -> None:
        self._end_passage()
        box = Box(tag, attributes, role, self.box, self.box.depth + 1, len(self.layout.passages))
        self.box.children.append(box)
        self.layout.boxes.append(box)
        self.box = box

    def _close_box(self) -> None:
        self._end_passage()
        self.box.end = len(self.layout.passages)
        self.box = self.box.parent or self.box

    def _end_passage(self) -> None:
        if not self.runs:
            return
        runs, self.runs = self.runs, []
        text = " ".join("".join([text for text, _ in runs]).split())
        styles = [style for text, style in runs if style.image or not text.isspace()]
        if not styles:
            return
        links = "".join([text for text, style in runs if style.href is not None])
        claimed = self.box.tag not in HEADINGS and all(style.role is not Role.NONE for style in styles)
        role = styles[0].role if claimed else Role.NONE
        linked = size_of(" ".join(links.split()))
        self.layout.passages.append(Passage(self.box, runs, text, size_of(text), linked, role))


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
