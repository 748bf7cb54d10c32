"""Parses listings of URLs: sitemaps (XML, index, plain text or llms.txt) and feeds (RSS, RDF or Atom)."""

import html.entities
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from salticid.errors import FetchError
from salticid.web import compression, encoding, llms_txt, media, urls

_ROOT = re.compile(
    rb"(?:\xef\xbb\xbf|\s++|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*+(?:\[.*?\])?\s*>)*+"
    rb"<(?:\w+:)?(?:urlset|sitemapindex|rss|feed|RDF(?=.*purl\.org/rss))[\s>]",
    re.DOTALL,
)
# Text, and the markup after it. A `<` that starts no markup is text, and CDATA that is left open ends with its entry.
_TOKEN = re.compile(
    r"""(?P<text>[^<]*+)(?:
        <(?P<end>/)?(?P<tag>[^\W\d][\w:.-]*+)(?P<attributes>[\s/](?:[^<>"']++|"[^<"]*+"|'[^<']*+'|["'])*+)?>
      | <!\[CDATA\[(?P<raw>.*?)(?:\]\]>|(?=</(?:item|entry|url|sitemap)>\s*<)|\Z)
      | <!--.*?(?:-->|\Z) | <[?!][^<>]*+> | (?P<sign><) | \Z
    )""",
    re.DOTALL | re.VERBOSE,
)
_ATTRIBUTE = re.compile(r"""([^\s=]++)(?:\s*+=\s*+(?:"([^"]*)"|'([^']*)'|(\S+)))?""")
_REFERENCE = re.compile(r"&(?:#\d{1,9}|#[xX][0-9a-fA-F]{1,8}|(\w+));")
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]+")
_HOLE = "\0" * 16  # What a failing disk leaves in a file.
_ENTRIES = {"url", "sitemap", "item", "entry"}
_ENTRY_OF = {"urlset": "url", "sitemapindex": "sitemap"}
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


def parse(
    body: bytes, url: str, limit: int, content_type: str = "", warn: Callable[[str], None] = lambda _: None
) -> list[SitemapEntry]:
    """The entries of a listing at `url`. If damage may have cost some, `warn` is told."""
    if body.startswith(compression.GZIP_MAGIC):
        if compression.is_cut(body, "gzip", limit):
            warn("its compression breaks off, so entries may be lost")
        body = compression.decompress(body, "gzip", limit)
    if len(body) > limit:
        raise FetchError("sitemap-too-large", f"more than {limit:,} bytes")
    text = encoding.decode(body, encoding.sniff(body, content_type)).lstrip()
    if llms_txt.is_named(url) and not media.is_html(media.sniff("", body)):
        return [SitemapEntry(one, name, llms_txt.is_named(one)) for one, name in llms_txt.links(text, url).items()]
    if text.startswith("<"):
        listing = _XmlListing(url)
        entries = listing.read(text)
        if listing.damage and not entries:
            raise FetchError("bad-sitemap", listing.damage)
        if listing.damage:
            warn(f"{listing.damage}, so entries may be lost; {len(entries):,} could be read")
        return entries
    lines = (line.strip() for line in text.splitlines())
    entries = [SitemapEntry(found) for line in lines if line[:4].lower() == "http" and (found := urls.resolve(line))]
    if text and not entries:
        raise FetchError("bad-sitemap", "neither XML nor a list of URLs")
    return entries


@dataclass(slots=True)
class _Element:
    tag: str
    prefix: str
    name: str
    attributes: dict[str, str]
    base: str
    text: list[str] = field(default_factory=list)
    found: dict[str, str] = field(default_factory=dict)  # For an entry: its URL, title and dates.


