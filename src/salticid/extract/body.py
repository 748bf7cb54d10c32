"""Finds a page's *body*: the stretch where the classifier sees the most prose.

Class names count for nothing inside it. Outside it, a name such as "sidebar" lowers a unit's odds.
"""

import numpy as np

from salticid.extract.classifier import chance
from salticid.extract.features import Flags, Floats, Measures
from salticid.extract.genre import Genre
from salticid.extract.layout import LABEL_SIZE
from salticid.extract.regions import Division, Landmark
from salticid.extract.structure import BESIDE, Suspects, containers_of, span_of

LEAST_PROSE = 300  # Comments on less than this are a thread, and links beside less than this are an index.
LINK_SHARE = 0.7  # A unit with more of its text in links and buttons is not text.

_ONE_TEXT = 0.6  # The share of the prose that the body has in an article, unlike a listing or a landing page.
_NAME_PENALTY = 1.5  # In log odds.
_DOMINANT = 0.93  # Beside a body with this share of the prose, a name settles it.
_OVERRULING, _LEAST_OVERRULING = 2.5, 500  # Prose under suspect names, as a multiple of the rest and in all.


class Body:
    """Its arrays have a value for each unit of the page."""

    region: int
    is_one_text: bool
    is_own: Flags  # Part of the text of `region`.
    is_core: Flags  # Those of them that are likely prose.
    is_inside: Flags  # From the first of the core to the last.
    is_wider: Flags  # In a box among the body's paragraphs, or among those around it.
    is_suspect: Flags  # Outside, and named as furniture.
    is_beside: Flags  # Marked up as navigation, a footer, a form or the like.
    is_text: Flags  # Neither that, nor links.
    odds: Floats

    def __init__(self, division: Division, measures: Measures, genre: Genre, odds: Floats) -> None:
        self._measures = measures
        in_comment = measures.landmarks & Landmark.COMMENT > 0
        if genre is not Genre.DISCUSSION and (chance(odds) * measures.prose)[~in_comment].sum() > LEAST_PROSE:
            odds = np.where(in_comment, -np.inf, odds)  # They have a field of their own.
        prose, suspects = chance(odds) ** 2 * measures.prose, Suspects(division, measures, genre)
        is_named = suspects.in_regions()
        weights = prose if self._outweighs(prose, is_named) else prose * ~is_named

        narrow, wide = (containers_of(division, measures, is_wide) for is_wide in (False, True))
        is_unlinked = measures.linked + measures.in_controls <= LINK_SHARE * measures.size
        is_label = ~measures.is_flow & (measures.size <= LABEL_SIZE)
        self.region = int(np.bincount(narrow, weights).argmax())
        self.is_own = narrow == self.region
        self.is_core = self.is_own & (odds > 0) & is_unlinked & ~is_label
        self.is_inside = np.zeros_like(self.is_own)
        self.is_inside[span := span_of(self.is_core)] = True
        self.is_wider = (wide == wide[self.is_own.argmax()]) & measures.is_after_heading & ~is_label
        self.is_one_text = weights[self.is_own | self.is_wider].sum() >= _ONE_TEXT * weights.sum()

        landmarks = measures.landmarks & ~division.regions[self.region].landmarks
        self.is_beside = landmarks & np.where(self.is_inside, BESIDE & ~Landmark.ASIDE, BESIDE) > 0
        self.is_text = is_unlinked & ~self.is_beside
        self.is_suspect = suspects.outside(span)
        is_dominant = genre is not Genre.DISCUSSION and weights[self.is_own].sum() >= _DOMINANT * weights.sum()
        if is_dominant and not self._outweighs(prose, self.is_suspect):
            self.is_suspect &= ~(self.is_wider & (measures.prose > 2 * LABEL_SIZE))
            self.odds = np.where(self.is_suspect, -np.inf, odds)
        else:
            self.odds = odds - _NAME_PENALTY * self.is_suspect

    def _outweighs(self, prose: Floats, is_named: Flags) -> bool:
        """Whether the page has so little else that the names must be misleading."""
        named, rest = prose[is_named].sum(), prose[~is_named].sum()
        in_landmark = self._measures.landmarks & (Landmark.MAIN | Landmark.ARTICLE) > 0
        is_enough = named > _LEAST_OVERRULING or prose[is_named & in_landmark].sum() > named / 2
        return bool(is_enough and named > _OVERRULING * rest)
