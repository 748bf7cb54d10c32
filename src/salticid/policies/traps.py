"""Detects URL patterns that never end and bring no new content, such as calendars and permutations of filters.

The links of a page that has no new words are suspect, and so are links that pile up parameters on their own page. Such
a page is barren unless it has figures of its own, or is one of a few copies of a text. Each pattern of URLs has a
count of the suspect links in a row that led only to barren pages. Past a limit the pattern is a trap, and its suspect
links are parked. Any other page in the pattern, or behind it, opens it again. No other link is ever parked, so a trap
cannot hide a page that is linked well.

A series of numbers or dates is also asked for a page far ahead. That shows whether it ends, and whether it makes up
its figures.
"""

import re
from collections import Counter
from collections.abc import Mapping

from salticid.model.page import Page
from salticid.model.policy import Decision, Park
from salticid.model.visit import Kind, Referral, Visit
from salticid.policies import series
from salticid.policies.learner import Belief, Learner, is_sample
from salticid.policies.novelty import Copies, Novelty
from salticid.policies.site_noise import SiteNoise
from salticid.web import url_shapes, urls

_SHAPE_LIMIT = 12
_QUERY_LIMIT = 20  # For one path, with any parameters.
_SECTION_LIMITS = (120, 35, 25)  # For the host, one segment and two: a trap may vary its shape too.
_ENDING_LIMIT = 120  # For dates that end. They may still run empty for years.
_MOST_COPIES = 12  # Text that more pages have is the template.
_BY_CHANCE = 3  # Pages that may have the same figure without its being part of the template.
_FIRST_LOOKS, _LOOK_EVERY = 12, 50  # After so many pages with new figures, two are fetched twice.
_HUBS = 4  # At the top of a host. A section has one.
_TRUSTED_AFTER, _SPOT_CHECK = 12, 16
_REMEMBERED = 5000
_NUMBER_OR_QUERY = re.compile(r"[\d?]")


class Traps(Learner):
    state_name = "Traps"
    reason = "trap"

    def __init__(self, noise: SiteNoise) -> None:
        super().__init__()
        self._noise, self._novelty, self._copies = noise, Novelty(), Copies()
        self._targets: dict[str, int] = {}  # For each path with refinements, a hash of where its last page led.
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

    def second_look(self, page: Page) -> str | None:
        """Figures keep a pattern open, so make sure that they are not noise."""
        if page.second_looks or not (page.visit.kind is Kind.PAGE and _is_suspect(page.visit)):
            return None
        site, host = urls.site(page.url), _patterns(page.url)[-1][0]
        belief = self.beliefs(site).get(host, {})
        if belief.get("figures", 0) < _FIRST_LOOKS + belief.get("looks", 0) // 2 * _LOOK_EVERY:
            return None
        self.update(site, host)["looks"] = belief.get("looks", 0) + 1
        return page.url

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
            self._credit(visit)
            return
        self._runs[kind] = 0
        page.doubtful = not visit.is_seed and not self._is_hub(visit)
        site, shape = urls.site(page.url), url_shapes.shape(page.url)
        if self.beliefs(site).get(shape, {}).get("verdict") == "real" and not _is_refinement(visit):
            return
        is_its_own = self._has_text_of_its_own(page, self.beliefs(site).get(shape, {}))
        if not _is_suspect(visit):
            return
        if is_its_own:
            self._credit(visit)
        elif self.beliefs(site).get(shape, {}).get("ends"):
            self._count_barren(site, [(shape, _ENDING_LIMIT)])
        elif not _in_real_series(self.beliefs(site), visit):
            self._count_barren(site, _patterns(page.url))
        self._test_series(page, self.update(site, shape))

    def _has_text_of_its_own(self, page: Page, belief: Belief) -> bool:
        """It has no new words. Filters and endless series show copies for ever, so there only figures count."""
        found = self._copies.add(page, self._noise.of(page))
        if not found.figures and _is_suspect(page.visit):
            host = self.update(urls.site(page.url), _patterns(page.url)[-1][0])
            host["figures"] = host.get("figures", 0) + 1
            self.update(urls.site(page.url), url_shapes.shape(page.url))["has_figures"] = True
        if belief.get("makes_up_figures"):
            return False
        if _is_refinement(page.visit):
            return self._is_variant(page) and not found.figures
        return not found.figures if belief.get("is_endless") else found.text < _MOST_COPIES

    def _is_variant(self, page: Page) -> bool:
        """A product's sizes all lead to the same pages, and a list's filters do not."""
        address = page.url.partition("?")[0]
        targets = hash(frozenset(url.partition("?")[0] for url in page.links))
        if len(self._targets) > _REMEMBERED:
            self._targets.clear()
        before, self._targets[address] = self._targets.get(address, targets), targets
        return before == targets

    def inspect(self, page: Page) -> None:
        if page.visit.kind is not Kind.PROBE:
            return
        site, shape = urls.site(page.url), url_shapes.shape(page.url)
        if self.beliefs(site).get(shape, {}).get("leap") != page.url or page.status >= 500:
            return
        belief = self.update(site, shape)
        rarity = self._copies.add(page, self._noise.of(page)) if page.status == 200 and not page.capture.error else None
        # The days of a calendar lead nowhere, but there is one for any date, and it is like the others.
        is_like_others = rarity and url_shapes.has_date(page.url) and rarity.text > _BY_CHANCE
        if rarity and (is_like_others or series.goes_on(page.url, belief["number"], page.links)):
            belief["is_endless"] = True
            belief["makes_up_figures"] = rarity.figures <= _BY_CHANCE
            if belief["makes_up_figures"] or not belief.get("has_figures"):
                belief.update(verdict="trap", barren=max(_SHAPE_LIMIT, belief.get("barren", 0)))
        else:
            belief.update({"verdict": None, "ends": True} if url_shapes.has_date(page.url) else {"verdict": "real"})
            self.relent(site)

    def _credit(self, visit: Visit) -> None:
        if _is_suspect(visit) and visit.source:
            self._reopen(visit.url)
            self._reopen(visit.source)  # A page with nothing but links is worth fetching if they lead here.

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

    def _count_barren(self, site: str, patterns: list[tuple[str, int]]) -> None:
        counted = 1
        for pattern, limit in patterns:
            belief = self.update(site, pattern)
            belief["barren"] = max(1, belief.get("barren", 0) + counted)
            if belief["verdict"] == "trap":
                break
            if belief["barren"] >= limit and not belief["verdict"]:
                belief["verdict"] = "trap"
                counted = 1 - limit  # This pattern explains its pages, so they no longer count against wider ones.

    def _test_series(self, page: Page, belief: Belief) -> None:
        """Once a shape has had many pages with no new words, leap ahead in the number that they differ in."""
        if "leap" in belief:
            return
        for other in filter(None, (page.visit.source, belief.get("last"))):
            belief["number"] = series.step(page.url, other) or belief.get("number")
        belief["last"], belief["wordless"] = page.url, belief.get("wordless", 0) + 1
        belief["number"] = belief.get("number") or (series.LAST if url_shapes.has_date(page.url) else None)
        is_due = belief["verdict"] == "trap" or belief["wordless"] >= _SHAPE_LIMIT
        if is_due and belief["number"] and (leap := series.leap(page.url, belief["number"])):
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
    if belief.get("verdict") != "real" and not (belief.get("ends") and not belief["verdict"]):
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
