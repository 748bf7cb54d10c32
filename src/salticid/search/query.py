"""Parses a query into clauses that must all hold. It never fails: whatever is not an operator is taken as words."""

import re
from enum import IntEnum
from typing import NamedTuple
from urllib.parse import unquote

from salticid.extract import words
from salticid.web import urls

MOST_WORDS = 100  # Those after this many are ignored.


class Field(IntEnum):
    TEXT = 0
    TITLE = 1
    ANCHOR = 2  # The text of the links to a URL.
    URL = 3
    HEADING = 4  # And the terms that a page defines.

    @property
    def is_of_address(self) -> bool:
        """Whether the field belongs to a URL, and so to every document there."""
        return self in (Field.ANCHOR, Field.URL)


ANYWHERE = Field.TEXT, Field.TITLE, Field.ANCHOR

_QUOTES = str.maketrans(dict.fromkeys("“”„‟«»＂", '"'))
_PIECE = re.compile(
    r"""\(*+ (?P<minus>-(?!-))? (?:(?P<operator>title|anchor|url|site):\s*+(?=\S))?
        (?: "(?P<quoted>[^"]*+)" (?P<star>\*)? | (?P<bare>\S+) )""",
    re.VERBOSE | re.IGNORECASE,
)
_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
_ENDS_IN_STAR = re.compile(r"[^\s*]\*++\)*+\Z")


class Term(NamedTuple):
    """A word or a phrase, as it was typed."""

    words: tuple[str, ...]
    fields: tuple[Field, ...] = ANYWHERE
    is_exact: bool = False  # No other form of the word will do.
    is_prefix: bool = False  # Of the last word.


class SiteFilter(NamedTuple):
    """What follows `site:`. A host takes in its subdomains, and all ports unless it names one."""

    host: str  # Empty if it is no address, so that nothing is there.
    start: str = "/"  # Of the path and query.

    @classmethod
    def of(cls, typed: str) -> "SiteFilter":
        name, _, path = _ADDRESS.sub("", typed.strip(' "').rstrip(")*"), 1).lstrip("*.").partition("/")
        url = urls.resolve(f"http://{name}/{path}") if name else None
        return cls(urls.host(url), urls.target(url)) if url else cls("")

    def has_host(self, host: str) -> bool:
        return bool(self.host) and any(f".{name}".endswith(f".{self.host}") for name in (host, urls.without_port(host)))

    def has(self, url: str) -> bool:
        return self.has_host(urls.host(url)) and urls.target(url).startswith(self.start)


class Condition(NamedTuple):
    wanted: Term | SiteFilter
    is_negated: bool = False


class Query(NamedTuple):
    clauses: tuple[tuple[Condition, ...], ...]  # In each clause, one condition must hold.
    is_cut: bool = False  # It had more than MOST_WORDS.
    required: tuple[tuple[Condition, ...], ...] = ()  # The clauses with a phrase or an operator, which any hit obeys.
    prose: str = ""  # What it asks for, without the operators.
    question: Term | None = None  # All its words as a phrase, if it is one. See `questions`.

    @property
    def terms(self) -> list[Term]:
        """The terms that are not negated."""
        wanted = (condition.wanted for clause in self.clauses for condition in clause if not condition.is_negated)
        return list(dict.fromkeys(term for term in wanted if isinstance(term, Term)))

    def relaxed(self) -> "Query | None":
        """The query that partial matches obey: what is required, and any one term. None if there can be none."""
        if len(self.terms) < 2 or len(self.required) == len(self.clauses):
            return None
        return Query((*self.required, tuple(map(Condition, self.terms))))


def parse(text: str) -> Query:
    text = text.encode(errors="replace").decode().translate(_QUOTES)
    pieces = [(match, condition) for match in _PIECE.finditer(text) if (condition := _condition(match))]
    clauses: list[list[Condition]] = []
    required: set[int] = set()
    prose: list[str] = []
    joiner, room = None, MOST_WORDS
    for number, (match, condition) in enumerate(pieces):
        if match[0] in ("AND", "OR") and not joiner and 0 < number < len(pieces) - 1:
            joiner = match[0]
            required.add(len(clauses) - 1)
            continue
        if room <= 0:
            room = -1
            break
        wanted = condition.wanted
        if joiner != "OR":
            clauses.append([])
        if isinstance(wanted, Term):
            condition = condition._replace(wanted=wanted._replace(words=wanted.words[:room]))
            prose += [] if condition.is_negated else [match["bare"] or match["quoted"]]
        clauses[-1].append(condition)
        if joiner or match["quoted"] or not _is_plain(condition):
            required.add(len(clauses) - 1)
        joiner, room = None, room - (len(wanted.words) if isinstance(wanted, Term) else 1)
    every = tuple(dict.fromkeys(map(tuple, clauses)))
    strict = tuple(dict.fromkeys(tuple(clauses[number]) for number in sorted(required)))
    return Query(every, room < 0, strict, " ".join(prose))


def _is_plain(condition: Condition) -> bool:
    wanted, is_negated = condition
    return isinstance(wanted, Term) and wanted.fields == ANYWHERE and not wanted.is_prefix and not is_negated


def address_words(url: str) -> list[str]:
    return words.split(unquote(url))


def _condition(match: re.Match[str]) -> Condition | None:
    operator, is_negated = (match["operator"] or "").upper(), bool(match["minus"])
    text = match["bare"] or match["quoted"]
    if operator == "SITE":
        return Condition(SiteFilter.of(text), is_negated)
    fields = (Field[operator],) if operator else (*ANYWHERE, Field.URL) if _ADDRESS.match(text) else ANYWHERE
    found = tuple(address_words(text) if Field.URL in fields else words.split(text))
    is_exact = match["quoted"] is not None or len(found) > 1 or Field.URL in fields
    is_prefix = bool(match["star"] or _ENDS_IN_STAR.search(text))
    return Condition(Term(found, fields, is_exact or is_prefix, is_prefix), is_negated) if found else None
