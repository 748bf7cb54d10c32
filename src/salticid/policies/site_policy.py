"""A policy with a state for each registered domain. Only the states that were lately in use are in memory."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Protocol

from salticid.model.policy import Policy
from salticid.model.recent import Recent

SiteState = dict[str, Any]  # Of JSON values.


class SavedStates(Protocol):
    """What one policy has saved, in this run or an earlier one."""

    def of(self, site: str) -> SiteState: ...

    def having(self, key: str) -> Iterable[tuple[str, SiteState]]:
        """The sites with this key somewhere in their state, and perhaps others."""


class SitePolicy(Policy):
    reason: ClassVar[str]  # That it gives when it holds a link back.
    _saved: SavedStates

    def __init__(self) -> None:
        self._recent = Recent[str, SiteState]()
        self._changed: dict[str, SiteState] = {}  # Held until they are saved, however many they are.
        self._relented: set[str] = set()

    def resume(self, saved: SavedStates) -> None:
        """In place of `load`, which would take up every site at once."""
        self._saved = saved

    def state(self, site: str) -> SiteState:
        """To be read only."""
        if (state := self._recent.get(site)) is None:
            state = self._recent[site] = self._changed[site] if site in self._changed else self._saved.of(site)
        return state

    def change(self, site: str) -> SiteState:
        """The state, to be changed in place."""
        state = self._changed[site] = self.state(site)
        return state

    def relent(self, site: str) -> None:
        """Have the links that it held back judged again."""
        self._relented.add(site)

    def reconsider(self) -> Iterable[tuple[str, str]]:
        relented, self._relented = self._relented, set()
        return [(site, self.reason) for site in relented]

    def save(self) -> Mapping[str, Any]:
        changed, self._changed = self._changed, {}
        return changed
