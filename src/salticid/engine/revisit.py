"""A visit to a stored URL: the conditional request, and the response that its answer stands for."""

import dataclasses

from salticid.model.capture import Capture
from salticid.model.job import Job
from salticid.model.page import Page
from salticid.model.visit import Visit
from salticid.store import warc
from salticid.store.revisits import StoredResponse


class Revisit:
    def __init__(self, visit: Visit, earlier: StoredResponse, job: Job) -> None:
        settings = job.settings
        self.earlier = earlier
        self.is_gone = False  # It redirects to another page, or gives the site's not-found page.
        self.before = Page(visit, earlier.response, settings)
        self.answer = earlier.response
        self.needs_browser = settings.render != "never" and ("rendered" in earlier.flags or "shell" in earlier.flags)
        # A planner that has found nothing asks for its seeds again, to see them in a browser.
        self.is_planned = any(plugin.replaces_learners for plugin in job.plugins)
        may_be_rendered = self.needs_browser or (self.is_planned and visit.is_seed)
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
            large=stored.large,
            _by_name=None,
        )

    @property
    def is_repeat(self) -> bool:
        """Whether the archive already has these very bytes."""
        answer, stored = self.answer, self.earlier.response
        if answer.status != 304 and (answer.large or stored.large):
            return warc.payload_digest_of(answer) == warc.payload_digest_of(stored)
        return answer.status == 304 or answer.body == stored.body
