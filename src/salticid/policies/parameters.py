"""Learns which URL parameters do not change the content: session ids, tracking tags, and any that prove idle.

Two pages at one path that differ in a parameter are evidence about it. It is idle once they have been the
same often enough, and needed, for good, as soon as they differ. Beliefs are named `PATH name` or
`PATH name=value`, where a PATH of `*` is the whole site.

A parameter may matter on only some pages, as a language does. So unless its values are random, and if few links were
parked, those are fetched after all, once the site has nothing else queued.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping

from salticid.model.page import Page
from salticid.model.policy import Decision, Offer, Park, Skip
from salticid.model.reasons import FETCHED_AS
from salticid.model.visit import Kind, Referral, Visit
from salticid.policies.fingerprints import TOKEN, RecentSnapshots, Snapshot
from salticid.policies.learner import Belief, Learner, is_sample
from salticid.policies.site_noise import SiteNoise
from salticid.policies.site_policy import SavedStates
from salticid.web import urls
from salticid.web.url_tags import ALWAYS_IDLE, LIKELY_SESSION, SESSION_IN_PATH

_DIGITS = re.compile(r"\d+")
_PROOF = 3
_PROOF_FOR_NUMBERS = 10  # Pages past the end, and deleted items, look alike without being one page.
_FEW_PARKED = 120
_SLOWER = 4

_Query = dict[str, str]


class Parameters(Learner):
    state_name = "Parameters"
    reason = "parameter"

    def __init__(self, noise: SiteNoise) -> None:
        super().__init__()
        self._noise, self._earlier = noise, RecentSnapshots()
        self._parking: set[str] = set()  # The sites that have links to fetch after all.

    def resume(self, saved: SavedStates) -> None:
        super().resume(saved)
        self._parking = {site for site, beliefs in saved.having("parked") if _worth_fetching(beliefs)}

    def judge(self, visit: Visit) -> Decision:
        url = visit.url
        if "?" not in url and ";" not in url and "(" not in url:
            return None
        address, _, query = url.partition("?")
        site, path = urls.site(url), _path_pattern(address)
        kept: list[str] = []
        dropped = learned = False
        for pair in filter(None, query.split("&")):
            pattern, belief = _verdict_on(self.beliefs(site), path, pair)
            if belief.get("verdict") == "idle":
                # The pages on which it matters may come late, so checks get rarer slowly, and for numbers never.
                checks = 0 if _is_number(pair.partition("=")[2]) else belief.get("checks", 0)
                checks //= _SLOWER if "parked" in belief else 1
                idle = visit.referral is not Referral.LINK or not is_sample(url, checks)
                if idle and "parked" in belief and not visit.is_revisit:
                    self.update(site, pattern)["parked"] += 1
                    self._parking.add(site)
                learned = True
            else:
                idle = (belief.get("verdict") == "session" and bool(LIKELY_SESSION.fullmatch(pair))) or (
                    not belief and bool(ALWAYS_IDLE.fullmatch(pair.partition("=")[0]))
                )
                learned |= idle and bool(belief)
            dropped |= idle
            kept += [] if idle else [pair]
        plain = SESSION_IN_PATH.sub("", address)
        if plain == address and not dropped and not url.endswith("?"):
            return None
        plain += f"?{'&'.join(kept)}" if kept else ""
        if visit.hops and plain == visit.source:
            return None  # The site insists on it.
        return (Park if learned else Skip)(self.reason, FETCHED_AS + plain, instead=plain)

    def offers(self, is_drained: Callable[[str], bool]) -> Iterable[Offer]:
        for site in [site for site in self._parking if is_drained(site)]:
            self._parking.remove(site)
            for pattern in _worth_fetching(self.beliefs(site)):
                self.update(site, pattern)["verdict"] = "fetched"
                self.relent(site)
        return ()

    def second_look(self, page: Page) -> str | None:
        """Before a parameter is believed to matter, see whether the difference is noise."""
        if page.visit.kind is not Kind.PAGE or "?" not in page.url:
            return None
        asked = {look and look.url for look in page.second_looks}
        beliefs = self.beliefs(urls.site(page.url))
        is_open = any(beliefs.get(f"* {name}", {}).get("verdict") != "needed" for name in _query_of(page.url))
        if is_open and page.url not in asked and None not in asked and self._is_unsure(page):
            twins = [twin for _, twin in self._twins(page) if twin.title == page.title]
            if any(not Snapshot.of(page).is_same(twin, self._noise.of(page)) for twin in twins):
                return page.url
        return None

    def inspect(self, page: Page) -> None:
        """A page that is an error without its parameters needs them."""
        if page.status in (400, 404) and "?" not in page.url and page.visit.kind is Kind.PAGE:
            site, path = urls.site(page.url), _path_pattern(page.url)
            idle = [key for key, belief in self.beliefs(site).items() if belief["verdict"] in ("idle", "session")]
            for key in idle:
                # One path among many of its pattern may simply be a dead link.
                is_session = self.beliefs(site)[key]["verdict"] == "session"
                if (is_session or key.startswith(f"{path} ")) and path.endswith(urls.target(page.url)):
                    self._needed(site, path, key.rpartition(" ")[2].partition("=")[0])

    def see(self, page: Page) -> None:
        if "?" not in page.url and "?" not in "".join(page.links):  # As on most pages.
            return
        self._notice_sessions(page)
        if self._is_unsure(page):
            self._compare(page)

    def _is_unsure(self, page: Page) -> bool:
        address, _, query = page.url.partition("?")
        if not query:
            return f" {address}?" in " ".join(["", *page.links]) and page.text_length > 0
        beliefs, path = self.beliefs(urls.site(page.url)), _path_pattern(address)
        is_open = any(beliefs.get(f"{path} {name}", {}).get("verdict") != "needed" for name in _query_of(page.url))
        return is_open and page.text_length > 0

    def _notice_sessions(self, page: Page) -> None:
        """What looks like a session id may name a story. A session is handed on to nearly all of a page's links."""
        site = urls.site(page.url)
        if not any(LIKELY_SESSION.search(url.partition("?")[2]) for url in page.links if "?" in url):
            return
        links = [url for url in page.links if urls.site(url) == site and len(url) <= page.settings.max_url_length]
        targets: dict[str, set[str]] = defaultdict(set)  # By name, and by name and value.
        for url in links:
            for pair in filter(LIKELY_SESSION.fullmatch, url.partition("?")[2].split("&")):
                targets[pair].add(url)
                targets[pair.partition("=")[0]].add(url.partition("?")[0])
        for key, found in targets.items():
            pattern, share = f"* {key.partition('=')[0]}", 2 / 3 if "=" in key else 1
            if len(found) >= max(_PROOF, share * len(links)) and not self.beliefs(site).get(pattern, {}).get("verdict"):
                self.update(site, pattern)["verdict"] = "session"

    def _twins(self, page: Page) -> Iterator[tuple[str | None, Snapshot]]:
        """Earlier pages at its path: those that differ in one parameter, with its name, and one with the same title."""
        address, query = page.url.partition("?")[0], _query_of(page.url)
        for name in query:
            rest = _without(query, name)
            yield from (
                (name, twin) for key in ((address, rest, name), (address, rest)) if (twin := self._earlier.get(key))
            )
        if twin := self._earlier.get((address, page.title)):
            yield None, twin

    def _compare(self, page: Page) -> None:
        site, address, query = urls.site(page.url), page.url.partition("?")[0], _query_of(page.url)
        path, snapshot, noise = _path_pattern(address), Snapshot.of(page), self._noise.of(page)
        idle: set[tuple[str, str]] = set()
        for name, twin in list(self._twins(page)):
            differing = query.items() ^ _query_of(twin.url).items()
            if snapshot.is_same(twin, noise):
                idle |= differing
            elif len(names := {name} if name else {name for name, _ in differing}) == 1:
                self._needed(site, path, names.pop())
        for name, value in sorted(idle):
            self._same(site, path, address, name, value)
        keys: list[Hashable] = [(address, page.title), (address, frozenset(query.items()))]
        for key in [*keys, *((address, _without(query, name), name) for name in query)]:
            self._earlier.put(key, snapshot)

    def _same(self, site: str, path: str, address: str, name: str, value: str) -> None:
        proof = _PROOF_FOR_NUMBERS if _is_number(value) else _PROOF
        for pattern in _patterns(path, f"{name}={value}"):
            if "=" in pattern.rpartition(" ")[2] and len(value) > 12:
                continue  # So long a value will not come again.
            belief = self.update(site, pattern)
            if belief["verdict"]:
                belief["checks"] = belief.get("checks", 0) + 1
                continue
            values, pages = belief.setdefault("values", []), belief.setdefault("pages", [])
            values += [value] if value not in values and len(values) < proof else []
            pages += [address] if address not in pages and len(pages) < _PROOF else []
            one_value = pattern.endswith(f"={value}")
            if (one_value or len(values) >= proof) and (len(pages) >= _PROOF or not (one_value or pattern[0] == "*")):
                belief.clear()
                belief.update({"verdict": "idle"} if TOKEN.search(f"={value}") else {"verdict": "idle", "parked": 0})

    def _needed(self, site: str, path: str, name: str) -> None:
        for pattern in (f"{path} {name}", f"* {name}"):
            if self.beliefs(site).get(pattern, {}).get("verdict") not in ("needed", "session"):
                belief = self.update(site, pattern)
                belief.clear()
                belief["verdict"] = "needed"
                self.relent(site)


