"""Makes visits of the choices of forms, and decides how far to go with each kind: a site's that have the same fields.

A site may have a form on every page, to sort it or to choose its language, whose results show nothing new. So a kind is
tried on a few pages, and then parked but for spot checks, until a result brings new text or a link to a new page.
This is no `Policy`, since it asks the shard which links are new, and what the form's own page said.
"""

import itertools
import math
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from urllib.parse import unquote_plus

from salticid.errors import FetchError
from salticid.model.page import Page
from salticid.model.policy import Park
from salticid.model.visit import Referral, State, Visit
from salticid.policies.learner import is_sample, steady
from salticid.store.queue import QueueEntry
from salticid.store.shard import Shard
from salticid.web import urls
from salticid.web.actions.forms import signs_of
from salticid.web.actions.links import Signs
from salticid.web.forms import Form

REASON, PAST_LIMIT = "form", "form-limit"

_OWNER = "forms"  # In the shard's memory.
_MOST_SUBMISSIONS = 100  # Of one form.
_COUNTED = 10**9
_FORMS_REMEMBERED = 200
_MOST_PAGES = 3  # In a row, on which a kind of form is tried in vain.
_REMEMBERED = 100_000
_LANGUAGE = re.compile(rb"""<html\s[^<>]*?\blang=["']?([a-z]+)""")
_WORD = re.compile(r"\w+")


class FormSubmissions:
    def __init__(self, learns: bool, would_queue: Callable[[Shard, Visit], bool]) -> None:
        self._learns, self._would_queue = learns, would_queue
        self._recent: dict[Form, int] = {}  # With their depths.
        self._seen: set[int] = set()  # The pieces of text of each kind's results.

    def visits(self, shard: Shard, page: Page, form: Form) -> list[Visit]:
        """Those up to the limit. The next one is recorded as skipped, to stand for the rest."""
        depth, visits = page.visit.clicks + 1, []
        if urls.site(form.action) != urls.site(page.url) or self._recent.get(form, math.inf) <= depth:
            return []
        if len(self._recent) > _FORMS_REMEMBERED:
            self._recent.clear()
        self._recent[form] = depth
        language = found[1].decode() if (found := _LANGUAGE.search(page.outline.lower)) else ""
        for submission in itertools.islice(form.submissions(), _MOST_SUBMISSIONS + 1):
            url, label = submission.url, ", ".join(submission.labels) or submission.button
            signs = signs_of(form, submission, page.url, language)
            signs |= Signs.PLAIN_ACTION if page.link_signs.has_token(url) else Signs.NONE
            visits.append(Visit(url, depth, page.url, label, referral=Referral.FORM, signs=signs))
        if len(visits) > _MOST_SUBMISSIONS and not shard.queue.find(visits[-1].url):
            size = f"{form.size:,}" if form.size < _COUNTED else "countless"
            detail = f"{_MOST_SUBMISSIONS} of the {size} choices of a form on {page.url} are followed"
            shard.queue.add([QueueEntry(visits[-1], State.SKIPPED, PAST_LIMIT, detail)])
        return [visit for visit in visits[:_MOST_SUBMISSIONS] if visit.url != page.url]

    def _is_on_trial(self, visit: Visit) -> bool:
        return self._learns and not visit.hops and not visit.is_revisit

    def judge(self, shard: Shard, visit: Visit) -> Park | None:
        tried = _tried(shard, visit) if self._is_on_trial(visit) else []
        if len(tried) < _MOST_PAGES or visit.source in tried or is_sample(visit.url, 2 * (len(tried) - _MOST_PAGES)):
            return None
        return Park(REASON, f"its fields are {_fields(visit.url) or 'none'}")

    def start(self, shard: Shard, visit: Visit) -> None:
        """A page's form counts as tried in vain, until a result shows otherwise."""
        if self._is_on_trial(visit) and visit.source not in (tried := _tried(shard, visit)):
            shard.remember(_OWNER, _kind(visit.url), [*tried, visit.source])

    def see(self, shard: Shard, result: Page, links: Iterable[str]) -> None:
        """Learn from the answer to a form. Call it before its links are offered."""
        if not self._is_on_trial(result.visit):
            return
        pairs, site = set(_pairs(result.url)), urls.site(result.url)
        # A list's next page, and the site's pages in the chosen language, only carry the choice along.
        targets = {_without(url, pairs) for url in _leading_away(result, links) if urls.site(url) == site}
        has_text = not result.redirect and self._has_new_text(result, _page_of_form(shard, result))
        if has_text or any(self._is_new_page(shard, result, url) for url in targets):
            if len(_tried(shard, result.visit)) >= _MOST_PAGES:
                shard.ask_review(site, REASON)
            shard.remember(_OWNER, _kind(result.url), [])

    def _is_new_page(self, shard: Shard, result: Page, url: str) -> bool:
        referral = Referral.DOUBTFUL if result.doubtful else Referral.LINK
        visit = Visit(url, result.visit.clicks + 1, result.url, referral=referral, signs=Signs.ORDINARY)
        return not shard.queue.find(url) and self._would_queue(shard, visit)

    def _has_new_text(self, result: Page, origin: Page | None) -> bool:
        """Text that neither the form's page nor another result had. Numbers count, but no echo of the choice."""
        if len(self._seen) > _REMEMBERED:
            self._seen.clear()
        echo, kind = set(_WORD.findall(unquote_plus(" ".join(_pairs(result.url))).casefold())), _kind(result.url)

        def pieces(page: Page) -> set[int]:
            texts = {" ".join(piece.split()) for piece in page.visible_text.split("\0")} - set(page.links.values())
            wordings = ([word for word in _WORD.findall(steady(text).casefold()) if word not in echo] for text in texts)
            return {hash((kind, *words)) for words in wordings if words} if page.markup else {hash(page.body)}

        raw = result.raw or result
        new = pieces(raw) - self._seen - (pieces(origin) if origin else set())
        self._seen |= new
        if result.raw:  # What the browser added to the form's own page is not at hand.
            return not result.doubtful
        # A list in another order shows what the site's other pages have, and links to them.
        is_other_list = origin is not None and not _leading_away(raw, raw.links) <= origin.links.keys() | {origin.url}
        return bool(new) and not (result.doubtful and is_other_list)


def _tried(shard: Shard, visit: Visit) -> list[str | None]:
    """The pages on which the visit's kind of form has been tried since it last gained something."""
    return next(iter(shard.recall(_OWNER, _kind(visit.url)).values()), [])


def _page_of_form(shard: Shard, result: Page) -> Page | None:
    entry = shard.queue.find(result.visit.source or "")
    if entry and (stored := shard.revisits.earlier(entry.visit.id)):
        with suppress(FetchError):  # A limit may have been lowered since.
            page = Page(entry.visit, stored.response, result.settings)
            return page if page.outline else None
    return None


def _leading_away(page: Page, links: Iterable[str]) -> set[str]:
    return {url for url in links if urls.path(url) != urls.path(page.url)}


def _pairs(url: str) -> list[str]:
    return list(filter(None, urls.target(url).partition("?")[2].split("&")))


def _without(url: str, pairs: set[str]) -> str:
    query = "&".join(pair for pair in _pairs(url) if pair not in pairs)
    return url.partition("?")[0] + (query and f"?{query}")


def _fields(url: str) -> str:
    return ", ".join(sorted({pair.partition("=")[0] for pair in _pairs(url)}))


def _kind(url: str) -> str:
    return f"{urls.site(url)} {_fields(url)}"
