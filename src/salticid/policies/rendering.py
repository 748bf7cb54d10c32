"""Which pages are opened in a browser.

Only a page that shows a sign of needing one is. Each kind of page, which is a shape of URL with a sign, is tried,
and left alone once the browser has added nothing to it a few times in a row. A sample is still checked.
"""

import re
from collections import Counter
from urllib.parse import unquote

from salticid.model.page import Page
from salticid.model.policy import Render
from salticid.model.settings import Settings
from salticid.policies.learner import Belief, Learner, is_sample, steady
from salticid.web import spa_detection, url_shapes, urls

_TRIALS = 3
_TRIALS_ON_A_SITE = 10  # Of one sign, over all shapes of URL.
_TRIALS_ONCE_IT_HAS_PAID = 20
_WORTH_IT = 12  # Letters.
_SMALL = 8000  # Bytes.
_FEW_LINKS = 10
_LOOKS = 3  # At the pages of one shape that show no sign, after which only some are looked at.
_RAREST = 6  # One in 64.
_PARAGRAPHS = 20
_REMEMBERED = 50_000
_NOT_LETTERS = re.compile(r"[\W\d]+")


class Rendering(Learner):
    state_name = "Rendering"
    reason = "plain"

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._always = settings.render == "always"
        self._signless: Counter[str] = Counter()
        self._added: set[int] = set()

    def preview(self, page: Page) -> Render | None:
        if self._always or urls.route(page.url):
            return Render()
        sign = self._sign(page)
        if sign is None:
            return None
        beliefs = self.beliefs(urls.site(page.url))
        belief = next(filter(_has_verdict, (beliefs.get(kind, {}) for kind in _kinds(page, sign))), None)
        wanted = not belief or belief["verdict"] == "render" or is_sample(page.url, belief.get("checks", 0))
        return Render() if wanted else None

    def _sign(self, page: Page) -> str | None:
        """Looking costs as much as the rest of a visit, so large pages of a shape that has shown none are sampled."""
        shape = url_shapes.shape(page.url)
        looked_at = len(page.body) < _SMALL or len(page.links) < _FEW_LINKS or self._signless[shape] < _LOOKS
        if not looked_at and not is_sample(page.url, min(self._signless[shape], _RAREST)):
            return None
        sign = _sign_of(page)
        if len(self._signless) > _REMEMBERED:
            self._signless.clear()
        self._signless[shape] = -_REMEMBERED if sign else self._signless[shape] + 1
        return sign

    def see(self, page: Page) -> None:
        if page.raw is None or self._always or not (sign := _sign_of(page.raw)):
            return
        paid = self._gained(page, page.raw)
        for kind, trials in zip(_kinds(page, sign), (_TRIALS, _TRIALS_ON_A_SITE), strict=True):
            belief = self.update(urls.site(page.url), kind)
            belief["barren"] = 0 if paid else belief.get("barren", 0) + 1
            if paid:
                belief.update(verdict="render", checks=0)
            elif belief["verdict"] == "plain":
                belief["checks"] = belief.get("checks", 0) + 1
            elif belief["barren"] >= (_TRIALS_ONCE_IT_HAS_PAID if belief["verdict"] else trials):
                belief["verdict"] = "plain"

    def _gained(self, page: Page, raw: Page) -> bool:
        """What scripts add to every page, such as a cookie notice or a menu, counts only the first time."""
        host = urls.host(page.url)
        sent = _NOT_LETTERS.sub("", steady(raw.visible_text))
        pieces = {steady(piece).strip() for piece in page.visible_text.split("\0")}
        added = {piece for piece in pieces if _NOT_LETTERS.sub("", piece) not in sent}
        added |= {url for url in page.links.keys() - raw.links.keys() if urls.site(url) == urls.site(page.url)}
        fresh = [piece for piece in added if hash((host, piece)) not in self._added]
        if len(self._added) > _REMEMBERED:
            self._added.clear()
        self._added.update(hash((host, piece)) for piece in fresh)
        return sum(len(_NOT_LETTERS.sub("", piece)) for piece in fresh) >= _WORTH_IT


def _has_verdict(belief: Belief) -> bool:
    return bool(belief.get("verdict"))


def _kinds(page: Page, sign: str) -> tuple[str, str]:
    return f"{unquote(url_shapes.shape(page.url))} with {sign}", f"any page with {sign}"


def _sign_of(page: Page) -> str | None:
    if not page.markup or not page.is_interactive:
        return None
    is_wordy = page.markup.count(b"</p>") > _PARAGRAPHS  # Its text is costly to measure, and is plainly enough.
    return spa_detection.sign(page.markup, len(page.markup) if is_wordy else page.prose_length)
