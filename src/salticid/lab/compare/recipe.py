"""What a generated web is made from."""

import dataclasses
from dataclasses import dataclass

from salticid.errors import UsageError
from salticid.lab import parameters
from salticid.lab.compare.prose import TOPICS
from salticid.lab.parameters import declare, share, whole
from salticid.model import units

_WEB = "A generated web"
_SLOWEST = 30  # Seconds.


def _latency(value: object) -> float:
    if (seconds := units.duration(value)) > _SLOWEST:
        raise ValueError(f"expected at most {_SLOWEST} seconds")
    return seconds


def _change_every(value: object) -> float:
    if 0 < (seconds := units.duration(0 if str(value).lower() == "never" else value)) < 60:
        raise ValueError("expected a minute or more, such as 12h or 30d, or never")
    return seconds


@dataclass(frozen=True)
class Recipe:
    seed: int = parameters.seed(0, _WEB)
    pages: int = whole(1000, _WEB, 1, 2_000_000, "Real pages, apart from traps and spam.")
    sites: int = whole(0, _WEB, 1, 50_000, "Sites, of unequal size.", "half the root of --pages")
    topics: int = whole(8, _WEB, 1, len(TOPICS), f"Topics, up to {len(TOPICS)}.")
    traps: float = share(0.3, _WEB, "The sites that have a trap.")
    spam: float = share(0.02, _WEB, "The pages that link to a link farm.")
    robots: float = share(0.5, _WEB, "The sites that have a robots.txt.")
    change_every: float = declare(
        30 * 86400.0, _WEB, "TIME", _change_every, "The median page's mean time between changes, or never.", "30d"
    )
    latency: float = declare(0.1, _WEB, "TIME", _latency, "The median site's time to answer.")

    def with_sites(self) -> "Recipe":
        """Their number follows from that of the pages, unless it was given."""
        if self.sites > self.pages:
            raise UsageError(f"{self.sites:,} sites need more than {self.pages:,} pages. Lower --sites.")
        return dataclasses.replace(self, sites=self.sites or max(1, round(self.pages**0.5 / 2)))
