"""How the latest refresh went. It is counted from the folder, so one that was paused and resumed is one refresh."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from salticid.refresher import watch_file
from salticid.refresher.store import RefreshTables
from salticid.reports.rows import Row
from salticid.store.reader import Reader, reading

KINDS = ("changed", "added", "removed")
NONE_CHECKED = "No page could be checked. What was stored stands."


def counts(reader: Reader, began: float, changes: list[Row]) -> Row:
    """Of the `pages_before` that the folder had at that time, how many have been `checked` or gone `unanswered`."""
    total = sum((tables.checks_since(began) for tables in reader.all_tables(RefreshTables)), Counter[str]())
    kinds = Counter(kind for kind, _ in {(change.kind, change.url) for change in changes})
    return Row(
        pages_before=total.total(),
        checked=total["checked"],
        unanswered=total["unanswered"],
        **{kind: kinds[kind] for kind in KINDS},
    )


@lru_cache(maxsize=1)  # The web page asks every second, and nothing changes before the next run.
def counts_of_killed(root: Path, began: float, last_run_at: float) -> Row:
    """For a refresh that had no chance to note its own."""
    from salticid.refresher import changes

    with reading(root) as reader:
        return counts(reader, began, list(changes.rows(reader, since=began)))


def has_failed(found: Mapping[str, Any], has_unreachable_hosts: bool) -> bool:
    return not found["checked"] and bool(found["unanswered"] or has_unreachable_hosts)


def sentence(found: Mapping[str, Any]) -> str:
    pages = f"{found['pages_before']:,} page{'s' * (found['pages_before'] != 1)}"
    checked = pages if found["checked"] == found["pages_before"] else f"{found['checked']:,} of {pages}"
    return f"Checked {checked}: {', '.join(f'{found[kind]:,} {kind}' for kind in KINDS)}."


def note_start(root: Path, began: float, everything: bool) -> None:
    nothing = dict.fromkeys(("pages_before", "checked", "unanswered", *KINDS), 0)
    watch_file.update(root, latest=nothing | {"began": began, "all": everything, "finished": False})


def note_end(root: Path, found: Row, finished: bool) -> None:
    watch_file.update(root, latest=(watch_file.latest(root) or {}) | found | {"finished": finished})
