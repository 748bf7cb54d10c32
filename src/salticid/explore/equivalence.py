"""When two views are one state. Each relation gives a view a key, given its lines with the noise taken out."""

from collections.abc import Callable, Hashable

from salticid.explore.views import View
from salticid.web import urls

Equivalence = Callable[[View, list[str]], Hashable]

_NEAR = 0.05  # The share of words and controls that may differ.


def _address(view: View) -> tuple[str, str]:
    """The view's address without its query, which often only gives the scroll position or the sort order."""
    url = urls.resolve(view.url) or "http://-/"
    return urls.path(url), urls.route(url).partition("?")[0]


def by_content(view: View, lines: list[str]) -> Hashable:
    return _address(view), tuple(lines), view.shape


def by_structure(view: View, lines: list[str]) -> Hashable:
    """Where there is text and where there are controls, whatever they say and however long a list is."""
    return frozenset(slot for slot, _ in view.lines), frozenset(view.shape)


class ByDistance:
    """A view belongs to the first state from which it is a small edit distance away."""

    def __init__(self) -> None:
        self._states: list[list[int]] = []

    def __call__(self, view: View, lines: list[str]) -> Hashable:
        from rapidfuzz.distance import Levenshtein

        tokens = [*map(hash, " ".join(lines).split()), *view.shape]
        for number, known in enumerate(self._states):
            if Levenshtein.normalized_distance(tokens, known, score_cutoff=_NEAR) <= _NEAR:
                return number
        self._states.append(tokens)
        return len(self._states) - 1


BY_NAME: dict[str, Callable[[], Equivalence]] = {
    "content": lambda: by_content,
    "structure": lambda: by_structure,
    "distance": ByDistance,
}
