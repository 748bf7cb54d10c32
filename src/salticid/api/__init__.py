"""The Python API, which the command line also uses."""

from salticid.api.crawler import crawl, stream
from salticid.api.refresher import refresh
from salticid.api.site import Site, open

__all__ = ["Site", "crawl", "open", "refresh", "stream"]
