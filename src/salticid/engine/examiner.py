"""Decides whether a revisited page is the same, changed, gone or unavailable."""

from collections.abc import Awaitable, Callable

from salticid.engine import response_errors
from salticid.engine.parser import ParseResult, read
from salticid.engine.recheck import Recheck, Verdict
from salticid.engine.revisit import Revisit
from salticid.engine.scheduler import Host
from salticid.errors import FetchError
from salticid.model.capture import Capture
from salticid.model.page import Page
from salticid.model.reasons import SOFT_404
from salticid.model.visit import ChangeStatus

RenderCall = Callable[[Page, ParseResult, bool], Awaitable[tuple[Page, ParseResult]]]  # True overrules the policies.

_FAILURES = {
    Verdict.GONE: FetchError("soft-404", SOFT_404),
    Verdict.UNAVAILABLE: response_errors.UNAVAILABLE,
}


class Examiner:
    def __init__(self, host: Host, revisit: Revisit, recheck: Recheck) -> None:
        self._host, self._store, self._revisit, self._recheck = host, host.shard.revisits, revisit, recheck

    async def examine(self, page: Page, parsed: ParseResult, render: RenderCall) -> tuple[Page, ParseResult]:
        """Set the visit's `change`. Like is compared with like: a page is rendered first only if its version was."""
        visit, version = page.visit, self._revisit.earlier.version
        if parsed.fault or page.redirect:
            visit.change = ChangeStatus.CHANGED
            if version and not parsed.fault:
                verdict = await self._recheck.of_redirect(self._host, self._revisit.before, page)
                self._revisit.is_gone = verdict is Verdict.GONE
                parsed = ParseResult(_FAILURES[verdict]) if verdict is Verdict.UNAVAILABLE else parsed
        elif not parsed.is_page:
            visit.change = ChangeStatus.SAME if self._revisit.is_repeat else ChangeStatus.CHANGED
        elif version and self._revisit.needs_browser:
            page, parsed = await render(page, parsed, True)
            parsed = await self._compare(self._store.content(version), page, parsed, render)
        else:
            if version:
                stored = (
                    self._revisit.earlier.response
                    if version == self._revisit.earlier.fetch
                    else self._store.response(version)
                )
                parsed = await self._compare(stored, page, parsed, render)
            if visit.change is not ChangeStatus.SAME or (
                self._revisit.is_planned and self._revisit.answer.status != 304
            ):
                page, parsed = await render(page, parsed, False)
                visit.change = ChangeStatus.NEW if visit.change is ChangeStatus.SAME and page.raw else visit.change
        return page, parsed

    async def _compare(self, version: Capture, page: Page, parsed: ParseResult, render: RenderCall) -> ParseResult:
        """A visit that went less well than the last replaces nothing, and one that went better is no change."""

        async def likewise(again: Page) -> Page:
            return (await render(again, read(again), True))[0] if page.raw else again

        flags, visit = self._revisit.earlier.flags, page.visit
        is_cut = page.capture.truncated and (self._revisit.is_repeat or "truncated" not in flags)
        if self._revisit.answer.status == 304 or is_cut or (page.unrendered and "rendered" in flags):
            visit.change = ChangeStatus.SAME
        elif "truncated" in flags or ("shell" in flags and self._revisit.needs_browser and not page.unrendered):
            visit.change = ChangeStatus.NEW
        else:
            verdict = await self._recheck.of_page(self._host, Page(visit, version, page.settings), page, likewise)
            visit.change = ChangeStatus.SAME if verdict is Verdict.SAME else ChangeStatus.CHANGED
            self._revisit.is_gone = verdict is Verdict.GONE
            return ParseResult(_FAILURES[verdict]) if verdict in _FAILURES else parsed
        return parsed
