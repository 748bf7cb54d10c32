"""Which of a page's controls are tried for links, and which may bring more of its content. No wording is needed."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from typing import Any

from salticid.policies.read_only import is_harmful
from salticid.web.actions import commands

Control = dict[str, Any]  # As `lookForWays` in agent/probes.js describes it.
Outcome = dict[str, Any]  # Of using one with the network off, as `probe` there gives it.

_IN_EACH_ROW = 3  # So many copies of a control, each beside other text, belong to the rows and not to the list.


def kind(control: Control) -> int:
    """The same for the buttons of one pager, or of all the rows of a list."""
    return int(control["path"])


def may_link(control: Control) -> bool:
    is_click = control["action"] == "click" and not (control.get("link") or control["discloses"])
    is_tried = control["action"] == "choose" or (is_click and not (control["fields"] and control["sendsText"]))
    return is_tried and not is_harmful(control["label"], control["hint"])


def may_post(control: Control) -> bool:
    """Even a doubtful command, such as "Archive", is not sent in search of more."""
    return not control["isAside"] and not commands.parse(control["label"], is_label=True)


def is_lead(control: Control, outcome: Outcome | None) -> bool:
    """Whether it is worth a click with the network on. With no outcome, it had gone before its turn came."""
    if outcome and outcome["posts"]:
        return may_post(control)
    return bool(control["rowsAbove"] or control["rowsBelow"]) and (not outcome or outcome["works"])


def onward(controls: list[Control]) -> list[int]:
    """The numbers of those that may lead on through the content, and are no action."""
    clicks = {number: one for number, one in enumerate(controls) if one["action"] == "click" and may_link(one)}
    contexts = defaultdict(set)
    for control in clicks.values():
        contexts[kind(control), control["kind"]].add(control["context"])
    return [
        number
        for number, control in clicks.items()
        if not (control["sendsText"] or commands.is_command(control["label"]))
        and (control["rowsAbove"] or not control["isAside"])
        and (len(contexts[kind(control), control["kind"]]) < _IN_EACH_ROW or _ends_a_list(control, clicks))
    ]


def _ends_a_list(control: Control, clicks: dict[int, Control]) -> bool:
    """A page may have several lists, each with its own button. In rows, the first copy has no list above it."""
    return all(one["rowsAbove"] >= _IN_EACH_ROW for one in clicks.values() if kind(one) == kind(control))


class Itinerary:
    """The order in which a page's leads are clicked: forward through a pager, and each for as long as it pays."""

    def __init__(self, leads: set[int]) -> None:
        self._leads = leads  # Kinds of control.
        self._page = 0  # The highest number that has been clicked.
        self._last: Hashable = None
        self._dropped: set[Hashable] = set()

    def choose(self, controls: list[Control]) -> int | None:
        """The number of the control to click now."""
        numbers = [number for number in onward(controls) if kind(controls[number]) in self._leads]
        pages = {number: int(controls[number]["label"]) for number in numbers if _is_page_number(controls[number])}
        names = _names(controls, [number for number in numbers if number not in pages])
        first_page = min(pages, default=0)

        def order(number: int) -> tuple[int, ...]:
            if number in pages:  # The page that is shown is often no button, so one number may be missing.
                return 0 if pages[number] <= self._page + 2 else 2, pages[number]
            is_backward = number < first_page
            return 1, names[number] != self._last, not controls[number]["rowsAbove"], is_backward, number

        choices = [number for number in pages if pages[number] > self._page]
        choices += [number for number in names if names[number] not in self._dropped]
        if not choices:
            return None
        chosen = min(choices, key=order)
        self._page, self._last = pages.get(chosen, self._page), names.get(chosen)
        return chosen

    def drop_last(self) -> None:
        """The last choice has brought nothing."""
        self._dropped.add(self._last)


def _is_page_number(control: Control) -> bool:
    return bool(control["label"].isdecimal())


def _names(controls: list[Control], numbers: list[int]) -> dict[int, Hashable]:
    """Names that outlast a click, though a count in a label may change. Of two "…", the later leads forward."""
    copies: Counter[Hashable] = Counter()
    names: dict[int, Hashable] = {}
    for number in reversed(numbers):
        name = kind(controls[number]), "".join(letter for letter in controls[number]["label"] if not letter.isdigit())
        copies[name] += 1
        names[number] = name, copies[name]
    return names
