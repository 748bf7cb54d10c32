"""The resources of each page, and why those that the archive lacks are missing."""

import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import NamedTuple

from salticid.derived.assets import NamedAssets
from salticid.derived.caches import digest
from salticid.errors import FetchError
from salticid.model import assets, reasons
from salticid.model.page import Page
from salticid.model.visit import Kind, State, Visit
from salticid.reports.rows import Row, Selection, Table, because
from salticid.spelling import Phrase
from salticid.store import answers, mementos, runs
from salticid.store.archive import Unreadable
from salticid.store.loads import Loads
from salticid.store.mementos import Memento
from salticid.store.reader import Reader, Version
from salticid.web import media, urls
from salticid.web.assets import DATA, FRAME

_REMEMBERED = 50_000
_MOST_LINES = 12
_FIRST_PAGES = 50
_WORD = re.compile(r"%..|([A-Za-z0-9]+)")  # An escape may be spelled otherwise in a page.
NOT_ASKED_FOR = "assets-off"


class Resource(NamedTuple):
    url: str
    kind: str  # One of `web.assets.KINDS`.
    source: str  # The page, or the style sheet, module or frame that names it.
    reason: str | None  # Why it is missing, as in `model/reasons.py`. None if it is stored.
    detail: str | None = None

    @property
    def status(self) -> int | None:
        """Of the live site's answer, if that was an error."""
        return int(self.reason[5:]) if self.reason and self.reason.startswith("http-") else None


class _Finding(NamedTuple):
    reason: str | None
    detail: str | None
    url: str = ""  # Where its redirects end.
    needs: tuple[tuple[str, str], ...] = ()  # The URL and kind of each asset that it names.


class Resources:
    """Finds the resources of stored pages. With `as_of`, later captures do not count.

    A file that has not changed since it was last known to be sound is trusted, unless `reads_all`.
    """

    def __init__(self, reader: Reader, as_of: float | None = None, reads_all: bool = False) -> None:
        self._reader, self._settings, self._as_of, self._reads_all = reader, reader.manifest.settings, as_of, reads_all
        self._named = NamedAssets(reader)
        self._findings: dict[object, _Finding] = {}
        self._problems = {problem.host: problem for problem in reader.host_problems()}

    def close(self) -> None:
        self._named.close()

    def of(self, version: Version, moment: float | None = None) -> list[Resource]:
        """All that a page loads, each URL once. `moment` is when it is replayed: by default, as it was last fetched."""
        moment = mementos.last_fetched(self._reader, version, self._as_of) if moment is None else moment
        run, found = runs.around(self._reader, moment), dict[str, Resource]()
        waiting = deque((url, kind, version.url) for url, kind in self.named_by(version).items())
        while waiting and len(found) < self._settings.max_links:
            url, kind, source = waiting.popleft()
            if url in found or url == version.url:
                continue
            if (url, kind, run) not in self._findings:
                if len(self._findings) > _REMEMBERED:
                    self._findings.clear()
                self._findings[url, kind, run] = self._find(url, kind, moment)
            finding = self._findings[url, kind, run]
            found[url] = Resource(url, kind, source, finding.reason, finding.detail)
            waiting += ((*needed, finding.url) for needed in finding.needs)
        return list(found.values())

    def missing(self, version: Version, moment: float | None = None) -> list[Resource]:
        return [resource for resource in self.of(version, moment) if resource.reason]

    def named_by(self, version: Version) -> dict[str, str]:
        """The kind of each URL that a page itself names, as sent or as rendered, or that its scripts load."""
        places = [version.place] if media.is_html(version.content_type) or not version.content_type else []
        if "rendered" in version.flags:
            places += [one.response for one in mementos.of(self._reader, version.url) if one.at == version.fetched_at]
        found = self.loads(version) or {}
        for place in places:
            try:
                found = found | self._named.of(version.url, place, version.fetched_at, FRAME)
            except Unreadable:  # The page itself is lost, which `verify` reports.
                continue
        return found

    def loads(self, version: Version) -> dict[str, str] | None:
        """None if its scripts have not been run."""
        return self._reader.tables(Loads, version.shard).of(version.fetch)

    def _find(self, url: str, kind: str, moment: float) -> _Finding:
        copy = mementos.resource(self._reader, url, moment)
        if copy and self._as_of is not None and copy.at > self._as_of:
            return _Finding("queued", None)
        if not copy or copy.has_failed:
            return _Finding(*self._why_absent(url, copy))
        place = copy.response
        try:
            if not (place.is_intact() if self._reads_all else place.seems_intact()):
                return _Finding("damaged", place.file.name)
            if kind not in (FRAME, DATA) and self._is_a_page(copy):
                return _Finding("stand-in", None)
            may_name = assets.may_name_others(kind, copy.content_type)
            needs = self._named.of(copy.url, place, copy.at, kind) if may_name else {}
        except Unreadable:
            return _Finding("damaged", place.file.name)
        return _Finding(None, None, copy.url, tuple(needs.items()))

    def _is_a_page(self, copy: Memento) -> bool:
        """Going by its bytes too, since many a generated picture or script is declared as HTML."""
        try:
            return media.is_html(copy.content_type) and media.is_html(media.sniff("", copy.read(self._settings).body))
        except FetchError:
            return False

    def _why_absent(self, url: str, part: Memento | None) -> tuple[str, str | None]:
        *_, url = urls.redirects_from(url, self._reader.redirect_of)
        entry, problem = self._reader.find(url), self._problems.get(urls.host(url))
        if entry and entry.reason and (entry.state is State.FAILED or entry.visit.kind is Kind.ASSET):
            return entry.reason, entry.detail or None
        if (stored := mementos.of(self._reader, url)) and stored[-1].status >= 400:  # As a browser's request was.
            return f"http-{stored[-1].status}", f"HTTP {stored[-1].status}"
        is_part = part or ((last := answers.last(self._reader, url, None)) and last.status == 206)
        if is_part and not (entry and entry.state is State.QUEUED):
            return "truncated", self._reader.last_error(url)
        if not self._settings.assets:
            return NOT_ASKED_FOR, None
        if entry and entry.reason:
            return entry.reason, entry.detail or None
        return (problem.reason, problem.detail) if problem else ("queued", None)


