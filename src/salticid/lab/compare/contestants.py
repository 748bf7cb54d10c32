"""What is compared: a named policy or a user's own, with any options of a crawl and a timetable of refreshing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from salticid.api import refresher
from salticid.errors import UsageError
from salticid.features import OPTIONS, settings_with
from salticid.focus.options import ORDERS, FocusOptions
from salticid.lab.compare.web import GroundTruth
from salticid.model.settings import ORDER, Settings
from salticid.refresher.daily_budget import WatchOptions

NAMES = (*ORDERS, "focus")
SEEKERS = {"focus", "colony"}  # They look for the topic. The others are only measured by it.
_MOST_WASTE = 3  # Times the pages of the web. Traps have no end, so every crawl needs a limit.


class ContestantSpec(NamedTuple):
    """As it was typed."""

    label: str
    names: Sequence[str]
    options: Mapping[str, Any]


@dataclass(frozen=True)
class Contestant:
    label: str
    options: Mapping[str, Any]
    own: Sequence[str]  # Where the user's policies are, as FILE:NAME or MODULE:NAME.
    timetable: WatchOptions

    @property
    def settings(self) -> Settings:
        return settings_with(self.options)


def contestant(entry: ContestantSpec, common: Mapping[str, Any], facts: GroundTruth) -> Contestant:
    """`common` has the options that were given for all."""
    own = [name for name in entry.names if ":" in name or name.endswith(".py")]
    names = [name.lower().removesuffix("-first") for name in entry.names if name not in own]
    if unknown := [name for name in names if name not in NAMES]:
        raise UsageError(f"There is no policy {unknown[0]}. Choose from {', '.join(NAMES)}, or give FILE.py:CLASS.")
    orders, seeks = [name for name in names if name in ORDERS], bool(SEEKERS.intersection(names))
    if len(orders) > 1:
        raise UsageError(f"{entry.label!r} has two orders. To compare them, give each by itself.")
    options = {
        name: value
        for name, value in common.items()
        if seeks or name not in OPTIONS or OPTIONS[name].group != ORDER or name == "order"
    }
    if {"everything", "budget"} & entry.options.keys():
        options = {name: value for name, value in options.items() if name not in ("everything", "budget")}
    options |= ({"order": orders[0]} if orders else {}) | dict(entry.options)
    timetable = refresher.timetable_of(*(options.pop(name, None) for name in WatchOptions._fields))
    if seeks and not FocusOptions.of(settings_with(options)).is_focused:
        if not facts.topic:
            raise UsageError(f"{entry.label} needs something to look for. Add --topic.")
        options["topic"] = facts.topic
    if settings_with(options).max_pages is None:
        options["max_pages"] = _MOST_WASTE * facts.pages + 1000
    return Contestant(entry.label, options, own, timetable)
