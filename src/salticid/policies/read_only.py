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
from salticid.model.visit import Kind, Referral, Visit
from salticid.policies.filters import Glob
from salticid.web import urls
from salticid.web.actions import addresses, api_calls, commands, links, tokens
from salticid.web.actions.commands import Action, Effect
from salticid.web.actions.links import Signs
from salticid.web.assets import FRAME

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
        self._included = [Glob(one) for one in job.settings.include if Effect.LOG_OUT in commands.effects(one)]
        self._tokens: set[str] = set()  # Of earlier pages. They end with the session, so they are not saved.

    def see(self, page: Page) -> None:
        if self._job.signs_in_at(page.url):
            if len(self._tokens) > _MOST_TOKENS:
                self._tokens.clear()
            self._tokens |= page.link_signs.tokens

    def judge(self, visit: Visit) -> Skip | None:
        url, signs = visit.url, visit.signs
        is_signed_in = self._job.signs_in_at(url)
        if (signs is Signs.ORDINARY and not is_signed_in and not addresses.may_have_actions(url)) or self._is_chosen(
            visit
        ):
            return None
        if Signs.ORDINARY in signs:
            signs &= Signs.TOKEN | Signs.IN_A_LIST
        elif not signs:  # Such as a link from another site, or one that an earlier release queued.
            signs = links.of_label(visit.text, url)
        known = _shared_folders(url, f"{visit.source}/" if visit.is_seed and visit.source else visit.source)
        is_frame = visit.kind is Kind.ASSET and visit.text == FRAME
        is_static = visit.kind is Kind.ASSET and addresses.parse(url).is_file
        found = [] if is_static else _actions_of(visit, signs, known)
        if is_signed_in and (Signs.LOG_OUT in signs or _logs_out(found)):
            return None if self._may_log_out(url) else Skip(LOGOUT)
        sign = _plain_sign(found, signs)
        if is_signed_in and not sign:
            console = (visit.kind is Kind.PAGE or is_frame) and addresses.console_in(url, known)
            sign = f"{console} is for administration" if console else self._suspicion(url, found, signs)
        if sign and not found and visit.referral is Referral.FORM:
            sign = "it sends a form that may change something"
        is_allowed = sign and all(self._job.permits("allow_writes", one) for one in (url, visit.source or url))
        return Skip(WRITE, sign) if sign and not is_allowed else None

    def _is_chosen(self, visit: Visit) -> bool:
        """A seed, also after a redirect to another spelling of itself. One that an import has brought is not ours."""
        ends = visit.url, visit.source or visit.url
        spellings = {urls.target(url).lower().replace("/", "") for url in ends}
        is_given = visit.is_seed and any(self._job.is_seed_origin(urls.origin(url)) for url in ends)
        return is_given and (not visit.hops or len(spellings) == 1)

    def judge_request(self, request: Request, page: Page) -> Skip | None:
        """The objection to a request that a page makes in the browser. The caller knows whether writes are allowed."""
        url, method = request.url, request.method
        if method not in ("GET", "HEAD"):
            only_reads = method == "OPTIONS" or (method == "POST" and api_calls.only_reads(url, request.body))
            return None if only_reads else Skip(WRITE, f"a script's {method}")
        known = _shared_folders(url, page.url)
        found = addresses.actions_in(url, is_control=not request.loading, is_titled=request.loading, known=known)
        found = [] if addresses.parse(url).is_file else found
        sign = "it has a GraphQL mutation" if api_calls.has_mutation(url) else _plain_sign(found, Signs.NONE)
        if self._job.signs_in_at(url):
            if _logs_out(found) and not self._may_log_out(url):
                return Skip(LOGOUT)
            sign = sign or self._suspicion(url, found, Signs.TOKEN if page.link_signs.has_token(url) else Signs.NONE)
        return Skip(WRITE, sign) if sign else None

    def _may_log_out(self, url: str) -> bool:
        return self._job.permits("allow_writes", url) and any(glob.matches(url) for glob in self._included)

    def _suspicion(self, url: str, found: list[Action], signs: Signs) -> str | None:
        if found:
            return f"its address has {found[0].name}"
        if addresses.parse(url).is_file:  # Downloads are often signed, and marked nofollow.
            signs &= ~Signs.NOFOLLOW
        elif name := tokens.named_in(url):
            return f"its address has a token, {name}"
        elif Signs.TOKEN in signs or self._has_token(url):
            return "its address has the session's token"
        return next((meaning for sign, meaning in _SUSPICIOUS.items() if sign in signs), None)

    def _has_token(self, url: str) -> bool:
        target = unquote(urls.target(url))
        has_cookie = any(cookie.is_session and cookie.is_in(target) for cookie in self._job.cookies_for(url))
        return has_cookie or not self._tokens.isdisjoint(tokens.random_values(target))


def is_harmful(label: str, hint: str = "") -> bool:
    """Whether a control looks as if it logs out, deletes or buys. `hint` has its id, classes and the like."""
    harms = {Effect.LOG_OUT, Effect.REMOVE, Effect.BUY}
    return len(label.split()) <= _LONGEST_CONTROL and not harms.isdisjoint(commands.effects(f"{label} | {hint}"))


def _actions_of(visit: Visit, signs: Signs, known: int) -> list[Action]:
    is_control = bool(signs & (Signs.METHOD | Signs.CONFIRMATION | Signs.NOFOLLOW))
    is_titled = len(commands.words(visit.text)) > 1 and not commands.parse(visit.text, is_label=True)
    found = addresses.actions_in(visit.url, is_control=is_control, is_titled=is_titled, known=known)
    # The slug of a thread that is called "Remove user" is no plain action.
    return [action._replace(is_plain=False) for action in found] if Signs.IN_A_LIST in signs else found


def _logs_out(found: list[Action]) -> bool:
    return any(action.effect is Effect.LOG_OUT for action in found)


def _plain_sign(found: list[Action], signs: Signs) -> str | None:
    if plain := next((action for action in found if action.is_plain), None):
        return f"its address has {plain.name}"
    return "its link is labelled as an action" if Signs.PLAIN_ACTION in signs else None


def _shared_folders(url: str, source: str | None) -> int:
    """How many folders a URL shares with the page that led to it. Their names were harmless there."""
    if not source or urls.origin(source) != urls.origin(url):
        return 0
    pairs = zip(urls.path(source).split("/")[1:-1], urls.path(url).rstrip("/").split("/")[1:-1], strict=False)
    return len(list(itertools.takewhile(lambda pair: pair[0] == pair[1], pairs)))
