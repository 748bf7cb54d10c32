"""The strategies, by the names that `--strategy` takes."""

from collections.abc import Callable

from salticid.explore.adaptive import Adaptive
from salticid.explore.graph import Graph
from salticid.explore.strategies.greedy import Greedy, GreedyRecent, GreedyShallow
from salticid.explore.strategies.hypercube import Hypercube
from salticid.explore.strategies.menu import Menu
from salticid.explore.strategies.ordered import Breadth, ClickOnce, Depth
from salticid.explore.strategies.probability import Probability
from salticid.explore.strategy import Strategy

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
