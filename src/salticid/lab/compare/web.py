"""What a comparison needs of a web: its answers, and the truth to measure against."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

from salticid.lab.simulation import Reply


class GroundTruth(NamedTuple):
    seeds: list[str]
    options: Mapping[str, Any]  # Of a crawl, unless others are given.
    epoch: float  # The date on which a crawl starts.
    span: float  # How long it is worth watching.
    pages: int
    on_topic: int
    topic: str | None
    about: Mapping[str, Any]  # For the report.


class Web(Protocol):
    facts: GroundTruth

    def reply(self, url: str, date: float) -> Reply: ...

    def is_on_topic(self, url: str) -> bool | None:
        """None if it is no real page."""

    def next_change(self, url: str, date: float) -> float:
        """Of a real page. Infinite if there is none."""

    def is_unrecorded(self, url: str) -> bool:
        """Whether a replayed crawl never asked for it, so that its 404 is a guess."""
