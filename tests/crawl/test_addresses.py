"""Names, proxies, private addresses and credentials. No test here connects to anything but its own servers."""

import asyncio
import base64
import gzip
from pathlib import Path

import pytest

import salticid
from salticid.fetch import http
from salticid.model.job import Job
from salticid.model.settings import DEFAULTS
from salticid.model.visit import Visit
from tests.commands import invoke
from tests.conftest import paths
from tests.server import Reply, html, redirect


class TestPrivateAddresses:
    @pytest.fixture
    def outcome(self, names, monkeypatch):
        """Why a fetch fails. Making a socket fails too, so `connect` means that the address was allowed."""

        class NoSocket(http.CountedSocket):
            def __init__(self, address):
                raise OSError("this test opens no sockets")

        monkeypatch.setattr(http, "CountedSocket", NoSocket)
        names.update({"public.example": "93.184.216.34", "inner.example": "10.0.0.7", "home.example": "127.0.0.1"})

        async def fetch(url, seeds, **options):
            fetcher = http.HttpFetcher(Job(Path(), 1, DEFAULTS.updated(options), frozenset(seeds)))
            try:
                return (await fetcher.fetch(Visit(url), lambda: None)).error.reason
            finally:
                await fetcher.close()

        return lambda *arguments, **options: asyncio.run(fetch(*arguments, **options))

    @pytest.mark.parametrize(
        "host", ["inner.example", "home.example", "127.0.0.1", "10.0.0.7", "[::1]", "[::ffff:7f00:1]", "localhost"]
    )
    def test_a_public_crawl_keeps_off_them(self, outcome, names, host):
        names["localhost"] = "127.0.0.1"
        assert outcome(f"http://{host}/", ["http://public.example"]) == "private"
        assert outcome(f"http://{host}/", ["http://public.example"], allow_private=True) == "connect"
        assert outcome(f"http://{host}/", ["http://127.0.0.5", "http://inner.example"]) == "connect"

    def test_one_private_seed_among_public_ones_opens_only_itself(self, outcome):
        seeds = ["http://public.example", "http://inner.example"]
        assert [outcome(f"http://{name}.example/", seeds) for name in ("public", "inner", "home")] == [
            "connect",
            "connect",
            "private",
        ]

    def test_a_private_seed_among_public_ones_opens_only_its_own_port(self, outcome):
        seeds = ["http://public.example", "http://127.0.0.1:8000"]
        assert [outcome(f"http://127.0.0.1:{port}/", seeds) for port in (8000, 8001)] == ["connect", "private"]

    def test_links_and_redirects_to_them_are_skipped(self, serve, crawl, names):
        inner = serve(otherwise=html("Inner"), address="127.0.0.2")
        proxy = serve(
            {
                "http://public.example/": html("Home", inner.url, "/go"),
                "http://public.example/go": redirect(inner.url + "x"),
            }
        )
        folder = crawl("http://public.example/", scope="any", proxy=proxy.url)
        assert folder.status().skipped_by_reason == {"private": 2}
        assert not [entry for entry in proxy.log if "127.0.0.2" in entry.path] and inner.log == []


def test_scope_goes_by_whole_labels_and_names_are_looked_up_once(serve, crawl, names):
    site = serve()
    hosts = ["site.example", "www.site.example", "notsite.example", "site.example.other.example", "bücher.site.example"]
    links = [f"http://{host}:{site.server_port}/" for host in [*hosts, "xn--bcher-kva.site.example"]]
    site.routes["/"] = Reply(html("Home", *links), headers={"Connection": "close"})
    names.update({host.encode("idna").decode(): "127.0.0.1" for host in hosts})
    assert crawl(links[0], scope="domain").status().pages == 3
    assert {entry.headers["Host"].split(":")[0] for entry in site.log} == {*hosts[:2], "xn--bcher-kva.site.example"}
    assert names.asked.count("www.site.example") == 1


def test_an_unknown_name(crawl, names):
    with pytest.raises(salticid.Error, match=r"cannot find nowhere\.example.*spelling"):
        crawl("nowhere.example")


