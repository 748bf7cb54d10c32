"""Traps: calendars, permutations of filters, and whatever else makes new URLs for ever out of nothing new.

A page that says nothing new is barren, and its links are doubtful. Each pattern of URLs has a count of the
doubtful links in a row that led only to barren pages. Past a limit the pattern is a trap, and its doubtful
links are parked. Any new page in the pattern, or behind it, opens it again. Links on pages that have
something to say are never doubtful, so a trap cannot hide them.
"""

import re
from collections import Counter, OrderedDict
from collections.abc import Mapping

from salticid.model.page import Page
from salticid.model.policy import Decision, Park
from salticid.model.visit import Kind, Referral, Visit
from salticid.policies.learner import Belief, Learner, is_sample
from salticid.policies.novelty import Novelty
from salticid.web import shapes, urls

_SHAPE_LIMIT = 12
_QUERY_LIMIT = 20  # For one path, with any parameters.
_SECTION_LIMITS = (120, 35, 25)  # For the host, one segment and two: a trap may vary its shape too.
_COPIES_LIMIT = 25  # Identical pages in a row, after which links of that shape are parked whoever gives them.
_HUBS = 4  # At the top of a host. A section has one.
_LEAP = 10**8
_LAST_NUMBER = re.compile(r"\d{1,18}(?=\D*$)")
_TRUSTED_AFTER, _SPOT_CHECK = 12, 16
_SHAPES_REMEMBERED = 5000
_PIECES_REMEMBERED = 200_000


