"""Refuse markup that would take an HTML parser quadratic time, before the parser sees it."""

import re
from collections import Counter

from salticid.errors import Refused

MOST_ATTRIBUTES = 2000

_CHUNK = 16 * 1024
_TAGS_ALWAYS_SCANNED = 50_000
_TAG = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<(script|style|textarea|title)\b.*?(?:</\1|\Z)"""
    rb"""|<(/?)([a-z][^\s/>]*+)((?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?+)*+)""",
    re.DOTALL,
)
_QUOTED = re.compile(rb""""[^"]*"|'[^']*'""")
# Elements that are empty, or that their next sibling closes.
_FLAT = frozenset(
    b"area base br col embed hr img input link meta param source track wbr frame html head body "
    b"p li dd dt td th tr tbody thead tfoot option optgroup rb rp rt colgroup a nobr form button".split()
)
# Of these, an end tag closes no enclosed element, and the parser reopens the unclosed ones in each paragraph.
_FORMATTING = frozenset(b"b big code em font i s small strike strong tt u".split())
_MOST_REOPENED = 500_000


def check(markup: bytes, limit: int) -> None:
    if _may_exceed(markup, limit):
        _scan(markup.lower(), limit)


def _may_exceed(markup: bytes, limit: int) -> bool:
    """A count at the speed of C, which clears nearly every real page."""
    tags = unclosed = 0
    for start in range(0, len(markup), _CHUNK):
        here = markup.count(b"<", start, start + _CHUNK)
        tags += here
        unclosed += here - 2 * markup.count(b"</", start, start + _CHUNK + 1)
        if unclosed > limit // 2 or (not here and start + _CHUNK < len(markup)):
            return True
    return tags > _TAGS_ALWAYS_SCANNED or limit < _CHUNK // 16


def _scan(markup: bytes, limit: int) -> None:
    stack: list[bytes] = []
    opened: Counter[bytes] = Counter()
    formatting: dict[bytes, dict[bytes, None]] = {name: {} for name in _FORMATTING}
    unclosed = reopened = 0
    for match in _TAG.finditer(markup):
        _, closing, name, attributes = match.groups()
        if name is None:
            continue
        if len(attributes) > 2 * MOST_ATTRIBUTES and _count(attributes) > MOST_ATTRIBUTES:
            raise Refused("too-nested", f"an element has more than {MOST_ATTRIBUTES:,} attributes")
        if name in _FORMATTING:
            # The parser keeps only a few that look alike, so only distinct ones pile up.
            distinct = formatting[name]
            unclosed -= len(distinct)
            if not closing:
                distinct[attributes] = None
            elif distinct:
                distinct.popitem()
            unclosed += len(distinct)
        elif not closing:
            reopened += unclosed if unclosed > len(_FORMATTING) else 0
            if name not in _FLAT and not (attributes.endswith(b"/") and (opened[b"svg"] or opened[b"math"])):
                stack.append(name)
                opened[name] += 1
        else:
            while opened[name]:
                opened[last := stack.pop()] -= 1
                if last == name:
                    break
        if len(stack) + unclosed > limit or reopened > _MOST_REOPENED:
            raise Refused("too-nested", f"elements are nested more than {limit:,} deep, or left open at length")


def _count(attributes: bytes) -> int:
    return len(_QUOTED.sub(b" ", attributes).replace(b"/", b" ").split())
