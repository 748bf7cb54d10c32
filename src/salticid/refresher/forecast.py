"""The chance that each page has changed, and what each visit teaches."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from salticid.refresher import rates
from salticid.refresher.hints import HintReliability
from salticid.refresher.rates import Floats, Groups
from salticid.refresher.round import ChangeHistory, Hint

PAGE = np.dtype([(name, "i8" if kind is int else "f8") for name, kind in ChangeHistory.__annotations__.items()])

Flags = NDArray[np.bool_]

_CLAIMS = (Hint.SITEMAP, Hint.FEED, Hint.ANCHOR, Hint.EXPIRY, Hint.UNLISTED, Hint.NEWS)
_ANNOUNCEMENTS = (Hint.FEED, Hint.NEWS)
_CANCELS = {Hint.UNLISTED: Hint.DATED, Hint.DATED: Hint.UNLISTED}
_SUREST = 0.95  # So that every visit can still teach something.
_BURSTS_KEPT = 2  # For each group, beside this round's.


_SHARES = (0.0, 0.1, 0.3, 0.6, 0.97)  # Of the group, that changed.
_PRIOR = (0.98, 0.008, 0.004, 0.004, 0.004)
_DRIFT = 0.002  # The rest of a group may not be like the part that has been seen.
_WORTH_KEEPING = 0.03


@dataclass(slots=True)
class Burst:
    """Many pages changing at once, as after a release or a search-and-replace.

    Each round supposes that this has just happened to a group of pages, and each visit to one that was last seen
    before then counts for or against it. A supposition that gains weight is kept for later rounds.
    """

    before: float  # It bears on the pages that were last checked before this.
    beliefs: list[float] = field(default_factory=lambda: list(_PRIOR))  # In each share.

    @property
    def share(self) -> float:
        """The chance that it changed any one of them."""
        return sum(share * belief for share, belief in zip(_SHARES, self.beliefs, strict=True))

    @property
    def is_plausible(self) -> bool:
        return self.share > _WORTH_KEEPING

    def weigh(self, changed: bool, chance_otherwise: float) -> None:
        unchanged = [(1 - share) * (1 - chance_otherwise) for share in _SHARES]
        joint = [belief * (1 - same if changed else same) for belief, same in zip(self.beliefs, unchanged, strict=True)]
        if total := sum(joint):
            self.beliefs = [
                (1 - _DRIFT) * one / total + _DRIFT * prior for one, prior in zip(joint, _PRIOR, strict=True)
            ]


class Estimate(NamedTuple):
    rate: Floats
    usual: Floats  # By the rate alone.
    news: Floats  # By bursts and hints alone.
    vouched: Flags  # A kind of hint that has earned trust says that it has not changed.

    @property
    def total(self) -> Floats:
        return 1 - (1 - self.usual) * (1 - self.news)


class _Grouping:
    def __init__(self, keys: NDArray[np.int64]) -> None:
        self.keys, self.of = np.unique(keys, return_inverse=True)
        self._sorted = np.argsort(self.of, kind="stable")
        self._ends = np.cumsum(np.bincount(self.of))

    def members(self, key: int) -> Groups:
        group = int(np.searchsorted(self.keys, key))
        if group == len(self.keys) or self.keys[group] != key:
            return self._sorted[:0]
        return self._sorted[self._ends[group - 1] if group else 0 : self._ends[group]]


@dataclasses.dataclass
class _HostModel:
    trusts: defaultdict[int, HintReliability] = dataclasses.field(default_factory=lambda: defaultdict(HintReliability))
    bursts: dict[int, list[Burst]] = dataclasses.field(default_factory=dict)  # By shape; 0 is the whole host.


class Forecast:
    def __init__(self, pages: NDArray[Any], saved: Mapping[int, Any], now: float) -> None:
        """`pages` has an `ChangeHistory` in each row, and `saved` what `save` gave for each host."""
        self.pages, self.began = pages, now
        self.hosts, self.shapes = _Grouping(pages["host"]), _Grouping(pages["shape"])
        self._rate = rates.rates(pages, self.hosts.of, self.shapes.of)
        self._models: defaultdict[int, _HostModel] = defaultdict(_HostModel)
        self._changed: set[int] = set()
        self.foretold = 0  # The changes that hints have led to.
        for host, model in saved.items():
            self._models[host].trusts.update(
                {Hint[name]: HintReliability(**one) for name, one in model["witnesses"].items()}
            )
            for shape, bursts in model["bursts"].items():
                self._models[host].bursts[int(shape)] = [Burst(**one) for one in bursts]
        self._heeded = np.array(
            [sum(hint for hint in _ANNOUNCEMENTS if self._has_credit(host, hint)) for host in self.hosts.keys.tolist()],
            np.int64,
        )

    def _has_credit(self, host: int, hint: Hint) -> bool:
        return self._models[host].trusts.get(hint, HintReliability()).credit > 0

    def announced(self) -> Flags:
        """By a kind of hint that had credit when the round began, so that a few wrong entries do not hide the rest."""
        return np.asarray(self.pages["hints"] & self._heeded[self.hosts.of] != 0)

    def outlook(self, page: int) -> ChangeHistory:
        return ChangeHistory(*self.pages[page].item())

    def trust(self, host: int, hint: Hint) -> HintReliability:
        return self._models[host].trusts[hint]

    def chances(self, now: float) -> Estimate:
        pages = self.pages
        burst = np.zeros(len(pages))
        for members, one in self._bursts():
            members = members[pages["checked_at"][members] < one.before]
            burst[members] = np.maximum(burst[members], one.share)
        quiet, believed, vouched = 1 - burst, np.zeros(len(pages), bool), np.zeros(len(pages), bool)
        for hint in _CLAIMS:
            claims, silent = _claims_of(hint, pages["hints"], pages["expires"], now)
            if claims.any() or silent.any():
                trusts = [self.trust(host, hint) for host in self.hosts.keys.tolist()]
                quiet *= 1 - claims * np.array([trust.credit for trust in trusts])[self.hosts.of]
                believed |= silent & np.array([trust.is_unrefuted for trust in trusts])[self.hosts.of]
                vouched |= silent & np.array([trust.vouches for trust in trusts])[self.hosts.of]
        age = np.maximum(now - pages["checked_at"], 0)
        # Otherwise the pages that a sitemap had pointed to would pass for typical.
        self._rate = rates.rates(pages, self.hosts.of, self.shapes.of, age * believed)
        usual = -np.expm1(-self._rate * age)
        return Estimate(self._rate, usual, 1 - quiet, vouched)

    def _bursts(self) -> Iterator[tuple[Groups, Burst]]:
        for host, model in self._models.items():
            for shape, bursts in model.bursts.items():
                for burst in bursts:
                    if burst.is_plausible:
                        yield self.shapes.members(shape) if shape else self.hosts.members(host), burst

    def learn(self, page: int, now: float, changed: bool, expires: float, is_echo: bool = False) -> None:
        """An echo is a change that only follows from the news of other pages, as a list's does."""
        before = self.outlook(page)
        model, seconds = self._models[before.host], max(now - before.checked_at, 0)
        expected = float(self._rate[page]) * seconds
        usual = min(-np.expm1(-expected).item(), _SUREST)
        bursts = [one for shape in (0, before.shape) for one in self._open_bursts(model, shape, before.checked_at)]
        in_burst = max((one.share for one in bursts if one.is_plausible), default=0.0)
        is_foretold = False
        for hint in _CLAIMS:
            claims, silent = _claims_of(hint, before.hints, before.expires, now)
            if claims:
                is_foretold |= model.trusts[hint].credit > 0 and hint is not Hint.EXPIRY
                model.trusts[hint].claimed_a_change(changed, min(usual + in_burst * (1 - usual), _SUREST))
            elif silent:
                model.trusts[hint].kept_quiet(changed)
        self.foretold += is_foretold and changed
        if not (is_foretold or is_echo):  # A page that was picked for a hint is no fair sample of its group.
            for one in bursts:
                one.weigh(changed, usual)
        # A change that a burst explains says little about the page itself, unless the burst was a small one.
        own = max(usual / (usual + in_burst * (1 - usual)), (1 - in_burst) ** 4) if in_burst else 1.0
        after = rates.watched(before, seconds, changed * own * rates.changes_behind(expected))
        self.pages[page] = after._replace(checked_at=now, expires=expires, hints=before.hints & Hint.DATED)
        self._changed.add(before.host)

    def hear(self, page: int, hint: Hint) -> bool:
        """True if that is news."""
        before = Hint(int(self.pages["hints"][page]))
        self.pages["hints"][page] = after = before & ~_CANCELS.get(hint, Hint(0)) | hint
        return after != before

    def postpone(self, page: int, now: float) -> None:
        """A page that gave no answer would otherwise stay first in every round."""
        self.pages["checked_at"][page] = now

    def audits(self, host: int) -> int:
        """How many of a host's pages may be visited although a trusted hint vouches for them."""
        rate = float(self._rate[self.hosts.members(host)].sum())
        self._changed.add(host)
        trusts = (self.trust(host, hint) for hint in (Hint.SITEMAP, Hint.EXPIRY))
        return sum(trust.audits_until(self.began, rate) for trust in trusts if trust.vouches)

    def _open_bursts(self, model: _HostModel, shape: int, checked_at: float) -> list[Burst]:
        bursts = model.bursts.setdefault(shape, [])
        if not bursts or bursts[-1].before != self.began:
            bursts.append(Burst(self.began))
        return [burst for burst in bursts if checked_at < burst.before]

    def save(self) -> dict[int, Any]:
        """What has been learned about each host since the last call, as JSON."""
        changed, self._changed = self._changed, set()
        return {host: self._saved(self._models[host]) for host in changed}

    def _saved(self, model: _HostModel) -> dict[str, Any]:
        live = {shape: [one for one in bursts if one.is_plausible] for shape, bursts in model.bursts.items()}
        return {
            "witnesses": {Hint(hint).name: dataclasses.asdict(one) for hint, one in model.trusts.items()},
            "bursts": {
                str(shape): list(map(dataclasses.asdict, bursts[-_BURSTS_KEPT:]))
                for shape, bursts in live.items()
                if bursts
            },
        }


def _claims_of(hint: Hint, hints: Any, expires: Any, now: float) -> tuple[Any, Any]:
    """Whether this kind of hint claims a change, and whether it claims that there is none. For one page, or all."""
    if hint is Hint.EXPIRY:
        return (expires > 0) & (expires <= now), expires > now
    claims = hints & int(hint) != 0
    return claims, (hints == int(Hint.DATED)) & (hint is Hint.SITEMAP)
