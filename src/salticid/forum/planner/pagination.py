"""Detects pagination: links to the next or previous page, and controls that need a browser.

Such a link is its page's own URL with a number or a cursor put in or changed, and looks like a pager's. Only those
that lead forward are followed without sampling, since a first page often has two URLs.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from selectolax.lexbor import LexborNode

from salticid.forum import url_patterns
from salticid.forum.plan import Way
from salticid.forum.planner.links import Link, ancestors, text_of
from salticid.forum.posts import class_names
from salticid.model.page import Page
from salticid.model.policy import Render
from salticid.web import urls
from salticid.web.tree import relations
from salticid.web.url_tags import without_tags

_TOKEN = re.compile(r"(?<==)(?=[\w%-]*[a-zA-Z]\d|[\w%-]*\d[a-zA-Z])[\w%-]{8,}|\d+|[^\W\d_]+")
_PAGE_NAMES = "page pg paged pagina pagenum pageno seite strona start offset skip".split()
_NAMED_PAGE = re.compile(
    rf"[/?&;_-](?:{'|'.join(_PAGE_NAMES)})[=/_-]?(\d+)(?![^/&;.])|[?&;](?:after|cursor|next)=([\w%.:-]+)(?![^&;])", re.I
)
_NUMBERED = re.compile(r"\W*(?:[^\W\d]+\W+)?(\d{1,6})\W*")
_SHORTEST_TITLE = 6
_MOST_SELVES = 3
_FILLERS = {*_PAGE_NAMES, "p", "html", "htm", "index", "php"}
_MOST_ADDED = 14  # Tokens. Some pagers spell out every default.
_LONGEST_NUMBER = 8  # Digits. More make a time or a cursor.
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


def mark_links(links: list[Link], page: Page, in_series: bool) -> None:
    """Set the `way` of each link. `in_series` says that the page itself was reached by pagination."""
    titled = [link for link in links if _label(link.text) is None and len(link.text.encode()) >= _SHORTEST_TITLE]
    # The pager may be built on another address of the page, which a link with its title gives away.
    selves = [without_tags(page.url), *(link.url for link in titled if _is_title(link.text, page.title))]
    others = {_stem(link.url) for link in titled if link.text not in page.title and not ONWARD.search(link.text)}
    labels = [_label(link.text) for link in links]
    is_pager = in_series or 1 in labels or 2 in labels  # Without a low number, it is a choice of how much to show.
    turns: dict[str, tuple[Way, int]] = {}
    for link, label in zip(links, labels, strict=True):
        if len(link.text) <= LONGEST_LABEL and urls.host(link.url) == urls.host(page.url):
            label = label if is_pager and label is not None and stands_in_a_row(link) else None
            for own in selves[: 1 if in_series else _MOST_SELVES]:
                turn = _direction_by_name(link, own) or _direction_by_look(link, own, label, in_series)
                if turn and not _paginates_another(link.url, own, others):
                    turns[link.url] = min(turn, turns.get(link.url, turn))
                    break
    for link in links:
        link.way, link.number = turns.get(link.url, (Way.OUT, 0))


def _is_title(text: str, title: str) -> bool:
    """Whether the text is the first or the longest part of a page's title."""
    parts = re.split(r" [-–—|•·»:]+ ", title)
    return text in (parts[0], max(parts, key=len))


def _paginates_another(url: str, own: str, others: set[str]) -> bool:
    """Whether the link paginates another page: an index often shows the page numbers of each of its threads."""
    starts = (url[: end.start()] for end in re.finditer(r"[/?&;.,_-]", url))
    return any(start in others and start != _stem(url) and not own.startswith(start) for start in starts)


def _stem(url: str) -> str:
    return re.sub(r"/$|\.s?html?$", "", url)


