"""In a plain crawl, learns the permalinks of posts, such as `?post=17`, which give the post's page once more.

Once a template is known, only the permalinks of posts that are stored already are parked. So a thread that is linked in
no other way is still fetched.
"""

from collections import Counter
from functools import lru_cache

from salticid.model.page import Page
from salticid.model.policy import Decision, Follow, Park
from salticid.model.reasons import PART_OF
from salticid.model.visit import Visit
from salticid.policies.learner import Belief, Learner, StoredPages, is_sample
from salticid.web import url_templates, urls

_PROOF = 3
_MOST_MISSES = 30  # Copies that are no permalinks, after which a template is no longer examined.
_CONTROLS = 200  # Characters. The post that a link selects may have other controls, and a thread may count its views.
_REMEMBERED = 50_000  # Links.
_LATER = Follow(-1e-3)  # By then its page may have come by another link.


class Permalinks(Learner):
    state_name = "Permalinks"
    reason = "machinery"

    def __init__(self, stored: StoredPages) -> None:
        super().__init__()
        self._stored = stored
        self._holders: dict[str, str] = {}  # The page of each permalink, which another may have linked to first.
        self._misses = Counter[str]()
        self._permalinks_at = lru_cache(100)(lambda url: _permalinks_of(stored.page(url)))

    def judge(self, visit: Visit) -> Decision:
        for template, belief in self._known(visit.url):
            if url_templates.matches(template, url_templates.address(visit.url)):
                holder, source = self._holders.get(visit.url), visit.source
                if not holder and source and visit.url in self._permalinks_at(source):
                    holder = source if url_templates.template(visit.url, source) == template else None
                if holder and not is_sample(visit.url, belief.get("pages", 0) + _PROOF):
                    return Park(self.reason, PART_OF + holder)
                return _LATER
        return None

    def _known(self, url: str) -> list[tuple[str, Belief]]:
        return [item for item in self.beliefs(urls.site(url)).items() if item[1]["verdict"] == "permalink"]

    def see(self, page: Page) -> None:
        if len(self._holders) + len(self._misses) > _REMEMBERED:
            self._holders.clear()
            self._misses.clear()
        if page.visit.source and (page.doubtful or self.beliefs(urls.site(page.url))):
            self._examine(page, page.visit.source)
        for template, _ in self._known(page.url):
            if any(url_templates.matches(template, url_templates.address(url)) for url in page.links):
                # A member's latest posts have their permalinks too, but those are not made from that page's address.
                own = (url for url in _permalinks_of(page) if url_templates.template(url, page.url) == template)
                self._holders |= dict.fromkeys(own, page.url)

    def _examine(self, page: Page, source: str) -> None:
        site, template = urls.site(page.url), url_templates.template(page.url, source)
        belief = self.beliefs(site).get(template, {})
        is_open = belief["verdict"] in (None, "permalink") if belief else self._misses[template] < _MOST_MISSES
        if not is_open or not (belief or page.doubtful) or not (holder := self._stored.page(source)):
            return
        is_same = _has_same_text(page, holder)
        if not (belief or is_same) or page.url not in self._permalinks_at(source):
            self._misses[template] += 1
            return
        belief = self.update(site, template)
        belief["pages"] = belief.get("pages", 0) + 1
        if not is_same and page.title == holder.title:
            belief["verdict"] = "content"
            self.relent(site)
        elif belief["pages"] >= _PROOF:
            belief["verdict"] = "permalink"


def _permalinks_of(page: Page | None) -> set[str]:
    from salticid.forum import posts  # It is slow to import.

    found = posts.read(page.markup, page.url, page.served_at).posts if page and page.markup else ()
    return {url for post in found if post.permalink and (url := urls.resolve(post.permalink))}


def _has_same_text(page: Page, holder: Page) -> bool:
    ours, theirs = (set(one.visible_text.split("\0")) for one in (page, holder))
    return sum(len(piece.strip()) for piece in ours ^ theirs) <= _CONTROLS
