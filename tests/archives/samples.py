"""WARC files as warcio writes them, and requests of every kind that a reader must find the answer to."""

import io
import json
import random
from typing import NamedTuple

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

import salticid
from salticid.api.importer import import_archives
from salticid.web import urls

FORM, JSON = "application/x-www-form-urlencoded", "application/json"
_ID = "0123456789abcdef" * 2
_PARTS = b'--b\r\nContent-Disposition: form-data; name="q"\r\n\r\n%b\r\n--b--\r\n'


class Asked(NamedTuple):
    url: str
    method: str = "GET"
    content_type: str = ""
    body: bytes = b""


# Each with the key that pywb 2.10 looks for. `test_readers.py` checks that it does.
KEYS = {
    Asked("http://a.example/docs/"): "example,a)/docs",
    Asked("http://a.example/a%7Eb"): "example,a)/a~b",
    Asked("http://a.example/s?x=a%2Fb"): "example,a)/s?x=a/b",
    Asked("http://a.example/s?z=1&a-b=2&a=%26c=3"): "example,a)/s?a=&a-b=2&c=3&z=1",
    Asked("http://a.example/e?"): "example,a)/e",
    Asked("http://a.example/Caf%C3%A9//x%20y/%2541%23"): "example,a)/caf%c3%a9/x%20y/a%23",
    Asked("http://a.example/100%/"): "example,a)/100%25",
    Asked("https://www2.b.example:8443/"): "example,b:8443)/",
    Asked("https://www.c.example./p"): "example,c)/p",
    Asked("http://xn--bcher-kva.example/"): "example,xn--bcher-kva)/",
    Asked("http://192.0.2.1:81/"): "1,2,0,192:81)/",
    Asked("http://[2001:db8::1]:81/a"): "2001:db8::1:81)/a",
    Asked(f"http://a.example/t?PHPSESSID={_ID}&n=1"): "example,a)/t?n=1",
    Asked(f"http://a.example/(S({_ID[:24]}))/u.aspx"): "example,a)/u.aspx",
    Asked("http://a.example/q"): "example,a)/q",
    Asked("http://a.example/q", "POST"): "example,a)/q?__wb_method=post",
    Asked("http://a.example/q", "POST", FORM, b"q=one+two&n=1"): "example,a)/q?__wb_method=post&n=1&q=one%20two",
    Asked("http://a.example/q", "POST", FORM, b"q=%C3%A9&n=2"): "example,a)/q?__wb_method=post&n=2&q=%c3%a9",
    Asked("http://a.example/j?v=1", "POST", JSON, b'{"a":{"b":[1,2.0]},"c":null}'): (
        "example,a)/j?__wb_method=post&b=1&b.2_=2&c=null&v=1"
    ),
    Asked("http://a.example/j?v=1", "POST", JSON, b'{"a":{"b":[1,3]},"c":"x y"}'): (
        "example,a)/j?__wb_method=post&b=1&b.2_=3&c=x+y&v=1"
    ),
    Asked("http://a.example/j?v=1", "PUT", "text/plain", b'{"t":true}'): "example,a)/j?__wb_method=put&t=true&v=1",
    Asked("http://a.example/m", "POST", "multipart/form-data; boundary=b", _PARTS % b"1"): (
        "example,a)/m?__wb_method=post&q=1"
    ),
    Asked("http://a.example/m", "POST", "multipart/form-data; boundary=b", _PARTS % b"2"): (
        "example,a)/m?__wb_method=post&q=2"
    ),
    Asked("http://a.example/b", "POST", "application/grpc", b"\0\1\2"): (
        "example,a)/b?__wb_method=post&__wb_post_data=aaec"
    ),
    Asked("http://a.example/b", "POST", "application/grpc", b"\0\1\3"): (
        "example,a)/b?__wb_method=post&__wb_post_data=aaed"
    ),
}


