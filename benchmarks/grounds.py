"""Start real software on loopback: the manuals from `manual.sh`, and the rest from `../shared/grounds`."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

GROUNDS = Path(__file__).resolve().parents[2] / "shared" / "grounds"
WORK = Path(tempfile.gettempdir()) / "salticid-grounds"  # Kept between runs, since installing takes a while.


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def python_with(name: str, requirement: str) -> Path:
    """The Python of an environment of its own, for a peer whose dependencies may clash with ours."""
    home = WORK / f"venv-{name}"
    if not (done := home / "installed").exists() or done.read_text() != requirement:
        subprocess.run([sys.executable, "-m", "venv", "--clear", home], check=True)
        subprocess.run([home / "bin" / "python", "-I", "-m", "pip", "install", "--quiet", requirement], check=True)
        done.write_text(requirement)
    return home / "bin" / "python"


@contextmanager
def server(command: list[str | Path], port: int) -> Iterator[None]:
    """Run a command from when it listens on `port` until the block ends."""
    WORK.mkdir(exist_ok=True)
    with (log := WORK / "servers.log").open("a") as messages:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=messages, start_new_session=True)
    try:
        while True:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            if process.poll() is not None:
                raise RuntimeError(f"{command[0]} ended with status {process.returncode}; see {log}")
            time.sleep(0.1)
        yield
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGTERM)
            process.wait()


class Manual:
    """The PostgreSQL and Python manuals behind nginx, on 127.0.0.1 to 127.0.0.32."""

    def __init__(self, port: int, home: Path) -> None:
        self.port, self.home = port, home
        self._log = home / "access.log"
        self._read = self._log.stat().st_size

    def requests(self) -> list[tuple[str, int, str]]:
        """The host, status and path of each request since the last call."""
        with self._log.open() as log:
            log.seek(self._read)
            lines = log.read().splitlines()
            self._read = log.tell()
        return [(host, int(status), path) for _, host, status, path in map(str.split, lines)]


@contextmanager
def manual(home: Path = WORK / "manual") -> Iterator[Manual]:
    port = free_port()
    (home / "access.log").unlink(missing_ok=True)
    with server(["bash", Path(__file__).with_name("manual.sh"), str(port), home], port):
        yield Manual(port, home)


@contextmanager
def apps() -> Iterator[dict[str, tuple[str, list[str]]]]:
    """For each JavaScript application, its URL and the texts that it has to show."""
    port, home = free_port(), WORK / "apps"
    with server([sys.executable, GROUNDS / "apps" / "up", str(port), home], port):
        truth = json.loads((home / "truth.json").read_text())
        yield {name: (f"http://127.0.0.1:{port}{app['entry']}", app["texts"]) for name, app in truth.items()}
