"""Replay's routes: mementos, the TimeGate that picks one, and the TimeMap that lists them all."""

import asyncio
import hmac
import math
import re
import secrets
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from aiohttp import web

from salticid.errors import Error, FetchError
from salticid.model.assets import as_style_sheet
from salticid.serve.context import Context
from salticid.serve.replay import addresses, bodies, ranges, timemaps
from salticid.serve.replay.addresses import EMBEDDED, PLAIN, RAW, STAMP, address
from salticid.serve.replay.bodies import Body
from salticid.store import mementos
from salticid.store.mementos import Memento
from salticid.store.reader import Reader
from salticid.web import urls
from salticid.web.rewriter import Links

_KEYED = "keyed-replay"
_URL = r"{url:[\s\S]+}"
_WITHOUT_BODY = (204, 205)
_NAMEABLE = re.compile(r"[a-z0-9.-]+(?::[0-9]+)?", re.IGNORECASE)


def routes(context: Context) -> list[web.RouteDef]:
    replay = _Replay(context)
    memento = f"{{stamp:{STAMP}}}{{form:(?:{RAW}|{EMBEDDED})?}}/{_URL}"
    return [
        web.get(f"{PLAIN}timegate/{_URL}", replay.handler(replay.timegate)),
        web.get(f"{PLAIN}timemap/{_URL}", replay.handler(replay.timemap)),
        web.get(f"{PLAIN}~{{key}}/{memento}", replay.handler(replay.memento_with_key), name=_KEYED),
        web.get(PLAIN + memento, replay.handler(replay.memento)),
    ]


def brings_own_key(request: web.Request) -> bool:
    """Whether replay checks this request by itself. It needs no token, and its `Origin` may be `null`."""
    return request.match_info.route.name == _KEYED


class _Problem(Exception):
    def __init__(self, status: int, title: str, text: str) -> None:
        self.status, self.body = status, bodies.notice(title, text)


class _Replay:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._key = secrets.token_urlsafe(16)
        self._keyed = f"{PLAIN}~{self._key}/"

    def handler(
        self, answer: Callable[[web.Request], web.Response]
    ) -> Callable[[web.Request], Awaitable[web.Response]]:
        async def handle(request: web.Request) -> web.Response:
            try:
                return await asyncio.to_thread(answer, request)
            except _Problem as problem:
                return self._response(request, problem.status, problem.body)
            except Error as error:
                return self._response(request, 500, bodies.notice("The archive cannot be read", str(error)))

        return handle

    def timegate(self, request: web.Request) -> web.Response:
        wanted = request.headers.get("Accept-Datetime")
        try:
            moment = math.inf if wanted is None else addresses.moment_of_http_date(wanted)
        except ValueError:
            raise _Problem(400, "Not a date", "Accept-Datetime is like Thu, 31 May 2007 20:35:00 GMT.") from None
        with self._reading(request) as reader:
            found = _find(request, reader)
        chosen, home = timemaps.at_second(found, moment), _home(request)
        headers = {"Location": home + address(chosen.url, chosen.at), "Vary": "accept-datetime"}
        return self._response(request, 302, headers=headers | {"Link": timemaps.link_header(home, found, chosen)})

    def timemap(self, request: web.Request) -> web.Response:
        with self._reading(request) as reader:
            listing = timemaps.timemap(_home(request), _find(request, reader))
        return self._response(request, 200, Body(listing.encode(), timemaps.LINK_FORMAT))

    def memento_with_key(self, request: web.Request) -> web.Response:
        if not hmac.compare_digest(request.match_info["key"].encode(errors="replace"), self._key.encode()):
            return self._response(request, 302, headers={"Location": PLAIN + request.raw_path.split("/", 3)[3]})
        response = self.memento(request, self._keyed)
        # Fonts ask for these. At a plain address they would let any site read the archive.
        response.headers.update({"Access-Control-Allow-Origin": "*", "Cross-Origin-Resource-Policy": "cross-origin"})
        return response

    def memento(self, request: web.Request, prefix: str = PLAIN) -> web.Response:
        stamp, form = request.match_info["stamp"], request.match_info["form"]
        try:
            moment = addresses.moment_of(stamp)
        except ValueError:
            raise _Problem(400, "Not a time", f"{stamp} is not like 20260314093000, or the start of that.") from None
        with self._reading(request) as reader:
            if form == EMBEDDED:
                # Not redirected to its own time, since what it refers to goes with the page too.
                chosen = _resource(request, reader, moment)
                headers = {"Link": timemaps.original_link(chosen.url)}
            else:
                found = _find(request, reader)
                chosen = _choose(reader, found, moment)
                if addresses.stamp(chosen.at) != stamp:
                    location = address(chosen.url, chosen.at, prefix, form)
                    headers = {"Location": location, "Link": timemaps.original_link(chosen.url)}
                    return self._response(request, 302, headers=headers)
                moment, headers = chosen.at, {"Link": timemaps.link_header(_home(request), found, chosen)}
            headers |= {"Memento-Datetime": addresses.http_date(chosen.at), "Vary": "accept"}
            if target := mementos.target(reader, chosen):
                headers["Location"] = address(target, chosen.at, prefix, form)
            body = None if target or chosen.status in _WITHOUT_BODY else self._body(request, reader, chosen, moment)
        return self._response(request, chosen.status, body, headers)

    def _body(self, request: web.Request, reader: Reader, chosen: Memento, moment: float) -> Body:
        settings, stream = reader.manifest.settings, chosen.stream()
        if request.match_info["form"] == RAW:
            return bodies.raw(stream or chosen.read(settings, as_it_came=True))
        raw_address = address(chosen.url, chosen.at, self._keyed, RAW)
        is_opened = "text/html" in request.headers.get("Accept", "")
        if stream:
            return bodies.of_file(stream, stream.content_type, chosen.url, raw_address, is_opened)
        page = chosen.read(settings)
        with suppress(FetchError):  # `replayed` says what is wrong.
            page = as_style_sheet(page) if request.headers.get("Accept", "").startswith("text/css") else page
        locate, load = addresses.locator(moment, self._keyed), partial(mementos.small_asset, reader, moment)
        links = Links(lambda reference: page.outline.resolve(reference), locate, load)
        return bodies.replayed(page, links, raw_address, is_opened)

    @contextmanager
    def _reading(self, request: web.Request) -> Iterator[Reader]:
        if not self._context.is_crawl:
            raise _not_stored(request)
        with self._context.reading() as reader:
            yield reader

    def _response(
        self, request: web.Request, status: int, body: Body | None = None, headers: dict[str, str] | None = None
    ) -> web.Response:
        body = body or Body(b"", "text/plain")
        # The policy names the key, so one who has brought a wrong key gets a policy without it.
        prefix = self._keyed if body.content else PLAIN
        headers = _sandbox(request.host, prefix, body.is_ours) | (headers or {})
        headers |= {"Content-Type": body.content_type, "Cross-Origin-Resource-Policy": "same-origin"}
        if body.is_download:
            headers["Content-Disposition"] = "attachment"
        return ranges.respond(request, status, body.content, headers)


