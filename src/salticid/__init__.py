"""Salticid: a web crawler that learns the site it crawls.

The names in `__all__` are public. Everything else in the package is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from salticid.version import __version__ as __version__

if TYPE_CHECKING:
    from salticid.api import Site, aget, crawl, get, map, open, refresh, stream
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


def __getattr__(name: str) -> Any:
    """Import on first use, so that `salticid --help` and the worker processes start quickly."""
    if name in __all__:
        for home in ("errors", "model.visit", "model.policy", "model.page", "api"):
            if found := getattr(import_module(f"salticid.{home}"), name, None):
                return found
    raise AttributeError(f"module 'salticid' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
