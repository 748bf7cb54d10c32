"""Simulations side by side, in processes that are set up to give the same results every time."""

from collections.abc import Callable, Sequence
from contextlib import closing
from typing import TypeVar

from salticid.errors import Error
from salticid.processes import Died, Pool, cpu_count

T = TypeVar("T")

_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",  # It decides the order of a set of strings.
    "OMP_NUM_THREADS": "1",  # Threads add floats up in any order.
    "OPENBLAS_NUM_THREADS": "1",
    "HF_HUB_OFFLINE": "1",  # The client of the model hub makes requests even to read its cache.
}


def run_all(calls: Sequence[Callable[[], T]], finished: Callable[[T], None], workers: int | None = None) -> None:
    """`finished` is given each result, in order. By default there is a worker for each core."""
    with closing(Pool(workers or cpu_count(), _ENVIRONMENT)) as pool:
        try:
            for future in list(map(pool.submit, calls)):
                finished(future.result())
        except Died:
            raise Error("A simulation's process died, perhaps for lack of memory.") from None
