"""The graph that `salticid explore` recorded in a crawl folder."""

import os
from collections.abc import Hashable
from pathlib import Path
from typing import NamedTuple

from salticid.errors import Error, UsageError
from salticid.explore import equivalence
from salticid.explore.application import Application
from salticid.explore.exploration import Observation
from salticid.explore.graph import Event, Graph, State
from salticid.explore.options import ExploreOptions
from salticid.explore.state_graph import Explored
from salticid.explore.strategies import BY_NAME
from salticid.explore.tables import explored
from salticid.explore.views import Viewer
from salticid.inputs import guides
from salticid.lab.explore.model import Model
from salticid.model.settings import Settings
from salticid.store.reader import reading
from salticid.web import urls

_APPS_SHOWN = 5


class Recording(NamedTuple):
    model: Model
    name: str
    unfired: int = 0  # Events that were on offer in some state and never fired there. The model leaves them out.


def read(root: Path, url: str | None = None) -> Recording:
    """Of the application at `url`, or else of the one with most moves."""
    with reading(root) as reader:
        apps = sorted(explored(reader, None), key=lambda app: -len(app.moves))
        if not apps:
            raise Error(f"{root} has no states. Record some with `salticid explore URL -o DIR --strategy greedy`.")
        app = next((app for app in apps if url is None or app.url in (url, urls.resolve(url))), None)
        if app is None:
            known = ", ".join(app.url for app in apps[:_APPS_SHOWN])
            raise UsageError(f"--app {url}: {root} has no such application. It has {known}.")
        graph = _graph(app, reader.manifest.settings)
    assert graph.root
    fired = {event for state in graph.states for event in state.targets}
    # A link that was followed from nowhere most likely leaves the scope, and so was never on offer.
    unfired = sum(name in fired or not event.address for state in graph.states for name, event in state.untried.items())
    transitions: dict[Hashable, dict[str, Hashable]] = {
        state.id: {event: target.id for event, target in state.targets.items()} for state in graph.states
    }
    model = Model(
        {state.id: _sight(state) for state in graph.states}, transitions, graph.root.id, round(graph.reset_cost)
    )
    return Recording(model, app.url, unfired)


def _graph(app: Explored, settings: Settings) -> Graph:
    viewer = Viewer(guides.read(filter(os.path.exists, settings.guide)), lambda link: True)
    views = {name: viewer.read(name, app.apps.view(app.id, name)[0]) for name in app.state_of}
    application = Application(BY_NAME["greedy"], equivalence.BY_NAME[ExploreOptions.of(settings).equivalence])
    application.replay(app.moves, views)
    return application.exploration.graph


def _sight(state: State) -> Observation:
    events = {name: event for name, event in state.events.items() if name in state.targets}
    events |= {name: Event(name) for name in state.targets if name not in events}
    return Observation(state.id, events, state.content, state.address)
