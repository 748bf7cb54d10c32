"""The `Link` header (RFC 8288), and the relations that lead a visitor on, there or in a `<link>` element."""

import re
from collections.abc import Iterable, Iterator, Mapping

from salticid.web import media, urls

_NAVIGATION = frozenset({"next", "prev", "previous", "first", "last", "up", "contents", "chapter", "section"})
_FEEDS = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")
_QUOTED = r'"(?:[^"\\]|\\.)*+"?'
_LINK = re.compile(rf"<([^<>]*+)>((?:{_QUOTED}|[^,<])*+)")
_PARAMETER = re.compile(rf";\s*+([\w*-]++)\s*+(?:=\s*+({_QUOTED}|[^;]*+))?")


def parse(values: Iterable[str], url: str) -> Iterator[tuple[str, dict[str, str]]]:
    """The target and the parameters of each link from the response at `url`. The values are given as Latin-1."""
    for reference, written in (link for value in values for link in _LINK.findall(value)):
        # Of a repeated parameter, the first counts.
        parameters = {name.lower(): value.strip().strip("\"'") for name, value in reversed(_PARAMETER.findall(written))}
        is_ours = "anchor" not in parameters or urls.from_header(parameters["anchor"], url) == url
        if is_ours and (target := urls.from_header(reference.strip(), url)):
            yield target, parameters


def is_navigation(relations: str | None, language: str | None) -> bool:
    """Whether a link with this `rel` and `hreflang` leads to another page, and not to a resource or a service."""
    return bool(language) or not _NAVIGATION.isdisjoint((relations or "").lower().split())


def is_feed(media_type: str | None) -> bool:
    return bool(media_type) and media.essence(media_type or "") in _FEEDS


def pages(links: Iterable[tuple[str, Mapping[str, str]]]) -> dict[str, str]:
    """Those that lead to pages, each with its title."""
    return {url: own.get("title", "") for url, own in links if is_navigation(own.get("rel"), own.get("hreflang"))}
