"""The session that `--login` opens, and the evidence that it has ended.

Many sites simply show their public version to one who is signed out. So a page is found that differs between the two:
the witness. A response is known to be signed in if it has the marks that the signed-in pages share, such as a link to
sign out, or else if the witness is still signed in afterwards.
"""

import time
from typing import NamedTuple

from salticid.engine import response_errors
from salticid.engine.context import CrawlContext
from salticid.engine.sessions import views
from salticid.engine.sessions.login import REFUSED, Attempt, Login
from salticid.engine.sessions.session import Session, SessionRequests, Verdict, seed_of
from salticid.engine.sessions.views import SIGN_OUT, View
from salticid.model.page import Page
from salticid.model.visit import Kind, Visit
from salticid.store.shard import Shard
from salticid.web import urls
from salticid.web.cookies import Jar

_MOST_CANDIDATES = 30  # Pages that are tried as the witness. After that, only the first of each folder.
_PAGES_FOR_MARKS = 2
_USELESS_LOGINS = 3  # For walls that are there when signed in too.


class Witness(NamedTuple):
    url: str
    signed_in: View  # What only one who is signed in sees there.
    signed_out: View
    language: str

    def says_signed_out(self, page: Page) -> bool:
        view = views.whole(page)
        shares = [len(view & own) / len(own) if own else 0.01 for own in (self.signed_in, self.signed_out)]
        return shares[1] > shares[0]


