"""What a command costs."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Collection, Sequence
from typing import NamedTuple

SALTICID = [sys.executable, "-m", "salticid"]


class Cost(NamedTuple):
    cpu: float  # Seconds, start-up and child processes included.
    wall: float
    peak_mb: float  # Of the largest process.


def measure(command: Sequence[object], allowed: Collection[int] = (0,), **environment: str) -> Cost:
    with tempfile.TemporaryFile() as messages:
        began = time.monotonic()
        process = subprocess.Popen(
            list(map(str, command)),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=messages,
            env=os.environ | {"no_proxy": "*"} | environment,
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.monotonic() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in allowed:
            messages.seek(0)
            raise RuntimeError(f"{command[:4]} ended with {process.returncode}: {messages.read()[-2000:].decode()}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(usage.ru_utime + usage.ru_stime, wall, peak / 1e6)
