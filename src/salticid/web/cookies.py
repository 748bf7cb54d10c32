"""A cookie jar by RFC 6265 and its revision, as browsers keep one."""

import re
from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

from salticid.web import urls
from salticid.web.actions.tokens import random_values

_LONGEST = 4096  # Of a name and its value together.
_MOST_FOR_A_SITE = 180  # Of those that the site sets, as in Chromium.
MOST_SITES = 10_000
_MOST_OFFERS = 12  # For a site, and a third of that with the same names.
_SHORTEST_SECRET = 8
_SESSION = re.compile(r"sess|sid\b|auth(?!or)|token|logged|jwt|[cx]srf", re.IGNORECASE)
CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_SECONDS = re.compile(r"-?\d{1,20}", re.ASCII)


class Cookie(NamedTuple):
    domain: str
    subdomains: bool
    path: str
    secure: bool
    name: str
    value: str
    http_only: bool = False
    expires: float | None = None

    @property
    def pair(self) -> str:
        return f"{self.name}={self.value}" if self.name else self.value

    @property
    def is_session(self) -> bool:
        """By its name."""
        return bool(_SESSION.search(self.name))

    @property
    def is_opaque(self) -> bool:
        """Whether it may be the key to a session, and not a choice that is spelled out."""
        return self.is_session or bool(random_values(unquote(self.value)))

    def is_in(self, text: str) -> bool:
        """Whether a text, with its percent escapes undone, gives the value away."""
        value = unquote(self.value.strip('"'))
        return len(value) >= _SHORTEST_SECRET and value in text

    def matches(self, hostname: str) -> bool:
        return hostname == self.domain or (self.subdomains and hostname.endswith(f".{self.domain}"))

    def is_live(self, now: float) -> bool:
        return self.expires is None or self.expires > now

    def is_for(self, url: str) -> bool:
        path = urls.path(url)
        return (
            self.matches(urls.hostname(url))
            and (path == self.path or path.startswith(self.path.removesuffix("/") + "/"))
            and (url.startswith("https:") or not self.secure)
        )


_Cookies = dict[tuple[str, bool, str, str], Cookie]


@dataclass(eq=False)
class Offer:
    """Cookies that one response set, and that are held back."""

    source: str
    cookies: list[Cookie]
    openings: int = 0  # Of pages that needed them.

    @property
    def names(self) -> frozenset[str]:
        return frozenset(cookie.name for cookie in self.cookies)


class Snapshot(NamedTuple):
    """What a jar had for a URL when it was asked for. Other responses may add to the jar before its own comes."""

    cookies: list[Cookie]
    offers: list[Offer]


