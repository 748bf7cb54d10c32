"""The rows of a dump: what a crawl knows that its WARC records do not say.

A WACZ carries them as JSON Lines, so their names are a format. They name each other by URL and time, and never by id,
so that they can be added to any folder. The types say what an import accepts, since a package may come from anyone.
"""

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import AfterValidator, Field

from salticid.model.visit import Kind, Referral, State
from salticid.store.screenshots import Kind as Screenshot
from salticid.web import urls

VERSION = 1


def _normal(url: str) -> str:
    if not (normal := urls.resolve(url)):
        raise ValueError("it is no web address")
    return normal


Url = Annotated[str, AfterValidator(_normal)]
Time = Annotated[float, Field(gt=-6e10, lt=2.5e11)]  # Seconds since 1970, in the years that can be written.
Count = Annotated[int, Field(ge=0, lt=2**62)]
Small = Annotated[int, Field(gt=-(2**15), lt=2**15)]
Number = Annotated[float, Field(allow_inf_nan=False)]


@dataclass
class Span:
    """Where a record is among the package's WARC files."""

    file: str
    offset: Count
    length: Count
    request_length: Count  # Of the request that follows it, if one does.


@dataclass
class UrlRow:
    url: Url
    depth: Count
    source: Url | None
    text: str
    kind: Kind
    hops: Small
    referral: Referral
    signs: Annotated[int, Field(ge=0, lt=2**15)]
    rank: Small
    nesting: Small
    state: State
    reason: Annotated[str, Field(pattern=r"^[\w .-]*$")]
    detail: str
    fetched_at: Time | None  # The last time.


@dataclass
class VersionRow:
    url: Url  # With its route.
    since: Time
    flags: Annotated[str, Field(pattern=r"^[a-z -]*$")]
    score: Number | None
    links: dict[Url, str] | None  # None if the page is gone.
    loads: dict[Url, str] | None = None
    rendering: Span | None = None
    screenshots: dict[Screenshot, Span] = field(default_factory=dict)


@dataclass
class FetchRow:
    url: Url
    fetched_at: Time
    method: Annotated[str, Field(pattern=r"^\S+$")]
    status: Annotated[int, Field(ge=100, le=999)] | None
    error: str | None
    bytes: Count
    content_type: str
    record: Span | None
    original_at: Time | None  # For a revisit, when the response that it repeats was fetched.
    version: VersionRow | None


@dataclass
class RevisitRow:
    url: Url
    first_at: Time


@dataclass
class RunRow:
    url: Url  # Any of its shard's.
    began_at: Time
