"""Whether a page says anything that no earlier page has said.

Numbers, dates, the words of the page's own URL and the text of its links do not count: a calendar, a filter and a
link farm can vary all of these for ever.
"""

import re
from collections.abc import Iterable
from urllib.parse import unquote_plus

from salticid.model.page import Page
from salticid.web import urls

_REMEMBERED = 25_000  # Pieces of text in each of two generations.
_WORD = re.compile(r"\w+")
_PLAIN_WORD = re.compile(r"[^\W\d]{1,15}|[^\x00-\x7f]+")  # Longer ones are mostly random tokens.
_DATE_WORDS = re.compile(
    r"(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|(?:jan|febr?)(?:uary)?|mar(?:ch)?|apr(?:il)?|may"
    r"|june?|july?|aug(?:ust)?|oct(?:ober)?|(?:sept?|nov|dec)(?:ember)?"
)
_SEARCHED = 20_000  # Characters.
_CAPTION = 12  # Words.


class Novelty:
    """For one host. Another host may be a mirror, and its pages are new all the same."""

    def __init__(self) -> None:
        self._recent: set[int] = set()
        self._older: set[int] = set()

    def __len__(self) -> int:
        return len(self._recent) + len(self._older)

    def is_new(self, page: Page, by_word: bool) -> bool:
        """Remembers the page. With `by_word`, a caption is new only if one of its words is, as in "Red, large"."""
        if page.markup is None:
            return self._first_time(page.body)
        pieces = page.visible_text.split("\0")
        keys = dict(zip(map(hash, pieces), pieces, strict=True))
        unseen = keys.keys() - self._recent - self._older
        self._remember(keys.keys())
        own_words = set(_WORD.findall(unquote_plus(urls.target(page.url)).replace("_", " ").casefold()))
        anchors = set(page.links.values())
        joined = "\0".join(anchors)[:_SEARCHED]  # For the text of a link that has markup within it.
        found = False
        for key in unseen:
            piece = " ".join(keys[key].split())
            if piece in anchors or piece in joined:
                continue
            words = [
                word for word in _WORD.findall(piece.casefold()) if word not in own_words and _says_something(word)
            ]
            for part in words if by_word and len(words) <= _CAPTION else [tuple(words)] if words else ():
                found |= self._first_time(part)
            if found and len(unseen) > 20:
                break  # Plainly new, so the closer look can stop.
        return found

    def _first_time(self, thing: object) -> bool:
        key = hash(("seen", thing))
        new = key not in self._recent and key not in self._older
        self._remember((key,))
        return new

    def _remember(self, keys: Iterable[int]) -> None:
        self._recent.update(keys)
        if len(self._recent) > _REMEMBERED:
            self._older, self._recent = self._recent, set()


def _says_something(word: str) -> bool:
    return bool(_PLAIN_WORD.fullmatch(word)) and not _DATE_WORDS.fullmatch(word)
