"""Many pages changing at once, as after a release or a search-and-replace.

Each round entertains the idea that this has just happened to a group of pages, and each visit to one that was last
seen before then weighs for or against it. An idea that gains ground is kept for later rounds.
"""

from dataclasses import dataclass, field

_SHARES = (0.0, 0.1, 0.3, 0.6, 0.97)  # Of the group, that changed.
_PRIOR = (0.98, 0.008, 0.004, 0.004, 0.004)
_DRIFT = 0.002  # The rest of a group may not be like the part that has been seen.
_WORTH_KEEPING = 0.03


@dataclass(slots=True)
class Burst:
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
