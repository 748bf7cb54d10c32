"""URLs by the WHATWG standard.

`resolve` returns the one spelling that the crawler uses: http(s), with no credentials, and no fragment unless it is
an application's route, such as `#/inbox`.
The other functions take a URL in that spelling, which is why they can simply slice it.
"""

import ipaddress
import re
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from functools import cache, lru_cache
from types import MappingProxyType
from typing import Any
from urllib.parse import quote_from_bytes

import ada_url

from salticid.web.encoding import codec_of

MOST_REDIRECTS = 20  # That a browser follows.

_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_ROUTE = re.compile(r"#(?:!?/|!)[^/!]")
_LOCAL_NAMES = (".localhost", ".local", ".test", ".internal", ".lan")
_LONGEST_CACHED = 500
_NAT64 = ipaddress.ip_network("64:ff9b::/96")

# Hosts that one crawl folder keeps under another domain than the list of public suffixes does.
kept_sites: ContextVar[Mapping[str, str]] = ContextVar("kept_sites", default=MappingProxyType({}))

# Each policy asks for the same parts of the same URL in turn.
_recent = lru_cache(maxsize=512)


def resolve(reference: str, base: str | None = None, encoding: str = "utf-8") -> str | None:
    """Where a browser would go for `reference` on a page at `base`; None if that is no web address."""
    if encoding != "utf-8" and "?" in reference and not reference.isascii():
        reference = _with_query_in(encoding, reference)
    try:
        url = ada_url.join_url(base, reference) if base else ada_url.normalize_url(reference)
    except ValueError:
        return None
    if not url.startswith(("http://", "https://")):
        return None
    if "#" in url and not _ROUTE.match(url, url.index("#")):
        url = without_route(url)
    if "@" in url:
        scheme, _, authority, rest = url.split("/", 3)
        url = f"{scheme}//{authority.rpartition('@')[2]}/{rest}"
    return url


def resolver(base: str, encoding: str = "utf-8") -> Callable[[str], str | None]:
    """`resolve` for the many links of one page. A site's pages share most of their links, so they share a cache."""
    home, top = folder(base), origin(base)

    def resolve_link(reference: str) -> str | None:
        if len(reference) > _LONGEST_CACHED:
            return resolve(reference, base, encoding)
        if ":" in reference:
            if reference.startswith(("http://", "https://")):
                return _resolve_cached(reference, None, encoding)
            return resolve(reference, base, encoding)  # `http:?q` is relative to the page itself.
        if (first := reference[:1]) <= " " or first in "?#":
            return resolve(reference, base, encoding)
        return _resolve_cached(reference, top if first == "/" else home, encoding)

    return resolve_link


_resolve_cached = lru_cache(maxsize=8192)(resolve)


def _with_query_in(encoding: str, reference: str) -> str:
    """A query is escaped in its page's encoding, whereas a path is always UTF-8."""
    if encoding.startswith("utf-16"):
        return reference
    codec = codec_of(encoding)

    def escape(run: re.Match[str]) -> str:
        return "".join(_escape_character(character, codec) for character in run[0])

    address, mark, query = without_route(reference).partition("?")
    return address + mark + _NOT_ASCII.sub(escape, query) + route(reference)


def _escape_character(character: str, codec: str) -> str:
    try:
        return quote_from_bytes(character.encode(codec), safe="@[\\]^`{|}")
    except UnicodeEncodeError:
        return f"%26%23{ord(character)}%3B"


def from_header(value: str, base: str) -> str | None:
    """Resolve a header's value, given as Latin-1. Its bytes are escaped, since their encoding is unknown."""
    return resolve(_NOT_ASCII.sub(lambda run: quote_from_bytes(run[0].encode("latin-1")), value), base)


def redirects_from(start: str, target_of: Callable[[str], str | None]) -> Iterator[str]:
    """`start`, and each URL that it leads on to, until they end or come round."""
    passed: set[str] = set()
    url: str | None = start
    while url and url not in passed:
        passed.add(url)
        yield url
        url = target_of(url)


def with_scheme(typed: str) -> str:
    """Complete an address as people type it: `example.org` is HTTPS, but a local server rarely is."""
    if _SCHEME.match(typed):
        return typed
    typed = typed.removeprefix("//")
    url = resolve("http://" + typed)
    if url is None:
        return typed
    name, has_port = hostname(url), host(url) != hostname(url)
    local = "." not in name or name.endswith(_LOCAL_NAMES) or ip_address(name) is not None
    secure = str(port(url)).endswith("443") if has_port else not local and not re.match(r"[^/]*:80\b", typed)
    return ("https://" if secure else "http://") + typed


def without_tls(url: str) -> str:
    """The same URL, or origin, over plain HTTP."""
    return url.replace("https:", "http:", 1)


def route(url: str) -> str:
    """With its `#`, or empty."""
    return url[url.index("#") :] if "#" in url else ""


def without_route(url: str) -> str:
    return url.partition("#")[0]


@_recent
def origin(url: str) -> str:
    return url[: url.index("/", 8)]


@_recent
def host(url: str) -> str:
    """The host name, with the port if it is not the scheme's own."""
    return url.split("/", 3)[2]


@_recent
def hostname(url: str) -> str:
    return without_port(host(url))


def port(url: str) -> int:
    written = host(url).removeprefix(hostname(url))
    return int(written[1:]) if written else 443 if url.startswith("https:") else 80


def without_port(host: str) -> str:
    return host if host.endswith("]") else host.rsplit(":", 1)[0]


@_recent
def target(url: str) -> str:
    """The path and the query."""
    return without_route(url[url.index("/", 8) :])


@_recent
def path(url: str) -> str:
    return target(url).partition("?")[0]


def folder(url: str) -> str:
    """The URL up to the last slash of its path."""
    address = without_route(url).partition("?")[0]
    return address[: address.rindex("/") + 1]


def site(url: str) -> str:
    """The registered domain, such as `example.co.uk`. An IP address is its own."""
    return site_of_host(host(url)) if kept_sites.get() else _listed_site_at(url)


@_recent
def _listed_site_at(url: str) -> str:
    return listed_site(url.split("/", 3)[2])


def site_of_host(host: str) -> str:
    return kept_sites.get().get(host) or listed_site(host)


@lru_cache(maxsize=8192)
def listed_site(host: str) -> str:
    name = without_port(host).rstrip(".") or host
    if ip_address(name) is not None:
        return name
    return _suffix_list("xn--" in name).privatesuffix(name) or name


def is_public_suffix(name: str) -> bool:
    """Such as `com` or `co.uk`."""
    return _suffix_list("xn--" in name).privatesuffix(name) is None


@cache
def _suffix_list(international: bool) -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList(accept_encoded_idn=international)  # Encoding those takes most of the loading time.


def ip_address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name.strip("[]").partition("%")[0])
    except ValueError:
        return None


@_recent
def is_private(name: str) -> bool:
    """Whether an address, or a name for this machine, is off the public internet."""
    address = ip_address(name)
    if address is None:
        return f".{name.rstrip('.')}".endswith(".localhost")
    if isinstance(address, ipaddress.IPv6Address):
        if address in _NAT64:
            address = ipaddress.IPv4Address(int(address) & 0xFFFFFFFF)
        else:
            address = address.ipv4_mapped or address.sixtofour or address
    return not address.is_global or address.is_multicast
