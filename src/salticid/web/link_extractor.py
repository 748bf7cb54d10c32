"""Extracts what the crawl loop needs from a page: its links, title and robots directives."""

import re
from collections import defaultdict
from functools import cached_property, lru_cache
from typing import NamedTuple

import turbohtml
from turbohtml import Element

from salticid.web import embeds, forms, link_headers, media, urls

Attributes = dict[str, str]

_LONGEST_TEXT = 300
_LONGEST_INNER = 4096
_MOST_ANCHORS = 10
_NOT_TEXT = ("script", "style", "title", "iframe", "noembed", "noframes", "desc")  # The last is SVG's.
_TO_OTHER_PAGES = 'a[href]:not([href^="#"]), a[href^="#/"], a[href^="#!"]'
_TAGS: tuple[str, ...] = (
    "area",
    "base",
    "details",
    "form",
    "input",
    "link",
    "meta",
    "template",
    "textarea",
    *_NOT_TEXT,
)
_TAGS += tuple(embeds.ADDRESS_ATTRIBUTES)
_SENDING_REFERRERS = ("link", "script", "iframe", "area", "a")
_META_REFRESH = "http-equiv", "refresh"
_REFRESH = re.compile(r"""\s*([\d.]+)\s*[;,\s]\s*(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.+))""", re.I | re.DOTALL)


class Anchor(NamedTuple):
    """An `<a>` element."""

    attributes: Attributes
    text: str
    inner: str  # Its content, as markup.


