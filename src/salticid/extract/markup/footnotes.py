"""Marks each footnote and each reference to it with an attribute, whose value is the note's label.

A reference is a small raised or bracketed link to a short block of the same page. The note loses its own label and
its links back.
"""

import re
from collections.abc import Mapping
from itertools import islice
from urllib.parse import unquote

from turbohtml import Element, Text

from salticid.extract.nodes import (
    Tree,
    ancestors,
    attribute,
    attributes_of,
    by_id,
    children,
    first_match,
    holds,
    matches,
    neighbour,
    siblings,
)

LABEL, REFERENCE = "salticid-footnote", "salticid-footnote-ref"

_MARK = re.compile(r"\s*+(\[|\()?\s*+((?:\w{1,8} )?\d{1,4}|[^\W\d]{1,3}|[*†‡§]{1,3})\s*+[\])]?\s*+")
_NOTE_NAME = re.compile(r"noteref|footnote|endnote|fnref", re.IGNORECASE)
_BLOCKS = frozenset({"aside", "dd", "div", "dt", "li", "p", "table", "td"})
_NOT_IN_NOTE = "h1, h2, h3, h4, h5, h6, br + a[name]"
_BACK_SIGNS = re.compile(r"[\s^↑↩⤴↵\ufe0e\ufe0f]*")
_LONGEST_MARK = 20
_LONGEST_NOTE = 5000
_MOST_ELEMENTS = 300
_MOST_WRAPPERS = 4


def normalize(tree: Tree) -> None:
    links = [link for link in tree.select("a[href^='#']") if _is_reference(link)]
    targets = by_id(tree) if links else {}
    notes: dict[Element, str] = {}  # With their labels.
    used: set[str] = set()
    references: list[tuple[list[Element], str]] = []
    for link in links:
        is_back = any(node in notes for node in islice(ancestors(link), _MOST_WRAPPERS))
        if not is_back and (note := _note(link, targets)):
            if note not in notes:
                notes[note] = _label(link, used)
            references.append((_with_marks(link), notes[note]))
    marked = {node for marks, _ in references for node in marks}
    for note, label in notes.items():
        _strip(note, label, marked, targets)
        note.attrs[LABEL] = label
    for marks, label in references:
        marks[-1].attrs[REFERENCE] = label


def label_of(text: str | None) -> str:
    """Only letters and digits, since a label is written into Markdown as it is."""
    return "-".join(re.findall(r"[^\W_]+", text)) if text else ""


def _is_reference(link: Element) -> bool:
    if len(text := link.text.strip()) > _LONGEST_MARK or not (mark := _MARK.fullmatch(text)):
        return False
    if (
        (mark[1] == "[" and mark[2][-1].isdigit())
        or first_match(link, "sup")
        or any(node.tag == "sup" for node in islice(ancestors(link), 2))
    ):
        return True
    return _NOTE_NAME.search(" ".join(f"{name} {value}" for name, value in attributes_of(link).items())) is not None


def _with_marks(link: Element) -> list[Element]:
    """The link, and the elements around it that only raise it or put it in brackets."""
    nodes = [link]
    for node in islice(ancestors(link), 2):
        if node.tag not in ("sup", "span") or _is_large(node) or not _MARK.fullmatch(node.text):
            break
        nodes.append(node)
    return nodes


def _is_large(node: Element) -> bool:
    return next(islice(node.iter_elements(include_self=True), _MOST_ELEMENTS, None), None) is not None


def _target(link: Element, targets: Mapping[str, Element]) -> Element | None:
    name = attribute(link, "href")[1:]
    return targets.get(name) or targets.get(unquote(name))


def _note(link: Element, targets: Mapping[str, Element]) -> Element | None:
    if (target := _target(link, targets)) is None:
        return None
    note = next((node for node in (target, *islice(ancestors(target), _MOST_WRAPPERS)) if node.tag in _BLOCKS), None)
    if note is None or holds(note, link) or _is_large(note) or note.select_one(_NOT_IN_NOTE):
        return None
    if note.tag == "td" and note.parent and len(children(note.parent)) > 2:  # A row of data.
        return None
    text = note.text.strip()
    if note.tag in ("dt", "td") and _MARK.fullmatch(text):  # The label has a cell of its own.
        cell = neighbour(note)
        return cell if isinstance(cell, Element) and cell.tag in ("dd", "td") else None
    # An anchor amid a paragraph is the place of a reference, and not the start of a note.
    return note if _opens(target, note) and 0 < len(text) <= _LONGEST_NOTE else None


def _opens(node: Element, block: Element) -> bool:
    for inner in (node, *ancestors(node)):
        if inner == block:
            return True
        if any(character.isalnum() for before in siblings(inner, backwards=True) for character in before.text):
            break
    return False


def _label(link: Element, used: set[str]) -> str:
    """The page's own mark, where it can be one and is not taken."""
    label = label_of(link.text)
    number = len(used)
    while not label or label.lower() in used:
        label = f"n{(number := number + 1)}"
    used.add(label.lower())
    return label


def _strip(note: Element, label: str, references: set[Element], targets: Mapping[str, Element]) -> None:
    if note.tag in ("dd", "td") and (cell := neighbour(note, backwards=True)) and _MARK.fullmatch(cell.text):
        cell.decompose()
    for link in matches(note, "a[href^='#']"):
        if _leads_back(link, references, targets):
            parents = list(islice(ancestors(link), _MOST_WRAPPERS))
            link.decompose()
            for parent in parents:  # With the brackets and commas around it.
                if parent.tag in _BLOCKS or any(map(str.isalnum, parent.text)):
                    break
                parent.decompose()
    first = next((node for node in note.descendants if isinstance(node, Text) and node.text.strip()), None)
    if first and isinstance(first.parent, Element):
        mark = _with_marks(first.parent)[-1]
        if mark.tag in ("a", "span", "sup") and label_of(mark.text) in ("", label):
            mark.decompose()


def _leads_back(link: Element, references: set[Element], targets: Mapping[str, Element]) -> bool:
    if _BACK_SIGNS.fullmatch(link.text):
        return True
    target = _target(link, targets)
    near = (target, target.parent, None if target.text else neighbour(target)) if target else ()
    return any(node and node in references for node in near)
