"""Signs in through the form at `--login`. The password is sent once, and only to that URL's own site.

These requests were asked for by name, so robots.txt has no say in them. None is archived.
"""

import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote, quote_plus

import orjson

from salticid.browser.discovery import NoBrowser
from salticid.engine.context import CrawlContext
from salticid.engine.sessions import views
from salticid.engine.sessions.session import SessionRequests
from salticid.errors import Error, FetchError
from salticid.model.capture import Request
from salticid.model.page import Page
from salticid.spelling import Opt
from salticid.store.shard import Shard
from salticid.web import login_forms, referrer_policy, urls
from salticid.web.actions import addresses
from salticid.web.actions.commands import Effect
from salticid.web.encoding import codec_of
from salticid.web.login_forms import LoginForm

if TYPE_CHECKING:
    from salticid.browser.tab import Tab

OpenTab = Callable[[], AbstractAsyncContextManager["Tab"]]

_MOST_STEPS = 2  # The name, and then the password.
REFUSED = "the site did not accept the user name and password"


class Attempt(NamedTuple):
    landing: Page | None = None  # Where the site sent us afterwards.
    refusal: str | None = None  # Why it seems to have failed.
    is_doubtful: bool = False  # Nothing says that it has failed, but it has brought no cookie.


class Login:
    def __init__(self, context: CrawlContext, requests: SessionRequests, open_tab: OpenTab) -> None:
        self._job, self._requests, self._open_tab = context.job, requests, open_tab
        assert self._job.settings.login and self._job.access.account
        self.url, (self._user, self._password) = self._job.settings.login, self._job.access.account
        self.jar, self._read_only = context.fetcher.jar(self.url), context.policy_chain.read_only
        self._failure: Error | None = None
        self._has_sent_password = False
        self._keys: set[str] = set()  # The cookies that the password brought.

    def error(self, problem: str) -> Error:
        self._failure = Error(f"Cannot sign in at {self.url}: {problem}.")
        return self._failure

    def _by_hand(self, problem: str) -> Error:
        return self.error(f"{problem}. Sign in with a browser, and give its cookies with {Opt('cookies')}")

    async def sign_in(self, shard: Shard) -> Attempt:
        if self._failure:  # Other visits are waiting to try, and a second wrong password may lock the account.
            raise self._failure
        self.jar.forget()
        self._has_sent_password, self._keys = False, set()
        page = await self._navigate(shard, Request.for_page(self.url))
        for _ in range(_MOST_STEPS):
            form = _form_on(page)
            if not form and views.offers_sign_out(page):
                return Attempt(page)  # By the user's own cookies.
            self._check_form_page(page, form)
            before, cookies = self._state(), self.jar.all()
            page = await self._submit(shard, page, form)
            if self._has_sent_password:
                self._keys = {cookie.name for cookie in self.jar.all() if cookie not in cookies}
                return self._outcome(page, has_changed=self._state() != before)
        raise self.error("the site did not accept the user name, or asks for no password")

    @property
    def has_lost_cookies(self) -> bool:
        """Whether all those that the password brought have expired or been deleted."""
        now = time.time()
        return bool(self._keys) and not any(one.name in self._keys and one.is_live(now) for one in self.jar.all())

    def _state(self) -> object:
        return self.jar.all(), dict(self._job.access.storage)

    def _check_form_page(self, page: Page, form: LoginForm | None) -> None:
        if not form and page.status != 200:
            hint = f", so it may want Basic authentication: leave out {Opt('login')}" if page.status == 401 else ""
            raise self.error(f"{_shown(page.url)} answers with HTTP {page.status}{hint}")
        if not login_forms.is_own_site(self.url, page.url):
            raise self._by_hand(f"it leads to {urls.origin(page.url)}, which is not given the password")
        if form and form.asks_for_code:
            raise self._by_hand("the form asks for a code or a CAPTCHA")

    def _outcome(self, page: Page, has_changed: bool) -> Attempt:
        is_out = not views.offers_sign_out(page)
        is_answer = page.visit.hops == 0  # To the form itself, and not at a page that it leads to.
        if is_out and _is_readable(page) and any(form.asks_for_code for form in login_forms.forms_of(page.tree)):
            return Attempt(refusal=f"the site asks for a code or a CAPTCHA, so sign in with {Opt('cookies')}")
        if is_answer and (page.status >= 500 or page.status in (404, 405, 429)):
            return Attempt(refusal=f"the form was answered with HTTP {page.status}")
        form = _form_on(page)
        if is_out and ((is_answer and page.status >= 400) or (form and (form.password or page.url == self.url))):
            return Attempt(refusal=REFUSED)
        is_plain, texts = not self._has_password(page.url), page.visible_text if _is_readable(page) else ""
        if is_out and login_forms.tells_of_failure(page.url if is_plain else _shown(page.url), texts.split("\0")):
            return Attempt(refusal=REFUSED)
        is_page = not is_answer and page.status == 200 and is_plain
        return Attempt(page if is_page else None, is_doubtful=is_out and not has_changed)

    async def _submit(self, shard: Shard, page: Page, form: LoginForm | None) -> Page:
        is_plain = form is not None and form.works_without_script
        problem = "there is no login form"
        if (not form or form.needs_script) and views.is_html(page) and page.is_interactive:
            try:
                if self._job.settings.render == "never":
                    raise NoBrowser(f"{Opt('render', 'never')} forbids one")
                if answer := await self._submit_in_browser(shard, page):
                    return answer
            except NoBrowser as lack:
                is_plain = is_plain and form is not None and form.method == "POST"
                problem = f"the form may need a browser. {str(lack).rstrip('.')}"
            except FetchError as failure:
                raise self.error(str(failure)) from None
        if not form or not is_plain:
            raise self.error(problem)
        action = page.outline.resolve(form.action) if form.action else page.url
        sent = form.submission(action or page.url, codec_of(page.encoding), self._user, self._password)
        headers = {"content-type": sent.content_type, "origin": urls.origin(page.url)} if sent.body else {}
        self._has_sent_password = form.password is not None
        request = Request.for_page(sent.url, headers)._replace(method=sent.method, body=sent.body)
        return await self._navigate(shard, request, page.url)

    async def _submit_in_browser(self, shard: Shard, page: Page) -> Page | None:
        from salticid.browser.login import LoginTab

        may_write = True

        async def answer(request: Request) -> Page:
            nonlocal may_write
            request = request._replace(url=urls.resolve(request.url) or "", page=page.url, jar=self.jar)
            is_own = bool(request.url) and login_forms.is_own_site(self.url, request.url)
            if not is_own and (tab.has_typed or not request.is_static or not request.url):
                raise FetchError("secret", "another site might be told the password")
            if not may_write and self._read_only.judge_request(request, page):
                raise FetchError("write", "it is no part of signing in")
            is_write = request.method != "GET"
            has_password = self._has_password(request.url) or self._has_password(
                f"?{request.body.decode(errors='replace')}"
            )
            may_write = may_write and not (is_write and has_password)
            before = self._state()
            reply = await self._requests.ask(shard, request, is_secret=True)
            if reply.capture.error:
                raise reply.capture.error
            if tab.has_typed_password and sum([is_write, has_password, self._state() != before]) >= 2:  # It signs in.
                may_write = False
                statuses.append(reply.status)
            return reply

        statuses: list[int] = []
        page.capture.cookies = self.jar.all()
        async with self._open_tab() as plain_tab:
            tab = LoginTab(plain_tab, page)
            departure = await tab.sign_in(answer, self._user, self._password)
            if not tab.has_typed:
                return None
            self._has_sent_password = tab.has_typed_password
            for set_cookie in await tab.cookies(self.jar.all()):
                self.jar.receive(page.url, set_cookie, page.capture.fetched_at)
            if storage := await tab.local_storage():
                self._job.access.storage[urls.origin(page.url)] = storage
            shown = await tab.page()
        if departure and (departure.method != "GET" or not statuses):
            return await self._navigate(shard, departure, page.url)
        if departure:
            return await self._navigate(shard, departure, page.url, hops=1)
        shown.status = statuses[0] if statuses and statuses[0] >= 400 else shown.status
        return shown

    async def _navigate(self, shard: Shard, request: Request, source: str | None = None, hops: int = 0) -> Page:
        """Follow redirects, as far as they are part of signing in. `source` is the page of the form."""
        for hop in range(hops, self._job.settings.max_redirects + 1):
            is_filled = bool(request.body) or (source is not None and hop == 0) or self._has_password(request.url)
            if is_filled and not login_forms.is_own_site(self.url, request.url):
                raise self._by_hand(f"the form goes to {urls.origin(request.url)}, which is not given the password")
            referrer = source and not self._has_password(source) and referrer_policy.referrer(source, request.url)
            headers = {**request.headers, **({"referer": referrer} if referrer else {})}
            page = await self._requests.ask(shard, request._replace(headers=headers, jar=self.jar), source is not None)
            page.visit.hops = hop
            if page.capture.error:
                raise self.error(str(page.capture.error))
            if not page.redirect or (self._has_sent_password and self._is_beyond(page.redirect)):
                page.visit.hops += bool(page.redirect)
                return page
            keeps_form = page.status in (307, 308)
            request = request._replace(url=page.redirect) if keeps_form else Request.for_page(page.redirect)
        raise self.error("it redirects without end")

    def _is_beyond(self, url: str) -> bool:
        """Opening a screen of the administration can make a draft."""
        effects = {action.effect for action in addresses.actions_in(url, is_control=False, is_titled=False, known=0)}
        is_console = addresses.console_in(url) and urls.path(url) != urls.path(self.url)
        return bool(is_console) or Effect.LOG_OUT in effects

    def _has_password(self, text: str) -> bool:
        word = self._password
        spellings = word, quote(word, safe=""), quote_plus(word), orjson.dumps(word).decode()[1:-1]
        return any(spelling in text[text.find("?") + 1 :] for spelling in spellings)


def _is_readable(page: Page) -> bool:
    try:
        return bool(page.markup) and page.tree is not None
    except FetchError:
        return False


def _form_on(page: Page) -> LoginForm | None:
    """Whatever its status, since some sites send theirs with a 401 or a 403."""
    return login_forms.find(page.tree, page.url) if _is_readable(page) else None


def _shown(url: str) -> str:
    return url.partition("?")[0]
