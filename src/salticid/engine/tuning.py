"""Settings for a process of our own. The Python API leaves its host process alone."""

import ctypes
import gc
import sys

from salticid.fetch.limits import allow_more_files

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def tune_process() -> None:
    allow_more_files()
    # A page makes thousands of short-lived objects, and almost no cycles.
    gc.set_threshold(20_000, 20, 50)
    # glibc would hand each page's tree back to the system, and fault it in again for the next.
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_TRIM_THRESHOLD, 16 << 20)
        mallopt(_M_MMAP_THRESHOLD, 4 << 20)
        mallopt(_M_ARENA_MAX, 1)
