"""Parses HTML into a tree, and reads the attributes that hold lists."""

import re

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from salticid.web import nesting

SRCSET_CANDIDATE = re.compile(r"[\s,]*+(\S*+)(?:(?<=,)|([^,]*+))")  # A URL, with any comma after it, and its size.

Tree = LexborHTMLParser


def parse(markup: bytes, max_nesting: int) -> Tree:
    nesting.check(markup, max_nesting)
    return LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)


def relations(rel: str | None) -> set[str]:
    """The words of a `rel` attribute."""
    return set((rel or "").lower().split())
