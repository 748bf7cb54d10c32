"""What a spider sees of a link: each of its clues as none, some or much."""

from bisect import bisect
from math import log, log1p

from salticid.focus.clues import Clues
from salticid.focus.link_scorer import WEIGHTS, LinkScorer

View = tuple[int, ...]

KINDS = 3
_PAID = (-0.02, 0.02)  # Worse than usual, as usual, and better.
# Where some and much begin, in the units of `LinkScorer.features`. The weights that were fitted to those play no part.
_STEPS = {
    "the topic in its text and URL": (0.05, 0.5),
    "the topic around it": (0.1, 0.7),
    "a trace of the topic on the way": (0.2, 0.6),
    "the mean relevance of its sources": (log(0.1), log(0.3)),
    "relevant sources": (log1p(0.5), log1p(2)),
    "its best word, as learned": (log(2), log(8)),
    "how its words have paid": _PAID,
    "how its place has paid": _PAID,
    "how its sources have paid": _PAID,
    "its meaning": (0.2, 0.35),
}
_COUNTRY = (-0.5, 0.5)
FIELDS = len(_STEPS) + 1


def view_of(url: str, clues: Clues, scorer: LinkScorer, country_odds: float) -> View:
    features = dict(zip(WEIGHTS, scorer.features(url, clues), strict=False))  # With no model, the last are missing.
    return *(bisect(steps, features.get(name, 0.0)) for name, steps in _STEPS.items()), bisect(_COUNTRY, country_odds)
