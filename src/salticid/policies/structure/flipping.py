"""Which links turn the page, and which way.

Such a link is its page's own address with a number or a cursor put in or changed, and looks the part. Only those
that turn forward are followed unasked, since a first page often has two addresses.
"""

import re
from collections import Counter
from itertools import islice

from selectolax.lexbor import LexborNode

from salticid.model.page import Page
from salticid.model.plan import Way
from salticid.policies.structure.links import Link, ancestors, text_of
from salticid.web import patterns, urls

_TOKEN = re.compile(r"(?<==)(?=[\w%-]*[a-zA-Z]\d|[\w%-]*\d[a-zA-Z])[\w%-]{8,}|\d+|[^\W\d_]+")
_ONWARD = re.compile(
    r"[»›→>↓▶►⟩❯]|\b(?:next|older|more|last|weiter|nächste|ältere|mehr|suivante?|plus|siguiente|más|próxima|seguinte|mais"
    r"|successiv[ao]|avanti|volgende|meer|nästa|neste|næste|seuraava|następna|dalej|další|sonraki|след\w*|далее|впер[её]д"
    r"|ещ[её]|επόμεν\w+|التالي)\b|下一|下页|次|更多|もっと|다음|더",
    re.IGNORECASE,
)
_PAGER = re.compile(r"pag(?:er|in|ing|es\b|e[-_]?(?:nav|link|item|num|list))|next|load[-_]?more", re.IGNORECASE)
_PAGE_NAMES = frozenset(
    "page p pg pn paged pagina pagenum pageno seite strona start st offset skip from after before cursor".split()
)
_NUMBERED = re.compile(r"\W*(?:[^\W\d]+\W+)?(\d{1,6})\W*")
_LONGEST_LABEL, _SHORTEST_TITLE = 30, 6
_MOST_SELVES = 3
_FILLERS = _PAGE_NAMES | {"html", "htm", "index", "php"}
_MOST_ADDED, _MOST_DROPPED = 14, 3  # Tokens. Some pagers spell out every default.
_MOST_CONTROLS = 2  # A control that each post has does not turn the page.


def mark_flips(links: list[Link], page: Page, in_series: bool) -> None:
    """Set the `way` of each link. `in_series` says that the page itself was turned to."""
    titled = [link for link in links if _label(link.text) is None and len(link.text.encode()) >= _SHORTEST_TITLE]
    # The pager may be built on another address of the page, which a link with its title gives away.
    selves = [_tokens(url) for url in [page.url, *(link.url for link in titled if _is_title(link.text, page.title))]]
    others = {_stem(link.url) for link in titled if link.text not in page.title and not _ONWARD.search(link.text)}
    labels = [_label(link.text) for link in links]
    is_pager = in_series or 1 in labels or 2 in labels  # Without a low number, it is a choice of how much to show.
    turns: dict[str, tuple[Way, int]] = {}
    for link, label in zip(links, labels, strict=True):
        if len(link.text) <= _LONGEST_LABEL and urls.host(link.url) == urls.host(page.url):
            label = label if is_pager and label is not None and _stands_in_a_row(link) else None
            for own in selves[: 1 if in_series else _MOST_SELVES]:
                if (turn := _turn(link, own, label, in_series)) and not _pages_another(link.url, page.url, others):
                    turns[link.url] = min(turn, turns.get(link.url, turn))
                    break
    for link in links:
        link.way, link.number = turns.get(link.url, (Way.OUT, 0))


def _is_title(text: str, title: str) -> bool:
    """Whether the text is the first or the longest part of a page's title."""
    parts = re.split(r" [-–—|•·»:]+ ", title)
    return text in (parts[0], max(parts, key=len))


def _pages_another(url: str, own: str, others: set[str]) -> bool:
    """An index often shows the page numbers of each of its threads."""
    starts = (url[: end.start()] for end in re.finditer(r"[/?&;.,_-]", url))
    return any(start in others and start != _stem(url) and not own.startswith(start) for start in starts)


def _stem(url: str) -> str:
    return re.sub(r"/$|\.s?html?$", "", url)


