"""Bring the archives of other tools into a crawl folder, with their own dates."""

import dataclasses
import itertools
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from salticid.engine.parser import read
from salticid.engine.shards import Shards
from salticid.errors import Error, UsageError
from salticid.inputs import archives, captures, revisits
from salticid.inputs.captures import Revisit
from salticid.model.capture import Capture
from salticid.model.job import Job
from salticid.model.page import Page
from salticid.model.settings import Settings
from salticid.model.visit import Kind, State, Visit
from salticid.store import disk, folder, last_run, sites, warc
from salticid.store.queue import QueueEntry
from salticid.store.shard import Shard
from salticid.store.warc import Record
from salticid.web import media, urls

_DOCUMENTS = {"text/plain", media.MARKDOWN, *media.DOCUMENTS}
_COMMIT_EVERY = 1.0


def import_archives(
    paths: Sequence[Path], root: Path, options: Mapping[str, Any], complain: Callable[[str], None]
) -> int:
    """Gives the number of responses that were read. Those that the folder already has are not stored again."""
    if missing := [path for path in paths if not path.is_file()]:
        raise UsageError(f"{missing[0]} is not a file.")
    with disk.plain_errors(root):
        settings = folder.manifest_for_writing(root).settings.updated(options)

        def records() -> Iterator[Record]:
            for path in paths:
                yield from archives.records(path, settings.max_size, complain)

        found = captures.from_records(records(), complain)
        first = next(found, None)
        if first is None:
            raise Error("Nothing was imported: no whole HTTP response was found.")
        root.mkdir(parents=True, exist_ok=True)
        with disk.locked(root):
            manifest = dataclasses.replace(folder.manifest_for_writing(root), settings=settings)
            job = Job(root, manifest.shards, settings, frozenset())
            with sites.kept(root, manifest), Shards(job, range(manifest.shards)) as shards:
                folder.write_manifest(root, manifest)
                known = revisits.waiting(root)
                count, new = _store_all(shards, itertools.chain([first], found), settings)
                completed = revisits.completed(root, list(dict.fromkeys([*known, *new])))
                late, left = _store_all(shards, completed, settings)
                revisits.keep_waiting(root, left)
            last_run.note_stop(root, "imported")
    for revisit in sorted(set(left).intersection(new), key=lambda revisit: revisit.date):
        complain(f"the revisit record of {revisit.url} waits for the response that it repeats to be imported")
    return count + late


def _store_all(shards: Shards, found: Iterable[Capture | Revisit], settings: Settings) -> tuple[int, list[Revisit]]:
    """Gives the number of captures, and the revisits that are still without their originals."""
    count, left, committed = 0, [], time.monotonic()
    for capture in found:
        if isinstance(capture, Revisit):
            left.append(capture)
            continue
        count += 1
        shard = shards[shards.number_of(urls.site(capture.url))]
        if not shard.has_fetch(capture):
            _store(shard, capture, settings)
        if shard.must_commit or time.monotonic() > committed + _COMMIT_EVERY:
            shards.commit()
            committed = time.monotonic()
    shards.commit()
    return count, left


def _store(shard: Shard, capture: Capture, settings: Settings) -> None:
    known = shard.queue.find(capture.url)
    visit = known.visit if known else Visit(capture.url, depth=1)
    visit.is_revisit = known is not None
    if not capture.truncated and capture.shortfall(settings.max_decompressed):
        capture.truncated = "unspecified"
    page = Page(visit, capture, settings)
    reading = read(page)
    is_page = reading.is_page and urls.path(capture.url) != "/robots.txt"
    is_page = is_page and (media.is_html(page.content_type) or page.content_type in _DOCUMENTS)
    fetch = shard.add_fetch(capture, warc.pack(capture), reading.fault)
    if reading.fault:
        entry = QueueEntry(visit, State.FAILED, reading.fault.reason, reading.fault.detail)
    elif page.redirect:
        entry = QueueEntry(visit, State.REDIRECTED, "", page.redirect)
    else:
        entry = QueueEntry(visit, State.STORED if is_page else State.FETCHED)
    if known is None:
        visit.kind = Kind.ASSET if entry.state is State.FETCHED else Kind.PAGE
        shard.queue.add([entry])
        visit.id = shard.queue.id_of(capture.url)
    if is_page or capture.status in (404, 410):
        shard.add_version(fetch, page, reading.links if is_page else None)
    # Archives come in any order, so the URL's state follows its history rather than this one capture.
    current = shard.has_current_version(visit)
    if current or entry.state is not State.STORED:
        shard.queue.settle(QueueEntry(visit, State.STORED) if current else entry)
