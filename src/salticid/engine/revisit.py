"""Conditional requests for a stored URL, and whether the response differs from what is stored."""

import dataclasses
from collections.abc import Awaitable, Callable
from functools import partial

from salticid.engine.change_detection import has_changed
from salticid.engine.parser import ParseResult
from salticid.fetch.threads import in_thread
from salticid.model.capture import Capture
from salticid.model.job import Job
from salticid.model.page import Page
from salticid.model.visit import ChangeStatus, Visit
from salticid.store.revisits import Revisits, StoredResponse

RenderCall = Callable[
    [Page, ParseResult, bool], Awaitable[tuple[Page, ParseResult]]
]  # True renders whatever the policies say.

_SLOW_TO_COMPARE = 500_000  # Bytes.


class Revisit:
    def __init__(self, store: Revisits, visit: Visit, earlier: StoredResponse, job: Job) -> None:
        settings, self._all_text = job.settings, any(plugin.compares_all_text for plugin in job.plugins)
        self._store, self.earlier = store, earlier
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
        """Give the visit its `news`. Like is compared with like: a page is rendered first only if its version was."""
        visit = page.visit
        if parsed.fault or page.redirect:
            visit.change = ChangeStatus.CHANGED
        elif not parsed.is_page:
            visit.change = ChangeStatus.SAME if self.is_repeat else ChangeStatus.CHANGED
        elif self.earlier.version and self.needs_browser:
            page, parsed = await render(page, parsed, True)
            visit.change = await self._news(self._store.content(self.earlier.version), page)
        else:
            if self.earlier.version:
                is_latest = self.earlier.version == self.earlier.fetch
                version = self.earlier.response if is_latest else self._store.response(self.earlier.version)
                visit.change = await self._news(version, page)
            if visit.change is not ChangeStatus.SAME or (self._is_planned and self.answer.status != 304):
                page, parsed = await render(page, parsed, False)
                visit.change = ChangeStatus.NEW if visit.change is ChangeStatus.SAME and page.raw else visit.change
        return page, parsed

    async def _news(self, version: Capture, page: Page) -> ChangeStatus:
        """A visit that went less well than the last replaces nothing, and one that went better is no change."""
        flags = self.earlier.flags
        if self.answer.status == 304 or page.capture.truncated or (page.unrendered and "rendered" in flags):
            return ChangeStatus.SAME
        if "truncated" in flags or ("shell" in flags and self.needs_browser and not page.unrendered):
            return ChangeStatus.NEW
        compare = partial(has_changed, Page(page.visit, version, page.settings), page, self._all_text)
        changed = await in_thread(compare) if len(page.capture.body) > _SLOW_TO_COMPARE else compare()
        return ChangeStatus.CHANGED if changed else ChangeStatus.SAME
