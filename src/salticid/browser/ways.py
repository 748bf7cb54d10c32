"""Which of a page's controls are tried for links, and which may bring more of its content."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from typing import Any

from salticid.model.capture import Request
from salticid.policies.read_only import is_harmful
from salticid.web import urls
from salticid.web.actions import addresses, api_calls, commands, paging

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


def is_pager(control: Control) -> bool:
    """Whether its label or its code says that it leads on. A number alone may as well be a rating."""
    label = control["label"]
    return paging.says_more(label) or (paging.is_pager_code(control["hint"]) and not commands.effects(label))


def is_beside_list(control: Control) -> bool:
    return bool(control["rowsAbove"] or control["rowsBelow"])


def may_post(control: Control) -> bool:
    """Leave to write is given for the sake of a pager, and so covers no other button."""
    is_numbered = _is_page_number(control) and is_beside_list(control)
    is_numbered = is_numbered and commands.Effect.VOTE not in commands.effects(control["hint"])
    return not control["isAside"] and (is_pager(control) or is_numbered)


def destinations(control: Control, outcome: Outcome | None) -> list[str]:
    """Where it leads. A GET form is judged and sent with the page's other forms, unless a script pages with it."""
    if not outcome or not outcome["sendsForm"]:
        return outcome["addresses"] if outcome else []
    is_paging = control["action"] == "click" and (is_pager(control) or _is_page_number(control))
    return [
        url
        for url in outcome["addresses"]
        if not urls.target(url).partition("?")[2]
        or (is_paging and not paging.doubt(paging.Call("GET", url), control["label"], is_pager(control), True))
    ]


def may_act_by_leaving(control: Control, url: str) -> bool:
    """Whether a button goes to an address that is named after it and names an item, as `/reserve?id=3` is."""
    label = control["label"]
    if control["action"] != "click" or is_pager(control) or not paging.SHOWING.isdisjoint(commands.words(label)):
        return False
    return paging.is_named_after(url, label) and any(paging.names_item(*pair) for pair in addresses.query_pairs(url))


def is_lead(control: Control, outcome: Outcome | None) -> bool:
    """Whether it is worth a click with the network on. With no outcome, it had gone before its turn came."""
    if outcome and outcome["posts"]:
        return may_post(control)
    return is_beside_list(control) and (not outcome or outcome["works"])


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


class Screen:
    """Judges the requests that clicks on one page cause. A wrong click then costs nothing."""

    def __init__(self, is_signed_in: bool) -> None:
        self._is_signed_in = is_signed_in
        self._lists: set[Hashable] = set()  # The shapes of the requests that are known to read.
        self._pages: set[Hashable] = set()  # Those that have passed, each with its button. Their numbers will grow.

    def trust(self, request: Request) -> None:
        self._lists.add(_call(request).shape)

    def doubt(self, control: Control, request: Request) -> str | None:
        """Why the request is held back, or None."""
        call = _call(request)
        only_reads = request.method == "GET" or (request.method == "POST" and api_calls.only_reads(*call[1:]))
        is_file = request.method == "GET" and addresses.parse(request.url).is_file
        if is_file or request.method == "OPTIONS" or (only_reads and call.shape in self._lists):
            return None
        if not only_reads and not (is_pager(control) or may_post(control)):
            return f"it is a {request.method}, and the button is no pager"
        doubt = paging.doubt(call, control["label"], is_pager(control), self._is_signed_in or not only_reads)
        if not doubt:
            self._pages.add((call.shape, _wording(control)))
        return None if (call.shape, _wording(control)) in self._pages else doubt


def _call(request: Request) -> paging.Call:
    return paging.Call(request.method, request.url, request.body)


def _wording(control: Control) -> str:
    return "".join(letter for letter in control["label"] if not letter.isdigit())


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
        name = kind(controls[number]), _wording(controls[number])
        copies[name] += 1
        names[number] = name, copies[name]
    return names
