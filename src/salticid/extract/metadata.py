"""What a page declares about itself: in its title, <meta> elements, JSON-LD and microdata."""

import html
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import orjson

from salticid.extract import publication
from salticid.extract.dates import iso_date
from salticid.extract.document import Document
from salticid.extract.inline import Resolver, collapsed
from salticid.extract.nodes import (
    Tree,
    attribute,
    attributes_of,
)
from salticid.web.tree import relations

MAX_NAME_LENGTH = 100
MAX_JSON_DEPTH = 64  # Deeper values would overflow the stack of whatever pickles or exports them.
AUTHOR_NAMES = ("author", "article:author", "dc.creator", "dcterms.creator", "citation_author", "byl")
DATE_NAMES = (
    "article:published_time",
    "datepublished",
    "citation_publication_date",
    "citation_date",
    "dcterms.issued",
    "dc.date.issued",
    "dcterms.created",
    "dc.date",
    "pubdate",
    "date",
)
AUTHOR_SELECTORS = ("[itemprop~=author] [itemprop~=name]", "[itemprop~=author], a[rel~=author]", ".author, .byline")

_PUBLICATION = re.compile(r"publish(?!er)|pub\W?date|publication\W?date|[.:]date$")  # Each system has its own names.
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_JSON_WRAPPING = re.compile(r"(?://|/\*)?\s?(?:<!\[CDATA\[|\]\]>)(?:\s?\*/)?")
_BY = re.compile(r"^(?:written |posted )?by:? ", re.IGNORECASE)


class Metadata:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.meta = _meta_values(tree)
        scripts = (node for node in tree.find_all("script") if "ld+json" in attribute(node, "type").lower())
        self.json_ld = [item for node in scripts for item in _json_items(node.text)]
        self.things = list(_things(self.json_ld))  # The schema.org objects that describe the page.
        titles = (node for node in tree.find_all("title") if not node.closest("svg"))
        self.title = _first(node.text for node in titles) or self.meta.get("og:title")

    @property
    def titles(self) -> list[str]:
        """The page's title from each source that gives one. They may include the site's name."""
        return list(filter(None, (self.title, self.meta.get("og:title"), _first(self._strings("headline")))))

    @property
    def types(self) -> set[str]:
        """The schema.org types of the things that the page describes."""
        microdata = (attribute(node, "itemtype") for node in self._tree.select("[itemtype]"))
        return {name.rpartition("/")[2] for name in (*self._strings("@type"), *microdata, self.meta.get("og:type", ""))}

    @property
    def breadcrumbs(self) -> list[str]:
        """The names of the pages above this one, from the top, and perhaps its own."""
        trail = next((thing for thing in self.things if thing.get("@type") == "BreadcrumbList"), {})
        items = [item for item in listed(trail.get("itemListElement")) if isinstance(item, dict)]
        named = (item["item"] if "name" not in item and isinstance(item.get("item"), dict) else item for item in items)
        return [html.unescape(item["name"]) for item in named if isinstance(item.get("name"), str)]

    @property
    def languages(self) -> tuple[str | None, ...]:
        root = attributes_of(self._tree.root) if self._tree.root else {}
        return root.get("lang") or root.get("xml:lang"), self.meta.get("content-language")

    def canonical(self, resolve: Resolver) -> str | None:
        link = next((node for node in self._tree.find_all("link") if "canonical" in relations(node.attr("rel"))), None)
        url = resolve(attribute(link, "href")) if link and "href" in link.attrs else None
        return url if url and url.startswith("http") else None

    def document(self, resolve: Resolver) -> Document:
        """A document with the declared fields filled in."""
        return Document(
            title=self.title,
            author=next(filter(None, map(_name, self._authors())), None),
            date=next(filter(None, self._dates(resolve)), None),
            canonical=self.canonical(resolve),
            description=self.meta.get("description") or self.meta.get("og:description"),
            json_ld=self.json_ld,
            opengraph={name.removeprefix("og:"): value for name, value in self.meta.items() if name.startswith("og:")},
        )

    def _authors(self) -> Iterator[str]:
        names = {
            thing["@id"]: thing["name"]
            for thing in self.things
            if isinstance(thing.get("@id"), str) and "name" in thing
        }
        for thing in self.things:
            authors = (
                author.get("name") or names.get(str(author.get("@id"))) if isinstance(author, dict) else author
                for author in listed(thing.get("author"))
            )
            yield ", ".join(dict.fromkeys(html.unescape(name) for name in authors if isinstance(name, str)))
        yield from (self.meta.get(name, "") for name in AUTHOR_NAMES)
        yield from self._selected(AUTHOR_SELECTORS)

    def _dates(self, resolve: Resolver) -> Iterator[str | None]:
        """The surest first."""
        language = next(filter(None, self.languages), None)
        named = (value for name, value in self.meta.items() if _PUBLICATION.search(name))
        listed_names = (self.meta.get(name, "") for name in DATE_NAMES)
        for text in chain(self._strings("datePublished"), listed_names, self._strings("dateCreated"), named):
            yield iso_date(text, language) if text else None
        shown = publication.ShownDates(self._tree, self.titles, language)
        yield shown.declared()
        yield shown.byline()
        yield publication.in_address(self.canonical(resolve) or resolve("") or "")
        yield shown.marked()

    def _strings(self, key: str) -> Iterator[str]:
        return (
            html.unescape(value) for thing in self.things for value in listed(thing.get(key)) if isinstance(value, str)
        )

    def _selected(self, selectors: Iterable[str]) -> Iterator[str]:
        for selector in selectors:
            if node := self._tree.select_one(selector):
                yield node.attr("content") or node.attr("datetime") or node.text


