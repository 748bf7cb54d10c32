"""Detects URL patterns that never end and bring no new content, such as calendars and permutations of filters.

A page that says nothing new is barren. Its links are suspect, and so are links that pile up parameters on
their own page. Each pattern of URLs has a count of the suspect links in a row that led only to barren
pages. Past a limit the pattern is a trap, and its suspect links are parked. Any new page in the pattern,
or behind it, opens it again. No other link is ever parked, so a trap cannot hide a page that is linked well.
"""

import re
from collections import Counter
from collections.abc import Mapping

from salticid.model.page import Page
from salticid.model.policy import Decision, Park
from salticid.model.visit import Kind, Referral, Visit
from salticid.policies import series
from salticid.policies.learner import Belief, Learner, is_sample
from salticid.policies.novelty import Novelty
from salticid.web import url_shapes, urls

_SHAPE_LIMIT = 12
_QUERY_LIMIT = 20  # For one path, with any parameters.
_SECTION_LIMITS = (120, 35, 25)  # For the host, one segment and two: a trap may vary its shape too.
_HUBS = 4  # At the top of a host. A section has one.
_TRUSTED_AFTER, _SPOT_CHECK = 12, 16
_REMEMBERED = 5000
_NUMBER_OR_QUERY = re.compile(r"[\d?]")


class Traps(Learner):
    state_name = "Traps"
    reason = "trap"

    def __init__(self) -> None:
        super().__init__()
        self._novelty = Novelty()
        self._runs: dict[str, int] = {}  # Pages of each kind since the last barren one.
        self._hubs: dict[str, str] = {}  # The section of each.

    def judge(self, visit: Visit) -> Decision:
        if url_shapes.repeats(visit.url, 3 if visit.referral is Referral.DOUBTFUL else 6):
            return Park(self.reason, "its path repeats itself")
        if not _is_suspect(visit) or _in_real_series(beliefs := self.beliefs(urls.site(visit.url)), visit):
            return None
        for pattern, limit in _patterns(visit.url):
            belief = beliefs.get(pattern, {})
            if belief.get("verdict") == "trap":
                checks = max(0, belief.get("barren", 0) - limit)
                return None if is_sample(visit.url, 2 * checks) else Park(self.reason, pattern)
            if belief.get("barren") == 0:
                break  # Its last page was new, whatever goes on around it.
        return None

    def see(self, page: Page) -> None:
        visit = page.visit
        kind = url_shapes.shape(page.url) if _NUMBER_OR_QUERY.search(urls.target(page.url)) else _section(page.url)
        if len(self._runs) > _REMEMBERED:
            self._runs.clear()
        run = self._runs[kind] = self._runs.get(kind, 0) + 1
        # Reading a page's text costs more than all the rest, so a kind that keeps being new gets only spot checks.
        interval = _SPOT_CHECK if run < 10 * _SPOT_CHECK else 3 * _SPOT_CHECK
        if run > _TRUSTED_AFTER and run % interval and visit.referral is not Referral.DOUBTFUL:
            return
        if self._novelty.is_new(page, by_word=url_shapes.has_date(page.url) or _is_refinement(visit)):
            if _is_suspect(visit) and visit.source:
                self._reopen(page.url)
                self._reopen(visit.source)  # A page with nothing but links is worth fetching if they lead here.
            return
        self._runs[kind] = 0
        page.doubtful = not visit.is_seed and not self._is_hub(visit)
        if _is_suspect(visit) and not _in_real_series(self.beliefs(urls.site(page.url)), visit):
            self._count_barren(page)

    def inspect(self, page: Page) -> None:
        if page.visit.kind is not Kind.PROBE:
            return
        site, shape = urls.site(page.url), url_shapes.shape(page.url)
        belief = self.beliefs(site).get(shape, {})
        if belief.get("leap") == page.url and page.status < 500:
            answered = page.status == 200 and not page.capture.error
            if not (answered and series.goes_on(page.url, belief["number"], page.links)):
                self.update(site, shape)["verdict"] = "real"
                self.relent(site)

    def _is_hub(self, visit: Visit) -> bool:
        """An index of tags or authors has only links, but it is one page, and not a series."""
        if _is_suspect(visit) or visit.source in self._hubs or _NUMBER_OR_QUERY.search(urls.target(visit.url)):
            return False
        section = _section(visit.url)
        if Counter(self._hubs.values())[section] >= (_HUBS if section == url_shapes.sections(visit.url)[0] else 1):
            return False
        if len(self._hubs) > _REMEMBERED // 5:
            self._hubs.clear()
        self._hubs[visit.url] = section
        return True

    def _count_barren(self, page: Page) -> None:
        site, counted = urls.site(page.url), 1
        for pattern, limit in _patterns(page.url):
            belief = self.update(site, pattern)
            belief["barren"] = max(1, belief.get("barren", 0) + counted)
            if belief["verdict"] == "trap":
                break
            if belief["barren"] >= limit and not belief["verdict"]:
                belief["verdict"] = "trap"
                counted = 1 - limit  # This pattern explains its pages, so they no longer count against wider ones.
        self._test_series(page, self.update(site, url_shapes.shape(page.url)))

    def _test_series(self, page: Page, belief: Belief) -> None:
        """Before a shape is given up, leap ahead in the number that its pages differ in."""
        if "leap" in belief:
            return
        for other in filter(None, (page.visit.source, belief.get("last"))):
            belief["number"] = series.step(page.url, other) or belief.get("number")
        belief["last"] = page.url
        if belief["verdict"] == "trap" and belief.get("number") and (leap := series.leap(page.url, belief["number"])):
            belief["leap"] = leap
            page.probes.append(leap)

    def _reopen(self, url: str) -> None:
        site = urls.site(url)
        for pattern, _ in _patterns(url):
            if self.beliefs(site).get(pattern, {}).get("barren") != 0:
                belief = self.update(site, pattern)
                belief["barren"] = 0
                if belief["verdict"] == "trap":
                    belief["verdict"] = None
                    self.relent(site)


def _is_suspect(visit: Visit) -> bool:
    return visit.referral is Referral.DOUBTFUL or _is_refinement(visit)


def _is_refinement(visit: Visit) -> bool:
    """Whether the link leads back to its own page with several parameters, as filters do."""
    return "&" in visit.url and (visit.source or "").startswith(visit.url.partition("?")[0] + "?")


def _in_real_series(beliefs: Mapping[str, Belief], visit: Visit) -> bool:
    """Paging through a filtered list is a real series. Changing its filters is not."""
    belief = beliefs.get(url_shapes.shape(visit.url), {})
    if belief.get("verdict") != "real":
        return False
    return not _is_refinement(visit) or belief.get("number") in (None, series.step(visit.url, visit.source or ""))


def _section(url: str) -> str:
    return url_shapes.sections(url)[:2][-1]


def _patterns(url: str) -> list[tuple[str, int]]:
    """With their limits, narrowest first."""
    shape = url_shapes.shape(url)
    any_query = [(shape.partition("?")[0] + "?…", _QUERY_LIMIT)] if "?" in shape else []
    sections = list(zip(url_shapes.sections(url), _SECTION_LIMITS, strict=False))
    return [(shape, _SHAPE_LIMIT), *any_query, *reversed(sections)]
