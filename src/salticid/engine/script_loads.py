"""Opens a stored page in the browser, to learn what its scripts load."""

from functools import partial
from urllib.parse import unquote

from salticid.engine import stored_assets
from salticid.engine.context import CrawlContext
from salticid.engine.renderer import Renderer
from salticid.errors import FetchError
from salticid.model import assets
from salticid.model.capture import Request
from salticid.model.page import Page
from salticid.model.visit import Kind, State, Visit
from salticid.web import urls
from salticid.web.actions import addresses
from salticid.web.actions.links import Signs
from salticid.web.assets import DATA, FONT, FRAME, IMAGE, MANIFEST, MEDIA, SCRIPT, STYLE, TRACK

_KINDS = {  # By Chromium's types of resource.
    "Script": SCRIPT,
    "Stylesheet": STYLE,
    "Image": IMAGE,
    "Font": FONT,
    "Media": MEDIA,
    "TextTrack": TRACK,
    "Manifest": MANIFEST,
    "Document": FRAME,
    "XHR": DATA,
    "Fetch": DATA,
}
_EMPTY = (204, 205)  # The answer to a beacon.


class ScriptLoads:
    def __init__(self, context: CrawlContext, renderer: Renderer) -> None:
        self._context, self._renderer = context, renderer

    async def of(self, page: Page) -> list[Visit]:
        """A visit for all that the page loads, down to its end. Raises `FetchError` and `NoBrowser`."""
        answered: dict[str, str | None] = {}
        page.capture.cookies = self._context.fetcher.cookies_at(page.url)
        async with self._renderer.chromium.tab() as tab:
            await tab.open(page, partial(self._answer, page, answered))
            for _ in range(page.settings.max_scrolls):
                if not await tab.scroll():
                    break
            requested = dict(tab.network.requested)
        found = {}
        for address, resource_type in list(requested.items())[: page.settings.max_links]:
            url = answered.get(address, urls.resolve(address))
            if url and (kind := _kind(url, resource_type)) and not self._holds_secret(url, page):
                found[urls.without_route(url)] = kind
        found.pop(urls.without_route(page.url), None)
        return [visit for visit in assets.visits(page.visit, found) if self._is_wanted(visit, page)]

    async def _answer(self, asker: Page, answered: dict[str, str | None], request: Request) -> Page:
        """Only reads are sent. `answered` gets the URL that stands for each, which may differ by a cache buster."""
        url = urls.resolve(request.url)
        if not url or request.method not in ("GET", "OPTIONS"):
            raise FetchError("excluded", request.url)
        page = stored_assets.for_browser(self._context, request._replace(url=url))
        if not page:
            owner = self._context.shards.nearest(urls.site(url))
            if (known := owner.queue.find(url)) and (known.state, known.visit.kind) == (State.QUEUED, Kind.PAGE):
                raise FetchError("excluded", url)  # Its own turn will come.
            page = await self._renderer.requests.answer(owner, asker, request)
        if request.method == "GET":
            answered[request.url] = None if page.status in _EMPTY else page.url
        return page

    def _holds_secret(self, url: str, page: Page) -> bool:
        cookies = page.capture.cookies if self._context.job.signs_in_at(page.url) else ()
        return any(cookie.is_opaque and cookie.is_in(unquote(url)) for cookie in cookies)

    def _is_wanted(self, visit: Visit, page: Page) -> bool:
        """What might write is no asset, unless the page cannot do without it. Then it is marked, to be skipped."""
        request = Request(visit.url, "GET", {}, b"", is_static=False, loading=True)
        if self._context.policy_chain.read_only.judge_request(request, page):
            visit.signs = Signs.PLAIN_ACTION
        return visit.signs is Signs.NONE or visit.text in (SCRIPT, STYLE)


def _kind(url: str, resource_type: str) -> str | None:
    """Of the rest, such as prefetches and workers, a file counts, but not the icon that a browser guesses at."""
    if resource_type in _KINDS:
        return _KINDS[resource_type]
    return DATA if addresses.parse(url).is_file and urls.path(url) != "/favicon.ico" else None
