"""Drops the blocks that a site repeats on its pages.

Repetition alone doesn't make boilerplate: manuals repeat their section headings, and sites serve one article at many
addresses. So duplicates count as one page, and a repeated block is dropped only if no unique text needs it.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from itertools import takewhile
from typing import Self

from salticid.extract.document import Block, Document, Kind
from salticid.extract.layout import size_of

MIN_PAGES = 3
MIN_PAGE_SHARE = 0.5
COPY_SHARE = 0.8  # Pages that have this much of their text in common are copies,
SAME_HEADING_COPY_SHARE = 0.5  # or this much, under the same heading.
MIN_COPY_SIZE = 300  # Under different headings, less than this in common is just notices.
MAX_COPY_HEADINGS = 5  # Under more headings than this, the same text is a notice on short pages.
MAX_NOTICES_SIZE = 600  # Repeated text that is longer than this, and than the rest of its page, is the content.
MAX_LABEL_SIZE = 25
MIN_NOTICE_SIZE = 40  # Amid a page's own text, anything shorter is a stock phrase: "Returns nothing."


@dataclass(frozen=True, slots=True)
class SiteTemplate:
    fingerprints: frozenset[bytes] = frozenset()

    @classmethod
    def learn(cls, documents: Sequence[Document]) -> Self:
        """Learns from some pages of one site. Takes time in the square of their number."""
        originals: list[_Page] = []
        for page in (_Page(document) for document in documents if document.blocks):
            original = next(filter(page.is_copy_of, originals), None)
            if original:
                original.headings.add(page.heading)
            if not original or (page.heading != original.heading and len(original.headings) > MAX_COPY_HEADINGS):
                originals.append(page)
        votes = Counter(fingerprint for page in originals for fingerprint in page.sizes)
        needed = max(MIN_PAGES, MIN_PAGE_SHARE * len(originals))
        return cls(frozenset(fingerprint for fingerprint, count in votes.items() if count >= needed))

    def strip(self, document: Document) -> Document:
        """The document without the site's boilerplate, or unchanged if that is all it has."""
        blocks = document.blocks
        repeated = [block.kind is not Kind.CODE and _fingerprint(block) in self.fingerprints for block in blocks]
        dropped = _boilerplate(blocks, repeated)
        kept = tuple(block for index, block in enumerate(blocks) if index not in dropped)
        left = sum(size_of(block.text) for block in kept if block.kind is not Kind.HEADING)
        if not left or sum(size_of(blocks[index].text) for index in dropped) > max(left, MAX_NOTICES_SIZE):
            return document
        return replace(document, blocks=kept)


class _Page:
    def __init__(self, document: Document) -> None:
        headings = (block.markdown for block in document.blocks if block.kind is Kind.HEADING)
        self.heading = next(headings, document.title)
        self.headings = {self.heading}  # Its own, and those of its copies.
        self.sizes = {_fingerprint(block): size_of(block.text) for block in document.blocks}
        self.size = sum(self.sizes.values())

    def is_copy_of(self, other: "_Page") -> bool:
        shared = sum(self.sizes[fingerprint] for fingerprint in self.sizes.keys() & other.sizes.keys())
        larger = max(self.size, other.size)
        if self.heading == other.heading:
            return shared >= SAME_HEADING_COPY_SHARE * larger
        return shared >= max(COPY_SHARE * larger, MIN_COPY_SIZE)


def _fingerprint(block: Block) -> bytes:
    # By its text, as the links in a notice often differ from page to page.
    return blake2b((block.text or block.markdown).encode(errors="replace"), digest_size=8).digest()


def _boilerplate(blocks: Sequence[Block], repeated: Sequence[bool]) -> set[int]:
    """The indexes of the repeated blocks that can go: those at the page's ends, and notices that stand alone."""
    first = int(bool(blocks) and blocks[0].kind is Kind.HEADING)
    indexes = range(first, len(blocks))
    dropped = {*takewhile(repeated.__getitem__, indexes), *takewhile(repeated.__getitem__, reversed(indexes))}
    dropped.update(index for index in indexes if repeated[index] and _is_notice(blocks[index]))

    # Keep a block that follows a kept heading or lead-in, or is in a list with a kept item.
    for index in indexes[1:]:
        before = blocks[index - 1]
        if index - 1 not in dropped and (_introduces(before) or (before.frames and blocks[index].frames)):
            dropped.discard(index)
    # Keep the headings, lead-ins and list items before a kept block.
    section_stays = next_stays = False
    for index in reversed(indexes):
        block = blocks[index]
        if block.kind is Kind.HEADING:
            needed = section_stays or next_stays
        else:
            needed = next_stays and (
                _introduces(block) or _is_label(block) or bool(block.frames and blocks[index + 1].frames)
            )
        if needed:
            dropped.discard(index)
        next_stays = index not in dropped
        section_stays = block.kind is not Kind.HEADING and (section_stays or next_stays)
    return dropped


def _is_notice(block: Block) -> bool:
    return block.kind is Kind.PARAGRAPH and not block.frames and size_of(block.text) >= MIN_NOTICE_SIZE


def _introduces(block: Block) -> bool:
    return block.kind in (Kind.HEADING, Kind.TERM) or (
        block.kind is Kind.PARAGRAPH and block.text.endswith((":", "："))
    )


def _is_label(block: Block) -> bool:
    """Whether a paragraph is short enough to serve as a heading."""
    return size_of(block.text) <= MAX_LABEL_SIZE and block.text[-1:].isalnum() and "](" not in block.markdown
