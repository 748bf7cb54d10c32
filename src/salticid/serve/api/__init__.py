"""The JSON API. Each endpoint is a function, whose signature gives both its checks and its part of `/openapi.json`."""

from salticid.serve.api import gaps, learned, library, overview, pages, search, settings
from salticid.serve.api.endpoint import Endpoint

ENDPOINTS = [
    found
    for module in (overview, settings, gaps, pages, search, learned, library)
    for found in vars(module).values()
    if isinstance(found, Endpoint)
]
