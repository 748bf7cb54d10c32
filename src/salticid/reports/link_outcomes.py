"""Where a link led at a time, and whether it worked, was broken, or cannot be told from what the crawl asked."""

from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from salticid.model import reasons
from salticid.model.page import Page
from salticid.model.reasons import AS_A_SEED, FETCHED_AS, RESUMING, SOFT_404, Reason
from salticid.model.visit import State, Visit
from salticid.policies.link_checks import CHECKABLE, CHECKED, NOT_A_FILE
from salticid.spelling import Opt
from salticid.store import answers
from salticid.store.answers import REDIRECTS, Answer
from salticid.store.archive import Unreadable
from salticid.store.reader import Reader
from salticid.web import urls

# Why a link was not checked, apart from the reasons for which a URL is skipped.
DOUBTS = {
    "unchecked": Reason("outside the crawl, or an image or the like", "crawl with {}", Opt("check_links", True)),
    "queued": Reason("still queued", "{} goes on", RESUMING),
    "later": Reason("not asked for by that time"),
    "unmet": Reason("never queued, as past a limit on a page's links", "raise {}", Opt("max_links")),
    "offline": Reason("out of reach of this machine's network", "once it is online, {} tries again", RESUMING),
    "cookie-loop": Reason("redirects that go round in a circle, but may end for a visitor who keeps their cookies"),
    "unstored-fragment": Reason("a #fragment of a page that is not stored whole", "give the page {}", AS_A_SEED),
    "scripted-fragment": Reason("a #fragment that the page's scripts may answer to"),
    "unrendered-fragment": Reason("a #fragment that a script may add", "crawl with {}", Opt("render", "always")),
}

_CACHED = 50_000
# A past request has only the words of its error. These begin those that say nothing against the link.
_EXCUSES = {
    "a bot challenge": "challenge",
    "a login": "login",
    "the session ended": "login",
    "a notice, a login form": "unavailable",
    "cannot connect to the proxy": "proxy",
    "the proxy": "proxy",
    "the SOCKS proxy": "proxy",
}
_OFFLINE = ("temporary failure in name resolution", "try again", "network is unreachable")
_NEVER_FOUND = (".invalid", ".example", ".test")  # RFC 6761.
_DEAD_HOST = ("cannot find", "cannot connect", "no secure connection", "the certificate of")


class Outcome(NamedTuple):
    url: str  # The last on the way.
    status: int | None = None
    error: str | None = None  # Why it is broken.
    doubt: str | None = None  # The reason for which that is not known.
    fragment: str | None = None  # If a redirect puts it in the place of the link's own.


class Hop(NamedTuple):
    status: int
    target: str
    fragment: str | None
    sets_cookie: bool = False


