"""The strategies, by the names that `--strategy` takes."""

from collections.abc import Callable

from salticid.explore.adaptive import Adaptive
from salticid.explore.exploration import Strategy
from salticid.explore.graph import Graph
from salticid.explore.strategies.hypercube import Hypercube
from salticid.explore.strategies.menu import Menu
from salticid.explore.strategies.probability import Probability
from salticid.explore.strategies.simple import Breadth, ClickOnce, Depth, Greedy, GreedyRecent, GreedyShallow

BY_NAME: dict[str, Callable[[Graph], Strategy]] = {
    "adaptive": Adaptive,
    "breadth": Breadth,
    "depth": Depth,
    "click-once": ClickOnce,
    "greedy": Greedy,
    "greedy-recent": GreedyRecent,
    "greedy-shallow": GreedyShallow,
    "hypercube": Hypercube,
    "probability": Probability,
    "menu": Menu,
}
