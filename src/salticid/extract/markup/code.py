"""Each block of code becomes a `<pre>` of plain text, with its language in `data-language`.

Highlighters lay out lines as spans, divs, list items, table rows or grids, and add line numbers, buttons and labels.
Those go. A title, such as the name of the file, stays above the block.
"""

import re
from collections.abc import Iterator
from itertools import chain, islice

from turbohtml import Element, Text

from salticid.extract.nodes import (
    Tree,
    ancestors,
    attribute,
    children,
    element,
    first_match,
    last_child,
    matches,
    neighbour,
    replace,
    siblings,
    spaced_text,
    tag_of,
)

_DEEPEST = 40
_MOST_WRAPPERS = 6
_MOST_LABELS = 4
_LONGEST_LABEL = 120
_LONGEST_HINT = 300

_WITHOUT_PRE = "code > div, code > br, td[class*=code], div[class*=line]"
_MORE_THAN_COLOUR = (
    "br, button, del, div, li, math, p, s, sup, tr, [class*=ine], [class*=ln], [data-line], [aria-hidden], [style]"
)
_TABLE_PARTS = frozenset({"tr", "tbody", "table"})
_WRAPPERS = _TABLE_PARTS | {"div", "figure", "span", "code", "td"}
_LINE_TAGS = frozenset({"div", "p", "li", "tr"})
_LINE = re.compile(r"(?:^|[\s_-])line(?:$|\s|[_-]?\d|-(?:content|text|wrapper))|[a-z]Line")
_GUTTER = re.compile(r"line[-_]?(?:no|num)|gutter|\bln[ts]?\b|blob-num", re.IGNORECASE)
_UNSELECTABLE = re.compile(r"user-select:\s*none|display:\s*none")
_CODE_NAME = re.compile(r"code|highlight|syntax|cm-", re.IGNORECASE)
_NUMBER_TOKEN = re.compile(r"number|literal|\bm[ifh]?\b")
_COPY = re.compile(r"copy|clipboard", re.IGNORECASE)
_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|brush: ?|(?:hljs|sourceCode|syntaxhighlighter) (?!lang))"
    r"([\w+#-]+)"
)
_TITLES = ("data-title", "data-filename", "data-file")
_NO_LANGUAGE = frozenset({"default", "en", "none", "nogutter", "plain", "plaintext"})


def normalize(tree: Tree) -> None:
    parts = {block: (block, part) for part in reversed(tree.select(_WITHOUT_PRE)) if (block := _block_of(part))}
    for block, part in parts.values():
        if _is_code(block, part):
            text = _source(block, is_preformatted=False).replace("\xa0", " ")
            replace(block, element("pre", {"data-language": _language([block, *children(block)[:1]])}, text))
    for pre in tree.find_all("pre"):
        if pre.parent is not None:  # Or it has gone, as another's line numbers.
            _clean(pre)


def _block_of(part: Element) -> Element | None:
    """The element that this line or line break would make a block of code."""
    if part.tag != "td":
        parent = part.parent
        return parent if isinstance(parent, Element) and (parent.tag == "code" or _is_line(part)) else None
    before = neighbour(part, backwards=True)
    is_numbered = isinstance(before, Element) and _GUTTER.search(attribute(before, "class")) and _is_gutter(before)
    return next((node for node in islice(ancestors(part), 3) if node.tag == "table"), None) if is_numbered else None


def _is_code(block: Element, part: Element) -> bool:
    """Whether a style sheet alone makes it a block of code."""
    around = list(islice(ancestors(block), _MOST_WRAPPERS))
    if (
        block.tag == "pre"
        or any(node.tag == "pre" for node in around)
        or first_match(block, "pre, p, h1, h2, h3, h4, img")
    ):
        return False
    if block.tag == "code":
        return part.tag == "div" or not (neighbour(block) or neighbour(block, backwards=True))
    is_named = _CODE_NAME.search(attribute(part, "class") + attribute(block, "class")) is not None
    return block.tag == "table" or (is_named and _are_lines(block) and not _are_line_numbers(block))


