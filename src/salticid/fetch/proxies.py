"""Which proxy a request goes through: `--proxy`, or else the usual environment variables."""

import urllib.request

from yarl import URL

from salticid.errors import UsageError
from salticid.web import urls


class Proxies:
    def __init__(self, given: str | None) -> None:
        found = {"all": given} if given else urllib.request.getproxies_environment()
        self._exceptions = {"no": found["no"]} if "no" in found else {}
        self._by_scheme = {
            scheme: _parse(address, "--proxy" if given else "The proxy variable")
            for scheme in ("http", "https")
            if (address := found.get(scheme) or found.get("all"))
        }
        self.hosts = {proxy.raw_host or "" for proxy in self._by_scheme.values()}

    def for_url(self, url: str) -> URL | None:
        proxy = self._by_scheme.get(url.partition(":")[0])
        if proxy and urllib.request.proxy_bypass_environment(urls.host(url), self._exceptions):  # type: ignore[attr-defined]
            return None
        return proxy


def _parse(address: str, origin: str) -> URL:
    try:
        proxy = URL(address if "://" in address else f"http://{address}")
        if proxy.scheme in ("http", "https") and proxy.raw_host and proxy.port:
            return proxy
    except ValueError:
        pass
    # The address is not repeated, since it may hold a password.
    raise UsageError(f"{origin} must name an HTTP or HTTPS proxy, as in http://host:3128. SOCKS is not supported.")
