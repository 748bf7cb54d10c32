"""`map`: a site's URLs at the least cost. A survey comes first, and a crawl only if the listings will not do."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any

from salticid import features
from salticid.api.launch import launch
from salticid.api.messages import log, log_until_over
from salticid.api.scratch import check_options, failure, scratch_folder
from salticid.engine.response_errors import is_login_url
from salticid.engine.run import Running
from salticid.errors import Error, UsageError
from salticid.inputs import access
from salticid.inputs.seeds import Seed, from_arguments
from salticid.model.access import Access
from salticid.model.settings import OF_MAP
from salticid.model.visit import Kind, Referral, State
from salticid.policies.survey import UNSAMPLED, Survey, address_key
from salticid.reports import status
from salticid.reports.omissions import Omissions
from salticid.reports.rows import Row, Selection
from salticid.reports.tables import pages
from salticid.spelling import Opt
from salticid.store.queue import Queue, QueueEntry
from salticid.store.reader import Reader, reading
from salticid.web import llms_txt, robots, url_shapes, urls

_OF_A_BROWSER = ("render", "max_scrolls")
_LIMITS = {"max-pages": "max_pages", "max-time": "max_time"}


def map(url: str | Iterable[str], **options: Any) -> list[str]:
    """The URLs of a site's pages, sorted. Raises `Error` if there are none. The options are those of `salticid map`."""
    secrets = access.take_from(options)
    seeds = list(from_arguments([url] if isinstance(url, str) else url))
    return list_urls(seeds, options, secrets, log.info, log_until_over)


def list_urls(
    seeds: Sequence[Seed],
    options: Mapping[str, Any],
    secrets: Access,
    say: Callable[[str], None],
    watch: Callable[[Running], None],
) -> list[str]:
    check_options("map", options, OF_MAP)
    if not seeds:
        raise UsageError("Give a URL, such as https://example.org/docs/.")
    settings, survey, began = features.settings_with(options), Survey(), time.monotonic()

    def run(root: Path, changes: Mapping[str, Any], tell: Callable[[str], None]) -> None:
        with launch(seeds, root, {**options, **changes}, secrets, [survey], say=tell) as running:
            watch(running)

    with scratch_folder() as scratch:
        root, is_plain = scratch / "survey", settings.render == "auto"
        # Trying pages in a browser would cost more requests than all the rest.
        run(root, dict.fromkeys(_OF_A_BROWSER) | {"render": "never"} if is_plain else {}, say)
        with reading(root) as reader:
            inventory = _Inventory(reader, survey)
            needs_scripts = is_plain and survey.has_met_scripts
            doubt = inventory.doubt(needs_scripts)
        time_left = settings.max_time and max(settings.max_time - (time.monotonic() - began), 0.01)
        if doubt:
            say(f"Crawling for links, since {doubt}.")
            survey.is_sampling = False
            root = scratch / "crawl" if needs_scripts else root  # Then the samples may lack links.
            run(root, {"render": settings.render, "max_time": time_left}, lambda _: None)
        with reading(root) as reader:
            earlier, inventory = inventory, _Inventory(reader, survey)
            found = sorted({*inventory.urls(), *(earlier.listed if inventory.limit else ())})
            if not found:
                is_page = reader.current_version(seeds[0].url)
                raise Error(f"{seeds[0].url} leads to no page.") if is_page else failure(reader, seeds[0].url)
            for line in inventory.notes(seeds, len(found)):
                say(line)
            return found


