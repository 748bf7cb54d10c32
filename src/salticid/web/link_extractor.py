"""Extracts a page's links, title and robots directives in one pass, without building a tree.

The crawl loop needs no more from most pages, and this is faster than a parser and linear whatever the nesting.
It follows the HTML standard's tokenizer for the tags that matter. Tests compare it with a full parser.
"""

import html
import html.entities
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from salticid.web import media, urls

Attributes = dict[str, str]

_LONGEST_TEXT = 300
_MOST_ANCHORS = 10
_WINDOW = 4096  # Bytes to look ahead for the end of a link or a title.
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")

_REST_OF_TAG = rb"""(?:[^>=]*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))*+[^>]*+"""
_RAW_TEXT = (b"script", b"style", b"title", b"textarea", b"template")  # Their content is not part of the page.
_RECORDED = b"|".join((b"area", b"base", b"link", b"meta", b"iframe", b"frame", *_RAW_TEXT))
# Matches up to the end of the next tag that matters. It runs on a lower-case copy, which is quicker than ignoring case.
_NEXT_TAG = re.compile(
    # Text and other tags are skipped whole, so that markup quoted in an attribute's value is never taken for a tag.
    rb'[^<]*+(?:<(?:/\w++>|(?:span|code|div|p|td|tr|li)(?: class="[^"]*+")?+>'  # The commonest first, for speed.
    rb'|a(?: class="[^"]*+")?+ href="#\w[^"]*+"%(rest)b'  # A link within the page.
    rb"|[/?][^>]*+|(?!(?:a|%(names)b)[\s/>])[a-z]%(rest)b|(?!!--)![^>]*+|(?![a-z!]))[^<]*+)*+"
    # Most links have only plain attributes before `href`, which is then captured here, without a plain fragment.
    rb'(?P<start><)(?:a(?=[\s/>])(?: (?!href)[a-z-]++="[^"]*+")*+'
    rb'(?: href="(?P<href>[^"#]*+(?:#[/!][^"]*+|#)?+)(?<!&#)[^"]*+")?+%(rest)b(?:>|\Z)'
    rb"|(?P<name>%(names)b)(?=[\s/>])%(rest)b|!--)" % {b"names": _RECORDED, b"rest": _REST_OF_TAG}
)
_ENDS = {name: re.compile(rb"</%b[\s/>]" % name) for name in _RAW_TEXT} | {b"": re.compile(rb"--!?>")}
_ATTRIBUTE = re.compile(r"""([^\s/][^\s/=]*+)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S*+)))?""", re.ASCII)
_PLAIN_FRAGMENT = re.compile(r"#(?![/!]).*", re.DOTALL)
_END_OF_LINK = re.compile(rb"</?[aA][\s/>]")
_NOT_TEXT = re.compile(
    rb"<(?:!--.*?(?:--(?=>)|\Z)|(?=[sStT])(%b|svg)(?=[\s>])(?![^>]{0,200}/>)(?:[^<]*+<(?!/\1))*+[^<]*+(?:<[^>]*+)?"
    rb"|[a-z]%b|[/!?][^>]*+)>?" % (b"|".join(_RAW_TEXT), _REST_OF_TAG),
    re.IGNORECASE | re.DOTALL,
)
_PAGE_RELATIONS = frozenset({"next", "prev", "previous"})
_MAY_LEAD_TO_A_PAGE = re.compile(rb"next|prev|hreflang")
_IMAGE = re.compile(rb"<img\s(%b)" % _REST_OF_TAG, re.IGNORECASE)
_INPUT_OR_META = re.compile(rb"<(?:input|meta)\s(%b)" % _REST_OF_TAG, re.IGNORECASE)
_FORM = re.compile(rb"<form\s(%b)" % _REST_OF_TAG, re.IGNORECASE)
_CHARACTER_REFERENCE = re.compile(r"&(?:#[xX]?[0-9a-fA-F]{1,8};?|([a-zA-Z0-9]{1,32}+)(;|(?!=)))")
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
        self.title: str | None = None
        self._markup = markup
        self.lower = markup.lower()
        self._anchors: dict[bytes, str] = {}  # For each reference, the first text that a link gives it.
        self._tags: list[tuple[bytes, int, int]] = []  # The reference of each anchor, and where its tag is.
        self._other_tags: dict[bytes, list[tuple[int, int]]] = {}  # By tag name, the spans of their attributes.
        self._scan()
        base = next((found["href"] for found in self._elements(b"base", b"href") if "href" in found), None)
        self.resolve = urls.resolver((base and urls.resolve(base, url, encoding)) or url, encoding)
        refreshes = (
            meta for meta in self._elements(b"meta", b"refresh") if meta.get("http-equiv", "").lower() == "refresh"
        )
        self.refresh = refresh_target(next(refreshes, {}).get("content", ""))

    def _scan(self) -> None:
        markup, lower, anchors, position = self._markup, self.lower, self._anchors, 0
        while match := _NEXT_TAG.match(lower, position):
            start, position = match.start("start"), match.end()
            if match.lastgroup == "href":
                reference = markup[slice(*match.span("href"))]
            elif lower[start + 1] == ord("a") and match.lastgroup == "start":
                if lower.find(b"href", start, position) < 0:
                    continue
                href = _attributes(markup[start + 2 : position - 1]).get("href", "")
                reference = html.escape(_PLAIN_FRAGMENT.sub("#", href), quote=False).encode()
            else:
                if (name := match["name"] or b"") in _ENDS:
                    position = self._skip_content(name, position)
                else:
                    self._other_tags.setdefault(name, []).append((match.end("name"), position))
                continue
            self._tags.append((reference, start + 2, position))
            if not anchors.get(reference):
                anchors[reference] = self._link_text(start + 2, position)

    def _skip_content(self, name: bytes, start: int) -> int:
        """Where an element such as a script ends, or with no `name` a comment. Also notes the page's title."""
        if self.lower[start - 1] == ord("/"):  # In SVG, such an element may close itself.
            return start
        end = _ENDS[name].search(self.lower, start - 2)  # `<!-->` is a whole comment.
        if name == b"title" and self.title is None:
            self.title = _plain(self._markup[start + 1 : end.start() if end else None][:_WINDOW])
        return end.end() if end else len(self.lower)

    def _inner(self, start: int) -> bytes:
        end = _END_OF_LINK.search(self._markup, start, start + _WINDOW)
        return self._markup[start : end.start() if end else start + _WINDOW]

    def _link_text(self, attributes_start: int, start: int) -> str:
        inner = self._inner(start)
        if text := _text_of(inner):
            return text
        own = _attributes(self._markup[attributes_start : start - 1])
        labels = [_attributes(image).get("alt") for image in _IMAGE.findall(inner)]
        label = next(filter(None, [*labels, own.get("aria-label"), own.get("title")]), "")
        return " ".join(label.split())[:_LONGEST_TEXT]

    def visible_text(self) -> str:
        """The text of the body, with NUL wherever there is markup."""
        return html.unescape(_NOT_TEXT.sub(b"\0", self._markup).decode(errors="replace"))

    def images(self) -> list[str]:
        return [
            found.get("data-src") or found.get("src", "") for found in map(_attributes, _IMAGE.findall(self._markup))
        ]

    def _elements(self, tag: bytes, keyword: bytes) -> list[Attributes]:
        """The attributes of the elements named `tag`. For speed, only of those whose markup contains `keyword`."""
        spans = self._other_tags.get(tag)
        if not spans or self.lower.find(keyword, spans[0][0], spans[-1][1]) < 0:
            return []
        return [_attributes(self._markup[start:end]) for start, end in spans if keyword in self.lower[start:end]]

    def links(self) -> dict[str, str]:
        """The pages that this one leads to, in order, each with the first text that a link gives it."""
        found: dict[str, str] = {}
        for url, text in zip(self._targets.values(), self._anchors.values(), strict=True):
            if url and not found.get(url):
                found[url] = text
        for url in filter(None, map(self.resolve, filter(None, self._other_references()))):
            found.setdefault(url, "")
        return found

    @cached_property
    def _targets(self) -> dict[bytes, str | None]:
        """Where each reference leads."""
        targets = {}
        for raw in self._anchors:
            text = raw.decode(errors="replace")
            targets[raw] = self.resolve(_unescape(text) if "&" in text else text) if raw.strip(b"#") else None
        return targets

    @cached_property
    def _tags_by_url(self) -> dict[str | None, list[tuple[int, int]]]:
        found: dict[str | None, list[tuple[int, int]]] = {}
        for reference, start, end in self._tags:
            found.setdefault(self._targets[reference], []).append((start, end))
        return found

    def tags_match(self, url: str, pattern: re.Pattern[bytes]) -> bool:
        """Whether one of the first few anchors to a URL has a pattern in its start tag, in lower case."""
        return any(pattern.search(self.lower, *span) for span in self._tags_by_url.get(url, [])[:_MOST_ANCHORS])

    def anchors(self, url: str) -> list[Anchor]:
        """The first few `<a>` elements that link to a URL."""
        return [
            Anchor(
                _attributes(self._markup[start : end - 1]),
                self._link_text(start, end),
                self._inner(end).decode(errors="replace"),
            )
            for start, end in self._tags_by_url.get(url, [])[:_MOST_ANCHORS]
        ]

    def hidden_values(self) -> list[tuple[str, str]]:
        """The name and value of each hidden field, and of each `<meta>` that is named as a token."""
        return [
            (tag.get("name", ""), tag.get("value") or tag.get("content", ""))
            for tag in map(_attributes, _INPUT_OR_META.findall(self._markup))
            if tag.get("type", "").lower() == "hidden" or tag.get("name", "").lower().endswith("token")
        ]

    def form_actions(self) -> list[str]:
        return [form.get("action", "") for form in map(_attributes, _FORM.findall(self._markup))]

    def _other_references(self) -> Iterator[str | None]:
        for tag, attribute in ((b"area", "href"), (b"frame", "src"), (b"iframe", "src")):
            if tag in self._other_tags:
                yield from (element.get(attribute) for element in self._elements(tag, b""))
        for start, end in self._other_tags.get(b"link", ()):
            if _MAY_LEAD_TO_A_PAGE.search(self.lower, start, end):
                link = _attributes(self._markup[start:end])
                if "hreflang" in link or _PAGE_RELATIONS.intersection(link.get("rel", "").lower().split()):
                    yield link.get("href")
        yield self.refresh

    def feeds(self) -> list[str]:
        links = self._elements(b"link", b"+xml")
        references = (link.get("href") for link in links if media.essence(link.get("type", "")) in _FEED_TYPES)
        return [url for reference in references if reference and (url := self.resolve(reference))]

    def robots_values(self, token: str) -> list[str]:
        metas = self._elements(b"meta", b"no")  # As in noindex, nofollow and none.
        return [meta.get("content", "") for meta in metas if meta.get("name", "").lower() in ("robots", token)]


def refresh_target(content: str) -> str | None:
    """The address in a `Refresh` header or its `<meta>` twin."""
    match = _REFRESH.match(content)
    return (match[2] or match[3] or match[4] or "").strip() if match else None


def _attributes(raw: bytes) -> Attributes:
    text = raw.decode(errors="replace")
    # Reversed, since of two with one name the first counts.
    found = {
        name.lower(): double or single or bare for name, double, single, bare in reversed(_ATTRIBUTE.findall(text))
    }
    return {name: _unescape(value) for name, value in found.items()} if "&" in text else found


def _unescape(value: str) -> str:
    """Unlike in text, `&copy=1` and `&copyright` in a value are left alone."""

    def replace(match: re.Match[str]) -> str:
        return html.entities.html5.get(match[1] + match[2], match[0]) if match[1] else html.unescape(match[0])

    return _CHARACTER_REFERENCE.sub(replace, value)


@lru_cache(maxsize=2048)
def _text_of(markup: bytes) -> str:
    return _plain(_NOT_TEXT.sub(b"", markup) if b"<" in markup else markup)


def _plain(raw: bytes) -> str:
    text = raw.decode(errors="replace")
    return " ".join((html.unescape(text) if "&" in text else text).split())[:_LONGEST_TEXT]
