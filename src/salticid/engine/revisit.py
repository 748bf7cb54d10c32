"""Conditional requests for a stored URL, and whether the response differs from what is stored."""

import dataclasses
from collections.abc import Awaitable, Callable

from salticid.engine import response_errors
from salticid.engine.parser import ParseResult, read
from salticid.engine.recheck import Recheck, Verdict
from salticid.engine.scheduler import Host
from salticid.errors import FetchError
from salticid.model.capture import Capture
from salticid.model.job import Job
from salticid.model.page import Page
from salticid.model.visit import ChangeStatus, Visit
from salticid.store.revisits import StoredResponse

RenderCall = Callable[[Page, ParseResult, bool], Awaitable[tuple[Page, ParseResult]]]  # True overrules the policies.

_FAILURES = {
    Verdict.GONE: FetchError("soft-404", "the same as the answer to a made-up URL"),
    Verdict.UNAVAILABLE: response_errors.UNAVAILABLE,
}


class Revisit:
    def __init__(self, host: Host, visit: Visit, earlier: StoredResponse, job: Job, recheck: Recheck) -> None:
        settings = job.settings
        self._host, self._store, self.earlier, self._recheck = host, host.shard.revisits, earlier, recheck
        self.is_gone = False  # It redirects to another page, or gives the site's not-found page.
        self.before = Page(visit, earlier.response, settings)
        self.answer = earlier.response
        self.needs_browser = settings.render != "never" and ("rendered" in earlier.flags or "shell" in earlier.flags)
        # A planner that has found nothing asks for its seeds again, to see them in a browser.
        self._is_planned = any(plugin.replaces_learners for plugin in job.plugins)
        may_be_rendered = self.needs_browser or (self._is_planned and visit.is_seed)
        # An application's shell stays the same whatever its data does, and a part of a response stands for nothing.
        visit.conditions = None if may_be_rendered or earlier.response.truncated else earlier.conditions

    def take(self, answer: Capture) -> Capture:
        """The response that an answer stands for: the stored one if it is a 304."""
        self.answer, stored = answer, self.earlier.response
        if answer.status != 304 or not self.before.visit.conditions:
            return answer
        news = [(name, value) for name, value in answer.headers if not name.lower().startswith(b"content-")]
        names = {name.lower() for name, _ in news}
        headers = [pair for pair in stored.headers if pair[0].lower() not in names] + news
        return dataclasses.replace(
            answer,
            status=stored.status,
            status_line=stored.status_line,
            headers=headers,
            body=stored.body,
            _by_name=None,
        )

    @property
    def is_repeat(self) -> bool:
        """Whether the archive already has these very bytes."""
        return self.answer.status == 304 or self.answer.body == self.earlier.response.body

    async def examine(self, page: Page, parsed: ParseResult, render: RenderCall) -> tuple[Page, ParseResult]:
        """Set the visit's `change`. Like is compared with like: a page is rendered first only if its version was."""
        visit, version = page.visit, self.earlier.version
        if parsed.fault or page.redirect:
            visit.change = ChangeStatus.CHANGED
            if version and not parsed.fault:
                verdict = await self._recheck.of_redirect(self._host, self.before, page)
                self.is_gone = verdict is Verdict.GONE
                parsed = ParseResult(_FAILURES[verdict]) if verdict is Verdict.UNAVAILABLE else parsed
        elif not parsed.is_page:
            visit.change = ChangeStatus.SAME if self.is_repeat else ChangeStatus.CHANGED
        elif version and self.needs_browser:
            page, parsed = await render(page, parsed, True)
            parsed = await self._compare(self._store.content(version), page, parsed, render)
        else:
            if version:
                stored = self.earlier.response if version == self.earlier.fetch else self._store.response(version)
                parsed = await self._compare(stored, page, parsed, render)
            if visit.change is not ChangeStatus.SAME or (self._is_planned and self.answer.status != 304):
                page, parsed = await render(page, parsed, False)
                visit.change = ChangeStatus.NEW if visit.change is ChangeStatus.SAME and page.raw else visit.change
        return page, parsed

    async def _compare(self, version: Capture, page: Page, parsed: ParseResult, render: RenderCall) -> ParseResult:
        """A visit that went less well than the last replaces nothing, and one that went better is no change."""

        async def likewise(again: Page) -> Page:
            return (await render(again, read(again), True))[0] if page.raw else again

        flags, visit = self.earlier.flags, page.visit
        is_cut = page.capture.truncated and (self.is_repeat or "truncated" not in flags)
        if self.answer.status == 304 or is_cut or (page.unrendered and "rendered" in flags):
            visit.change = ChangeStatus.SAME
        elif "truncated" in flags or ("shell" in flags and self.needs_browser and not page.unrendered):
            visit.change = ChangeStatus.NEW
        else:
            verdict = await self._recheck.of_page(self._host, Page(visit, version, page.settings), page, likewise)
            visit.change = ChangeStatus.SAME if verdict is Verdict.SAME else ChangeStatus.CHANGED
            self.is_gone = verdict is Verdict.GONE
            return ParseResult(_FAILURES[verdict]) if verdict in _FAILURES else parsed
        return parsed
