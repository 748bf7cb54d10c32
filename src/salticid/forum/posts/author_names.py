"""Finds the candidates for an author's name on a page, each with a score."""

import re
from collections.abc import Iterator, Mapping, Set
from itertools import islice
from typing import NamedTuple

from salticid.extract.date_parser import Moment
from salticid.extract.date_words import folded
from salticid.extract.layout import HEADINGS
from salticid.forum.posts import class_names
from salticid.forum.posts.flat_page import FlatPage, Line, Node

MAX_LENGTH = 50
MAX_WORDS = 5
MAX_BYLINE = 120
DATE_REACH = (-3, -2, -1, 0, 1)  # The lines around a date in which its author is looked for.
POSSIBLE, LIKELY, STATED = 1.25, 2.0, 4.0
AUTHOR_ATTRIBUTES = ("data-author", "data-username", "data-author-name", "data-user-name", "author")
PROMINENT_TAGS = HEADINGS | {"a", "b", "strong", "cite", "address"}

PROFILE = re.compile(
    r"(?:^|[/?&;=_.-])(?:users?|members?|memberlist|profiles?|people|persons?|accounts?|showuser|userinfo|uid|u"
    r"|benutzer|mitglied(?:er)?|profil|membres?|usuarios?|perfil|utente)(?:[/=.?_-]|$)|/[~@]\w",
    re.IGNORECASE,
)
_ACCOUNT = re.compile(r"^[^?]*/(?:register|sign_?up)/?(?:\?|$)|[?&;](?:mode?|action|do)=(?:register|signup)\b")
_FROM = re.compile(r"(?:from|author|sender|reporter|von|de|da|van|från|от|автор|差出人|发件人)\s*[:：]\s*(.*)", re.I)
_NOT_WRITING = "".join(f"(?<!{verb})" for verb in "sort sorted order ordered view filter group powered".split())
_BY = re.compile(rf"(?:^|{_NOT_WRITING}\s)(?:by|von|par|por|door|przez|av|от|автор)\b:?\s*(.*)", re.I | re.DOTALL)
_AFTER_NAME = re.compile(
    r" (?:on|at|am|le|el|em|op|in|wrote|said|says|schrieb|[-@]|\d+)(?!\w).*| ?[,|»·•(—–：].*", re.I
)
_MAIL_ADDRESS = re.compile(r" ?(?:<.*|[(\[][^(\[]*(?:@| at |\.\.\.|…|email).*)")
_NAME_AFTER_ADDRESS = re.compile(r"\S+(?:@| at )\S+ \((.+)\)")
_LEAD_IN = re.compile(r"^(?:(?:posted |written )?by:? |@)", re.IGNORECASE)
_NO_NAME = re.compile(
    r"[\W\d]*|\d+ \w+|.*[:：](?: .*)?|.*(?:\d:\d\d|://).*|\W*(?:(?:comment|post|reply) #?\d+|reply|quote|edit"
    r"|report|share|top"
    r"|link|permalink|source|parent|posted|on|by|wrote|said|says|op|e-?mail|profile|pm|member|log in|sign in|home"
    r"|asked|answered|commented|\d+(?:\.\d)?k)\W*",
    re.IGNORECASE,
)


class Person(NamedTuple):
    start: int
    node: Node
    name: str
    claim: float
    slot: str
    line: Line | None = None

    @property
    def is_likely(self) -> bool:
        return self.claim >= LIKELY


def find(flat: FlatPage, written: Mapping[Line, Moment], dated: Set[int]) -> list[Person]:
    """The candidates in document order. `written` has the times in lines' text; `dated`, the lines with any time."""
    found = list(_stated(flat))
    near = {index + step for index in dated for step in DATE_REACH}
    for index, line in enumerate(flat.lines):
        if flat.is_others_words(index):
            continue
        if len(line.text) <= MAX_BYLINE:
            found += _sender(line, flat.lines[index + 1 : index + 2], line in written)
        if line in written:
            found += _in_running_text(line, written[line])
        if line in written or (len(line.text) <= MAX_BYLINE and _unlinked_size(line) <= MAX_LENGTH):
            found += _pieces(line, 0.5 * (index in near) + 0.25 * (index in dated), written.get(line))
    return sorted(found, key=lambda person: person.start)


def _unlinked_size(line: Line) -> int:
    return sum(len(piece.text.strip()) for piece in line.pieces if not piece.link)


