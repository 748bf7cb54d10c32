"""A copy of a crawl that opens from disk, runs no script, and asks the live site for nothing."""

from salticid.export.offline.copy import files

__all__ = ["files"]