def _first(texts: Iterable[str]) -> str | None:
    return next(filter(None, map(collapsed, texts)), None)


def _name(text: str) -> str | None:
    name = _BY.sub("", collapsed(text))
    return name if len(name) <= MAX_NAME_LENGTH and "://" not in name else None


def _meta_values(tree: Tree) -> dict[str, str]:
    values: dict[str, str] = {}
    for node in tree.find_all("meta"):
        if content := collapsed(attribute(node, "content")):
            for key in ("name", "property", "http-equiv"):
                if name := node.attr(key):
                    values.setdefault(name.strip().lower(), content)
    return values


def _json_items(source: str) -> list[Any]:
    """The items in one JSON-LD script; none if it is broken beyond the usual slips."""
    try:
        value = orjson.loads(source)
    except orjson.JSONDecodeError:
        try:  # Allows raw newlines in strings and a trailing semicolon, and replaces lone surrogates.
            value, _ = json.JSONDecoder(strict=False).raw_decode(_JSON_WRAPPING.sub("", source).strip())
            value = orjson.loads(_LONE_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))
        except (ValueError, RecursionError):
            return []
    return [item for item in listed(value) if isinstance(item, dict) and not _is_too_deep(item)]


def _is_too_deep(item: dict[str, Any]) -> bool:
    level: list[Any] = [item]
    for _ in range(MAX_JSON_DEPTH):
        inside = (value for parent in level for value in (parent.values() if isinstance(parent, dict) else parent))
        level = [value for value in inside if isinstance(value, dict | list)]
        if not level:
            return False
    return True


def _things(items: Iterable[Any]) -> Iterator[dict[str, Any]]:
    """The objects that describe the page itself, and not its reviews, comments or neighbours."""
    for item in items:
        if isinstance(item, dict):
            yield item
            yield from _things(listed(item.get("@graph")) + listed(item.get("mainEntity")))


def listed(value: Any) -> list[Any]:
    """A JSON-LD value as a list, since any property may have one value or several."""
    return value if isinstance(value, list) else [] if value is None else [value]
