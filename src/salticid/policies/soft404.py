"""Soft 404s: not-found pages that come with status 200.

Each host is asked once for a page that cannot exist. Whatever later is the same as its answer is no page. Words such
as "not found" only say where it is worth asking.
"""

import re
from collections import OrderedDict
from urllib.parse import unquote

from salticid.extract.comparison import Noise
from salticid.model.page import Page
from salticid.model.policy import Policy, Skip
from salticid.model.reasons import SOFT_404
from salticid.model.visit import ChangeStatus, Kind
from salticid.policies import series
from salticid.policies.fingerprints import looks_of, without_echo
from salticid.policies.learner import MADE_UP, Belief, Learner, made_up_word
from salticid.web import url_shapes, urls

_SAYS_SO = (
    r"(?:error )?404(?: error)?|(?:404 )?(?:page |file )?not found|(?:seite )?nicht gefunden"
    r"|page (?:introuvable|non trouvée)"
    r"|página no encontrada|página não encontrada|pagina non trovata|nie znaleziono strony|страница не найдена"
    r"|页面不存在|页面未找到|ページが見つかりません"
)
_NOT_FOUND_TITLE = re.compile(rf"(?:^|[-–—|:!] )(?:{_SAYS_SO})[.!]?(?:$| [-–—|(])", re.IGNORECASE)
_APOLOGY = re.compile(
    rf"{_SAYS_SO}|\b(?:not?|sorry|oops|error|missing|unknown|nothing|gone|nicht|kein\w*"
    r"|pas|não|non|nie|не)\b|n['’]t|不|ません",
    re.IGNORECASE,
)
_ADDRESS_LIKE = re.compile(r"[/\d]|salticidprobe")
_ERROR_PATH = re.compile(r"404|not.?found|error", re.IGNORECASE)
_HOME = re.compile(r"/(?:[a-z]{2}(?:[-_]\w\w)?/)?(?:(?:index|home|default|main)(?:\.\w+)?/?)?", re.IGNORECASE)
_MOST_PROBES = 10  # For each site.
_PAGES_REMEMBERED = 5000


