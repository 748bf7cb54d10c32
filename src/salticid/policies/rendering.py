"""Which pages are opened in a browser: samples of each kind that has scripts, and all of the kinds that gain by it.

A page's traits are its shape of URL, its scripts and handlers, and the elements that those may work on. It is rendered
while one of them is untried or has gained. So a page unlike its neighbours is a kind of its own, and a script that
all pages share is tried only once.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from urllib.parse import unquote

from salticid.model.page import Page
from salticid.model.policy import Render
from salticid.model.recent import Recent
from salticid.model.settings import Settings
from salticid.policies.learner import Belief, Learner, is_sample, steady
from salticid.web import spa_detection, tree, url_shapes, urls

_SHAPES, _CODE, _ELEMENTS = "any other shape", "any other script", "any other element"  # The families of traits.
# Pages in a row that gain nothing, after which a trait is plain. A box or a button may be idle on some of its pages.
_TRIALS = {_SHAPES: 1, _CODE: 2, _ELEMENTS: 3}
_TRIALS_FOR_A_GAIN = 4
_MOST_TRIALS = 20
# Some sites have new traits on every page. After so many of a family have gained nothing, the rest are spot-checked.
_FAMILY_TRIALS = {_SHAPES: 30, _CODE: 100, _ELEMENTS: 40}
_FIRST_CHECKS = 4  # So that spot checks begin at one page in 32.
_WORTH_IT = 3  # Letters and digits.
_EMPTY_PAGE, _MUCH = 40, 300  # Characters.
_FEW_LINKS = 8
_REMEMBERED = 50_000
_NOT_WORDS = re.compile(r"\W+")
# Controls, and what only redraws text that was sent: a time, a formula or a diagram.
_NOT_CONTENT = """script, style, textarea, iframe, button, select, dialog, [role=button], [role=dialog], [role=tooltip],
    time, svg, math, mjx-container, :is(span, nobr)[aria-hidden=true]"""
_POSTED_FIELD = 'form[method="post" i] input:is([type=text], [type=email], [type=password], :not([type]))'
_INDEX = re.compile(r"/(?:index\.\w+)?(?=\?|$)")


@dataclass(frozen=True, slots=True, kw_only=True)
class Trial(Render):
    """Render the page, and ask `assess` whether to store the result. It is given None if the browser has failed.

    Its second argument says that the browser has met a way on that it may not take.
    """

    assess: Callable[[Page | None, bool], bool]
    is_proven: bool  # Pages like it have gained.


class Rendering(Learner):
    state_name = "Rendering"
    reason = "plain"

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._always = settings.render == "always"
        self._added: set[int] = set()
        self._indexed = Recent[str, None]()  # Hosts with a page that does not say noindex.

    def preview(self, page: Page) -> Render | None:
        if self._always or urls.route(page.url):
            return Render()
        if "noindex" not in page.directives:
            self._indexed[urls.host(page.url)] = None
        code, elements = spa_detection.traits(page.outline.lower)
        if not code:
            return None
        shape, beliefs = _shape(page.url), self.beliefs(urls.site(page.url))
        traits = {shape: _SHAPES} | dict.fromkeys(sorted(code), _CODE) | dict.fromkeys(sorted(elements), _ELEMENTS)
        verdicts = {trait: _verdict(beliefs, trait) or _verdict(beliefs, family) for trait, family in traits.items()}
        checks = _FIRST_CHECKS + beliefs.get(shape, {}).get("checks", 0)
        if set(verdicts.values()) == {"plain"} and not is_sample(page.url, checks) and not _is_empty(page):
            return None
        is_proven = all(verdicts[trait] == "render" for trait in (shape, *code))
        if not is_proven and self._is_machinery(page):
            return None
        return Trial(assess=partial(self._assess, page, traits), is_proven=is_proven)

    def _is_machinery(self, page: Page) -> bool:
        """An application's shell and a notice of a move often name a canonical page too, and may be the only way on.

        So may a list that says only `noindex`. A bare form, as for logging in, is not.
        """
        is_hidden = "noindex" in page.directives and urls.host(page.url) in self._indexed
        is_hidden = is_hidden and ("nofollow" in page.directives or _is_only_a_form(page))
        if page.visit.is_seed or not (is_hidden or _names_another(page)):
            return False
        is_shell = page.prose_length < _EMPTY_PAGE and not page.outline.has_any("form")
        return not is_shell and not spa_detection.may_redirect(page.outline.lower)

    def _assess(self, raw: Page, traits: dict[str, str], page: Page | None, is_held_back: bool) -> bool:
        """What scripts add to every page, such as a cookie notice or a menu, is a gain only the first time."""
        added = {(urls.host(raw.url), piece) for piece in _additions(page, raw)} if page else set()
        fresh = [piece for piece in added if hash(piece) not in self._added]
        if len(self._added) > _REMEMBERED:
            self._added.clear()
        self._added.update(map(hash, fresh))
        has_gained = is_held_back or sum(len(text) for _, text in fresh) >= _WORTH_IT
        (self._note_gain if has_gained else self._note_no_gain)(urls.site(raw.url), traits)
        return has_gained or bool(added) or _is_empty(raw)

    def _note_gain(self, site: str, traits: dict[str, str]) -> None:
        """The credit goes to the shape, and to each trait that is not known to be plain."""
        for trait, family in traits.items():
            belief = self.update(site, trait)
            if belief["verdict"] is None:
                self.update(site, family).update(verdict=None, barren=0)
            if family == _SHAPES or belief["verdict"] != "plain":
                belief.update(verdict="render", barren=0, checks=0, pages=belief.get("pages", 0) + 1)

    def _note_no_gain(self, site: str, traits: dict[str, str]) -> None:
        new_families = {family for trait, family in traits.items() if trait not in self.beliefs(site)}
        for family in sorted(new_families):
            _count_barren(self.update(site, family), _FAMILY_TRIALS[family])
        for trait, family in traits.items():
            belief = self.update(site, trait)
            _count_barren(belief, min(_MOST_TRIALS, _TRIALS[family] + _TRIALS_FOR_A_GAIN * belief.get("pages", 0)))


def _verdict(beliefs: Mapping[str, Belief], pattern: str) -> str | None:
    return beliefs[pattern]["verdict"] if pattern in beliefs else None


def _count_barren(belief: Belief, trials: int) -> None:
    count = "checks" if belief["verdict"] == "plain" else "barren"
    belief[count] = belief.get(count, 0) + 1
    if belief.get("barren", 0) >= trials:
        belief["verdict"] = "plain"


def _shape(url: str) -> str:
    """As `url_shapes.shape`, but also without the page's own name where a number or a query goes with it."""
    path, mark, query = unquote(url_shapes.shape(url)).partition("?")
    folder, _, name = path.rstrip("/").rpartition("/")
    return f"{folder}/*{mark}{query}" if folder and name else path + mark + query


