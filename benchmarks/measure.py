"""What a command costs."""

import os
import subprocess
import sys
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

SALTICID = [sys.executable, "-m", "salticid"]

_SAMPLED_EVERY = 0.2  # Seconds.


class Cost(NamedTuple):
    cpu: float  # Seconds, start-up and all descendants included.
    wall: float
    peak_mb: float  # Of the largest process.
    total_mb: float  # Of all its processes at one time, with what they share counted once. It is sampled.

    def then(self, other: "Cost") -> "Cost":
        """Of one command after another."""
        peaks = max(self.peak_mb, other.peak_mb), max(self.total_mb, other.total_mb)
        return Cost(self.cpu + other.cpu, self.wall + other.wall, *peaks)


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
    launcher = subprocess.Popen(
        [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"no_proxy": "*"} | environment,
    )
    total = 0
    while True:
        try:
            figures, messages = launcher.communicate(timeout=_SAMPLED_EVERY)
            break
        except subprocess.TimeoutExpired:
            total = max(total, sum(map(_memory, _descendants(launcher.pid))))
    status, cpu, peak = map(float, figures.split() or (launcher.returncode, 0, 0))
    if status not in allowed:
        raise RuntimeError(f"{command[:4]} ended with status {status:.0f}: {messages[-2000:]}")
    return Cost(cpu, time.monotonic() - began, peak * (1 if sys.platform == "darwin" else 1024) / 1e6, total / 1e6)


def _descendants(pid: int) -> Iterator[int]:
    with suppress(OSError):  # It has just ended.
        for thread in Path(f"/proc/{pid}/task").iterdir():
            for child in map(int, (thread / "children").read_text().split()):
                yield from (child, *_descendants(child))


def _memory(pid: int) -> int:
    """Its proportional set size, in bytes."""
    with suppress(OSError, IndexError):
        return 1024 * int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
    return 0
