"""What a crawl signs in with, and where this run may go. None of it is ever written down."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from salticid.web import urls
from salticid.web.cookies import Cookie

COOKIES, PROXY = "--cookies", "--proxy"


@dataclass(repr=False)
class Access:
    headers: dict[str, str] = field(default_factory=dict)  # For the seeds that they are given with.
    headers_by_origin: dict[str, dict[str, str]] = field(default_factory=dict)  # Such as the login in a seed.
    cookies: list[Cookie] = field(default_factory=list)
    proxy: str | None = None
    public_only: bool = False  # No private address may be asked, whatever the seeds and the settings say.

    @property
    def has_credentials(self) -> bool:
        return bool(self.headers or self.headers_by_origin or self.cookies)

    def add_header(self, origin: str, name: str, value: str) -> None:
        self.headers_by_origin.setdefault(origin, {})[name] = value

    def for_sites_of(self, origins: Iterable[str]) -> "Access":
        """Without other sites' cookies, which a browser's file is full of, and which no worker needs."""
        sites = {urls.listed_site(urls.hostname(origin + "/")) for origin in origins} if self.cookies else set()
        return replace(self, cookies=[cookie for cookie in self.cookies if urls.listed_site(cookie.domain) in sites])

    def names(self) -> list[str]:
        """What was given, without its values: the folder asks for these again."""
        headers = set(self.headers).union(*self.headers_by_origin.values())
        others = [name for name, value in {COOKIES: self.cookies, PROXY: self.proxy}.items() if value]
        return sorted([*map(header_secret, headers), *others])


def header_secret(name: str) -> str:
    """What messages and the manifest call a header."""
    return f"the {name.title()} header"
