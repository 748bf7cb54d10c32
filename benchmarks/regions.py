"""Made-up pages, as regions that hold text and controls, and the graph of an application that draws them."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from hashlib import blake2b
from typing import NamedTuple

from salticid.explore.exploration import Observation
from salticid.explore.graph import Event
from salticid.lab.explore.model import Extent, Model


class Control(NamedTuple):
    family: str
    label: str
    target: Hashable


Region = list["str | Control | Region"]
Draw = Callable[[Hashable], Region]


def digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest())


def _leaves(region: Region) -> Iterator[str | Control]:
    for part in region:
        yield from _leaves(part) if isinstance(part, list) else [part]


def _controls(region: Region, context: str | None = None) -> Iterator[tuple[Control, str | None]]:
    """Each with a digest of the text, other than labels, of the smallest region around it that has any."""
    if texts := [leaf for leaf in _leaves(region) if isinstance(leaf, str)]:
        context = f"{digest('|'.join(texts)):x}"
    for part in region:
        if isinstance(part, Control):
            yield part, context
        elif isinstance(part, list):
            yield from _controls(part, context)


def read(key: Hashable, page: Region) -> tuple[Observation, dict[str, Hashable]]:
    """What a browser would see, and where each event leads. An event's id tells nothing that the page does not."""
    events, targets, twins = {}, {}, Counter()
    for control, context in _controls(page):
        name = f"{control.family}/{control.label}"
        event = f"{name}~{twins[name]}" if twins[name] else name
        twins[name] += 1
        events[event] = Event(event, control.label, control.family, context)
        targets[event] = control.target
    content = frozenset(digest(leaf if isinstance(leaf, str) else leaf.label) for leaf in _leaves(page))
    return Observation(key, events, content), targets


def unfold(draw: Draw, root: Hashable, reset_cost: float, origin: str = "look-alike") -> Model:
    states, transitions, waiting = {}, {}, [root]
    while waiting:
        if (key := waiting.pop()) not in states:
            states[key], transitions[key] = read(key, draw(key))
            waiting.extend(transitions[key].values())
    return Model(states, transitions, root, reset_cost, origin)


class _OnDemand(dict):
    def __init__(self, make: Callable[[Hashable], object]) -> None:
        self._make = make

    def __missing__(self, key: Hashable) -> object:
        self[key] = self._make(key)
        return self[key]


def unfold_lazily(draw: Draw, root: Hashable, reset_cost: float, extent: Extent) -> Model:
    pages = _OnDemand(lambda key: read(key, draw(key)))
    states, transitions = _OnDemand(lambda key: pages[key][0]), _OnDemand(lambda key: pages[key][1])
    return Model(states, transitions, root, reset_cost, "made up", extent)
