"""Makes the files of a copy: each page, and then the resources that it is the first to need.

Pages of different runs may need different copies of one asset, so a URL may have several files.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from functools import lru_cache, partial
from html import escape

from salticid.errors import FetchError
from salticid.export.folders import Files
from salticid.export.offline import own_pages
from salticid.export.offline.names import Names, address
from salticid.export.offline.own_pages import Gap, Listed
from salticid.model import reasons, units
from salticid.model.assets import as_style_sheet
from salticid.model.page import Page
from salticid.model.visit import Visit
from salticid.reports.resources import Resources
from salticid.store import mementos, queries, runs
from salticid.store.archive import Unreadable
from salticid.store.mementos import Memento
from salticid.store.reader import Reader, Version
from salticid.web import link_extractor, media, urls
from salticid.web.rewriter import Links, Rewriter, Use, decode_css, rewrite_css

_DEEPEST = 16  # Style sheets and frames within each other.


def files(
    reader: Reader,
    as_of: float | None,
    counting: Callable[[Iterator[Version]], Iterator[Version]],
    say: Callable[[str], None],
) -> Files:
    """`say` is told, at the end, where to start and what the copy lacks."""
    with closing(Resources(reader)) as resources:
        copy = _Copy(reader, as_of, resources)
        for version in counting(iter(copy.versions)):
            yield from copy.files_of(version)
    if not copy.pages:
        return
    times = [units.iso(pick(version.fetched_at for version in copy.versions))[:10] for pick in (min, max)]
    about = [f"Pages: {len(copy.pages):,}, fetched {' to '.join(dict.fromkeys(times))}. No script runs in them."]
    lacking = list(copy.lacking())
    yield own_pages.ENTRY, own_pages.entry(about + lacking, copy.starts(), copy.pages, copy.gaps)
    for line in (f"Start at its {own_pages.ENTRY}{', which lists what is missing' if copy.gaps else ''}.", *lacking):
        say(line)
    if reader.manifest.signed_in:
        say("The crawl was signed in, so the copy's pages are as that account saw them.")


class _Copy:
    def __init__(self, reader: Reader, as_of: float | None, resources: Resources) -> None:
        self._reader, self._as_of, self._resources = reader, as_of, resources
        self._settings, self._names = reader.manifest.settings, Names()
        self.pages: dict[str, Listed] = {}
        self.versions: list[Version] = []
        self.gaps: dict[str, Gap] = {}
        for version in filter(reader.can_read, reader.versions(as_of)):
            self.versions.append(version)
            self.pages[version.url] = Listed(self._names.new(version.url, _type_of(self._page(version))))
        self._since = {version.url: version.fetched_at for version in self.versions}
        self._hosts = set(map(urls.host, self.pages))
        self._left_live: set[int] = set()  # The URLs on those hosts that links lead to, and that the copy lacks.
        self._destination = lru_cache(maxsize=100_000)(self._follow)
        self._made: dict[object, str | None] = {}
        self._first: dict[str, str] = {}  # The name of each style sheet's or frame's first file.
        self._by_content: dict[str, dict[bytes, str]] = {}
        # Of the page that is being written.
        self._moment, self._run = 0.0, (0.0, 0.0)
        self._ready: list[tuple[str, bytes | Iterable[bytes]]] = []
        self._absent: dict[str, str] = {}
        self._within: list[str] = []

    def files_of(self, version: Version) -> Files:
        self._moment = mementos.last_fetched(self._reader, version, self._as_of)
        self._run, self._ready, self._absent = runs.around(self._reader, self._moment), [], {}
        page, name = self._page(version), self.pages[version.url].name
        try:
            content = self._content(page, name)
            viewer = self._picture(version.url, name) if name.endswith(".svg") else ""
            self.pages[version.url] = Listed(name, page.title, viewer)
        except FetchError as refusal:
            self._absent[version.url] = str(refusal)
            content = own_pages.notice("This cannot be shown", f"<p>{escape(f'{version.url}: {refusal}.')}</p>")
        if new := {url: why for url, why in self._absent.items() if url not in self.gaps}:
            known = {one.url: one.reason for one in self._resources.missing(version, self._moment)}
            for url, why in new.items():
                words = reasons.explain(known.get(url) or "not stored")
                self.gaps[url] = Gap(version.url, why or words.meaning + (words.remedy and f" ({words.remedy})"))
        return [(name, content), *self._ready]

    def starts(self) -> list[str]:
        """The pages that the seeds lead to, or else the first."""
        seeds = (self._destination(url)[0] for url, _ in queries.seeds(self._reader))
        return [url for url in dict.fromkeys(seeds) if url in self.pages] or [next(iter(self.pages))]

    def lacking(self) -> Iterator[str]:
        if self.gaps:
            remedy = "" if self._settings.assets else f" {reasons.explain('assets-off').remedy}, in a crawl."
            yield f"Resources that the copy lacks: {len(self.gaps):,}.{remedy}"
        if self._reader.lost:
            yield f"Pages that cannot be read: {len(self._reader.lost):,}."
        if self._left_live:
            yield f"Links to what is not stored lead to the live site: {len(self._left_live):,} of its addresses."

    def _page(self, version: Version) -> Page:
        return Page(Visit(version.url), version.place.read(version.fetched_at), self._settings)

    def _content(self, page: Page, name: str) -> bytes:
        """Raises `FetchError`."""
        locate = partial(self._locate, name.rpartition("/")[0])
        load = partial(mementos.small_asset, self._reader, self._moment)
        links = Links(lambda reference: page.outline.resolve(reference), locate, load)
        if page.markup is not None:
            rewriter = Rewriter(links, self._settings.max_nesting, keeps_targets=True)
            return rewriter.document(page.markup, own_pages.HEAD + self._refresh(page, links)).encode(errors="replace")
        if page.content_type == "text/css":
            css = decode_css(page.body, page.capture.header("content-type"))
            return rewrite_css(css, links).encode(errors="replace")
        return page.body

    def _refresh(self, page: Page, links: Links) -> str:
        """A page that only sends its visitor on still does so, within the copy."""
        if not page.signpost or (there := self._destination(page.signpost)[0]) == page.url or there not in self.pages:
            return ""
        reference = link_extractor.refresh_target(page.capture.header("refresh")) or page.outline.refresh
        return own_pages.refresh(links.relink(reference or "", Use.LINK) or "")

    def _locate(self, folder: str, url: str, use: Use) -> str | None:
        fragment = ""
        if use is Use.LINK:
            target, fragment, is_file = self._destination(url)
            name = self.pages[target].name if target in self.pages else self._resource(target, use) if is_file else None
            if not name:
                self._left_live.update([hash(url)] if urls.host(url) in self._hosts else [])
                return url
        elif not (name := self._resource(url, use)):
            self._absent.setdefault(url, "")
            return None
        if use in (Use.LINK, Use.FRAME) and name.endswith(".svg"):
            name = self._picture(url, name)
        return address(name, folder) + fragment

    def _follow(self, url: str) -> tuple[str, str, bool]:
        """Where a link leads in the end, the fragment that a redirect gives it, and whether a file is stored there."""
        fragment = ""
        for _ in range(urls.MOST_REDIRECTS):
            if url in self.pages:
                break
            found = mementos.of(self._reader, url)
            then = [one for one in found if self._as_of is None or one.at <= self._as_of] or found[:1]
            if then and (onward := mementos.target(self._reader, then[-1])):
                _, mark, own = then[-1].read(self._settings).capture.header("location").partition("#")
                url, fragment = onward, "" if urls.route(onward) else mark + own or fragment
            elif then:
                return url, fragment, not any(one.is_page or media.is_html(one.content_type) for one in then)
            elif onward := mementos.stored_under(self._reader, url):
                url = onward
            else:
                break
        return url, fragment, False

    def _resource(self, url: str, use: Use) -> str | None:
        """The name of the file that the present page gets for a URL."""
        found = mementos.resource(self._reader, url, self._moment)
        if not found:
            return None
        if found.has_failed:
            self._absent.setdefault(url, "only a part of it is stored")
        is_current = found.at >= self._since.get(found.url, float("inf")) and found.at <= (self._as_of or found.at)
        if found.is_page and is_current and use is Use.FRAME:
            return self.pages[found.url].name
        if found.url in self._within or len(self._within) > _DEEPEST:
            return self._first.get(found.url)
        if (found.response, self._run) in self._made:
            return self._made[found.response, self._run]
        if found.response in self._made:
            return self._made[found.response]
        try:
            return self._make(found, use)
        except (Unreadable, FetchError) as problem:
            self._absent[url] = "its record is damaged" if isinstance(problem, Unreadable) else str(problem)
            return None

    def _make(self, found: Memento, use: Use) -> str | None:
        if (stream := found.stream()) and stream.place.seems_intact():
            return self._add(found.response, found.url, stream.content_type, stream.pieces(0, stream.size))
        if stream:
            raise Unreadable(found.url)
        page = found.read(self._settings)
        page = as_style_sheet(page) if use is Use.STYLE else page
        if page.markup is not None and use is not Use.FRAME:  # It stands in for a picture that is gone.
            return None
        if page.markup is None and page.content_type != "text/css":
            return self._add(found.response, found.url, page.content_type, page.body)
        name = self._made[found.response, self._run] = self._rewritten(page)
        return name

    def _rewritten(self, page: Page) -> str:
        """What a style sheet or a frame refers to may differ between runs, so its files are told apart by content."""
        if page.url not in self._first:
            self._first[page.url] = self._names.new(page.url, page.content_type)
        self._within.append(page.url)
        try:
            content = self._content(page, self._first[page.url])
        finally:
            self._within.pop()
        known = self._by_content.setdefault(page.url, {})
        if (digest := hashlib.sha256(content).digest()) not in known:
            is_first = not known and self._first[page.url].endswith(".css") == (page.markup is None)
            known[digest] = self._first[page.url] if is_first else self._names.new(page.url, page.content_type)
            self._ready.append((known[digest], content))
        return known[digest]

    def _picture(self, url: str, name: str) -> str:
        """The page that shows an SVG file."""
        if name not in self._made:
            self._made[name] = viewer = self._names.new(url, "text/html")
            self._ready.append((viewer, own_pages.picture(address(name, viewer.rpartition("/")[0]))))
        return self._made[name] or name

    def _add(self, key: object, url: str, content_type: str, content: bytes | Iterable[bytes]) -> str:
        name = self._made[key] = self._names.new(url, content_type)
        self._ready.append((name, content))
        return name


def _type_of(page: Page) -> str:
    with suppress(FetchError):
        return page.content_type
    return "text/html"  # That of the notice.
