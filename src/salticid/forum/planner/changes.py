"""Whether a thread has new posts, judged by its row in an index.

Most of a row may change for other reasons: it counts views, and says how long ago things happened. So where a site's
rows are seen to count posts, only that count and the row's links matter.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from salticid.forum.plan import Role
from salticid.forum.planner.layouts import label
from salticid.forum.planner.links import Group, Link, text_of
from salticid.forum.planner.state import PageRecord, SiteState, checksum
from salticid.policies.learner import steady
from salticid.web.url_tags import without_tags

_NUMBER = re.compile(r"(?<![a-zA-Z_\d])\d{1,12}(?:[.,]\d{1,3}(?!\d))*")
_MOST_NUMBERS = 40
_VIEWS_KEPT = 4  # A thread may be listed in several ways.
_EVIDENCE = 200  # Threads.


class Row(NamedTuple):
    links: int  # A checksum of its links.
    words: int  # A checksum of its words.
    numbers: dict[str, int]  # By where they stand, such as `td 2`.


def rows_of(group: Group) -> Iterator[tuple[Link, Row]]:
    own = {row.mem_id for row in group.rows}
    sequels = [_next_element(row) for row in group.rows]
    # Some lists put an entry's details in the element after it.
    has_sequels = len(own) > 1 and all(sequel and sequel.mem_id not in own for sequel in sequels[:-1])
    for link, row, sequel in zip(group.links, group.rows, sequels, strict=True):
        nodes = [row, sequel] if has_sequels and sequel else [row]
        text = " ".join(map(text_of, nodes))
        targets = [without_tags(one.attributes.get("href") or "") for node in nodes for one in node.css("a[href]")]
        times = [one.attributes.get("datetime") or "" for node in nodes for one in node.css("[datetime]")]
        links = checksum(" ".join([*map(steady, targets), *times]))
        yield link, Row(links, checksum(_NUMBER.sub("", text)), dict(islice(_numbers(nodes, link.text), _MOST_NUMBERS)))


def _numbers(nodes: list[LexborNode], title: str) -> Iterator[tuple[str, int]]:
    seen = Counter[str]()
    for piece in (piece for node in nodes for piece in node.traverse(include_text=True)):
        if piece.is_text_node and piece.parent and (text := text_of(piece)) != title:
            for number in _NUMBER.findall(text):
                seen[name := label(piece.parent)] += 1
                yield f"{name} {seen[name]}", int(re.sub(r"\D", "", number)[:15])


def _next_element(node: LexborNode) -> LexborNode | None:
    following = node.next
    while following is not None and not following.is_element_node:
        following = following.next
    return following


class _Counting(NamedTuple):
    """Whether a site's rows count posts, and where."""

    has_replies: bool
    counts_posts: bool
    place: str | None  # Of that count, if it is always the same.


class Changes:
    def __init__(self, state: SiteState) -> None:
        self._state = state
        self._counting: _Counting | None = None

    def note(self, url: str, row: Row) -> PageRecord | None:
        """Record a thread's row. Returns the thread's last page if it is from an earlier run and may have grown."""
        state = self._state
        before = [Row(*fields) for fields in state.rows.get(url, ())]
        record, last = state.landing(url), None
        if record and record.role == Role.INDEX:
            return None
        if record and record.role == Role.TARGET and record.round < state.progress.round:
            counting = self._counting = self._counting or self._learn_counting()
            is_mute = counting.has_replies and not any(old.numbers for old in [row, *before])
            if not is_mute and any(_is_same(old, row, self._size(record), counting) for old in before):
                return None
            last = state.series(record)[-1]
        if row not in before:
            state.note_rows(url, [list(one) for one in [*before, row][-_VIEWS_KEPT:]])
        return last if last and last.round < state.progress.round else None

    def _size(self, record: PageRecord) -> int:
        return len({item for page in self._state.series(record) for item in page.items})

    def _learn_counting(self) -> _Counting:
        records = ((self._state.landing(url), rows) for url, rows in self._state.rows.items())
        sizes = ((self._size(record), rows) for record, rows in records if record and record.role == Role.TARGET)
        long = list(islice(((size, rows) for size, rows in sizes if size > 1), _EVIDENCE))
        found = [{at for row in rows for at in _counts(Row(*row), size)} for size, rows in long]
        place, votes = (Counter(at for places in found for at in places).most_common(1) or [("", 0)])[0]
        is_fixed = votes > 0.4 * len(long)  # Posts that are hidden or misread make some counts differ.
        has_replies = any(
            len(record.items) > 1 for record in self._state.records.values()
        )  # Not so with a page for each.
        return _Counting(has_replies, is_fixed or sum(map(bool, found)) > 0.7 * len(long), place if is_fixed else None)


def _counts(row: Row, size: int) -> list[str]:
    """The places in the row that hold the thread's number of posts, or of replies."""
    return [place for place, number in row.numbers.items() if number in (size, size - 1)]


def _is_same(old: Row, new: Row, size: int, counting: _Counting) -> bool:
    if not counting.counts_posts or old.links != new.links:
        return old == new
    if places := [counting.place] if counting.place and counting.place in old.numbers else _counts(old, size):
        return all(old.numbers[place] == new.numbers.get(place) for place in places)
    is_alike = old.words == new.words and old.numbers.keys() == new.numbers.keys()
    return is_alike if size == 1 else old == new  # "No replies" has no number.
