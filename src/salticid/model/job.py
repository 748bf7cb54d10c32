"""All that a process needs in order to work on a crawl."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from salticid.model.access import COOKIES, LOGIN, Access, header_secret
from salticid.model.grants import permissions
from salticid.model.guide import Guide
from salticid.model.plugin import Plugin
from salticid.model.policy import Policy
from salticid.model.settings import Settings
from salticid.web import urls
from salticid.web.cookies import Cookie
from salticid.web.secret_headers import is_plain_request_header


@dataclass
class Job:
    folder: Path
    shards: int
    settings: Settings
    origins: frozenset[str]  # Of the seeds as given, before any redirect.
    access: Access = field(default_factory=Access)
    policies: Sequence[Policy] = ()  # The user's own.
    guessed: frozenset[str] = frozenset()  # Seeds that were typed with no scheme, and given https.
    guide: Guide = field(default_factory=Guide)
    plugins: Sequence[Plugin] = ()
    launched_at: float = 0.0
    takes_over: bool = False  # From a worker that was cut off, so when it last asked each host is unknown.
    sites: Mapping[str, str] = field(default_factory=dict)  # As in the manifest.
    is_simulated: bool = False  # Then work takes no time, and the folder need not outlive a crash.
    keeps_responses: bool = True  # A simulation that asks for nothing twice can do without.
    grants: Mapping[str, frozenset[str]] = field(default_factory=dict)  # See grants.py. By default, all the origins.
    lacking: Mapping[str, list[str]] = field(default_factory=dict)  # Credentials that an origin has to wait for.
    more_browsers: Callable[["Job", Any], Any] | None = None  # Makes, of this process's browser, one with more tabs.

    def is_seed_origin(self, origin: str) -> bool:
        """A seed's origin, or the same one upgraded to HTTPS."""
        return _has(self.origins, origin)

    # Permissions.

    def ignores_robots(self, url: str) -> bool:
        return self.settings.ignore_robots and _bare_host(url) in self._hosts_with["ignore_robots"]

    def permits(self, option: str, url: str) -> bool:
        """Whether an option of `grants.PERMISSIONS` is set, and holds for a URL."""
        hosts = self._hosts_with.get(option)
        return hosts is not None and (self.permits_everywhere(option) or _bare_host(url) in hosts)

    def permits_everywhere(self, option: str) -> bool:
        """Given for all the seeds, an option also holds for the hosts that they lead to."""
        return option in self._hosts_with and len(self._granted(option)) >= len(self.origins)

    def guide_for(self, url: str) -> Guide:
        return self.guide if self.permits("guide", url) else Guide()

    @cached_property
    def _hosts_with(self) -> dict[str, set[str]]:
        options = permissions(self.settings)
        return {option: {_bare_host(origin + "/") for origin in self._granted(option)} for option in options}

    def _granted(self, name: str) -> frozenset[str]:
        return self.grants.get(name, self.origins)

    # Credentials.

    def headers_for(self, origin: str) -> dict[str, str]:
        """The user's headers for an origin. Each goes only to those that it was given for."""
        given, by_origin = self.access.headers, self.access.headers_by_origin
        headers = {name: value for name, value in given.items() if _has(self._granted(header_secret(name)), origin)}
        return headers | by_origin.get(urls.without_tls(origin), {}) | by_origin.get(origin, {})

    def sends_cookies_to(self, origin: str) -> bool:
        """Whether an origin gets the user's cookies. A browser would also send them to other ports."""
        has_some = bool(self.cookies_for(origin + "/")) or origin in self.access.storage
        return _has(self._granted(COOKIES), origin) and has_some

    @property
    def local_storage(self) -> dict[str, dict[str, str]]:
        """What the browser starts with, by origin."""
        return {origin: items for origin, items in self.access.storage.items() if self.signs_in_at(origin + "/")}

    def logs_in_at(self, url: str) -> bool:
        """Whether a URL is fetched in the session that `--login` opens."""
        return self.access.account is not None and _bare_host(url) in self._login_hosts

    @cached_property
    def _login_hosts(self) -> set[str]:
        """A login is for one site, so that one worker holds its session."""
        login, homes = self.settings.login or "", [origin + "/" for origin in sorted(self._granted(LOGIN))]
        own = [home for home in homes if urls.site(home) == urls.site(login)]
        return {_bare_host(url) for url in (login, *(own or homes))}

    @cached_property
    def signs_in(self) -> bool:
        return self.access.has_credentials or self.guide_signs_in

    def signs_in_at(self, url: str) -> bool:
        if not self.signs_in:
            return False
        if self.logs_in_at(url):
            return True
        origin = urls.origin(url)
        if self.guide_signs_in and self.is_seed_origin(origin) and self.permits("guide", url):
            return True
        return self.sends_cookies_to(origin) or not all(map(is_plain_request_header, self.headers_for(origin)))

    @property
    def guide_signs_in(self) -> bool:
        """Whether the guide types something that may then be sent."""
        return bool(self.guide.values and (self.guide.allow or self.settings.allow_writes))

    def cookies_for(self, url: str) -> list[Cookie]:
        """Those of the user's that name the URL's host."""
        hostname = urls.hostname(url)
        cookies = self._cookies_by_site.get(urls.listed_site(hostname), ()) if self.access.cookies else ()
        return [cookie for cookie in cookies if cookie.matches(hostname)]

    @cached_property
    def _cookies_by_site(self) -> dict[str, list[Cookie]]:
        found: dict[str, list[Cookie]] = {}
        for cookie in self.access.cookies:
            found.setdefault(urls.listed_site(cookie.domain), []).append(cookie)
        return found


def _has(origins: frozenset[str], origin: str) -> bool:
    return origin in origins or urls.without_tls(origin) in origins


def _bare_host(url: str) -> str:
    return urls.host(url).removeprefix("www.")
