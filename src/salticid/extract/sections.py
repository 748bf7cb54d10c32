"""Divides a page's blocks into the sections that its headings open."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote

from salticid.extract.document import QUOTE_MARKER, Block, Document

_LONGEST_HEADING = 300  # Each section below a heading repeats it.
_IN_FRAGMENT = "!$&'*+,;=:@/?"


class Section(NamedTuple):
    headings: tuple[str, ...]  # From the page's own heading down.
    fragment: str | None  # Its heading's anchor, or else that of the nearest heading above.
    blocks: list[Block]  # Its heading and its own content, without its subsections.


def of_document(document: Document) -> list[Section]:
    """Readers' comments are one last section, whatever headings they have."""
    title = document.headline or document.title
    found = list(of_blocks(document.blocks, title))
    if document.comments:
        top = _top(document.blocks, title)
        heading = Block("heading", "", "## Comments")
        found.append(Section((*top, "Comments"), None, [heading, *document.comments]))
    return found


def of_blocks(blocks: Sequence[Block], title: str | None) -> Iterator[Section]:
    """Each block is in one. `title` stands for the page's heading if it has none."""
    top = _top(blocks, title)
    above: list[Block] = []
    section = Section(top, None, [])
    for block in blocks:
        # A heading in a list item reaches to the item's end, and closes no heading outside it.
        opens = block.kind == "heading" and _opens_section(block)
        if opens or (above and above[-1].frames and not _reaches(above[-1], block)):
            yield from [section] if section.blocks else ()
            above = [heading for heading in above if _reaches(heading, block)]
            if opens:
                above = [*(one for one in above if one.frames != block.frames or level(one) < level(block)), block]
            names = tuple(_name(heading.text) for heading in above)
            fragment = next((heading.anchor for heading in reversed(above) if heading.anchor), None)
            section = Section(names if names[:1] == top else top + names, fragment, [])
        section.blocks.append(block)
    yield from [section] if section.blocks else ()


def level(heading: Block) -> int:
    return len(heading.markdown) - len(heading.markdown.lstrip("#"))


def address(url: str, fragment: str | None) -> str:
    """The URL that leads to a section. One that has a fragment already is an application's route, and stays."""
    return f"{url}#{quote(fragment, _IN_FRAGMENT, errors='replace')}" if fragment and "#" not in url else url


def _reaches(heading: Block, block: Block) -> bool:
    return block.frames[: len(heading.frames)] == heading.frames


def _opens_section(heading: Block) -> bool:
    return all(frame.marker != QUOTE_MARKER for frame in heading.frames)


def _top(blocks: Iterable[Block], title: str | None) -> tuple[str, ...]:
    firsts = [block.text for block in blocks if block.kind == "heading" and _opens_section(block) and level(block) == 1]
    name = firsts[0] if len(firsts) == 1 else title
    return (_name(name),) if name else ()


def _name(text: str) -> str:
    return " ".join(text.split())[:_LONGEST_HEADING]
