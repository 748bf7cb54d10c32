"""Name resolution, and the rule that keeps a crawl of public sites off private addresses.

Without a proxy, the check is made on the very addresses that are then connected to, so a name cannot change in between.
"""

import socket
import time
from collections import OrderedDict
from contextlib import suppress
from functools import lru_cache

from aiohttp.abc import AbstractResolver, ResolveResult

from salticid.errors import FetchError
from salticid.fetch.threads import in_thread
from salticid.model.job import Job
from salticid.web import urls

DNS_SECONDS, DNS_NAMES = 600, 10_000  # For how long, and for how many names, answers are kept.

_NUMERIC = socket.AI_NUMERICHOST | socket.AI_NUMERICSERV


class Resolver(AbstractResolver):
    """With no rule, for the address of a proxy."""

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return await _look_up(host, port, family)

    async def close(self) -> None:
        pass


class GuardedResolver(Resolver):
    def __init__(self, job: Job) -> None:
        is_strict = job.access.public_only
        self._origins = frozenset() if is_strict else job.origins
        self._public_seeds: set[str] = set()
        self._private_allowed = False if is_strict else job.permits_everywhere("allow_private") or None
        self._checked: OrderedDict[tuple[str, int], float] = OrderedDict()  # When each last passed, for a proxy.

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await _look_up(host, port, family)
        public = [result for result in found if not urls.is_private(result["host"])]
        if len(public) == len(found):
            if self._is_seed(host, port):
                self._public_seeds.add(host)
            return found
        if await self._may_be_private(host, port):
            return found
        if not public:
            raise FetchError("private", f"{host} is at {found[0]['host']}")
        return public

    async def check(self, url: str, is_proxied: bool) -> None:
        """For what never reaches `resolve`: an address that is written out, or a name that a proxy will look up."""
        if self._private_allowed:
            return
        name, port = _name_and_port(urls.origin(url))
        if urls.is_private(name):
            if not await self._may_be_private(name, port):
                raise FetchError("private", f"{name} is a private address")
        elif is_proxied and self._checked.get((name, port), -DNS_SECONDS) + DNS_SECONDS <= time.monotonic():
            if address := await _private_address(name):
                if not await self._may_be_private(name, port):
                    raise FetchError("private", f"{name} is at {address}")
            elif self._is_seed(name, port):
                self._public_seeds.add(name)
            self._checked[name, port] = time.monotonic()
            if len(self._checked) > DNS_NAMES:
                self._checked.popitem(last=False)

    async def _may_be_private(self, name: str, port: int) -> bool:
        if self._is_seed(name, port) and name not in self._public_seeds:
            return True
        if self._private_allowed is None:
            self._private_allowed = await self._starts_private()
        return self._private_allowed

    async def _starts_private(self) -> bool:
        if self._public_seeds:
            return False
        for name, _ in map(_name_and_port, self._origins):
            if urls.is_private(name):
                continue
            if not (found := await _addresses(name)) or not all(map(urls.is_private, found)):
                return False
        return bool(self._origins)

    def _is_seed(self, name: str, port: int) -> bool:
        """Also one that has been upgraded to HTTPS."""
        host = f"[{name}]" if ":" in name else name
        origins = [f"http://{host}:{port}", f"https://{host}:{port}"]
        if port in (80, 443):
            origins += [f"http://{host}", f"https://{host}"] if port == 443 else [f"http://{host}"]
        return not self._origins.isdisjoint(origins)


@lru_cache(maxsize=512)
def _name_and_port(origin: str) -> tuple[str, int]:
    return urls.hostname(origin + "/").strip("[]"), urls.port(origin + "/")


async def require_public(name: str) -> None:
    if urls.is_private(name):
        raise FetchError("private", f"{name} is a private address")
    if address := await _private_address(name.strip("[]")):
        raise FetchError("private", f"{name} is at {address}")


async def _private_address(name: str) -> str | None:
    return next(filter(urls.is_private, await _addresses(name)), None)


async def _addresses(name: str) -> list[str]:
    """None for a name that cannot be found here, which a proxy may yet know. RFC 7686 forbids asking for `.onion`."""
    with suppress(OSError):
        return [] if name.rstrip(".").endswith(".onion") else [result["host"] for result in await _look_up(name)]
    return []


async def _look_up(host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC) -> list[ResolveResult]:
    try:
        found = await in_thread(lambda: socket.getaddrinfo(host, port, family, socket.SOCK_STREAM))
    except UnicodeError:
        raise socket.gaierror(socket.EAI_NONAME, "not a valid host name") from None
    return [
        ResolveResult(hostname=host, host=str(address[0]), port=port, family=family, proto=protocol, flags=_NUMERIC)
        for family, _, protocol, _, address in found
    ]