def _written(request: web.Request) -> str:
    return request.raw_path.split("/", 4 if brings_own_key(request) else 3)[-1]


def _not_stored(request: web.Request) -> _Problem:
    return _Problem(404, "Not in this crawl", f"Nothing is stored for {_written(request)}")


def _find(request: web.Request, reader: Reader) -> list[Memento]:
    for url in addresses.urls_in(_written(request)):
        for alias in urls.redirects_from(url, partial(mementos.stored_under, reader)):
            if found := mementos.of(reader, alias):
                return found
    raise _not_stored(request)


def _resource(request: web.Request, reader: Reader, moment: float) -> Memento:
    for url in addresses.urls_in(_written(request)):
        if found := mementos.resource(reader, url, moment):
            return found
    raise _not_stored(request)


def _choose(reader: Reader, found: list[Memento], moment: float) -> Memento:
    """The nearest, unless it is an asset that is asked for at some other time than its own."""
    nearest = mementos.nearest(found, moment)
    if addresses.stamp(nearest.at) == addresses.stamp(moment) or any(one.is_page for one in found):
        return nearest
    copy = mementos.resource(reader, nearest.url, moment)
    return copy if copy and copy in found else nearest


def _home(request: web.Request) -> str:
    return f"{request.scheme}://{request.host}"


def _sandbox(host: str, prefix: str, is_ours: bool) -> dict[str, str]:
    """Headers that let a page load only what is under `prefix`. Only a page that we wrote may start a download."""
    source = host + prefix if _NAMEABLE.fullmatch(host) else "'self'"  # A policy cannot name an IPv6 address.
    policy = [
        "sandbox allow-downloads" if is_ours else "sandbox",
        "default-src 'none'",
        *(f"{kind}-src {source} data:" for kind in ("img", "font", "media")),
        f"style-src {source} data: 'unsafe-inline'",
        f"frame-src {source}",
        "form-action 'none'",
        "base-uri 'none'",
    ]
    return {
        "Content-Security-Policy": "; ".join(policy),
        "X-Content-Type-Options": "nosniff",
        "X-DNS-Prefetch-Control": "off",
        "Referrer-Policy": "no-referrer",
        "Cache-Control": "private, no-cache",
    }