class Outline:
    """The links and other tags of one page. A "reference" is an `href` as written, before it is resolved."""

    def __init__(self, markup: bytes, url: str, encoding: str = "utf-8") -> None:
        """`markup` is UTF-8. `encoding` is the one that the page came in, which the queries of its links keep."""
        self._markup, self._url, self._encoding = markup, url, encoding
        self._tree = turbohtml.parse(markup, encoding="utf-8", positions=False, allow_declarative_shadow_roots=False)
        self._tags = self._by_tag()
        self._tag_names = set(self._tags)
        if templates := self._tags.get("template"):  # Their content is inert.
            for template in templates:
                template.extract()
            self._tags = self._by_tag()
        self._tags["a"] = self._tree.select(_TO_OTHER_PAGES)
        # A parser takes their content for text. It may have the only links or, after `<iframe/>`, the rest of the page.
        for fallback in self._tags["noframes"] + self._tags["iframe"]:
            self._tags["a"] += turbohtml.parse_fragment(fallback.text).select(_TO_OTHER_PAGES)
        self.title = next((_collapsed(title.text) for title in self._tags["title"] if not title.closest("svg")), None)
        for area in self._tags["textarea"]:  # It stays, since its form has it.
            area.clear()
        for tag in _NOT_TEXT:
            for element in self._tags.get(tag, ()):
                element.extract()
        base = next((href for element in self._tags["base"] if (href := element.attr("href")) is not None), None)
        self.base = (base and urls.resolve(base, url, encoding)) or url
        self.resolve = urls.resolver(self.base, encoding)
        self._metas = self._meta_contents()
        self._named = self._references_by_role()
        self.refresh = refresh_target(self._metas[_META_REFRESH][0]) if _META_REFRESH in self._metas else None

    def _by_tag(self) -> dict[str, list[Element]]:
        found = defaultdict(list)
        for element in self._tree.iter_elements(_TAGS):
            found[element.tag].append(element)
        return found

    def _meta_contents(self) -> dict[tuple[str, str], list[str]]:
        """The contents of the `<meta>` elements, by the attribute that names them and its value."""
        found: dict[tuple[str, str], list[str]] = {}
        for meta in self._tags["meta"]:
            for attribute in ("name", "http-equiv"):
                if key := meta.attr(attribute):
                    found.setdefault((attribute, key.lower()), []).append(meta.attr("content") or "")
        return found

    def _references_by_role(self) -> dict[str, list[str]]:
        """Those of the `<link>` elements."""
        found: dict[str, list[str]] = {}
        for link in self._tags["link"]:
            if reference := link.attr("href"):
                roles = _roles(link.attr("rel"), link.attr("type"), link.attr("hreflang"))
                for role in (*roles, "index") if reference.endswith("llms.txt") else roles:
                    found.setdefault(role, []).append(reference)
        return found

    def has_any(self, *tags: str) -> bool:
        """Whether the page has one of these elements, if only in a template. They must be among `_TAGS`."""
        return not self._tag_names.isdisjoint(tags)

    @cached_property
    def lower(self) -> bytes:
        """The markup in lower case."""
        return self._markup.lower()

    def links(self) -> dict[str, str]:
        """The pages that this one leads to, in order, each with the first text that a link gives it."""
        return self._links.copy()

    @cached_property
    def _links(self) -> dict[str, str]:
        found = {}
        for url, anchors in self._anchors.items():
            for anchor in anchors:
                if text := _link_text(anchor):
                    break
            found[url] = text
        for reference in self._other_references():
            if reference and (other := self.resolve(reference)):
                found.setdefault(other, "")
        return found

    @cached_property
    def _anchors(self) -> dict[str, list[Element]]:
        """The `<a>` elements that link to each URL."""
        by_reference: dict[str, list[Element]] = {}
        for anchor in self._tags["a"]:
            reference = anchor.attr("href") or ""
            # Links to many parts of one page are resolved once. A route in an application is a page of its own.
            if (end := reference.find("#") + 1) and reference[end : end + 1] not in ("/", "!"):
                reference = reference[:end]
            if reference in by_reference:
                by_reference[reference].append(anchor)
            else:
                by_reference[reference] = [anchor]
        by_url: dict[str, list[Element]] = {}
        resolve = self.resolve
        for reference, anchors in by_reference.items():
            if reference and (url := resolve(reference)):
                if url in by_url:
                    by_url[url] += anchors
                else:
                    by_url[url] = anchors
        return by_url

    def _other_references(self) -> list[str | None]:
        found = [area.attr("href") for area in self._tags["area"]]
        found += [reference for frame in self._frames for reference in embeds.references(*frame)]
        return [*found, *self._named.get("navigation", ()), self.refresh]

    @cached_property
    def _frames(self) -> list[tuple[str, Attributes]]:
        """The tag and the attributes of each element that embeds something."""
        return [(tag, _attributes(one)) for tag in embeds.ADDRESS_ATTRIBUTES for one in self._tags.get(tag, ())]

    def embedded(self) -> dict[str, str]:
        """The documents that the page shows as a part of itself, each with the title that it gives them."""
        if not self._frames:
            return {}
        site = urls.site(self._url)
        return {
            url: _collapsed(attributes.get("title", ""))
            for tag, attributes in self._frames
            for url in embeds.documents(tag, attributes, self.resolve, site)
        }

    def inline_frames(self) -> list[str]:
        """The HTML of each frame that has no URL."""
        return [markup for _, attributes in self._frames if (markup := embeds.inline_markup(attributes))]

    def choice_forms(self) -> list[forms.Form]:
        """The GET forms in which nothing is typed."""
        if not any(map(forms.may_be_chosen, self._tags["form"])):
            return []
        return list(forms.read(self._tree.iter_elements(forms.TAGS), self._url, self.resolve, self._encoding))

    def search_forms(self, queries: list[str]) -> list[forms.Form]:
        """The GET forms with a search box. Each query is a choice for it."""
        return list(forms.read(self._tree.iter_elements(forms.TAGS), self._url, self.resolve, self._encoding, queries))

    def tags_match(self, url: str, pattern: re.Pattern[bytes]) -> bool:
        """Whether one of the first few anchors to a URL has a pattern in its start tag, in lower case."""
        for anchor in self._anchors.get(url, ())[:_MOST_ANCHORS]:
            if pattern.search(anchor.html.removesuffix(f"{anchor.inner_html}</a>").lower().encode(), 2):
                return True
        return False

    def anchors(self, url: str) -> list[Anchor]:
        """The first few `<a>` elements that link to a URL."""
        return [
            Anchor(_attributes(anchor), _link_text(anchor), anchor.inner_html[:_LONGEST_INNER])
            for anchor in self._anchors.get(url, [])[:_MOST_ANCHORS]
        ]

    def visible_text(self) -> str:
        """The text of the page, with NUL between its pieces."""
        return "\0".join(self._tree.strings)

    def distinct_texts(self) -> set[str]:
        """The pieces of the visible text."""
        return set(self._tree.strings)

    def images(self) -> list[str]:
        return [image.attr("data-src") or image.attr("src") or "" for image in self._tree.select("img")]

    def hidden_values(self) -> list[tuple[str, str]]:
        """The name and value of each hidden field, and of each `<meta>` that is named as a token."""
        return [
            (tag.attr("name") or "", tag.attr("value") or tag.attr("content") or "")
            for tag in self._tree.select("input, meta")
            if _lower(tag, "type") == "hidden" or _lower(tag, "name").endswith("token")
        ]

    def form_actions(self) -> list[str]:
        return [form.attr("action") or "" for form in self._tree.select("form")]

    def feeds(self) -> list[str]:
        return self._targets("feed")

    def twins(self) -> list[str]:
        """The Markdown that the page names as another form of itself."""
        return self._targets("twin")

    def canonical(self) -> str | None:
        return next(iter(self._targets("canonical")), None)

    def indexes(self) -> list[str]:
        """The llms.txt that the page names."""
        return self._targets("index")

    def _targets(self, role: str) -> list[str]:
        return list(filter(None, map(self.resolve, self._named[role]))) if role in self._named else []

    def meta_values(self, name: str) -> list[str]:
        """The content of each `<meta>` of a name, which is given in lower case."""
        return self._metas.get(("name", name), [])

    def referrer_policies(self, of_images: bool) -> dict[str, str]:
        """The policy of each link or resource that has its own, as written."""
        elements = [one for tag in _SENDING_REFERRERS if tag in self._tags for one in self._tags[tag]]
        elements += self._tree.select("img[referrerpolicy]") if of_images else ()
        found = {}
        for element in elements:
            is_hidden = (rel := element.attr("rel")) and "noreferrer" in rel.lower().split()
            policy = "no-referrer" if is_hidden else element.attr("referrerpolicy")
            if policy and (url := self.resolve(element.attr("href") or element.attr("src") or "")):
                found[url] = policy
        return found


