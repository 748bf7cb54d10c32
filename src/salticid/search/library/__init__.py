"""The user's own catalogue, after McBryan's GENVL: collections within collections, of pointers and reports."""

from salticid.search.library.entries import Entry
from salticid.search.library.library import Library

__all__ = ["Entry", "Library"]