def _verdict_on(beliefs: Mapping[str, Belief], path: str, pair: str) -> tuple[str, Belief]:
    """The narrowest belief decides. A name that is needed on another path says nothing about this one."""
    for pattern in _patterns(path, pair):
        if (belief := beliefs.get(pattern)) and belief["verdict"]:
            return pattern, {} if pattern[0] == "*" and belief["verdict"] == "needed" else belief
    return "", {}


def _worth_fetching(beliefs: Mapping[str, Belief]) -> list[str]:
    """The patterns whose parameter has parked few links, counting those of the path and of the site together."""
    parked: Counter[str] = Counter()
    for pattern, belief in beliefs.items():
        parked[pattern.rpartition(" ")[2]] += belief.get("parked", 0)
    parking = (pattern for pattern, belief in beliefs.items() if belief["verdict"] == "idle" and belief.get("parked"))
    return [pattern for pattern in parking if parked[pattern.rpartition(" ")[2]] <= _FEW_PARKED]


def _query_of(url: str) -> _Query:
    query: _Query = {}
    for name, _, value in (pair.partition("=") for pair in filter(None, url.partition("?")[2].split("&"))):
        query[name] = f"{query[name]},{value}" if name in query else value
    return query


def _without(query: _Query, name: str) -> frozenset[tuple[str, str]]:
    return frozenset(item for item in query.items() if item[0] != name)


def _patterns(path: str, pair: str) -> Iterator[str]:
    name, _, value = pair.partition("=")
    yield from (f"{path} {name}", f"{path} {pair}")
    if not _is_number(value):  # An id or a page number that three paths ignore may be all that matters on a fourth.
        yield from (f"* {name}", f"* {pair}")


def _is_number(value: str) -> bool:
    """Such as `12`, `P0012` or `2026-03-01`, but no random token."""
    return _DIGITS.search(value) is not None and not TOKEN.search(f"={value}")


def _path_pattern(address: str) -> str:
    return urls.host(address) + _DIGITS.sub("N", urls.target(address))
