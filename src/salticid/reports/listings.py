"""Tells a listing, such as a page of a tag or a month, whose text is all on the pages that it links to."""

import re
from collections import Counter, deque
from collections.abc import Callable, Iterator, Set
from functools import lru_cache
from typing import NamedTuple

from salticid.extract import dates
from salticid.policies.views import MARKDOWN_LINK, Lookup, PageText, words
from salticid.web import urls

_LONGEST_LABEL = 4  # Words, as in "Continue reading" or "Posted in".
_LONGEST_HEADING = 7
_LONGEST_BYLINE = 12
_LONGEST_LEAD = 2000  # Characters up to the end of the first link.
_NEARBY = 3  # Links before a text that may lead to its page. So may the next.
_HEADING = re.compile(r"#[^\n\[]*+(?:\n|$)")
_BREAK = re.compile(r"\n(?:\s*\d+\. )?| \| ")


class Listing(NamedTuple):
    """Of two pages that hold each other's text, the one that compares as greater is the listing."""

    size: int
    headings: int  # The entries that have one.
    entries: frozenset[str]


class _Piece(NamedTuple):
    text: str
    is_link: bool
    urls: list[str]  # Of the pages that may hold it, likeliest first.
    is_heading: bool = False


def may_be_listing(url: str, markdown: str) -> bool:
    """Whether it starts as one, with no sentence before a link to its own host. Most pages fail this quick test."""
    for piece in _pieces(url, markdown[:_LONGEST_LEAD]):
        if piece.is_link:
            return piece.urls[0].startswith(urls.origin(url) + "/")
        if len(words(piece.text)) > _LONGEST_BYLINE:
            break
    return False


def listing_of(page: PageText, stored: Lookup, words_at: Callable[[str], Set[str]]) -> Listing | None:
    """None if the page says anything of its own, apart from a short heading and labels that every entry has.

    `words_at` gives all the words that a page shows, since a byline may be outside its main text.
    """
    entries: dict[str, bool] = {}
    others: list[tuple[_Piece, list[PageText]]] = []
    for piece in _pieces(page.url, page.markdown) if may_be_listing(page.url, page.markdown) else ():
        linked = list(filter(None, map(stored, piece.urls)))
        # One with the same headline is a copy, or another part of the same thing.
        if holder := next((one for one in linked if one.headline != page.headline and _holds(one, piece)), None):
            entries[holder.url] = entries.get(holder.url, False) or piece.is_heading
        elif len(set(words(piece.text))) > _LONGEST_BYLINE or (piece.is_link and not (linked and _is_pager(piece))):
            return None
        elif not piece.is_link:
            others.append((piece, linked))
    if not entries:
        return None
    labels = Counter[str]()
    for piece, linked in others:  # These come last, since each may take the parsing of several pages.
        if not _is_byline(piece, linked, words_at):
            if not _is_short(piece.text):
                return None
            labels[" ".join(words(piece.text))] += 1
    if any(count < max(2, len(entries)) and len(label) > 1 for label, count in labels.items()):
        return None
    return Listing(len(entries), sum(entries.values()), frozenset(entries))


def _pieces(own: str, markdown: str) -> Iterator[_Piece]:
    """Its links, and the lines and cells between them."""
    before = deque[str](maxlen=_NEARBY)
    heading = _HEADING.match(markdown)
    start = heading.end() - 1 if heading and len(words(heading[0])) <= _LONGEST_HEADING else 0
    while True:
        link = MARKDOWN_LINK.search(markdown, start)
        url = link[2].partition("#")[0] if link else own
        near = [one for one in dict.fromkeys([*before, url]) if one != own]
        between = _BREAK.split(markdown[start : link.start() if link else None])
        yield from (_Piece(text, False, near) for text in between if words(text))
        if not link:
            return
        if url != own:
            yield _Piece(link[1], True, [url], between[-1].startswith("#"))
            before.appendleft(url)
        start = link.end()


def _holds(page: PageText, piece: _Piece) -> bool:
    """An excerpt may end within a word, and a link may add a label to the headline."""
    found = words(piece.text)
    text, headline = " ".join(found), " ".join(words(page.headline))
    if piece.is_link and headline and headline in text and len(text.replace(headline, "").split()) <= _LONGEST_LABEL:
        return True
    if not found or (_is_short(piece.text) and not (piece.is_link and text in headline)):
        return False  # A word or two may be on any page.
    if f" {piece.text}\n" in page.markdown:  # As a heading is that a table of contents names.
        return True
    if not all(word in headline or word in _folded(page.markdown) for word in found):  # Far quicker than what follows.
        return False
    return f" {text}{' ' * text[-1].isdecimal()}" in f" {headline} {_plain(page.markdown)} "


_folded = lru_cache(maxsize=10)(str.casefold)


@lru_cache(maxsize=20)
def _plain(markdown: str) -> str:
    return " ".join(words(MARKDOWN_LINK.sub(r"\1", markdown)))


def _is_short(text: str) -> bool:
    return len(text.encode()) <= 10 * _LONGEST_LABEL and len(words(text)) <= _LONGEST_LABEL


def _is_pager(link: _Piece) -> bool:
    return not words(link.text) or _is_short(link.text) or link.text.startswith("![")


def _is_byline(piece: _Piece, linked: list[PageText], words_at: Callable[[str], Set[str]]) -> bool:
    """Or the date of one of the pages."""
    found = set(words(piece.text))
    if any(found <= words_at(page.url) for page in linked):
        return True
    day = len(found) <= _LONGEST_LABEL + 2 and dates.iso_date(piece.text)
    return any(day and page.date and day[:10] == page.date[:10] for page in linked)
