"""The features that take part in a run or have tables, and what they add up to.

`rules`, `search` and `library` only read a folder, so the fronts call them directly.
"""

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from salticid.explore.feature import Explore
from salticid.focus.feature import Focus
from salticid.forum.feature import Forum
from salticid.model import settings
from salticid.model.options import declared
from salticid.refresher.feature import Refresh
from salticid.screenshots.feature import Screenshots

if TYPE_CHECKING:
    from salticid.export.formats import Exporter
    from salticid.inputs.packages import Dump
    from salticid.reports.rows import Row, Table
    from salticid.store.reader import Reader

FEATURES = [
    Forum(),
    Explore(),
    Refresh(),
    Focus(),
    Screenshots(),
]

OPTIONS = settings.OPTIONS | {name: one for feature in FEATURES for name, one in declared(feature.options).items()}


def settings_with(options: Mapping[str, Any]) -> settings.Settings:
    """The defaults, with these options checked and put in."""
    return settings.DEFAULTS.updated(options, OPTIONS)


@cache
def tables() -> dict[str, "Table"]:
    from salticid.reports.resources import TABLE as MISSING
    from salticid.reports.tables import TABLES
    from salticid.search.tables import CHUNKS

    added = [table for feature in FEATURES for table in feature.tables()]
    return {table.name: table for table in (*TABLES, MISSING, *added, CHUNKS)}


def dump() -> "Dump":
    from salticid.inputs.packages import Dump
    from salticid.store.restore import SECTIONS

    added = [section for feature in FEATURES for section in feature.sections()]
    return Dump([*SECTIONS, *added], options=("select", "assets", "forum"))


@cache
def exporter() -> "Exporter":
    from salticid.export.formats import Exporter

    return Exporter(tables(), [format for feature in FEATURES for format in feature.formats()], dump)


def status(reader: "Reader") -> "Row":
    from salticid.reports.status import status

    row = status(reader)
    for feature in FEATURES:
        feature.add_to_status(reader, row)
    return row


def why(reader: "Reader", url: str) -> "Row":
    from salticid.reports.status import why

    row, entry = why(reader, url), reader.find(url)
    for feature in FEATURES:
        feature.add_to_why(reader, entry, row)
    return row
