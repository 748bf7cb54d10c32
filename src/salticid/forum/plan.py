"""A plan: where to enter a site, and which links to follow from there. People read and edit it as JSON."""

import difflib
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from salticid.forum import url_patterns
from salticid.web import urls

PLANNER = "Planner"  # The policy under whose name plans are saved.


class Role(StrEnum):
    INDEX = "index"  # Any page that is not a target.
    TARGET = "target"  # A page of a thread, or one that is like a sample.


class Way(StrEnum):
    """How a link moves within the series of pages that its own page belongs to."""

    OUT = "out"
    NEXT = "next"
    PREVIOUS = "previous"


@dataclass(frozen=True)
class Step:
    on: Role
    follow: str  # A pattern of addresses.
    to: Role
    way: Way = Way.OUT
    at: str = ""  # Where on the page the link must be, if its address does not tell.
    confidence: float = 1.0


@dataclass
class Plan:
    """Addresses are paths, unless they are on another origin than the seed, so that a plan also fits a mirror."""

    entry: list[str] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    like: list[str] = field(default_factory=list)  # The samples. A forum has none.
    avoid: list[str] = field(default_factory=list)  # Globs.

    def to_json(self) -> dict[str, Any]:
        names = {role: name for name, role in _roles(self.like).items()}
        steps = [
            {"on": names[step.on], "follow": step.follow}
            | {"to": names[step.to] if step.way is Way.OUT else f"{step.way} page"}
            | ({"at": step.at} if step.at else {})
            | {"confidence": step.confidence}
            for step in self.steps
        ]
        return ({"like": self.like} if self.like else {}) | {"entry": self.entry, "steps": steps, "avoid": self.avoid}

    @classmethod
    def from_json(cls, found: object) -> "Plan":
        """Raises ValueError, with a message for whoever edited it."""
        fields = _object(found, "the plan", ("entry", "steps"), ("like", "avoid", "checksum"))
        like = [_address(sample, "like") for sample in _texts(fields, "like")]
        if not isinstance(fields["steps"], list):
            raise ValueError('"steps" must be a list')
        steps = [_step(step, f"step {number}", _roles(like)) for number, step in enumerate(fields["steps"], 1)]
        return cls(
            [_address(entry, "entry") for entry in _texts(fields, "entry")], steps, like, _texts(fields, "avoid")
        )


def _roles(like: list[str]) -> dict[str, Role]:
    return {"index": Role.INDEX, "target" if like else "thread": Role.TARGET}


def _step(found: object, name: str, roles: dict[str, Role]) -> Step:
    fields = _object(found, name, ("on", "follow", "to"), ("at", "confidence"))
    on = roles[_one_of(fields["on"], roles, f'{name}: "on"')]
    ways = {f"{way} page": way for way in (Way.NEXT, Way.PREVIOUS)}
    to = _one_of(fields["to"], [*roles, *ways], f'{name}: "to"')
    follow, at, confidence = _address(fields["follow"], name), fields.get("at") or "", fields.get("confidence", 1.0)
    if re.search("[{}*]", url_patterns.fixed_text(follow)):
        raise ValueError(f"{name}: in {follow!r}, write {{n}} for a number and {{*}} for any text")
    if any(part.count("{") > url_patterns.MOST_VARIABLES for part in url_patterns.split(follow)):
        raise ValueError(f"{name}: {follow!r} has more than {url_patterns.MOST_VARIABLES} variables in one part")
    if not isinstance(at, str):
        raise ValueError(f'{name}: "at" must be text')
    if not (isinstance(confidence, int | float) and 0 <= confidence <= 1):
        confidence = 1.0  # It is only there to be read.
    return Step(on, follow, roles.get(to, on), ways.get(to, Way.OUT), at.strip(), confidence)


def _object(found: object, name: str, needed: tuple[str, ...], optional: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(found, dict):
        raise ValueError(f"{name} must be an object with {', '.join(needed)}")
    for key in found:
        if key not in needed + optional:
            close = difflib.get_close_matches(key.lower(), needed + optional, 1)
            raise ValueError(
                f'{name} has an unknown field "{key}"' + (f' (did you mean "{close[0]}"?)' if close else "")
            )
    if missing := [key for key in needed if key not in found]:
        raise ValueError(f'{name} has no "{missing[0]}"')
    return found


def _one_of(value: object, choices: Collection[str], name: str) -> str:
    if (choice := str(value).strip().lower()) not in choices:
        raise ValueError(f"{name} is {value!r}, but must be one of: {', '.join(choices)}")
    return choice


def _texts(fields: dict[str, Any], key: str) -> list[str]:
    value = fields.get(key) or []
    texts = [value] if isinstance(value, str) else value
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise ValueError(f'"{key}" must be a list of texts')
    return [text.strip() for text in texts if text.strip()]


def _address(value: object, name: str) -> str:
    address = value.strip() if isinstance(value, str) else ""
    if not address.startswith(("/", "http://", "https://")) or not urls.resolve(address, "http://example.org/"):
        raise ValueError(f"{name}: {value!r} must be a path that starts with /, or a whole URL")
    return address
