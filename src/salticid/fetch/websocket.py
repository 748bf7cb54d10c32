"""Opens a WebSocket under the rules of any other request: the proxy, private addresses, and whose cookies go where."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import aiohttp
from yarl import URL

from salticid.errors import FetchError
from salticid.fetch import errors
from salticid.fetch.http import HttpFetcher
from salticid.fetch.proxies import is_socks
from salticid.model.capture import Capture, Request
from salticid.model.job import Job
from salticid.web import urls


class WebSocket:
    def __init__(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        self._socket = socket
        self.protocol = socket.protocol or ""

    async def send(self, message: str | bytes) -> None:
        await (self._socket.send_str(message) if isinstance(message, str) else self._socket.send_bytes(message))

    async def receive(self) -> str | bytes | None:
        """None once it is closed."""
        message = await self._socket.receive()
        return message.data if message.type in (aiohttp.WSMsgType.TEXT, aiohttp.WSMsgType.BINARY) else None


@asynccontextmanager
async def connect(fetcher: HttpFetcher, job: Job, request: Request, capture: Capture) -> AsyncIterator[WebSocket]:
    """The request's URL is in its http(s) form. `capture` gets the handshake's status, or the `FetchError` raised."""

    async def without_redirects(sent: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
        """Browsers follow none, and aiohttp would, to an address that nobody has checked."""
        response = await send(sent)
        capture.status = response.status
        if response.status != 101:
            response.close()
            raise FetchError(f"http-{response.status}", f"HTTP {response.status} in place of a WebSocket")
        return response

    url, settings, proxy = request.url, job.settings, fetcher._proxies.for_url(request.url)
    async with aiohttp.ClientSession(
        connector=fetcher._connector(proxy),
        headers={"User-Agent": settings.user_agent},
        cookie_jar=aiohttp.DummyCookieJar(),
        middlewares=[without_redirects],
    ) as session:
        try:
            async with asyncio.timeout(settings.timeout):
                headers = fetcher._credentials.headers(url, request)
                await fetcher._resolver.check(url, is_proxied=proxy is not None)
                socket = await session.ws_connect(
                    URL(url, encoded=True),
                    protocols=headers.pop("Sec-Websocket-Protocol", "").replace(",", " ").split(),
                    headers=headers,
                    proxy=None if proxy and is_socks(proxy) else proxy,
                    ssl=fetcher._tls.context(urls.host(url), verifies=not job.permits("verify_tls", url)),
                    max_msg_size=settings.max_size,
                )
        except Exception as error:
            capture.error = errors.describe(error, urls.host(url), settings.timeout)
            raise capture.error from None
        yield WebSocket(socket)
