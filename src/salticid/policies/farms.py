"""Link farms that make up new text for every address, so that no page of theirs is barren.

Once a section has led to many of its own pages, it is asked for two that cannot exist. A real site says
"not found", or gives much the same page twice. A farm gives two unrelated pages, each with links of its own.
"""

from salticid.model.page import Page
from salticid.model.policy import Decision, Park
from salticid.model.visit import Kind, Visit
from salticid.policies.learner import Learner, made_up_word, steady
from salticid.web import shapes, urls

_SUSPICIOUS = 40  # Pages in a section that were reached from within it.
_OWN_LINKS = 2


class Farms(Learner):
    reason = "trap"

    def __init__(self) -> None:
        super().__init__()
        self._answers: dict[str, tuple[set[str], set[str]]] = {}  # The last page's text and links, by section.
        self._real: dict[str, set[str]] = {}

    def judge(self, visit: Visit) -> Decision:
        beliefs = self.beliefs(urls.site(visit.url))
        if not visit.source or not any(belief["verdict"] for belief in beliefs.values()):
            return None
        section = _section(visit.url)
        if beliefs.get(section, {}).get("verdict") == "trap" and _section(visit.source) == section:
            return Park(self.reason, f"{section} makes up a page for any address")
        return None

    def see(self, page: Page) -> None:
        section, source = _section(page.url), page.visit.source
        if not section or not source or "?" in page.url or _section(source) != section:
            return
        site = urls.site(page.url)
        if self.beliefs(site).get(section, {}).get("pages", 0) >= _SUSPICIOUS:
            return
        belief = self.update(site, section)
        belief["pages"] = belief.get("pages", 0) + 1
        if belief["pages"] == _SUSPICIOUS and not belief["verdict"]:
            self._real[section] = _pieces(page)
            belief["probe"] = _beside(page.url)
            page.probes.append(belief["probe"])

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
        if first is None:
            if len(links) >= _OWN_LINKS:
                self._real[section], self._answers[section] = real, (text, links)
                self.update(site, section)["probe"] = second = _beside(page.url)
                page.probes.append(second)
        # A not-found page may recommend things at random, but it has a message, and that stays the same.
        elif text and text.isdisjoint(first[0]) and len(links - first[1]) >= _OWN_LINKS:
            self.update(site, section)["verdict"] = "trap"


def _section(url: str) -> str:
    sections = shapes.sections(url)
    return sections[1] if len(sections) > 1 else ""


def _beside(url: str) -> str:
    folder, _, name = url.rstrip("/").rpartition("/")
    extension = name[name.rindex(".") :] if "." in name else ""
    return f"{folder}/{made_up_word(url)}{extension}{'/' * url.endswith('/')}"


def _pieces(page: Page) -> set[str]:
    own_word = urls.path(page.url).rstrip("/").rpartition("/")[2].partition(".")[0]
    pieces = (
        steady(page.visible_text).replace(own_word, "") if page.visit.kind is Kind.PROBE else steady(page.visible_text)
    )
    return {piece.strip() for piece in pieces.split("\0")} - {"", *page.links.values()}
