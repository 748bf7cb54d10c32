"""What changes by itself on each host's pages, as the learners' second looks have shown it."""

from collections import OrderedDict

from salticid.extract.comparison import Noise
from salticid.model.page import Page
from salticid.model.policy import Policy
from salticid.web import urls

_PATHS_KEPT = 500
_PATHS_COMPARED = 8


class SiteNoise(Policy):
    """A rule holds for the path that showed it, and for the whole host once a second path has."""

    state_name = "SiteNoise"

    def __init__(self) -> None:
        self._noise: OrderedDict[tuple[str, str], Noise] = OrderedDict()  # By host and path. No path is the host's.

    def of(self, page: Page) -> Noise:
        """Also what the page's own second looks show."""
        host, noise = urls.host(page.url), Noise()
        for again in page.second_looks:
            if again and again.url == page.url and again.status == page.status and again.title == page.title:
                noise.learn(page.pieces, again.pieces)
        for key in ((host, urls.path(page.url)), (host, "")):
            noise = noise.joined(self._noise[key]) if key in self._noise else noise
        return noise

    def inspect(self, page: Page) -> None:
        if not page.second_looks or not (noise := self.of(page)).rules:
            return
        host, path = urls.host(page.url), urls.path(page.url)
        others = [one for key, one in self._noise.items() if key[0] == host and key[1] != path][-_PATHS_COMPARED:]
        shared = [rule for rule in noise.saved() if any(rule in other.saved() for other in others)]
        self._noise[host, path] = noise
        self._noise[host, ""] = Noise(shared).joined(self._noise.pop((host, ""), Noise()))
        if len(self._noise) > _PATHS_KEPT:
            self._noise.popitem(last=False)
