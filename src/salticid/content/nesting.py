"""Bounds how deep a page nests, because HTML parsing takes time in the square of the depth."""

import re
from collections import Counter

MAX_DEPTH = 512  # As in browsers.
HARMLESS_TAG_COUNT = 20_000  # However they nest, this many tags parse in about a second.
NEVER_NESTED = frozenset(
    {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr"}
    | {"dd", "dt", "li", "option", "p", "tbody", "td", "th", "thead", "tr"}  # Their end tags are optional.
)

_TAG = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|(?P<raw>script|style|textarea)\b.*?(?:</(?P=raw)|\Z)"
    r"|(?P<start>[a-z][\w:-]*+)|/(?P<end>[a-z][\w:-]*+)\s*+>)",
    re.IGNORECASE | re.DOTALL,
)


def flattened(html: str) -> str:
    """The same page, in which elements deeper than `MAX_DEPTH` follow each other instead of nesting."""
    if html.count("<") <= HARMLESS_TAG_COUNT:
        return html
    stack: list[str] = []
    open_count: Counter[str] = Counter()
    deepest = ""  # The one element past the limit that the parser has open.

    def rewrite(tag: re.Match[str]) -> str:
        nonlocal deepest
        start, end = (tag["start"] or "").lower(), (tag["end"] or "").lower()
        closing = f"</{deepest}>" if deepest else ""
        if start and start not in NEVER_NESTED:
            stack.append(start)
            open_count[start] += 1
            if len(stack) > MAX_DEPTH:
                deepest = start
                return closing + tag[0]
        elif open_count[end]:
            while (name := stack.pop()) != end:
                open_count[name] -= 1
            open_count[end] -= 1
            deepest = ""
            return closing if len(stack) >= MAX_DEPTH else closing + tag[0]
        return tag[0]

    return _TAG.sub(rewrite, html)
