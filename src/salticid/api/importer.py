"""Bring archives into a crawl folder, with their own dates: the WARC records of any tool, and our own dumps."""

import dataclasses
import html
import itertools
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from typing import Any, cast

from salticid import features
from salticid.api import cluster_setup
from salticid.engine import twins
from salticid.engine.parser import read
from salticid.engine.shards import Shards
from salticid.errors import Error, FetchError, UsageError
from salticid.inputs import archives, captures, packages, revisits
from salticid.inputs.captures import Answer, Revisit
from salticid.inputs.packages import Package
from salticid.inputs.pairing import Entry, Pairing
from salticid.model.capture import Capture
from salticid.model.job import Job
from salticid.model.page import Page
from salticid.model.settings import Settings
from salticid.model.visit import Kind, State, Visit
from salticid.store import disk, folder, last_run, screenshots, sites, warc
from salticid.store.queue import QueueEntry
from salticid.store.restore import Restorer
from salticid.store.shard import Shard
from salticid.web import media, spa_detection, urls

_DOCUMENTS = {"text/plain", media.MARKDOWN, *media.DOCUMENTS}
_COMMIT_EVERY = 1.0


def import_archives(
    paths: Sequence[Path], root: Path, options: Mapping[str, Any], complain: Callable[[str], None]
) -> int:
    """Gives the number of responses that were read. Those that the folder already has are not stored again."""
    if missing := [path for path in paths if not path.is_file()]:
        hint = f" Name the files in it, as in {missing[0] / '*.warc.gz'}." if missing[0].is_dir() else ""
        raise UsageError(f"{missing[0]} is not a file.{hint}")
    with disk.plain_errors(root), ExitStack() as stack:
        settings = folder.manifest_for_writing(root).settings
        opened = {path: stack.enter_context(packages.opened(path, features.dump(), complain)) for path in paths}
        own = list(filter(None, opened.values()))
        for package in own if not (root / folder.MANIFEST).exists() else ():
            settings = _with_options_of(package, settings, complain)
        settings = settings.updated(options)

        # On the folder's disk, since the system's temporary files may be in memory.
        nearby = next(path for path in (root, *root.absolute().parents) if path.is_dir())
        spool = stack.enter_context(tempfile.TemporaryFile(dir=nearby))
        pairing = stack.enter_context(closing(Pairing(spool, complain)))
        for path in (path for path, package in opened.items() if not package):
            for record in archives.records(path, settings, spool, complain):
                pairing.add(record)
        found = captures.from_records(pairing, spool, complain)
        first = list(itertools.islice(found, 1))
        if not first and not own:
            raise Error("Nothing was imported: no whole HTTP response was found.")

        root.mkdir(parents=True, exist_ok=True)
        cluster_setup.lock(stack, root)
        manifest = dataclasses.replace(folder.manifest_for_writing(root), settings=settings)
        job = Job(root, manifest.shards, settings, frozenset())
        with sites.kept(root, manifest), Shards(job, range(manifest.shards)) as shards:
            folder.write_manifest(root, manifest)
            importer = _Importer(shards, settings, complain)
            for package in own:
                importer.restore(package)
            known = revisits.waiting(root)
            new = importer.store(itertools.chain(first, found))
            left = importer.store(revisits.completed(root, list(dict.fromkeys([*known, *new])), spool))
            revisits.keep_waiting(root, left)
            importer.store_screenshots(pairing.screenshots())
        last_run.note_stop(root, "imported")
    for revisit in sorted(set(left).intersection(new), key=lambda revisit: revisit.date):
        complain(f"the revisit record of {revisit.url} waits for the response that it repeats to be imported")
    return importer.responses


def _with_options_of(package: Package, settings: Settings, complain: Callable[[str], None]) -> Settings:
    try:
        return settings.updated(package.options, features.OPTIONS)
    except UsageError as error:
        complain(f"{package.path}: the options of its crawl ({error})")
        return settings


