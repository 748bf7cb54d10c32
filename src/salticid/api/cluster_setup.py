"""What a crawl on a cluster needs before it starts. Ray is imported only when it is used."""

import os
import secrets
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from salticid import extras
from salticid.cluster.manager import CheckpointManager
from salticid.errors import UsageError
from salticid.model.job import Job
from salticid.model.settings import Settings
from salticid.spelling import Opt
from salticid.store import disk, replica, sharding
from salticid.store.folder import Manifest

if TYPE_CHECKING:
    from salticid.cluster.run import ClusterRun

_LEAST_SHARDS, _SHARDS_PER_WORKER, _MOST_SHARDS = 64, 8, 800


def check(root: Path, manifest: Manifest, settings: Settings, has_own_workers: bool) -> None:
    if not settings.cluster and (root / replica.MARKER).exists():
        raise UsageError(f"Only a cluster writes to S3. Add {Opt('cluster', 'local')}, or give {Opt('out')} a folder.")
    if manifest.origins and settings.pin != manifest.settings.pin:
        raise UsageError(
            f"{Opt('pin')} decides which shard holds a domain, so it cannot change. Give {Opt('out')} a new folder."
        )
    if settings.pin and not settings.cluster and not manifest.origins:
        raise UsageError(f"{Opt('pin')} keeps domains on some nodes of a cluster. Add {Opt('cluster')}.")
    if settings.cluster and has_own_workers:
        raise UsageError(f"Volunteers' gateways run on this machine, so they do not go with {Opt('cluster')}.")
    if settings.cluster:
        extras.require("cluster", str(Opt("cluster")))


def shards_for(settings: Settings, nodes: int) -> int:
    """The number of shards for a new folder. It leaves room for the cluster to grow."""
    free = min(max(_LEAST_SHARDS, _SHARDS_PER_WORKER * (settings.workers or nodes)), _MOST_SHARDS)
    return free + sharding.pinned_shards(settings.pin)


def connect(stack: ExitStack, address: str, say: Callable[[str], None]) -> int:
    """Connect to Ray, or start it, and return the number of nodes."""
    say("Starting Ray" if address == "local" else f"Connecting to Ray at {address}")
    if address == "local":  # Ray reads these on import.
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Despite its name, this keeps it on loopback.
        if "RAY_AUTH_MODE" not in os.environ:  # Other users of the machine can reach loopback, and would run code.
            os.environ.update(RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex(32))
    from salticid.cluster import actors

    stack.enter_context(actors.connected(address))
    return len(actors.nodes())


def lock(stack: ExitStack, root: Path) -> CheckpointManager:
    """For anything that writes to a folder. A cluster may have left a checkpoint, which would later undo that."""
    stack.enter_context(disk.locked(root))
    manager = CheckpointManager(root)
    manager.recover()
    stack.callback(manager.push)
    return manager


def run(job: Job, manager: CheckpointManager) -> "ClusterRun":
    from salticid.cluster.run import ClusterRun

    return ClusterRun(job, manager)
