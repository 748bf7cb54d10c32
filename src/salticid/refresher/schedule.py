"""Spend one round's requests, in waves, so that what the first visits show can steer the rest."""

import numpy as np

from salticid.refresher.forecast import Estimate, Flags, Forecast
from salticid.refresher.rates import Floats, Groups
from salticid.refresher.round import Round
from salticid.refresher.staleness import price
from salticid.refresher.staleness import worth as worth_of

_FIRST_WAVE = 4
_LEAST_SAMPLE, _SAMPLED_SHARE = 20, 0.02
_BESIDE_NEWS = 0.2  # Of the pages, at most, are a sample where the site tells what has changed.
_DUE = 0.5  # A chance of having changed,
_DUE_BY_NEWS = 0.2  # or this much from bursts and hints alone.
_SURE = 0.6  # Such news is followed up even by a watch that must save.
_SECTION, _SECTION_SHARE = 8, 0.25  # Pages of one shape, and a share of the budget.
_LEAST_AUDITS = 2


class Schedule:
    def __init__(self, forecast: Forecast, round: Round) -> None:
        self._forecast, self._round = forecast, round
        count = len(forecast.pages)
        self.budget = int(max(_LEAST_SAMPLE, _SAMPLED_SHARE * count) if round.budget is None else round.budget)
        self._open = np.ones(count, bool)
        self._unsampled = np.bincount(forecast.shapes.of) >= _SECTION
        self._samples = int(self.budget * _SECTION_SHARE)
        self._taken, self._price = 0, 0.0
        self._usual = forecast.chances(forecast.began).usual if round.budget is None else None

    def leave(self, host: int) -> None:
        self._open[self._forecast.hosts.members(host)] = False

    def take(self, pages: list[int]) -> list[int]:
        """Set aside pages that are visited before the waves. A watch pays for them from its reserve."""
        self._open[pages] = False
        moved = int(min(len(pages), self._round.reserve)) if self._round.pace else 0
        self.budget, self._round = self.budget + moved, self._round._replace(reserve=self._round.reserve - moved)
        return pages

    def next_wave(self, now: float, spent: int, new_links: int = 0) -> list[int]:
        """The best first. Once it is empty, the round is over. New links may have half of the round."""
        if self._round.budget is None and self._forecast.foretold:
            self.budget = min(self.budget, int(_BESIDE_NEWS * len(self._open)))
        limit = self.budget + self._round.reserve
        size = int(min(max(_FIRST_WAVE, self._taken), limit - min(new_links, limit / 2) - spent + 0.5))
        self._open &= self._forecast.pages["checked_at"] < self._forecast.began
        if size <= 0 or not self._open.any():
            return []
        chances = self._forecast.chances(now)
        if self._usual is not None and self._forecast.foretold:  # Announced pages are no fair sample of the rates.
            chances = chances._replace(usual=np.minimum(chances.usual, self._usual))
        weight = self._forecast.pages["weight"]
        worth = worth_of(chances.total, chances.rate, weight)
        ranked = _best(worth, self._open & ~chances.vouched)
        announced = self._forecast.announced()
        ranked = ranked[np.argsort(~announced[ranked], kind="stable")]
        is_wanted = np.arange(len(ranked)) < self.budget - spent
        if self._round.pace:
            self._price = self._price or price(chances.rate, weight, self._round.pace)
            is_wanted |= (worth[ranked] >= self._price) | (chances.news[ranked] >= _SURE)
        else:
            is_wanted |= (chances.total[ranked] >= _DUE) | (chances.news[ranked] >= _DUE_BY_NEWS)
        has_news = (announced[ranked] & is_wanted).any()
        ranked = ranked[is_wanted] if has_news else self._with_samples(ranked, is_wanted, chances, worth)
        wave: list[int] = ranked[:size].tolist() or self._audits(chances.usual, self._open & chances.vouched)[:size]
        self._open[wave] = False
        self._taken += len(wave)
        self._unsampled[self._forecast.shapes.of[wave]] = False
        return wave

    def _with_samples(self, ranked: Groups, is_wanted: Flags, chances: Estimate, worth: Floats) -> Groups:
        """After what has been heard of comes one page of each large section, to see whether it has changed."""
        wanted, shape = ranked[is_wanted], self._forecast.shapes.of
        if not len(wanted) or not self._samples or (chances.news[wanted] >= _DUE_BY_NEWS).any():
            return wanted
        shapes, first = np.unique(shape[ranked], return_index=True)
        at_stake = np.bincount(shape[ranked], worth[ranked])[shapes].astype(float)
        samples = ranked[first[_best(at_stake, self._unsampled[shapes])]][
            : min(self._samples, _FIRST_WAVE, len(wanted))
        ]
        self._samples -= len(samples)
        return np.concatenate([samples, wanted[~np.isin(wanted, samples)]])[: len(wanted)]

    def _audits(self, chance: Floats, vouched: Flags) -> list[int]:
        """The pages that are likeliest to show that a trusted hint has kept quiet about a change."""
        forecast, audits = self._forecast, []
        least = 0 if self._round.pace or self._taken else _LEAST_AUDITS
        for host in np.unique(forecast.pages["host"][vouched]).tolist():
            members = forecast.hosts.members(host)
            audits += members[_best(chance[members], vouched[members])[: max(least, forecast.audits(host))]].tolist()
        return audits


def _best(worth: Floats, among: Flags) -> Groups:
    indexes = np.flatnonzero(among)
    return indexes[np.argsort(-worth[indexes], kind="stable")]
