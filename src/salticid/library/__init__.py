"""The user's own catalogue, after McBryan's GENVL: collections within collections, of pointers and reports."""

from salticid.library.entries import LibraryEntry
from salticid.library.library import Library

__all__ = ["Library", "LibraryEntry"]
