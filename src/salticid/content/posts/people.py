"""Finds the things on a page that could be an author's name, each with how strongly it claims to be one."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from salticid.content.layout import HEADINGS
from salticid.content.posts import names
from salticid.content.posts.sheet import Line, Node, Sheet
from salticid.content.posts.times import Moment

MAX_LENGTH = 50
MAX_WORDS = 5
MAX_BYLINE = 120
LIKELY = 2.0
STATED = 4.0
AUTHOR_ATTRIBUTES = ("data-author", "data-username", "data-author-name", "data-user-name", "author")
STRONG_WORDS = frozenset({"author", "username", "poster", "creator", "nick", "nickname", "sender", "reporter"})
PROMINENT_TAGS = HEADINGS | {"a", "b", "strong", "cite", "address"}

PROFILE = re.compile(
    r"(?:^|[/?&;=_.-])(?:users?|members?|memberlist|profiles?|people|persons?|accounts?|showuser|userinfo|uid|u"
    r"|benutzer|mitglied(?:er)?|profil|membres?|usuarios?|perfil|utente)(?:[/=.?_-]|$)|/[~@]\w",
    re.IGNORECASE,
)
_FROM = re.compile(
    r"(?:from|author|sender|reporter|von|de|da|van|från|от|автор|差出人|发件人)\s*[:：]\s*(.*)", re.IGNORECASE
)
_BY = re.compile(r"(?:^|\s)(?:by|von|par|por|door|przez|av|от|автор)\b:?\s+(\S.*)", re.IGNORECASE)
_BY_END = re.compile(r"\s+(?:on|at|am|le|el|em|op|in|wrote)\b.*|\s*[,|»·•(—–].*|\s+-\s.*|\s+\d.*", re.IGNORECASE)
_MAIL_ADDRESS = re.compile(r"\s*[<(\[][^<(\[]*(?:@| at |\.\.\.|…|email).*")
_NAME_AFTER_ADDRESS = re.compile(r"\S+(?:@| at )\S+ \((.+)\)")
_LEAD_IN = re.compile(r"^(?:(?:posted |written )?by:? |@)", re.IGNORECASE)
_COUNT = re.compile(r"[\W\d]*[kKmM]?|\d+ \w+|.*:\s.*|.*:")


class Person(NamedTuple):
    start: int
    node: Node
    name: str
    claim: float
    slot: str
    line: Line | None = None  # If that is a byline, and no sentence that mentions them.

    @property
    def is_likely(self) -> bool:
        return self.claim >= LIKELY


def find(sheet: Sheet, dated: Mapping[Line, Moment]) -> list[Person]:
    """In document order."""
    found = list(_stated(sheet))
    for index, line in enumerate(sheet.lines):
        is_short = (
            len(line.text) <= MAX_BYLINE and sum(len(p.text.strip()) for p in line.pieces if not p.link) <= MAX_LENGTH
        )
        if line.pieces[0].in_quote or line.text.startswith(">"):
            continue
        if len(line.text) <= MAX_BYLINE:
            found += _labelled(line, sheet.lines[index + 1 : index + 2], line in dated)
        if is_short or line in dated:
            found += _pieces(sheet, line, line in dated)
    return sorted(found, key=lambda person: person.start)


def _stated(sheet: Sheet) -> Iterator[Person]:
    for node in sheet.elements:
        if not node.attributes or node.in_quote:
            continue
        values = [node.attributes.get(attribute) for attribute in AUTHOR_ATTRIBUTES]
        if node.tag == "meta" and node.get("itemprop") == "name" and node.parent and "author" in node.parent.name.words:
            values = [node.get("content")]
        for value in filter(None, values):
            if (name := _name(value)) and node.tag != "blockquote" and "mention" not in node.name.words:
                yield Person(node.start, node, name, STATED, f"{node.name.kind}[]")


def _labelled(line: Line, following: list[Line], is_dated: bool) -> Iterator[Person]:
    """After "From:", which may have a cell to itself, or after "by"."""
    if label := _FROM.fullmatch(line.text):
        line, text = (line, label[1]) if label[1] or not following else (following[0], following[0].text)
        text = named[1] if (named := _NAME_AFTER_ADDRESS.fullmatch(text)) else _MAIL_ADDRESS.sub("", text) or text
        if name := _name(text.strip("\"'<> ")):
            yield Person(line.start, line.block, name, STATED - 1, "from", line)
    elif is_dated and (by := _BY.search(line.text)) and (name := _name(_BY_END.sub("", by[1]))):
        yield Person(line.start, line.block, name, LIKELY, "by", line)


def _pieces(sheet: Sheet, line: Line, is_dated: bool) -> Iterator[Person]:
    for index, piece in enumerate(line.pieces):
        element = piece.link or piece.parent or line.block
        if index and piece.link and piece.link is line.pieces[index - 1].link:
            continue
        whole = sheet.label(piece.link) if piece.link and len(piece.text.strip()) < 2 else piece.text
        if not (name := _name(whole)):
            continue
        claim = _claim(piece) + 0.5 * is_dated
        after = line.pieces[index + 1 : index + 2]
        if after and after[0].link and after[0].link.get("href").startswith("mailto:") and not piece.link:
            claim += LIKELY
        if claim > 0:
            slot = f"{element.parent.slot if element.parent else ''}>{element.name.kind}"
            yield Person(piece.start, element, name, claim, slot, line)


def _claim(piece: Node) -> float:
    around = list(islice(piece.lineage(), 1, 5))
    claim = 0.5 * any(node.tag in PROMINENT_TAGS for node in around[:2])
    if piece.link:
        href = piece.link.get("href")
        claim += 1.5 * bool(PROFILE.search(href) or "author" in piece.link.get("rel")) + href.startswith("mailto:")
    for distance, node in enumerate(around):
        words = node.name.words
        is_strong = not STRONG_WORDS.isdisjoint(words) or len(names.AUTHOR & words) > 1
        is_other = node.tag == "button" or not names.NOT_AUTHOR.isdisjoint(words)
        # "topic-author" is an author, but "author-rank" and "topic-name" are not.
        if is_other and not (is_strong and (distance or {"name", "topic", "thread"} & words)):
            return claim - 1.5 * (distance < 2 and not (piece.link and PROFILE.search(piece.link.get("href"))))
        if not names.AUTHOR.isdisjoint(words):
            return claim + (2.5 if is_strong else 1.5) - 0.25 * distance
    return claim


def _name(text: str) -> str | None:
    if len(text := " ".join(text.split())) > MAX_LENGTH:
        return None
    name = _LEAD_IN.sub("", text).strip(" ,·•|»")
    is_name = len(name) > name.isascii() and name.count(" ") < MAX_WORDS and not _COUNT.fullmatch(name)
    return name if is_name else None
