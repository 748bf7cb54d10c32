"""Real JavaScript applications: what exploring finds beside a plain render, and their graphs, recorded whole."""

import json
import tempfile
import time
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import salticid
from benchmarks import grounds
from salticid.explore.tables import explored
from salticid.lab.explore import recordings
from salticid.lab.explore.model import Model
from salticid.store.reader import Reader

MAX_EVENTS = 300
# No whole graph of these is small enough to record, so a guide keeps each to some of its controls.
PARTS = {
    "swagger": (
        ["[id^=operations-store] .opblock-summary-control", "h3[data-tag=store]", ".models-control"],
        "content",
    ),
    "docsify": ([".sidebar-nav a[href^='#/']:not([href*='?'])"], "content"),
    "adminlte": (["#example1_paginate a", "#example1_length select", "#example1 thead th:first-child"], "content"),
    "todomvc": (["#new-todo", "#toggle-all", "li:first-child .toggle", "#filters a", "#clear-completed"], "structure"),
}


def share_found(wanted: list[str], texts: Iterable[str]) -> float:
    shown = " ".join(" ".join(texts).split())
    return sum(" ".join(text.split()) in shown for text in wanted) / len(wanted)


def events_to_find(site: salticid.Site, wanted: list[str]) -> int | None:
    text_of = {state.id: state.text for state in site.states()}
    left = wanted
    for count, row in enumerate(site.transitions(), 1):
        left = [text for text in left if not share_found([text], [text_of[row.source], text_of[row.target]])]
        if not left:
            return count
    return None


def event_rate(site: salticid.Site) -> float:
    """From the end of the first load to the last move, so with resets but without starting the browser."""
    with closing(Reader(site.path)) as reader:
        moves = next(explored(reader, None)).moves
    return site.status().events / (moves[-1].made_at - moves[0].made_at)


def main() -> None:
    print("            rendered  explored  all after  events  states  events/s  seconds  ended")
    with grounds.apps() as apps, tempfile.TemporaryDirectory() as work:
        for name, (url, wanted) in apps.items():
            began = time.monotonic()
            site = salticid.crawl(url, Path(work, name), explore=True, max_depth=0, max_events=MAX_EVENTS)
            seconds, status = time.monotonic() - began, site.status()
            texts = [state.text for state in site.states()]  # The first is all that a plain render shows.
            found = f"{'':31}"
            if wanted:
                found = f"{share_found(wanted, texts[:1]):10.0%}{share_found(wanted, texts):10.0%}"
                found += f"{events_to_find(site, wanted) or 'never':>11}"
            effort = f"{status.events:8}{status.states:8}{event_rate(site):10.1f}{seconds:9.1f}"
            print(f"{name:10}{found}{effort}  {status.stop_reason}", flush=True)


def recorded_graphs() -> dict[str, Model]:
    """Every event in every state. The recordings are kept between runs, since making them takes minutes."""
    models = {}
    with grounds.apps() as apps:
        for name, (controls, relation) in PARTS.items():
            out, guide = grounds.WORK / f"graph-{name}", grounds.WORK / f"graph-{name}.toml"
            guide.write_text(f"only = true\nclick = {json.dumps(controls)}\n")
            if not out.exists():
                _record(apps[name][0], guide, relation).rename(out)
            models[name] = recordings.read(out).model
    return models


def _record(url: str, guide: Path, relation: str) -> Path:
    draft = Path(tempfile.mkdtemp(dir=grounds.WORK))
    options = {"strategy": "greedy", "guide": guide, "equivalence": relation, "max_events": 10_000}
    site = salticid.crawl(url, draft, explore=True, max_depth=0, delay=0, **options)
    assert site.status().stop_reason == "done"
    return draft
