"""Parses listings of URLs: sitemaps (XML, index or plain text) and feeds (RSS, RDF or Atom)."""

import html.entities
import re
from dataclasses import dataclass, field
from xml.parsers import expat

from salticid.errors import FetchError
from salticid.web import compression, encoding, urls

_ROOT = re.compile(
    rb"(?:\xef\xbb\xbf|\s++|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*+(?:\[.*?\])?\s*>)*+"
    rb"<(?:\w+:)?(?:urlset|sitemapindex|rss|feed|RDF(?=.*purl\.org/rss))[\s>]",
    re.DOTALL,
)
# What XML forbids but people write: a bare ampersand, an HTML entity, a control character.
_INVALID_XML = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)(?:\w+;)?|[\x00-\x08\x0b\x0c\x0e-\x1f]",
    re.DOTALL,
)
_ENTRIES = {"url", "sitemap", "item", "entry"}
_ROOTS = {"urlset", "sitemapindex", "rss", "feed", "RDF"}
_DATES = ("lastmod", "updated", "modified", "date", "pubDate", "published")  # The most telling first.
_MAX_DEPTH = 100


@dataclass(slots=True)
class SitemapEntry:
    url: str
    title: str = ""
    is_listing: bool = False  # Whether it is another sitemap, or the next page of a feed.
    modified: str = ""  # As it is written.
    in_feed: bool = False


def looks_like_listing(body: bytes) -> bool:
    return _ROOT.match(body[:4096]) is not None


def parse(body: bytes, url: str, limit: int, content_type: str = "") -> list[SitemapEntry]:
    """The entries of a listing at `url`. A damaged one gives those before the damage."""
    if body.startswith(compression.GZIP_MAGIC):
        body = compression.decompress(body, "gzip", limit)
    if len(body) > limit:
        raise FetchError("sitemap-too-large", f"more than {limit:,} bytes")
    text = encoding.decode(body, encoding.sniff(body, content_type)).lstrip()
    if text.startswith("<"):
        return _XmlListing(url).read(text)
    lines = (line.strip() for line in text.splitlines())
    entries = [SitemapEntry(found) for line in lines if line[:4].lower() == "http" and (found := urls.resolve(line))]
    if text and not entries:
        raise FetchError("bad-sitemap", "neither XML nor a list of URLs")
    return entries


@dataclass(slots=True)
class _Element:
    prefix: str
    name: str
    attributes: dict[str, str]
    base: str
    text: list[str] = field(default_factory=list)
    found: dict[str, str] = field(default_factory=dict)  # For an entry: its URL, title and dates.


class _XmlListing:
    """Reads an XML sitemap or feed. It ignores namespaces, which sitemaps often get wrong."""

    def __init__(self, url: str) -> None:
        self._open = [_Element("", "", {}, url)]
        self._entries: list[SitemapEntry] = []

    def read(self, text: str) -> list[SitemapEntry]:
        parser = expat.ParserCreate("utf-8")
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = lambda data: self._open[-1].text.append(data)
        try:
            parser.Parse(_INVALID_XML.sub(_repair, text).encode(), True)
        except expat.ExpatError as error:
            if not self._entries:
                raise FetchError("bad-sitemap", f"broken XML: {error}") from None
        return self._entries

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        prefix, _, name = tag.rpartition(":")
        if len(self._open) == 1 and name not in _ROOTS:
            raise FetchError("bad-sitemap", f"<{name[:40]}> starts neither a sitemap nor a feed")
        if len(self._open) > _MAX_DEPTH:
            raise FetchError("bad-sitemap", f"nested more than {_MAX_DEPTH} deep")
        base = self._open[-1].base
        if "xml:base" in attributes:
            base = urls.resolve(attributes["xml:base"], base) or base
        self._open.append(_Element(prefix, name, attributes, base))

    def _end(self, _tag: str) -> None:
        element = self._open.pop()
        parent = self._open[-1]
        text = "".join(element.text).strip()
        if parent.name in _ENTRIES:
            self._add_field(parent, element, text)
        elif element.name in _ENTRIES and parent.name != "image":
            bare = text if element.name == "sitemap" else ""
            if url := element.found.get("url") or element.found.get("guid") or urls.resolve(bare):
                modified = next(filter(None, map(element.found.get, _DATES)), "")
                kind = element.name == "sitemap", modified, element.name in ("item", "entry")
                self._entries.append(SitemapEntry(url, element.found.get("title", ""), *kind))
        elif element.attributes.get("rel") == "next" and (url := _address(element, "")):
            self._entries.append(SitemapEntry(url, is_listing=True))

    def _add_field(self, entry: _Element, child: _Element, text: str) -> None:
        if child.name == "link" and "hreflang" in child.attributes and entry.name == "url":
            if url := _address(child, ""):
                self._entries.append(SitemapEntry(url))
        elif child.name in _DATES:
            entry.found[child.name] = text
        elif child.prefix != entry.prefix:
            return  # An extension, such as `image:loc`.
        elif child.name == "title":
            entry.found["title"] = " ".join(text.split())
        elif child.name in ("loc", "link") and child.attributes.get("rel", "alternate") == "alternate":
            if url := _address(child, text):
                entry.found.setdefault("url", url)
        elif child.name == "guid" and child.attributes.get("isPermaLink") != "false":
            entry.found["guid"] = urls.resolve(text) or ""


def _address(element: _Element, text: str) -> str | None:
    reference = element.attributes.get("href") or text
    return urls.resolve(reference, element.base) if reference else None


def _repair(match: re.Match[str]) -> str:
    """Makes one mistake valid XML. A document's own entities are escaped too, which rules out entity bombs."""
    if match[0].startswith("<"):
        return match[0]
    if not match[0].startswith("&"):
        return ""
    return html.escape(html.entities.html5.get(match[0][1:], match[0]))
