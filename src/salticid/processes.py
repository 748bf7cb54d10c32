"""Child processes: `Child` runs one function in a new interpreter, and `Pool` spreads calls over several.

Messages go over the child's standard input and output. Unlike with `multiprocessing`, a user's script needs no
`__main__` guard, and a child ends with its parent, even one that was killed. A child has a session of its own, so
Ctrl-C reaches only the parent, which stops it in good order.
"""

import ctypes
import gc
import math
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NamedTuple, NoReturn, TypeVar

from salticid import spelling
from salticid.errors import Error

T = TypeVar("T")

_WANTED_FILES = 16384
_HEADER = 8  # Bytes that hold the length of a message.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


class Died(Error):
    """A process of a `Pool` ended in the middle of a call."""


class _Raised(NamedTuple):
    error: BaseException


class _Channel:
    """One end of the pipes between two processes. Any thread may send. A message is anything but None."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing, self._sending = incoming, outgoing, threading.Lock()

    def send(self, message: object) -> None:
        data = dumps(message)
        with self._sending, suppress(OSError, ValueError):  # The other end has died, which `receive` will show.
            self._outgoing.write(len(data).to_bytes(_HEADER) + data)
            self._outgoing.flush()

    def receive(self) -> Any:
        """The next message, or None once the other process has ended. Raises what the child's function raised."""
        message = pickle.loads(data) if (data := self._next()) else None
        if isinstance(message, _Raised):
            raise message.error
        return message

    def __iter__(self) -> Iterator[Any]:
        while (message := self.receive()) is not None:
            yield message

    def _next(self) -> bytes:
        with suppress(ValueError):  # Another thread has closed the pipe.
            length = int.from_bytes(self._incoming.read(_HEADER))
            if len(data := self._incoming.read(length)) == length:
                return data
        return b""


class Child(_Channel):
    """Calls `function(parent, *arguments)` in a new process, which ends when that returns."""

    def __init__(self, function: Callable[..., object], *arguments: object, env: Mapping[str, str] = {}) -> None:
        command = [sys.executable, "-P", "-c", f"import {__name__} as processes; processes._main()"]
        env = {**os.environ, **env, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=env, start_new_session=True)
        assert self.process.stdout and self.process.stdin
        super().__init__(self.process.stdout, self.process.stdin)
        self.send((function, arguments, spelling.current()))

    def disconnect(self) -> None:
        """Ask the child to end. What it sends until then can still be received."""
        with self._sending, suppress(OSError):
            self._outgoing.close()

    def close(self) -> int:
        """Kill the child if it still runs. Returns its exit status."""
        self.process.kill()
        self.disconnect()
        self._incoming.close()
        return self.process.wait()


class Parent(_Channel):
    """The child's end. Once the parent has disconnected or died, the child has `grace` seconds to live."""

    def __init__(self) -> None:
        super().__init__(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
        os.dup2(2, 1)  # What a policy or a library prints must not mix with the messages.
        self.grace, self.disconnected = 0.0, threading.Event()
        self._inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _next(self) -> bytes:
        return self._inbox.get()

    def _listen(self) -> None:
        while data := super()._next():
            self._inbox.put(data)
        self.disconnected.set()
        time.sleep(self.grace)
        _exit()


class Pool:
    """Runs calls in up to `size` children, which start when they are first needed."""

    def __init__(self, size: int, env: Mapping[str, str] = {}) -> None:
        self._env, self._threads = env, ThreadPoolExecutor(size)
        self._children: dict[int, Child] = {}  # Each thread waits for a child of its own.
        self._lock, self._is_closed = threading.Lock(), False

    def submit(self, function: Callable[..., T], *arguments: object) -> Future[T]:
        return self._threads.submit(self._call, function, arguments)

    def close(self) -> None:
        """Drop the calls that have not finished."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            self._is_closed = True
        for child in self._children.values():
            child.close()

    def _call(self, function: Callable[..., Any], arguments: tuple[object, ...]) -> Any:
        with self._lock:
            if not self._is_closed and threading.get_ident() not in self._children:
                self._children[threading.get_ident()] = Child(_answer_calls, env=self._env)
        child = self._children[threading.get_ident()]
        child.send((function, arguments))
        if (reply := child.receive()) is None:
            raise Died(f"A worker process died with status {child.close()}, perhaps for lack of memory.")
        return reply[0]


def dumps(message: object) -> bytes:
    import cloudpickle  # It can send a policy that was defined in a script or a notebook.

    return bytes(cloudpickle.dumps(message))


def cpu_count() -> int:
    """The cores that this process may use, within the quota of its container."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):  # Cgroups 2 and 1.
        with suppress(OSError, ValueError):
            quota, period = map(int, " ".join(Path("/sys/fs/cgroup", name).read_text() for name in names).split())
            return min(cores, math.ceil(quota / period)) if quota > 0 else cores
    return cores


def lower_priority() -> None:
    """For a `Child`. Linux may share the CPU among sessions first, and then its session must give way too."""
    with suppress(AttributeError, OSError):
        os.nice(10)
        if os.getsid(0) == os.getpid():
            Path("/proc/self/autogroup").write_text("10")


def file_limit() -> int:
    """How many files the process may have open, up to as many as a crawl can use."""
    if sys.platform == "win32":
        return 4096
    import resource

    soft = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return min(soft, _WANTED_FILES) if soft >= 0 else _WANTED_FILES


def _allow_more_files() -> None:
    if sys.platform != "win32":
        import resource

        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        for wanted in (_WANTED_FILES, 10240):  # macOS refuses more than the second.
            if file_limit() < wanted:
                with suppress(ValueError, OSError):
                    resource.setrlimit(resource.RLIMIT_NOFILE, (min(wanted, hard) if hard >= 0 else wanted, hard))


def tune_process() -> None:
    """Set up files and memory for crawling. Only for our own processes: the Python API leaves its host alone."""
    _allow_more_files()
    # A page makes thousands of short-lived objects, and almost no cycles. But each closed connection leaves one.
    gc.set_threshold(10_000, 3, 3)
    # glibc would hand each page's tree back to the system, and fault it in again for the next.
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_TRIM_THRESHOLD, 16 << 20)
        mallopt(_M_MMAP_THRESHOLD, 4 << 20)
        mallopt(_M_ARENA_MAX, 1)


def _main() -> None:
    tune_process()
    parent = Parent()
    try:
        function, arguments, parents_spelling = parent.receive()
        spelling.set_default(parents_spelling)
        function(parent, *arguments)
    except Exception as error:
        parent.send(_raised(error))
    _exit()


def _answer_calls(parent: Parent) -> None:
    while True:
        try:
            function, arguments = parent.receive()
            parent.send([function(*arguments)])  # In a list, since the result may be None.
        except Exception as error:
            parent.send(_raised(error))


def _raised(error: Exception) -> _Raised:
    if not isinstance(error, Error):  # A fault, whose traceback would be lost on the way.
        error.add_note("In a child process:\n" + "".join(traceback.format_tb(error.__traceback__)))
    try:
        return _Raised(pickle.loads(dumps(error)))
    except Exception:
        return _Raised(RuntimeError("".join(traceback.format_exception_only(error))))


def _exit() -> NoReturn:
    with suppress(Exception):
        sys.stdout.flush()
    os._exit(0)  # An ordinary exit would wait for other threads.
