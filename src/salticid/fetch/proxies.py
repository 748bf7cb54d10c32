"""Which proxy a request goes through: `--proxy`, or else the usual environment variables."""

import ipaddress
import re
import urllib.request
from contextlib import suppress

from yarl import URL

from salticid.errors import UsageError
from salticid.spelling import Opt
from salticid.web import urls

_SOCKS = ("socks", "socks4", "socks4a", "socks5", "socks5h")
_SOCKS_PORT = 1080


class Proxies:
    def __init__(self, given: str | None) -> None:
        found = {"all": given} if given else urllib.request.getproxies_environment()
        self._exempt = re.findall(r"[^\s,;]+", found.get("no", "").lower())
        self._by_scheme = {
            scheme: _parse(address, str(Opt("proxy")) if given else "The proxy variable")
            for scheme in ("http", "https")
            if (address := found.get(scheme) or found.get("all"))
        }

    def for_url(self, url: str) -> URL | None:
        proxy = self._by_scheme.get(url.partition(":")[0])
        return None if proxy and any(_exempts(entry, url) for entry in self._exempt) else proxy


def is_socks(proxy: URL) -> bool:
    return proxy.scheme in _SOCKS


def _exempts(entry: str, url: str) -> bool:
    """An entry of `no_proxy` is `*`, a domain, an address or a network such as `10.0.0.0/8`, and may have a port."""
    name, port = urls.hostname(url).rstrip("."), urls.port(url)
    entry = entry.rpartition("://")[2].removesuffix("/")
    if with_port := re.fullmatch(r"(\[.*\]|[^:]*):(\d+)", entry):
        if with_port[2] != str(port):
            return False
        entry = with_port[1]
    if (address := urls.ip_address(name)) and entry != "*":
        with suppress(ValueError):
            return address in ipaddress.ip_network(re.sub(r"[][]", "", entry), strict=False)
        return False
    return entry == "*" or f".{name}".endswith("." + entry.lstrip("*").strip("."))


def _parse(address: str, origin: str) -> URL:
    with suppress(ValueError):
        proxy = URL(address if "://" in address else f"http://{address}")
        if proxy.raw_host and is_socks(proxy):
            return proxy.with_port(proxy.port or _SOCKS_PORT)
        if proxy.raw_host and proxy.scheme in ("http", "https") and proxy.port:
            return proxy
    # The address is not repeated, since it may hold a password.
    raise UsageError(f"{origin} must name an HTTP, HTTPS or SOCKS proxy, as in http://host:3128 or socks5://host:1080.")
