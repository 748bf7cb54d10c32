"""Means with their 95% confidence intervals, by Student's t."""

import math
import statistics
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

_CONFIDENCE = 0.95


class Estimate(NamedTuple):
    mean: float
    margin: float  # NaN if there was only one value.

    @property
    def low(self) -> float:
        return self.mean - self.margin

    @property
    def high(self) -> float:
        return self.mean + self.margin


def estimate(values: Iterable[float]) -> Estimate:
    """The mean and its 95% confidence interval, leaving out NaN."""
    known = [value for value in values if math.isfinite(value)]
    if len(known) < 2:
        return Estimate(known[0] if known else math.nan, math.nan)
    return Estimate(statistics.fmean(known), _t(len(known) - 1) * statistics.stdev(known) / math.sqrt(len(known)))


@cache
def _t(freedom: int) -> float:
    """The critical value, for which SciPy would be a heavy dependency.

    With t = sqrt(freedom) tan(angle), the density is a power of the angle's cosine. That is added up from 0.
    """
    step, angle, area = 1e-5, 0.0, 0.0
    whole = math.sqrt(math.pi) / 2 * math.exp(math.lgamma(freedom / 2) - math.lgamma((freedom + 1) / 2))
    while area < _CONFIDENCE * whole:
        area += step * math.cos(angle + step / 2) ** (freedom - 1)
        angle += step
    return math.sqrt(freedom) * math.tan(angle)
