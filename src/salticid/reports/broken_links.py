"""The tables `broken` and `redirects`, for a site's owner."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, suppress
from functools import cache, lru_cache

from salticid.derived.derive import page_of
from salticid.errors import FetchError
from salticid.model import reasons
from salticid.model.page import Page
from salticid.policies.link_checks import NOT_A_FILE
from salticid.reports.link_outcomes import DOUBTS, Outcome, Outcomes
from salticid.reports.resources import Resources
from salticid.reports.rows import Row, Selection
from salticid.store import answers
from salticid.store.reader import Reader, Version
from salticid.web import assets, fragments, media, urls
from salticid.web.fragments import Presence

_PAGES_CACHED = 2000
_LONGEST_TEXT = 300
_ABSOLUTE = 'a[href*=":"], area[href*=":"], img[src*=":"]'
_ON_DISK = re.compile(r"file:|[a-z]:[/\\]", re.IGNORECASE)
_ON_WEB = re.compile(r"https?:", re.IGNORECASE)
_OF_FRAGMENTS = {Presence.SCRIPTED: "scripted-fragment", Presence.UNRENDERED: "unrendered-fragment"}

_Link = tuple[str, str, str, Outcome]  # With its source, its target and its text.


def redirects(reader: Reader, selection: Selection) -> Iterator[Row]:
    outcomes = Outcomes(reader, selection.as_of)
    for url in answers.ever_redirected(reader):
        if hop := outcomes.redirect(url):
            yield Row(url=url, target=hop.target, status=hop.status)


def broken(reader: Reader, selection: Selection, note: Callable[[str], None]) -> Iterator[Row]:
    """After the last row, `note` is told how many links were not checked, and why."""
    unchecked: dict[str, str] = {}
    yield from rows(reader, selection.as_of, unchecked)
    if unchecked:
        lines = [f"Links not checked: {len(unchecked):,}"]
        for name, count in Counter(unchecked.values()).most_common():
            reason = explain_doubt(name)
            lines.append(f"{count:{len(f'{len(unchecked):,}') + 2},}  {reason.meaning}")
            lines[-1] += f" ({reason.remedy})" if reason.remedy else ""
        note("\n".join(lines))


def rows(reader: Reader, as_of: float | None, unchecked: dict[str, str]) -> Iterator[Row]:
    """`unchecked` is given the reason for each target of which it is not known whether it works."""
    with closing(_Links(reader, as_of)) as links:
        for source, target, text, (_, status, error, doubt, _) in links.all():
            if error:
                yield Row(source=source, target=target, text=text[:_LONGEST_TEXT], status=status, error=error)
            elif doubt:
                unchecked[target] = doubt


def explain_doubt(name: str) -> reasons.Reason:
    return DOUBTS.get(name) or reasons.explain(name)


class _Links:
    """The links and resources of the pages that were current at a time, each with its outcome."""

    def __init__(self, reader: Reader, as_of: float | None) -> None:
        self._reader, self._as_of, self._outcomes = reader, as_of, Outcomes(reader, as_of)
        self._version = lru_cache(_PAGES_CACHED)(self._readable_version)
        self._page = lru_cache(2)(self._read)
        self._names = lru_cache(_PAGES_CACHED)(self._read_names)
        self._scripts = lru_cache(2)(lambda one: fragments.Scripts(self._page(one).tree, "rendered" in one.flags))
        self._presence = lru_cache(_PAGES_CACHED * 10)(self._look_for)
        self._resources, self._indirect = Resources(reader, as_of), set[tuple[str, str]]()

    def close(self) -> None:
        self._resources.close()

    def all(self) -> Iterator[_Link]:
        for version in self._reader.versions(self._as_of):
            links, parts = self._reader.links(version), {}
            if self._reader.can_read(version):
                with suppress(FetchError):  # It is past a limit that has since been lowered.
                    parts = _parts(self._page(version))
                    yield from self._loaded(version, links)
                    yield from _malformed(self._page(version))
            for target, text in links.items():
                yield version.url, target, text, self._outcomes.of(target)
            for (url, fragment), text in parts.items():
                if outcome := self._of_part(url, fragment):
                    yield version.url, f"{url}#{fragment}", text, outcome

    def _loaded(self, version: Version, links: Collection[str]) -> Iterator[_Link]:
        """A page's resources, apart from its links. What a style sheet or the like names comes once, as its own."""
        labels = None
        for url, _, source, reason, _ in self._resources.of(version):
            if source == version.url:
                if url in links:
                    continue
            elif (source, url) in self._indirect or self._version(source):
                continue
            else:
                self._indirect.add((source, url))
            outcome = self._outcomes.of(url)
            if reason == "stand-in" and not (outcome.error or outcome.doubt):
                outcome = outcome._replace(error=NOT_A_FILE)
            if outcome.error and labels is None:
                labels = _labels(self._page(version))
            yield source, url, (labels or {}).get(url, ""), outcome

    def _of_part(self, url: str, fragment: str) -> Outcome | None:
        """None if the link to the page as a whole has said all."""
        outcome = self._outcomes.of(url)
        fragment = fragment if outcome.fragment is None else fragments.of(f"#{outcome.fragment}")
        if outcome.error or outcome.doubt or not fragment:
            return None
        version = self._version(outcome.url)
        if not version:
            return outcome._replace(doubt="unstored-fragment")
        try:
            presence = self._presence(version, fragment)
        except FetchError as refusal:
            return outcome._replace(doubt=refusal.reason)
        if presence is Presence.MISSING:
            return outcome._replace(error=f"no #{fragment} in {'the page' if outcome.url == url else outcome.url}")
        return outcome._replace(doubt=_OF_FRAGMENTS.get(presence))

    def _look_for(self, version: Version, fragment: str) -> Presence:
        if fragments.is_among(fragment, self._names(version)):
            return Presence.FOUND
        page = self._page(version)
        if "truncated" in version.flags:
            raise FetchError("unstored-fragment", version.url)
        if page.content_type == media.PDF:
            from salticid.extract.documents import pdf

            if not (contents := pdf.destinations(page.body)):
                raise FetchError("unstored-fragment", version.url)
            return Presence.FOUND if fragments.in_pdf(fragment, *contents) else Presence.MISSING
        if page.markup is None:  # Other types give a fragment other meanings, or none.
            return Presence.FOUND
        if page.signpost:  # A script often takes the fragment along.
            return Presence.SCRIPTED
        return Presence.UNRENDERED if "shell" in version.flags else self._scripts(version).presence(fragment)

    def _readable_version(self, url: str) -> Version | None:
        version = self._reader.current_version(url, self._as_of)
        return version if version and self._reader.can_read(version) else None

    def _read(self, version: Version) -> Page:
        return page_of(version, self._reader.manifest.settings)

    def _read_names(self, version: Version) -> frozenset[str]:
        return fragments.names(self._page(version).tree)


