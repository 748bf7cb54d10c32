"""Hosts with their own addresses, processes and disks, on a bridge with no way out. Use it through `nodes.isolated`.

The bridge, its links and its firewall exist only in that outer namespace, which also holds the sites and the S3 server.
"""

import os
import shutil
import socket
import struct
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.generated import SO_TIMESTAMP
from benchmarks.nodes import BRIDGE, RAY, require_isolation, until

TOOLS = "unshare", "nsenter", "ip", "nft"
DELAY_TOOLS = "vde_switch", "wirefilter"
S3_ADDRESS = "10.77.0.1"
CLUSTER, SITES = "10.77.0.0/24", "10.77.1.0/24"
_ALL_PROTOCOLS = 3
_TOKEN = ".ray/auth_token"


def _ip(*commands: str) -> None:
    require_isolation()
    subprocess.run(["ip", "-batch", "-"], input="\n".join(commands), text=True, check=True)


def _nft(rules: str) -> None:
    require_isolation()
    subprocess.run(["nft", "-f", "-"], input=rules, text=True, check=True)


class Network:
    def __init__(self) -> None:
        _ip(f"link add {BRIDGE} type bridge", f"addr add {S3_ADDRESS}/16 dev {BRIDGE}", f"link set {BRIDGE} up")
        _ip(f"link set {BRIDGE} address 02:00:00:00:00:01")  # Or it would change with the bridge's ports.
        self.hosts: list[Host] = []

    def add_host(self) -> "Host":
        self.hosts.append(host := Host(len(self.hosts) + 2))
        return host

    def add_sites(self, count: int) -> list[str]:
        addresses = [f"10.77.1.{site + 1}" for site in range(count)]
        _ip(*(f"addr add {address}/16 dev {BRIDGE}" for address in addresses))
        return addresses

    @contextmanager
    def dropping(self, one: str, other: str, percent: int = 100) -> Iterator[None]:
        """Lose packets both ways between two addresses or subnets."""
        chance = f"numgen random mod 100 < {percent}" if percent < 100 else ""
        rules = "".join(f"ip saddr {a} ip daddr {b} {chance} drop;" for a, b in [(one, other), (other, one)])
        with _table("bridge", ["prerouting", "output"], rules):
            yield

    @contextmanager
    def refusing(self, port: int) -> Iterator[None]:
        """Reset the connections to a port of the outer namespace."""
        with _table("ip", ["input"], f"tcp dport {port} reject with tcp reset;"):
            yield


@contextmanager
def _table(family: str, hooks: list[str], rules: str) -> Iterator[None]:
    name = f"{family} fault_{os.urandom(4).hex()}"
    chains = "".join(f"chain on_{hook} {{ type filter hook {hook} priority 0; {rules} }}\n" for hook in hooks)
    _nft(f"table {name} {{\n{chains}}}\n")
    try:
        yield
    finally:
        _nft(f"delete table {name}\n")


