"""What the reader of each format gives: HTML and metadata, or `Unreadable`."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple


class Unreadable(Exception):
    """Nothing can be read from the file. The message says why."""


class Converted(NamedTuple):
    """The metadata is as the file spells it, and empty where it has none."""

    html: str
    problems: Sequence[str] = ()  # Why some of the text is missing.
    title: str = ""
    author: str = ""
    date: str = ""
    description: str = ""
    language: str = ""


def formula(tex: str, is_block: bool = False) -> str:
    source = escape(tex.strip())
    return (
        f'<math display="{"block" if is_block else "inline"}" alttext="{source}">'
        f'<semantics><annotation encoding="application/x-tex">{source}</annotation></semantics></math>'
    )


def note_reference(number: int) -> str:
    return f'<a role="doc-noteref" href="#note-{number}">{number}</a>'


def note_start(number: int) -> str:
    """The `<div>` that holds a footnote, still open."""
    return f'<div role="doc-footnote" id="note-{number}">'
