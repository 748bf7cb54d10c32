"""Measures each unit of a page, for the classifier. No measure depends on a language, or on a class name."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from salticid.extract.genre import Genre
from salticid.extract.layout import LABEL_SIZE, LABEL_WEIGHT, Box, Layout
from salticid.extract.regions import Division, Landmark

Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Rows = list[NDArray[Any]]

_SAMPLE = 200  # Characters of each unit. Counts of them fit in a byte.
_STOPS, _COMMAS, _COLONS = ".!?。！？।؟…", ",;،、，；", ":："
_KINDS = 7
_TAGS = {tag: number for number, tag in enumerate("h1 h2 h3 h4 h5 h6 p pre blockquote table dl ol ul figure".split())}
_LEVELS = 3  # Of regions around a unit.
_LANDMARKS = np.array([landmark.value for landmark in Landmark])[:, None]


def _kind(character: str) -> int:
    """Stop, comma, colon, digit, capital, currency or separator, and otherwise 7."""
    category = unicodedata.category(character)
    tests = (_STOPS, _COMMAS, _COLONS)
    signs = (category == "Nd", category == "Lu", category == "Sc", character in "|•·»›/©")
    return next((kind for kind, fits in enumerate((*(character in test for test in tests), *signs)) if fits), _KINDS)


_KIND_OF = np.full(0x10000, _KINDS, np.uint8)
for _character in (*map(chr, range(1, 0x500)), *_STOPS, *_COMMAS, *_COLONS, *"•›€₹₽￥"):
    _KIND_OF[ord(_character)] = _kind(_character)
_TALLIES = np.uint64(1) << (np.uint64(8) * _KIND_OF)  # Their sum has a count in each byte.


class Hints(NamedTuple):
    """What the page says of itself."""

    heading: Box | None
    genre: Genre
    description: str
    url: str


class Measures:
    def __init__(self, layout: Layout, division: Division, hints: Hints) -> None:
        units, regions = division.units, division.regions
        self._hints, self._units = hints, units
        starts = [unit.start for unit in units]
        self.starts: Integers = np.array(starts)
        self.passages = np.array([*starts[1:], len(layout.passages)]) - self.starts
        self.counts = np.add.reduceat(np.fromiter(layout.counts, float).reshape(-1, 5), self.starts).T
        self.size, self.linked, self.in_controls = size, linked, in_controls = self.counts[:3]
        unlinked = np.maximum(size - linked - in_controls, 0)
        self.prose = unlinked - (1 - LABEL_WEIGHT) * np.minimum(unlinked, LABEL_SIZE * self.passages)
        self._layout = layout
        self.tags = np.array([_TAGS.get(unit.tag, len(_TAGS) + bool(unit.tag)) for unit in units])
        self.is_heading, self.is_flow = self.tags < _TAGS["p"], self.tags < len(_TAGS)
        self.is_technical = np.array([unit.tag in ("pre", "table", "dl") for unit in units])
        self.landmarks: Integers = np.array([unit.landmarks for unit in units])

        table = np.array([(region.parent, region.depth, region.path, region.start, region.end) for region in regions])
        self.parents, self._depths, self._paths, self.first, self.last = table.T
        self.around = [np.array([unit.region for unit in units])]  # Each unit's region, its parent and so on.
        while len(self.around) < _LEVELS:
            self.around.append(self.parents[self.around[-1]])
        self.heading = int(self.starts.searchsorted(hints.heading.start, "right")) - 1 if hints.heading else None

    @cached_property
    def is_after_heading(self) -> Flags:
        return np.arange(len(self.size)) > (-1 if self.heading is None else self.heading)

    @cached_property
    def is_running(self) -> Flags:
        """Paragraphs, lists, tables and code that stand bare, unlike captions and notices."""
        is_bare = np.array([len(unit.wrappers) == 1 for unit in self._units]) & (self.counts[4] == 0)
        return np.asarray(
            (is_bare | self.is_technical) & self.is_flow & ~self.is_heading & (self.tags != _TAGS["figure"])
        )

    @cached_property
    def identities(self) -> Integers:
        """For each unit, the first one with the same text."""
        texts = [passage.text for passage in self._layout.passages]
        spans = zip(self.starts.tolist(), self.passages.tolist(), strict=True)
        seen: dict[str, int] = {}
        keys = ("\n".join(texts[start : start + length]) for start, length in spans)
        return np.array([seen.setdefault(key, place) for place, key in enumerate(keys)])

    @cached_property
    def copies(self) -> Integers:
        return np.bincount(self.identities)[self.identities]

    @cached_property
    def _alike(self) -> Integers:
        """The same for units that have the same tags around them."""
        return np.unique(self._paths[self.around[0]] * (len(_TAGS) + 2) + self.tags, return_inverse=True)[1]

    def by_region(self, values: Floats) -> Floats:
        """The total in each region, of one row of values or of several."""
        sums = _running(values)
        return sums[..., self.last] - sums[..., self.first]

    def features(self) -> NDArray[np.float32]:
        """A row for each feature, and a column for each unit."""
        own, prices = self._own()
        rows = np.vstack(
            [*own, *_beside(np.array(own[:2])), *self._of_place(), *self._of_regions(), *self._of_page(prices)],
            dtype=np.float32,
        )
        return np.asarray(np.copysign(np.log1p(np.abs(rows)), rows))

    def groups(self) -> Integers:
        """Ways to group the units, a row each: by the regions around them, by their place in a template, and all."""
        return np.array([*self.around, self._alike, np.zeros_like(self._alike)])

    def _own(self) -> tuple[Rows, int]:
        """Also gives the number of units with a currency sign."""
        size, (_, linked, in_controls, links, images) = np.maximum(self.size, 1), self.counts
        texts = [self._layout.passages[unit.start].text for unit in self._units]
        codes = np.array(texts, f"U{_SAMPLE}").view(np.uint32).reshape(-1, _SAMPLE)
        kinds = _TALLIES.take(codes, mode="clip").sum(axis=1).astype("<u8").view(np.uint8).reshape(-1, 8).T[:_KINDS]
        sampled = np.maximum(np.count_nonzero(codes, axis=1), 1)
        last = _KIND_OF.take([ord(text[-1:] or " ") for text in texts], mode="clip")
        opening = self._hints.description[:40]
        return [
            self.size,
            linked / size,
            self.prose,
            in_controls / size,
            links,
            images,
            self.passages,
            size / self.passages,
            *(10 * kinds / sampled),
            self.tags == np.arange(len(_TAGS) + 2)[:, None],
            last == np.arange(_KINDS)[:, None],
            self.identities < np.arange(len(size)),
            self.copies,
            np.array([len(unit.wrappers) for unit in self._units]),
            np.array([bool(opening) and opening in text for text in texts]),
            *((self.landmarks & _LANDMARKS) > 0),
        ], int(np.count_nonzero(kinds[5]))

    def _of_place(self) -> Rows:
        prose, place = self.prose, np.arange(len(self.prose))
        before, total = _running(prose)[:-1], prose.sum() + 1
        heading = self.heading or 0
        rows: Rows = [place / len(place), before / total, place - heading, before - before[heading]]
        rows.append(self._depths[self.around[0]])
        for group in (self.around[0], self._alike):
            number, held = np.bincount(group)[group], np.bincount(group, prose)[group]
            rows += [number, held / total, held / number, np.bincount(group, self.linked)[group] / (held + 1)]
        rows += self._relation_to(int(self.around[0][heading]))
        rows += self._relation_to(int(np.bincount(self.around[0], prose).argmax()))
        # The heading of each unit's section, and how far it is.
        above = np.maximum.accumulate(np.where(self.is_heading, place, 0))
        rows += [place - above, np.minimum(self.tags[above], 6), self.size[above], self.linked[above]]
        return [*rows, place - self.first[self.around[0]], self.last[self.around[0]] - place]

    def _of_regions(self) -> Rows:
        ones = np.ones_like(self.size)
        size, linked, controls, _, images, prose, units, headings, paragraphs = self.by_region(
            np.vstack([self.counts, self.prose, ones, self.is_heading, self.tags == _TAGS["p"]])
        )
        size, units = size + 1, np.maximum(units, 1)
        twins = np.bincount(self._paths)[self._paths]
        shares = [prose / (prose[0] + 1), linked / size, size / units, units, twins, controls / size]
        table = np.array([*shares, images / units, headings / units, paragraphs / units])
        return [row for regions in self.around for row in table[:, regions]]

    def _of_page(self, prices: int) -> Rows:
        present = np.bitwise_or.reduce(self.landmarks)
        total = self.prose.sum() + 1
        in_main, in_article, in_comments = (
            self.prose[self.landmarks & mark > 0].sum() / total
            for mark in (Landmark.MAIN, Landmark.ARTICLE, Landmark.COMMENT)
        )
        facts = [total, len(self.size), self.linked.sum() / (self.size.sum() + 1), in_main, in_article]
        facts += [present & Landmark.BODY > 0, self.heading is None, *(self._hints.genre is genre for genre in Genre)]
        path = self._hints.url.partition("?")[0].partition("//")[2].partition("/")[2].strip("/")
        facts += [path.count("/"), len(path.rpartition("/")[2]), prices, 10 * prices / len(self.size), in_comments]
        return list(np.repeat(np.array(facts, float)[:, None], len(self.size), axis=1))

    def _relation_to(self, region: int) -> Rows:
        """The steps up from a region to the one that also holds each unit, and the steps down from there."""
        chain = [region]
        while chain[-1]:
            chain.append(int(self.parents[chain[-1]]))
        up = np.empty(len(self.size))
        for steps in reversed(range(len(chain))):
            up[self.first[chain[steps]] : self.last[chain[steps]]] = steps
        side = np.sign(np.arange(len(up)) - self.first[region])
        return [up * side, self._depths[self.around[0]] - (len(chain) - 1 - up)]


def _running(values: Floats) -> Floats:
    """The sum of the values before each place, and then of all."""
    sums = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    np.cumsum(values, axis=-1, out=sums[..., 1:])
    return sums


def _beside(rows: Floats) -> Sequence[Floats]:
    """The rows' values for the unit before, and for the unit after."""
    shifted = np.full((2, *rows.shape), -1.0)
    shifted[0, :, 1:], shifted[1, :, :-1] = rows[:, :-1], rows[:, 1:]
    return list(shifted.reshape(-1, rows.shape[1]))
