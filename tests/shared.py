"""Public test data and real software, kept beside the checkout in `../shared`."""

import os
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def shared(name):
    """The path of a data set. Without it a test is skipped, except in CI, where it fails."""
    path = SHARED / name
    if not path.exists():
        do_without(f"needs ../shared/{name}")
    return path


def do_without(reason):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