def _clean(pre: Element) -> None:
    wrappers, labels = _surroundings(pre)
    described = [*filter(None, [pre.find("code")]), pre, *(wrappers or islice(ancestors(pre), 1))]
    language = _language(described)
    for label in labels:
        language = _strip_label(label, language)
    title = next(filter(None, (node.attr(name) for node in described for name in _TITLES)), None)
    if title and not any(title in label.text for label in labels):
        pre.insert_before(element("p", {}, element("code", {}, title)))
    if first_match(pre, _MORE_THAN_COLOUR) or pre.text.lstrip()[:1].isdigit():
        attributes = {"data-language": language, "class": attribute(pre, "class")}
        pre.replace_with(element("pre", attributes, _source(pre, is_preformatted=True)))
    else:
        pre.attrs["data-language"] = language


def _surroundings(pre: Element) -> tuple[list[Element], list[Element]]:
    """The wrappers that hold only this block, and the small things beside it in them."""
    wrappers, labels, node = [], [], pre
    for parent in islice(ancestors(pre), _MOST_WRAPPERS):
        if parent.tag not in _WRAPPERS:
            break
        others = list(islice(chain(siblings(node, backwards=True), siblings(node)), _MOST_LABELS + 1))
        found = [other for other in others if isinstance(other, Element) and _is_label(other)]
        if len(others) > _MOST_LABELS or found != others:
            break
        if parent.tag in _TABLE_PARTS and not all(map(_is_numbering, found)):
            break
        wrappers.append(node := parent)
        labels += found
    return wrappers, labels


def _is_label(node: Element) -> bool:
    if first_match(node, "p, h1, h2, h3, h4, h5, h6, ul, ol"):
        return False
    return _is_numbering(node) or (len(node.text.strip()) <= _LONGEST_LABEL and not first_match(node, "pre"))


def _strip_label(label: Element, language: str) -> str:
    """Take out line numbers, buttons and the name of the language. Returns the language, which that may give."""
    if _is_numbering(label):
        label.decompose()
        return language
    for node in matches(label, "*"):
        if attribute(node, "role") == "tab":
            continue
        text, names = node.text.strip().lower(), attribute(node, "class")
        if "lang" in names and re.fullmatch(r"[\w+#-]+", text) and not children(node):
            language = language or text
            node.decompose()
        elif node.tag == "button" or text == language.lower() != "" or _is_copy_prompt(text, names):
            node.decompose()
    return language


def _is_copy_prompt(text: str, names: str) -> bool:
    return text in ("copy", "copy code") or (len(text.split()) < 5 and "." not in text and bool(_COPY.search(names)))


def _is_numbering(label: Element) -> bool:
    """Whether what stands beside a block of code is its line numbers, and not its output."""
    numbers = spaced_text(label).split()
    if label.tag == "pre" or not all(map(str.isdecimal, numbers)):
        return False
    if not numbers or any(map(_has_gutter_name, islice(label.iter_elements(include_self=True), _MOST_WRAPPERS))):
        return True
    return numbers[:2] == ["1", "2"] and _are_consecutive(numbers) and (label.tag == "td" or not label.find("pre"))


def _language(nodes: list[Element]) -> str:
    for node in nodes:
        get = node.attr
        stated = get("data-language") or get("data-lang") or get("language") or (node.tag == "pre" and get("lang"))
        for hint in (stated and f"lang-{stated[:_LONGEST_HINT]}", get("class")):
            if hint and (named := _LANGUAGE.search(hint, endpos=_LONGEST_HINT)):
                return "" if named[1] in _NO_LANGUAGE else named[1]
    return ""


def _are_line_numbers(node: Element) -> bool:
    text = spaced_text(node)
    return text.lstrip()[:1].isdigit() and _are_consecutive(text.split())


def _are_consecutive(numbers: list[str]) -> bool:
    if not all(number.isdecimal() and len(number) < 8 for number in numbers):
        return False
    return all(int(number) == int(numbers[0]) + place for place, number in enumerate(numbers))


def _has_gutter_name(node: Element) -> bool:
    is_apart = node.attr("aria-hidden") == "true" or _UNSELECTABLE.search(attribute(node, "style"))
    return bool(is_apart or _GUTTER.search(attribute(node, "class")))


