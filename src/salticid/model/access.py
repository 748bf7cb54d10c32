"""What a crawl signs in with, and where this run may go. None of it is ever written down."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from salticid.web import urls
from salticid.web.cookies import Cookie

COOKIES, PROXY, LOGIN = "--cookies", "--proxy", "--auth for --login"


@dataclass(repr=False)
class Access:
    headers: dict[str, str] = field(default_factory=dict)  # For the seeds that they are given with.
    headers_by_origin: dict[str, dict[str, str]] = field(default_factory=dict)  # Such as the login in a seed.
    cookies: list[Cookie] = field(default_factory=list)
    proxy: str | None = None
    public_only: bool = False  # No private address may be asked, whatever the seeds and the settings say.
    storage: dict[str, dict[str, str]] = field(default_factory=dict)  # The browser's `localStorage`, by origin.
    account: tuple[str, str] | None = None  # A user name and a password. In a job, they are for the login form.

    @property
    def has_credentials(self) -> bool:
        return bool(self.headers or self.headers_by_origin or self.has_browser_state or self.account)

    @property
    def has_browser_state(self) -> bool:
        return bool(self.cookies or self.storage)

    def add_header(self, origin: str, name: str, value: str) -> None:
        self.headers_by_origin.setdefault(origin, {})[name] = value

    def for_sites_of(self, origins: Iterable[str]) -> "Access":
        """Without other sites' cookies, which a browser's file is full of, and which no worker needs."""
        sites = {urls.listed_site(urls.hostname(origin + "/")) for origin in origins} if self.has_browser_state else ()
        cookies = [cookie for cookie in self.cookies if urls.listed_site(cookie.domain) in sites]
        storage = {one: items for one, items in self.storage.items() if urls.listed_site(urls.host(one + "/")) in sites}
        return replace(self, cookies=cookies, storage=storage)

    def names(self) -> list[str]:
        """What was given, without its values: the folder asks for these again."""
        headers = set(self.headers).union(*self.headers_by_origin.values())
        others = {COOKIES: self.has_browser_state, PROXY: self.proxy, LOGIN: self.account}
        return sorted([*map(header_secret, headers), *filter(others.get, others)])


def header_secret(name: str) -> str:
    """What messages and the manifest call a header."""
    return f"the {name.title()} header"