def _direction_by_name(link: Link, own: str) -> tuple[Way, int] | None:
    """The direction and number of a link that differs only in a part such as `page=2`, which is proof enough."""
    (rest, value), (own_rest, own_value) = _without_page(link.url), _without_page(own)
    if rest != own_rest or value == own_value:
        return None
    if not value:
        return Way.PREVIOUS, 0
    if not (value + own_value).isdecimal() or max(len(value), len(own_value)) > _LONGEST_NUMBER:
        is_back = says(BACK, link.node, link.text) and not says(ONWARD, link.node, link.text)
        return Way.PREVIOUS if is_back else Way.NEXT, 0
    if own_value:
        is_next = int(value) > int(own_value) or "next" in relations(link.node.attributes.get("rel"))
        return Way.NEXT if is_next else Way.PREVIOUS, int(value)
    return _from_first(link, int(value), _label(link.text)), int(value)


@lru_cache(maxsize=1024)
def _without_page(url: str) -> tuple[Counter[str], str]:
    found = _NAMED_PAGE.search(url, len(urls.origin(url)))
    rest = _tokens(url[: found.start()] + "/" + url[found.end() :] if found else url)
    return rest - Counter(_FILLERS), found[1] or found[2] if found else ""


def _from_first(link: Link, number: int, label: int | None) -> Way:
    """The direction of a link from a page with no number. Some sites count pages from 0, and some from 1."""
    is_first = label == 1 or number == 0 or (number == 1 and label != 2 and not says(ONWARD, link.node, link.text))
    return Way.PREVIOUS if is_first else Way.NEXT


def _direction_by_look(link: Link, own: str, label: int | None, in_series: bool) -> tuple[Way, int] | None:
    """The direction and number of a link that differs in any number or cursor, if it looks like a pager's."""
    added, dropped = _tokens(link.url) - _tokens(own), _tokens(own) - _tokens(link.url)
    new, old = ([token for token in side.elements() if not token.isalpha()] for side in (added, dropped))
    query, words = link.url.partition("?")[2], added.total() - len(new)
    if added.total() > _MOST_ADDED or len(old) > 1 or any(one.isalpha() and one not in _FILLERS for one in dropped):
        return None
    if not query and (len(new) > 1 or (label is None and words > 1)):
        return None
    if not words and link.url.count("/") != own.count("/") and not link.url.startswith(_stem(own).partition("?")[0]):
        return None  # Another kind of page, whose numbers happen to be much the same.
    onward, in_pager = says(ONWARD, link.node, link.text), is_in_pager(link.node)
    is_step = in_series and added.total() == dropped.total() == len(old) == len(new) == 1
    if not (label is not None or onward or is_step or (in_pager and (in_series or not link.text))):
        return None
    if not new:
        return (Way.PREVIOUS, 0) if old else None
    if not all(token.isdecimal() and len(token) <= _LONGEST_NUMBER for token in new + old):
        # A cursor. In the path, it is another page's name.
        is_cursor = all(token in query for token in new) and (in_series or not old)
        return (Way.NEXT if onward else Way.PREVIOUS, 0) if is_cursor else None
    number = max(map(int, new))
    if not old:
        return _from_first(link, number, label), number
    is_its_name = sum(not token.isalpha() for token in _tokens(own).elements()) == 1 and not in_series
    if label is None and (is_its_name or not (in_series or in_pager or int(old[0]) <= 1)):
        return None  # The next thread, or the next month.
    return Way.NEXT if number > int(old[0]) or (onward and not in_pager) else Way.PREVIOUS, number


@lru_cache(maxsize=1024)
def _tokens(url: str) -> Counter[str]:
    return Counter(token[:60] for token in _TOKEN.findall(url_patterns.spelled(urls.target(url))))


def _label(text: str) -> int | None:
    found = _NUMBERED.fullmatch(text)
    return int(found[1]) if found and not text.startswith("#") else None


def render_request(page: Page, links: list[Link]) -> Render | None:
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
    is_inert = not _INERT.isdisjoint(node.attributes) or class_names.is_hidden(node.tag or "", node.attributes)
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
