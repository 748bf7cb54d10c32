"""The policy of `get`: each seed, where it redirects, and what it embeds as its content. Nothing is learned."""

from collections.abc import Iterator

from salticid.model.page import Page
from salticid.model.policy import Decision, Policy, Render, Skip
from salticid.model.visit import Visit
from salticid.web import embeds, media, spa_detection, urls

_NOT_CONTENT = Skip("not-content")
_SHORT_PAGE = 400  # Characters of main text. With less, a page may be only a wrapper for another site's.
_FRAMES = ", ".join(embeds.ADDRESS_ATTRIBUTES)
_FURNITURE = f":is(nav, aside, footer, body > header, [role=navigation], [role=complementary]) :is({_FRAMES})"


class SinglePages(Policy):
    """It relies on a `max_depth` of 0 to keep out links, sitemaps and feeds."""

    def __init__(self, may_render: bool) -> None:
        self._may_render = may_render
        self._wanted: set[str] = set()
        self._foreign: set[str] = set()  # An advertisement or a player would load much of its own site.
        self.parts: dict[str, list[str]] = {}  # What each page embeds as its content, in order.
        self.signposts: dict[str, str] = {}  # Where a meta refresh or a script sends each page's visitor.
        self.menus: set[str] = set()  # Pages with nothing but links.

    def judge(self, visit: Visit) -> Decision:
        return None if visit.hops or visit.url in self._wanted else _NOT_CONTENT

    def preview(self, page: Page) -> Render | None:
        """There is no second page to learn from, so the page's own signs decide."""
        if not self._may_render or (page.visit.nesting and page.url in self._foreign):
            return None
        if urls.route(page.url) or spa_detection.awaits_content(page.outline.lower, lambda: len(page.text)):
            return Render()
        return None

    def see(self, page: Page) -> None:
        if page.signpost:
            self.signposts[page.url] = page.signpost
        if embedded := page.outline.embedded():
            outside = set(_in_furniture(page))
            self.parts[page.url] = [url for url in embedded if url not in outside and _is_content(url, page)]
            if not self._may_render:
                self.parts[page.url] = list(map(urls.without_route, self.parts[page.url]))
            self._wanted.update(self.parts[page.url])
            self._foreign.update(url for url in self.parts[page.url] if urls.site(url) != urls.site(page.url))
        elif page.visit.nesting and page.markup and page.links and page.prose_length <= 0:
            self.menus.add(page.url)


def _in_furniture(page: Page) -> Iterator[str]:
    for node in page.tree.css(_FURNITURE):
        yield from embeds.documents(node.tag or "", node.attributes, page.outline.resolve, urls.site(page.url))


def _is_content(url: str, page: Page) -> bool:
    """Another site's frame beside an article is most likely an advertisement or a widget."""
    is_own = urls.site(url) == urls.site(page.url)
    return is_own or media.has_document_extension(urls.path(url)) or len(page.text) < _SHORT_PAGE