class SignedInSession(Session):
    def __init__(self, context: CrawlContext, requests: SessionRequests, login: Login) -> None:
        super().__init__(is_stale=True)
        self._job, self._notify, self._requests, self._login = context.job, context.notify, requests, login
        self._witness: Witness | None = None
        self._marks: View = frozenset()
        self._marked_pages = self._candidates = self._useless_logins = 0
        self._folders: set[str] = set()
        self._began, self._is_doubtful = 0.0, False
        self._checks = 0  # Since it began.

    async def renew(self, shard: Shard, visit: Visit) -> None:
        is_first, was_brief = not self._began, self._checks <= 1
        attempt = await self._login.sign_in(shard)
        self._began, self._checks = time.time(), 0
        if self._witness and (was_brief or attempt.refusal):
            page = attempt.landing
            if not page or page.url != self._witness.url:
                page = await self._requests.view(shard, self._witness.url)
            if self._witness.says_signed_out(page) or views.language(page) != self._witness.language:
                self._witness = None  # The page has changed, or the login has failed.
        if not self._witness:
            await self._confirm(shard, attempt, seed_of(shard, visit) or urls.origin(visit.url) + "/")
        if is_first:
            doubt = "" if self._witness else ", though no page so far differs from what anyone is shown"
            self._notify(f"Signed in at {self._login.url}{doubt}")

    async def _confirm(self, shard: Shard, attempt: Attempt, seed: str) -> None:
        """Find a witness. Without one, what became of the login has to be taken at its word."""
        home = await self._requests.arrive(shard, seed, self._login.jar)
        earlier = attempt.landing if attempt.landing and attempt.landing.url == home.url else None
        await self._try_as_witness(shard, home, earlier, must_be_plain=bool(attempt.refusal))
        if not self._witness and (landing := attempt.landing) and self._job.logs_in_at(landing.url):
            if landing.url != home.url:  # It may be shown only once.
                await self._try_as_witness(shard, await self._requests.view(shard, landing.url))
            elif views.offers_sign_out(landing):  # The session has ended already.
                await self._try_as_witness(shard, landing)
        self._is_doubtful = attempt.is_doubtful
        if not self._witness and (attempt.refusal or (attempt.is_doubtful and not self._login.jar.all())):
            raise self._login.error(attempt.refusal or REFUSED)

    async def _try_as_witness(
        self, shard: Shard, page: Page, earlier: Page | None = None, must_be_plain: bool = False
    ) -> None:
        """`earlier` is another fetch of it. If it `must_be_plain`, a difference in its text is not enough."""
        if page.status != 200 or page.capture.error or views.is_refusal(page):
            return
        public = await self._requests.arrive(shard, page.url, jar := Jar())
        if public.url != page.url or jar.all():  # It may only have lacked a cookie that anyone is given.
            public = await self._requests.view(shard, page.url, jar)
        if not public.status or public.status >= 500 or public.status == 429:
            return
        own, others = views.access(page), views.access(public)
        marks = frozenset(feature for feature in own - others if feature[0] == SIGN_OUT)
        if not marks and not (others - own):
            own, others = views.whole(page), views.whole(public)
            if must_be_plain or own == others:
                return
            again = views.whole(earlier or await self._requests.view(shard, page.url))  # To tell it from noise.
            public_again = views.whole(await self._requests.view(shard, page.url, jar))
            own, others = (own & again) - others - public_again, (others & public_again) - own - again
        if own != others:
            self._witness = Witness(page.url, own - others, others - own, views.language(page))
            self._marks = marks or frozenset(feature for feature in own - others if isinstance(feature[0], int))
            self._marked_pages = _PAGES_FOR_MARKS if marks else 0

    async def check(self, shard: Shard, page: Page) -> Verdict:
        self._checks += 1
        if not page.status or page.status in (304, 429) or page.status >= 500:
            return Verdict.SOUND
        is_html = views.is_html(page)
        if page.status == 200 and not is_html and (page.visit.kind is Kind.ASSET or page.capture.error):
            return Verdict.SOUND
        if not (witness := self._witness):
            return await self._check_unaided(shard, page)
        is_marked = is_html and self._is_marked(page)
        if is_marked and views.language(page) == witness.language:
            return Verdict.SOUND
        verdict = await self._ask_witness(shard)
        if verdict is Verdict.SOUND and is_html and not is_marked and (shared := self._marks & views.whole(page)):
            self._marks, self._marked_pages = shared, self._marked_pages + (page.url != witness.url)
        return verdict

    def _is_marked(self, page: Page) -> bool:
        if self._marked_pages < _PAGES_FOR_MARKS or not self._marks:
            return False
        is_plain = all(kind == SIGN_OUT for kind, _ in self._marks)
        return self._marks <= (views.access(page) if is_plain else views.whole(page))

    async def has_ended_since(self, shard: Shard, moment: float) -> bool:
        if self._began > moment or self.is_stale:
            return True
        with self.using():
            return await self._ask_witness(shard) is Verdict.SIGNED_OUT

    async def _ask_witness(self, shard: Shard) -> Verdict:
        if self.is_stale:
            return Verdict.SIGNED_OUT
        if not (witness := self._witness):
            return Verdict.SOUND
        page = await self._requests.view(shard, witness.url)
        if not page.status or page.status >= 500 or page.status == 429:
            return Verdict.SOUND
        is_switched = views.is_html(page) and views.language(page) != witness.language
        if not is_switched and not witness.says_signed_out(page):
            return Verdict.SOUND
        self.spoil()
        return Verdict.SWITCHED if is_switched and not views.is_refusal(page) else Verdict.SIGNED_OUT

    async def _check_unaided(self, shard: Shard, page: Page) -> Verdict:
        """With no witness, only a wall or the loss of its cookies shows that the session has ended."""
        if self._is_wall(page) or self._login.has_lost_cookies:
            if self._is_doubtful and self._leads_to_login(page):
                raise self._login.error(REFUSED)
            if self._checks == 1 and not self.is_stale:  # It is there for those who have just signed in too.
                self._useless_logins += 1
            elif self._useless_logins < _USELESS_LOGINS:
                self.spoil()
                return Verdict.SIGNED_OUT
        elif page.visit.kind is Kind.PAGE and page.status == 200:
            self._candidates += 1
            is_new, folder = urls.folder(page.url) not in self._folders, urls.folder(page.url)
            if self._candidates <= _MOST_CANDIDATES or (is_new and len(self._folders) < _MOST_CANDIDATES):
                self._folders.add(folder)
                await self._try_as_witness(shard, page)
        return Verdict.SOUND

    def _is_wall(self, page: Page) -> bool:
        return self._leads_to_login(page) or page.status == 403

    def _leads_to_login(self, page: Page) -> bool:
        if urls.path(page.url) == urls.path(self._login.url) and response_errors.is_login_url(page.url):
            return False
        if page.redirect:
            return response_errors.is_login_url(page.redirect) or urls.path(page.redirect) == urls.path(self._login.url)
        is_form = views.is_html(page) and page.url != self._login.url and response_errors.is_login_wall(page)
        return page.status == 401 or is_form
