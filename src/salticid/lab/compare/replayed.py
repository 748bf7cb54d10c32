"""A web that answers as a crawl folder recorded it: each URL with its latest response before the date, or its first."""

import math
import os
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any

from salticid.errors import Error
from salticid.focus.options import FocusOptions
from salticid.lab.compare import relevance
from salticid.lab.compare.recipe import Recipe
from salticid.lab.compare.web import GroundTruth
from salticid.lab.simulation import Reply
from salticid.model import units
from salticid.model.capture import Capture
from salticid.model.settings import OPTIONS, POLITENESS, REACH, RESPONSES
from salticid.store import folder, history, queries
from salticid.store.reader import Reader, reading
from salticid.web import urls

_TIME = attrgetter("at")


class Replayed:
    def __init__(self, root: Path, recipe: Recipe, topic: str | None = None, relevant: Sequence[str] = ()) -> None:
        self._latency = recipe.latency
        with reading(root) as reader:
            self._responses, self._changes = _responses(reader), _changes(reader)
            if not self._changes:
                raise Error(f"{root} has no pages to replay. Crawl into it first.")
            topic = topic or FocusOptions.of(reader.manifest.settings).topic
            self._on_topic = relevance.among(self._changes, reader, topic, relevant)
            answered = self._responses.keys()
            seeds = [url for url, source in queries.seeds(reader) if url in answered and source not in answered]
            seeds = seeds or self._first_of_each_host()
            since, until = queries.recorded_span(reader)
            was_revisited = math.isfinite(history.first_look_back(reader))
        self.facts = GroundTruth(
            seeds=seeds,
            options=_options(reader.manifest),
            epoch=since,
            span=until - since if was_revisited else 0,
            pages=len(self._changes),
            on_topic=len(self._on_topic),
            topic=topic,
            about={
                "folder": os.fspath(root),
                "since": units.iso(since),
                "seed": recipe.seed,
                "latency": recipe.latency,
            },
        )

    def _first_of_each_host(self) -> list[str]:
        """An imported archive does not say where its crawl began."""
        first: dict[str, str] = {}
        for url in sorted(self._changes, key=lambda url: (self._changes[url][0], len(url), url)):
            first.setdefault(urls.host(url), url)
        return list(first.values())

    def reply(self, url: str, date: float) -> Reply:
        if responses := self._responses.get(url):
            capture = responses[max(0, bisect_right(responses, date, key=_TIME) - 1)].place.read(date)
            capture.url = url
        else:
            capture = Capture(url, date, 404, b"HTTP/1.1 404 Not Found")
        capture.latency = self._latency
        return Reply(capture)

    def is_on_topic(self, url: str) -> bool | None:
        return url in self._on_topic if url in self._changes else None

    def next_change(self, url: str, date: float) -> float:
        times = self._changes[url]
        number = max(1, bisect_right(times, date))
        return times[number] if number < len(times) else math.inf

    def is_unrecorded(self, url: str) -> bool:
        return url not in self._responses


def _options(manifest: folder.Manifest) -> dict[str, Any]:
    """Those that decided what the crawl reached. An imported archive has no seeds, and so no scope."""
    settings, groups = manifest.settings, (REACH, POLITENESS, RESPONSES)
    options = {name: getattr(settings, name) for name, option in OPTIONS.items() if option.group in groups}
    return options | ({"max_depth": settings.max_depth} if manifest.origins else {"scope": "any"})


def _responses(reader: Reader) -> dict[str, list[queries.Response]]:
    """A passing failure is left out, unless the URL never did better."""
    found = defaultdict(list)
    for response in queries.responses(reader):
        found[response.url].append(response)
    return {
        url: sorted([each for each in responses if each.status < 500 and each.status != 429] or responses, key=_TIME)
        for url, responses in found.items()
    }


def _changes(reader: Reader) -> dict[str, list[float]]:
    """For each URL that was ever a page, when it was first seen, and then each time that it changed or went."""
    found: dict[str, list[float]] = {}
    latest: dict[str, str | None] = {}
    for url, since, digest in queries.digests(reader):
        if digest != latest.get(url):
            found.setdefault(url, []).append(since)
        latest[url] = digest
    return found
