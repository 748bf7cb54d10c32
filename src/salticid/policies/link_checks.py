"""Which of the links that a crawl leaves are checked: asked for once, to see whether they work, and not stored."""

from collections.abc import Sequence

from salticid.model.job import Job
from salticid.model.policy import Policy, Skip
from salticid.model.visit import Kind, Referral, Visit
from salticid.policies.filters import Filters
from salticid.web.assets import FRAME

CHECKABLE = frozenset({"scope", "depth", "not-included", "media", "assets-off"})  # These only limit what is stored.
CHECKED = "checked: "  # With the outcome, the detail of a link that has been checked.
NOT_A_FILE = "a web page in place of the file"  # The error of a check.


class LinkChecks:
    def __init__(self, job: Job, filters: Filters, guards: Sequence[Policy]) -> None:
        """`guards` are the policies that may forbid any request."""
        self._job, self._filters, self._guards = job, filters, guards

    def covers(self, visit: Visit, objection: Skip) -> bool:
        """Whether a visit that a policy has refused is a page's link or resource, and was only not wanted."""
        if objection.reason not in CHECKABLE or visit.is_revisit or visit.kind not in (Kind.PAGE, Kind.ASSET):
            return False
        if visit.kind is Kind.ASSET and visit.text == FRAME:  # It is a link too.
            return False
        # With credentials it would take the session where the user did not ask for it, and without it would mislead.
        is_private = objection.reason in ("scope", "not-included") and self._job.signs_in_at(visit.url)
        return not is_private and visit.referral not in (Referral.LISTED, Referral.FORM)

    def objection(self, visit: Visit) -> Skip | None:
        """Why it may not even be checked."""
        decisions = (guard.judge(visit) for guard in self._guards if visit.kind in guard.kinds)
        return self._filters.forbids(visit) or next((one for one in decisions if isinstance(one, Skip)), None)