class Host:
    """Its home and temporary folder have the same path as on the others, and other files."""

    def __init__(self, number: int) -> None:
        require_isolation()
        self.address, self._link, self.disk = f"10.77.0.{number}", f"host{number}", Path.home() / f"host{number}"
        self.disk.mkdir()
        shutil.copy(Path.home() / "ray_bootstrap_config.yaml", self.disk)
        namespaces = "unshare", "--net", "--pid", "--mount-proc", "--fork", "--kill-child"
        init = 'mount --bind "$0" "$HOME" && echo up && while sleep 1000; do :; done'
        self._init = subprocess.Popen([*namespaces, "bash", "-c", init, self.disk], stdout=subprocess.PIPE)
        assert self._init.stdout and self._init.stdout.readline() == b"up\n"
        _ip(
            f"link add {self._link} type veth peer name eth0 netns {self._init.pid}",
            f"link set {self._link} master {BRIDGE} up",
        )
        setup = f"link set lo up\naddr add {self.address}/16 dev eth0\nlink set eth0 up"
        subprocess.run(self._enter("ip", "-batch", "-"), input=setup, text=True, check=True)

    def start(self, *command: object, log: Path, **variables: str) -> "subprocess.Popen[bytes]":
        """Ray has its default timeouts, and reads its token from the host's disk."""
        inherited = os.environ.keys() - {"RAY_AUTH_TOKEN", "RAY_health_check_period_ms"}
        variables = {name: os.environ[name] for name in inherited} | variables
        with log.open("ab") as out:
            options: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": out}
            return subprocess.Popen(self._enter(*command), env=variables, **options)

    def start_ray(self, head: "Host") -> None:
        """As docs/cluster.md says, with small sizes. The loop stands for a service manager."""
        log = self.disk / "ray.log"
        if head is self:
            assert self.start(RAY, "get-auth-token", "--generate", log=Path(os.devnull)).wait() == 0
            role = "--head", "--include-dashboard=false"
        else:
            (self.disk / _TOKEN).parent.mkdir()
            shutil.copy(head.disk / _TOKEN, self.disk / _TOKEN)
            role = "--address", f"{head.address}:6379"
        command = RAY, "start", "--block", "--node-ip-address", self.address, *role
        sizes = "--num-cpus=1", "--object-store-memory=100000000"
        # Ray's workers would give way to every other process, and so starve on a busy machine.
        variables = {"PYTHONUNBUFFERED": "1", "RAY_worker_niceness": "0"}
        self.start("bash", "-c", 'while :; do "$@"; sleep 5; done', "-", *command, *sizes, log=log, **variables)
        until(lambda: "--block" in log.read_text())

    def slow_down(self, delay: str, bandwidth: str) -> None:
        """Put wirefilter in its link. Each way has `delay`, as `MS+JITTER`, and `bandwidth` bytes a second."""
        near, far, side = (f"{self._link}-{part}" for part in ("near", "far", "side"))
        _ip(
            f"link add {side} type bridge",
            *(f"tuntap add {tap} mode tap" for tap in (near, far)),
            *(f"link set {port} master {side} up" for port in (self._link, near)),
            f"link set {far} master {BRIDGE} up",
            f"link set {side} arp off up",  # Or this namespace would answer there, on the near side of the delay.
        )
        hub = Path.home() / side
        with hub.with_suffix(".log").open("wb") as log:
            options: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": log, "stderr": log}  # They end with stdin.
            self._wire = [subprocess.Popen(["vde_switch", "--hub", "--tap", near, "--sock", hub], **options)]
            until((hub / "ctl").exists)
            command = ["wirefilter", "-v", f"{hub}:tap://{far}", "-d", delay, "-b", bandwidth]
            self._wire.append(subprocess.Popen(command, **options))

    def watch_requests(self) -> list[tuple[float, str]]:
        """A list that gets the time and the target of each GET as it leaves this host, before any delay."""
        require_isolation()
        tap, requests = socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM, 0), []
        tap.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMP, 1)
        tap.bind((self._link, _ALL_PROTOCOLS))

        def watch() -> None:
            seen = set()
            while True:
                try:
                    packet, notes, *_ = tap.recvmsg(128, 64)
                except OSError:  # The host has been powered off.
                    return
                if b"GET /" in packet[40:] and (segment := packet[16:28]) not in seen:  # Target, ports and sequence.
                    seen.add(segment)
                    seconds, microseconds = struct.unpack("ll", notes[0][2])
                    requests.append((seconds + microseconds / 1e6, socket.inet_ntoa(packet[16:20])))

        threading.Thread(target=watch, daemon=True).start()
        return requests

    def round_trip(self, address: str, port: int) -> float:
        """The seconds that it takes to connect."""
        connect = f"lambda: socket.socket().connect({address, port})"
        program = f"import socket, timeit; print(min(timeit.repeat({connect}, number=1, repeat=3)))"
        return float(subprocess.check_output(self._enter(sys.executable, "-c", program)))

    def power_off(self) -> None:
        """Its link goes first, so that no connection is closed."""
        _ip(f"link set {self._link} down")
        self._init.kill()
        self._init.wait()

    def _enter(self, *command: object) -> list[str]:
        own = f"/proc/{self._init.pid}/ns"
        namespaces = f"--net={own}/net", f"--mount={own}/mnt", f"--pid={own}/pid_for_children"
        return ["nsenter", *namespaces, *map(str, command)]
