"""Marks the times and names on a page, weighs the rest of its text as prose, and counts these in any part of it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import accumulate, groupby, islice, zip_longest

from salticid.extract.date_parser import Calendar
from salticid.extract.layout import HEADINGS, size_of, worth
from salticid.forum.posts import author_names, class_names, timestamps
from salticid.forum.posts.author_names import Person
from salticid.forum.posts.flat_page import Extent, FlatPage, Line, Node, within
from salticid.forum.posts.timestamps import MAX_BYLINE, MAX_LABEL

QUOTE_WEIGHT = 0.3
LINK_WEIGHT = 0.1
UNSEEN_WEIGHT = 0.1

_MAIL_HEADER = re.compile(
    r"(?:Subject|Message-I[Dd]|In-[Rr]eply-[Tt]o|Reply-[Tt]o|References|To|C[Cc]|Date"
    r"|(?:Next|Prev|Previous) (?:message|by|in thread).{0,14}) ?:"
)
_COUNT = re.compile(r"[^:：]{1,20}[:：] ?[\d,.]{1,12}|[\d,.]{1,12} [^\W\d]{1,20}")  # As "Posts: 481" and "6 replies".


class Marks:
    """A page's times, names and prose. Each method counts them in a range of nodes, in constant time."""

    def __init__(self, flat: FlatPage, calendar: Calendar, title: str, title_at: int) -> None:
        self.flat, self.title, self.title_at = flat, title, title_at
        self.times = timestamps.find(flat, calendar, title)
        written = {time.line: time.moment for time in self.times if time.line}
        dated = {flat.line_at(time.start) for time in self.times}
        self.people: list[Person] = author_names.find(flat, written, dated)
        self.repeats = Counter(line.text for line in flat.lines if not line.is_quoted)
        postings = [time for time in self.times if time.is_posting]
        self._times = self._sums((time.start, 1) for time in postings)
        self._people = self._sums((person.start, 1) for person in self.people if person.claim >= author_names.POSSIBLE)
        self._likely = self._sums((person.start, 1) for person in self.people if person.is_likely)
        days = groupby(self.times, key=lambda time: time.moment.at.date())
        self._days = self._sums((next(alike).start, 1) for _, alike in days)
        self._anchors = self._sums((node.start, 1) for node in flat.elements if node.anchor)
        self.bylines = {*written, *_headers(flat.lines, title)}
        self.bylines |= {person.line for person in self.people if person.line and person.is_likely}
        self.dialogs = {node for outer in self._undated(_is_dialog) for node in flat.nodes[outer.start : outer.end]}
        hidden = self._undated(lambda node: _is_dialog(node) or class_names.is_hidden(node.tag, node.attributes))
        unseen = {line for node in hidden for line in within(flat.lines, node.start, node.end)}
        self._prose = self._sums(
            (line.start, self._weight(line) * (UNSEEN_WEIGHT if line in unseen else 1)) for line in flat.lines
        )

    def prose(self, part: Extent) -> float:
        return self._prose[part.end] - self._prose[part.start]

    def times_in(self, part: Extent) -> float:
        return self._times[part.end] - self._times[part.start]

    def days_in(self, part: Extent) -> float:
        """Roughly how many different dates the range has: one is often given in several forms."""
        return self._days[part.end] - self._days[part.start]

    def people_in(self, part: Extent) -> float:
        return self._people[part.end] - self._people[part.start]

    def likely_in(self, part: Extent) -> float:
        """How many of the range's names have more evidence than standing near a date."""
        return self._likely[part.end] - self._likely[part.start]

    def anchors_in(self, part: Extent) -> float:
        return self._anchors[part.end] - self._anchors[part.start]

    def _sums(self, values: Iterator[tuple[int, float]]) -> list[float]:
        totals = [0.0] * (len(self.flat.nodes) + 1)
        for index, value in values:
            totals[index + 1] += value
        return list(accumulate(totals))

    def _undated(self, test: Callable[[Node], bool]) -> Iterator[Node]:
        """The outermost elements that pass. Those that hold a time are left out: a script may show them as posts."""
        end = 0
        for node in self.flat.elements[1:]:
            if node.start >= end and node.attributes and not self.times_in(node) and test(node):
                end = node.end
                yield node

    def _weight(self, line: Line) -> float:
        if line in self.bylines or any(_is_beside_text(node) for node in islice(line.pieces[0].lineage(), 1, 4)):
            return 0
        if _COUNT.fullmatch(line.text):
            return 0
        linked = sum(size_of(piece.text.strip()) for piece in line.pieces if piece.link)
        weight = worth(max(0, size_of(line.text) - linked)) + LINK_WEIGHT * linked
        is_minor = line.pieces[0].in_quote or line.block.tag in HEADINGS
        return weight * (QUOTE_WEIGHT if is_minor else 1) / (self.repeats[line.text] or 1)


def is_mail_header(line: Line) -> bool:
    return len(line.text) <= MAX_BYLINE and _MAIL_HEADER.match(line.text) is not None


def _headers(lines: list[Line], title: str) -> Iterator[Line]:
    """The lines that are mail headers (whose values may have cells of their own) or subjects."""
    for line, following in zip_longest(lines, lines[1:]):
        if is_mail_header(line):
            yield line
            if following and line.text.endswith(":") and line.block.tag in ("th", "td", "dt"):
                yield following
        elif len(title) > MAX_LABEL and line.text.endswith(title) and 0 < len(line.text) - len(title) < 6:
            yield line


def _is_dialog(node: Node) -> bool:
    is_named = not class_names.DIALOG.isdisjoint(node.name.words) and not node.name.is_body
    return is_named or "dialog" in (node.tag, node.get("role"))


def _is_beside_text(node: Node) -> bool:
    return node.tag in ("button", "label", "nav") or not class_names.SIGNATURE.isdisjoint(node.name.words)
