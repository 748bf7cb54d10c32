"""The keys under which replay tools look captures up in a CDXJ index.

pywb searches an index for its own key, so ours has to match it in every oddity. wabac.js reads a whole index, and goes
by each line's URL and request body. `tests/archives/test_readers.py` compares both with this file.
"""

import base64
import email.parser
import email.policy
import json
import re
import string
from collections import Counter
from collections.abc import Iterator
from urllib.parse import quote, unquote, unquote_plus, unquote_to_bytes, urlencode, urlsplit

_FORM = "application/x-www-form-urlencoded"
_LONGEST_BODY = 4096  # What pywb takes of a body's query.
_UNESCAPED = string.punctuation.replace("#", "").replace("%", "")
_RESERVED = re.compile("%(2[346bcf]|3[abdf]|40)", re.IGNORECASE)
_WWW = re.compile(r"^www\d*\.")
# Session ids, which pywb drops. Of each kind only the last goes, even if it is the end of a longer name.
_SESSIONS_IN_QUERY = [
    re.compile(rf"^(.*){session}(?:&|$)")
    for session in (
        *(rf"{name}=[0-9a-z]{{32}}" for name in ("jsessionid", "phpsessid", "sid")),
        r"aspsessionid[a-z]{8}=[a-z]{24}",
        r"cfid=[^&]+&cftoken=[^&]+",
    )
]
_SESSIONS_IN_PATH = [
    re.compile(rf"^(.*/)\({session}\)/(?=[^?]+\.aspx)") for session in (r"(?:[a-z]\([0-9a-z]{24}\))+", r"[0-9a-z]{24}")
]


def key(url: str, method: str = "GET", content_type: str = "", body: bytes = b"") -> str:
    """Such as `org,example)/a?x=1` for `https://www.example.org/A/?x=1`. `url` is normal, or a `urn:`."""
    if method != "GET":
        query = body_query(content_type, body) if body and method in ("POST", "PUT") else ""
        query = (unquote_plus(query) if content_type.startswith(_FORM) and _is_utf8(body) else query)[:_LONGEST_BODY]
        url += f"{'&' if '?' in url else '?'}__wb_method={method}{'&' if query else ''}{query}"
    address, _, query = re.sub(r"[\t\r\n]", "", url.strip(string.whitespace)).partition("#")[0].partition("?")
    if address.startswith("urn:"):
        start = _without(_SESSIONS_IN_PATH, _escaped(address)).removesuffix("/")
    else:
        parts = urlsplit(address)
        labels = filter(None, _WWW.sub("", (parts.hostname or "").strip(".")).split("."))
        start = (
            f"{','.join(reversed(list(labels)))}{'' if parts.port is None else f':{parts.port}'}){_path(parts.path)}"
        )
    return f"{start}?{query}" if (query := _query(query)) else start


def _escaped(text: str) -> str:
    """In lower case, with every layer of escapes taken off and one put back where it is needed."""
    raw = text.encode(errors="replace")
    while raw != (raw := unquote_to_bytes(raw)):
        pass
    return quote(raw, _UNESCAPED).lower()


def _path(path: str) -> str:
    segments: list[str] = []
    for segment in _escaped(path).split("/")[1:]:
        if segment == ".." and segments:
            segments.pop()
        elif segment != ".":
            segments.append(segment)
    return _without(_SESSIONS_IN_PATH, re.sub("/+", "/", "/" + "/".join(segments))).removesuffix("/") or "/"


def _query(query: str) -> str:
    pairs = _without(_SESSIONS_IN_QUERY, _escaped(query)).split("&")
    return "&".join(sorted(pairs, key=lambda pair: pair.split("=", 1)))


def _without(sessions: list[re.Pattern[str]], text: str) -> str:
    for session in sessions:
        text = session.sub(r"\1", text)
    return text


def body_query(content_type: str, body: bytes) -> str:
    """A request's body as a query string, which is how replay tools tell two POSTs to one URL apart."""
    if content_type.startswith(_FORM) and _is_utf8(body):
        return body.decode()
    if content_type.startswith("multipart/") and (fields := _parts(content_type, body)):
        return urlencode(fields)
    if content_type.startswith(("application/json", "text/plain")):
        try:
            return urlencode(list(_numbered(_leaves(json.loads(body)))), errors="replace")
        except (ValueError, RecursionError):
            if content_type.startswith("application/"):
                return ""
    return f"__wb_post_data={base64.b64encode(body).decode()}"


def request_body(content_type: str, body: bytes) -> str:
    """For the index's field of that name. wabac.js compares it with a query that has been through `decodeURI`."""
    return unquote(_RESERVED.sub(r"%25\1", body_query(content_type, body)))


def _is_utf8(body: bytes) -> bool:
    return body.decode(errors="replace").encode() == body


def _parts(content_type: str, body: bytes) -> list[tuple[str, bytes]]:
    parser = email.parser.BytesParser(policy=email.policy.HTTP)
    message = parser.parsebytes(f"Content-Type: {content_type}\r\n\r\n".encode(errors="replace") + body)
    named = ((part.get_param("name", "", "content-disposition"), part) for part in message.iter_parts())
    return [(str(name), data) for name, part in named if isinstance(data := part.get_payload(decode=True), bytes)]


def _leaves(value: object, name: str = "") -> Iterator[tuple[str, str]]:
    """Each plain value in some JSON, as JavaScript prints it, with the nearest name above it."""
    if isinstance(value, dict):
        for inner, item in value.items():
            yield from _leaves(item, inner)
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(item, name)
    elif name:
        value = int(value) if isinstance(value, float) and value.is_integer() else value
        yield name, value if isinstance(value, str) else json.dumps(value)


def _numbered(pairs: Iterator[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    seen = Counter[str]()
    for name, value in pairs:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name}.{seen[name]}_", value