class Jar:
    def __init__(self, given: Iterable[Cookie] = ()) -> None:
        """The cookies that are given are all kept, however many they are."""
        self._given = {_key(cookie): cookie for cookie in given}
        self._sites: OrderedDict[str, _Cookies] = OrderedDict()
        self._held: OrderedDict[str, list[Offer]] = OrderedDict()  # By site, the latest first.
        self._needed: set[tuple[str, bool, str, str]] = set()
        self.forget()
        self._most_sites = MOST_SITES + len(self._sites)

    def forget(self) -> None:
        """Go back to the cookies that were given."""
        self._sites.clear()
        self._put(self._given.values())

    def _put(self, cookies: Iterable[Cookie]) -> None:
        for cookie in cookies:
            self._sites.setdefault(urls.listed_site(cookie.domain), {})[_key(cookie)] = cookie

    def all(self) -> list[Cookie]:
        return [cookie for cookies in self._sites.values() for cookie in cookies.values()]

    def sessions(self, url: str) -> list[Cookie]:
        """The opaque cookies of the URL's host."""
        return [cookie for cookie in self.of_site(url, 0) if cookie.matches(urls.hostname(url)) and cookie.is_opaque]

    def copy(self, url: str, with_sessions: bool = True) -> "Jar":
        """A jar of its own for the URL's site."""
        return Jar(cookie for cookie in self.of_site(url, 0) if with_sessions or not cookie.is_opaque)

    def snapshot(self, url: str) -> Snapshot:
        return Snapshot(self.of_site(url, 0), self.held(url))

    def rewound(self, url: str, then: Snapshot, more: Iterable[Cookie] = ()) -> "Jar":
        """A jar of its own with the cookies of a snapshot. Sessions have their present values, as they may rotate."""
        sessions = {_key(cookie): cookie for cookie in self.sessions(url)}
        return Jar([*(sessions.get(_key(cookie), cookie) for cookie in then.cookies), *more])

    def replace_sessions(self, url: str, other: "Jar") -> None:
        """The old ones are held, since a page may need what they have been allowed."""
        self._hold(Offer(url, old := self.sessions(url)))
        for cookie in old:
            del self._sites[urls.listed_site(cookie.domain)][_key(cookie)]
        self._put(other.sessions(url))

    def held(self, url: str) -> list[Offer]:
        offers = self._held.get(urls.listed_site(urls.hostname(url)), ()) if self._held else ()
        return [offer for offer in offers if any(cookie.is_for(url) for cookie in offer.cookies)]

    def adopt(self, offer: Offer, tried: "Jar") -> None:
        """Send an offer's cookies from now on, with the values that they have by now in the jar that tried them."""
        keys = set(map(_key, offer.cookies))
        self._needed |= keys
        self._put(cookie for cookie in tried.all() if _key(cookie) in keys or cookie.is_opaque)
        offers = self._held.get(urls.listed_site(offer.cookies[0].domain), [])
        offers[:] = [other for other in offers if not other.names <= offer.names]

    def receive_warily(self, url: str, set_cookies: Iterable[str], sent: str, now: float) -> None:
        """Hold back the cookies that spell out a choice, which might change what other pages say.

        `sent` is the request's `Cookie`. Of the sessions that are handed out to requests without one, the first stays.
        """
        held, names = [], {split_pair(pair)[0] for pair in sent.split(";")}
        for set_cookie in set_cookies:
            if cookie := parse(set_cookie, url, now):
                old = self._sites.get(urls.listed_site(cookie.domain), {}).get(_key(cookie))
                if old and old.is_live(now) and old.is_for(url) and old.name not in names:
                    continue
                is_same = old is not None and old.value == cookie.value and cookie.is_live(now)
                if is_same or cookie.is_opaque or (old and old.is_opaque) or _key(cookie) in self._needed:
                    self.receive(url, set_cookie, now)
                elif cookie.is_live(now):
                    held.append(cookie)
        self._hold(Offer(url, held))

    def _hold(self, offer: Offer) -> None:
        if not offer.cookies:
            return
        offers = self._held.setdefault(urls.listed_site(offer.cookies[0].domain), [])
        alike = [other for other in offers if other.names == offer.names]
        if not any({one.pair for one in other.cookies} == {one.pair for one in offer.cookies} for other in alike):
            offers[:] = [offer, *(other for other in offers if other not in alike[_MOST_OFFERS // 3 - 1 :])]
            del offers[_MOST_OFFERS:]
        if len(self._held) > MOST_SITES:
            self._held.popitem(last=False)

    def of_site(self, url: str, now: float) -> list[Cookie]:
        """All the cookies of the URL's registered domain."""
        cookies = self._sites and self._sites.get(urls.listed_site(urls.hostname(url)))
        return [cookie for cookie in cookies.values() if cookie.is_live(now)] if cookies else []

    def header(self, url: str, now: float) -> str:
        """The value of `Cookie` for a request."""
        if not (cookies := [cookie for cookie in self.of_site(url, now) if cookie.is_for(url)]):
            return ""
        return "; ".join(cookie.pair for cookie in sorted(cookies, key=lambda cookie: -len(cookie.path)))

    def receive(self, url: str, set_cookie: str, now: float) -> Cookie | None:
        """Gives the cookie, unless it is refused."""
        if (cookie := parse(set_cookie, url, now)) is None:
            return None
        site, key = urls.listed_site(cookie.domain), _key(cookie)
        cookies = self._sites.setdefault(site, {})
        if key in cookies and cookies[key].secure and not url.startswith("https:"):
            return None
        cookies[key] = cookie
        if not cookie.is_live(now):
            del cookies[key]
        if len(evictable := [key for key in cookies if key not in self._given]) > _MOST_FOR_A_SITE:
            del cookies[evictable[0]]
        self._sites.move_to_end(site)
        if len(self._sites) > self._most_sites:
            del self._sites[next(site for site, cookies in self._sites.items() if not self._given.keys() & cookies)]
        return cookie


def _key(cookie: Cookie) -> tuple[str, bool, str, str]:
    return cookie.domain, cookie.subdomains, cookie.path, cookie.name


def split_pair(pair: str) -> tuple[str, str]:
    """The name and the value. With no `=`, the name is empty."""
    name, equals, value = (part.strip(" \t") for part in pair.partition("="))
    return (name, value) if equals else ("", name)


def parse(set_cookie: str, url: str, now: float) -> Cookie | None:
    """The cookie that a response to `url` sets, or None if a browser would refuse it."""
    pair, *rest = set_cookie.split(";")
    name, value = split_pair(pair)
    if not 0 < len(name + value) <= _LONGEST or CONTROL.search(set_cookie):
        return None
    attributes = {key.strip().lower(): given.strip() for key, _, given in (part.partition("=") for part in rest)}
    hostname, secure = urls.hostname(url), "secure" in attributes
    domain = attributes.get("domain", "").lower().removeprefix(".")
    subdomains = bool(domain) and may_share(domain)
    path = attributes.get("path", "")
    path = path if path.startswith("/") else urls.path(url).rpartition("/")[0] or "/"
    expires = _expiry(attributes, now)
    cookie = Cookie(domain or hostname, subdomains, path, secure, name, value, "httponly" in attributes, expires)
    if not cookie.matches(hostname) or urls.listed_site(cookie.domain) != urls.listed_site(hostname):
        return None
    if secure and not url.startswith("https:"):
        return None
    if name.lower().startswith(("__secure-", "__host-")) and not secure:
        return None
    return None if name.lower().startswith("__host-") and (domain or attributes.get("path") != "/") else cookie


def may_share(domain: str) -> bool:
    """Whether the hosts under a domain can have cookies in common. Those under `co.uk` cannot."""
    return urls.ip_address(domain) is None and not urls.is_public_suffix(domain)


def _expiry(attributes: dict[str, str], now: float) -> float | None:
    if _SECONDS.fullmatch(seconds := attributes.get("max-age", "")):
        return now + int(seconds)
    if "expires" not in attributes:
        return None
    from http.cookiejar import http2time  # type: ignore[attr-defined]  # Here, since it is slow to import.

    try:
        return http2time(attributes["expires"])  # type: ignore[no-any-return]
    except (ValueError, OverflowError):
        return None
