"""The user's own catalogue, after McBryan's GENVL: collections within collections, of pointers and reports."""

from salticid.library.entries import Conflict, LibraryEntry
from salticid.library.library import Library

__all__ = ["Conflict", "Library", "LibraryEntry"]
