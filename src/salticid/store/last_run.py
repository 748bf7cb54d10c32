"""`last-run.json`: why the last run ended and, on a cluster, what each node had done."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from salticid.store import disk
from salticid.store.folder import LAST_RUN
from salticid.web.encoding import decode_file


def stop_reason(root: Path) -> str | None:
    """Why the last run ended; None while one is going."""
    return read(root).get("stop_reason") or (None if disk.is_locked(root) else "killed")


def was_cut_off(root: Path) -> bool:
    """Whether the last run ended with requests that it had not recorded."""
    return read(root).get("stop_reason", "never run") in (None, "error")


def noted_at(root: Path) -> float:
    """When a run last began or ended. 0 if none has."""
    try:
        return (root / LAST_RUN).stat().st_mtime
    except OSError:
        return 0.0


def read(root: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(decode_file((root / LAST_RUN).read_bytes())))
    except (OSError, ValueError, TypeError):
        return {}


def note_stop(root: Path, reason: str | None, nodes: Sequence[NamedTuple] = ()) -> None:
    noted = {"stop_reason": reason} | ({"nodes": [node._asdict() for node in nodes]} if nodes else {})
    disk.write_text(root / LAST_RUN, json.dumps(noted) + "\n")