class _XmlListing:
    """Reads an XML sitemap or feed, and goes on after a mistake, where a parser of XML must stop.

    It ignores namespaces, which sitemaps often get wrong, and a document's own entities, which rules out bombs.
    """

    def __init__(self, url: str) -> None:
        self._open = [_Element("", "", "", {}, url)]
        self._entries: list[SitemapEntry] = []
        self._has_root = False
        self.damage = ""  # The last of the faults that can cost an entry.

    def read(self, source: str) -> list[SitemapEntry]:
        self.damage = "a part of it is blank" if _HOLE in source else ""
        for token in _TOKEN.finditer(_CONTROLS.sub("", source)):
            text, end, tag, attributes, raw, sign = token.groups("")
            self._open[-1].text.append(_unescaped(text) + raw + sign)
            if tag and not end:
                self._start(tag, attributes)
            if end or attributes.endswith("/"):
                self._end(tag)
        if len(self._open) > 1 or not self._has_root:
            if self._open[-1].name in _ENTRIES:  # Any deeper, and its address might be half of one.
                self._close()
            self.damage = "its XML breaks off"
        return self._entries

    def _start(self, tag: str, written: str) -> None:
        prefix, _, name = tag.rpartition(":")
        parent = self._open[-1]
        if not self._has_root and name not in _ROOTS:
            raise FetchError("bad-sitemap", f"<{name[:40]}> starts neither a sitemap nor a feed")
        self._has_root = True
        if name in _ENTRIES and parent.name != "image" and any(one.tag == tag for one in self._open):
            self.damage = f"a <{name}> is not closed"
            self._end(tag)
        elif name == "loc" and parent.name in _ENTRY_OF:
            self.damage = "an entry has no start"
            self._start(tag.removesuffix(name) + _ENTRY_OF[parent.name], "")
        elif name == "loc" and prefix == parent.prefix and "url" in parent.found and parent.name in _ENTRIES:
            self._start(parent.tag, "")  # The tags between two entries are missing.
        if len(self._open) > _MAX_DEPTH:
            self.damage = f"it is nested more than {_MAX_DEPTH} deep"
            self._close()
        pairs = _ATTRIBUTE.findall(written.removesuffix("/")) if written else ()
        attributes = {key: _unescaped("".join(values)) for key, *values in pairs}
        base = self._open[-1].base
        if "xml:base" in attributes:
            base = urls.resolve(attributes["xml:base"], base) or base
        self._open.append(_Element(tag, prefix, name, attributes, base))

    def _end(self, tag: str) -> None:
        if self._open[-1].tag != tag:
            if len(self._open) > 1:
                self.damage = f"a </{tag[:40]}> is out of place"
            if all(one.tag != tag for one in self._open):
                return
            while self._open[-1].tag != tag:  # What seemed to be inside an element that was left open is beside it.
                self._open[-2].found = self._open[-1].found | self._open[-2].found
                self._close()
        self._close()

    def _close(self) -> None:
        element = self._open.pop()
        parent = self._open[-1]
        text = "".join(element.text).strip()
        if element.name in _ENTRIES and parent.name != "image" and parent.name not in _ENTRIES:
            bare = text if element.name == "sitemap" else ""
            in_feed = element.name in ("item", "entry")
            if url := element.found.get("url") or element.found.get("guid") or urls.resolve(bare):
                modified = next(filter(None, map(element.found.get, _DATES)), "")
                kind = element.name == "sitemap", modified, in_feed
                self._entries.append(SitemapEntry(url, element.found.get("title", ""), *kind))
            elif parent.name in _ENTRY_OF:  # A feed's entry needs no link.
                self.damage = "an entry has no usable address"
        elif parent.name in _ENTRIES or element.attributes.get("rel") != "next":
            self._add_field(parent, element, text)
        elif url := _address(element, ""):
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


def _unescaped(text: str) -> str:
    """Unlike in HTML, a name needs its semicolon, so the `&copy=1` of a carelessly written URL stays."""

    def meaning(match: re.Match[str]) -> str:
        return html.entities.html5.get(f"{match[1]};", match[0]) if match[1] else html.unescape(match[0])

    return _REFERENCE.sub(meaning, text) if "&" in text else text
