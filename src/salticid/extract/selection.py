"""Chooses a page's main content.

A page of a manual is plain from its structure. On any other page the classifier proposes, and then the structure adds
what must not be lost: all the text of the body, and whatever belongs with what is kept.
"""

from typing import NamedTuple

import numpy as np

from salticid.extract import alerts, classifier
from salticid.extract.blocks import Writer
from salticid.extract.body import LEAST_PROSE, LINK_SHARE, Body
from salticid.extract.document import Block
from salticid.extract.features import Flags, Floats, Hints, Measures
from salticid.extract.genre import Genre
from salticid.extract.headline import heading_text
from salticid.extract.inline import Resolver
from salticid.extract.layout import Box, Layout
from salticid.extract.regions import Division, Landmark, divide
from salticid.extract.structure import as_manual, column_of

_OUTSIDE_SHARE = 0.2  # Of the content, that the main column may leave out.
_FEW_LINKS = 8  # A longer list of links may be an index.
_CAUTION = 0.85  # Lowers the threshold that is best for F1, as losing content is the worse error.
_FEW_UNITS, _FEW_DOUBTS = 40, 10  # A page so plain can't have much clutter.
_LEAST_COPY, _LEAST_REPEAT = 80, 25  # The sizes at which a repeated region, or a repeated post, is a copy.
_LONGEST_PREFACE = 5  # Blocks.


class Content(NamedTuple):
    blocks: list[Block]
    is_manual: bool


def main_content(layout: Layout, hints: Hints, resolve: Resolver, weights: classifier.Weights | None = None) -> Content:
    division = divide(layout)
    if not division.units:
        return Content([], is_manual=False)
    measures = Measures(layout, division, hints)
    if (manual := as_manual(division, measures, hints.genre)) is not None:
        in_text = shown = manual
    else:
        odds = classifier.log_odds(measures, weights or classifier.trained())
        in_text, shown = _Page(division, measures, hints.genre, odds).choose()
    items = [unit.item for unit in division.units]
    omitted, apart = ({items[unit] for unit in np.flatnonzero(flags)} for flags in (~shown, shown & ~in_text))
    writer = Writer(resolve, omitted, apart)
    writer.write(_root(division, shown))
    writer.write_footnotes(layout.footnotes)
    blocks = _heading_first(writer.blocks, heading_text(layout, hints.heading)) if hints.heading else writer.blocks
    return Content(blocks, manual is not None)


def _heading_first(blocks: list[Block], heading: str) -> list[Block]:
    """Moves a few labels or a preface below the main heading."""
    for place, block in enumerate(blocks[:_LONGEST_PREFACE]):
        if block.kind == "heading":
            return [block, *blocks[:place], *blocks[place + 1 :]] if block.text == heading else blocks
    return blocks


def _root(division: Division, shown: Flags) -> Box:
    """The smallest box with all that is shown. Lists and quotations around it only lay out the page."""
    first, last = map(int, np.flatnonzero(shown)[[0, -1]])
    region = division.regions[division.units[first].region]
    while region.end <= last:
        region = division.regions[region.parent]
    return region.wrappers[-1]


