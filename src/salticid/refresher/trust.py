"""How far one kind of hint can be believed on one host.

There are two ways to lie. A sitemap that stamps every page with today's date cries wolf, and one that is never
rebuilt keeps quiet about real changes. A claim is judged against what the page's rate would have foretold anyway.
"""

from dataclasses import dataclass

_FADE = 0.99  # At each visit, so that a site can mend its ways or lose them.
_WORTH_HEEDING = 0.2
_CONVINCING, _LEAST_PROOF = 0.6, 2.0
_PROBATION = 30  # Changes that it must tell of, with none kept quiet, after it has kept one quiet.
_AUDITS_PER_CHANGE, _AUDITS_PER_EXPECTED = 0.04, 0.02


@dataclass(slots=True)
class Trust:
    # Of the visits where it claimed a change: those beyond what was expected, and the most that there could have been.
    confirmed: float = 0.0
    claimed: float = 0.0
    probation: int = 0  # Changes that it has yet to tell of, before its silence is believed again.
    audits: float = 0.0  # Visits that may be spent on checking it.
    audited_until: float = 0.0

    @property
    def credit(self) -> float:
        """The chance that a claim adds to a page's own."""
        credit = (self.confirmed + 0.5) / (self.claimed + 1)
        return credit if credit >= _WORTH_HEEDING else 0.0

    @property
    def is_unrefuted(self) -> bool:
        return self.credit >= _CONVINCING and not self.probation

    @property
    def vouches(self) -> bool:
        """Whether its silence means that a page has not changed."""
        return self.is_unrefuted and self.confirmed >= _LEAST_PROOF

    def audits_until(self, now: float, rate: float) -> int:
        """They are also earned by time, or one that fell silent would never be found out."""
        self.audits += _AUDITS_PER_EXPECTED * rate * max(now - (self.audited_until or now), 0)
        self.audited_until = now
        return int(self.audits)

    def claimed_a_change(self, changed: bool, chance_otherwise: float) -> None:
        self.confirmed = self.confirmed * _FADE + changed - chance_otherwise
        self.claimed = self.claimed * _FADE + 1 - chance_otherwise
        self.audits += _AUDITS_PER_CHANGE * changed
        self.probation = max(0, self.probation - changed)

    def kept_quiet(self, changed: bool) -> None:
        self.probation = _PROBATION if changed else self.probation
        self.audits = max(0.0, self.audits - 1)
