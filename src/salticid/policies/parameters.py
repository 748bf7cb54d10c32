"""Learns which URL parameters do not change the content: session ids, tracking tags, and any that prove idle.

Two pages at one path that differ in a parameter are evidence about it. It is idle once they have been the
same often enough, and needed, for good, as soon as they differ. Beliefs are named `PATH name` or
`PATH name=value`, where a PATH of `*` is the whole site.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from salticid.model.page import Page
from salticid.model.policy import Decision, Park, Skip
from salticid.model.visit import Kind, Referral, Visit
from salticid.policies.fingerprints import PATH_TOKEN, TOKEN, RecentValues, fingerprints
from salticid.policies.learner import Belief, Learner, is_sample
from salticid.web import urls

_ALWAYS_IDLE = re.compile(
    r"utm_\w+|(?:fb|g|d|ms|y|tw|tt)clk?id|mc_[ce]id|_ga|_gl|_hs(?:enc|mi)|igshid"
    r"|(?:php|j|asp)sess(?:ion)?id\w*|cfid|cftoken|oscsid|zenid",
    re.IGNORECASE,
)
# These names may also mean a story or a section, so the value must look the part too.
_LIKELY_SESSION = re.compile(
    r"(?:s|sid|sess|session|sess(?:ion)?[_-]?id)=(?=.*\d)(?=.*[a-z])[a-z0-9]{24,}", re.IGNORECASE
)
_SESSION_IN_PATH = re.compile(r";(?:j|php)?sess(?:ion)?id=[^/;?]*|;sid=\w{16,}|/\(S\(\w+\)\)", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")
_PROOF = 3
_PROOF_FOR_NUMBERS = 10  # Pages past the end, and deleted items, look alike without being one page.
_NAMED_LINKS = 5

_Query = dict[str, str]


class Parameters(Learner):
    state_name = "Parameters"
    reason = "parameter"

    def __init__(self) -> None:
        super().__init__()
        self._earlier = RecentValues()

    def judge(self, visit: Visit) -> Decision:
        url = visit.url
        if "?" not in url and ";" not in url and "(" not in url:
            return None
        address, _, query = url.partition("?")
        beliefs, path = self.beliefs(urls.site(url)), _path_pattern(address)
        kept: list[str] = []
        dropped = learned = False
        for pair in filter(None, query.split("&")):
            belief = _verdict_on(beliefs, path, pair)
            if belief and belief["verdict"] == "idle":
                # The first hundred items may all be withdrawn, so checks of a number never get rarer.
                checks = 0 if _is_number(pair.partition("=")[2]) else belief.get("checks", 0)
                is_check = visit.referral is Referral.LINK and is_sample(url, checks)
                idle, learned = not is_check, True
            else:
                idle = not belief and _is_well_known(pair)
            dropped |= idle
            kept += [] if idle else [pair]
        plain = _SESSION_IN_PATH.sub("", address)
        if plain == address and not dropped and not url.endswith("?"):
            return None
        plain += f"?{'&'.join(kept)}" if kept else ""
        if visit.hops and plain == visit.source:
            return None  # The site insists on it.
        return (Park if learned else Skip)(self.reason, f"fetched as {plain}", instead=plain)

    def inspect(self, page: Page) -> None:
        """A page that is an error without its parameters needs them."""
        if page.status in (400, 404) and "?" not in page.url and page.visit.kind is Kind.PAGE:
            site, path = urls.site(page.url), _path_pattern(page.url)
            idle = [key for key, belief in self.beliefs(site).items() if belief["verdict"] == "idle"]
            for key in idle:
                # One path among many of its pattern may simply be a dead link.
                if key.startswith(f"{path} ") and path.endswith(urls.target(page.url)):
                    self._needed(site, path, key.rpartition(" ")[2].partition("=")[0])

    def see(self, page: Page) -> None:
        site, (address, _, query) = urls.site(page.url), page.url.partition("?")
        with_queries = [url for url in page.links if "?" in url and len(url) <= page.settings.max_url_length]
        if with_queries:
            self._notice_named_sessions(site, page, with_queries)
        if query:
            beliefs, path = self.beliefs(site), _path_pattern(address)
            names = (pair.partition("=")[0] for pair in query.split("&"))
            unsure = any(beliefs.get(f"{path} {name}", {}).get("verdict") != "needed" for name in names)
        else:
            unsure = any(url.startswith(address + "?") for url in with_queries)
        if unsure and page.text_length > 0:
            self._compare(site, page)

    def _notice_named_sessions(self, site: str, page: Page, links: list[str]) -> None:
        """Links with different texts that differ only in a "session id" show that it names the content."""
        found = ((url, match) for url in links if (match := _LIKELY_SESSION.search(url)) and urls.site(url) == site)
        texts = {(url.replace(match[0], ""), match[0].partition("=")[0], page.links[url]) for url, match in found}
        for (rest, name), count in Counter(text[:2] for text in texts).items():
            if count >= _NAMED_LINKS:
                self._needed(site, _path_pattern(rest.partition("?")[0]), name)

    def _compare(self, site: str, page: Page) -> None:
        address, _, text = page.url.partition("?")
        query: _Query = {}
        for name, _, value in (pair.partition("=") for pair in filter(None, text.split("&"))):
            query[name] = f"{query[name]},{value}" if name in query else value
        exact, loose = fingerprints(page)
        # A number in the URL may choose numbers on the page. Otherwise they are counters, and do not matter.
        numbered = any(map(_is_number, query.values()))
        contents = [exact] if numbered else [loose] if query else [exact, loose]
        path = _path_pattern(address)
        for content in contents:
            if (twin := self._earlier.swap((address, content), query)) is not None:
                for name, value in query.items() ^ twin.items():
                    self._same(site, path, address, name, value)
        self._earlier.swap((address, frozenset(query.items())), (exact, loose))
        for name in query:
            rest = frozenset(item for item in query.items() if item[0] != name)
            others = self._earlier.swap((address, rest, name), (exact, loose)), self._earlier.get((address, rest))
            if any(other and contents[0] not in other for other in others):
                self._needed(site, path, name)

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
                belief["verdict"] = "idle"

    def _needed(self, site: str, path: str, name: str) -> None:
        for pattern in (f"{path} {name}", f"* {name}"):
            if self.beliefs(site).get(pattern, {}).get("verdict") != "needed":
                belief = self.update(site, pattern)
                belief.clear()
                belief["verdict"] = "needed"
                self.relent(site)


def without_tags(url: str) -> str:
    """The URL without the session ids and tracking tags that have well-known names."""
    address, _, query = url.partition("?")
    pairs = filter(None, query.split("&"))
    kept = [pair for pair in pairs if not _is_well_known(pair)]
    return _SESSION_IN_PATH.sub("", address) + (f"?{'&'.join(kept)}" if kept else "")


def _is_well_known(pair: str) -> bool:
    return bool(_ALWAYS_IDLE.fullmatch(pair.partition("=")[0]) or _LIKELY_SESSION.fullmatch(pair))


def _verdict_on(beliefs: Mapping[str, Belief], path: str, pair: str) -> Belief | None:
    """The narrowest belief decides. A name that is needed on another path says nothing about this one."""
    for pattern in _patterns(path, pair):
        if (belief := beliefs.get(pattern)) and belief["verdict"] in ("idle", "needed"):
            return None if pattern[0] == "*" and belief["verdict"] == "needed" else belief
    return None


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


_SESSION_PROOF = 3


class PathSessions(Learner):
    """Session ids that are a segment of the path, as in `/s/9f86d081884c7d65/news`.

    The segment cannot be dropped, so once it has proved idle, every link is fetched with the same one.
    """

    state_name = "PathSessions"
    reason = "parameter"

    def __init__(self) -> None:
        super().__init__()
        self._earlier = RecentValues()

    def judge(self, visit: Visit) -> Decision:
        beliefs, url = self.beliefs(urls.site(visit.url)), visit.url
        if not beliefs or visit.hops or not (token := PATH_TOKEN.search(url)):
            return None
        belief = beliefs.get(url[: token.start()], {})
        if belief.get("verdict") != "idle" or belief.get("value", token[0]) == token[0]:
            return None
        if visit.referral is Referral.LINK and is_sample(url, 2 * belief.get("checks", 0)):
            return None
        usual = url.replace(token[0], belief["value"], 1)
        return Park(self.reason, f"fetched as {usual}", instead=usual)

    def see(self, page: Page) -> None:
        if not (token := PATH_TOKEN.search(page.url)):
            return
        site, start = urls.site(page.url), page.url[: token.start()]
        if self.beliefs(site).get(start, {}).get("verdict") == "needed" or not page.text_length:
            return
        content = fingerprints(page)[0]
        earlier = self._earlier.swap(page.url.replace(token[0], "", 1), content)
        if earlier is None:
            return
        belief = self.update(site, start)
        if earlier != content:
            belief["verdict"] = "needed"
            self.relent(site)
        elif belief["verdict"]:
            belief["checks"] = belief.get("checks", 0) + 1
        else:
            belief["pages"] = belief.get("pages", 0) + 1
            if belief["pages"] >= _SESSION_PROOF:
                belief.update(verdict="idle", value=token[0])
