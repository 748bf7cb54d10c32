"""Finds the day of publication in a page's markup and text, where its metadata gives none."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

from selectolax.lexbor import LexborHTMLParser, LexborNode

from salticid.extract.dates import iso_date
from salticid.extract.nodes import lineage, text_of

MAX_TEXTS_AFTER, MAX_TEXTS_BEFORE = 16, 4  # How far a byline may be from the heading.
MAX_STEPS = 150  # Nodes, with or without text.
MAX_LEAD = 500  # The characters of a summary, which may come between the two.
MAX_BYLINE = 120
MAX_WORDS = 4  # In lower case, beside a date. With more it is a sentence.
MAX_CANDIDATES = 6
MAX_CARD = 800  # Characters.
MAX_CARD_DEPTH = 5  # From the date of a teaser to the element that also has its title.

_SUSPECTS = (
    "time, [itemprop*=date], [class*=date i], [class*=published]"  # One search, since each reads the whole page.
)
_DECLARED = frozenset({"datePublished", "dateCreated", "published", "dt-published"})
_ASIDES = frozenset({"script", "style", "svg", "noscript", "template", "nav", "aside", "select", "pre", "figcaption"})
_TITLE_LINKS = ":is(h2, h3, h4, h5) a[href]:not([href*='#']), a[href] :is(h2, h3, h4, h5)"
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_PARTS = re.compile(r"[|·•»]| [-–—] ")
_IN_PATH = re.compile(r"/((?:19|20)\d\d[/-]\d\d[/-]\d\d)[/-][^/?#]*[^\W\d]")
_OTHER_EVENT = re.compile(r"comment(?!s)|join|regist|related|event|deliver|expir", re.IGNORECASE)
_POSTING = re.compile(r"post|pub|entry|article|blog", re.IGNORECASE)
_REVISION = re.compile(
    r"updat|modif|edited|revis|review|aktualis|actualiz|atualiz|aggiorn|mis à jour|обновл|更新", re.IGNORECASE
)


def in_address(url: str) -> str | None:
    """As in /2026/03/04/spiders. With nothing after the day, it is a list of that day's articles."""
    found = _IN_PATH.search(url)
    return found and iso_date(found[1].replace("/", "-"))


class ShownDates:
    """The dates that a page shows, apart from those of its comments and of the pages that it leads to."""

    def __init__(self, tree: LexborHTMLParser, titles: Iterable[str], language: str | None) -> None:
        self._suspects, self._language = tree.css(_SUSPECTS), language
        self._heading = _main_heading(tree, " ".join(titles))
        self._spine = {node.mem_id for node in lineage(self._heading)} if self._heading else set()

    def declared(self) -> str | None:
        """From microdata or microformats."""
        return self._first(islice(filter(_is_declared, self._suspects), MAX_CANDIDATES))

    def byline(self) -> str | None:
        """The date by the main heading."""
        if not self._heading:
            return None
        after = _near(self._heading, is_forward=True, most=MAX_TEXTS_AFTER)
        return self._first([*after, *_near(self._heading, is_forward=False, most=MAX_TEXTS_BEFORE)])

    def marked(self) -> str | None:
        """The first that has an element of its own."""
        marked = filter(_is_about_posting, self._suspects)
        nodes = (node for node in marked if _YEAR.search(_stated(node) or _short_text(node)))
        return self._first(islice(nodes, MAX_CANDIDATES))

    def _first(self, nodes: Iterable[LexborNode]) -> str | None:
        """A date of revision counts only where there is no other."""
        revised = None
        for node in nodes:
            if (date := self._date_in(node)) and self._is_own(node):
                if not _is_revision(node):
                    return date
                revised = revised or date
        return revised

    def _date_in(self, node: LexborNode) -> str | None:
        parts = (part for part in _PARTS.split(_short_text(node)) if _YEAR.search(part) and not _is_sentence(part))
        return next(filter(None, (iso_date(text, self._language) for text in (_stated(node), *parts))), None)

    def _is_own(self, node: LexborNode) -> bool:
        apart = takewhile(lambda around: around.mem_id not in self._spine and around.tag != "body", lineage(node))
        for depth, around in enumerate(apart):
            is_card = depth < MAX_CARD_DEPTH and around.css_first(_TITLE_LINKS) and len(text_of(around)) < MAX_CARD
            if is_card or around.tag in _ASIDES or _OTHER_EVENT.search(_class(around)):
                return False
        return True


def _main_heading(tree: LexborHTMLParser, titles: str) -> LexborNode | None:
    """The longest that the title repeats, since another may be the site's name. Else the first of the top rank."""
    headings = [(node, text) for node in tree.css("h1, h2")[:MAX_CANDIDATES] if (text := text_of(node))]
    repeated = [pair for pair in headings if pair[1] in titles and (pair[0].tag == "h1" or " " in pair[1])]
    if repeated:
        return max(repeated, key=lambda pair: len(pair[1]))[0]
    return next((node for node, _ in headings if node.tag == "h1"), None)


def _near(heading: LexborNode, is_forward: bool, most: int) -> Iterator[LexborNode]:
    """The elements that may have a date, up to where the article's text starts."""
    length = 0
    for node in islice(_walk(heading, is_forward), MAX_STEPS):
        if node.tag == "time":
            yield node
        elif node.is_text_node and (text := (node.text_content or "").strip()):
            if _YEAR.search(text) and node.parent:
                yield node.parent
            most, length = most - 1, length + len(text)
            if not most or length > MAX_LEAD:
                return


def _walk(start: LexborNode, is_forward: bool) -> Iterator[LexborNode]:
    """The nodes after an element, or before it, nearest first."""
    node: LexborNode | None = start
    while node is not None and node.tag != "body":
        step = node.next if is_forward else node.prev
        if step is None:
            node = node.parent
        while step is not None:
            yield (node := step)
            step = None if node.tag in _ASIDES else node.first_child if is_forward else node.last_child


def _is_declared(node: LexborNode) -> bool:
    attributes = node.attributes
    names = f"{attributes.get('itemprop')} {attributes.get('class')}".split()
    return "pubdate" in attributes or not _DECLARED.isdisjoint(names)


def _is_about_posting(node: LexborNode) -> bool:
    """Far from the heading, a date may as well be that of a product's release or of an offer's end."""
    if node.tag == "time":
        return any(around.tag in ("article", "main") or _POSTING.search(_class(around)) for around in lineage(node))
    return "date" in _class(node).lower() and bool(_POSTING.search(_class(node)))


def _class(node: LexborNode) -> str:
    return node.attributes.get("class") or ""


def _stated(node: LexborNode) -> str:
    attributes = node.attributes
    return attributes.get("datetime") or attributes.get("content") or ""


def _short_text(node: LexborNode) -> str:
    text = " ".join(node.text(separator=" ").split())
    if len(text) > MAX_BYLINE:
        text = " ".join(node.text(deep=False, separator=" ").split())
    return text if len(text) <= MAX_BYLINE else ""


def _is_sentence(text: str) -> bool:
    words = sum(word.isalpha() and word.islower() for word in text.split())
    return words + text.endswith(".") > MAX_WORDS


def _is_revision(node: LexborNode) -> bool:
    name = _class(node)
    own = _short_text(node)
    around = _short_text(node.parent) if node.parent else ""
    label = around.partition(own)[0][-20:] if own and own in around else ""
    return "publish" not in name and bool(_REVISION.search(f"{name} {label} {_YEAR.split(own)[0]}"))
