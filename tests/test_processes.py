import os
import signal
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from salticid.processes import Child, Died, Pool


def test_a_child_that_prints_still_answers():
    def echo(parent, prefix):
        print("noise")
        parent.send(prefix + parent.receive())

    with closing(Child(echo, "a")) as child:
        child.send("b" * 1_000_000)
        assert list(child) == ["a" + "b" * 1_000_000]
        assert child.close() == 0


def test_a_pool_goes_on_after_a_call_that_raises():
    def unpicklable():
        raise ValueError(threading.Lock())

    with closing(Pool(1)) as pool:
        with pytest.raises(ZeroDivisionError):
            pool.submit(divmod, 1, 0).result()
        with pytest.raises(RuntimeError, match="ValueError"):
            pool.submit(unpicklable).result()
        assert pool.submit(lambda: None).result() is None


def test_a_pool_says_when_its_process_dies():
    with closing(Pool(1)) as pool, pytest.raises(Died, match="status -9"):
        pool.submit(lambda: os.kill(os.getpid(), signal.SIGKILL)).result()


def test_a_busy_pool_ends_with_a_parent_that_is_killed():
    program = (
        "import os, time; from salticid.processes import Pool;"
        "Pool(1).submit(lambda: (os.kill(os.getppid(), 9), time.sleep(600))).result()"
    )
    # The child holds the standard error too, so this also waits for it.
    assert subprocess.run([sys.executable, "-c", program], stderr=subprocess.PIPE, timeout=120).returncode == -9
