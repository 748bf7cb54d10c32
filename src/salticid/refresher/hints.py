"""What sitemaps, feeds and links say about other pages, and how far each kind of hint can be believed on a host.

A hint can be wrong in two ways. A sitemap that stamps every page with today's date claims changes that are none, and
one that is never rebuilt hides real ones. A claim is judged against what the page's rate of change predicts anyway.
"""

import html
import re
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat

from salticid.model.page import Page
from salticid.web import cache_headers, sitemaps
from salticid.web.link_extractor import Outline
from salticid.web.sitemaps import SitemapEntry

_NUMBER = re.compile(r"\d+")
_ENTRY = re.compile(r"<(?:\w+:)?(?:item|entry)[\s>]")
_ENTRY_END = re.compile(r"</(?:\w+:)?(?:item|entry)\s*>")
_CONTENT = re.compile(r"<(content:encoded|content|description|summary)(?:\s[^<>]*+)?>(.*?)(?:</\1\s*>|\Z)", re.DOTALL)
_FEW, _MOST_COMPARED = 3, 100  # Entries.
_SHORTEST_PASSAGE = 30  # Characters.


def entries(listing: Page) -> list[SitemapEntry]:
    limit = listing.settings.max_sitemap_size
    return sitemaps.parse(listing.body, listing.url, limit, listing.capture.header("content-type"))


def is_news(entry: SitemapEntry, before: Mapping[str, str], checked_at: float, now: float) -> bool:
    """A date that has moved counts even if it is older than our visit: an edit may be published days later."""
    has_moved = before.get(entry.url, entry.modified) != entry.modified
    return has_moved or checked_at < (cache_headers.parse_time(entry.modified) or 0) <= now


def feed_news(old: Page, earlier: Sequence[SitemapEntry], new: Page, later: Sequence[SitemapEntry]) -> list[str]:
    """The URLs of the entries that a feed has gained or rewritten. No clock is needed to see that."""
    before, after = _digests(old, earlier), _digests(new, later)
    kept = before.keys() & after.keys()
    rewritten = {key for key in kept if before[key] != after[key]}
    if len(rewritten) > max(len(kept) / 2, _FEW):
        rewritten = set()  # It is the feed's template, or its advertisements.
    oldest = min((cache_headers.parse_time(date) or 0 for _, date in before), default=0)
    listed = {url for url, _ in before}

    def moves_up(url: str, date: str) -> bool:
        """Into the room that a deleted entry has left."""
        return url not in listed and len(after) <= len(before) and (cache_headers.parse_time(date) or oldest) < oldest

    return [key[0] for key in after if key in rewritten or (key not in kept and not moves_up(*key))]


def outdated(feed: Page, parsed: Sequence[SitemapEntry], stored_text: Callable[[str], str | None]) -> list[str]:
    """The pages that lack a passage of their entry. None, if most do: then the feed does not quote them."""
    lacks = {}
    for entry, source in _with_sources(feed, parsed)[:_MOST_COMPARED]:
        if (text := stored_text(entry.url)) is not None:
            page = _squeezed(text)
            lacks[entry.url] = any(passage not in page for passage in _passages(source))
    found = [url for url, is_lacking in lacks.items() if is_lacking]
    return found if 2 * len(found) <= len(lacks) else []


def _passages(source: str) -> Iterator[str]:
    """The longer runs of text in an entry's fullest field, apart from one that is cut short."""
    content = max((match[2] for match in _CONTENT.finditer(source)), key=len, default="").strip()
    if content.startswith("<![CDATA["):
        content = content.removeprefix("<![CDATA[").removesuffix("]]>")
    elif not content.startswith("<"):
        content = html.unescape(content)
    runs = map(_squeezed, Outline(content.encode(errors="replace"), "http://feed.invalid/").visible_text().split("\0"))
    return (run for run in runs if len(run) >= _SHORTEST_PASSAGE and not run.rstrip("]").endswith(("…", "...")))


def _squeezed(text: str) -> str:
    return "".join(text.replace("\0", "").split())


def _digests(feed: Page, parsed: Sequence[SitemapEntry]) -> dict[tuple[str, str], int]:
    """Of the source of the entries with each URL and date."""
    digests: dict[tuple[str, str], int] = {}
    for entry, source in _with_sources(feed, parsed):
        key = entry.url, entry.modified
        digests[key] = zlib.crc32(source.encode(errors="replace"), digests.get(key, 0))
    return digests


def _with_sources(feed: Page, parsed: Sequence[SitemapEntry]) -> list[tuple[SitemapEntry, str]]:
    """Each entry with its XML, which is left empty if the two cannot be paired."""
    in_feed = [entry for entry in parsed if entry.in_feed]
    sources = [_ENTRY_END.split(part, 1)[0] for part in _ENTRY.split(feed.source)[1:]]
    return list(zip(in_feed, sources if len(sources) == len(in_feed) else repeat(""), strict=False))


def retitled(before: Mapping[str, str], links: Mapping[str, str]) -> list[str]:
    """The links whose words have changed. Their numbers may be counts."""
    return [url for url, text in links.items() if _NUMBER.sub("", before.get(url, text)) != _NUMBER.sub("", text)]


_FADE = 0.99  # At each visit, so that a site can mend its ways or lose them.
_WORTH_HEEDING = 0.2
_CONVINCING, _LEAST_PROOF = 0.6, 2.0
_PROBATION = 30  # Changes that it must tell of, with none kept quiet, after it has kept one quiet.
_AUDITS_PER_CHANGE, _AUDITS_PER_EXPECTED = 0.04, 0.02


@dataclass(slots=True)
class HintReliability:
    # Of the visits where it claimed a change: those beyond what was expected, and the most that there could have been.
    confirmed: float = 0.0
    claimed: float = 0.0
    probation: int = 0  # Changes that it has yet to tell of, before its silence is believed again.
    audits: float = 0.0  # Visits that may be spent on checking it.
    audited_until: float = 0.0

    @property
    def credit(self) -> float:
        """The chance that a claim adds to a page's own."""
        credit = (self.confirmed + 0.5) / (self.claimed + 1)
        return credit if credit >= _WORTH_HEEDING else 0.0

    @property
    def is_unrefuted(self) -> bool:
        return self.credit >= _CONVINCING and not self.probation

    @property
    def vouches(self) -> bool:
        """Whether its silence means that a page has not changed."""
        return self.is_unrefuted and self.confirmed >= _LEAST_PROOF

    def audits_until(self, now: float, rate: float) -> int:
        """They are also earned by time, or one that fell silent would never be found out."""
        self.audits += _AUDITS_PER_EXPECTED * rate * max(now - (self.audited_until or now), 0)
        self.audited_until = now
        return int(self.audits)

    def claimed_a_change(self, changed: bool, chance_otherwise: float) -> None:
        self.confirmed = self.confirmed * _FADE + changed - chance_otherwise
        self.claimed = self.claimed * _FADE + 1 - chance_otherwise
        self.audits += _AUDITS_PER_CHANGE * changed
        self.probation = max(0, self.probation - changed)

    def kept_quiet(self, changed: bool) -> None:
        self.probation = _PROBATION if changed else self.probation
        self.audits = max(0.0, self.audits - 1)
