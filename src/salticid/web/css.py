"""The addresses in a style sheet."""

import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

_STRING = r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
_TOKEN = re.compile(
    rf"""(?=[/\\"'@ui()])(?:/\*.*?(?:\*/|\Z)|\\.|@namespace[^;{{]*+|(?P<sheet>@import\s*+)?"""
    rf"""(?:(?P<call>url\(\s*+(?P<address>{_STRING}|(?:[^\s"'()\\]|\\[0-9a-f]{{1,6}}\s?|\\.)*+)\s*+\))"""
    rf"""|(?P<string>{_STRING}))|(?P<open>(?:image-set)?\()|(?P<close>\)))""",
    re.IGNORECASE | re.DOTALL,
)
_LESS_THAN = re.compile(rf"(?P<text>{_STRING}|/\*.*?(?:\*/|\Z)|\\.)|(?P<hider><!--)|<(?![\s=])", re.DOTALL)
_ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,6})\s?|\n|(.))")


class Address(NamedTuple):
    reference: str  # Without quotes and escapes.
    span: tuple[int, int]  # Of the `url()` or the bare string.
    is_import: bool


def addresses(css: str) -> Iterator[Address]:
    calls: list[str] = []  # The functions that are open. In `image-set`, a bare string is an address.
    for token in _TOKEN.finditer(css):
        if token["call"]:
            yield Address(_unquoted(token["address"]), token.span("call"), bool(token["sheet"]))
        elif token["string"] and (token["sheet"] or calls[-1:] == ["image-set("]):
            yield Address(_unquoted(token["string"]), token.span("string"), bool(token["sheet"]))
        elif token["open"]:
            calls.append(token["open"].lower())
        elif token["close"] and calls:
            calls.pop()


def without_hidden_letters(css: str) -> str:
    """The same sheet with no letter written as an escape, which could hide the word `url`."""

    def plain(escape: re.Match[str]) -> str:
        meant = _unescape(escape)
        return meant if meant.isascii() and meant.isalpha() else escape[0]

    return _ESCAPE.sub(plain, css)


def without_tags(css: str) -> str:
    """The same sheet with a space or `=` after each `<`, so that no HTML parser finds a tag in it."""

    def harmless(token: re.Match[str]) -> str:
        if token["text"]:
            return re.sub(r"\\?<|(\\.)", lambda mark: mark[1] or "\\3c ", token["text"])
        return " " if token["hider"] else "< "  # The latter compares, as in `(30em<width)`.

    return _LESS_THAN.sub(harmless, css)


def _unquoted(written: str) -> str:
    bare = written[1:].removesuffix(written[0]) if written.startswith(('"', "'")) else written
    return _ESCAPE.sub(_unescape, bare)


def _unescape(escape: re.Match[str]) -> str:
    if not escape[1]:
        return escape[2] or ""
    code = int(escape[1], 16)
    return chr(code) if 0 < code <= sys.maxunicode and not 0xD800 <= code <= 0xDFFF else "\ufffd"
