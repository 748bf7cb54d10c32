"""Addresses that a page keeps in scripts and attributes, read without running anything."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from salticid.web.tree import Tree

_LONGEST_CODE = 600
_STRING = r"""'[^'\n]*+'|"[^"\n]*+"|`[^`]*+`"""
_TERM = rf"(?:{_STRING}|[\w.$]++)"
_SUM = re.compile(rf"{_TERM}(?:\s*+\+\s*+{_TERM})*+")
_CALL = re.compile(r"(?<![\w$])([\w$]++)\s*+\(([^()]*+)\)")
_ADDRESS = re.compile(r"(?:https?://|\.{0,2}/(?![/*])|\?\w|[\w-]+\.(?:php|s?html?|aspx?|jsp|cgi|pl)\b)[^\s<>]*")
_HOLDS_ADDRESS = re.compile(r"data-(?:(?:ajax-|load-)?(?:href|url|uri|link)|.*(?:next|more|page|load-from).*)|hx-get")
_CHANGES_DATA = re.compile(r"confirm\(|\bpost\b|delete", re.IGNORECASE)


class Scripts:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._source: str | None = None
        self._functions: dict[str, tuple[list[str], str]] = {}

    def address_of(self, node: LexborNode) -> str | None:
        """Where a click on the element would go, if its markup says so."""
        found = node.attributes
        href = (found.get("href") or "").strip()
        codes = [found.get("onclick") or "", href[11:] if href.lower().startswith("javascript:") else ""]
        if found.get("data-method") or any(map(_CHANGES_DATA.search, codes)):
            return None
        for name, value in found.items():
            holds = _HOLDS_ADDRESS.fullmatch(name) or (name, node.tag) == ("value", "option")
            if holds and value and _ADDRESS.fullmatch(value):
                return value
        if node.tag == "option" and (menu := node.parent):
            codes = [re.sub(r"this\.(?:options\[[^]]*\]\.)?value", "chosen", menu.attributes.get("onchange") or "")]
        names = {"chosen": found.get("value") or ""}
        return next((address for code in codes for address in self._addresses(code[:_LONGEST_CODE], names)), None)

    def _addresses(self, code: str, names: dict[str, str]) -> Iterator[str]:
        yield from _sums(code, names)
        for function, arguments in _CALL.findall(code):
            parameters, body = self._function(function)
            values = [_value(argument.strip(), names) for argument in arguments.split(",")]
            if not _CHANGES_DATA.search(body):
                yield from _sums(body, {name: value for name, value in zip(parameters, values, strict=False) if value})

    def _function(self, name: str) -> tuple[list[str], str]:
        """The parameters of a function that the page defines, and the start of its body."""
        if self._source is None:
            self._source = "\n".join(script.text() for script in self._tree.css("script:not([src])"))
        if name not in self._functions:
            head = (
                rf"(?:function\s+{re.escape(name)}|\b{re.escape(name)}\s*[=:]\s*(?:function)?)\s*\(([^()]{{0,200}})\)"
            )
            found = re.search(head, self._source)
            body = self._source[found.end() : found.end() + _LONGEST_CODE].partition("function ")[0] if found else ""
            self._functions[name] = (re.findall(r"[\w$]+", found[1]) if found else [], body)
        return self._functions[name]


def _sums(code: str, names: dict[str, str]) -> Iterator[str]:
    """The URLs that the code spells out, or concatenates from strings and known variables."""
    for found in _SUM.finditer(code):
        values = [_value(term, names) for term in re.findall(_TERM, found[0])]
        if None not in values and _ADDRESS.fullmatch(total := "".join(filter(None, values))):
            yield total


def _value(term: str, names: dict[str, str]) -> str | None:
    if term.isdigit():
        return term
    if not re.fullmatch(_STRING, term):
        return "" if term.endswith("location.pathname") else names.get(term)
    text = re.sub(r"\$\{(\w+)\}", lambda name: names.get(name[1], name[0]), term[1:-1]).replace("\\/", "/")
    return None if "${" in text else text
