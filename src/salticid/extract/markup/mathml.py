"""Presentation MathML to TeX. Symbols stay Unicode, which MathJax and KaTeX both read."""

import re

from turbohtml import Element

from salticid.extract.nodes import (
    attribute,
    children,
)

_DEEPEST = 60
_FORMS = {
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    "msub": "{base}_{{{1}}}",
    "msup": "{base}^{{{1}}}",
    "msubsup": "{base}_{{{1}}}^{{{2}}}",
    "munder": r"\underset{{{1}}}{{{0}}}",
    "mover": r"\overset{{{1}}}{{{0}}}",
    "munderover": "{base}_{{{1}}}^{{{2}}}",
}
_ACCENTS = {"¯": "overline", "‾": "overline", "→": "vec", "\u20d7": "vec", "˙": "dot", "¨": "ddot"}
_ACCENTS |= dict.fromkeys(("ˆ", r"\wedge "), "hat") | dict.fromkeys(("˜", r"\sim "), "tilde")
_FONTS = {"bold": "mathbf", "double-struck": "mathbb", "script": "mathcal", "fraktur": "mathfrak"}
_OPERATORS = frozenset("arccos arcsin arctan cos cosh det exp gcd inf lim ln log max min sin sinh sup tan tanh".split())
_SIGNS = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {"\\": r"\backslash ", "^": r"\wedge ", "~": r"\sim ", "−": "-", "∑": r"\sum ", "∏": r"\prod ", "∫": r"\int "}
    | dict.fromkeys("\u2061\u2062\u2063\u2064", "")  # Invisible operators.
)
_ONE_SYMBOL = re.compile(r".|\d+|\\[a-zA-Z]+ ?")


def to_tex(node: Element, depth: int = 0) -> str:
    tag = node.tag
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if depth > _DEEPEST or not (elements := children(node)):
        return _token(node)
    parts = [to_tex(child, depth + 1) for child in elements]
    if tag in _FORMS:
        return _scripted(node, [*parts, "", ""])
    match tag:
        case "msqrt":
            return rf"\sqrt{{{''.join(parts)}}}"
        case "mfenced":
            opening, closing = (node.attr(*side) or "" for side in (("open", "("), ("close", ")")))
            return f"{opening.translate(_SIGNS)}{','.join(parts)}{closing.translate(_SIGNS)}"
        case "mtable":
            return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
        case "mtr" | "mlabeledtr":
            return " & ".join(parts)
        case "mmultiscripts":
            split = next((n for n, child in enumerate(elements) if child.tag == "mprescripts"), len(parts))
            return f"{{}}{_scripts(parts[split + 1 :])}{parts[0]}{_scripts(parts[1:split])}"
    return "".join(parts)


def _scripted(node: Element, parts: list[str]) -> str:
    tag, base = node.tag, parts[0]
    if tag == "mover" and parts[1] in _ACCENTS:
        return rf"\{_ACCENTS[parts[1]]}{{{base}}}"
    if tag == "mfrac" and attribute(node, "linethickness").rstrip("pxtem") == "0":
        return rf"{{{base} \atop {parts[1]}}}"
    if tag == "munder" and base.startswith("\\") and _ONE_SYMBOL.fullmatch(base):  # The limit of a sum.
        tag = "msub"
    return _FORMS[tag].format(*parts, base=base.strip() if _ONE_SYMBOL.fullmatch(base) else f"{{{base}}}")


def _scripts(parts: list[str]) -> str:
    return "".join(f"{'_^'[place % 2]}{{{part}}}" for place, part in enumerate(parts) if part)


def _token(node: Element) -> str:
    if node.tag == "mspace":
        return r"\,"
    text = node.text if node.tag == "mtext" else node.text.strip()
    tex = text.translate(_SIGNS)
    if node.tag in ("mtext", "ms"):
        return rf"\text{{{tex}}}"
    if text in _OPERATORS:
        return f"\\{text} "
    is_name = node.tag == "mi" and len(text) > 1
    font = _FONTS.get(attribute(node, "mathvariant"), "mathrm" if is_name else None)
    return rf"\{font}{{{tex}}}" if font else tex