class Outcomes:
    def __init__(self, reader: Reader, as_of: float | None) -> None:
        self._reader, self._as_of, self._settings = reader, as_of, reader.manifest.settings
        self._problems = {problem.host: problem.reason for problem in reader.host_problems()}
        self.of, self._answer = lru_cache(_CACHED)(self._follow), lru_cache(_CACHED // 50)(self._last_answer)

    def redirect(self, url: str) -> Hop | None:
        """The HTTP redirect that a URL gave."""
        answer = self._answer(url)
        if not answer or answer.status not in REDIRECTS:
            return None
        if (page := self._read(url, answer)) and page.redirect:
            _, mark, fragment = page.capture.values("location")[0].encode("latin-1").partition(b"#")
            named = fragment.decode(errors="replace") if mark else None
            return Hop(answer.status, page.redirect, named, bool(page.capture.values("set-cookie")))
        target = self._reader.redirect_of(url) if answer.is_latest else None
        return Hop(answer.status, target, None) if target else None

    def _follow(self, url: str) -> Outcome:
        passed: dict[str, Hop] = {}
        url, fragment = self._as_asked(url), None
        while hop := self.redirect(url):
            passed[url] = hop
            url = hop.target if (asked := self._as_asked(hop.target)) in passed else asked  # A site may add the tag.
            fragment = fragment if hop.fragment is None else hop.fragment
            if url in passed or len(passed) > urls.MOST_REDIRECTS:
                return self._endless(url, passed)
        outcome = self._judge(url)._replace(fragment=fragment)
        if passed and outcome.error:
            return outcome._replace(error=f"redirects to {url}: {outcome.error}")
        return outcome

    def _as_asked(self, url: str) -> str:
        """A link with a tracking tag was asked for without it. A parameter that only seems idle is no such proof."""
        entry = None if self._answer(url) else self._reader.find(url)
        is_stripped = entry and entry.state is State.SKIPPED and entry.detail.startswith(FETCHED_AS)
        return entry.detail.removeprefix(FETCHED_AS) if entry and is_stripped else url

    def _endless(self, url: str, passed: dict[str, Hop]) -> Outcome:
        hops, entry = list(passed.values()), self._reader.find(url)
        if entry and entry.state is State.QUEUED:
            return Outcome(url, doubt="queued")
        if entry and entry.visit.is_check and any(hop.sets_cookie for hop in hops):  # A check tries no cookies.
            return Outcome(url, doubt="cookie-loop")
        reason = "redirect-loop" if url in passed else "too-many-redirects"
        return Outcome(url, hops[-1].status, reasons.explain(reason).meaning)

    def _judge(self, url: str) -> Outcome:
        if (answer := self._answer(url)) is None:
            return self._unasked(url)
        status, error, entry = answer.status, answer.error or "", self._reader.find(url)
        state, reason = entry[1:3] if entry and answer.is_latest else (None, "")
        if reason == "soft-404" or error == SOFT_404:
            return Outcome(url, status, f"soft 404: {reasons.explain('soft-404').meaning}")
        if state is State.STORED:  # Even if a second look at it then failed.
            version = self._reader.current_version(url)
            return Outcome(url, version.status if version else status)
        if doubt := self._doubt(url, answer):
            return Outcome(url, status, doubt=doubt)
        if status is None or status >= 400 or status in REDIRECTS:
            if state is State.QUEUED and status not in (404, 410):  # It is to be tried again.
                return Outcome(url, status, doubt=self._problems.get(urls.host(url), "queued"))
            return Outcome(url, status, f"HTTP {status}" if status and status >= 400 else error or "no target")
        return Outcome(url, status, error if error == NOT_A_FILE else None)

    def _doubt(self, url: str, answer: Answer) -> str | None:
        """Why an answer may be meant for the crawler alone, or come from its own network."""
        error, status = answer.error or "", answer.status
        if named := next((reason for start, reason in _EXCUSES.items() if error.startswith(start)), None):
            return named
        if status is None:
            return "offline" if error.endswith(_OFFLINE) and not urls.hostname(url).endswith(_NEVER_FOUND) else None
        if status == 403 and (robots := self._robots(url)) and robots.status == 403:  # It refuses us everything.
            return "challenge"
        return "login" if status == 401 else f"http-{status}" if status in (407, 429) or status > 599 else None

    def _unasked(self, url: str) -> Outcome:
        """Nothing is asked of a host before its robots.txt, so that is where a dead one fails."""
        entry, robots = self._reader.find(url), self._robots(url)
        if robots and robots.status is None and (robots.error or "").startswith(_DEAD_HOST):
            doubt = self._doubt(url, robots)
            return Outcome(url, None, None if doubt else robots.error, doubt)
        if entry and entry.detail.startswith(CHECKED):
            return Outcome(url, doubt="robots-unreachable" if robots else "later")
        if entry and entry.state in (State.SKIPPED, State.PARKED):
            is_remedied = entry.reason in CHECKABLE and not self._settings.check_links
            return Outcome(url, doubt="unchecked" if is_remedied else entry.reason)
        if entry and entry.state is State.QUEUED:
            return Outcome(url, doubt=self._problems.get(urls.host(url), "queued"))
        if entry:
            return Outcome(url, doubt="later")
        return Outcome(url, doubt="unmet" if self._settings.check_links else "unchecked")

    def _robots(self, url: str) -> Answer | None:
        return self._answer(f"{urls.origin(url)}/robots.txt")

    def _last_answer(self, url: str) -> Answer | None:
        return answers.last(self._reader, urls.without_route(url), self._as_of)

    def _read(self, url: str, answer: Answer) -> Page | None:
        with suppress(Unreadable):
            return answer.place and Page(Visit(url), answer.place.read(answer.at), self._settings)
        return None
