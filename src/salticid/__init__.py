"""Salticid: a web crawler that learns the site it crawls.

The names in `__all__` are public. Everything else in the package is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from salticid.version import __version__ as __version__

if TYPE_CHECKING:
    from salticid.api.crawler import crawl, stream
    from salticid.api.getter import aget, get
    from salticid.api.mapper import map
    from salticid.api.refresher import refresh
    from salticid.api.site import Site, open
    from salticid.errors import Error, UsageError
    from salticid.model.page import Page
    from salticid.model.policy import Follow, Park, Policy, Skip
    from salticid.model.visit import Visit

__all__ = [
    "Error",
    "Follow",
    "Page",
    "Park",
    "Policy",
    "Site",
    "Skip",
    "UsageError",
    "Visit",
    "aget",
    "crawl",
    "get",
    "map",
    "open",
    "refresh",
    "stream",
]
_HOMES = {
    "api.crawler": ("crawl", "stream"),
    "api.getter": ("aget", "get"),
    "api.mapper": ("map",),
    "api.refresher": ("refresh",),
    "api.site": ("Site", "open"),
    "errors": ("Error", "UsageError"),
    "model.page": ("Page",),
    "model.policy": ("Follow", "Park", "Policy", "Skip"),
    "model.visit": ("Visit",),
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `salticid --help` and the worker processes start quickly."""
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"salticid.{home}"), name)
    raise AttributeError(f"module 'salticid' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
