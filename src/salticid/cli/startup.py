"""Saves a command that makes a few requests from set-up that only pays over a long run. Not for the Python API."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

_ROOTS = "SSL_CERT_FILE"


@contextmanager
def importing(proxy: str | None) -> Iterator[None]:
    """Import what fetches, and have the block import the rest. Call it before any thread starts."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's threads spin while they wait for work.
    gc.disable()  # Modules make no garbage.
    try:
        _import_aiohttp(proxy)
        yield
    finally:
        gc.freeze()
        gc.enable()


def _import_aiohttp(proxy: str | None) -> None:
    """It reads the system's root certificates, twice, for contexts that we use only to reach a proxy over TLS."""
    proxies = [proxy or "", *(value for name, value in os.environ.items() if name.lower().endswith("_proxy"))]
    if any("https:" in one.lower() for one in proxies):
        return
    roots, os.environ[_ROOTS] = os.environ.get(_ROOTS), os.devnull
    try:
        import_module("aiohttp")
    finally:
        del os.environ[_ROOTS]
        if roots is not None:
            os.environ[_ROOTS] = roots
