"""A `View` is what a tab shows at one moment, with the events that may be fired there and the values to type."""

import hashlib
import re
import sys
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import unquote, unquote_plus

import orjson

from salticid.explore.graph import Event
from salticid.explore.yield_model import is_sequel
from salticid.model.guide import Guide
from salticid.policies.learner import steady
from salticid.policies.read_only import is_harmful
from salticid.web import urls
from salticid.web.actions.commands import is_command

Control = dict[str, Any]  # As `look` in browser/agent/look.js describes it.
Line = tuple[int, str]  # Where on the page it stands, and its text.

_NUMBERS = re.compile(r"\d+")
_ECHO = re.compile(r"(\D.{0,40}?)\1{2,}")
_POSITION = re.compile(r"\d (?:/|of|von|de|sur|di|van|z|из) \d")
_BY_TYPE = {
    "email": "visitor@example.org",
    "url": "https://example.org/",
    "tel": "2025550123",
    "number": "1",
    "date": "2024-01-15",
    "datetime-local": "2024-01-15T12:00",
    "month": "2024-01",
    "week": "2024-W03",
    "time": "12:00",
}
_BY_NAME = {
    r"e-?mail": _BY_TYPE["email"],
    r"\burl\b|website": _BY_TYPE["url"],
    r"phone|\btel\b": _BY_TYPE["tel"],
    r"zip|post(?:al)?.?code": "10001",
    r"\byear\b": "2024",
    r"\bdate\b": _BY_TYPE["date"],
    r"\bage\b": "30",
    r"quantity|\bqty\b|amount|\bcount\b|number|\bpage\b|\bid\b": "1",
    r"city|town": "London",
}
_SEARCH = re.compile(r"search|filter|find|query|keyword|such|recherch|busca|\bq\b")
_WORD = re.compile(r"[^\W\d_]{4,20}")
_ANYTHING = "sample"


class Action(NamedTuple):
    """How to fire an event in one view."""

    event: Event
    control: int  # Its index in the snapshot.
    values: tuple[str | None, ...]  # For the control's fields. None leaves one as it is.
    verb: str
    description: str
    named: frozenset[int]  # The guide's targets that it is.


@dataclass(eq=False)
class View:
    id: str  # A digest of all that was seen.
    url: str
    title: str
    lines: list[Line]
    actions: dict[str, Action]  # By the id of the event.
    shape: tuple[int, ...]  # Where on the page each control stands.

    @property
    def text(self) -> str:
        return "\n".join(text for _, text in self.lines)


def digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=6).hexdigest()


@lru_cache(maxsize=20_000)
def piece_of(text: str) -> int:
    """A hash of a line, as a piece of content. Saying the same thing once more adds none."""
    return hash(_ECHO.sub(r"\1", text + " "))


class Viewer:
    """Turns the browser's snapshots of one application into views."""

    def __init__(
        self, guide: Guide, may_follow: Callable[[str], bool], worn_out: Container[str] = (), is_wary: bool = False
    ) -> None:
        """`is_wary` also skips the controls whose labels name any action, as when signed in."""
        self._is_wary = is_wary
        self.targets = guide.targets()
        number = {target: index for index, target in enumerate(self.targets)}
        self.paths = [[number[step] for step in path] for path in guide.paths]
        self._never = {number[target] for target in guide.never}
        self._wanted = {number[target] for target in guide.click}.union(*self.paths)
        self._values = {number[target]: values for target, values in guide.values.items()}
        self._only, self._may_follow, self._worn_out = guide.only, may_follow, worn_out
        self._keyword: str | None = None
        self._guide, self._matched = guide, set[int]()
        self._passwords: set[str] = set()  # Of the guide's values, those that it has for such a field.
        self.left: dict[str, str] = {}  # For each event that some view does not offer, the reason.

    def read(self, name: str, look: bytes) -> View:
        seen = orjson.loads(look)
        lines = [(slot, sys.intern(text)) for slot, text in seen["lines"]]
        self._keyword = self._keyword or keyword_of(text for _, text in lines)
        controls = seen["controls"]
        possible = {}
        for number, identity in enumerate(_identities(controls)):
            control = controls[number]
            event = _event(control, identity)
            self._matched.update(control["named"], control["within"], *(field["named"] for field in control["fields"]))
            self.left.update((f"{identity}+{more}", "control-option") for more in range(control.get("omitted", 0)))
            if (reason := self._objection(control, identity)) is not None:
                self.left[identity] = reason
                continue
            for variant, values in enumerate(self._fillings(control)):
                event_id = f"{variant}.{identity}" if variant else identity
                possible[event_id] = Action(
                    event._replace(id=event_id),
                    number,
                    values,
                    control["action"],
                    _describe(control, values),
                    frozenset(control["named"]),
                )
        shape = tuple(control["path"] for control in controls if control["action"] != "scroll")
        return View(name, seen["url"], seen["title"], lines, possible, shape)

    def without_password(self, url: str) -> str:
        """Without its query, if a page has put a password there."""
        address, _, query = url.partition("?")
        return (
            address if any(word in unquote(query) or word in unquote_plus(query) for word in self._passwords) else url
        )

    def unmatched(self) -> list[str]:
        """The guide's entries that nothing has matched so far, apart from its steps."""
        keys = {"click": self._guide.click, "never": self._guide.never, "type": list(self._guide.values)}
        matched = {self.targets[number] for number in self._matched}
        return [f"{key} {target[0]!r}" for key, targets in keys.items() for target in targets if target not in matched]

    def _objection(self, control: Control, identity: str) -> str | None:
        """The reason to leave a control, if there is one. It is empty where nothing is lost that needs telling."""
        named, around = set(control["named"]), set(control["within"])
        if self._never & (named | around):
            return "" if control.get("forced") else "control-guide"
        if any(field["kind"] == "password" and not self._given(field) for field in control["fields"]):
            return "control-password"  # Nobody's password is guessed at.
        if control["action"] == "choose" and (given := self._given(control)):
            is_given = control["label"].casefold() in map(str.casefold, given) or control["value"] in given
            return None if is_given else "control-guide"
        if self._wanted & named or (control["action"] == "type" and self._given(control)):
            return None
        if control.get("forced") or (control.get("link") and not self._may_follow(control["link"])):
            return ""  # It is no control, or a link that the crawl itself visits or counts.
        if self._only:
            return "control-guide"
        if self._is_unsafe(control):
            return "control-unsafe"
        is_guided = named or any(field["named"] for field in control["fields"])
        return "control-shared" if identity in self._worn_out and not is_guided else None

    def _is_unsafe(self, control: Control) -> bool:
        if self._is_wary and not control["discloses"] and is_command(control["label"]):
            return True
        if link := control.get("link"):  # A page may be named for what it is about, and its classes say nothing.
            return is_harmful(control["label"]) and is_harmful("", link.partition("://")[2])
        return not control["discloses"] and is_harmful(control["label"], control["hint"])

    def _given(self, field: Control) -> Sequence[str]:
        return next((self._values[number] for number in field["named"] if number in self._values), ())

    def _fillings(self, control: Control) -> Iterator[tuple[str | None, ...]]:
        """The values for the control's fields, once for each value that the guide lists."""
        choices: list[Sequence[str | None]] = []
        for field in control["fields"]:
            made_up = value_for(field["kind"], field["about"], field["example"], self._keyword or "")
            keeps = self._never.intersection(field["named"]) or (field["filled"] and control["action"] != "type")
            choices.append(self._given(field) or [None if keeps else made_up])
            self._passwords.update(filter(None, self._given(field)) if field["kind"] == "password" else ())
        for variant in range(max(map(len, choices), default=1)):
            yield tuple(values[variant % len(values)] for values in choices)


