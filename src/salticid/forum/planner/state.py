"""All that is known of one site. It is saved in small pieces, each when it has changed."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from salticid.forum.plan import Plan, Role
from salticid.forum.planner.goals import Goal
from salticid.forum.planner.routes import Route, Routes
from salticid.forum.planner.slugs import Slugs
from salticid.web import urls


@dataclass(eq=False)
class PageRecord:
    """A page that has been asked for."""

    url: str
    source: str | None = None
    route: int | None = None
    depth: int = 0
    text: str = ""
    round: int = 0  # In which it was last asked for.
    pending: bool = True
    sampled: bool = False  # It was asked for as a test of its route.
    is_model: bool = False  # It is the page that --like names.
    is_linked: bool = False  # A route leads to it, though it came as a seed.
    role: str | None = None  # None until it has come as a page.
    moved_to: str | None = None
    standing: float = 1.0  # How far the promise of its links is believed, until it is fruitful.
    fruitful: bool = False
    items: list[int] = field(default_factory=list)  # Fingerprints of its content, such as one for each post.
    gists: list[int] = field(default_factory=list)  # Rougher ones, as in a `Finding`.
    title: str = ""  # Of a target.
    head: str | None = None  # The first page of its thread or list, if it was reached by pagination.
    series: dict[str, int] = field(default_factory=dict)  # On a head: the other pages, with their numbers.
    held: list[tuple[str, int, int]] = field(default_factory=list)  # Links to its next pages, with route and number.
    exits: dict[str, list[int]] = field(default_factory=dict)  # On an index: the `checksum` of each link, by route.


@dataclass
class Progress:
    home: str = ""  # The origin of the first seed.
    round: int = 0  # A run that starts after one has finished is a new round.
    finished: bool = False
    learning: bool = True  # There is no plan yet, or a check has found a gap in it.
    found: int = 0  # Targets with new content, in all rounds.
    useful: int = 0  # Fruitful pages in this round.
    wasted: int = 0  # Samples since the last one that was fruitful.
    in_browser: bool = False  # Nothing was found without one, so any page with a sign of scripts is rendered.
    idle_renders: int = 0  # In a row, that added nothing. It is below 0 for a while after one has paid.
    first_route: int = 0  # The id of this round's.
    given: dict[str, Any] | None = None  # The plan that this round started from.


def checksum(url: str) -> int:
    return zlib.crc32(url.encode())


class SiteState:
    def __init__(self, goal: Goal) -> None:
        self.goal, self.progress = goal, Progress()
        self.records: dict[str, PageRecord] = {}
        self.seeds: list[PageRecord] = []  # And the pages that they redirect to.
        self.routes = Routes()
        self.rows: dict[str, list[list[Any]]] = {}  # How indexes have shown each thread: see `changes.Row`.
        self.items: set[int] = set()
        self.gists: set[int] = set()
        self.titles: set[str] = set()
        self.names = Slugs()
        self.plan: Plan | None = None
        self._changed: dict[str, Any] = {}
        self._saved_progress: dict[str, Any] = {}

    def address(self, url: str) -> str:
        """A URL in the form that plans use."""
        return urls.target(url) if urls.origin(url) == self.progress.home else url

    def url(self, address: str) -> str:
        return urls.resolve(address, self.progress.home + "/") or address

    def landing(self, url: str) -> PageRecord | None:
        """The record for a URL, after its redirects."""
        record, passed = self.records.get(url), {url}
        while record and record.moved_to and record.moved_to not in passed:
            passed.add(record.moved_to)
            record = self.records.get(record.moved_to, record)
        return record

    def series(self, record: PageRecord) -> list[PageRecord]:
        """The pages of the thread or list that this page is one of, in order."""
        head = self.records.get(record.head or "", record)
        pages, waiting = {head: None}, [head]
        while waiting:  # A page in the middle may be a head too, as a seed is.
            numbers = waiting.pop().series
            for page in map(self.landing, sorted(numbers, key=numbers.__getitem__)):
                if page and page.role == head.role and page not in pages:
                    pages[page] = None
                    waiting += [page] if page.series else []
        return list(pages)

    def is_profile(self, record: PageRecord | None) -> bool:
        return record is not None and record.role == Role.INDEX and record.text in self.goal.authors

    def add(self, record: PageRecord) -> PageRecord:
        self.records[record.url] = record
        if record.depth == 0:
            self.seeds.append(record)
        return record

    def indexes(self) -> list[PageRecord]:
        return [record for record in self.records.values() if record.role == Role.INDEX]

    def touch(self, thing: PageRecord | Route) -> None:
        """Mark a record or route as changed, so that it is saved again."""
        self._changed[f"page {thing.url}" if isinstance(thing, PageRecord) else f"route {thing.id}"] = thing

    def drop(self, record: PageRecord) -> None:
        del self.records[record.url]
        self._changed[f"page {record.url}"] = None

    def note_rows(self, url: str, rows: list[list[Any]]) -> None:
        self.rows[url] = self._changed[f"rows {url}"] = rows

    def note_plan(self, plan: Plan) -> None:
        self.plan, self._changed["plan"] = plan, plan.to_json()

    def forget_routes(self) -> None:
        self._changed |= {f"route {route.id}": None for route in self.routes}
        self.progress.first_route = self.routes.next_id
        self.routes = Routes(self.routes.next_id)
        self._changed["given"] = None

    def save(self) -> dict[str, Any]:
        changed, self._changed = self._changed, {}
        if self.goal.changed:
            changed["goal"], self.goal.changed = self.goal.to_json(), False
        if vars(self.progress) != self._saved_progress:
            changed["progress"] = self._saved_progress = dict(vars(self.progress))
        return {
            key: thing.to_json()
            if isinstance(thing, Route)
            else vars(thing)
            if isinstance(thing, PageRecord)
            else thing
            for key, thing in changed.items()
        }

    def load(self, saved: Mapping[str, Any]) -> None:
        self.progress = Progress(**saved.get("progress", {}))
        self.routes = Routes(self.progress.first_route)
        self.plan = Plan.from_json(saved["plan"]) if saved.get("plan") else None
        if "goal" in saved:
            self.goal.load(saved["goal"])
        routes = []
        for key, value in saved.items():
            kind, _, name = key.partition(" ")
            if kind == "page" and value:
                record = self.add(PageRecord(**value))
                self.names.note_link(name, record.text)
                if record.role:
                    self.names.note_seen(name)
                if record.fruitful:
                    self.names.note_fruitful(name)
                self.items.update(record.items)
                self.gists.update(record.gists)
                self.titles.add(record.title)
            elif kind == "rows":
                self.rows[name] = value
            elif kind == "route" and value:
                routes.append(Route.from_json(value))
        for route in sorted(routes, key=lambda route: route.id):
            self.routes.add(route)
