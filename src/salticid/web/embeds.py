"""What a page embeds: the documents in its frames and objects, as opposed to players and invisible trackers."""

import base64
import re
from collections.abc import Callable, Iterator, Mapping
from urllib.parse import parse_qsl, unquote_to_bytes

from salticid.web import encoding, media, urls

Attributes = Mapping[str, str | None]

ADDRESS_ATTRIBUTES = {"iframe": "src", "frame": "src", "embed": "src", "object": "data", "amp-iframe": "src"}
MOST_NESTING = 5  # Frames within frames.

_LAZY_SOURCE = re.compile(r"data-(?:[\w-]*-)?(?:src|url|original|lazy|lazyload)(?:-[\w-]*)?")
_PATH = re.compile(r"\s*+[^\s/.?]*+[/.?]\S")  # Other lazy attributes hold flags and captions.
_NO_ADDRESS = re.compile(r"\s*(?:$|#|[{\[]|(?:about|data|javascript):)")
_HIDING_STYLE = re.compile(r"(?<![\w-])(?:width|height)\s*:\s*[01](?:px)?\s*(?:;|$)", re.IGNORECASE)
_PLAYER_PERMISSION = re.compile(r"encrypted-media|picture-in-picture")


def references(tag: str, attributes: Attributes) -> list[str]:
    """The addresses that an element loads, as written. Lazy loading and consent banners keep the real one aside."""
    kind = attributes.get("type") or ""
    if media.is_media_type(kind) or "flash" in kind:
        return []
    lazy = [value for name, value in attributes.items() if _LAZY_SOURCE.fullmatch(name) and _PATH.match(value or "")]
    written = [*lazy, attributes.get("data-src"), attributes.get(ADDRESS_ATTRIBUTES[tag])]
    return [reference for reference in written if reference and not _NO_ADDRESS.match(reference)]


def documents(tag: str, attributes: Attributes, resolve: Callable[[str], str | None], site: str) -> Iterator[str]:
    """The URLs whose text an element shows on a page of `site`."""
    for url in filter(None, map(resolve, references(tag, attributes))):
        if media.has_media_extension(path := urls.path(url)) or path.endswith(".swf"):
            continue
        if urls.site(url) == site or media.has_document_extension(path) or not _is_player_or_tracker(attributes):
            yield url
        yield from _viewed(url)


def _is_player_or_tracker(attributes: Attributes) -> bool:
    is_unseen = {attributes.get("width"), attributes.get("height")} & {"0", "1"}
    style, permissions = attributes.get("style") or "", attributes.get("allow") or ""
    return bool(is_unseen or _HIDING_STYLE.search(style) or _PLAYER_PERMISSION.search(permissions))


def _viewed(viewer: str) -> Iterator[str]:
    """The file that a viewer's script would draw, as in `viewer.html?file=/report.pdf`."""
    for _, value in parse_qsl(urls.target(viewer).partition("?")[2]):
        if "/" in value and (url := urls.resolve(value, viewer)) and media.has_document_extension(urls.path(url)):
            yield url


def inline_markup(attributes: Attributes) -> str | None:
    """The HTML that a frame holds itself, in `srcdoc` or a `data:` URL."""
    if markup := attributes.get("srcdoc"):
        return markup
    kind, _, content = (attributes.get("src") or attributes.get("data") or "").partition(",")
    if not kind.startswith("data:text/html"):
        return None
    data = unquote_to_bytes(content)
    try:
        data = base64.b64decode(data + b"==") if kind.endswith(";base64") else data
    except ValueError:
        return None
    return encoding.decode(data, encoding.sniff(data, kind.removeprefix("data:")))
