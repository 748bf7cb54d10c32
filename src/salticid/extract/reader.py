"""Walks a normalized page once, and builds its `Layout`. This is the hot loop of extraction."""

import re
from collections.abc import Set
from functools import lru_cache

from turbohtml import Element, Text

from salticid.extract import inline, tables, tex
from salticid.extract.inline import CODE, EMPHASIS, LINE_BREAK, PLAIN, STRONG, STRUCK, Resolver, Run, collapsed, text_of
from salticid.extract.layout import HEADINGS, LABEL_SIZE, Box, Layout, Passage, size_of
from salticid.extract.markup import footnotes
from salticid.extract.nodes import attribute, first_child, first_match, neighbour, tag_of
from salticid.extract.roles import CACHED_NAMES

FLOW_TAGS = HEADINGS.union(
    {"address", "blockquote", "details", "figcaption", "figure", "p", "pre", "summary"},
    {"dd", "dl", "dt", "li", "ol", "ul"},
)
BOX_TAGS = FLOW_TAGS.union(
    {"article", "aside", "center", "dialog", "div", "footer", "header", "hgroup", "main", "nav", "noscript", "section"},
    {"caption", "fieldset", "form", "hr", "legend", "menu", "table", "td", "th", "tr"},
)
TEXTLESS_TAGS = frozenset(
    {"link", "meta", "noembed", "noframes", "rp", "rt", "script", "style", "template", "title"}
    | {"audio", "canvas", "embed", "iframe", "map", "object", "source", "svg", "video"}
    | {"datalist", "input", "select", "textarea"}
)

_DEEPEST = 200  # Browsers too flatten what is nested very deep.
_MOST_HIDDEN = 1.5  # Hidden boxes with this many times the page's other text are waiting for a script to show them.
_LEAST_PROSE = 200
_STYLES = {
    **dict.fromkeys(("code", "kbd", "samp", "tt"), CODE),
    **dict.fromkeys(("b", "strong"), STRONG),
    **dict.fromkeys(("i", "em"), EMPHASIS),
}
_STRUCK_TAGS = frozenset({"del", "s", "strike"})
_SPECIAL_TAGS = _STRUCK_TAGS | {"br", "button", "img", "label", "math", "noscript", "sub", "sup"}
_SPECIAL = f"[hidden], [style], [{footnotes.LABEL}], [{footnotes.REFERENCE}]"
_IDLE_SPANS = f":is(code, p) span:not([id], {_SPECIAL})"
_ITEM_TAGS = frozenset({"a", "button", "label", "span", "time"})
_KEPT_EMPTY = frozenset({"td", "th", "tr"})
_PERMALINK_SIGNS = frozenset({"#", "¶", "§", "🔗", "\u200b"})
_HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_SHIFTED = re.compile(r"vertical-align:\s*(su[bp])")
_SIGNATURE = re.compile(r"(?:^|\s)sig(?:$|\s)|signature|code-header")
_CALL = re.compile(r"[^()]{0,200}\w\(.*\)[^.]*", re.DOTALL)
_AFTER = re.compile(r"\[\w+\]|\W?")
_SUBSCRIPT_DIGITS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def lay_out(body: Element | None, resolve: Resolver, expects_tex: bool = False) -> Layout:
    """`expects_tex` says that the page has a script that draws formulas. A page of frames has no body."""
    body = body or Element("body")
    body.strip_tags(_IDLE_SPANS)
    special = set(body.select(_SPECIAL))
    reader = _Reader(resolve, expects_tex, special, shown=set())
    layout = reader.read(body)
    sizes = {node: _prose_size(node) for node in reader.hidden}
    if (total := sum(sizes.values())) > max(_MOST_HIDDEN * sum(layout.counts[::5]), _LEAST_PROSE):
        shown = {node for node, size in sizes.items() if size >= total / len(sizes) / 2}
        return _Reader(resolve, expects_tex, special, shown).read(body)
    return layout


