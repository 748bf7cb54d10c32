"""Converts between probabilities and log odds, in which independent evidence can be added up."""

from math import exp, log


def chance(log_odds: float) -> float:
    return 1 / (1 + exp(-max(-30.0, log_odds)))


def log_odds(chance: float) -> float:
    """The probability is clamped short of 0 and 1, so that other evidence can still outweigh it."""
    chance = min(0.99, max(0.02, chance))
    return log(chance / (1 - chance))