def _is_empty(page: Page) -> bool:
    return b"</p>" not in page.outline.lower and page.text_length < _EMPTY_PAGE


def _is_only_a_form(page: Page) -> bool:
    """Not a page that merely has one in its header."""
    is_bare = len(page.links) < _FEW_LINKS and page.prose_length < _MUCH
    return is_bare and page.tree.css_first(_POSTED_FIELD) is not None


def _names_another(page: Page) -> bool:
    """Whether its canonical address has another path or query. A copy of a site names the original's host."""
    named = page.outline.canonical()
    return named is not None and len({_INDEX.sub("", unquote(urls.target(url))) for url in (named, page.url)}) > 1


def _additions(page: Page, raw: Page) -> set[str]:
    """The pieces of text, and the links within the site, that only the rendered page has.

    Text is no addition if far more has gone, as when a script shows only the start of a long table.
    """
    sent = _NOT_WORDS.sub("", steady(raw.visible_text.replace("\0", " ")))
    shown = tree.parse(page.markup or b"", page.settings.max_nesting)
    for node in reversed(shown.css(_NOT_CONTENT)):
        node.decompose()
    pieces = {_NOT_WORDS.sub("", steady(piece)) for piece in (shown.body or shown).text(separator="\0").split("\0")}
    links = {url for url in page.links.keys() - raw.links.keys() if urls.site(url) == urls.site(page.url)}
    added = {piece for piece in pieces if piece not in sent}
    gone = raw.prose_length - page.text_length
    return links if gone > max(_MUCH, sum(map(len, added))) else added | links