class Soft404(Learner):
    state_name = "SoftErrors"
    reason = "soft-404"
    sees = Policy.sees

    def __init__(self, is_refresh: bool) -> None:
        """Since the last crawl, a site may have begun to answer anything. So a refresh asks again beside new pages."""
        super().__init__()
        self._is_refresh, self._asked = is_refresh, set[str]()
        self._paths_by_look: OrderedDict[int, str] = OrderedDict()

    def second_look(self, page: Page) -> str | None:
        """A made-up URL; the same again, for its noise; and another, for what follows from the address."""
        if not (key := self._question(page)):
            return None
        answers = _answers(page)
        if not answers:
            return _made_up_beside(page, key)
        first = answers[0]
        if not all(answers) or not first or not _stands_in_for_404(first):
            return None
        if len(answers) == 2 and _NOT_FOUND_TITLE.search(first.title):
            return MADE_UP.sub(made_up_word(first.url), first.url) if MADE_UP.search(first.url) else None
        return first.url if len(answers) == 1 else None

    def _question(self, page: Page) -> str | None:
        """The pattern whose not-found page has to be learned before this page can be judged."""
        visit = page.visit
        if visit.kind is Kind.PROBE:
            folder = urls.folder(page.url)
            return folder if page.url == folder + made_up_word(folder) else None
        if visit.kind is not Kind.PAGE or visit.is_seed:
            return None
        known = self._known(page)
        if known and (outdated := [key for key, belief in known.items() if "prints" in belief]):  # From format 1.
            return outdated[0]
        if _NOT_FOUND_TITLE.search(page.title) and url_shapes.shape(page.url) not in self.beliefs(urls.site(page.url)):
            key = url_shapes.shape(page.url)
        elif (
            (self._is_refresh or visit.is_revisit)
            and visit.change is ChangeStatus.NEW
            and urls.folder(page.url) not in self._asked
            and len(self._asked) < _MOST_PROBES
        ):
            key = urls.folder(page.url)
        else:
            return None
        return None if any(_matches(page, *item) for item in known.items()) else key

    def _known(self, page: Page) -> dict[str, Belief]:
        return {
            key: belief
            for key, belief in self.beliefs(urls.site(page.url)).items()
            if belief["verdict"] and key.startswith((urls.origin(page.url) + "/", urls.host(page.url) + "/"))
        }

    def inspect(self, page: Page) -> Skip | None:
        if (answers := _answers(page)) and answers[0] and (key := self._question(page)):
            if len(self._asked) < _MOST_PROBES:  # More would change nothing, and grow with the number of sites.
                self._asked.add(key)
            self._learn(self.update(urls.site(page.url), key), answers[0], list(filter(None, answers[1:])))
        if page.visit.kind is not Kind.PAGE or page.status != 200 or page.visit.is_seed or page.capture.error:
            return None
        if any(_matches(page, *item) for item in self._known(page).items()):
            return Skip(self.reason, SOFT_404)
        return None

    def see(self, page: Page) -> None:
        """Probe beside a host's first page, and wherever two paths seem to give the same page."""
        site, origin, path = urls.site(page.url), urls.origin(page.url), urls.path(page.url)
        repeated = self._paths_by_look.setdefault(hash((origin, page.title, len(page.body))), path) != path
        if len(self._paths_by_look) > _PAGES_REMEMBERED:
            self._paths_by_look.popitem(last=False)
        probed = [folder for folder in self.beliefs(site) if folder.startswith(origin + "/")]
        if probed and not repeated:
            return
        folder = urls.folder(page.url)
        first = not probed and any(url.startswith(origin + "/") for url in page.links)
        if first or (repeated and folder not in probed and len(probed) < _MOST_PROBES and not _HOME.fullmatch(path)):
            self.update(site, folder)
            page.probes.append(folder + made_up_word(folder))

    def _learn(self, belief: Belief, answer: Page, others: list[Page]) -> None:
        belief.clear()
        belief["verdict"] = None
        if answer.redirect and _ERROR_PATH.search(urls.path(answer.redirect)):
            belief.update(verdict="soft-404", url=answer.redirect.partition("?")[0])
        elif _stands_in_for_404(answer):
            noise = Noise()
            for other in others:
                if other.status == 200 and _title_of(other) == _title_of(answer):
                    noise.learn(without_echo(answer), without_echo(other))
            looks = sorted(looks_of(answer, noise))
            belief.update(verdict="soft-404", title=_title_of(answer), looks=looks, noise=noise.saved())


def _answers(page: Page) -> list[Page | None]:
    """To made-up URLs."""
    if page.visit.kind is Kind.PROBE:
        return [page, *page.second_looks]
    return [answer for answer in page.second_looks if answer is None or answer.url != page.url]


def _made_up_beside(page: Page, key: str) -> str | None:
    return key + made_up_word(key) if key.startswith("http") else series.beside(page.url)


def _stands_in_for_404(answer: Page) -> bool:
    """Whether it can identify not-found pages. An empty shell or an echo may be like any page."""
    if answer.status != 200 or answer.capture.error or not answer.text_length:
        return False
    apologises = _APOLOGY.search(f"{answer.title} {answer.visible_text}")
    return bool(apologises or (answer.links and not MADE_UP.search(answer.visible_text)))


def _matches(page: Page, key: str, belief: Belief) -> bool:
    if page.url.partition("?")[0] == belief.get("url"):
        return True
    if "looks" not in belief or _title_of(page) != belief["title"]:
        return False
    # Some sites answer every unknown path with their home page, which is still a page at its own address.
    if page.url == key or _HOME.fullmatch(urls.target(page.url)) or _HOME.fullmatch("/" + page.url.removeprefix(key)):
        return False
    return not looks_of(page, Noise(belief["noise"])).isdisjoint(belief["looks"])


def _title_of(page: Page) -> str:
    """Without what may repeat the address. It spares most pages the whole comparison."""
    name = unquote(urls.path(page.url)).rstrip("/").rpartition("/")[2]
    words = page.title.split()
    return " ".join(word for word in words if not _ADDRESS_LIKE.search(word) and word.strip("'\"“”«»") != name)
