"""The parsed view of a capture. Each part is computed when first asked for, and once."""

from functools import cached_property
from typing import TYPE_CHECKING

from salticid.errors import Refused
from salticid.model.capture import Capture
from salticid.model.settings import Settings
from salticid.model.visit import Visit
from salticid.web import compression, encoding, media, robots, urls
from salticid.web.html import Html

if TYPE_CHECKING:
    from salticid.content.document import Document


class Page:
    """What a policy sees. Reading a part raises `Refused` if the response is damaged or past a limit."""

    def __init__(self, visit: Visit, capture: Capture, settings: Settings) -> None:
        self.visit = visit
        self.capture = capture
        self.settings = settings
        self.url = visit.url
        self.status = capture.status
        self.depth = visit.depth
        # A policy may set these.
        self.score: float | None = None
        self.doubtful = False  # It brought nothing new, so its links are doubtful too.
        self.probes: list[str] = []

    @cached_property
    def body(self) -> bytes:
        codings = self.capture.header("content-encoding")
        if not codings:
            return self.capture.body
        return compression.decompress(self.capture.body, codings, self.settings.max_decompressed)

    @cached_property
    def content_type(self) -> str:
        return media.sniff(self.capture.header("content-type"), self.body)

    @cached_property
    def source(self) -> tuple[str, str]:
        """The body as text, and the encoding that it was in."""
        tld = urls.hostname(self.url).rpartition(".")[2]
        markup = self.content_type != "text/plain"
        return encoding.decode(self.body, self.capture.header("content-type"), markup=markup, tld=tld)

    @cached_property
    def html(self) -> Html | None:
        if not media.is_html(self.content_type):
            return None
        text, name = self.source
        return Html(text, self.url, name, self.settings.max_nesting)

    @cached_property
    def links(self) -> dict[str, str]:
        """The text of the link to each URL that the page points to."""
        found = self.html.links() if self.html else {}
        found.pop(self.url, None)
        return found

    @property
    def visible_text(self) -> str:
        """All the text, navigation included, with NUL between its pieces. Empty if the page is not HTML."""
        return self.html.visible_text if self.html else ""

    @cached_property
    def directives(self) -> set[str]:
        """What the page tells robots, such as `noindex`."""
        token = robots.token_of(self.settings.user_agent)
        values = self.capture.values("x-robots-tag") + (self.html.robots_values(token) if self.html else [])
        return robots.directives(values, token)

    @cached_property
    def redirect(self) -> str | None:
        if self.status in (301, 302, 303, 307, 308) and (locations := self.capture.values("location")):
            return urls.from_header(locations[0], self.url)
        return None

    @cached_property
    def document(self) -> "Document":
        """The main content. It costs several times as much as the rest, so the loop itself never asks."""
        from salticid.content import extract

        language = self.capture.header("content-language") or None
        if media.is_html(self.content_type):
            return extract.from_html(self.source[0], self.url, language)
        if self.content_type == "application/pdf":
            try:
                return extract.from_pdf(self.body)
            except ValueError as error:
                raise Refused("bad-document", str(error)) from None
        return extract.from_text(self.source[0] if media.is_text(self.content_type) else "", language)

    @property
    def title(self) -> str:
        return self.html.first_text("title") if self.html else ""

    @property
    def text(self) -> str:
        return self.document.text
