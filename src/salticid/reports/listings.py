"""Tells a listing, such as a page of a tag or a month, whose text is all on the pages that it links to."""

from collections.abc import Callable, Iterator
from functools import lru_cache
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
        if piece.url and piece.url not in page.links:
            continue  # It leads to a part of the page itself.
        nearest = (url for _, url in sorted(links, key=lambda link: abs(link[0] - index + 0.5))[: 2 * _NEARBY])
        linked = list(filter(None, map(stored, [piece.url] if piece.url else dict.fromkeys(nearest))))
        if piece.url and not linked:
            return None  # What it lists is not here.
        # One with the same headline is a copy, or another part of the same thing.
        holder = next((one for one in linked if one.headline != page.headline and _holds(one, piece)), None)
        if holder and (piece.url or len(words(piece.text)) > _LONGEST_LABEL):
            entries[holder.url] = entries.get(holder.url, False) or piece.is_heading
        elif not holder and not _is_label(piece) and not _is_byline(piece, [one.url for one in linked], shown_at):
            return None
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


def _holds(page: PageText, piece: _Piece) -> bool:
    """An excerpt may end within a word, and a link may add a label to the headline."""
    text, headline = " ".join(words(piece.text)), " ".join(words(page.headline))
    if piece.url and headline and headline in text and len(text.replace(headline, "").split()) <= _LONGEST_LABEL:
        return True
    return bool(text) and f" {text}{' ' * text[-1].isdecimal()}" in f" {headline} {_plain(page.markdown)} "


@lru_cache(maxsize=100)
def _plain(markdown: str) -> str:
    return " ".join(words(MARKDOWN_LINK.sub(r"\1", markdown)))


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
