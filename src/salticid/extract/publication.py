"""Finds the day of publication in a page's markup and text, where its metadata gives none."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

from turbohtml import Element, Node, Text

from salticid.extract.dates import iso_date
from salticid.extract.nodes import (
    Tree,
    attribute,
    first_child,
    first_match,
    last_child,
    lineage,
    spaced_text,
    tag_of,
    text_of,
)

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

    def __init__(self, tree: Tree, titles: Iterable[str], language: str | None) -> None:
        self._suspects, self._language = tree.select(_SUSPECTS), language
        self._heading = _main_heading(tree, " ".join(titles))
        self._spine = set(lineage(self._heading)) if self._heading else set()

    def declared(self) -> str | None:
        """From microdata or microformats."""
        return self._first(islice((node for node in self._suspects if _is_declared(node)), MAX_CANDIDATES))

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

    def _first(self, nodes: Iterable[Node]) -> str | None:
        """A date of revision counts only where there is no other."""
        revised = None
        for node in nodes:
            if (date := self._date_in(node)) and self._is_own(node):
                if not _is_revision(node):
                    return date
                revised = revised or date
        return revised

    def _date_in(self, node: Node) -> str | None:
        parts = (part for part in _PARTS.split(_short_text(node)) if _YEAR.search(part) and not _is_sentence(part))
        return next(filter(None, (iso_date(text, self._language) for text in (_stated(node), *parts))), None)

    def _is_own(self, node: Node) -> bool:
        apart = takewhile(lambda around: around not in self._spine and tag_of(around) != "body", lineage(node))
        for depth, around in enumerate(apart):
            is_card = depth < MAX_CARD_DEPTH and first_match(around, _TITLE_LINKS) and len(text_of(around)) < MAX_CARD
            if is_card or tag_of(around) in _ASIDES or _OTHER_EVENT.search(_class(around)):
                return False
        return True


def _main_heading(tree: Tree, titles: str) -> Node | None:
    """The longest that the title repeats, since another may be the site's name. Else the first of the top rank."""
    firsts = islice(tree.iter_elements(("h1", "h2")), MAX_CANDIDATES)
    headings = [(node, text) for node in firsts if (text := text_of(node))]
    repeated = [pair for pair in headings if pair[1] in titles and (pair[0].tag == "h1" or " " in pair[1])]
    if repeated:
        return max(repeated, key=lambda pair: len(pair[1]))[0]
    return next((node for node, _ in headings if node.tag == "h1"), None)


def _near(heading: Node, is_forward: bool, most: int) -> Iterator[Node]:
    """The elements that may have a date, up to where the article's text starts."""
    length = 0
    for node in islice(_walk(heading, is_forward), MAX_STEPS):
        if tag_of(node) == "time":
            yield node
        elif isinstance(node, Text) and (text := node.text.strip()):
            if _YEAR.search(text) and node.parent:
                yield node.parent
            most, length = most - 1, length + len(text)
            if not most or length > MAX_LEAD:
                return


def _walk(start: Node, is_forward: bool) -> Iterator[Node]:
    """The nodes after an element, or before it, nearest first."""
    node: Node | None = start
    while node is not None and tag_of(node) != "body":
        step = node.next_sibling if is_forward else node.previous_sibling
        if step is None:
            node = node.parent
        while step is not None:
            yield (node := step)
            step = None if tag_of(node) in _ASIDES else first_child(node) if is_forward else last_child(node)


def _is_declared(node: Element) -> bool:
    names = f"{node.attr('itemprop')} {node.attr('class')}".split()
    return "pubdate" in node.attrs or not _DECLARED.isdisjoint(names)


def _is_about_posting(node: Node) -> bool:
    """Far from the heading, a date may as well be that of a product's release or of an offer's end."""
    if tag_of(node) == "time":
        return any(tag_of(around) in ("article", "main") or _POSTING.search(_class(around)) for around in lineage(node))
    return "date" in _class(node).lower() and bool(_POSTING.search(_class(node)))


def _class(node: Node) -> str:
    return attribute(node, "class")


def _stated(node: Node) -> str:
    return attribute(node, "datetime") or attribute(node, "content")


def _short_text(node: Node) -> str:
    text = " ".join(spaced_text(node).split())
    if len(text) > MAX_BYLINE:
        text = " ".join(word for child in node if isinstance(child, Text) for word in child.text.split())
    return text if len(text) <= MAX_BYLINE else ""


def _is_sentence(text: str) -> bool:
    words = sum(word.isalpha() and word.islower() for word in text.split())
    return words + text.endswith(".") > MAX_WORDS


def _is_revision(node: Node) -> bool:
    name = _class(node)
    own = _short_text(node)
    around = _short_text(node.parent) if node.parent else ""
    label = around.partition(own)[0][-20:] if own and own in around else ""
    return "publish" not in name and bool(_REVISION.search(f"{name} {label} {_YEAR.split(own)[0]}"))