def rows(reader: Reader, selection: Selection) -> Iterator[Row]:
    with closing(Resources(reader, selection.as_of)) as resources:
        for version in reader.versions(selection.as_of):
            yield from (row_of(version, resource) for resource in resources.missing(version))


def of_page(reader: Reader, version: Version, as_of: float | None) -> list[Row]:
    with closing(Resources(reader, as_of)) as resources:
        return [row_of(version, resource) for resource in resources.missing(version)]


def row_of(version: Version, resource: Resource) -> Row:
    words = reasons.explain(resource.reason or "")
    row = Row(page=version.url, **resource._asdict(), status=resource.status)
    return Row(row, explanation=words.meaning, remedy=words.remedy or None)


def completeness(reader: Reader, as_of: float | None = None, reads_all: bool = False) -> Row:
    """For the whole crawl. A resource counts once, however many pages use it.

    `unrun` counts the pages of a crawl with assets whose scripts may load more than is known.
    """
    seen: set[int] = set()
    lacking: dict[int, str] = {}
    pages = incomplete = unrun = 0
    with closing(Resources(reader, as_of, reads_all)) as resources:
        for version in reader.versions(as_of):
            found = resources.of(version)
            seen.update(digest(resource.url) for resource in found)
            lacking |= (missing := {digest(one.url): one.reason for one in found if one.reason})
            pages, incomplete = pages + 1, incomplete + bool(missing)
            unrun += reader.manifest.settings.assets and resources.loads(version) is None
    return Row(
        resources=len(seen),
        missing=len(lacking),
        missing_by_reason=dict(Counter(lacking.values()).most_common()),
        pages=pages,
        incomplete_pages=incomplete,
        unrun=unrun,
    )


def lines(found: Row) -> Iterator[str]:
    """A `completeness`, in words."""
    if found.missing:
        counts = f"{found.missing:,} of {found.resources:,}, on {found.incomplete_pages:,} of {found.pages:,} pages"
        yield f"Missing resources: {counts} ({Phrase('the table `missing`', '“Missing resources”')} lists them)"
        width = len(f"{max(found.missing_by_reason.values()):,}") + 2
        for reason, count in list(found.missing_by_reason.items())[:_MOST_LINES]:
            words = reasons.explain(reason)
            yield f"{count:{width},}  {words.meaning}" + (f" ({words.remedy})" if words.remedy else "")
    elif found.resources:
        yield f"Resources stored: {found.resources:,}, with none missing"
    if found.unrun:
        unrun = reasons.explain("unrun")
        yield f"Pages {unrun.meaning}: {found.unrun:,} ({unrun.remedy})"


def use_of(reader: Reader, url: str) -> tuple[Version, Resource] | None:
    """The first current page that loads a URL.

    Parsing every page of a large crawl would take minutes. So past the first, which show what the site's style sheets
    need, only those count that have a part of its name.
    """
    word = max(_WORD.findall(urls.path(url).rpartition("/")[2]), key=len, default="").encode()
    candidates = (one for at, one in enumerate(reader.versions()) if at < _FIRST_PAGES or _has(reader, one, word))
    with closing(Resources(reader)) as resources:
        uses = ((version, one) for version in candidates for one in resources.of(version) if one.url == url)
        return next(uses, None)


def _has(reader: Reader, version: Version, word: bytes) -> bool:
    with suppress(Unreadable, FetchError):
        return word in Page(Visit(version.url), version.place.read(0), reader.manifest.settings).body
    return False


FIELDS = {
    **dict.fromkeys(("page", "url", "kind", "source", "reason"), str),
    "detail": str | None,
    "status": int | None,
    "explanation": str,
    "remedy": str | None,
}
TABLE = Table("missing", FIELDS, rows, noun="missing resource", if_empty=because("The pages have all that they load."))