def _stated(flat: FlatPage) -> Iterator[Person]:
    for node in flat.elements:
        if not node.attributes or node.in_quote or node.tag == "blockquote" or "mention" in node.name.words:
            continue
        values = [node.attributes.get(attribute) for attribute in AUTHOR_ATTRIBUTES]
        if node.tag == "meta" and node.get("itemprop") == "name" and node.parent and "author" in node.parent.name.words:
            values = [node.get("content")]
        for name in filter(None, map(_name, filter(None, values))):
            yield Person(node.start, node, name, STATED, f"{node.name.kind}[]")


def _sender(line: Line, following: list[Line], is_dated: bool) -> Iterator[Person]:
    """The name after "From:", which may have a cell to itself, or share its line with the date."""
    if label := _FROM.fullmatch(line.text):
        line, text = (line, label[1]) if label[1] or not following else (following[0], following[0].text)
        text = _AFTER_NAME.sub("", text) if is_dated else text
        text = named[1] if (named := _NAME_AFTER_ADDRESS.fullmatch(text)) else _MAIL_ADDRESS.sub("", text) or text
        if name := _name(text.strip("\"'<> ")):
            yield Person(line.start, line.block, name, STATED - 1, "from", line)


def _in_running_text(line: Line, moment: Moment) -> Iterator[Person]:
    """A name with no element of its own: "Posted by Ann on 3 May", or "Ann, 3 May"."""
    for piece in line.pieces:
        text = " ".join(piece.text.split())
        by = _BY.search(text)
        name = _name(_AFTER_NAME.sub("", by[1] if by else text))
        if name and name != text and folded(name) in moment.rest:
            yield Person(piece.start, line.block, name, LIKELY if by else 0.75, "by" if by else "lead", line)


def _pieces(line: Line, nearness: float, moment: Moment | None) -> Iterator[Person]:
    for index, piece in enumerate(line.pieces):
        if not (name := _name(piece.text)) or (moment and _is_part_of(moment, name, piece)):
            continue
        before, after = line.pieces[max(0, index - 1) : index], line.pieces[index + 1 : index + 2]
        follows_by = any((by := _BY.search(other.text[-16:])) and not by[1] for other in before)
        precedes_address = not piece.link and any(other.link and "mailto:" in other.link.get("href") for other in after)
        claim = _claim(piece) + nearness * (name.count(" ") < 3) + 1.5 * follows_by + 1.5 * precedes_address
        if claim > 0:
            element = piece.link or piece.parent or line.block
            slot = f"{element.parent.slot if element.parent else ''}>{element.name.kind}"
            yield Person(piece.start, element, name, claim, slot, line)


def _is_part_of(moment: Moment, name: str, piece: Node) -> bool:
    return folded(name) not in moment.rest and not (piece.link and PROFILE.search(piece.link.get("href")))


def _claim(piece: Node) -> float:
    around = list(islice(piece.lineage(), 1, 5))
    href = piece.link.get("href") if piece.link else ""
    if _ACCOUNT.search(href):
        return -STATED
    is_profile = bool(PROFILE.search(href) or (piece.link and "author" in piece.link.get("rel")))
    named = 0.0
    for distance, node in enumerate(around):
        words = node.name.words
        if not class_names.BUTTON_BARS.isdisjoint(words):
            break
        is_strong = not class_names.SURELY_AUTHOR.isdisjoint(words) or len(class_names.AUTHOR & words) > 1
        is_other = node.tag == "button" or not class_names.NOT_AUTHOR.isdisjoint(words)
        # "topic-author" is an author, but "author-rank" and "topic-name" are not.
        if is_other and not (is_strong and (distance or {"name", "topic", "thread"} & words)):
            named = named or -1.5 * (distance < 2 and not is_profile)
            break
        if not class_names.AUTHOR.isdisjoint(words):
            named = max(named, (2.5 if is_strong else 1.5) - 0.25 * distance)
    is_prominent = any(node.tag in PROMINENT_TAGS for node in around[:2])
    return named + 0.75 * is_prominent + 1.5 * is_profile + 0.75 * href.startswith("mailto:")


def _name(text: str) -> str | None:
    if len(text := " ".join(text.split())) > MAX_LENGTH:
        return None
    name = _LEAD_IN.sub("", text).strip(" ,·•|»")
    is_name = len(name) > name.isascii() and name.count(" ") < MAX_WORDS and not _NO_NAME.fullmatch(name)
    return name if is_name else None
