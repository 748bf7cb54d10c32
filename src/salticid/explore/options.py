"""The options of exploring."""

from dataclasses import dataclass

from salticid.model import values
from salticid.model.options import option
from salticid.model.settings import BROWSER, FeatureOptions

STRATEGIES = (
    *("adaptive", "breadth", "depth", "click-once", "greedy", "greedy-recent", "greedy-shallow"),
    *("hypercube", "probability", "menu"),
)


@dataclass(frozen=True)
class ExploreOptions(FeatureOptions):
    # fmt: off
    explore: bool = option(False, BROWSER, values.switch, "",
        "Also find what clicks reveal on each page.", label="An application", judging=False)
    strategy: str = option("adaptive", BROWSER, values.Choice(*STRATEGIES), "NAME",
        f"What to click next: {', '.join(STRATEGIES)}.", label="Strategy for clicks", judging=False)
    max_events: int = option(2000, BROWSER, values.positive, "N",
        "Most events for one application, counted over the folder's life.", label="Most clicks", judging=False)
    equivalence: str = option("content", BROWSER, values.Choice("content", "structure", "distance"),
        "content|structure|distance",
        "What makes two views of an application one state.", label="What makes one state", judging=False)
    tabs: int = option(1, BROWSER, values.positive, "N",
        "Tabs that explore one application together.", label="Tabs", judging=False, local=True)
    # fmt: on
