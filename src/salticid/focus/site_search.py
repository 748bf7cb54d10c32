"""Asks a site's own search form for the topic, and recognizes the pages of results."""

from collections.abc import Sequence

from salticid.focus.topic import Phrase
from salticid.model.page import Page
from salticid.model.visit import Visit
from salticid.web import urls
from salticid.web.actions.addresses import query_pairs
from salticid.web.actions.forms import signs_of
from salticid.web.actions.links import Signs

_MOST_QUERIES = 3


class SiteSearch:
    def __init__(self, phrases: Sequence[Phrase]) -> None:
        """Each alternative is a query of its own, since most engines want all the words of one."""
        self._queries = list(dict.fromkeys(phrase.text for phrase in phrases))[:_MOST_QUERIES]

    def visits(self, page: Page) -> list[Visit]:
        """For the page's first search form on its own host. As parts of the page, they need not be within the scope."""
        forms = page.outline.search_forms(self._queries) if self._queries and "nofollow" not in page.directives else []
        if not (form := next((form for form in forms if urls.host(form.action) == urls.host(page.url)), None)):
            return []
        visits = []
        for query, submission in zip(self._queries, form.submissions(), strict=True):
            signs = signs_of(form, submission, page.url)
            signs |= Signs.PLAIN_ACTION if page.link_signs.has_token(submission.url) else Signs.NONE
            visits.append(Visit(submission.url, page.visit.clicks + 1, page.url, query, signs=signs, nesting=1))
        return visits

    def is_search(self, visit: Visit) -> bool:
        """Also after a redirect, unless that has led straight to a page."""
        return bool(visit.nesting) and visit.text in self._queries and self.repeats_query(visit.url)

    def repeats_query(self, url: str) -> bool:
        return "?" in url and any(value in self._queries for _, value in query_pairs(url))
