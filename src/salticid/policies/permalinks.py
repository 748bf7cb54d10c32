"""Learns the permalinks of posts, such as `?post=17`, which give the page that has the post once more.

A link is evidence if its number is the id of an element on its own page, and it gives that very page. Once a template
is known, only its links to elements that are stored already are parked. So a thread that is linked in no other way is
still fetched.
"""

import re
from functools import lru_cache

from salticid.errors import FetchError
from salticid.model.page import Page
from salticid.model.policy import Decision, Follow, Park
from salticid.model.visit import Visit
from salticid.policies.learner import Belief, Learner, StoredPages, is_sample
from salticid.web import url_templates, urls

PART_OF = "a part of "

_PROOF = 3
_REMEMBERED = 50_000  # Links.
_LATER = Follow(-1e-3)  # By then its page may have come by another link.
_ID = re.compile(rb"""\s(?:id|name)=["']?([\w-]{0,30}?)((?<![a-z\d])[a-f\d]{7,64}|\d{1,18})["'\s>]""")

_Element = tuple[str, str]  # The start of its id, and its number.


class Permalinks(Learner):
    state_name = "Permalinks"
    reason = "machinery"

    def __init__(self, stored: StoredPages) -> None:
        super().__init__()
        self._stored = stored
        self._holders: dict[str, str] = {}  # The page of each permalink, which another may have linked to first.
        self._elements_at = lru_cache(100)(self._read)

    def judge(self, visit: Visit) -> Decision:
        for template, belief in self._known(visit.url):
            if url_templates.matches(template, url_templates.address(visit.url)):
                holder, source = self._holders.get(visit.url), visit.source
                if not holder and source and _is_part(visit.url, source, self._elements_at(source), template, belief):
                    holder = source
                if holder and not is_sample(visit.url, belief.get("pages", 0) + _PROOF):
                    return Park(self.reason, PART_OF + holder)
                return _LATER
        return None

    def _known(self, url: str) -> list[tuple[str, Belief]]:
        return [item for item in self.beliefs(urls.site(url)).items() if item[1]["verdict"] == "permalink"]

    def see(self, page: Page) -> None:
        source = page.visit.source
        if source and (page.doubtful or self.beliefs(urls.site(page.url))):
            self._examine(page, source, url_templates.last_number(page.url))
        for template, belief in self._known(page.url):
            if len(self._holders) > _REMEMBERED:
                self._holders.clear()
            elements = _elements_of(page)
            self._holders |= {
                url: page.url for url in page.links if _is_part(url, page.url, elements, template, belief)
            }

    def _examine(self, page: Page, source: str, number: str) -> None:
        site, template = urls.site(page.url), url_templates.template(page.url, source)
        belief = self.beliefs(site).get(template, {})
        if belief.get("verdict") not in (None, "permalink") or not (belief or page.doubtful) or not number:
            return
        starts = {start for start, other in self._elements_at(source) & _elements_of(page) if other == number}
        if not starts or (belief and belief.get("id") not in starts) or not (holder := self._stored.page(source)):
            return
        belief = self.update(site, template)
        belief.setdefault("id", min(starts))
        belief["pages"] = belief.get("pages", 0) + 1
        if not _has_same_text(page, holder):
            belief["verdict"] = "content"
            self.relent(site)
        elif belief["pages"] >= _PROOF:
            belief["verdict"] = "permalink"

    def _read(self, url: str) -> set[_Element]:
        page = self._stored.page(url)
        return _elements_of(page) if page else set()


def _is_part(link: str, page: str, elements: set[_Element], template: str, belief: Belief) -> bool:
    has_element = (belief.get("id"), url_templates.last_number(link)) in elements
    return has_element and url_templates.template(link, page) == template


def _elements_of(page: Page) -> set[_Element]:
    return {(start.decode(), number.decode()) for start, number in _ID.findall(page.markup or b"")}


def _has_same_text(page: Page, holder: Page) -> bool:
    """Apart from figures, since a thread may count its views or say how long ago a post was made."""
    try:
        ours, theirs = (re.sub(r"\d+", "", one.text + one.document.other_text) for one in (page, holder))
    except FetchError:
        return False
    return ours == theirs
