"""Each formula becomes one `<math>`, with its TeX in `alttext`, in place of all its renderings."""

import re
import unicodedata
from itertools import chain

from selectolax.lexbor import LexborHTMLParser, LexborNode

from salticid.extract.markup import mathml
from salticid.extract.nodes import ancestors, attribute, element, neighbour, siblings

_MOST_WRAPPERS = 4
_RENDERER = re.compile(r"katex|mathjax|mjx|mwe-math", re.IGNORECASE)
_SCRIPT = re.compile("mathjax|katex", re.IGNORECASE)
_DISPLAY = re.compile(r"display|block", re.IGNORECASE)
_FORMULA_CLASSES = frozenset({"math", "latex", "tex"})
_GLYPH = re.compile(r'(?:data-c="|mjx-c)([0-9A-F]{2,5})\b')
_FORMULA_NAME = re.compile(r"(?<![a-z])(?:math|latex|tex)(?![a-z])", re.IGNORECASE)
_STYLED = re.compile(r"\{\\(?:display|text)style\s(.*)\}", re.DOTALL)  # Wikipedia wraps every formula so.
_DELIMITED = re.compile(r"\\\((.*)\\\)|\\\[(.*)\\\]|\$\$(.*)\$\$|\$(.*)\$", re.DOTALL)


def is_expected(tree: LexborHTMLParser) -> bool:
    """Whether the page loads a script that draws the TeX in its text."""
    return any(_SCRIPT.search(attribute(script, "src")) for script in tree.tags("script"))


def normalize(tree: LexborHTMLParser) -> None:
    for script in tree.tags("script"):
        if (kind := attribute(script, "type")).startswith("math/tex"):  # MathJax 2 draws just before its source.
            while (before := neighbour(script, backwards=True)) and _is_rendering(before):
                before.decompose()
            _replace(tree, script, script.text(), "display" in kind)
    for math in tree.tags("math"):
        source = math.css_first('annotation[encoding*="tex" i]')
        tex = source.text() if source else attribute(math, "alttext") or mathml.to_tex(math)
        _replace(tree, _with_renderings(math), tex, attribute(math, "display") == "block")
    for container in tree.tags("mjx-container"):
        if not container.css_first("math"):  # MathJax 3 and later, with nothing for screen readers.
            source = container.css_first("[data-latex]")
            symbols = "".join(chr(int(code, 16)) for code in _GLYPH.findall(container.html or "")) or container.text()
            tex = attribute(source, "data-latex") if source else unicodedata.normalize("NFKC", symbols)
            _replace(tree, container, tex, attribute(container, "display") == "true")
    for image in tree.tags("img"):
        if (tex := attribute(image, "alt")) and _is_formula(image, tex):
            _replace(tree, image, tex, _DISPLAY.search(attribute(image, "class")) is not None)


def _is_rendering(node: LexborNode) -> bool:
    if not node.is_element_node or node.tag == "math":
        return False
    return _RENDERER.search(f"{node.tag} {attribute(node, 'class')}") is not None


def _with_renderings(math: LexborNode) -> LexborNode:
    """The outermost wrapper in which all else only draws the formula again, for the eye."""
    node = math
    for _, parent in zip(range(_MOST_WRAPPERS), ancestors(math), strict=False):
        if parent.tag != "span" and not _is_rendering(parent):
            break
        for other in chain(siblings(node), siblings(node, backwards=True)):
            if not (other.is_element_node and attribute(other, "aria-hidden") == "true"):
                return node
        node = parent
    return node


def _is_formula(image: LexborNode, alternative: str) -> bool:
    if not _FORMULA_CLASSES.isdisjoint(attribute(image, "class").split()) or _STYLED.fullmatch(alternative):
        return True
    if "\\" not in alternative and "^" not in alternative:
        return False
    names = (attribute(node, "class") for node, _ in zip(ancestors(image), range(2), strict=False))
    return _FORMULA_NAME.search(" ".join([attribute(image, "src"), *names])) is not None


def _replace(tree: LexborHTMLParser, node: LexborNode, tex: str, is_display: bool) -> None:
    tex = tex.strip()
    if wrapped := _STYLED.fullmatch(tex) or _DELIMITED.fullmatch(tex):
        tex = wrapped[wrapped.lastindex or 1]
    node.replace_with(element(tree, "math", {"alttext": tex, "display": "block" if is_display else "inline"}))
