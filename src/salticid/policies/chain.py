"""Runs the policies in order, and combines their decisions."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from salticid.errors import FetchError
from salticid.model.job import Job
from salticid.model.page import Page
from salticid.model.policy import Follow, Offer, Park, Policy, Render, Skip
from salticid.model.visit import RANKS, Kind, Rank, Visit
from salticid.policies.filters import Filters
from salticid.policies.learner import StoredPages
from salticid.policies.link_checks import LinkChecks
from salticid.policies.link_tables import LinkTables
from salticid.policies.read_only import ReadOnly
from salticid.policies.rendering import Rendering
from salticid.policies.scope import Scope

T = TypeVar("T")

# They are small, so that where a policy sets priorities the order only breaks ties. Among equals, the link that was
# found first goes first.
_DEPTH_WEIGHTS = {"breadth": -1e-6, "pagerank": -1e-6, "depth": 1e-6}
_HIGHEST = 1e14  # SQLite cannot store what is not a number, and JSON has no infinity.


class PolicyChain:
    def __init__(self, job: Job, stored: StoredPages) -> None:
        settings = job.settings
        self._users = job.policies
        self.read_only = ReadOnly(job)
        fixed = Scope(settings.scope), (filters := Filters(job)), self.read_only
        self.link_checks = LinkChecks(job, filters, [self.read_only, *job.policies]) if settings.check_links else None
        policies: list[Policy] = [*fixed, *_learners(job, stored)]
        policies += [*(policy for plugin in job.plugins for policy in plugin.policies(job)), *job.policies]
        self._depth_weight = _DEPTH_WEIGHTS.get(settings.order, 0.0)
        policies += [LinkTables()] if settings.link_tables else []
        self.by_name: dict[str, Policy] = {}
        for policy in policies:
            name = policy.state_name or type(policy).__name__
            name = f"user.{name}" if policy in job.policies else name
            while name in self.by_name:
                name += "+"
            self.by_name[name] = policy
        self._policies = policies
        judges = [policy for policy in policies if type(policy).judge is not Policy.judge]
        self._judges = {kind: [policy for policy in judges if kind in policy.kinds] for kind in Kind}
        self._starters = [policy for policy in policies if type(policy).start is not Policy.start]
        self._previewers = [policy for policy in policies if type(policy).preview is not Policy.preview]
        self._doubters = [one for one in policies if type(one).second_look is not Policy.second_look]
        self._inspectors = [policy for policy in policies if type(policy).inspect is not Policy.inspect]
        self._learners = [policy for policy in policies if type(policy).see is not Policy.see]
        self._offerers = [policy for policy in policies if type(policy).offers is not Policy.offers]

    def judge(self, visit: Visit) -> Skip | None:
        """The first objection. If there is none, the visit has been given its priority."""
        priority = 0.0
        for policy in self._judges[visit.kind]:
            decision = policy.judge(visit)
            if decision is None:
                continue
            if isinstance(decision, Follow):
                priority += decision.priority
            elif isinstance(decision, Skip):
                is_wanted = visit.is_revisit or visit.rank == Rank.KNOWN_LISTING  # By a refresh.
                is_waived = visit.is_seed or (is_wanted and isinstance(decision, Park))
                if not is_waived or policy is self.read_only:  # The user chose a seed, but not where it redirects.
                    return decision
            else:
                raise TypeError(f"{type(policy).__name__}.judge gave {decision!r}, not Follow, Park, Skip or None")
        visit.rank, visit.priority = RANKS[visit.kind], max(-_HIGHEST, min(_HIGHEST, priority))
        visit.priority += self._depth_weight * visit.depth
        return None

    def merge_clues(self, earlier: Sequence[Any], later: Sequence[Any]) -> Sequence[Any]:
        return next(filter(None, (policy.merge_clues(earlier, later) for policy in self._policies)), later)

    def start(self, visit: Visit) -> None:
        for policy in self._starters:
            policy.start(visit)

    def preview(self, page: Page) -> Render | None:
        """The last request counts, since the later policies are the more particular."""
        requests = [self._show(page, policy, policy.preview) for policy in self._previewers]
        return next(filter(None, reversed(requests)), None)

    def second_look(self, page: Page) -> str | None:
        try:
            for policy in self._doubters:
                if url := self._show(page, policy, policy.second_look):
                    return url
        except FetchError:
            pass  # `inspect` meets the same fault, and records it.
        return None

    def inspect(self, page: Page) -> Skip | None:
        for policy in self._inspectors:
            if page.visit.change in policy.sees and (objection := self._show(page, policy, policy.inspect)):
                return objection
        return None

    def see(self, page: Page) -> None:
        for policy in self._learners:
            if page.visit.change in policy.sees:
                self._show(page, policy, policy.see)

    def offers(self, is_drained: Callable[[str], bool]) -> list[Offer]:
        return [offer for policy in self._offerers for offer in policy.offers(is_drained)]

    def _show(self, page: Page, policy: Policy, method: Callable[[Page], T]) -> T:
        """A fault of ours costs one page. One in the user's own code is raised to them."""
        try:
            return method(page)
        except Exception as error:
            if isinstance(error, FetchError) or policy in self._users:
                raise
            raise FetchError("internal", f"{type(policy).__name__}: {error!r}") from error


def _learners(job: Job, stored: StoredPages) -> list[Policy]:
    settings = job.settings
    if any(plugin.replaces_learners for plugin in job.plugins):
        return [Rendering(settings)] if settings.render == "always" else []
    # `get` needs none of these, and is mostly start-up.
    from salticid.policies.link_farms import LinkFarms
    from salticid.policies.machinery import Machinery
    from salticid.policies.parameters import Parameters
    from salticid.policies.path_sessions import PathSessions
    from salticid.policies.site_noise import SiteNoise
    from salticid.policies.soft404 import Soft404
    from salticid.policies.traps import Traps

    noise, is_refresh = SiteNoise(), any(plugin.revisits_pages and not plugin.saves_requests for plugin in job.plugins)
    learners = [
        noise,
        Soft404(is_refresh),
        Parameters(noise),
        PathSessions(noise),
        Traps(noise),
        LinkFarms(),
        *(learner for plugin in job.plugins for learner in plugin.learners(stored)),
        Machinery(stored, job.signs_in),
    ] * settings.learn
    return learners if settings.render == "never" else [*learners, Rendering(settings)]
