"""What the other pages of a site have shown, so that the menus which they share are not explored on every one."""

from collections import Counter

from salticid.explore.graph import Graph

_BARREN_PAGES = 3
_RECHECK_EVERY = 10  # Pages.
_REMEMBERED = 100_000  # Pieces of text, and events.


class Experience:
    def __init__(self) -> None:
        self._content: set[int] = set()
        self._barren: Counter[str] = Counter()  # For each event, the pages in a row on which it showed nothing new.
        self._pages = 0

    def worn_out(self) -> set[str]:
        """The events to skip on the next page, since they have kept showing nothing new."""
        self._pages += 1
        if self._pages % _RECHECK_EVERY == 0:
            return set()
        return {event for event, pages in self._barren.items() if pages >= _BARREN_PAGES}

    def learn(self, graph: Graph) -> None:
        paid: set[str] = set()
        for source in reversed(graph.states):  # Latest first, since opening a menu pays if one of its items does.
            for event, target in source.targets.items():
                opened = target.events.keys() - source.events.keys()
                if target.content - source.content - self._content or opened & paid:
                    paid.add(event)
        if len(self._content) + len(self._barren) > _REMEMBERED:
            self._content, self._barren = set(), Counter()
        self._barren.update({event for state in graph.states for event in state.targets})
        for event in paid:
            del self._barren[event]
        self._content.update(*(state.content for state in graph.states))
