"""Whether two URLs gave the same page."""

import re
from collections import OrderedDict
from collections.abc import Hashable
from typing import NamedTuple
from urllib.parse import unquote

import orjson
from isal import isal_zlib

from salticid.extract.comparison import Noise, Piece, differences, fingerprint, without_times
from salticid.extract.times import without_clock
from salticid.model.page import Page
from salticid.web import urls

# What looks like a random value: as that of a parameter, and as a segment of a path.
TOKEN = re.compile(r"=(?=[\w-]*[a-zA-Z]\d|[\w-]*\d[a-zA-Z]|\d{9})[\w-]{8,}$")
PATH_TOKEN = re.compile(r"(?<=/)(?=[a-zA-Z]*+\d)[a-zA-Z0-9]{16,}(?=/)")
_SHOWN_URL = re.compile(r"(?:https?:)?/\S*+")
_MOST_TIMES = 50  # Pages that differ in more pieces than this differ in more than how they tell the time.
_REMEMBERED = 16 << 20  # Bytes.


def looks_of(page: Page, noise: Noise) -> set[int]:
    """Two pages share one if their text is the same, apart from noise and from where each repeats its address."""
    looks = set()
    for pieces in (without_echo(page), without_echo(page, names_too=False), page.pieces):
        texts = [piece.text for piece in noise.masked(pieces) if not piece.is_address]
        looks |= {fingerprint(texts), fingerprint(without_clock(text, page.served_at) for text in texts)}
    return looks


def without_echo(page: Page, names_too: bool = True) -> list[Piece]:
    """With a mark wherever the text repeats the page's address, or its name, which may also be an ordinary word."""
    path = urls.path(page.url)
    echoes = {page.url, urls.target(page.url), path}
    echoes |= (
        {path.lstrip("/"), path.rstrip("/").rpartition("/")[2], page.url.rpartition("=")[2]} if names_too else set()
    )
    forms = sorted({form for echo in echoes for form in (echo, unquote(echo)) if form}, key=len, reverse=True)
    echo = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, forms))})(?!\w)")
    return [piece if piece.is_address else piece._replace(text=echo.sub("\1", piece.text)) for piece in page.pieces]


class Snapshot(NamedTuple):
    """A page, kept to be compared with others at its path. Its links lose what they only hand on from its URL."""

    url: str
    title: str
    served_at: float
    packed: bytes

    @classmethod
    def of(cls, page: Page) -> "Snapshot":
        address, _, query = PATH_TOKEN.sub("", page.url).partition("?")
        own, pieces = {"", *query.split("&")}, []
        for piece in page.pieces:
            if piece.is_address:
                path, _, pairs = PATH_TOKEN.sub("", piece.text).partition("?")
                kept = [pair for pair in pairs.split("&") if pair not in own and not TOKEN.search(pair)]
                pieces += [] if path == address else [piece._replace(text="&".join([path, *kept]))]
            elif not _SHOWN_URL.fullmatch(piece.text):
                pieces.append(piece)
        return cls(page.url, page.title, page.served_at, isal_zlib.compress(orjson.dumps(list(map(tuple, pieces)))))

    @property
    def pieces(self) -> list[Piece]:
        return list(map(Piece._make, orjson.loads(isal_zlib.decompress(self.packed))))

    def is_same(self, other: "Snapshot", noise: Noise) -> bool:
        """Whether they have the same text, images and links, in any order."""
        if self.packed == other.packed:
            return True
        ours, theirs = (sorted(noise.masked(one.pieces), key=lambda piece: piece.text) for one in (self, other))
        removed, added = differences(ours, theirs, Noise())
        could_be_times = len(removed) == len(added) <= _MOST_TIMES
        return could_be_times and not any(without_times(removed, added, (self.served_at, other.served_at)))


class RecentSnapshots:
    def __init__(self) -> None:
        self._snapshots: OrderedDict[int, Snapshot] = OrderedDict()
        self._size = 0

    def get(self, key: Hashable) -> Snapshot | None:
        return self._snapshots.get(hash(key))

    def put(self, key: Hashable, snapshot: Snapshot) -> None:
        self._size += len(snapshot.packed) - (len(old.packed) if (old := self.get(key)) else 0)
        self._snapshots[hash(key)] = snapshot
        self._snapshots.move_to_end(hash(key))
        while self._size > _REMEMBERED:
            self._size -= len(self._snapshots.popitem(last=False)[1].packed)