def _identities(controls: list[Control]) -> Iterator[str]:
    """An id for each control, from its kind, place and label; for equal ones, also from their container or order."""
    names = [(c["action"], c["path"], steady(c["label"]), _without_origin(c.get("link", ""))) for c in controls]
    # The number in "Like (3)" is a count, but not that in "Tab 3", which has others like it.
    masked = [(*name[:2], _NUMBERS.sub("#", name[2]), *name[3:]) for name in names]
    alike = Counter(masked)
    names = [mask if alike[mask] == 1 else name for name, mask in zip(names, masked, strict=True)]
    places = [(name, *map(_row_name, control["headings"])) for name, control in zip(names, controls, strict=True)]
    sharing = Counter(place[:length] for place in places for length in range(1, len(place) + 1))
    order = Counter[object]()
    for place in places:
        # Among all of its name, or it would take over the id of any before it that came to be told apart.
        order[place[0]] += 1
        shortest = next((place[:length] for length in range(1, len(place) + 1) if sharing[place[:length]] == 1), None)
        identity = digest(shortest or place[:2])
        yield identity if shortest or order[place[0]] == 1 else f"{identity}~{order[place[0]]}"


@lru_cache(maxsize=4096)
def _row_name(heading: str) -> str:
    """The name of a control's row. Beside a pager stands no name, but something like "Page 2 of 6"."""
    return _NUMBERS.sub("#", heading) if _POSITION.search(heading) else steady(heading)


def _without_origin(link: str) -> str:
    return link and urls.target(link) + urls.route(link)


def _event(control: Control, identity: str) -> Event:
    label, link, is_twin = control["label"], control.get("link", ""), "~" in identity
    family = digest(control["action"], control["path"], control["kind"], "?" in link, is_sequel(label), is_twin)
    address = urls.resolve(link) if link else None
    guessed, hidden = control.get("guessed") or is_twin, frozenset(map(piece_of, control.get("hidden", ())))
    return Event(identity, label, sys.intern(family), control["context"], guessed, address, hidden)


def _describe(control: Control, values: Sequence[str | None]) -> str:
    verb, label = control["action"], control["label"] or control["kind"] or control["headings"][0]
    shown = [v for field, v in zip(control["fields"], values, strict=True) if v and field["kind"] != "password"]
    return f'{verb} "{label}"' + (f" with {', '.join(map(repr, shown))}" if shown else "")


def value_for(kind: str, about: str, example: str, keyword: str) -> str:
    """What to type into a field that no guide names.

    `about` has the field's name and label, and `keyword` is a word that a search is likely to find.
    """
    if example or kind in _BY_TYPE:
        return example or _BY_TYPE[kind]
    if kind == "search" or _SEARCH.search(about):
        return keyword
    return next((value for pattern, value in _BY_NAME.items() if re.search(pattern, about.lower())), _ANYTHING)


def keyword_of(lines: Iterable[str]) -> str:
    words = Counter(word.lower() for line in lines for word in _WORD.findall(line))
    return max(words, key=lambda word: words[word] * len(word), default=_ANYTHING)
