"""What a visit is worth, in seconds of staleness saved.

A page that will soon change again gains little by a visit, however sure it is to be stale. For changes that come at
random, the best schedule visits every page when this figure reaches one common price.
"""

import numpy as np

from salticid.refresher.rates import Floats

_EXPECTED = np.geomspace(1e-8, 30, 400)  # Changes since the last visit.
_HALVINGS = 14


def _gain(expected: Floats) -> Floats:
    return np.where(expected < 1e-4, expected**2 / 2, -np.expm1(-expected) - expected * np.exp(-expected))


def worth(chance: Floats, rate: Floats, weight: Floats) -> Floats:
    return weight * _gain(-np.log1p(-np.minimum(chance, 1 - 1e-12))) / rate


def price(rate: Floats, weight: Floats, pace: float) -> float:
    """At which the pages would be asked for `pace` times a second in all."""
    gains, logs, wanted = np.log(_gain(_EXPECTED)), np.log(_EXPECTED), np.log(rate / weight)
    low, high = -30.0, 30.0
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        expected = np.exp(np.interp(middle + wanted, gains, logs, right=np.inf))
        low, high = (middle, high) if (rate / expected).sum() > pace else (low, middle)
    return float(np.exp(high))
