"""A Ray cluster of several nodes on this machine, in a network namespace that has nothing but loopback.

Ray asks a public address for its own, and listens on every interface, so it is never started outside one.
"""

import os
import pickle
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

ADDRESS = "127.0.0.2:6379"
BRIDGE = "test-hosts"  # See hosts.py.
RAY = Path(sys.executable).with_name("ray")
_UNSHARE = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
_UNSHARE += [] if os.geteuid() == 0 else ["--map-root-user"]


def can_isolate() -> bool:
    return bool(shutil.which("unshare") and shutil.which("ip")) and not subprocess.run([*_UNSHARE, "true"]).returncode


def isolated(function: Callable[..., Any], *arguments: object, timeout: float = 1800) -> Any:
    """Call a function in a namespace of its own. Whatever it leaves running ends with it."""
    with tempfile.TemporaryDirectory(prefix="ray") as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\nmax_workers: 2\n")  # No cloud.
        Path(home, "call").write_bytes(pickle.dumps((function, arguments)))
        variables = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        variables |= {"HOME": home, "TMPDIR": home, "RAY_TMPDIR": home, "XDG_CACHE_HOME": home}
        variables |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": os.urandom(32).hex()}
        variables |= {
            "RAY_health_check_period_ms": "1000",
            "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        }
        command = [*_UNSHARE, sys.executable, "-c", "from benchmarks import nodes; nodes._inside()"]
        subprocess.run(command, env=variables, timeout=timeout, check=True, stdin=subprocess.DEVNULL)
        return pickle.loads(Path(home, "result").read_bytes())


def _inside() -> None:
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    function, arguments = pickle.loads(Path.home().joinpath("call").read_bytes())
    Path.home().joinpath("result").write_bytes(pickle.dumps(function(*arguments)))


def require_isolation() -> None:
    devices = {route.split()[0] for route in Path("/proc/net/route").read_text().splitlines()[1:]}
    assert os.getpid() == 1 and devices <= {BRIDGE}, "call this through `isolated`"


class Cluster:
    """Node N has the address 127.0.0.N, from the head's 2 on."""

    def __init__(self) -> None:
        require_isolation()
        self._nodes: dict[int, subprocess.Popen[bytes]] = {}

    def add(self, *options: str) -> int:
        number = max(self._nodes, default=1) + 1
        role = ["--head", "--include-dashboard=false"] if number == 2 else [f"--address={ADDRESS}"]
        ports = [f"--min-worker-port={20000 + 100 * number}", f"--max-worker-port={20099 + 100 * number}"]
        sizes = ["--num-cpus=1", "--object-store-memory=100000000", f"--node-ip-address=127.0.0.{number}"]
        log = Path.home() / f"node-{number}.log"
        with log.open("wb") as out:
            command = [RAY, "start", "--block", *role, *ports, *sizes, *options]
            # Ray's workers would give way to every other process, and so starve on a busy machine.
            variables = os.environ | {"PYTHONUNBUFFERED": "1", "NODE": str(number), "RAY_worker_niceness": "0"}
            process = self._nodes[number] = subprocess.Popen(command, stdout=out, stderr=out, env=variables)
        until(lambda: "--block" in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        return number

    def signal(self, node: int, number: int = signal.SIGKILL) -> None:
        for process in processes(node):
            with suppress(ProcessLookupError):
                os.kill(process, number)


def processes(node: int) -> Iterator[int]:
    """Those that a node has started, known by the variable that it was given."""
    require_isolation()
    for path in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if any(f"NODE={node}".encode() in _variables(one) for one in (path, _parent(path))):
                yield int(path.name)


def is_named(process: int, name: str) -> bool:
    try:
        return name.encode() in Path(f"/proc/{process}/cmdline").read_bytes()
    except OSError:
        return False


def _variables(process: Path) -> list[bytes]:
    return process.joinpath("environ").read_bytes().split(b"\0") if process.name != "0" else []


def _parent(process: Path) -> Path:
    return process.with_name(process.joinpath("stat").read_text().rpartition(")")[2].split()[1])


@contextmanager
def seaweed(bucket: str, address: str = "127.0.0.1") -> Iterator[None]:
    """An S3 server, which this process and its children then use."""
    require_isolation()
    keys = {"AWS_ACCESS_KEY_ID": "crawler", "AWS_SECRET_ACCESS_KEY": os.urandom(12).hex()}
    os.environ.update(keys, AWS_ENDPOINT_URL=f"http://{address}:8333", AWS_EC2_METADATA_DISABLED="true")
    data = Path(tempfile.mkdtemp(prefix="s3-", dir=Path.home()))
    # It has Unix sockets at fixed paths in /tmp, through which it would reach any other SeaweedFS on the machine.
    own_tmp = 'exec 3<"$(command -v weed)" && mount --bind "$0" /tmp && cd /tmp && TMPDIR=/tmp exec /dev/fd/3 "$@"'
    options = f"-ip={address} -dir=/tmp -master.telemetry=false -master.volumeSizeLimitMB=200 -volume.max=40"
    command = ["unshare", "--mount", "sh", "-c", own_tmp, data, "server", "-s3", *options.split()]
    with (data / "log").open("wb") as log, subprocess.Popen(command, stdout=log, stderr=log) as server:
        import boto3

        until(lambda: _listens(address, 8333))
        boto3.Session().client("s3").create_bucket(Bucket=bucket)
        try:
            yield
        finally:
            server.kill()


def _listens(address: str, port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((address, port)) == 0


def until(condition: Callable[[], object], patience: float = 300) -> None:
    deadline = time.monotonic() + patience
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.1)
