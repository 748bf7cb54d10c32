"""Which pages the Markdown exports leave out: those that add no text, listings of others, and a site's machinery.

It is decided from the stored pages alone, so it holds for any time in a folder's past.
"""

from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cached_property, lru_cache

from salticid.derived.usage import permission
from salticid.extract.document import with_comments
from salticid.model.reasons import PART_OF
from salticid.model.visit import State
from salticid.policies import views
from salticid.policies.views import Evidence, PageText
from salticid.reports.listings import Listing, listing_of, may_be_listing
from salticid.reports.rows import Row, Selection
from salticid.reports.tables import pages
from salticid.store.reader import Reader, Version
from salticid.web import media, url_templates, urls

_CACHED = 200  # Pages.


def content_pages(reader: Reader, selection: Selection, left_out: Counter[str]) -> Iterator[Row]:
    """The rows of `pages` that add text, or all if the selection says so. The others are counted by reason."""
    if selection.all:
        return pages(reader, selection)
    omissions = Omissions(reader, selection)
    rows = pages(reader, selection, omissions.texts)  # Shared, so that no page is extracted twice.

    def sifted() -> Iterator[Row]:
        with closing(omissions):
            for page in rows:
                if reason := omissions.reason(page):
                    left_out[reason] += 1
                else:
                    yield page

    return sifted()


class Omissions:
    def __init__(self, reader: Reader, selection: Selection) -> None:
        from salticid.derived.texts import Texts

        self._reader, self._selection, self.texts = reader, selection, Texts(reader)
        self._text_at = lru_cache(_CACHED)(self._read)
        self._words_at = lru_cache(_CACHED // 2)(self._read_words)
        self._listing_at = lru_cache(10 * _CACHED)(self._listing)

    def close(self) -> None:
        self.texts.close()

    def reason(self, page: Row) -> str | None:
        if not (page.markdown or page.comments):
            return "without text"
        if page.duplicate_of:
            return "duplicate"
        is_suspect = page.noindex or page.canonical not in (None, page.url) or not media.is_html(page.content_type)
        if is_suspect and self.machinery(page.url):
            return "machinery"
        return "listing" if may_be_listing(page.url, page.markdown) and self.is_listing(page.url) else None

    def machinery(self, url: str) -> Evidence | None:
        page = self._text_at(url)
        if not page or not page.source:
            return None
        if "noindex" in page.directives:
            sibling = self._sibling(page)
            return views.evidence(page, sibling, self._text_at, self._indexable[urls.site(url)] >= views.ENOUGH_CONTENT)
        is_suspect = not page.is_html or page.canonical not in (None, url)
        return views.evidence(page, None, self._text_at, False) if is_suspect else None

    def is_listing(self, url: str) -> bool:
        """Whether all its text is on pages that are not left out themselves."""
        listing = self._listing_at(url)
        return listing is not None and all(self._stays(entry, listing) for entry in listing.entries)

    def _stays(self, entry: str, listing: Listing) -> bool:
        other = self._listing_at(entry)
        return not self.machinery(entry) and (other is None or other[:2] < listing[:2])

    def _listing(self, url: str) -> Listing | None:
        page = self._text_at(url)
        return listing_of(page, self._text_behind, self._words_at) if page and page.source and page.is_html else None

    def _text_behind(self, link: str) -> PageText | None:
        """Of the page that a link leads to, also through a redirect or a permalink that was not fetched."""
        if (page := self._text_at(link)) or not (entry := self._reader.find(link)):
            return page
        is_pointer = entry.state is State.REDIRECTED or entry.detail.startswith(PART_OF)
        return self._text_at(entry.detail.removeprefix(PART_OF)) if is_pointer else None

    @cached_property
    def _indexable(self) -> Counter[str]:
        return Counter(urls.site(one.url) for one in self._versions() if "noindex" not in one.flags)

    def _sibling(self, page: PageText) -> PageText | None:
        """The page of its template that is nearest in length, since a tool may have several notices."""
        marked, size = self._marked[self._template(page)], len(page.markdown)
        place = bisect_left(marked, (size, page.url))
        near = [(abs(other - size), url) for other, url in marked[max(0, place - 1) : place + 2] if url != page.url]
        return self._text_at(min(near)[1]) if near else None

    @cached_property
    def _marked(self) -> dict[str, list[tuple[int, str]]]:
        """The length and URL of each page that is marked noindex, by template and in order."""
        found = defaultdict[str, list[tuple[int, str]]](list)
        marked = (one for one in self._versions() if "noindex" in one.flags and self._indexable[urls.site(one.url)])
        for page in filter(None, (self._text_at(version.url) for version in marked)):
            insort(found[self._template(page)], (len(page.markdown), page.url))
        return found

    def _template(self, page: PageText) -> str:
        subject = views.subject_of(page, self._text_at)
        return url_templates.template(page.url, subject.url if subject else None)

    def _versions(self) -> Iterator[Version]:
        return self._reader.versions(self._selection.as_of)

    def _version(self, url: str) -> Version | None:
        version = self._reader.current_version(url, self._selection.as_of)
        is_chosen = version and (version.score or 0) >= (self._selection.min_score or 0) and self._may_use(url)
        return version if is_chosen else None

    @cached_property
    def _may_use(self) -> Callable[[str], bool]:
        return permission(self._reader, self._selection.as_of, self._selection.use)

    def _read(self, url: str) -> PageText | None:
        version, entry = self._version(url), self._reader.find(url)
        if not version or not entry:
            return None
        ((_, derived),) = self.texts.of([version])
        fields, visit = derived.fields(), entry.visit
        if not media.is_html(fields["content_type"]) and not media.is_text(fields["content_type"]):
            return None
        return PageText(
            url,
            fields["headline"] or "",
            with_comments(fields["markdown"], fields["comments"]),
            media.is_html(fields["content_type"]),
            fields["canonical"],
            fields["date"],
            version.flags.split(),
            self._reader.links(version),
            None if visit.is_seed or visit.nesting else visit.source,
            visit.text,
        )

    def _read_words(self, url: str) -> set[str]:
        from salticid.derived.derive import page_of

        version = self._version(url)
        if not version or not self._reader.can_read(version):
            return set()
        stretches = set(page_of(version, self._reader.manifest.settings).visible_text.split())
        return set(views.words(" ".join(stretches)))
