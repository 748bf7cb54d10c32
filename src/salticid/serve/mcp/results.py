"""What the tools answer. Every list and every text that a site could make long has a bound."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field


def _at_most(length: int) -> AfterValidator:
    return AfterValidator(lambda text: text if len(text) <= length else text[: length - 1] + "…")


def _about(text: str) -> Any:
    return Field(description=text)


Url = Annotated[str, _at_most(2048)]
Line = Annotated[str, _at_most(300)]
Passage = Annotated[str, _at_most(1000)]
Tally = Annotated[dict[Line, int], AfterValidator(lambda counts: dict(list(counts.items())[:20]))]
NextOffset = Annotated[int | None, _about("Give it as `offset` to get more. Null at the end.")]


class Status(BaseModel):
    pages: int = _about("Stored in the folder, over its whole life.")
    queued: int = _about("URLs that a further crawl would fetch.")
    failed: int
    skipped: int
    requests: int
    running: bool = _about("A crawl or a refresh is writing to the folder.")
    stop_reason: str | None = _about("Why the last run ended, such as done, max-pages, max-time or interrupted.")
    origins: list[Url] = _about("The sites that were given as seeds: the first 20.")
    failed_by_reason: Tally
    skipped_by_reason: Tally


class Outcome(BaseModel):
    url: Url = _about("After redirects.")
    state: str = _about("`stored` if it can be read.")
    explanation: Passage


class Crawled(Status):
    added: int = _about("Pages that this call stored.")
    seeds: list[Outcome] = _about("What became of each seed.")
    notices: list[Line]


class Refreshed(Status):
    checked: int = _about("Pages that this call asked for again.")
    since: str = _about("When it began. Give it to `changes` to see what it found.")
    notices: list[Line]


class Hit(BaseModel):
    url: Url
    title: Line
    snippet: Passage
    fetched_at: str | None
    score: float
    kind: str = _about("page, post or state; or link or image, which were only linked to and cannot be read.")
    partial: bool = _about("It lacks some of the query's words, or has those of a question only far apart.")
    section: Line | None = _about("The heading that the snippet stands under.")
    anchor: Url = _about("The URL of that section, to cite.")


class Hits(BaseModel):
    hits: list[Hit]
    total: int
    next_offset: NextOffset


class Piece(BaseModel):
    url: Url = _about("After redirects.")
    title: Line
    fetched_at: str
    markdown: str
    total: int = _about("Characters in the whole page.")
    next_offset: NextOffset


class Got(Piece):
    notices: list[Line] = _about("Such as a part of the page that could not be fetched.")


class Change(BaseModel):
    url: Url
    kind: Literal["added", "changed", "removed"]
    at: str
    title: Line | None
    diff: Passage = _about("The start of the difference, with [-removed-] and {+added+} words.")


class Changes(BaseModel):
    changes: list[Change]
    next_offset: NextOffset


class Match(BaseModel):
    source: Url
    sentence: Passage
    rule: Line


class Matches(BaseModel):
    matches: list[Match]
    next_offset: NextOffset
