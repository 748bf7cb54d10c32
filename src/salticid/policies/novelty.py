"""Whether a page shows anything that no earlier page of its host has shown.

Numbers, dates, the words of the page's own URL and the text of its links do not count: a calendar, a filter and a
link farm can vary all of these for ever.
"""

import math
import re
from collections import Counter, OrderedDict
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote_plus

from salticid.extract.comparison import Noise
from salticid.extract.times import without_clock
from salticid.model.page import Page
from salticid.web import url_shapes, urls

_PER_GENERATION = 25_000  # Pieces of text. A host has two generations.
_IN_ALL = 200_000
_PER_HOST = 100  # What a host counts for beside its pieces, so that tiny sites do not pile up.
_WORD = re.compile(r"\w+")
_TERM = re.compile(r"[^\W\d_]+|\d{1,18}")
_PLAIN_WORD = re.compile(r"[^\W\d]{1,15}|[^\x00-\x7f]+")  # Longer ones are mostly random tokens.
_DATE_WORDS = re.compile(
    r"(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|(?:jan|febr?)(?:uary)?|mar(?:ch)?|apr(?:il)?|may"
    r"|june?|july?|aug(?:ust)?|oct(?:ober)?|(?:sept?|nov|dec)(?:ember)?"
)
_SEARCHED = 20_000  # Characters.
_CAPTION = 12  # Words.
_PLAINLY_NEW = 20  # Unseen pieces.


class _Seen:
    def __init__(self) -> None:
        self._recent: set[int] = set()
        self._older: set[int] = set()

    def __len__(self) -> int:
        return len(self._recent) + len(self._older) + _PER_HOST

    def add(self, keys: set[int]) -> set[int]:
        """Gives those that were not there."""
        unseen = keys - self._recent - self._older
        self._recent |= keys
        if len(self._recent) > _PER_GENERATION:
            self._older, self._recent = self._recent, set()
        return unseen


class Novelty:
    """Each host has its own memory: another may be a mirror, and its pages are new all the same."""

    def __init__(self) -> None:
        self._hosts: OrderedDict[str, _Seen] = OrderedDict()
        self._size = 0

    def is_new(self, page: Page, by_word: bool) -> bool:
        """Remembers the page. With `by_word`, a caption is new only if one of its words is, as in "Red, large"."""
        host = urls.host(page.url)
        self._size -= len(self._hosts.get(host, ()))
        seen = self._hosts.pop(host, None) or _Seen()
        pieces = {hash(piece): piece for piece in page.outline.distinct_texts()}
        unseen = [pieces[key] for key in seen.add(set(pieces))]
        new = False
        for gist in _gists(page, unseen, by_word):
            new |= bool(seen.add({hash(("gist", gist))}))
            if new and len(unseen) > _PLAINLY_NEW:
                break
        self._hosts[host] = seen
        self._size += len(seen)
        while self._size > _IN_ALL:
            self._size -= len(self._hosts.popitem(last=False)[1])
        return new


class Rarity(NamedTuple):
    """How many earlier pages had a page's rarest piece of text, and its rarest figures."""

    text: float
    figures: float


class Copies:
    """How many of a host's pages with no new words have had each piece of text. Here numbers count."""

    def __init__(self) -> None:
        self._counts = Counter[int]()

    def add(self, page: Page, noise: Noise) -> Rarity:
        own = set(_TERM.findall(unquote_plus(urls.target(page.url)).casefold()))
        near = {int(term) + step for term in own if term.isdecimal() for step in (-1, 0, 1)}
        anchors, host, figures, keys = set(page.links.values()), urls.host(page.url), set(), set()
        for piece in noise.masked(page.pieces):
            if not piece.is_address and piece.text not in anchors:
                terms = _TERM.findall(without_clock(piece.text, page.served_at).casefold())
                left = [term for term in terms if term not in own and not _DATE_WORDS.fullmatch(term)]
                left = [term for term in left if not (term.isdecimal() and int(term) in near)]
                keys.add(hash((host, *left)))
                if numbers := [term for term in left if term.isdecimal() and int(term)]:
                    figures.add(hash((host, *numbers)))
        if len(self._counts) > _IN_ALL:
            self._counts = Counter(dict(self._counts.most_common(_IN_ALL // 10)))
        rarity = Rarity(*(min(map(self._counts.__getitem__, some), default=math.inf) for some in (keys, figures)))
        self._counts.update(keys | figures)
        return rarity


def _gists(page: Page, pieces: Iterable[str], by_word: bool) -> Iterator[Hashable]:
    """What is left of the pieces, and of the page's images, without all that does not count."""
    if page.markup is None:
        yield page.body
    own_words = set(_WORD.findall(unquote_plus(urls.target(page.url)).replace("_", " ").casefold()))
    anchors = set(page.links.values())
    joined = "\0".join(anchors)[:_SEARCHED]  # For the text of a link that has markup within it.
    for piece in (" ".join(piece.split()) for piece in pieces):
        if piece not in anchors and piece not in joined:
            words = [
                word for word in _WORD.findall(piece.casefold()) if word not in own_words and _says_something(word)
            ]
            yield from words if by_word and len(words) <= _CAPTION else [tuple(words)] if words else ()
    if not url_shapes.has_date(page.url):
        yield from (source.partition("?")[0] for source in page.outline.images())


def _says_something(word: str) -> bool:
    return bool(_PLAIN_WORD.fullmatch(word)) and not _DATE_WORDS.fullmatch(word)