def refresh_target(content: str) -> str | None:
    """The address in a `Refresh` header or its `<meta>` twin."""
    match = _REFRESH.match(content)
    return (match[2] or match[3] or match[4] or "").strip() if match else None


@lru_cache(maxsize=256)  # A site's pages have the same few.
def _roles(relations: str | None, media_type: str | None, language: str | None) -> tuple[str, ...]:
    """What a `<link>` with this `rel`, `type` and `hreflang` is to a crawl."""
    tests = {
        "navigation": link_headers.is_navigation(relations, language),
        "feed": link_headers.is_feed(media_type),
        "twin": media.essence(media_type or "") == media.MARKDOWN,
        "canonical": (relations or "").lower() == "canonical",
    }
    return tuple(role for role, holds in tests.items() if holds)


def _link_text(anchor: Element) -> str:
    if words := anchor.text.split():
        return " ".join(words)[:_LONGEST_TEXT]
    labels = [*(image.attr("alt") for image in anchor.select("img")), anchor.attr("aria-label"), anchor.attr("title")]
    return _collapsed(next(filter(None, labels), ""))


def _attributes(element: Element) -> Attributes:
    return {name: element.attr(name) or "" for name in element.attrs}


def _lower(element: Element, attribute: str) -> str:
    return (element.attr(attribute) or "").lower()


def _collapsed(text: str) -> str:
    return " ".join(text.split())[:_LONGEST_TEXT]
