"""Divides an element into the parts of a reader's comment: its author, its date and its body."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, takewhile
from typing import NamedTuple

from turbohtml import Element, Node, Text

from salticid.extract import dates
from salticid.extract.inline import collapsed
from salticid.extract.nodes import (
    Line,
    attribute,
    first_match,
    holds,
    lineage,
    lines_of,
    matches,
    tag_of,
    text_of,
)

MAX_NAME = 100
MAX_BYLINE = 100
MAX_FILLER = 50  # What a byline says besides a name and a date: "wrote on", "(verified owner)".
MAX_LABEL = 80  # A longer line is somebody's words, and no badge, rating or count of votes.

_AUTHORS = (
    "[itemprop~=author], [itemprop~=creator], .p-author, .fn",
    "[class*=author i], [rel~=author], cite, [class*=name i], [class*=nick i], .user, .by",
)
_DATES = "time, [datetime], [itemprop^=date], [itemprop=commentTime], .dt-published"
_DECLARED_BODIES = "[itemprop~=text], [itemprop=commentText], [itemprop=reviewBody], .e-content, .p-content"
_BODY_CLASS = re.compile(
    r"(?<!\S)(?:\S{0,30}(?:comment|review|post|message|rich)[_-]{0,2})?(?:body|content|text|description|message)(?!\S)",
    re.IGNORECASE,
)
_CLOCK = re.compile(r"\d:\d\d")
_PERMALINK = re.compile(r"comment\W?\d+/?$", re.IGNORECASE)
_TITLE_LINKS = ":is(h1, h2, h3, h4, h5, h6, [class*=title i]) a[href]:not([href*='#'])"
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_CONTROLS = (
    "script, style, template, svg, form, button, textarea, select, [role=button], [role=menu], img[class*=avatar i], "
    "a[href^='javascript:'], a[href='#'], a[class*=reply i]"
)


class Parts(NamedTuple):
    author: str
    date: str | None  # Empty if there is only a permalink.
    html: str  # Of the body.
    lines: list[str]  # The body's own words, without what it quotes.
    is_author_marked: bool  # Or else it is only the name that stands where an author's would.
    links: list[str]  # The addresses outside the body.
    is_teaser: bool  # Its heading links to another page.


def is_called_body(node: Node) -> bool:
    return bool(_BODY_CLASS.search(attribute(node, "class")))


def _remove_controls(element: Element) -> None:
    for node in reversed(element.select(_CONTROLS)):
        is_signed = node.tag != "form" and first_match(node, f"{_AUTHORS[0]}, cite")  # A name may open a menu.
        if not is_signed:
            node.decompose()


def parts_of(element: Element, language: str | None) -> Parts | None:
    """None unless it has a body, and an author or a date. The element is a copy, and may be taken apart."""
    _remove_controls(element)
    lines = lines_of(element)
    marked = _marked_author(element)
    date = _date(element, lines, marked, language)
    author = marked or (date and _likely_author(lines, date))
    signs = [node for node in (author, date) if node]
    if not signs:
        return None
    name, day = text_of(author) if author else "", _day(date) if date else None
    byline = [line for line in lines if _is_byline(line, signs) or line.text == name or _is_in_margin(line)]
    rest = [line for line in lines if line not in byline]
    links = [link for link in matches(element, "a[href]") if not _is_in_prose(link, rest)]
    stated = [node for node in (marked, date) if node]
    titles = (link for link in matches(element, _TITLE_LINKS) if not _overlaps(link, stated))
    is_teaser = any(text_of(link).count(" ") > 1 or not text_of(link).isascii() for link in titles)
    addresses = [attribute(link, "href") for link in links]

    if bodies := _marked_body(element, signs, rest):
        html = "".join(f"<div>{body.inner_html}</div>" for body in bodies)
        rest = [line for body in bodies for line in lines_of(body)]
    else:
        clutter = [*byline, *(line for line in rest if _is_row_of_links(line))]
        images = [image for image in matches(element, "img") if not _is_in_prose(image, rest)]
        for node in (*(node for line in clutter for node in line.nodes), *signs, *images):
            node.decompose()
        html, rest = element.inner_html, lines_of(element)
    if not any(character.isalnum() or not character.isascii() for line in rest for character in line.text):
        return None
    own = [line.text for line in rest if not _is_quoted(line.block)]
    return Parts(name, day, html, own, bool(marked), addresses, is_teaser)


def _marked_author(element: Element) -> Node | None:
    """The text in the first element that is marked as a name, without the "by" or "says:" around it."""
    for selector in _AUTHORS:
        names = [node for node in element.select(selector) if _is_name(node)]
        if names:
            found = names[0]
            for node in (*names[1:], *matches(found, "[itemprop~=name], .p-name, a, b, strong")):
                if holds(found, node) and _is_name(node):
                    found = node
            texts = [node for node in found.descendants if isinstance(node, Text) and _has_letters(node)]
            return next(filter(_may_be_name, texts), texts[0])
    return None


def _is_name(node: Node) -> bool:
    is_short = len(text_of(node)) <= MAX_NAME and _has_letters(node)
    is_other = _is_avatar(node) or first_match(node, _DATES) is not None
    return is_short and not is_other and not _is_quoted(node)


def _has_letters(node: Node) -> bool:
    return any(map(str.isalpha, text_of(node)))


def _likely_author(lines: list[Line], date: Node) -> Node | None:
    """A short text of its own beside the date, or else on the first line."""
    dated = [line for line in lines if _is_byline(line, [date])]
    beside = [node for line in dated for node in line.nodes if not holds(date, node)]
    others = [line for line in lines if line not in dated]
    first = others[0].nodes[:1] if len(others) > 1 and len(others[0].text) <= MAX_LABEL else []
    names = list(filter(_may_be_name, (*beside, *first)))
    set_off = (node for node in names if node.parent and tag_of(node.parent) in ("a", "b", "strong"))
    apart = (node for node in names if node.parent and not holds(node.parent, date))
    return next(chain(set_off, apart, names), None)


def _may_be_name(node: Node) -> bool:
    """Unlike "Posted by:", a time of day, or the initials that stand in for a picture."""
    text = text_of(node)
    is_initials = node.parent is not None and _is_avatar(node.parent)
    return _has_letters(node) and not (text.endswith(":") or _CLOCK.search(text) or is_initials)


def _is_avatar(node: Node) -> bool:
    return "avatar" in (attribute(node, "class")).lower()


def _date(element: Element, lines: list[Line], author: Node | None, language: str | None) -> Node | None:
    for time in matches(element, _DATES):
        if any(map(str.isdigit, _day(time))) and len(text_of(time)) <= MAX_BYLINE and not _is_quoted(time):
            return time
    for line in (*lines[:5], *lines[5:][-3:]):  # A byline is above the body or below it.
        for node in line.nodes if len(line.text) <= MAX_BYLINE + MAX_NAME else ():
            text = text_of(node)
            is_free = len(text) <= MAX_BYLINE and not (author and holds(author, node)) and not _is_quoted(node)
            if is_free and _may_be_date(node, text) and dates.tells_time(text, language):
                return node
    # A permalink may give the age in a form of its own.
    links = (link for link in matches(element, "a[href]") if _PERMALINK.search(attribute(link, "href")))
    return next((link for link in links if text_of(link)[:1].isdigit() and _has_letters(link)), None)


def _may_be_date(node: Node, text: str) -> bool:
    """A sentence that mentions a day is no byline."""
    name = attribute(node.parent, "class")
    is_sentence = text.endswith((".", "!", "?", "。")) and text[-3:-1].isalpha() and text.count(" ") > 3
    return "date" in name or "time" in name or (any(map(str.isdigit, text)) and not is_sentence)


def _day(date: Node) -> str:
    """The day that the markup states, since the words may be "an hour ago". Otherwise the words."""
    if tag_of(date) == "a" and not first_match(date, _DATES):  # Such as "6d", which tomorrow would look like a change.
        return ""
    stated = attribute(date, "datetime") or attribute(date, "content")
    return stated[:10] if re.match(r"\d{4}-\d\d-\d\d", stated) else text_of(date) or collapsed(stated)


def _is_byline(line: Line, signs: list[Node]) -> bool:
    others = [node for node in line.nodes if not any(holds(sign, node) for sign in signs)]
    return len(others) < len(line.nodes) and sum(len(text_of(node)) for node in others) <= MAX_FILLER


def _is_in_margin(line: Line) -> bool:
    """As a member's rank and count of posts are."""
    margins = (around for around in lineage(line.block) if tag_of(around) in ("aside", "footer"))
    return len(line.text) <= MAX_LABEL and not _is_quoted(line.block) and any(margins)


