"""What a command costs."""

import os
import subprocess
import sys
import time
from collections.abc import Collection, Sequence
from typing import NamedTuple

SALTICID = [sys.executable, "-m", "salticid"]


class Cost(NamedTuple):
    cpu: float  # Seconds, start-up and all descendants included.
    wall: float
    peak_mb: float  # Of the largest process.


# A child starts with its parent's peak memory as its own, so a tiny process starts it.
_LAUNCHER = """
import ctypes, os, resource, sys
if sys.platform == "linux":
    ctypes.CDLL(None).prctl(36, 1)  # PR_SET_CHILD_SUBREAPER: a browser leaves orphans, whose time must count too.
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
try:
    while True:
        os.wait()
except ChildProcessError:
    print(os.waitstatus_to_exitcode(status), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), usage.ru_maxrss)
"""


def measure(command: Sequence[object], allowed: Collection[int] = (0,), **environment: str) -> Cost:
    began = time.monotonic()
    result = subprocess.run(
        [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        env=os.environ | {"no_proxy": "*"} | environment,
        check=True,
    )
    status, cpu, peak = map(float, result.stdout.split())
    if status not in allowed:
        raise RuntimeError(f"{command[:4]} ended with status {status:.0f}: {result.stderr[-2000:]}")
    return Cost(cpu, time.monotonic() - began, peak * (1 if sys.platform == "darwin" else 1024) / 1e6)