class _Importer:
    def __init__(self, shards: Shards, settings: Settings, complain: Callable[[str], None]) -> None:
        self._shards, self._settings, self._complain = shards, settings, complain
        self._committed = time.monotonic()
        self.responses = 0

    def restore(self, package: Package) -> None:
        records = partial(package.record, self._settings)
        for section in package.sections:
            for row in package.rows(section):
                shard = self._shard_for(row.url)
                self.responses += bool(getattr(row, "record", None))
                try:
                    section.restore(shard.tables(partial(Restorer, shard, records)), row)
                except ValueError as error:
                    self._complain(f"{package.path}: a row of {section.name} for {row.url} is wrong: {error}")
        self._shards.commit()

    def store(self, found: Iterable[Answer | Revisit]) -> list[Revisit]:
        """Gives the revisits that are still without their originals."""
        left = []
        for answer in found:
            if isinstance(answer, Revisit):
                left.append(answer)
                continue
            self.responses += 1
            shard = self._shard_for(answer.capture.url)
            if not shard.has_fetch(answer.capture):
                _store(shard, answer, self._settings)
        self._shards.commit()
        return left

    def store_screenshots(self, entries: Iterable[Entry]) -> None:
        """Each is named by the URL that the browser was sent to, which may have redirected."""
        for entry in entries:
            for url in urls.redirects_from(entry.url, self._redirect_of):
                shard = self._shard_for(url)
                if fetch := shard.screenshots.version_at(url, entry.date):
                    shard.screenshots.add(fetch, cast(screenshots.Kind, entry.kind), entry.record.block)
                    break
            else:
                self._complain(f"the screenshot of {entry.url} has no page to go with")
        self._shards.commit()

    def _redirect_of(self, url: str) -> str | None:
        if urls.route(url):
            return urls.without_route(url)
        entry = self._shard_for(url).queue.find(url)
        return entry.detail if entry and entry.state is State.REDIRECTED else None

    def _shard_for(self, url: str) -> Shard:
        """It is asked for between one thing and the next, which is when to commit."""
        shard = self._shards[self._shards.number_of(urls.site(url))]
        if shard.must_commit or time.monotonic() > self._committed + _COMMIT_EVERY:
            self._shards.commit()
            self._committed = time.monotonic()
        return shard


def _store(shard: Shard, answer: Answer, settings: Settings) -> None:
    capture, rendering, text, is_fragment = answer
    if not rendering and (is_fragment or not captures.is_whole_answer(capture)):
        shard.add_fetch(capture, _packed(shard, capture), capture.shortfall(0) if capture.status == 206 else None)
        return
    url = (rendering or capture).url
    known = shard.queue.find(url)
    visit = known.visit if known else Visit(url, depth=1)
    visit.is_revisit = known is not None
    if not capture.truncated and capture.shortfall(settings.max_decompressed):
        capture.truncated = "unspecified"
    page = raw = Page(visit, capture, settings)
    if rendering := rendering or _from_text(raw, text):
        page = Page(visit, rendering, settings)
        page.raw = raw
    reading = read(page)
    is_page = reading.is_page and urls.path(url) != "/robots.txt"
    is_page = is_page and (media.is_html(page.content_type) or page.content_type in _DOCUMENTS)
    fetch = shard.add_fetch(capture, packed := _packed(shard, capture), reading.fault)
    if reading.fault:
        entry = QueueEntry(visit, State.FAILED, reading.fault.reason, reading.fault.detail)
    elif page.redirect:
        entry = QueueEntry(visit, State.REDIRECTED, "", page.redirect)
    else:
        entry = QueueEntry(visit, State.STORED if is_page else State.FETCHED)
    if is_page and (twin := twins.inspect(shard, page)):
        entry, is_page = QueueEntry(visit, State.SKIPPED, twin.reason, twin.detail), False
    if known is None:
        visit.kind = Kind.ASSET if entry.state is State.FETCHED else Kind.PAGE
        shard.queue.add([entry])
        visit.id = shard.queue.id_of(url)
    if is_page or capture.status in (404, 410):
        shard.add_version(fetch, page, reading.links if is_page else None)
    if is_page and page.raw and packed:
        shard.add_rendering(fetch, page, packed)
    # Archives come in any order, so the URL's state follows its history rather than this one capture.
    current = shard.has_current_version(visit)
    if current or entry.state is not State.STORED:
        shard.queue.settle(QueueEntry(visit, State.STORED) if current else entry)


def _packed(shard: Shard, capture: Capture) -> warc.Packed | None:
    if not (capture.large and capture.large.file):
        return warc.pack(capture)
    number = shard.reserve()
    shard.commit()
    return shard.write_large(number, capture, capture.large.file)


def _from_text(page: Page, text: str) -> Capture | None:
    """An empty shell, with the text that a browser saw in it."""
    with suppress(FetchError):
        markup = page.markup if text and page.status == 200 else None
        if markup and len(text) > 2 * page.text_length and spa_detection.sign(markup, page.prose_length):
            lines = "".join(f"<p>{html.escape(line)}</p>" for line in text.splitlines() if line.strip())
            return captures.rendered(page.capture, page.url, markup + f"<main>{lines}</main>".encode())
    return None
