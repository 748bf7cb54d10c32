"""How a feature takes part in a run. The core knows features only through this."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, ClassVar

from salticid.model.policy import Policy


class Plugin:
    """It is sent to each worker, so it must be picklable. Arguments of type `Any` come from higher layers."""

    replaces_learners: ClassVar[bool] = False  # It chooses the links itself, and asks again for the pages it needs.
    needs_browser: ClassVar[bool] = False  # The run fails without one.
    scores_pages: ClassVar[bool] = False  # It gives each page a score, and ranks the links by it.
    revisits_pages: ClassVar[bool] = False  # Then the run has work even when --max-pages is spent.
    compares_all_text = False  # A page has changed if any of its text has, and not only its main content.
    saves_requests = False  # A change is seldom checked for being noise, once such checks have proved useless.
    retries_failures = True  # What failed in earlier runs is tried again.

    def policies(self, job: Any) -> Sequence[Policy]:
        """They are asked after the core's, and before the user's."""
        return ()

    def learners(self, stored: Any) -> Sequence[Policy]:
        """They join the core's, unless learning is off. `stored` is a `policies.learner.StoredPages`."""
        return ()

    def scheduler(self) -> Any:
        """A subclass of `engine.Scheduler` to use in its place, or None."""
        return None

    def extension(self, context: Any, renderer: Any) -> Any:
        """An `engine.Extension` for what needs I/O, or None."""
        return None

    def for_worker(self, number: int, pages: Sequence[int]) -> "Plugin":
        """One worker's share. `pages` has the number of stored pages that each worker owns."""
        return self

    def after(self, counts: Counter[str]) -> "Plugin":
        """What is left to do when a cluster starts its workers again, having counted this so far."""
        return self