def _marked_body(element: Element, signs: list[Node], lines: list[Line]) -> list[Element]:
    """The element that is marked as the body, after any title. Nothing, if that would leave out some prose."""
    named = filter(is_called_body, matches(element, "[class]"))
    bodies = [node for node in matches(element, _DECLARED_BODIES) or named if not _overlaps(node, signs)]
    if not (body := max(bodies, key=lambda node: len(text_of(node)), default=None)) or not text_of(body):
        return []
    if any(len(line.text) > MAX_LABEL and not holds(body, line.nodes[0]) for line in lines):
        return []
    before = takewhile(lambda line: not holds(body, line.nodes[0]), lines)
    titles = (line.block for line in before if isinstance(line.block, Element) and line.block.tag in _HEADINGS)
    return [*[title for title in titles if not _overlaps(title, [*signs, body])][:1], body]


def _overlaps(node: Node, others: Sequence[Node]) -> bool:
    return any(holds(node, other) or holds(other, node) for other in others)


def _is_in_prose(node: Node, lines: list[Line]) -> bool:
    """Whether a link or an image is in a paragraph, or beside words, that are no part of the byline."""
    blocks = {line.block for line in lines if not _is_row_of_links(line)}
    return any(around in blocks for around in _up_to_block(node))


def _up_to_block(node: Node) -> Iterator[Node]:
    for around in lineage(node):
        yield around
        if tag_of(around) in ("p", "div", "li", "td", "header", "footer"):
            return


def _is_row_of_links(line: Line) -> bool:
    """As "Reply | Report" is. A link that a reader wrote is in a paragraph, or shows its address."""
    words = (node for node in line.nodes if _has_letters(node))
    is_linked = all(any(tag_of(around) == "a" for around in _up_to_block(node)) for node in words)
    return is_linked and tag_of(line.block) not in ("p", "pre", "td") and "://" not in line.text


def _is_quoted(node: Node) -> bool:
    """Some forums put the whole body in a `<blockquote>`."""
    return any(
        tag_of(around) in ("blockquote", "pre", "code") and not is_called_body(around) for around in lineage(node)
    )
