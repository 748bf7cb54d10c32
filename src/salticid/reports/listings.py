"""Tells a listing, such as a page of a tag or a month, whose text is all on the pages that it links to."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from salticid.extract import dates
from salticid.policies.views import MARKDOWN_LINK, Lookup, PageText, words

_LONGEST_LABEL = 4  # Words, as in "Continue reading" or "Posted in".
_LONGEST_BYLINE = 12
_NEARBY = 3  # Links on each side of a text, among which its own page must be.


class Listing(NamedTuple):
    """Of two pages that hold each other's text, the one that compares as greater is the listing."""

    size: int
    headings: int  # The entries that have one.
    entries: frozenset[str]


class _Piece(NamedTuple):
    text: str
    url: str | None  # If it is a link.
    is_heading: bool


def listing_of(page: PageText, stored: Lookup, shown_at: Callable[[str], str]) -> Listing | None:
    """None if the page says anything of its own, apart from its heading and short labels.

    `shown_at` gives all the visible text of a page, where a byline that the listing repeats may be.
    """
    pieces = list(_pieces(page))
    links = [(index, piece.url) for index, piece in enumerate(pieces) if piece.url and piece.url in page.links]
    entries: dict[str, bool] = {}
    if not links:
        return None
    for index, piece in sorted(enumerate(pieces), key=lambda item: -len(item[1].text)):  # Most pages fail at once.
        found = words(piece.text)
        nearest = sorted(links, key=lambda link: abs(link[0] - index + 0.5))[: 2 * _NEARBY]
        candidates = [piece.url] if piece.url else list(dict.fromkeys(url for _, url in nearest))
        if holder := next(filter(None, (_holder(piece, stored(url)) for url in candidates)), None):
            if piece.url or len(found) > _LONGEST_LABEL:
                entries[holder] = entries.get(holder, False) or piece.is_heading
        elif piece.url and piece.url not in page.links:
            continue  # It leads to a part of the page itself.
        elif piece.url and not stored(piece.url):
            return None  # What it lists is not here.
        elif not _is_label(piece) and not _is_byline(piece, candidates, shown_at):
            return None
    if any((entry := stored(url)) and entry.markdown == page.markdown for url in entries):
        return None  # Duplicates are told apart elsewhere.
    return Listing(len(entries), sum(entries.values()), frozenset(entries)) if entries else None


def _pieces(page: PageText) -> Iterator[_Piece]:
    for number, line in enumerate(page.markdown.splitlines()):
        is_heading = line.startswith("#")
        if number == 0 and is_heading and not MARKDOWN_LINK.search(line):
            continue
        parts = MARKDOWN_LINK.split(line.lstrip("0123456789").removeprefix(". ") if ". " in line[:5] else line)
        for start in range(0, len(parts), 3):
            yield from (_Piece(cell, None, is_heading) for cell in parts[start].split(" | ") if words(cell))
            if parts[start + 1 :]:
                yield _Piece(parts[start + 1], parts[start + 2].partition("#")[0], is_heading)


def _holder(piece: _Piece, page: PageText | None) -> str | None:
    """The page's URL if it has the text. An excerpt may end within a word, and a link add a label to the headline."""
    if not page:
        return None
    text, headline = " ".join(words(piece.text)), " ".join(words(page.headline))
    if piece.url and headline and headline in text and len(text.replace(headline, "").split()) <= _LONGEST_LABEL:
        return page.url
    whole = " ".join(words(page.headline + " " + MARKDOWN_LINK.sub(r"\1", page.markdown)))
    return page.url if text and f" {text}{' ' * text[-1].isdecimal()}" in f" {whole} " else None


def _is_label(piece: _Piece) -> bool:
    """A few words with no figure, or a link to a stored page, as a pager's."""
    is_short = len(words(piece.text)) <= _LONGEST_LABEL and len(piece.text.encode()) <= _LONGEST_LABEL * 10
    return is_short and (bool(piece.url) or not any(map(str.isdigit, piece.text)))


def _is_byline(piece: _Piece, candidates: list[str], shown_at: Callable[[str], str]) -> bool:
    found = set(words(piece.text))
    if len(found) > _LONGEST_BYLINE:
        return False
    is_date = len(found) <= _LONGEST_LABEL + 1 and dates.tells_time(piece.text)
    return is_date or any(found <= set(words(shown_at(url))) for url in candidates)
