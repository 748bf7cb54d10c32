"""Each formula becomes one `<math>`, with its TeX in `alttext`, in place of all its renderings."""

import re
import unicodedata
from itertools import chain

from turbohtml import Element, Node

from salticid.extract.markup import mathml
from salticid.extract.nodes import (
    Tree,
    ancestors,
    attribute,
    element,
    first_match,
    neighbour,
    replace,
    siblings,
)

_MOST_WRAPPERS = 4
_RENDERER = re.compile(r"katex|mathjax|mjx|mwe-math", re.IGNORECASE)
_SCRIPT = re.compile("mathjax|katex", re.IGNORECASE)
_DISPLAY = re.compile(r"display|block", re.IGNORECASE)
_FORMULA_CLASSES = frozenset({"math", "latex", "tex"})
_GLYPH = re.compile(r'(?:data-c="|mjx-c)([0-9A-F]{2,5})\b')
_FORMULA_NAME = re.compile(r"(?<![a-z])(?:math|latex|tex)(?![a-z])", re.IGNORECASE)
_STYLED = re.compile(r"\{\\(?:display|text)style\s(.*)\}", re.DOTALL)  # Wikipedia wraps every formula so.
_DELIMITED = re.compile(r"\\\((.*)\\\)|\\\[(.*)\\\]|\$\$(.*)\$\$|\$(.*)\$", re.DOTALL)


def is_expected(tree: Tree) -> bool:
    """Whether the page loads a script that draws the TeX in its text."""
    return any(_SCRIPT.search(attribute(script, "src")) for script in tree.find_all("script"))


def normalize(tree: Tree) -> None:
    for script in tree.find_all("script"):
        if (kind := attribute(script, "type")).startswith("math/tex"):  # MathJax 2 draws just before its source.
            while (before := neighbour(script, backwards=True)) and _is_rendering(before):
                before.decompose()
            _replace(script, script.text, "display" in kind)
    for math in tree.find_all("math"):
        source = first_match(math, 'annotation[encoding*="tex" i]')
        tex = source.text if source else attribute(math, "alttext") or mathml.to_tex(math)
        _replace(_with_renderings(math), tex, attribute(math, "display") == "block")
    for container in tree.find_all("mjx-container"):
        if not first_match(container, "math"):  # MathJax 3 and later, with nothing for screen readers.
            source = first_match(container, "[data-latex]")
            symbols = "".join(chr(int(code, 16)) for code in _GLYPH.findall(container.html)) or container.text
            tex = attribute(source, "data-latex") if source else unicodedata.normalize("NFKC", symbols)
            _replace(container, tex, attribute(container, "display") == "true")
    for image in tree.find_all("img"):
        if (tex := attribute(image, "alt")) and _is_formula(image, tex):
            _replace(image, tex, _DISPLAY.search(attribute(image, "class")) is not None)


def _is_rendering(node: Node) -> bool:
    if not isinstance(node, Element) or node.tag == "math":
        return False
    return _RENDERER.search(f"{node.tag} {attribute(node, 'class')}") is not None


def _with_renderings(math: Element) -> Element:
    """The outermost wrapper in which all else only draws the formula again, for the eye."""
    node = math
    for _, parent in zip(range(_MOST_WRAPPERS), ancestors(math), strict=False):
        if parent.tag != "span" and not _is_rendering(parent):
            break
        for other in chain(siblings(node), siblings(node, backwards=True)):
            if attribute(other, "aria-hidden") != "true":
                return node
        node = parent
    return node


def _is_formula(image: Element, alternative: str) -> bool:
    if not _FORMULA_CLASSES.isdisjoint(attribute(image, "class").split()) or _STYLED.fullmatch(alternative):
        return True
    if "\\" not in alternative and "^" not in alternative:
        return False
    names = (attribute(node, "class") for node, _ in zip(ancestors(image), range(2), strict=False))
    return _FORMULA_NAME.search(" ".join([attribute(image, "src"), *names])) is not None


def _replace(node: Element, tex: str, is_display: bool) -> None:
    tex = tex.strip()
    if wrapped := _STYLED.fullmatch(tex) or _DELIMITED.fullmatch(tex):
        tex = wrapped[wrapped.lastindex or 1]
    replace(node, element("math", {"alttext": tex, "display": "block" if is_display else "inline"}))