class _Reader:
    def __init__(self, resolve: Resolver, expects_tex: bool, special: Set[Element], shown: Set[Element]) -> None:
        self._resolve, self._expects_tex, self._special, self._shown = resolve, expects_tex, special, shown
        self.hidden: list[Element] = []
        self._passages: list[Passage] = []
        self._counts: list[int] = []
        self._headings: list[Box] = []
        self._footnotes: dict[str, Box] = {}
        self._main: Box | None = None
        self._controlled: set[str] = set()  # The ids of what a button opens.
        # Of the box that is being read.
        self._tag = "body"
        self._children: list[Box | Passage] = []
        self._is_flow = True
        # Of the passage that is being read.
        self._runs: list[Run] = []
        self._anchor: str | None = None
        self._linked = self._in_controls = self._links = self._images = 0

    def read(self, body: Element) -> Layout:
        self._read(body, None, PLAIN, 0)
        self._end_passage()
        box = Box("body", Element("body"), self._children, 0, len(self._passages), is_flow=False)
        return Layout(box, self._passages, self._counts, self._headings, self._footnotes, self._main)

    def _read(self, parent: Element, href: str | None, style: int, depth: int) -> None:
        """Read what an element holds."""
        if (depth := depth + 1) > _DEEPEST:
            return self._read_flat(parent, href, style)
        runs = self._runs
        for node in parent:
            if type(node) is Text:
                text = node.data
                if runs or not text.isspace():
                    runs.append((text, href, style))
                    if href is not None:
                        self._linked += len(text.strip())
                continue
            if type(node) is not Element or (tag := node.tag) in TEXTLESS_TAGS:
                continue
            if (tag in _SPECIAL_TAGS or node in self._special) and self._read_special(node, tag, href, style, depth):
                continue
            if tag in BOX_TAGS:
                self._read_box(node, tag, href, style, depth)
                continue
            self._anchor = node.attr("id", self._anchor)
            if tag in _STYLES:
                self._read(node, href, CODE if (both := style | _STYLES[tag]) & CODE else both, depth)
            else:
                if runs and style != CODE and self._tag != "p" and tag in _ITEM_TAGS and self._needs_space(node):
                    runs.append((" ", href, style))
                if tag != "a":
                    self._read(node, href, style, depth)
                elif (target := node.attr("href")) is None:
                    self._anchor = node.attr("name") or self._anchor
                    self._read(node, href, style, depth)
                elif target[:1] != "#" or node.text.strip() not in _PERMALINK_SIGNS:
                    self._links += 1
                    self._read(node, target, style, depth)
        return None

    def _read_flat(self, parent: Element, href: str | None, style: int) -> None:
        for node in (parent, *parent.descendants):
            if isinstance(node, Text):
                self._runs.append((node.data, href, style))
            elif tag_of(node) in BOX_TAGS or tag_of(node) == "br":
                self._end_passage()

    def _read_box(self, node: Element, tag: str, href: str | None, style: int, depth: int) -> None:
        if self._runs:
            self._end_passage()
        around, siblings, was_flow, start = self._tag, self._children, self._is_flow, len(self._passages)
        children: list[Box | Passage] = []
        self._tag, self._children, self._is_flow = tag, children, True
        self._anchor = node.attr("id", self._anchor)
        if tag == "pre":
            self._read_code(node)
        elif (classes := node.attr("class")) and _is_named_signature(classes) and _is_signature(node):
            self._runs.append((_signature(node), None, CODE))
        else:
            self._read(node, href, style, depth)
        if self._runs:
            self._end_passage()
        is_flow = self._is_flow and (tag in FLOW_TAGS or len(children) < 2)
        self._tag, self._children, self._is_flow = around, siblings, was_flow
        if not children and tag not in _KEPT_EMPTY:
            return
        box = Box(tag, node, children, start, len(self._passages), is_flow)
        if tag == "table":
            box.grid = tables.grid_of(box)
            box.is_flow = is_flow or box.grid is not None
        elif tag in HEADINGS:
            self._headings.append(box)
        elif self._main is None and (tag == "main" or node.attr("role") == "main"):
            self._main = box
        siblings.append(box)
        self._is_flow = was_flow and box.is_flow

    def _read_code(self, pre: Element) -> None:
        if code := pre.text.replace("\r", "\n").rstrip().lstrip("\n"):
            self._add(Passage([(code, None, CODE)], code, has_breaks=False, anchor=None))

    def _read_special(self, node: Element, tag: str, href: str | None, style: int, depth: int) -> bool:
        """Read an element that is more than a box or a style. False if it turns out to be no more."""
        css = node.attr("style") or ""
        if label := footnotes.label_of(node.attr(footnotes.REFERENCE)):
            self._runs.append((f"[{label}]", None, f"[^{label}]"))
        elif label := footnotes.label_of(node.attr(footnotes.LABEL)):
            self._read_footnote(node, label, depth)
        elif (tag == "noscript" or "hidden" in node.attrs or _HIDING_STYLE.search(css)) and not self._opens(node):
            self.hidden += [node] if tag in BOX_TAGS or "-" in tag else []
        elif tag == "br":
            self._runs.append((LINE_BREAK, href, style))
        elif tag == "img":
            url, alternative = self._resolve(node.attr("src") or "about:"), node.attr("alt") or ""
            if url or alternative.strip():  # One that is inlined as data keeps its description.
                self._runs.append(("", href, inline.image(alternative, url or "")))
                self._images += 1
        elif tag == "math":
            self._runs += tex.formula(node.attr("alttext") or node.text, href, node.attr("display") == "block")
        elif tag in ("sub", "sup"):
            self._read_script(node, tag, href, style, depth)
        elif tag == "span" and (shifted := _SHIFTED.search(css)):
            self._read_script(node, shifted[1], href, style, depth)
        elif tag in _STRUCK_TAGS or "line-through" in css:
            self._read_struck(node, tag, href, style, depth)
        else:
            if tag in ("button", "label"):
                self._in_controls += sum(map(len, node.stripped_strings))
                self._controlled.update(attribute(node, "aria-controls").split())
            return False
        return True

    def _opens(self, node: Element) -> bool:
        """Whether a hidden element is one that a reader opens: a tab's panel, an answer, a fold."""
        if node in self._shown or attribute(node, "role") == "tabpanel" or attribute(node, "hidden") == "until-found":
            return True
        if node.tag not in BOX_TAGS or node.tag == "noscript":
            return False
        if node.attr("id") in self._controlled or (self._passages and self._passages[-1].text[-1:] in ("?", "？")):
            return True
        before = neighbour(node, backwards=True)
        return isinstance(before, Element) and (before.tag == "button" or "aria-expanded" in before.attrs)

    def _read_footnote(self, node: Element, label: str, depth: int) -> None:
        reader = _Reader(self._resolve, self._expects_tex, self._special, self._shown)
        reader._footnotes = self._footnotes
        reader._read(node, None, PLAIN, depth)
        reader._end_passage()
        self._footnotes[label] = Box("div", Element("div"), reader._children, 0, 0, is_flow=True)

    def _read_script(self, node: Element, tag: str, href: str | None, style: int, depth: int) -> None:
        """A superscript or a subscript. Plain text has `2^10`, `H₂O` and `x_i`, but `1st` and `Name™`."""
        runs, start, passages = self._runs, len(self._runs), len(self._passages)
        self._read(node, href, style, depth)
        text = collapsed("".join(map(text_of, runs[start:])))
        if len(self._passages) != passages or not any(map(str.isalnum, text)):
            return
        after_number = start > 0 and runs[start - 1][0][-1:].isdigit()
        opening, closing = ("^" if tag == "sup" else "_"), ""
        if tag == "sub" and text.isdecimal() and style != CODE:
            runs[start:] = [(text.translate(_SUBSCRIPT_DIGITS), href, f"<sub>{text}</sub>")]
            return
        if tag == "sup" and (text[0] == "[" or (text.isalpha() and len(text) > 1 and (text.isupper() or after_number))):
            opening = ""
        elif not text.lstrip("+-−").isalnum() and text[0] + text[-1] != "()":
            opening, closing = f"{opening}(", ")"
        runs.insert(start, (opening, href, CODE if style == CODE else f"<{tag}>"))
        runs.append((closing, href, CODE if style == CODE else f"</{tag}>"))

    def _read_struck(self, node: Element, tag: str, href: str | None, style: int, depth: int) -> None:
        """Plain text has no other way to show it than Markdown's own."""
        runs, start, passages = self._runs, len(self._runs), len(self._passages)
        inside = style if style == CODE else style | STRUCK
        if tag in BOX_TAGS:
            self._read_box(node, tag, href, inside, depth)
        else:
            self._read(node, href, inside, depth)
        for passage in self._passages[passages + bool(start) :] if not style & STRUCK else ():
            passage.text = passage.text and f"~~{passage.text}~~"
        if len(self._passages) == passages and not style & STRUCK and any(text.strip() for text, *_ in runs[start:]):
            if style == CODE or any(run[2] == CODE for run in runs[start:]):
                signs: list[Run] = [("~~", href, "<del>"), ("~~", href, "</del>")]
            else:
                signs = [("~~", href, "")] * 2
            runs[start:] = [signs[0], *runs[start:], signs[1]]

    def _needs_space(self, node: Element) -> bool:
        """Whether a space is missing because CSS separates the elements: <span>12 May</span><span>Reply</span>."""
        last = self._runs[-1][0]
        if len(last) < 2 or not last[-1].isalnum() or tag_of(node.previous_sibling) not in _ITEM_TAGS:
            return False
        initial = first.data[:1] if isinstance(first := first_child(node), Text) else ""
        return not initial or initial.isupper() or initial.isdigit()

    def _end_passage(self) -> None:
        runs = self._runs.copy()
        self._runs.clear()
        text = runs[0][0] if len(runs) == 1 else "".join(map(text_of, runs))
        if "\\" in text or "$" in text:
            runs = list(tex.with_formulas(runs, self._expects_tex))
            text = "".join(map(text_of, runs))
        if (shown := collapsed(text)) or self._images:
            self._add(Passage(runs, shown, LINE_BREAK in text, self._anchor))

    def _add(self, passage: Passage) -> None:
        size, linked = len(text := passage.text), self._linked
        if not text.isascii():
            size = size_of(text)
            linked = linked * size // len(text)
        self._passages.append(passage)
        self._children.append(passage)
        self._counts += size, linked, self._in_controls, self._links, self._images
        self._anchor = None
        self._linked = self._in_controls = self._links = self._images = 0


@lru_cache(maxsize=CACHED_NAMES)
def _is_named_signature(classes: str) -> bool:
    """As the generators of API references mark what declares a function or a class."""
    return _SIGNATURE.search(classes) is not None


def _is_signature(node: Element) -> bool:
    return node.tag == "dt" or (_CALL.fullmatch(node.text) is not None and not first_match(node, "p, br, pre, img, li"))


def _signature(node: Element) -> str:
    """Without the links after it, to itself and to its source."""
    parts = list(node)
    while parts and (_AFTER.fullmatch(parts[-1].text) if tag_of(parts[-1]) == "a" else not parts[-1].text.strip()):
        parts.pop()
    return "".join([part.text for part in parts])


def _prose_size(node: Element) -> int:
    return size_of(
        "".join([piece for piece in node.stripped_strings if len(piece) > LABEL_SIZE or not piece.isascii()])
    )
