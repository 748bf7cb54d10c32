"""Public test data and real software, kept beside the checkout in `../shared`."""

from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def shared(name):
    """The path of a data set."""
    path = SHARED / name
    if not path.exists():
        do_without(f"needs ../shared/{name}")
    return path


def do_without(reason):
    """A clone has no `../shared`, and skips what it cannot run. Where that folder is, everything has to run."""
    (pytest.fail if SHARED.exists() else pytest.skip)(reason)
