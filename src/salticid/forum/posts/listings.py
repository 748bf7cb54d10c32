"""Detects lists that resemble a thread (of threads, hits, a member's posts): each entry's heading links elsewhere."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from statistics import median_low

from salticid.extract.layout import HEADINGS, size_of
from salticid.forum.posts.author_names import PROFILE
from salticid.forum.posts.flat_page import Line, Node, Span, within
from salticid.forum.posts.marks import Marks
from salticid.forum.posts.records import PostExtent, dated_rows

MIN_HEADLINE = 12
MIN_SUBJECT = 40  # Engines cut the subjects of replies short.
MAX_ROW_RATIO = 3
MOST = 0.7
MAX_LEAD = 120  # A link that comes after more prose than this heads nothing.
TITLE_WORDS = frozenset({"title", "subject", "headline"})

_SERIAL_LABEL = re.compile(r"[^\W\d]{1,12} ?#?\d+(?: [(\[]\w+[)\]])?")  # As "msg245 (view)" or "Comment 12".


def is_listing(marks: Marks, records: Sequence[PostExtent]) -> bool:
    return _are_headed(marks, [record.whole for record in records])


def is_in_listing(marks: Marks, records: Sequence[PostExtent]) -> bool:
    """Whether the supposed posts are a list's entries, or parts of them."""
    for rows in dated_rows(marks):
        usual = median_low(row.end - row.start for row in rows)  # The first row may take in all that precedes the list.
        taken = sum(bool(within(records, *row)) for row in rows if row.end - row.start <= MAX_ROW_RATIO * usual)
        if taken > len(records) / 2 and _are_headed(marks, rows):
            return True
    return is_listing(marks, records)


def is_teaser(marks: Marks, record: PostExtent) -> bool:
    """Whether a lone text stands under a heading that leads to another page."""
    return any(
        _is_heading(link) and _is_title(link, text)
        for link, text in chain(*(_headlines(marks, margin) for margin in record.margins))
    )


def _are_headed(marks: Marks, entries: Sequence[Span]) -> bool:
    slots: dict[str, dict[Span, tuple[Node, str]]] = defaultdict(dict)
    for entry in entries:
        for link, text in _headlines(marks, entry):
            slots["heading" if _is_in_heading(link) else link.slot].setdefault(entry, (link, text))
    return any(_are_titles(marks, links) for links in slots.values() if len(links) >= max(2, MOST * len(entries)))


def _are_titles(marks: Marks, links: dict[Span, tuple[Node, str]]) -> bool:
    """Whether the linked headings are titles, and not authors' names, ranks or buttons."""
    texts = {entry: text for entry, (_, text) in links.items()}
    distinct = len(set(texts.values()))
    named = [
        {person.name for person in within(marks.people, *entry) if person.is_likely} - {text}
        for entry, text in texts.items()
    ]
    if sum(_is_title(link, text) for link, text in links.values()) >= len(texts) / 2:
        is_one_member = bool(set.intersection(*named))  # Whose posts may well be from a few threads.
        return distinct >= (2 if is_one_member else max(2, 0.6 * len(texts)))
    return distinct == len(texts) > 2 and sum(map(bool, named)) >= MOST * len(texts)  # Boards, with their last posters.


def _is_title(link: Node, text: str) -> bool:
    """A word or two may be a name, unless they are a heading of the first ranks or the entry's declared permalink."""
    is_prominent = link.parent is not None and link.parent.tag in ("h1", "h2")
    return _is_phrase(text) or is_prominent or "bookmark" in link.get("rel").split()


def _is_phrase(text: str) -> bool:
    return text.count(" ") >= 2 or size_of(text) - len(text) >= MIN_HEADLINE


def _headlines(marks: Marks, entry: Span) -> Iterator[tuple[Node, str]]:
    flat = marks.flat
    anchors = {node.anchor for node in within(flat.elements, *entry)}
    numbered = {link.get("href") for link in within(flat.links, *entry) if flat.label(link).startswith("#")}
    for line in within(flat.lines, *entry):
        if marks.prose(Span(entry.start, line.start)) > MAX_LEAD and line.block.tag not in HEADINGS:
            continue
        for link, text in _link_texts(line).items():
            href = link.get("href")
            is_own = (
                href.partition("#")[2] in anchors
                or href in numbered
                or href.startswith(("#", "mailto:", "javascript:"))
            )
            is_same_thread = marks.title and marks.title[:MIN_SUBJECT].casefold() in text.casefold()
            if not is_own and not is_same_thread and _names_a_page(marks, link, text, line):
                yield link, text


def _link_texts(line: Line) -> dict[Node, str]:
    texts: dict[Node, list[str]] = defaultdict(list)
    for piece in line.pieces:
        if piece.link and not piece.in_quote:
            texts[piece.link].append(piece.text.strip())
    return {link: " ".join(parts) for link, parts in texts.items()}


def _names_a_page(marks: Marks, link: Node, text: str, line: Line) -> bool:
    if "://" in text or not any(map(str.isalpha, text)) or PROFILE.search(link.get("href")):
        return False
    has_digit = any(map(str.isdigit, text))  # As in "about 2 years ago", where an attribute has the time.
    if any(has_digit if time.source else time.line is line for time in within(marks.times, link.start, link.end)):
        return False
    if any(person.is_likely and person.name == text for person in within(marks.people, link.start, link.end)):
        return False
    if _is_heading(link):
        return size_of(text) >= MIN_HEADLINE // 3
    if _SERIAL_LABEL.fullmatch(text):
        return False
    stands_alone = line in marks.bylines or len(line.text) < len(text) + 2 * MIN_HEADLINE
    return stands_alone and size_of(text) >= MIN_HEADLINE and (" " in text or not text.isascii())


def _is_in_heading(link: Node) -> bool:
    return link.parent is not None and link.parent.tag in HEADINGS and len(link.parent.children) <= 2


def _is_heading(link: Node) -> bool:
    around = (*link.children[:2], *islice(link.lineage(), 3))
    return bool({"topic", "thread"} & link.name.words) or any(
        node.tag in HEADINGS or TITLE_WORDS & node.name.words for node in around
    )