def random_requests(seed, count):
    rng = random.Random(seed)
    hosts = "a.example www.a.example WWW3.B.example. www.www.c.example bücher.example a..example www"
    hosts += " 192.0.2.7 [2001:db8::7]"
    marks = "/ / / // a B é 中 . .. + ; : @ | ^ [ = & ? \\ ' ( % %z"
    marks += " %2e %2E%2e %2F %25 %2525 %41 %7e %20 %23 %3F %26 %3D %ff %00 %0A"
    sessions = [f"sid={_ID}", f"JSESSIONID={_ID}", f"phpsessid={_ID}", "ASPSESSIONIDabcdefgh=" + "k" * 24]
    sessions += ["cfid=1&cftoken=2", f"/(S({_ID[:24]}))/", f"/({_ID[:24]})/", ".aspx", "&", "&"]

    def text(most=8):
        return "".join(rng.choices([*marks.split(), " ", *sessions], k=rng.randint(0, most)))

    def value(depth=0):
        plain = [text(3), rng.randint(-5, 5), rng.choice([2.0, 0.5, 1e21, 1e-7]), True, False, None]
        if depth > 2 or rng.random() < 0.4:
            return rng.choice(plain)
        items = [value(depth + 1) for _ in range(rng.randint(0, 3))]
        return items if rng.random() < 0.4 else {rng.choice(["a", "b", "", "é ="]): item for item in items}

    for _ in range(count):
        origin = (
            f"{rng.choice(['http', 'https'])}://{rng.choice(hosts.split())}{rng.choice(['', '', ':80', ':443', ':81'])}"
        )
        url = urls.resolve(f"{origin}/{text()}{rng.choice(['', '?' + text()])}")
        if url and rng.random() < 0.6:
            yield Asked(rng.choice(["", "", "", "urn:view:"]) + url)
        elif url:
            content_type, body = rng.choice(
                [
                    (FORM, text(rng.choice([8, 2000])).encode()),
                    (FORM, rng.randbytes(5)),
                    (rng.choice([JSON, f"{JSON}; charset=utf-8", "text/plain"]), json.dumps(value()).encode()),
                    (rng.choice([JSON, "text/plain"]), text().encode()),
                    ("multipart/form-data; boundary=b", _PARTS % text().encode()),
                    (rng.choice(["", "application/octet-stream"]), rng.randbytes(rng.choice([0, 7, 5000]))),
                ]
            )
            yield Asked(url, rng.choice(["POST", "POST", "PUT", "PATCH", "OPTIONS"]), content_type, body)


class Archive:
    """Its records are a second apart."""

    def __init__(self, path):
        self.path, self.records, self._seconds = path, [], 0
        self._builder = WARCWriter(None)

    def add(self, kind, url, payload=b"", http=None, content_type="", **fields):
        self._seconds += kind != "request"
        fields = {f"WARC-{name.replace('_', '-')}": value for name, value in fields.items()}
        fields = {"WARC-Date": f"2020-01-01T00:{self._seconds // 60:02}:{self._seconds % 60:02}Z"} | fields
        stream = io.BytesIO(payload)
        self.records.append(
            self._builder.create_warc_record(url, kind, stream, len(payload), content_type, fields, None, http)
        )
        return self.records[-1]

    def response(self, url, body=b"", status="200 OK", **headers):
        headers = {"Content_Type": "text/html"} | headers
        http = StatusAndHeaders(
            status, [(name.replace("_", "-"), value) for name, value in headers.items()], "HTTP/1.1"
        )
        return self.add("response", url, body.encode() if isinstance(body, str) else body, http)

    def request(self, asked, answer=None, **headers):
        headers |= {"Content-Type": asked.content_type} if asked.content_type else {}
        line = f"{asked.method} {urls.target(asked.url)} HTTP/1.1"
        link = {"Concurrent_To": answer.rec_headers["WARC-Record-ID"]} if answer else {}
        return self.add(
            "request",
            asked.url,
            asked.body,
            StatusAndHeaders(line, list(headers.items()), is_http_request=True),
            **link,
        )

    def write(self):
        with self.path.open("wb") as file:
            writer = WARCWriter(file)
            for record in self.records:
                writer.write_record(record)
        return self.path


def imported(out, *files, problems=None, **options):
    """Without a list for them, there must be no problems."""
    found = [] if problems is None else problems
    import_archives(files, out, options, found.append)
    assert problems is not None or not found, found
    return salticid.open(out)


def answer_to(asked):
    return f"<title>Answer {list(KEYS).index(asked)}</title><p>Words of answer {list(KEYS).index(asked)}.".encode()


def package_of_keys(folder):
    archive = Archive(folder / "keys.warc.gz")
    for asked in KEYS:
        archive.request(asked, archive.response(asked.url, answer_to(asked)))
    imported(folder / "keys", archive.write()).export(folder / "keys.wacz")
    return folder / "keys.wacz"
