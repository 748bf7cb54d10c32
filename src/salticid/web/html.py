"""What a crawler needs from an HTML page: where it points, what it tells robots, and its visible text."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from salticid.web import nesting, urls
from salticid.web.lazy import lazy

_LONGEST_ANCHOR = 300
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")
_ASSET_RELATIONS = {"stylesheet", "icon", "apple-touch-icon", "preload", "modulepreload", "manifest"}
_INVISIBLE = ["script", "style", "template", "svg", "iframe", "noembed", "noframes"]
_REFRESH = re.compile(r"""\s*([\d.]+)\s*[;,\s]\s*(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.+))""", re.I | re.DOTALL)
_SRCSET_URL = re.compile(r"[\s,]*+(\S++)(?:(?<=,)|[^,]*+)")
_CSS_URL = re.compile(
    r"""/\*.*?(?:\*/|\Z)|(?:url\(|@import)\s*+(?:"([^"\n]*+)"|'([^'\n]*+)')|url\(\s*+([^\s"'()]++)""",
    re.IGNORECASE | re.DOTALL,
)


class Html:
    def __init__(self, markup: str | bytes, url: str, encoding: str = "utf-8", max_nesting: int = 2000) -> None:
        """Bytes must be UTF-8. `encoding` is the one that the page came in, which the queries of its links keep."""
        markup = markup.encode(errors="replace") if isinstance(markup, str) else markup
        nesting.check(markup, max_nesting)
        self.tree = LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)
        self._anchors: list[LexborNode] = []
        self._others: dict[str | None, list[dict[str, str | None]]] = {}
        # One walk of the tree finds all that the loop needs.
        for node in self.tree.css('[href]:not([href^="#"]), meta, frame, iframe'):
            if (tag := node.tag) == "a":
                self._anchors.append(node)
            else:
                self._others.setdefault(tag, []).append(node.attributes)
        declared = next((base["href"] for base in self._all("base") if base.get("href") is not None), None)
        self.resolve = urls.resolver((declared and urls.resolve(declared, url, encoding)) or url, encoding)

    @property
    def link_count(self) -> int:
        return len(self._anchors)

    def _all(self, tag: str) -> list[dict[str, str | None]]:
        return self._others.get(tag, [])

    def links(self) -> dict[str, str]:
        """The pages that this one leads to, in order, each with the first text that a link gives it."""
        texts: dict[str, str] = {}
        for node in self._anchors:
            reference = (node.attrs.get("href") or "").partition("#")[0]
            if not texts.get(reference):
                texts[reference] = _anchor_text(node)
        for reference in self._other_references():
            texts.setdefault(reference, "")
        found: dict[str, str] = {}
        for reference, text in texts.items():
            if (url := self.resolve(reference)) and not found.get(url):
                found[url] = text
        return found

    def _other_references(self) -> Iterator[str]:
        for tag, attribute in (("area", "href"), ("frame", "src"), ("iframe", "src")):
            yield from filter(None, (element.get(attribute) for element in self._all(tag)))
        for link in self._all("link"):
            if (link.get("rel") in ("next", "prev") or "hreflang" in link) and (reference := link.get("href")):
                yield reference
        if self.refresh:
            yield self.refresh

    @lazy
    def refresh(self) -> str | None:
        metas = (meta for meta in self._all("meta") if (meta.get("http-equiv") or "").lower() == "refresh")
        return refresh_target(next(metas, {}).get("content") or "")

    def feeds(self) -> list[str]:
        references = (link.get("href") for link in self._all("link") if link.get("type") in _FEED_TYPES)
        return [url for reference in references if reference and (url := self.resolve(reference))]

    def assets(self) -> list[str]:
        """The images, styles, scripts and fonts that the page needs in order to look right."""
        references = [
            link.get("href") or ""
            for link in self._all("link")
            if _ASSET_RELATIONS.intersection((link.get("rel") or "").lower().split())
        ]
        for node in self.tree.css("img, script[src], picture source, input[type=image], video[poster], object"):
            found = node.attributes
            names = ("poster",) if node.tag == "video" else ("src", "data-src", "data")
            references += [found.get(name) or "" for name in names]
            for name in ("srcset", "data-srcset"):
                references += [url.rstrip(",") for url in _SRCSET_URL.findall(found.get(name) or "")]
        for node in self.tree.css("style, [style], [background]"):
            references += css_references(node.text() if node.tag == "style" else node.attrs.get("style") or "")
            references.append(node.attrs.get("background") or "")
        wanted = (reference for reference in references if reference.strip()[:1] not in "#")
        return list(dict.fromkeys(filter(None, map(self.resolve, wanted))))

    def robots_values(self, token: str) -> list[str]:
        metas = self._all("meta")
        return [meta.get("content") or "" for meta in metas if (meta.get("name") or "").lower() in ("robots", token)]

    def first_text(self, selector: str) -> str:
        node = self.tree.css_first(selector)
        return " ".join(node.text().split()) if node else ""

    @lazy
    def visible_text(self) -> str:
        """All the text of the body, with NUL between the text nodes. The parser lets no other NUL through."""
        body = self.tree.body
        if body is None:
            return ""
        if body.css_first(", ".join(_INVISIBLE)):
            body = body.clone()
            body.strip_tags(_INVISIBLE)
        return body.text(separator="\0")


def refresh_target(content: str) -> str | None:
    """The address in a `Refresh` header or its `<meta>` twin."""
    match = _REFRESH.match(content)
    return (match[2] or match[3] or match[4] or "").strip() if match else None


def css_references(css: str) -> list[str]:
    return [reference for groups in _CSS_URL.findall(css) if (reference := "".join(groups))]


def _anchor_text(node: LexborNode) -> str:
    text = " ".join(node.text()[: 4 * _LONGEST_ANCHOR].split())
    if not text:
        image = node.css_first("img[alt]")
        label = image.attrs.get("alt") if image else node.attrs.get("aria-label") or node.attrs.get("title")
        text = " ".join((label or "").split())
    return text[:_LONGEST_ANCHOR]
