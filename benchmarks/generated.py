"""A server of made-up sites of any size: `python -m benchmarks.generated PORT HOSTS PAGES FAN LATENCY CROSSING LOG`.

Page n links to its FAN children in a tree, and to five pages anywhere. If CROSSING is 1, it links only to its
children, which are on other hosts, so a link that is lost costs pages. LOG gets each request's time, host and status.
With HOSTS 0, every address of the loopback device is a host.
"""

import asyncio
import random
import socket
import struct
import sys
import time
from contextlib import suppress
from typing import IO, NamedTuple

SO_TIMESTAMP = 29  # On Linux.
_EPOCH = time.time() - time.monotonic()
_rng = random.Random(0)
WORDS = ["".join(_rng.choices("abcdefghiklmnoprstuvy", k=_rng.randint(2, 9))) for _ in range(20_000)]


class Plan(NamedTuple):
    pages: int
    fan: int
    latency: float
    log: IO[str]
    origins: list[str]  # If links cross between them.


def address(host: int) -> str:
    return f"127.{host // 62_500}.{host // 250 % 250}.{host % 250 + 1}"


def page(number: int, origin: str, plan: Plan) -> bytes:
    rng = random.Random(number)
    children = range(number * plan.fan + 1, min(plan.pages, (number + 1) * plan.fan + 1))
    if origins := plan.origins:
        targets = [(origins[(origins.index(origin) + n) % len(origins)], n) for n in children]
    else:
        targets = [("", n) for n in (*children, *rng.choices(range(plan.pages), k=5))]
    links = "".join(f'<li><a href="{home}/p/{n}">{WORDS[n % len(WORDS)]}</a>' for home, n in targets)
    text = "".join(f"<p>{' '.join(rng.choices(WORDS, k=30))}." for _ in range(3))
    return f"<!doctype html><title>Page {number}</title><h1>Page {number}</h1>{text}<ul>{links}</ul>".encode()


class Connection:
    """Its requests are timed by the kernel as they arrive, since this process may be late to read them."""

    def __init__(self, listener: socket.socket, plan: Plan) -> None:
        self.socket, self.plan, self.received = listener.accept()[0], plan, b""
        self.host, port = self.socket.getsockname()
        self.origin, self.loop = f"http://{self.host}:{port}", asyncio.get_running_loop()
        self.loop.add_reader(self.socket, self.read)

    def read(self) -> None:
        try:
            data, notes, *_ = self.socket.recvmsg(1 << 16, 64)
        except OSError:
            data = b""
        if not data:
            self.loop.remove_reader(self.socket)
            self.socket.close()
        elif (received := self.received + data).endswith(b"\r\n\r\n"):
            seconds, microseconds = struct.unpack("ll", notes[0][2]) if notes else (time.time(), 0)
            self.received = b""
            self.answer(received.split(b" ", 2)[1].removeprefix(b"/p/"), seconds + microseconds / 1e6 - _EPOCH)
        else:
            self.received = received

    def answer(self, name: bytes, arrival: float) -> None:
        found = name.isdigit() and int(name) < self.plan.pages
        status, body = (200, page(int(name), self.origin, self.plan)) if found else (404, b"")
        self.plan.log.write(f"{arrival:.4f} {self.host} {status}\n")
        head = b"HTTP/1.1 %d X\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n" % (status, len(body))
        self.loop.call_later(self.plan.latency, self.send, head + body)

    def send(self, response: bytes) -> None:
        with suppress(OSError):
            self.socket.sendall(response)


async def serve(port: int, addresses: list[str], plan: Plan, device: str = "lo") -> None:
    for bound in addresses:
        listener = socket.socket()
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, device.encode())
        listener.bind((bound, port))
        listener.listen(1024)
        listener.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMP, 1)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        asyncio.get_running_loop().add_reader(listener, Connection, listener, plan)
    while True:
        await asyncio.sleep(0.1)
        plan.log.flush()


if __name__ == "__main__":
    import uvloop  # Only the server needs it, and the tests import `address`.

    port, hosts, pages, fan = map(int, sys.argv[1:5])
    origins = [f"http://{address(host)}:{port}" for host in range(hosts)] * int(sys.argv[6])
    addresses = [address(host) for host in reversed(range(hosts))] or [""]  # So all are up once 127.0.0.1 answers.
    with open(sys.argv[7], "a") as log:
        uvloop.run(serve(port, addresses, Plan(pages, fan, float(sys.argv[5]), log, origins)))
