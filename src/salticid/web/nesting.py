"""Refuse markup that would take an HTML parser quadratic time, before the parser sees it."""

import re
from collections import Counter

from salticid.errors import FetchError

MOST_ATTRIBUTES = 2000

_CHUNK = 16 * 1024
_SAMPLE = 256
_SMALL_LIMIT = 1000  # A lower limit on depth needs the exact scan, since the estimates are too coarse.
_LARGE_PAGE = 400_000  # Bytes. Below this, end tags that match nothing cannot cost much.
_TAG_NAME = re.compile(rb"<(/?[a-z][^\s/>]*)")
_TAG = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<(script|style|textarea|title)\b.*?(?:</\1|\Z)"""
    rb"""|<(/?)([a-z][^\s/>]*+)((?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?+)*+)""",
    re.DOTALL,
)
_QUOTED = re.compile(rb""""[^"]*"|'[^']*'""")
# Elements that are empty, or that their next sibling closes.
_NEVER_NESTED = frozenset(
    b"area base br col embed hr img input link meta param source track wbr frame html head body "
    b"p li dd dt td th tr tbody thead tfoot option optgroup rb rp rt colgroup a nobr form button".split()
)
# Of these, an end tag closes no enclosed element, and the parser reopens the unclosed ones in each paragraph.
_FORMATTING = frozenset(b"b big code em font i s small strike strong tt u".split())
_MOST_REOPENED = 500_000


def seems_deep(markup: bytes, limit: int) -> bool:
    """Whether the page is worth a `check`. It samples an eighth of the bytes, so it can run on every page."""
    if len(markup) < _CHUNK and limit >= _SMALL_LIMIT:
        return markup.count(b"<") > limit
    unclosed, most, count = 0, limit // 16, markup.count
    for start in range(0, len(markup), 8 * _SAMPLE):
        end = start + _SAMPLE
        unclosed += count(b"<", start, end) - 2 * count(b"</", start, end + 1) - 1
        if unclosed < 0:
            unclosed = 0
        elif unclosed > most:
            return True
    return _has_long_tag(markup) or limit < _SMALL_LIMIT


def check(markup: bytes, limit: int) -> None:
    """Raise `FetchError` if elements nest deeper than `limit`. Quick estimates spare most pages the scan."""
    suspect = limit < _SMALL_LIMIT or _has_long_tag(markup)
    if suspect or (_has_many_unclosed(markup, limit) and _has_many_unmatched(markup, limit)):
        _scan(markup.lower(), limit)


def _has_long_tag(markup: bytes) -> bool:
    return any(markup.find(b">", start, start + _CHUNK) < 0 for start in range(0, len(markup) - _CHUNK, _CHUNK))


def _has_many_unclosed(markup: bytes, limit: int) -> bool:
    if len(markup) > _LARGE_PAGE:
        return True
    unclosed = 0
    for start in range(0, len(markup), _CHUNK):
        unclosed += markup.count(b"<", start, start + _CHUNK) - 2 * markup.count(b"</", start, start + _CHUNK + 1)
        if unclosed > limit // 2:
            return True
    return False


def _has_many_unmatched(markup: bytes, limit: int) -> bool:
    """Like `_has_many_unclosed`, but an end tag counts only against start tags of its own name."""
    unmatched: Counter[bytes] = Counter()
    for start in range(0, len(markup), _CHUNK):
        tags = Counter(_TAG_NAME.findall(markup[start : start + _CHUNK].lower()))
        unmatched.update(
            {name: count for name, count in tags.items() if name[:1] != b"/" and name not in _NEVER_NESTED}
        )
        unmatched -= Counter({name[1:]: count for name, count in tags.items() if name[:1] == b"/"})
        if unmatched.total() > limit // 4:
            return True
    return False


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
            raise FetchError("too-nested", f"an element has more than {MOST_ATTRIBUTES:,} attributes")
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
            if name not in _NEVER_NESTED and not (attributes.endswith(b"/") and (opened[b"svg"] or opened[b"math"])):
                stack.append(name)
                opened[name] += 1
        else:
            while opened[name]:
                opened[last := stack.pop()] -= 1
                if last == name:
                    break
        if len(stack) + unclosed > limit or reopened > _MOST_REOPENED:
            raise FetchError("too-nested", f"elements are nested more than {limit:,} deep, or left open at length")


def _count(attributes: bytes) -> int:
    return len(_QUOTED.sub(b" ", attributes).replace(b"/", b" ").split())