class Traps(Learner):
    reason = "trap"

    def __init__(self) -> None:
        super().__init__()
        self._novelties: OrderedDict[str, Novelty] = OrderedDict()
        self._runs: dict[str, int] = {}  # Pages of each kind since the last barren one.
        self._pieces = 0  # In all of them.
        self._hubs: dict[str, str] = {}  # The section of each.
        self._last_text: OrderedDict[str, int] = OrderedDict()

    def judge(self, visit: Visit) -> Decision:
        url, doubtful = visit.url, visit.referral is Referral.DOUBTFUL
        if shapes.repeats(url, 3 if doubtful else 6):
            return Park(self.reason, "its path repeats itself")
        beliefs = self.beliefs(urls.site(url))
        if not beliefs:
            return None
        shape = shapes.shape(url)
        if (own := beliefs.get(shape)) and own["verdict"] == "copies":
            if not is_sample(url, own.get("copies", 0) - _COPIES_LIMIT if own.get("copies", 0) > _COPIES_LIMIT else 0):
                return Park(self.reason, shape)
        elif doubtful and (cut := _cut_by(beliefs, url, shape)):
            pattern, surplus = cut
            return None if is_sample(url, 2 * surplus) else Park(self.reason, pattern)
        return None

    def see(self, page: Page) -> None:
        visit, site, shape = page.visit, urls.site(page.url), shapes.shape(page.url)
        kind = shape if re.search(r"[\d?]", urls.target(page.url)) else shapes.sections(page.url)[:2][-1]
        if len(self._runs) > _SHAPES_REMEMBERED:
            self._runs.clear()
        run = self._runs[kind] = self._runs.get(kind, 0) + 1
        # Reading a page's text costs as much as parsing it, so a kind that keeps being new gets only spot checks.
        if (
            run > _TRUSTED_AFTER
            and run % (_SPOT_CHECK if run < 10 * _SPOT_CHECK else 3 * _SPOT_CHECK)
            and visit.referral is not Referral.DOUBTFUL
        ):
            return
        self._count_copies(page, site, shape)
        if self._is_new(page):
            if visit.referral is Referral.DOUBTFUL and visit.source:
                self._reopen(page.url)
                self._reopen(visit.source)  # A page with nothing but links is worth fetching if they lead here.
            return
        self._runs[kind] = 0
        if not visit.is_seed and not self._is_hub(visit):
            page.doubtful = True
            if visit.referral is Referral.DOUBTFUL:
                self._count_barren(page, site, shape)

    def inspect(self, page: Page) -> None:
        """Read the answer to a leap. A real series has ended long before; a trap goes on."""
        if page.visit.kind is not Kind.PROBE:
            return
        site, shape = urls.site(page.url), shapes.shape(page.url)
        if self.beliefs(site).get(shape, {}).get("leap") != page.url:
            return
        goes_on = page.status == 200 and not page.capture.error and shape in map(shapes.shape, page.links)
        if page.status < 500 and not (goes_on and not self._is_new(page)):
            self.update(site, shape)["verdict"] = "real"
            self.relent(site)

    def _is_new(self, page: Page) -> bool:
        host = urls.host(page.url)
        if host not in self._novelties:
            self._novelties[host] = Novelty()
        self._novelties.move_to_end(host)
        self._pieces -= len(novelty := self._novelties[host])
        new = novelty.is_new(page, by_word=shapes.has_date(page.url) or "&" in page.url)
        self._pieces += len(novelty)
        while self._pieces > _PIECES_REMEMBERED and len(self._novelties) > 1:
            self._pieces -= len(self._novelties.popitem(last=False)[1])
        return new

    def _is_hub(self, visit: Visit) -> bool:
        """An index of tags or authors has only links, but it is one page, and not a series."""
        if (
            visit.referral is Referral.DOUBTFUL
            or visit.source in self._hubs
            or re.search(r"[\d?]", urls.target(visit.url))
        ):
            return False
        section = shapes.sections(visit.url)[:2][-1]
        siblings_allowed = _HUBS if section == shapes.sections(visit.url)[0] else 1
        if Counter(self._hubs.values())[section] >= siblings_allowed:
            return False
        if len(self._hubs) > 1000:
            self._hubs.clear()
        self._hubs[visit.url] = section
        return True

    def _count_copies(self, page: Page, site: str, shape: str) -> None:
        text = hash(page.body if page.markup is None else (page.visible_text, *page.outline.images()))
        same = self._last_text.pop(shape, None) == text and page.text_length > 0
        self._last_text[shape] = text
        if len(self._last_text) > _SHAPES_REMEMBERED:
            self._last_text.popitem(last=False)
        if same or self.beliefs(site).get(shape, {}).get("copies"):
            belief = self.update(site, shape)
            belief["copies"] = belief.get("copies", 0) + 1 if same else 0
            if belief["copies"] >= _COPIES_LIMIT and belief["verdict"] != "real":
                belief["verdict"] = "copies"
            elif not same and belief["verdict"] == "copies":
                belief["verdict"] = None
                self.relent(site)

    def _count_barren(self, page: Page, site: str, shape: str) -> None:
        if self.beliefs(site).get(shape, {}).get("verdict") == "real":
            return
        counted = 1
        for pattern, limit in _patterns(page.url, shape):
            belief = self.update(site, pattern)
            belief["barren"] = max(0, belief.get("barren", 0) + counted)
            if belief["verdict"]:
                return
            if belief["barren"] >= limit:
                belief["verdict"] = "trap"
                counted = 1 - limit  # This pattern explains its pages, so they no longer count against wider ones.
                if pattern == shape and "leap" not in belief and (leap := _leap(page.url)):
                    belief["leap"] = leap
                    page.probes.append(leap)

    def _reopen(self, url: str) -> None:
        site, shape = urls.site(url), shapes.shape(url)
        self.update(site, shape)["fruitful"] = True
        for pattern, _ in _patterns(url, shape):
            if self.beliefs(site).get(pattern, {}).get("barren"):
                belief = self.update(site, pattern)
                belief["barren"] = 0
                if belief["verdict"] == "trap":
                    belief["verdict"] = None
                    self.relent(site)


def _patterns(url: str, shape: str) -> list[tuple[str, int]]:
    """With their limits, narrowest first."""
    any_query = [(shape.partition("?")[0] + "?…", _QUERY_LIMIT)] if "?" in shape else []
    sections = list(zip(shapes.sections(url), _SECTION_LIMITS, strict=False))
    return [(shape, _SHAPE_LIMIT), *any_query, *reversed(sections)]


def _cut_by(beliefs: Mapping[str, Belief], url: str, shape: str) -> tuple[str, int] | None:
    """The trap that a URL is in, and how many checks have confirmed it."""
    for pattern, limit in _patterns(url, shape):
        belief = beliefs.get(pattern, {})
        if belief.get("verdict") == "trap":
            return pattern, max(0, belief.get("barren", 0) - limit)
        if belief.get("verdict") == "real" or belief.get("fruitful"):
            break
    return None


def _leap(url: str) -> str | None:
    """The URL far ahead in a numbered series. Dates and combinations of filters are not such series."""
    target = urls.target(url)
    if shapes.has_date(url) or "&" in target or not (number := _LAST_NUMBER.search(target)):
        return None
    return f"{urls.origin(url)}{target[: number.start()]}{int(number[0]) + _LEAP}{target[number.end() :]}"
