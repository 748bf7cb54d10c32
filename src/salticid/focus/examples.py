"""Examples and counter-examples: web pages, documents and plain text, read from files or fetched."""

import dataclasses
import mimetypes
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from salticid.derived.derive import page_of
from salticid.engine.backoff import UNRECORDED_DELAY
from salticid.engine.run import Run
from salticid.engine.shards import Shards
from salticid.errors import Error, FetchError, UsageError
from salticid.focus import examples
from salticid.focus.topic import Sample
from salticid.inputs import text_files
from salticid.model.access import Access
from salticid.model.capture import Capture
from salticid.model.job import Job
from salticid.model.page import Page
from salticid.model.settings import DEFAULTS, OPTIONS, POLITENESS, RESPONSES, Settings
from salticid.model.visit import Visit
from salticid.reports import status
from salticid.spelling import Opt
from salticid.store import folder
from salticid.store.reader import Reader
from salticid.web import media, urls

_LONGEST = 100_000  # Characters that are kept.
_MOST_FILES = 1000


def files_in(path: Path) -> list[Path]:
    """A folder stands for its files."""
    if not path.is_dir():
        return [path]
    found = sorted(entry for entry in path.iterdir() if entry.is_file() and not entry.name.startswith("."))
    if not 0 < len(found) <= _MOST_FILES:
        raise UsageError(f"{path} has {len(found):,} files. A folder of examples must have from 1 to {_MOST_FILES:,}.")
    return found


def from_file(path: Path, settings: Settings) -> Sample:
    try:
        with path.open("rb") as file:
            body = file.read(settings.max_size + 1)
    except OSError as error:
        raise UsageError(f"Cannot read the example {path}: {error.strerror}.") from None
    if len(body) > settings.max_size:
        raise UsageError(f"The example {path} is larger than {settings.max_size:,} bytes. Raise {Opt('max_size')}.")
    kind = media.sniff(mimetypes.guess_type(path)[0] or "", body)
    if not media.is_html(kind) and kind not in media.DOCUMENTS:
        return _checked(Sample("", "".join(text_files.blocks(path))[:_LONGEST], None), str(path))
    capture = Capture("http://example.invalid/", 0, 200, headers=[(b"content-type", kind.encode())], body=body)
    return from_page(Page(Visit(capture.url), capture, settings), str(path))


def from_page(page: Page, name: str) -> Sample:
    try:
        document = page.document
    except FetchError as refusal:
        raise UsageError(f"The example {name} cannot be read: {refusal.detail}.") from None
    if document.error and not document.text:
        raise UsageError(f"The example {name} cannot be read: {document.error}.")
    return _checked(
        Sample(document.headline or document.title or "", document.text[:_LONGEST], document.language), name
    )


def _checked(sample: Sample, name: str) -> Sample:
    if not any(map(str.isalpha, sample.text)):
        raise UsageError(f"The example {name} has no text.")
    return sample


def fetch_samples(addresses: Sequence[str], job: Job) -> tuple[list[Sample], dict[str, float]]:
    """By a small crawl of their own, which obeys robots.txt, follows redirects and runs scripts.

    Also gives the time until which each host has to be left alone.
    """
    inherited = {
        name: getattr(job.settings, name) for name, option in OPTIONS.items() if option.group in (POLITENESS, RESPONSES)
    }
    settings = dataclasses.replace(
        DEFAULTS, **inherited, max_depth=0, learn=False, render=job.settings.render, browser=job.settings.browser
    )
    found: dict[str, Sample] = {}
    rests: dict[str, float] = {}
    # Credentials and permissions are for the origins of the real seeds alone.
    for is_own in (True, False):
        if group := [url for url in addresses if job.is_seed_origin(urls.origin(url)) is is_own]:
            with tempfile.TemporaryDirectory() as scratch:
                origins = frozenset(map(urls.origin, group))
                small = Job(Path(scratch), 1, settings, origins | job.origins, job.access, grants=job.grants)
                if not is_own:
                    access = Access(proxy=job.access.proxy, public_only=job.access.public_only)
                    small = Job(Path(scratch), 1, dataclasses.replace(settings, ignore_robots=False), origins, access)
                _crawl(group, small)
                with closing(Reader(small.folder)) as reader:
                    found |= {url: _sample(reader, url) for url in group}
                    rests |= reader.resting_hosts()
            time.sleep(UNRECORDED_DELAY)  # The next crawl may start on the same host.
    return [found[url] for url in addresses], rests


def _crawl(addresses: list[str], job: Job) -> None:
    folder.write_manifest(job.folder, folder.Manifest(1, job.settings))
    with Shards(job, [0]) as shards:
        for url in addresses:
            shards[0].post(0, Visit(url))
        shards.commit()
    with Run(job) as run:
        while not run.wait(0.2):
            pass


def _sample(reader: Reader, url: str) -> Sample:
    outcome = status.why(reader, url)
    for _ in range(reader.manifest.settings.max_redirects):
        outcome = status.why(reader, outcome.redirects_to) if outcome.redirects_to else outcome
    if not (version := reader.current_version(outcome.url)):
        raise Error(f"The example {url} could not be fetched: {outcome.explanation}. Save it, and give the file.")
    return examples.from_page(page_of(version, reader.manifest.settings), url)
