"""What a command costs."""

import os
import subprocess
import sys
import time
from collections.abc import Collection, Sequence
from typing import NamedTuple

SALTICID = [sys.executable, "-m", "salticid"]


class Cost(NamedTuple):
    cpu: float  # Seconds, start-up and child processes included.
    wall: float
    peak_mb: float  # Of the largest process.


# A child starts with its parent's peak memory as its own, so a tiny process starts it.
_LAUNCHER = """
import os, sys
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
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