def _malformed(page: Page) -> Iterator[_Link]:
    """The links and images that no visitor can follow, so that the crawl never asked for them."""
    seen = set()
    for node in page.tree.css(_ABSOLUTE):
        written = (node.attributes.get("src" if node.tag == "img" else "href") or "").strip()
        error = "a file on a local disk" if _ON_DISK.match(written) else None
        if _ON_WEB.match(written) and assets.is_address(written) and not page.outline.resolve(written):
            error = "not a valid address"
        if error and written not in seen:
            seen.add(written)
            text = " ".join((node.attributes.get("alt") or node.text()).split())
            yield page.url, written[:_LONGEST_TEXT], text, Outcome(written, error=error)


def _labels(page: Page) -> dict[str | None, str]:
    """The `alt` of each image."""
    images = (node.attributes for node in reversed(page.tree.css('img[alt]:not([alt=""])')))
    return {
        page.outline.resolve(one.get("data-src") or one.get("src") or ""): " ".join((one["alt"] or "").split())
        for one in images
    }


def _parts(page: Page) -> dict[tuple[str, str], str]:
    """The first text of the links to each URL and fragment."""
    found: dict[tuple[str, str], str] = {}
    resolve, own = cache(page.outline.resolve), urls.without_route(page.url)
    for reference, text in fragments.links(page.tree):
        if url := resolve(reference.partition("#")[0] + "#"):
            key = page.url if url == own else url, fragments.of(reference)
            found[key] = found.get(key) or text
    return found
