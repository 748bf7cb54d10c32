"""The parsed view of a capture. Each part is computed when first asked for, and once."""

import codecs
import re
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from salticid.model.capture import Capture
from salticid.model.lazy import lazy
from salticid.model.settings import Settings
from salticid.model.visit import Visit
from salticid.web import (
    cache_headers,
    compression,
    embeds,
    encoding,
    link_headers,
    media,
    nesting,
    referrer_policy,
    robots,
    tree,
    urls,
)
from salticid.web.actions.links import LinkSigns
from salticid.web.link_extractor import Outline, refresh_target
from salticid.web.tree import Tree
from salticid.web.url_tags import without_tags

if TYPE_CHECKING:
    from salticid.extract.comparison import Piece
    from salticid.extract.document import Document

_LONGEST_SIGNPOST = 300  # Characters of text on a page that is only there to send its visitor on.
_NOSCRIPT = re.compile(rb"<noscript[^<>]*>((?:[^<]++|<(?!/noscript))*+)", re.IGNORECASE)


class Page:
    """What a policy sees. Reading a part raises `FetchError` if the response is damaged or past a limit."""

    def __init__(self, visit: Visit, capture: Capture, settings: Settings) -> None:
        self.visit = visit
        self.capture = capture
        self.settings = settings
        self.url = visit.url
        self.status = capture.status
        self.depth = visit.depth
        self.raw: Page | None = None  # The page as it came, if this one is what a browser made of it.
        self.unrendered: str | None = None  # Why it is as it came, though a browser was asked for.
        self.second_looks: list[Page | None] = []  # See `Policy.second_look`. None is a failure.
        # A policy may set these.
        self.score: float | None = None
        self.doubtful = False  # It brought nothing new, so its links are doubtful too.
        self.probes: list[str] = []

    clues: Mapping[str, Sequence[Any]] = MappingProxyType({})  # A policy may set these too: see `Visit.clues`.

    @lazy
    def body(self) -> bytes:
        codings = self.capture.header("content-encoding")
        if not codings:
            return self.capture.body
        return compression.decompress(self.capture.body, codings, self.settings.max_decompressed)

    @lazy
    def content_type(self) -> str:
        return media.sniff(self.capture.header("content-type"), self.body, self.url)

    @lazy
    def encoding(self) -> str:
        markup = self.content_type not in ("text/plain", media.MARKDOWN)
        return encoding.sniff(self.body, self.capture.header("content-type"), markup=markup, url=self.url)

    @lazy
    def source(self) -> str:
        """The body as text."""
        return encoding.decode(self.body, self.encoding)

    @lazy
    def markup(self) -> bytes | None:
        """The body in UTF-8, if it is HTML."""
        if not media.is_html(self.content_type):
            return None
        markup = encoding.utf8_html(self.body, self.encoding, self.content_type)
        if nesting.seems_deep(markup, self.settings.max_nesting):
            nesting.check(markup, self.settings.max_nesting)
        return markup.removeprefix(codecs.BOM_UTF8)

    @lazy
    def outline(self) -> Outline:
        return Outline(self.markup or b"", self.url, self.encoding if self.markup else "utf-8")

    @lazy
    def tree(self) -> Tree:
        """A selectolax tree, which is empty if the page is not HTML. The loop builds one for few pages."""
        return tree.parse(self.markup or b"", self.settings.max_nesting)

    @lazy
    def links(self) -> dict[str, str]:
        """The text of the link to each URL that the page points to."""
        found = self.outline.links() if self.markup is not None else self._links_of_document()
        if self.header_links:
            found |= {url: text for url, text in link_headers.pages(self.header_links).items() if url not in found}
        found.pop(self.url, None)
        return found

    def _links_of_document(self) -> dict[str, str]:
        if self.content_type != media.MARKDOWN and self.content_type not in media.DOCUMENTS:
            return {}
        from salticid.extract.documents import links

        if self.content_type == media.MARKDOWN:
            return links.of_markdown(self.source, self.url, self.settings.max_nesting)
        return links.of_file(self.body, self.content_type, self.url, self.settings.max_nesting)

    @lazy
    def header_links(self) -> list[tuple[str, dict[str, str]]]:
        """The target and the parameters of each link in the `Link` header."""
        values = self.capture.values("link")
        return list(link_headers.parse(values, self.url)) if values else []

    @lazy
    def inline_frames(self) -> list[Outline]:
        """The frames whose HTML is in the page itself, and those within them."""
        found: list[Outline] = []
        level = [self.outline]
        for _ in range(embeds.MOST_NESTING):
            held = [(html.encode(errors="replace"), one.base) for one in level for html in one.inline_frames()]
            if not held:
                break
            for markup, _base in held:
                nesting.check(markup, self.settings.max_nesting)
            found += (level := [Outline(markup, base) for markup, base in held])
        return found

    @lazy
    def link_signs(self) -> LinkSigns:
        return LinkSigns(self.outline, self.url)

    @lazy
    def visible_text(self) -> str:
        """All the text, navigation included, with NUL between its pieces."""
        return self.outline.visible_text()

    @lazy
    def text_length(self) -> int:
        """The length of the visible text, less its white space."""
        return sum(map(len, self.visible_text.replace("\0", " ").split()))

    @lazy
    def prose_length(self) -> int:
        """`text_length`, less the text of links and what only a browser without scripts would show."""
        fallbacks = (Outline(inner, self.url).visible_text() for inner in _NOSCRIPT.findall(self.markup or b""))
        return self.text_length - len("".join(" ".join([*self.links.values(), *fallbacks]).replace("\0", " ").split()))

    @lazy
    def is_interactive(self) -> bool:
        """Whether a click could change what it shows."""
        outline = self.outline
        return (
            outline.has_any("script", "details", "iframe")
            or b"onclick" in outline.lower
            or b"javascript:" in outline.lower
        )

    @lazy
    def has_password_field(self) -> bool:
        return self.tree.css_first('input[type="password" i]') is not None

    @lazy
    def directives(self) -> set[str]:
        """What the page tells robots, such as `noindex`."""
        token = robots.token_of(self.settings.user_agent)
        values = [*self.capture.values("x-robots-tag"), *self.outline.meta_values("robots")]
        values += self.outline.meta_values(token)
        found = robots.directives(values, token) if values else set()
        return found - {"noindex"} if self.visit.nesting and "indexifembedded" in found else found

    @lazy
    def referrer_policies(self) -> dict[str, str]:
        """That of each link that has its own, and under "" the page's."""
        of_page, of_links = self.capture.values("referrer-policy"), {}
        if not self.redirect:
            of_page = [*of_page, *self.outline.meta_values("referrer")]
            of_links = self.outline.referrer_policies(of_images=self.settings.assets or self.settings.check_links)
        return referrer_policy.declared(of_page, of_links) if of_page or of_links else {}

    @lazy
    def redirect(self) -> str | None:
        if self.status in (301, 302, 303, 307, 308) and (locations := self.capture.values("location")):
            return urls.from_header(locations[0], self.url)
        return None

    @property
    def signpost(self) -> str | None:
        """The target of a page that is only a meta refresh. That counts as a redirect."""
        reference = refresh_target(self.capture.header("refresh")) or self.outline.refresh
        if not reference or self.text_length >= _LONGEST_SIGNPOST or self.visit.hops >= self.settings.max_redirects:
            return None
        target = self.outline.resolve(reference)
        return target if target != self.url else None

    @lazy
    def document(self) -> "Document":
        """The main content. It costs several times as much as the rest, so the loop itself never asks."""
        from salticid.extract import extract
        from salticid.extract.documents import read

        language = self.capture.header("content-language") or None
        if self.markup is not None:
            return extract.from_html(self.markup, self.url, language)
        if self.content_type == media.MARKDOWN:
            return read.from_markdown(self.source, self.url, self.settings.max_nesting, language)
        if media.is_text(self.content_type):
            return extract.from_text(self.source, language)
        return read.from_file(self.body, self.content_type, self.url, self.settings.max_nesting, language)

    @lazy
    def markdown(self) -> str:
        return self.document.markdown

    @lazy
    def squeezed_text(self) -> str:
        """The title, the main text and the comments with no white space, in which to look for a piece."""
        return "".join(f"{self.title}{self.text}{self.document.other_text}".split())

    @lazy
    def pieces(self) -> list["Piece"]:
        """All its text, links and images, for comparing it with another page."""
        from salticid.extract import comparison

        def address(reference: str) -> str | None:
            url = None if reference.startswith("#") else self.outline.resolve(reference)
            return url and without_tags(url)

        return comparison.pieces_of(self.tree, address) if self.markup else comparison.pieces_of_text(self.text)

    @lazy
    def served_at(self) -> float:
        """By the server's own clock, if it says."""
        return cache_headers.parse_time(self.capture.header("date")) or self.capture.fetched_at

    @property
    def title(self) -> str:
        return self.outline.title or ""

    @property
    def text(self) -> str:
        return self.document.text
