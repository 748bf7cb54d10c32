"""From a reference as it was written to its new address."""

import base64
import re
from collections.abc import Callable
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from salticid.errors import FetchError
from salticid.web import urls

_ROOM = 32 << 20  # Characters of addresses. Under a long base, a small page could otherwise fill the memory.
_CONTACT = re.compile(r"(?:mailto|tel):", re.IGNORECASE)


class Use(Enum):
    LINK = auto()
    FRAME = auto()
    ASSET = auto()
    STYLE = auto()
    # A mask or a track. A browser takes these only from the page's own origin, and our pages have none.
    INLINE = auto()


class File(NamedTuple):
    content_type: str
    content: bytes


class Links:
    def __init__(
        self,
        resolve: Callable[[str], str | None],
        locate: Callable[[str, Use], str | None],
        load: Callable[[str], File | None] = lambda _: None,
    ) -> None:
        """`resolve` gives the URL of a reference, `locate` the new address of a URL, and `load` a small asset."""
        self.resolve, self._locate, self.load = resolve, locate, cache(load)
        self._room = _ROOM

    def at(self, url: str) -> "Links":
        """For the references in a part of another file."""
        return Links(urls.resolver(url), self._locate)

    def relink(self, reference: str, use: Use = Use.ASSET) -> str | None:
        """None drops the reference. Raises `FetchError` once the addresses have grown too large."""
        reference = reference.strip()
        if reference[:5].lower() == "data:":
            return None if use in (Use.LINK, Use.FRAME) else reference
        if use is Use.LINK and _CONTACT.match(reference):
            return reference
        url = self.resolve(reference) if reference else None
        if url is None:
            return None
        if reference.startswith("#") and not urls.route(url):
            return reference
        address = (self._inlined(url) if use is Use.INLINE else None) or self._locate(url, use)
        self._room -= max(len(url), len(address or ""))
        if self._room < 0:
            raise FetchError("too-large", f"its addresses come to more than {_ROOM:,} characters")
        if address is None or urls.route(url) or "#" in address:  # A redirect's fragment replaces the link's.
            return address
        _, mark, fragment = reference.partition("#")
        return address + mark + fragment

    def _inlined(self, url: str) -> str | None:
        file = self.load(url)
        if not file or len(file.content) > self._room // 4:
            return None
        kind = file.content_type if re.fullmatch(r"image/[\w.+-]+", file.content_type) else "text/vtt"
        return f"data:{kind};base64,{base64.b64encode(file.content).decode()}"
