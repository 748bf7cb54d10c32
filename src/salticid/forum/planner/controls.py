"""How a control that turns the page, or loads more of it, looks."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from salticid.forum.plan import Way
from salticid.forum.planner.links import Link, ancestors, text_of
from salticid.forum.posts import names
from salticid.model.page import Page
from salticid.model.policy import Render

ONWARD = re.compile(
    r"[»›→>↓▶►⟩❯]|\b(?:next|older|more|last|weiter|nächste|ältere|mehr|suivante?|plus|siguiente|más|próxima|seguinte|mais"
    r"|successiv[ao]|avanti|volgende|meer|nästa|neste|næste|seuraava|następna|dalej|další|sonraki|след\w*|далее|впер[её]д"
    r"|ещ[её]|επόμεν\w+|التالي)\b|下一|下页|次|更多|もっと|다음|더",
    re.IGNORECASE,
)
_PAGER = re.compile(r"pag(?:er|in|ing|es\b|e[-_]?(?:nav|link|item|num|list))|next|load[-_]?more", re.IGNORECASE)
BACK = re.compile(
    r"[«‹←<↑◀◄⟨❮]|\b(?:prev|previous|first|newer|back|zurück|précédent|anterior|назад)\b|上一|前|이전", re.I
)
LONGEST_LABEL = 30
_CONTROLS = 'button, a[href^="#"], a[href^="javascript:" i], a:not([href]), [onclick], [role=button]'
_INERT = frozenset({"disabled", "aria-haspopup", "aria-expanded", "aria-current"})
_OTHER_JOB = re.compile(
    r"disabled(?!:)|dropdown|menu|shar[ei]|options\b|filter|(?:read|learn|out).?more|slide|carousel|swiper|gallery|modal|popup",
    re.IGNORECASE,
)
_MOST_CONTROLS = 2  # A control that each post has is no pagination.


def wish_to_turn(page: Page, links: list[Link]) -> Render | None:
    """A request to render the page, if a pagination or "load more" control has no URL that can be read."""
    if any(link.way is Way.NEXT for link in links):
        return None
    addressed = {link.node.mem_id for link in links}
    controls = [(node, text_of(node)) for node in page.tree.css(_CONTROLS) if node.mem_id not in addressed]
    counts, wish = Counter(text for _, text in controls), None
    for node, text in controls:
        if len(text) > LONGEST_LABEL or (text and counts[text] > _MOST_CONTROLS) or _has_another_job(node, text):
            continue
        is_phrase = len(text.split()) > 1 or (text.isalpha() and not text.isascii())
        is_worded = is_phrase and any(map(str.isalpha, ONWARD.findall(text)))
        if is_worded or (says(ONWARD, node, text) and is_in_pager(node)):
            if len(page.tree.css(selector := _selector(node))) <= _MOST_CONTROLS:
                return Render(selector)
        elif text == "2" and is_in_pager(node) and not any(link.way is Way.PREVIOUS for link in links):
            wish = Render()  # The browser finds where each number leads.
    return wish


def _has_another_job(node: LexborNode, text: str) -> bool:
    is_inert = not _INERT.isdisjoint(node.attributes) or names.is_hidden(node.tag or "", node.attributes)
    return is_inert or _OTHER_JOB.search(" ".join([text, *_names_around(node, 2)])) is not None


def _selector(node: LexborNode) -> str:
    found = node.attributes
    tests = [
        f'[{name}="{value}"]'
        for name in ("id", "class", "rel")
        if re.fullmatch(r"[\w -]+", value := found.get(name) or "")
    ]
    if tests or node.parent is None or node.tag == "body":
        return f"{node.tag}{''.join(tests[:1])}"
    own = f"{node.tag}:last-of-type"
    return f"{_selector(node.parent)} > {own}" if node.parent.attributes else own


def stands_in_a_row(link: Link) -> bool:
    """Whether a number stands among other numbers, as in a pager. A post's number stands by its author and date."""
    for node in islice(ancestors(link.node), 3):
        if (text := text_of(node)) != link.text:
            words = re.findall(r"[^\W\d]{2,}", text)
            return len(words) <= 8 and not re.search(r"\d:\d\d", text)
    return is_in_pager(link.node)


def says(words: re.Pattern[str], node: LexborNode, text: str) -> bool:
    found = node.attributes
    said = " ".join([text, *(found.get(name) or "" for name in ("rel", "title", "aria-label", "class"))])
    return words.search(said.replace("_", " ")) is not None


def is_in_pager(node: LexborNode) -> bool:
    return any(map(_PAGER.search, _names_around(node, 3)))


def _names_around(node: LexborNode, levels: int) -> Iterator[str]:
    for step in [node, *islice(ancestors(node), levels)]:
        yield f"{step.attributes.get('class')} {step.attributes.get('id')}"
