"""Soft 404s: not-found pages that come with status 200.

Each host is asked once for a page that cannot exist. Whatever later looks like its answer is no page.
"""

import re
import zlib
from collections import OrderedDict
from urllib.parse import unquote

from salticid.model.page import Page
from salticid.model.policy import Policy, Skip
from salticid.model.visit import Kind
from salticid.policies.learner import Belief, Learner, made_up_word, steady
from salticid.web import urls

_SAYS_SO = (
    r"(?:error )?404(?: error)?|(?:404 )?(?:page |file )?not found|(?:seite )?nicht gefunden"
    r"|page (?:introuvable|non trouvée)"
    r"|página no encontrada|página não encontrada|pagina non trovata|nie znaleziono strony|страница не найдена"
    r"|页面不存在|页面未找到|ページが見つかりません"
)
_NOT_FOUND_TITLE = re.compile(rf"(?:^|[-–—|:!] )(?:{_SAYS_SO})[.!]?(?:$| [-–—|(])", re.IGNORECASE)
# A title that can mean nothing else: it starts so, or it ends in just these words.
_ONLY_NOT_FOUND = re.compile(rf"^(?:{_SAYS_SO})[.!]?(?:$| [-–—|(])|[-–—|:] page not found$", re.IGNORECASE)
_APOLOGY = re.compile(
    rf"{_SAYS_SO}|\b(?:not?|sorry|oops|error|missing|unknown|nothing|gone|nicht|kein\w*"
    r"|pas|não|non|nie|не)\b|n['’]t|不|ません",
    re.IGNORECASE,
)
_ERROR_PATH = re.compile(r"404|not.?found|error", re.IGNORECASE)
_HOME = re.compile(r"/(?:[a-z]{2}(?:[-_]\w\w)?/)?(?:(?:index|home|default|main)(?:\.\w+)?/?)?", re.IGNORECASE)
_SHORT = 1000  # Characters. A longer page with such a title may be about the error.
_MOST_PROBES = 10  # For each site.
_PAGES_REMEMBERED = 5000


class Soft404(Learner):
    state_name = "SoftErrors"
    reason = "soft-404"
    sees = Policy.sees

    def __init__(self) -> None:
        super().__init__()
        self._paths_by_look: OrderedDict[int, str] = OrderedDict()

    def inspect(self, page: Page) -> Skip | None:
        site = urls.site(page.url)
        if page.visit.kind is Kind.PROBE:
            self._learn(page, site)
            return None
        if page.visit.kind is not Kind.PAGE or page.status != 200 or page.visit.is_seed or page.capture.error:
            return None
        origin = urls.origin(page.url) + "/"
        known = [
            (key, belief) for key, belief in self.beliefs(site).items() if belief["verdict"] and key.startswith(origin)
        ]
        if any(_matches(page, folder, belief) for folder, belief in known):
            return Skip(self.reason, "the same as the answer to a made-up URL")
        if _ONLY_NOT_FOUND.search(page.title) and page.text_length < _SHORT:
            return Skip(self.reason, f"titled {page.title!r}")
        return None

    def see(self, page: Page) -> None:
        """Probe beside a host's first page, and wherever two paths seem to give the same page."""
        site, origin, path = urls.site(page.url), urls.origin(page.url), urls.path(page.url)
        repeated = self._paths_by_look.setdefault(hash((origin, page.title, len(page.body))), path) != path
        if len(self._paths_by_look) > _PAGES_REMEMBERED:
            self._paths_by_look.popitem(last=False)
        probed = [folder for folder in self.beliefs(site) if folder.startswith(origin + "/")]
        folder = urls.folder(page.url)
        first = not probed and any(url.startswith(origin + "/") for url in page.links)
        if first or (repeated and folder not in probed and len(probed) < _MOST_PROBES and not _HOME.fullmatch(path)):
            self.update(site, folder)
            page.probes.append(folder + made_up_word(folder))

    def _learn(self, probe: Page, site: str) -> None:
        folder = urls.folder(probe.url)
        word = made_up_word(folder)
        if probe.url != folder + word:
            return  # Another learner's probe.
        if probe.redirect and _ERROR_PATH.search(urls.path(probe.redirect)):
            self.update(site, folder).update(verdict="soft-404", url=probe.redirect.partition("?")[0])
        elif probe.status == 200 and not probe.capture.error and _stands_in_for_404(probe, word):
            prints = sorted({_print(text) for text in _without_echo(probe) if word not in text})
            title = probe.title if _NOT_FOUND_TITLE.search(probe.title) else None
            self.update(site, folder).update(verdict="soft-404", prints=prints, title=title)


def _stands_in_for_404(probe: Page, word: str) -> bool:
    """Whether a probe's answer can identify not-found pages. An empty shell or an echo may be like any page."""
    apologises = _APOLOGY.search(f"{probe.title} {probe.visible_text}")
    return probe.text_length > 0 and bool(apologises or (probe.links and word not in probe.visible_text))


def _matches(page: Page, folder: str, belief: Belief) -> bool:
    if page.url.partition("?")[0] == belief.get("url"):
        return True
    if belief.get("title") and page.title == belief["title"]:
        return True
    # Some sites answer every unknown path with their home page, which is still a page at its own address.
    if (
        page.url == folder
        or _HOME.fullmatch(urls.target(page.url))
        or _HOME.fullmatch("/" + page.url.removeprefix(folder))
    ):
        return False
    return not _prints(page).isdisjoint(belief.get("prints", ()))


def _prints(page: Page) -> set[int]:
    return set(map(_print, _without_echo(page)))


def _print(text: str) -> int:
    text = steady(text)
    return zlib.crc32(text.encode()) << 16 | len(text) % 2**16


def _without_echo(page: Page) -> set[str]:
    """The text, as it is and without each way in which a not-found page may repeat the address."""
    text, path = page.visible_text, urls.path(page.url)
    echoes = {urls.target(page.url), path, path.lstrip("/"), path.rstrip("/").rpartition("/")[2]}
    echoes |= {unquote(echo) for echo in echoes}
    return {text} | {re.sub(rf"{re.escape(echo)}(?!\w)", "", text) for echo in echoes if len(echo) > 1 and echo in text}
