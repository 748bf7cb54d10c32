"""Pages that are drawn through a WebSocket."""

import base64
import hashlib
import json
from urllib.parse import urlsplit

from tests.browser.pages import app, page_at
from tests.server import RAW, prose, redirect

OPEN = "const open = (path, ...more) => new WebSocket(`ws://${location.host}${path}`, ...more);"


def socket(heard, answer):
    """A route that notes each short message, and sends what `answer` gives for it. The first is None."""

    def route(request):
        key = request.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        accept = base64.b64encode(hashlib.sha1(key.encode()).digest()).decode()
        protocol = request.headers["Sec-WebSocket-Protocol"]
        head = f"HTTP/1.1 101 Go\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: {accept}\r\n"
        reply = (head + (f"Sec-WebSocket-Protocol: {protocol}\r\n" if protocol else "") + "\r\n").encode()
        message = None
        while True:
            if text := answer(message):
                body = text if isinstance(text, bytes) else text.encode()
                reply += bytes([0x82 if body is text else 0x81, len(body)]) + body
            request.wfile.write(reply)
            start, reply = request.rfile.read(6), b""
            if len(start) < 6 or start[0] == 0x88:
                return RAW
            masked = request.rfile.read(start[1] & 127)
            message = bytes(byte ^ start[2 + at % 4] for at, byte in enumerate(masked)).decode()
            heard.append(message)

    return route


def test_a_page_is_drawn_through_its_own_socket_and_no_other(serve, crawl):
    other, heard = serve(), []
    script = f"""{OPEN} const live = open('/live', 'v1'); let text = '';
        live.onopen = () => ['{{"type": "delete", "id": 3}}', 'front page'].forEach((one) => live.send(one));
        live.addEventListener('message', async ({{data}}) => show(text += live.protocol + (await data.text?.() ?? data)));
        open('/moved'); open('/forbidden'); new WebSocket('ws{other.url[4:]}')"""
    answers = {None: prose(1, 8), "front page": prose(2, 8).encode()}
    routes = {"/": app(script), "/live": socket(heard, answers.get), "/moved": redirect(other.url)}
    site = serve(routes | {"/robots.txt": "User-agent: *\nDisallow: /forbidden"})
    folder = crawl(site.url)
    assert page_at(folder, site.url).text == f"v1{prose(1, 8)}v1{prose(2, 8)}"
    assert heard == ["front page"] and other.log == [] and sorted(site.asked) == ["/", "/live", "/moved"]
    assert len(list(folder.fetches())) == len(site.log)
    assert "names an action" in folder.why(site.url + "live").explanation


def test_signed_in_a_socket_has_the_session_and_sends_only_what_reads(serve, crawl, out):
    sent = ['{"action": "seen"}', '{"type": "subscribe", "channel": "inbox"}']
    script = f"{OPEN} const live = open('/live'); live.onmessage = ({{data}}) => show(data);"
    script += f"live.onopen = () => {json.dumps(sent)}.forEach((one) => live.send(one))"
    heard = []
    site = serve({"/": app(script), "/live": socket(heard, lambda message: message and prose(3, 8))})
    folder = crawl(site.url, headers={"Cookie": "sid=s3cret", "X-Key": "k3y"})
    assert heard == sent[1:] and prose(3, 8) in page_at(folder, site.url).text
    handshake = next(entry.headers for entry in site.log if entry.path == "/live")
    assert [handshake[name] for name in ("Cookie", "X-Key", "Origin")] == ["sid=s3cret", "k3y", site.origin]
    assert not any(b"s3cret" in file.read_bytes() for file in out.rglob("*") if file.is_file())


def test_a_socket_goes_through_the_proxy(serve, crawl):
    script = f"{OPEN} open('/live').onmessage = ({{data}}) => show(data)"
    routes = {"/": lambda _: app(script), "/live": socket([], lambda _: prose(4, 8))}
    site = serve()
    proxy = serve(otherwise=lambda request: routes.get(urlsplit(request.path).path, lambda _: None)(request))
    assert prose(4, 8) in next(crawl(site.url, proxy=proxy.url).pages()).text
    assert site.log == []