def _is_gutter(node: Element) -> bool:
    return _has_gutter_name(node) and (not node.text.strip() or _are_line_numbers(node))


def _is_hidden(node: Element) -> bool:
    return "hidden" in node.attrs or "display:none" in attribute(node, "style").replace(" ", "")


def _is_line(node: Element) -> bool:
    return node.tag != "td" and ("data-line" in node.attrs or _LINE.search(attribute(node, "class")) is not None)


def _are_lines(parent: Element) -> bool:
    """Whether all that it holds is lines. Among tokens, `line` may name a kind of comment."""
    nodes = (node for node in parent if isinstance(node, Element) or node.text.strip())
    return all(isinstance(node, Element) and (node.tag == "br" or _is_line(node) or _is_gutter(node)) for node in nodes)


def _source(block: Element, is_preformatted: bool) -> str:
    lines: list[list[Element | str]] = [[]]
    for piece in _pieces(block, is_preformatted, 0):
        if piece is None:  # The edge of a line's element.
            lines += [[]] if lines[-1] else []
        elif not isinstance(piece, str):
            lines[-1].append(piece)
        else:
            first, *rest = piece.split("\n")
            lines[-1] += [first] if first else []
            lines += ([line] if line else [] for line in rest)
    return "\n".join("".join(map(_text, line)) for line in _without_numbers(lines))


def _text(piece: Element | str) -> str:
    return piece if isinstance(piece, str) else piece.text


def _pieces(parent: Element, is_preformatted: bool, depth: int) -> Iterator[Element | str | None]:
    """Text, None where a line must start, and the elements that hold only a number."""
    are_lines = _are_lines(parent)
    is_layout = parent.tag in ("table", "tbody", "tr", "ol") or (are_lines and not is_preformatted)
    for node in parent:
        if isinstance(node, Text):
            text = node.text
            yield "" if is_layout and text.isspace() and (node.next_sibling or node.previous_sibling) else text
        elif not isinstance(node, Element) or node.tag == "button" or _is_hidden(node):
            continue
        elif node.tag == "br":
            yield "\n"
        elif _is_gutter(node) and (node.tag == "td" or node.text.strip()):
            yield None
        elif node.tag in _LINE_TAGS or (are_lines and _is_line(node) and not _is_gutter(node)):
            yield None
            yield from _pieces(node, is_preformatted, depth + 1) if depth < _DEEPEST else [node.text]
            if not _ends_line(node, is_layout):
                yield "\n"
        elif node.tag in ("del", "math", "s"):
            yield attribute(node, "alttext") or f"~~{node.text}~~"
        elif node.text.strip().isdecimal() and "\n" not in node.text:
            yield node
        else:
            yield "^" if node.tag == "sup" else ""
            yield from _pieces(node, is_preformatted, depth + 1) if depth < _DEEPEST else [node.text]


def _ends_line(line: Element, is_layout: bool) -> bool:
    """Whether a line break is there already, at the end of this line's element or just after it."""
    after = line.next_sibling
    if tag_of(after) == "br" or (not is_layout and isinstance(after, Text) and after.text.startswith("\n")):
        return True
    last = last_child(line)
    while last is not None and tag_of(last) != "br" and tag_of(last) not in _LINE_TAGS:
        if isinstance(last, Text):
            return last.text.endswith("\n") and line.tag != "tr"
        last = last_child(last)
    return last is not None


def _without_numbers(lines: list[list[Element | str]]) -> list[list[Element | str]]:
    """Line numbers with no telling name: every line starts with the next one, and some run into a word."""
    filled = [line for line in lines if line]
    firsts = [line[0] for line in filled if not isinstance(line[0], str)]
    if len(firsts) != len(filled) or len(firsts) < 2 or _NUMBER_TOKEN.search(attribute(firsts[0], "class")):
        return lines
    runs_on = any(len(line) > 1 and _text(line[1])[:1].isalpha() for line in filled)
    return [line[1:] for line in lines] if runs_on and _are_consecutive([one.text.strip() for one in firsts]) else lines
