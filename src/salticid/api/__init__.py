"""The Python API, which the command line also uses."""

from salticid.api.crawler import crawl, stream
from salticid.api.getter import aget, get
from salticid.api.mapper import map
from salticid.api.refresher import refresh
from salticid.api.site import Site, open

__all__ = ["Site", "aget", "crawl", "get", "map", "open", "refresh", "stream"]
