"""Signs that a control, and the requests that it makes, only read on through a list.

No list of verbs knows every action. So a button that the crawl presses unasked has to show that it is harmless.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

import orjson

from salticid.web import urls
from salticid.web.actions import addresses, api_calls, commands, vocabulary
from salticid.web.actions.commands import OBJECTS, word_set, words

_ONWARD, SHOWING = word_set(vocabulary.ONWARD), word_set(vocabulary.SHOWING)
_ONWARD_UNSPACED = re.compile("|".join(vocabulary.ONWARD_UNSPACED.split()))
_ENDS = word_set("first last page")
_ARROWS = re.compile(r"[\s|]*(?:[<>‹›«»←→⟨⟩❮❯◀▶◄►…]|\.\.)[\s|.<>‹›«»]*")
_PAGER_CODE = re.compile(r"pager(?![a-z])|paginat|paging|page\W(?:\d|next|last)|(?:load|show).?more|btnnext(?!\S)")

# The words of a parameter's name.
_COUNTERS = word_set("page paged pg pageno pagenum pagenumber pageindex pagina seite offset skip start from limit")
_CURSORS = word_set("cursor after before since last lastid max next continue continuation")
_SIZES = word_set("per size count length rows ppp v ver version ts timestamp nonce")
_NAMES = word_set("id ids uuid guid slug sku code")
_NUMBER = re.compile(r"\d+|(?=.*\d)[\da-f-]{8,}|[a-z]{1,4}[-_]\d+", re.IGNORECASE)
_CLOCK = re.compile(r"1\d{12}|0\.\d+")  # It is there to defeat caches.
_SHORTEST_ECHO = 4  # Letters.
_MOST_NESTED = 4

Pairs = list[tuple[str, str]]


def says_more(label: str) -> bool:
    """As "Load more comments", "Older" and "»" do, but not "Reserve more seats" or "Next: confirm"."""
    found = [word for word in words(label) if not word.isdigit()]
    if commands.effects(label):
        return False
    if not found:
        return bool(_ARROWS.fullmatch(label))
    if _ONWARD_UNSPACED.search(label.replace(" ", "")) or found[0] in _ONWARD or _ENDS.issuperset(found):
        return True
    return found[0] in SHOWING and not (_ONWARD | {"all"}).isdisjoint(found)


def is_pager_code(code: str) -> bool:
    """For a control's id, classes and handler."""
    return bool(_PAGER_CODE.search(code.lower()))


def is_named_after(url: str, label: str) -> bool:
    """Whether an address repeats a word of a label, as `/api/reserve` does "Reserve"."""
    address = addresses.parse(url)
    names = [*[one for one in address.segments if not one.isdigit()][-1:], *(value for _, value in address.pairs)]
    said = {*words(label), "".join(words(label))}
    return any(len(word) >= _SHORTEST_ECHO and word in said for word in words(" ".join(names)))


def is_position(key: str, value: str) -> bool:
    """Whether a parameter is a page number, an offset or a cursor."""
    name = set(words(key))
    is_counter = bool(name & _COUNTERS) and value.isdecimal() and not name & _NAMES
    return is_counter or (bool(name & _CURSORS or name >= {"page", "token"}) and bool(value) and value[0] != "/")


def names_item(key: str, value: str) -> bool:
    name = words(key)
    if not value or is_position(key, value) or not _SIZES.isdisjoint(name) or _CLOCK.fullmatch(value):
        return False
    return bool(_NUMBER.fullmatch(value)) or not _NAMES.isdisjoint(name[-1:])


class Call(NamedTuple):
    method: str
    url: str
    body: bytes = b""

    @property
    def arguments(self) -> Pairs:
        try:
            sent = list(_leaves("", orjson.loads(self.body), _MOST_NESTED))
        except ValueError:
            sent = parse_qsl(self.body.decode(errors="replace"))
        return [*addresses.query_pairs(self.url), *sent]

    @property
    def steps(self) -> Pairs:
        """Each segment of the path, under the name of the one before it."""
        segments = addresses.parse(self.url).segments
        return list(zip(["", *segments], segments, strict=False))

    @property
    def shape(self) -> tuple[object, ...]:
        """The same for all the pages of one list."""
        path = tuple("*" if _NUMBER.fullmatch(step) else step for _, step in self.steps)
        rest = {(key, "*" if _NUMBER.fullmatch(value) else value) for key, value in self.arguments}
        return self.method, urls.origin(self.url), path, frozenset(pair for pair in rest if not _is_aside(*pair))


def _is_aside(key: str, value: str) -> bool:
    return is_position(key, "0" if value == "*" else value) or bool(_CLOCK.fullmatch(value))


def _leaves(key: str, value: Any, depth: int) -> Iterator[tuple[str, str]]:
    if not isinstance(value, dict | list):
        yield key, "" if value is None else str(value)
    elif depth:
        for name, one in value.items() if isinstance(value, dict) else ((key, one) for one in value):
            yield from _leaves(name, one, depth - 1)


def doubt(call: Call, label: str, is_pager: bool, is_strict: bool) -> str | None:
    """Why a control's request may do more than read on, or None.

    `is_pager` says that the control looks like one. If `is_strict`, it is not enough that nothing speaks against it.
    """
    if api_calls.is_graphql_query(call.url, call.body):
        return None
    arguments, steps = call.arguments, call.steps
    is_echo = is_named_after(call.url, label)
    has_position = any(is_position(*pair) for pair in (*arguments, *steps[-1:]))
    items = [pair for pair in arguments if names_item(*pair)]
    items += [("id", step) for key, step in steps[:-1] if _NUMBER.fullmatch(step) and not is_position(key, step)]
    items += [("", step) for key, step in steps[-1:] if _NUMBER.fullmatch(step) and not is_position(key, step)]
    # A bare number, as in `/rows/2` or `?p=2`, may count pages too.
    counts = [pair for pair in items if _may_count(*pair, label, is_pager) and (is_pager or not is_echo)]
    if len(counts) < len(items):
        is_list = is_echo or not _ONWARD.isdisjoint(words(" ".join(step for _, step in steps[-1:])))
        is_its_list = (is_pager and is_list) or (has_position and (is_pager or not (is_strict or is_echo)))
        return None if is_its_list else "it names one item"
    is_numbered = any(key == "p" or (label.isdecimal() and len(key) <= 1) for key, _ in counts)
    if not is_strict or is_pager or ((has_position or is_numbered) and not is_echo):
        return None
    return "nothing shows that it only reads on"


def _may_count(key: str, value: str, label: str, is_pager: bool) -> bool:
    if not (_NAMES | OBJECTS).isdisjoint(words(key)):
        return False
    if label.isdecimal() and not is_pager:
        return value in (label, str(int(label) - 1))
    return is_pager or value in ("0", "1", "2")
