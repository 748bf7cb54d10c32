"""Detects link farms. They make up new text for every URL, so they cannot be told by a lack of new content.

Once a section has led to many of its own pages, it is asked for two that cannot exist. A real site says
"not found", or gives much the same page twice. A farm gives two unrelated pages, each with links of its own.
"""

from operator import itemgetter

from salticid.model.page import Page
from salticid.model.policy import Decision, Park
from salticid.model.visit import Kind, Visit
from salticid.policies import series
from salticid.policies.learner import MADE_UP, Learner, steady
from salticid.web import url_shapes, urls

_SUSPICIOUS = 40  # Pages in a section that were reached from within it.
_ELSEWHERE, _ENOUGH_ELSEWHERE = "elsewhere", 8
_OWN_LINKS = 2
_VERDICT = itemgetter("verdict")


class LinkFarms(Learner):
    state_name = "Farms"
    reason = "trap"

    def __init__(self) -> None:
        super().__init__()
        self._answers: dict[str, tuple[set[str], set[str]]] = {}  # The last page's text and links, by section.
        self._real: dict[str, set[str]] = {}

    def judge(self, visit: Visit) -> Decision:
        beliefs = self.beliefs(urls.site(visit.url))
        if not visit.source or not any(map(_VERDICT, beliefs.values())):
            return None
        section = _section(visit.url)
        if beliefs.get(section, {}).get("verdict") == "trap" and _section(visit.source) == section:
            return Park(self.reason, f"{section} makes up a page for any address")
        return None

    def see(self, page: Page) -> None:
        site, section, source = urls.site(page.url), _section(page.url), page.visit.source
        beliefs = self.beliefs(site)
        if not section or not source or _section(source) != section:
            if beliefs.get(_ELSEWHERE, {}).get("pages", 0) < _ENOUGH_ELSEWHERE and not page.visit.is_seed:
                self._count(site, _ELSEWHERE)
        elif beliefs.get(section, {}).get("pages", 0) < _SUSPICIOUS and self._count(site, section) == _SUSPICIOUS:
            # An endless numbered series that is all there is to a site is what the user came for.
            aside = self.beliefs(site).get(_ELSEWHERE, {}).get("pages", 0) >= _ENOUGH_ELSEWHERE
            if "&" not in page.url and (aside or not series.NUMBERED.search(page.url)):
                self._real[section] = _pieces(page)
                self._probe(page, section)

    def _count(self, site: str, pattern: str) -> int:
        belief = self.update(site, pattern)
        belief["pages"] = count = int(belief.get("pages", 0)) + 1
        return count

    def _probe(self, page: Page, section: str) -> None:
        if url := series.beside(page.url):
            self.update(urls.site(url), section)["probe"] = url
            page.probes.append(url)

    def inspect(self, page: Page) -> None:
        if page.visit.kind is not Kind.PROBE or (section := _section(page.url)) not in self._real:
            return
        site = urls.site(page.url)
        if self.beliefs(site).get(section, {}).get("probe") != page.url:
            return
        real, first = self._real.pop(section), self._answers.pop(section, None)
        if page.status != 200 or page.capture.error:
            return
        text = _pieces(page) - real
        links = {url for url in page.links if _section(url) == section}
        if series.NUMBERED.search(page.url):
            links = {url for url in links if series.leads_further(page.url, url)}
        if first is None:
            if len(links) >= _OWN_LINKS:
                self._real[section], self._answers[section] = real, (text, links)
                self._probe(page, section)
        # A not-found page may recommend things at random, but it has a message, and that stays the same.
        elif text and text.isdisjoint(first[0]) and len(links - first[1]) >= _OWN_LINKS:
            self.update(site, section)["verdict"] = "trap"


def _section(url: str) -> str:
    sections = url_shapes.sections(url)
    return sections[1] if len(sections) > 1 else ""


def _pieces(page: Page) -> set[str]:
    pieces = MADE_UP.sub("", steady(page.visible_text))
    return {piece.strip() for piece in pieces.split("\0")} - {"", *page.links.values()}
