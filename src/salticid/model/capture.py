"""A request and its response, as they crossed the wire."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import IO, NamedTuple, Protocol

from salticid.errors import FetchError
from salticid.model.visit import Visit
from salticid.web import compression, media, urls
from salticid.web.cookies import Cookie, Jar

Headers = Sequence[tuple[bytes, bytes]]

_CACHE_BUSTER = re.compile(r"(?<==)(?:1\d{12}|0\.\d{8,})\b")


class Request(NamedTuple):
    """What a browser asks for, or the crawler in its place."""

    url: str
    method: str
    headers: Mapping[str, str]  # Named in lower case.
    body: bytes
    is_static: bool  # A script, a style, an image or a font.
    loading: bool  # It is part of loading the page, and not caused by a click or by time passing.
    page: str = ""  # The URL of the page that asks.
    jar: Jar | None = None  # In place of the crawl's. It is given every cookie that the response sets.
    recorded_as: str = ""  # In place of a URL that holds a password. Its response is then not archived.
    is_unhurried: bool = False  # It keeps the crawl delay, though it is static.

    @classmethod
    def for_page(cls, url: str, headers: Mapping[str, str] | None = None, jar: Jar | None = None) -> "Request":
        return cls(urls.without_route(url), "GET", headers or {}, b"", is_static=False, loading=False, jar=jar)

    @property
    def is_paced(self) -> bool:
        """Whether it waits for the crawl delay."""
        return self.is_unhurried or not (self.is_static or self.loading)

    @property
    def gist(self) -> str:
        """The same for requests that differ only by a number that is there to defeat caches."""
        return _CACHE_BUSTER.sub("", f"{self.method} {self.url} {self.body!r}")


class LargeBody(NamedTuple):
    """A recording that is too large to hold in memory."""

    size: int
    sha1: bytes
    file: IO[bytes] | None = None  # A temporary one, from its download until it is archived.


@dataclass(slots=True)
class Capture:
    url: str
    fetched_at: float
    status: int = 0  # 0 if no response came.
    status_line: bytes = b""
    headers: Headers = ()
    body: bytes = b""  # With chunking removed, and any content coding left on.
    request: bytes = b""  # As it may be stored: without what could be a secret.
    address: str | None = None
    latency: float = 0.0  # From the request to the response's headers.
    truncated: str | None = None  # As WARC names it: length, time, disconnect or unspecified.
    error: FetchError | None = None
    withheld: Headers = ()  # Secret headers of the response, which are never stored.
    cookies: Sequence[Cookie] = ()  # For a browser to open it with. These are never stored either.
    record_id: str = ""  # If it was read from the archive.
    large: LargeBody | None = None  # In place of `body`, which is then empty.
    method: str = "GET"
    _by_name: dict[str, list[str]] | None = field(default=None, repr=False, compare=False)

    @property
    def size(self) -> int:
        return self.large.size if self.large else len(self.body)

    def values(self, name: str) -> Sequence[str]:
        """The values of a header, named in lower case. They are Latin-1, so that every byte survives."""
        if self._by_name is None:
            self._by_name = {}
            for key, value in self.headers:
                self._by_name.setdefault(key.lower().decode("latin-1"), []).append(value.decode("latin-1"))
        return self._by_name.get(name, ())

    def header(self, name: str) -> str:
        return ", ".join(self.values(name))

    def with_header(self, name: str, value: str | None) -> "Capture":
        """A copy with this in place of any header of that name, or with none."""
        headers = [pair for pair in self.headers if pair[0].lower() != name.lower().encode()]
        headers += [] if value is None else [(name.encode(), value.encode("latin-1", "replace"))]
        return replace(self, headers=headers, _by_name=None)

    @property
    def is_partial(self) -> bool:
        """Whether it is a 206 whose range is not the whole file. A player asks for all of one as a range too."""
        whole = ["0", str(self.size - 1), str(self.size)]
        return self.status == 206 and re.findall(r"\d+", self.header("content-range")) != whole

    @property
    def lacks_body(self) -> bool:
        """Whether its headers promise a body and none came. That is all that shows of a HEAD without its request."""
        length = self.header("content-length")
        is_promised = length != "0" if length else media.is_html(media.essence(self.header("content-type")))
        return is_promised and self.status == 200 and not self.size and not self.truncated

    def shortfall(self, max_decompressed: int) -> str | None:
        """Why a success that arrived in good order is still only a part of what its URL holds."""
        if self.is_partial:
            return f"only a part was sent (HTTP 206, {self.header('content-range')[:100] or 'with no range'})"
        is_held = self.status // 100 == 2 and not self.large
        if is_held and compression.is_cut(self.body, self.header("content-encoding"), max_decompressed):
            return "the compressed body breaks off"
        return None


class Fetcher(Protocol):
    most_requests: int  # At once.

    async def fetch(self, visit: Visit, sent: Callable[[], None], request: Request | None = None) -> Capture:
        """Make one request, and call `sent` as it leaves. A failure is returned in the capture, not raised."""

    def cookies_at(self, url: str) -> list[Cookie]:
        """What a browser would hold when it opens a page."""

    def jar(self, url: str) -> Jar:
        """The one that the crawl uses there."""

    async def close(self) -> None: ...