def _turn(link: Link, own: Counter[str], label: int | None, in_series: bool) -> tuple[Way, int] | None:
    tokens = _tokens(link.url)
    added, dropped = tokens - own, own - tokens
    if added.total() > _MOST_ADDED or dropped.total() > _MOST_DROPPED:
        return None
    new, old = ([token for token in side.elements() if not token.isalpha()] for side in (added, dropped))
    if len(old) > 1 or any(token.isalpha() and token not in _FILLERS for token in dropped):
        return None
    onward = _says_onward(link.node, link.text)
    named = not _PAGE_NAMES.isdisjoint(added) and len(new) == 1 and added.total() <= 2
    in_pager = _is_in_pager(link.node)
    if not (label is not None or onward or (in_pager and (named or in_series or not link.text))):
        return None
    if not new:
        return (Way.PREVIOUS, 0) if old else None
    if not all(map(str.isdecimal, new + old)):  # A cursor. In the path, it is another page's name.
        in_query = all(token in link.url.partition("?")[2] for token in new) and (in_series or not old)
        return (Way.NEXT if onward else Way.PREVIOUS, 0) if in_query else None
    number = max(map(int, new))
    if not old:
        first = label == 1 or number == 0 or (number == 1 and label != 2 and not onward)
        return Way.PREVIOUS if first else Way.NEXT, number
    if not (in_series or label is not None or in_pager or int(old[0]) <= 1):
        return None  # The next thread, or the next month.
    return Way.NEXT if number > int(old[0]) or (onward and not in_pager) else Way.PREVIOUS, number


def more_control(page: Page, links: list[Link]) -> str | None:
    """A selector for a control that would bring more of the page, but has no address that can be read."""
    if any(link.way is Way.NEXT for link in links):
        return None
    addressed = {link.node.mem_id for link in links}
    for node in page.tree.css(
        'button, a[href^="#"], a[href^="javascript:" i], a:not([href]), [onclick], [role=button]'
    ):
        found = node.attributes
        if node.mem_id in addressed or "disabled" in found or found.get("aria-haspopup") or found.get("aria-expanded"):
            continue
        text = text_of(node)
        if len(text) <= _LONGEST_LABEL and _says_onward(node, text) and (_is_in_pager(node) or len(text.split()) > 1):
            selector = _selector(node)
            if len(page.tree.css(selector)) <= _MOST_CONTROLS:
                return selector
    return None


def _selector(node: LexborNode) -> str:
    found = node.attributes
    tests = [
        f'[{name}="{value}"]'
        for name in ("id", "class", "rel")
        if re.fullmatch(r"[\w -]+", value := found.get(name) or "")
    ]
    if tests or node.parent is None or node.tag == "body":
        return f"{node.tag}{''.join(tests[:1])}"
    return (
        f"{_selector(node.parent)} > {node.tag}:last-of-type" if node.parent.attributes else f"{node.tag}:last-of-type"
    )


def _tokens(url: str) -> Counter[str]:
    return Counter(token[:60] for token in _TOKEN.findall(patterns.spelled(urls.target(url))))


def _label(text: str) -> int | None:
    found = _NUMBERED.fullmatch(text)
    return int(found[1]) if found and not text.startswith("#") else None


def _stands_in_a_row(link: Link) -> bool:
    """Page numbers stand among their like. A post's number stands among its author and its date."""
    for node in islice(ancestors(link.node), 3):
        if (text := text_of(node)) != link.text:
            words = re.findall(r"[^\W\d]{2,}", text)
            return len(words) <= 8 and not re.search(r"\d:\d\d", text)
    return _is_in_pager(link.node)


def _says_onward(node: LexborNode, text: str) -> bool:
    found = node.attributes
    said = " ".join([text, *(found.get(name) or "" for name in ("rel", "title", "aria-label", "class"))])
    return _ONWARD.search(said.replace("_", " ")) is not None


def _is_in_pager(node: LexborNode) -> bool:
    around = [node, *islice(ancestors(node), 3)]
    return any(_PAGER.search(f"{step.attributes.get('class')} {step.attributes.get('id')}") for step in around)
