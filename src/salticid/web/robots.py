"""robots.txt by RFC 9309, and the directives of robots meta tags and `X-Robots-Tag`."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple
from urllib.parse import quote_from_bytes

PRODUCT = "salticid"
SIZE_LIMIT = 1024 * 1024  # The RFC asks for at least 500 KiB.
CONTENT_SIGNAL, CONTENT_USAGE = "content-signal", "content-usage"  # See `usage.py`.

_FIELDS = {
    "user-agent": ("user-agent", "useragent", "user agent"),
    "allow": ("allow",),
    "disallow": ("disallow", "dissallow", "dissalow", "disalow"),
    "crawl-delay": ("crawl-delay", "crawl delay"),
    "sitemap": ("sitemap", "site-map"),
    CONTENT_SIGNAL: (CONTENT_SIGNAL, "content-signals"),
    CONTENT_USAGE: (CONTENT_USAGE,),
}
_FIELD_OF = {spelling: name for name, spellings in _FIELDS.items() for spelling in spellings}
_RECORD = re.compile(rf"\s*+({'|'.join(_FIELD_OF)})(?:\s*+:|\s)([^#]*)", re.IGNORECASE | re.ASCII)
_BOM = re.compile(rb"\A\xef(?:\xbb\xbf?)?")  # A byte-order mark, or the start of one.
_TOKEN = re.compile(r"\*(?!\S)|[A-Za-z_-]*")
_ESCAPE_OR_UNSAFE = re.compile(r"""%([0-9A-Fa-f]{2})|[^!-~]|["'<>`{}^|\\\[\]]""")
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
_DIRECTIVES_WITH_VALUES = {"max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"}


class Rule(NamedTuple):
    length: int
    allows: bool
    pieces: tuple[str, ...]  # The text between the wildcards.
    anchored: bool
    line: str

    def matches(self, target: str) -> bool:
        first, *rest = self.pieces
        if not target.startswith(first):
            return False
        position = len(first)
        last = rest.pop() if self.anchored and rest else None
        for piece in rest:
            position = target.find(piece, position)
            if position < 0:
                return False
            position += len(piece)
        if last is not None:
            return target.endswith(last, position)
        return not self.anchored or position == len(target)


@dataclass(slots=True)
class Robots:
    """The rules of one robots.txt that apply to one user agent."""

    rules: list[Rule] = field(default_factory=list)  # The rule that wins comes first.
    delay: float = 0.0
    sitemaps: list[str] = field(default_factory=list)
    preferences: list[tuple[str, Rule, str]] = field(default_factory=list)  # Each one's field, path and statement.

    def forbids(self, target: str) -> str | None:
        """The line that forbids a path and query, if one does."""
        if not self.rules or target == "/robots.txt":
            return None
        target = _comparable(target)
        for rule in self.rules:
            if target.startswith(rule.pieces[0]) and rule.matches(target):
                return None if rule.allows else rule.line
        return None

    def statements(self, name: str, target: str) -> list[str]:
        """Those of one field of preferences that have the longest match with a path and query."""
        target = _comparable(target)
        found = [(path.length, text) for key, path, text in self.preferences if key == name and path.matches(target)]
        longest = max((length for length, _ in found), default=0)
        return [text for length, text in found if length == longest]


def parse(body: bytes, token: str = PRODUCT) -> Robots:
    """Read the groups that name `token`, or else those for `*`."""
    groups: dict[str, Robots] = {}
    current: dict[str, Robots] = {}
    sitemaps = []
    is_complete = False
    for name, value in _records(body):
        if name == "sitemap":
            sitemaps.append(value.encode("latin-1").decode(errors="replace"))
        elif name == "user-agent":
            if is_complete:
                current, is_complete = {}, False
            agent = _leading_token(value)
            if agent in ("*", token.lower()):
                current[agent] = groups.setdefault(agent, Robots())
        else:
            # A Crawl-delay or a preference is enough: its author did not mean the next group's rules.
            is_complete = True
            for group in current.values() if value else ():
                _add(group, name, value)
    robots = groups.get(token.lower()) or groups.get("*") or Robots()
    robots.rules.sort(reverse=True)
    robots.sitemaps = sitemaps
    return robots


def _add(group: Robots, name: str, value: str) -> None:
    if name == "crawl-delay":
        group.delay = max(group.delay, _seconds(value))
    elif name in (CONTENT_SIGNAL, CONTENT_USAGE):
        path, _, statement = value.replace("\t", " ").partition(" ") if value.startswith("/") else ("", "", value)
        group.preferences.append((name, _rule(name, path), statement))
    else:
        group.rules.append(_rule(name, value))


@cache
def token_of(user_agent: str) -> str:
    """The name that a User-Agent goes by in robots.txt: `Foo` in `Mozilla/5.0 (compatible; Foo/1.0)`."""
    match = re.search(r"compatible;\s*([A-Za-z_-]+)", user_agent)
    token = (match[1] if match else _leading_token(user_agent)).lower()
    return PRODUCT if token in ("", "*", "mozilla") else token


def directives(values: Iterable[str], token: str) -> set[str]:
    """The directives, such as `noindex`, that apply to `token` in these header or `<meta>` values."""
    found = set()
    for value in values:
        applies = True
        for part in value.lower().split(","):
            name, colon, rest = part.partition(":")
            if colon and name.strip() not in _DIRECTIVES_WITH_VALUES and re.fullmatch(r"\s*[a-z_-]+\s*", name):
                applies, part = name.strip() == token, rest
            if applies and ":" not in part:
                found.update(re.findall(r"[a-z-]+", part))
    return found | {"noindex", "nofollow"} if "none" in found else found


def _records(body: bytes) -> Iterator[tuple[str, str]]:
    if body.startswith((b"\xff\xfe", b"\xfe\xff")):
        body = body.decode("utf-16", "replace").encode()
    lines = _BOM.sub(b"", body[:SIZE_LIMIT]).splitlines()
    if len(body) > SIZE_LIMIT:
        lines.pop()  # Half a rule would say something else.
    for line in lines:
        if match := _RECORD.match(line.decode("latin-1")):
            yield _FIELD_OF[match[1].lower()], match[2].strip(" \t")


def _leading_token(text: str) -> str:
    match = _TOKEN.match(text.strip())
    return match[0].lower() if match else ""


def _rule(name: str, value: str) -> Rule:
    pattern = _normalized(value)
    pieces = pattern.removesuffix("$").replace("$", "%24").split("*")
    line = f"{name.title()}: {value.encode('latin-1').decode(errors='replace')}"
    return Rule(len(pattern), name == "allow", tuple(pieces), pattern.endswith("$"), line)


def _comparable(target: str) -> str:
    return _normalized(target.encode().decode("latin-1")).replace("*", "%2A").replace("$", "%24")


def _normalized(octets: str) -> str:
    """Normalizes percent-encoding, so that a rule and a path can be compared (RFC 9309, section 2.2.2)."""

    def respell(match: re.Match[str]) -> str:
        if match[1] is None:
            return quote_from_bytes(match[0].encode("latin-1"))
        character = chr(int(match[1], 16))
        return character if _UNRESERVED.match(character) else match[0].upper()

    return _ESCAPE_OR_UNSAFE.sub(respell, octets)


def _seconds(value: str) -> float:
    try:
        seconds = float(value.replace(",", ".").removesuffix("s"))
    except ValueError:
        return 0.0
    return seconds if math.isfinite(seconds) else 0.0
