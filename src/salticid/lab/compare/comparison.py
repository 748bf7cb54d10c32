"""From what the user asked for to the results of every contestant."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from salticid.errors import UsageError
from salticid.features import OPTIONS, settings_with
from salticid.focus.options import FocusOptions
from salticid.lab import parameters, processes
from salticid.lab.compare import trial
from salticid.lab.compare.contestants import NAMES, SEEKERS, Contestant, ContestantSpec, contestant
from salticid.lab.compare.generated import Generated
from salticid.lab.compare.recipe import Recipe
from salticid.lab.compare.replayed import Replayed
from salticid.lab.compare.web import GroundTruth, Web
from salticid.model import units
from salticid.model.settings import ORDER
from salticid.refresher.daily_budget import WatchOptions
from salticid.refresher.round import DAY
from salticid.spelling import flag_of

USUAL_PAGES = 2000  # Unless --max-pages is given.
_WATCHED_UP_TO = 10_000  # Pages, unless --watch-for is given.


def open_web(path: Path | None, options: Mapping[str, object], topic: object, relevant: Sequence[str]) -> Web:
    """`path` is a crawl folder or a TOML file, and `options` are those of a `Recipe`."""
    words = FocusOptions.of(settings_with({"topic": topic})).topic
    if path and path.is_dir():
        if idle := sorted(options.keys() - {"latency", "seed"}):
            raise UsageError(f"{flag_of(idle[0])} is for a generated web, and {path} is replayed as it is.")
        return Replayed(path, Recipe(**parameters.given(Recipe, options)), words, relevant)
    if relevant:
        raise UsageError("--relevant is for a crawl folder. A generated web knows its topics: choose one with --topic.")
    return Generated(Recipe(**parameters.given(Recipe, options, path)), words)


def compare(
    web: Web, entries: Sequence[ContestantSpec], options: Mapping[str, Any], watch: object, say: Callable[[str], None]
) -> dict[str, Any]:
    facts = web.facts
    common = {**facts.options, "render": "never", "max_pages": USUAL_PAGES, **options}
    contestants = [contestant(entry, common, facts) for entry in entries or _usual(facts, options)]
    _check(contestants, options)
    largest = max(min(each.settings.max_pages or 0, facts.pages) for each in contestants)
    seconds = _length_of_watch(watch, facts.span if largest <= _WATCHED_UP_TO else 0.0, contestants)
    on_topic = "all" if facts.on_topic == facts.pages else f"{facts.on_topic:,}"
    say(f"Pages in the web: {facts.pages:,}. Counted in the harvest: {on_topic}.")
    if "max_pages" not in options and largest == USUAL_PAGES < facts.pages:
        say(f"Each crawl stops at {USUAL_PAGES:,} pages. --max-pages none lets it go on.")
    about = {**facts.about, "pages": facts.pages, "topic": facts.topic, "on_topic": facts.on_topic}
    return {"web": about, "watch": seconds, "policies": _run(web, contestants, seconds, say)}


def _run(web: Web, contestants: Sequence[Contestant], watch: float, say: Callable[[str], None]) -> list[dict[str, Any]]:
    results = []

    def finished(result: dict[str, Any] | None) -> None:
        if result:  # The check has none.
            results.append(result)
            say(f"Ran {result['policy']} ({len(results)} of {len(contestants)})")

    with tempfile.TemporaryDirectory(prefix="salticid-lab-") as work:
        calls: list[Callable[[], dict[str, Any] | None]] = []
        if later := contestants[1:]:  # A mistake in the last should not wait for the others to run.
            calls.append(partial(trial.check, web, later, Path(work, "checks")))
        calls += [partial(trial.run, web, each, watch, Path(work, str(n))) for n, each in enumerate(contestants)]
        processes.run_all(calls, finished)
    return results


def _usual(facts: GroundTruth, options: Mapping[str, Any]) -> list[ContestantSpec]:
    if "order" in options:
        raise UsageError("Name each order as a policy, as in `salticid lab compare breadth depth`.")
    has_aim = facts.topic or FocusOptions.of(settings_with({name: options[name] for name in _aims(options)})).is_focused
    return [ContestantSpec(name, [name], {}) for name in NAMES if has_aim or name not in SEEKERS]


def _aims(options: Mapping[str, Any]) -> list[str]:
    return [name for name in options if name in OPTIONS and OPTIONS[name].group == ORDER]


def _check(contestants: Sequence[Contestant], options: Mapping[str, Any]) -> None:
    labels = [each.label for each in contestants]
    if twice := [label for label in labels if labels.count(label) > 1]:
        raise UsageError(f"{twice[0]} is given twice.")
    for name in _aims(options):
        if name != "topic" and not any(name in each.options for each in contestants):
            raise UsageError(f"{flag_of(name)} is for the policies that look for a topic. Add focus to those compared.")


def _length_of_watch(given: object, usual: float, contestants: Sequence[Contestant]) -> float:
    seconds = units.read("watch_for", 0 if str(given).lower() == "none" else given, units.duration)
    seconds = usual if seconds is None else seconds
    if not seconds and any(each.timetable != WatchOptions() for each in contestants):
        raise UsageError("--all, --budget and --every say how to refresh. Add --watch-for, with a time such as 30d.")
    trial.check_rounds(seconds, min(each.timetable.every or DAY for each in contestants))
    return seconds
