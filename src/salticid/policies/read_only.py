"""Decides whether a request might change something on a site. Every link, redirect and browser request comes here.

Signed out, a request is held back only if it is plainly an action. Signed in, suspicion is enough.
"""

import itertools
from typing import ClassVar
from urllib.parse import unquote

from salticid.model.capture import Request
from salticid.model.job import Job
from salticid.model.page import Page
from salticid.model.policy import Policy, Skip
from salticid.model.visit import Kind, Visit
from salticid.policies.filters import Glob
from salticid.web import actions, api_calls, link_signs, urls
from salticid.web.actions import Effect
from salticid.web.link_signs import Signs

REASONS = WRITE, LOGOUT = "write", "logout"

_MOST_TOKENS = 10_000
_LONGEST_CONTROL = 6  # Words. A longer label is about deleting, and does not do it.
_SUSPICIOUS = {
    Signs.METHOD: "its link declares a method other than GET",
    Signs.CONFIRMATION: "its link asks for confirmation",
    Signs.ACTION: "its link's label names an action",
    Signs.NOFOLLOW: "its link is marked nofollow",
}


class ReadOnly(Policy):
    kinds: ClassVar[frozenset[Kind]] = frozenset(Kind) - {Kind.ROBOTS}

    def __init__(self, job: Job) -> None:
        self._job = job
        self._included = [Glob(one) for one in job.settings.include if Effect.LOG_OUT in actions.effects(one)]
        self._tokens: set[str] = set()  # Of earlier pages. They end with the session, so they are not saved.

    def see(self, page: Page) -> None:
        if self._job.signs_in_at(page.url):
            if len(self._tokens) > _MOST_TOKENS:
                self._tokens.clear()
            self._tokens |= page.link_signs.tokens

    def judge(self, visit: Visit) -> Skip | None:
        url, signs = visit.url, visit.signs
        is_signed_in = self._job.signs_in_at(url)
        if signs is Signs.ORDINARY and not is_signed_in and not actions.may_name_one(url):
            return None
        if visit.is_seed and not visit.hops:
            return None
        if Signs.ORDINARY in signs:
            signs &= Signs.TOKEN
        elif not signs:  # Such as a link from a table of links, or one that an earlier release queued.
            signs = link_signs.of_label(visit.text, url)
        is_control = bool(signs & (Signs.METHOD | Signs.CONFIRMATION | Signs.NOFOLLOW))
        known = _shared_folders(url, visit.source)
        found = actions.in_url(url, visit.text, is_control, known)
        if is_signed_in and (Signs.LOG_OUT in signs or any(action.effect is Effect.LOG_OUT for action in found)):
            is_wanted = self._job.permits("allow_writes", url) and any(glob.matches(url) for glob in self._included)
            return None if is_wanted else Skip(LOGOUT)
        sign = _plain_sign(found, signs)
        if is_signed_in and not sign:
            console = visit.kind is Kind.PAGE and actions.console_in(url, known)
            sign = f"{console} is for administration" if console else self._suspicion(url, found, signs)
        return Skip(WRITE, sign) if sign and not self._job.permits("allow_writes", url) else None

    def may_write(self, request: Request, page: Page) -> bool:
        """Whether a request that a page makes in the browser might change something."""
        url = request.url
        if request.method == "POST":
            return not api_calls.only_reads(url, request.body)
        if request.method not in ("GET", "HEAD"):
            return request.method != "OPTIONS"
        found = actions.in_url(url, is_control=not request.loading, skip=_shared_folders(url, page.url))
        if api_calls.has_mutation(url) or _plain_sign(found, Signs.NONE):
            return True
        if not self._job.signs_in_at(url):
            return False
        return bool(self._suspicion(url, found, Signs.TOKEN if page.link_signs.has_token(url) else Signs.NONE))

    def _suspicion(self, url: str, found: list[actions.Action], signs: Signs) -> str | None:
        if found:
            return f"its address has {found[0].name}"
        if actions.is_file(url):
            return None
        if name := link_signs.token_parameter(url):
            return f"its address has a token, {name}"
        target = unquote(urls.target(url))
        has_cookie = any(cookie.is_session and cookie.is_in(target) for cookie in self._job.cookies_for(url))
        if Signs.TOKEN in signs or has_cookie or not self._tokens.isdisjoint(link_signs.random_values(target)):
            return "its address has the session's token"
        return next((meaning for sign, meaning in _SUSPICIOUS.items() if sign in signs), None)


def is_harmful(label: str, hint: str = "") -> bool:
    """Whether a control looks as if it logs out, deletes or buys. `hint` has its id, classes and the like."""
    harms = {Effect.LOG_OUT, Effect.REMOVE, Effect.BUY}
    return len(label.split()) <= _LONGEST_CONTROL and not harms.isdisjoint(actions.effects(f"{label} | {hint}"))


def _plain_sign(found: list[actions.Action], signs: Signs) -> str | None:
    if plain := next((action for action in found if action.is_plain), None):
        return f"its address has {plain.name}"
    return "its link is labelled as an action" if Signs.PLAIN_ACTION in signs else None


def _shared_folders(url: str, source: str | None) -> int:
    """How many folders a URL shares with the page that led to it. Their names were harmless there."""
    if not source or urls.origin(source) != urls.origin(url):
        return 0
    pairs = zip(urls.path(source).split("/")[1:-1], urls.path(url).rstrip("/").split("/")[1:-1], strict=False)
    return len(list(itertools.takewhile(lambda pair: pair[0] == pair[1], pairs)))
