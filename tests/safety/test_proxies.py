"""Proxies. No test here connects to anything but its own servers."""

import socket
import socketserver
import ssl
import threading
from contextlib import suppress

import pytest
import trustme

import salticid
from salticid.fetch.proxies import Proxies
from tests.conftest import paths
from tests.server import Reply, html, redirect


@pytest.mark.parametrize(
    ("no_proxy", "exempt", "proxied"),
    [
        ("127.0.0.0/8", "127.1.2.3:8000", "128.0.0.1"),
        ("a.example, fd00::/8", "[fd00::1]", "[fe00::1]"),
        ("::1", "[::1]:8000", "[::2]"),
        (".Example.org other.example", "www.example.org", "notexample.org"),
        ("*.example.org", "example.org", "example.org.other.example"),
        ("example.org:8000", "example.org:8000", "example.org"),
    ],
)
def test_no_proxy(monkeypatch, no_proxy, exempt, proxied):
    monkeypatch.setenv("all_proxy", "socks5://proxy.example")
    monkeypatch.setenv("no_proxy", no_proxy)
    proxies = Proxies(None)
    assert proxies.for_url(f"http://{exempt}/") is None and proxies.for_url(f"http://{proxied}/").port == 1080


def test_a_proxy_opens_no_way_to_private_addresses(serve, crawl, names):
    names.update({"public.example": "93.184.216.34", "inner.example": "10.0.0.7"})
    proxy = serve(otherwise=html("Anything"))
    targets = {"/port": "http://127.0.0.1:1/", "/proxy": proxy.url, "/name": "http://inner.example/"}
    proxy.routes["http://public.example/"] = html("Home", *targets, "http://only-the-proxy-knows.example/")
    proxy.routes |= {f"http://public.example{path}": redirect(target) for path, target in targets.items()}
    status = crawl("http://public.example/", scope="any", proxy=proxy.url, learn=False, sitemaps=False).status()
    assert (status.pages, status.skipped_by_reason["private"]) == (2, 3)
    assert not [path for path in proxy.asked if "127.0.0.1" in path or "inner" in path]


@pytest.mark.parametrize("refused", ["/inner", "/robots.txt"])
def test_what_a_proxy_refused_is_asked_for_again(serve, crawl, refused):
    pages = {"/": html("Home", "/inner", "/private"), "/inner": html("Inner")}
    pages["/robots.txt"] = Reply("User-agent: *\nDisallow: /private", content_type="text/plain")
    routes = {f"http://site.example{path}": page for path, page in pages.items()}
    proxy = serve(routes | {f"http://site.example{refused}": Reply("", 407)})
    try:
        assert crawl("http://site.example/", proxy=proxy.url).status().failed_by_reason == {"http-407": 1}
    except salticid.Error as error:
        assert refused == "/robots.txt" and "407" in str(error)
    proxy.routes |= routes
    assert paths(crawl([], proxy=proxy.url)) == ["/", "/inner"] and "http://site.example/private" not in proxy.asked


class Socks(socketserver.StreamRequestHandler):
    """SOCKS 5 with a password. Every name leads to loopback."""

    rbufsize = 0

    def field(self):
        return self.rfile.read(self.rfile.read(1)[0])

    def handle(self):
        self.rfile.read(1), self.field(), self.wfile.write(b"\5\2"), self.rfile.read(1)
        is_known = (self.field(), self.field()) == (b"me", b"p@ss")
        self.wfile.write(b"\1\0" if is_known else b"\1\1")
        if is_known and self.rfile.read(4) == b"\5\1\0\3":
            self.server.names.add(self.field().decode())
            with socket.socket() as target:
                target.connect(("127.0.0.1", int.from_bytes(self.rfile.read(2))))
                self.wfile.write(b"\5\0\0\1" + bytes(6))
                threading.Thread(target=self.relay, args=(target, self.connection), daemon=True).start()
                self.relay(self.connection, target)

    def relay(self, source, target):
        with suppress(OSError):
            while piece := source.recv(65536):
                target.sendall(piece)


@pytest.fixture
def socks():
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Socks) as server:
        server.names, server.daemon_threads = set(), True
        server.url = f"socks5://me:p%40ss@127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_socks_carries_all_but_what_is_exempt(serve, crawl, socks, monkeypatch):
    far, near = serve({"/": html("Far", "/inner"), "/inner": html("Inner")}), serve({"/": html("Near")})
    monkeypatch.setenv("all_proxy", socks.url)
    monkeypatch.setenv("no_proxy", "127.0.0.0/8")
    assert crawl([f"http://far.example:{far.server_port}/", near.url]).status().pages == 3
    assert socks.names == {"far.example"}


def test_certificates_are_checked_through_socks(serve, crawl, socks):
    trustme.CA().issue_cert("far.example").configure_cert(tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
    seed = f"https://far.example:{serve({'/': html('Far')}, tls=tls).server_port}/"
    with pytest.raises(salticid.Error, match=r"certificate of far\.example.* is not trusted"):
        crawl(seed, proxy=socks.url)
    assert paths(crawl(seed, proxy=socks.url, verify_tls=False)) == ["/"]


def test_a_wrong_password_for_socks_is_named_but_not_shown(crawl, socks):
    with pytest.raises(salticid.Error, match="SOCKS proxy failed") as error:
        crawl("http://far.example/", proxy=socks.url.replace("p%40ss", "SECRET"), retries=0)
    assert "SECRET" not in str(error.value)