class _Inventory:
    """What one run knows of a site's URLs."""

    def __init__(self, reader: Reader, survey: Survey) -> None:
        self._reader, self._survey, self._status = reader, survey, status.status(reader)
        self.limit = _LIMITS.get(self._status.stop_reason)
        queues, settings = reader.all_tables(Queue), reader.manifest.settings
        self._entries = {entry.visit.url: entry for queue in queues for entry in queue.everything()}
        token = robots.token_of(settings.user_agent)
        files = {origin: body for queue in queues for origin, body in queue.robots_files().items()}
        self._rules = {origin: robots.parse(body, token) for origin, body in files.items()}
        own = [entry for entry in self._entries.values() if entry.visit.kind is Kind.PAGE]
        self._seed_hosts = {urls.host(entry.visit.url) for entry in own if entry.visit.is_seed}
        sites = {urls.site(entry.visit.url) for entry in own if entry.state is State.STORED and not entry.visit.nesting}
        own = [entry for entry in own if not entry.visit.nesting or urls.site(entry.visit.url) in sites]
        self._stored = [entry.visit.url for entry in own if entry.state is State.STORED]
        self._unfetched = [entry.visit.url for entry in own if self._is_open(entry)]
        self.listed = [url for url in self._unfetched if self._is_named(url)]

    def doubt(self, needs_scripts: bool) -> str | None:
        """Why the survey is not enough, if it is not."""
        if self.limit or not (self._unfetched or (needs_scripts and self._stored) or self._has_forms):
            return None
        found = [*self._stored, *self._unfetched]
        if not any(self._survey.is_listed(url) for url in found):
            return "no sitemap or llms.txt lists the pages"
        for entry in self._failed_listings:
            if entry.visit.nesting:
                return f"{entry.visit.url} could not be read"
        return "the listings lack pages" if self._survey.lacks_pages(found, self._unfetched) else None

    def urls(self) -> list[str]:
        """Of several forms of one address, those that were fetched or listed."""
        sure = [*self._content, *(url for url in self._unfetched if url in self._survey.listed)]
        taken = {address_key(url) for url in sure}
        others = [url for url in self._unfetched if address_key(url) not in taken and url not in self._unsure]
        return [url for url in (*sure, *others) if not self._is_twin(url)]

    def notes(self, seeds: Sequence[Seed], count: int) -> Iterable[str]:
        for seed in seeds:
            if (entry := self._entries.get(seed.url)) and entry.reason:
                yield str(failure(self._reader, seed.url))
        for problem in self._status.unreachable_hosts:
            yield f"{problem.host} was given up, so the list may be incomplete: {problem.detail}"
        if self.limit:
            yield f"Stopped at {Opt(self.limit)}, so the list may be incomplete."
        if self._unsure:
            more = Opt("sitemaps", False)
            yield f"Left out, as no listing has them: {len(self._unsure):,} of the links. {more} crawls for all."
        yield f"URLs listed: {count:,}"

    def _is_open(self, entry: QueueEntry) -> bool:
        """Whether only the survey or a limit has kept it from being fetched."""
        url = entry.visit.url
        if (entry.state is not State.QUEUED and entry.reason != UNSAMPLED) or entry.visit.referral is Referral.FORM:
            return False
        if entry.visit.is_seed or not (rules := self._rules.get(urls.origin(url))):
            return False
        is_ignored = self._reader.manifest.settings.ignore_robots and urls.host(url) in self._seed_hosts
        return is_ignored or not rules.forbids(urls.target(url))

    def _is_named(self, url: str) -> bool:
        return self._survey.is_listed(url) or url in self._survey.in_feeds

    def _is_twin(self, url: str) -> bool:
        """By its name, unless it was fetched and kept, or a sitemap lists it as a page of its own."""
        if self._known.isdisjoint(llms_txt.pages_of_twin(url)) or self._entries[url].state is State.STORED:
            return False
        return url not in self._survey.listed or llms_txt.is_named(self._entries[url].visit.source or url)

    @cached_property
    def _known(self) -> set[str]:
        return {*self._stored, *self._unfetched}

    @cached_property
    def _unsure(self) -> set[str]:
        """Links that the survey has no reason to take for pages."""
        survey = self._survey
        if not survey.is_sampling:
            return set()
        unlisted = (url for url in self._unfetched if not self._is_named(url))
        return {url for url in unlisted if is_login_url(url) or not survey.vouches_for(url)}

    @property
    def _has_forms(self) -> bool:
        return any(entry.visit.referral is Referral.FORM for entry in self._entries.values())

    @property
    def _failed_listings(self) -> list[QueueEntry]:
        """Those that a sitemap index names. robots.txt often names one that is long gone."""
        failed = (entry for entry in self._entries.values() if entry.visit.kind is Kind.LISTING)
        return [one for one in failed if one.state is State.FAILED and one.visit.source in self._entries]

    @cached_property
    def _content(self) -> list[str]:
        """The stored pages that are no machinery, copies or parts of a trap. What the site itself lists stays."""
        stored = set(self._stored)
        with closing(Omissions(self._reader, Selection())) as omissions:
            rows = (page for page in pages(self._reader, Selection()) if page.url in stored)
            return [page.url for page in rows if self._is_chosen(page.url) or not self._is_clutter(page, omissions)]

    def _is_chosen(self, url: str) -> bool:
        return url in self._survey.listed or self._entries[url].visit.is_seed

    def _is_clutter(self, page: Row, omissions: Omissions) -> bool:
        url, is_barren = page.url, page.url in self._survey.doubtful
        if url in self._survey.login_forms:
            return True
        if self._survey.is_sampling and (is_barren or page.noindex or page.canonical not in (None, url)):
            return True  # There are too few samples to learn from, and the listings agree.
        shape = url_shapes.shape(url)
        patterns = {shape, shape.partition("?")[0] + "?…", *url_shapes.sections(url)}
        is_trap = is_barren and not patterns.isdisjoint(self._status.trap_patterns)
        return is_trap or omissions.reason(page) in ("duplicate", "machinery")
