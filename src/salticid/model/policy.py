"""Policies decide what is fetched, and in which order. They do no I/O."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from salticid.model.visit import ChangeStatus, Kind, Visit

if TYPE_CHECKING:
    from salticid.model.page import Page


@dataclass(frozen=True, slots=True)
class Follow:
    """Fetch the link. Higher priorities go first, and those of all policies add up."""

    priority: float = 0.0


@dataclass(frozen=True, slots=True)
class Skip:
    """Leave the link until the options change. `instead` is another address for the same content."""

    reason: str
    detail: str = ""
    instead: str | None = None


@dataclass(frozen=True, slots=True)
class Park(Skip):
    """Leave the link for now. It is judged again when the policy asks, in `reconsider`.

    It does not keep a stored page from being refreshed.
    """


@dataclass(frozen=True, slots=True)
class Render:
    """Open the page in a browser. `more` selects a control to click for as long as that brings new content."""

    more: str | None = None


@dataclass(frozen=True, slots=True)
class Offer:
    """A policy's request to judge a URL now, be it new or skipped. With `again`, also one that has been fetched."""

    visit: Visit
    again: bool = False


Decision = Follow | Skip | None


class Policy:
    """Override what you need. A seed is judged like any link, but is fetched whatever the answer."""

    # What its state is saved under, which makes it part of the folder's format. A user's goes by its class's name.
    state_name: ClassVar[str] = ""
    kinds: ClassVar[frozenset[Kind]] = frozenset({Kind.PAGE})  # The visits that it judges.
    sees: ClassVar[frozenset[ChangeStatus]] = frozenset(ChangeStatus)  # What `inspect` and `see` are shown.

    def judge(self, visit: Visit) -> Decision:
        """Decide about a link, when it is found and again just before it is fetched. None has no objection."""
        return None

    def merge_clues(self, earlier: Sequence[Any], later: Sequence[Any]) -> Sequence[Any] | None:
        """For a policy that sets `Page.clues`: what is known of a link that two pages have."""
        return None

    def start(self, visit: Visit) -> None:
        """Called just before a visit's request is made."""

    def preview(self, page: "Page") -> Render | None:
        """Look at an HTML page as it came. If it is then rendered, `inspect` and `see` get what the browser made."""
        return None

    def second_look(self, page: "Page") -> str | None:
        """A URL on the page's host to fetch before `inspect`: its own, to see what is noise, or a made-up one.

        The answer is added to `Page.second_looks`, and the policy is asked again.
        """
        return None

    def inspect(self, page: "Page") -> Skip | None:
        """Look at any response, redirects and errors included. A `Skip` says that it is no real page."""
        return None

    def see(self, page: "Page") -> None:
        """Learn from a page that is being stored, before its links are judged."""

    def reconsider(self) -> Iterable[tuple[str, str]]:
        """Each (registered domain, reason) whose links should be judged again. Asked about once a second."""
        return ()

    def offers(self, is_drained: Callable[[str], bool]) -> Iterable[Offer]:
        """URLs to queue. Asked between fetches. `is_drained` says whether a registered domain has none queued."""
        return ()

    def save(self) -> Mapping[str, Any]:
        """The JSON values that have changed since the last call. They are committed with the pages."""
        return {}

    def load(self, saved: Mapping[str, Any]) -> None:
        """Take up the latest value that was saved under each key."""
