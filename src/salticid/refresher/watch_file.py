"""`watch.json`: what one refresh leaves for the next, apart from what it learns."""

import json
from pathlib import Path
from typing import Any

from salticid.store import disk, folder
from salticid.web.encoding import decode_file


def read(root: Path) -> dict[str, Any]:
    """Nothing in it is worth stopping for, so a damaged file counts as none."""
    try:
        return dict(json.loads(decode_file((root / folder.WATCH).read_bytes())))
    except (OSError, ValueError, TypeError):
        return {}


def latest(root: Path) -> dict[str, Any] | None:
    """How the last run went, if it was a refresh. `outcome.py` writes it."""
    found = read(root).get("latest")
    return found if isinstance(found, dict) and "began" in found else None


def update(root: Path, **values: Any) -> None:
    with disk.plain_errors(root):
        disk.write_text(root / folder.WATCH, json.dumps(read(root) | values) + "\n")