def test_the_proxy_variables_and_the_fall_back_from_https(serve, crawl, monkeypatch):
    direct = serve({"/": html("Direct")}, address="127.0.0.2")
    proxy = serve({"http://site.example/": html("Proxied")})
    monkeypatch.setenv("ALL_PROXY", proxy.url)
    monkeypatch.setenv("no_proxy", "127.0.0.2")
    assert {page.title for page in crawl(["site.example", direct.url]).pages()} == {"Direct", "Proxied"}
    assert "site.example:443" in proxy.asked and direct.url not in proxy.asked


class TestSigningIn:
    @pytest.fixture
    def sites(self, serve):
        other = serve({"/": html("Other")})
        home = Reply(html("Home", "/away", "/stay", "/logout", "/user?do=signOut") + "<a href=/bye>Log out</a>")
        home.headers = {"Set-Cookie": "fresh=SECRETfresh"}
        return serve({"/": home, "/away": redirect(other.url), "/stay": redirect("/end"), "/end": html("End")}), other

    def test_credentials_reach_the_seeds_origin_and_nothing_else(self, sites, out, tmp_path):
        site, other = sites
        cookies = tmp_path / "cookies.txt"
        cookies.write_text("# Netscape HTTP Cookie File\n#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tsaved\tSECRETsaved\n")
        secrets = ["-H", "X-Key: SECRETkey", "--cookies", cookies, "--auth", "me:SECRETpass"]
        result = invoke("crawl", site.url, "-o", out, "--delay", 0, "--scope", "host", *secrets)
        login = base64.b64encode(b"me:SECRETpass")

        (end,) = (entry.headers for entry in site.log if entry.path == "/end")
        assert (end["X-Key"], end["Authorization"]) == ("SECRETkey", f"Basic {login.decode()}")
        assert sorted(end["Cookie"].split("; ")) == ["fresh=SECRETfresh", "saved=SECRETsaved"]
        assert other.asked == ["/"]
        assert not {"X-Key", "Authorization", "Cookie"} & {name for entry in other.log for name in entry.headers}
        assert sorted(site.asked) == ["/", "/away", "/end", "/stay"]

        files = [file for file in out.rglob("*") if file.is_file()]
        written = b"".join(
            gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes() for file in files
        )
        assert b"SECRET" not in written + result.stderr.encode() and login not in written

        again = invoke("crawl", site.url, "-o", out)
        assert again.returncode == 2 and "--cookies and the Authorization header and the X-Key header" in again.stderr
        assert invoke("crawl", site.url, "-o", out, *secrets).returncode == 0

    def test_a_login_in_the_seed_and_a_cookie_header(self, sites, crawl):
        site, _ = sites
        folder = crawl(site.url.replace("//", "//me:p%40ss@"), headers={"cookie": "given=1"})
        assert {entry.headers["Authorization"] for entry in site.log} == {
            "Basic " + base64.b64encode(b"me:p@ss").decode()
        }
        assert all("given=1" in entry.headers["Cookie"] for entry in site.log)
        assert paths(folder) == ["/", "/end"] and "me:" not in next(folder.pages()).url

    def test_signing_in_later_gets_what_had_redirected_to_the_login_page(self, serve, crawl):
        def guarded(page):
            return lambda request: (
                page if request.headers["Cookie"] else redirect(f"/account/login?next={request.path}")
            )

        form = html("Sign in") + "<input type=password>"
        routes = {"/": guarded(html("Home", "/inner")), "/inner": guarded(html("Inner"))}
        site = serve(routes, lambda request: form if "login" in request.path else None)
        with pytest.raises(salticid.Error, match=r"login form.*`cookies`"):
            crawl(site.url)
        assert paths(crawl(site.url, headers={"Cookie": "in=1"})) == ["/", "/inner"]

    def test_the_password_of_a_proxy_is_not_stored(self, serve, crawl, out):
        proxy = serve({"http://site.example/": html("Home")})
        crawl("http://site.example/", proxy=proxy.url.replace("//", "//me:pass@"))
        assert proxy.log[0].headers["Proxy-Authorization"]
        assert b"uthorization" not in gzip.decompress(next(out.rglob("*.warc.gz")).read_bytes())