class _Page:
    def __init__(self, division: Division, measures: Measures, genre: Genre, odds: Floats) -> None:
        self._division, self._measures, self._genre = division, measures, genre
        self._region, self._place = measures.around[0], np.arange(len(odds))
        self._body = Body(division, measures, genre, odds)

    def choose(self) -> tuple[Flags, Flags]:
        """The units of the text, and those of the Markdown, which has an article's heading and captions too."""
        measures, body = self._measures, self._body
        likely = _best_for_f1(classifier.chance(body.odds), measures.size + 1)
        kept = likely | (body.is_inside & body.is_text) | self._flowing(likely) | self._alerts()
        if self._genre is not Genre.ARTICLE:
            kept |= self._benefit_of_doubt(kept)
        shown = in_text = self._with_headings(kept & ~self._copies(kept))
        if not measures.size[shown].any():  # A page that is only a menu has that to say.
            return np.ones_like(shown), np.ones_like(shown)
        if self._genre is Genre.ARTICLE:
            is_running = body.is_inside & body.is_own & body.is_text & measures.is_running
            in_text = self._with_headings(shown & (likely | is_running))
        if body.is_one_text:
            shown = self._with_headings(shown | (body.is_wider & body.is_text & ~self._copies(shown | body.is_wider)))
        return in_text, shown | in_text | (self._place == measures.heading)

    def _benefit_of_doubt(self, kept: Flags) -> Flags:
        """Units that nothing but the classifier speaks against, where keeping them can bring little clutter."""
        measures = self._measures
        doubts: Flags = ~(kept | self._body.is_beside | self._body.is_suspect) & (
            measures.landmarks & Landmark.HEADER == 0
        )
        is_plain = len(doubts) <= _FEW_UNITS
        if measures.prose[kept].sum() < LEAST_PROSE and (is_plain or self._genre is Genre.UNKNOWN):
            found: Flags = doubts & (
                self._body.is_text | (measures.passages > _FEW_LINKS)
            )  # An index has only its links.
        else:
            found = doubts & self._body.is_text & (is_plain and (doubts & self._body.is_text).sum() <= _FEW_DOUBTS)
        if self._genre is Genre.UNKNOWN:
            column = column_of(measures, measures.size * kept, _OUTSIDE_SHARE * measures.size[kept].sum())
            found[column] |= (doubts & self._body.is_own)[column]
        return found

    def _flowing(self, likely: Flags) -> Flags:
        """Paragraphs, lists and the like that stand in the body, among its own, or under a heading that is kept."""
        measures = self._measures
        is_among = np.isin(self._region, [self._body.region, *np.unique(self._region[self._body.is_core])])
        is_among &= measures.is_after_heading
        if self._genre is Genre.ARTICLE:  # The links after it are teasers.
            is_among &= self._body.is_text
        else:
            above = np.maximum.accumulate(np.where(measures.is_heading, self._place, 0))
            is_among |= (likely & measures.is_heading)[above] & (self._region[above] == self._region)
        flowing: Flags = (is_among | self._body.is_inside) & measures.is_flow & ~self._body.is_beside
        return flowing

    def _alerts(self) -> Flags:
        """Notes and warnings within the body's region. They may be marked up as asides, or hold only links."""
        found: Flags = np.zeros_like(self._body.is_inside)
        body = self._division.regions[self._body.region]
        for region in self._division.regions[self._body.region + 1 :]:
            if region.end <= body.end and any(map(alerts.alert_of, region.wrappers)):
                found[region.start : region.end] = True
        for unit in (
            body.start + np.flatnonzero(~(self._body.is_inside & self._body.is_text)[body.start : body.end])
        ).tolist():
            found[unit] |= any(map(alerts.alert_of, self._division.units[unit].wrappers))
        return found if self._body.region else found & self._body.is_inside

    def _copies(self, kept: Flags) -> Flags:
        """Regions that only repeat what is above, as one layout for phones and one for desks do; also quoted posts."""
        measures = self._measures
        repeats = np.zeros_like(kept)
        candidates = np.flatnonzero(kept & (measures.copies > 1))
        repeats[candidates] = True
        repeats[candidates[np.unique(measures.identities[candidates], return_index=True)[1]]] = False
        found: Flags = (measures.copies > 1) & (measures.in_controls > LINK_SHARE * measures.size)  # "Add to basket"
        if self._genre in (Genre.DISCUSSION, Genre.PRODUCT):
            found |= repeats & (measures.size > _LEAST_REPEAT)
        new, size = measures.by_region(np.array([kept & ~repeats, kept * measures.size]))
        for region in np.flatnonzero((new == 0) & (size > _LEAST_COPY)):
            found[measures.first[region] : measures.last[region]] = True
        found[self._body.is_inside | (measures.landmarks & Landmark.PANEL > 0)] = False
        return found

    def _with_headings(self, kept: Flags) -> Flags:
        """A heading stays with what it introduces. A first one that links away from above the main one is a logo."""
        measures = self._measures
        first = measures.is_heading.argmax()
        is_logo = (self._place == first) & ~self._body.is_text & (first < (measures.heading or 0))
        introduces = measures.is_heading & ~self._body.is_beside & (measures.last[self._region] > self._place + 1)
        kept = kept.copy()
        kept[is_logo] = False
        for unit in np.flatnonzero(introduces & ~kept & ~is_logo)[::-1]:
            kept[unit] = kept[unit + 1] and (unit != measures.heading or self._genre is not Genre.ARTICLE)
        return kept


def _best_for_f1(chance: Floats, size: Floats) -> Flags:
    """A unit raises the expected F1 if its chance is above half of that F1. So less is dropped from a doubtful page."""
    order = np.argsort(-chance)
    expected = np.cumsum((chance * size)[order])
    best: float = (2 * expected / (np.cumsum(size[order]) + expected[-1])).max()
    return chance > _CAUTION * best / 2
