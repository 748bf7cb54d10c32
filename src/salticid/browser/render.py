"""Renders a page for `crawl`: runs its scripts, reads its lists to their ends, and finds script-only links."""

import dataclasses
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from salticid.browser import ways
from salticid.browser.network import Answer
from salticid.browser.sockets import Connect
from salticid.browser.tab import Tab, TabLost
from salticid.errors import FetchError
from salticid.model.capture import Request
from salticid.model.page import Page
from salticid.web import urls
from salticid.web.grafting import Graft

_MOST_PROBES = 1000
_PROBES_AT_ONCE = 100
_FRUITLESS = 2  # Clicks on "more" in a row that bring nothing.
_FRUITLESS_CONTROLS = 8  # In a row.
_CHANGES_FOR_A_LOAD = 10  # A list that redraws its rows as it moves changes many times for each time that it loads.
_REPLACED = (b"content-encoding", b"content-length", b"content-type")


class Gateway(NamedTuple):
    """The crawler's side of a page's traffic."""

    answer: Answer
    submit: Answer  # For a form that is sent by POST.
    connect: Connect
    hold_back: Callable[[str, str], bool]  # Is told a button's URL and what speaks against it. False if it may go.
    is_signed_in: bool


async def render(tab: Tab, raw: Page, gateway: Gateway, more: str | None, is_explored: bool) -> Page:
    """If the page is explored afterwards, the clicks are left to that, apart from those that POST."""
    reading = _Reading(tab, raw, gateway, is_explored)
    await reading.open(raw)
    redirects = [url for url in tab.departures if url != raw.url]
    form = await tab.posted_form()
    await _load_all(tab, raw.settings.max_scrolls, more)
    markup = await tab.ask("wholePage")
    controls = await reading.controls()
    try:
        await reading.probe(controls)
        if form:
            markup = await reading.pass_through(markup, form)
        elif reading.leads and not more:
            markup = await reading.read_on(markup)
    except TabLost:  # A control that hangs or crashes the tab must not cost the page, which has been read already.
        tab.is_sound = False

    headers = [pair for pair in raw.capture.headers if pair[0].lower() not in _REPLACED]
    headers.append((b"Content-Type", b"text/html; charset=utf-8"))
    headers += [(b"Refresh", b"0; url=" + url.encode()) for url in redirects[:1]]
    capture = dataclasses.replace(raw.capture, headers=headers, body=markup.encode(), _by_name=None)
    page = Page(raw.visit, capture, raw.settings)
    page.raw = raw
    # A script may remove links. But only the page that it leaves can say what a template or a route stands for.
    sent = {url: text for url, text in raw.links.items() if not ("{{" in url or "%7B%7B" in url or urls.route(url))}
    page.links = dict.fromkeys(redirects, "") | reading.links | sent | page.links
    page.links.pop(page.url, None)
    return page


async def _load_all(tab: Tab, most: int, more: str | None = None) -> None:
    """Scroll, and click the control that `more` selects, until nothing comes or the page has loaded `most` times."""
    texts = await tab.ask("keepRows")
    loads = fruitless = 0
    for _ in range(most * _CHANGES_FOR_A_LOAD):
        tab.begin_action()
        elements = await tab.ask("countElements")
        if not await tab.scroll():
            if not more or fruitless == _FRUITLESS or not await tab.ask("clickMore", more):
                return
            fruitless += 1
            await tab.settle()
        before, texts = texts, await tab.ask("keepRows")
        if texts != before:
            fruitless = 0
        loads += bool(tab.network.calls) or await tab.ask("countElements") > elements + 1
        if loads >= most:
            return


class _Reading:
    """The use of one page's controls: first all with the network off, and then those that may bring more."""

    def __init__(self, tab: Tab, raw: Page, gateway: Gateway, only_posts: bool) -> None:
        self._tab, self._raw, self._gateway, self._only_posts = tab, raw, gateway, only_posts
        self._most = raw.settings.max_scrolls
        self.links: dict[str, str] = {}
        self.leads: set[int] = set()  # The kinds of control that load, draw or post something.
        self._plain_links: set[int] = set()  # The kinds that only go elsewhere.
        self._screen = ways.Screen(gateway.is_signed_in)

    async def open(self, document: Page) -> None:
        await self._tab.open(document, self._gateway.answer, self._gateway.connect)

    async def controls(self) -> list[ways.Control]:
        return list(await self._tab.ask("lookForWays"))

    async def probe(self, controls: list[ways.Control]) -> None:
        """Find where the controls and the late timers lead. It leaves the page unfit for more."""
        self._tab.network.offline = True
        onward = set(ways.onward(controls))
        for number, outcome in (await self._try(controls, None)).items():
            control = controls[number]
            addresses = outcome["addresses"] if outcome else []
            if outcome and not outcome["works"] and set(map(urls.resolve, addresses)) - {self._raw.url}:
                self._plain_links.add(ways.kind(control))
            stays = all(_place(url) == _place(self._raw.url) for url in addresses)
            is_ours = not self._only_posts or (outcome and outcome["posts"])
            if stays and is_ours and number in onward and ways.is_lead(control, outcome):
                self.leads.add(ways.kind(control))
            elif outcome and outcome["posts"] and number in onward and ways.is_beside_list(control):
                self._hold_back(control, f"{urls.without_route(self._raw.url)}#!button", "it is a POST, and no pager's")
        self._note(await self._tab.ask("laterDestinations"), "")

    async def _try(self, controls: list[ways.Control], kinds: set[int] | None) -> dict[int, ways.Outcome | None]:
        numbers = [number for number, one in enumerate(controls) if kinds is None or ways.kind(one) in kinds]
        numbers = [number for number in numbers if ways.may_link(controls[number])][:_MOST_PROBES]
        outcomes = {}
        for start in range(0, len(numbers), _PROBES_AT_ONCE):
            batch = numbers[start : start + _PROBES_AT_ONCE]
            for number, outcome in zip(batch, await self._tab.ask("destinations", batch), strict=True):
                outcomes[number] = outcome
                self._note_ways(controls[number], outcome)
        return outcomes

    def _note_ways(self, control: ways.Control, outcome: ways.Outcome | None) -> None:
        for url in filter(None, map(urls.resolve, ways.destinations(control, outcome))):
            is_suspect = self._gateway.is_signed_in and ways.may_act_by_leaving(control, url)
            if not (is_suspect and self._hold_back(control, url, "it names one item")):
                self.links.setdefault(url, control["label"])

    def _note(self, addresses: list[str], label: str) -> None:
        for url in filter(None, map(urls.resolve, addresses)):
            self.links.setdefault(url, label)

    async def read_on(self, markup: str) -> str:
        """The page with all that its "load more" buttons and pagers bring."""
        whole = Graft(markup, self._raw.settings.max_nesting)
        try:
            await self.open(self._raw)
            for call in self._tab.network.calls:
                if call.outcome == "200" and not call.request.is_static:
                    self._screen.trust(call.request)
            await _load_all(self._tab, self._most)
            whole.ignore(await self._tab.ask("wholePage"))  # What differs between two loads is no click's doing.
            if await self._click_through(whole):
                await self.probe(await self.controls())
        except TabLost:
            self._tab.is_sound = False
        return whole.markup

    async def pass_through(self, markup: str, form: Request) -> str:
        """For a page that posts a form as it loads: the page, with what the answer adds."""
        whole = Graft(markup, self._raw.settings.max_nesting)
        if await self._post(form, ""):
            whole.add(await self._tab.ask("wholePage"))
        return whole.markup

    async def _click_through(self, whole: Graft) -> int:
        """Click each lead for as long as it brings something. Gives how many times one did."""
        itinerary = ways.Itinerary(self.leads)
        loads = fruitless = 0
        while loads < self._most and fruitless < _FRUITLESS_CONTROLS:
            controls = await self.controls()
            if loads and not fruitless:  # The next page may replace these rows.
                self._tab.network.offline = True
                await self._try(controls, self._plain_links - self.leads)
                self._tab.network.offline = False
            number = itinerary.choose(controls)
            if number is None or not await self._click(number, controls[number]):
                break
            if whole.add(await self._tab.ask("wholePage")):
                loads, fruitless = loads + 1, 0
            else:
                itinerary.drop_last()
                fruitless += 1
        return loads

    async def _click(self, number: int, control: ways.Control) -> bool:
        """False if it has led to another page of an application, from which there is no way back."""
        tab, label = self._tab, control["label"]
        url, forms = await tab.ask("address"), await tab.ask("formsRead")
        tab.begin_action()
        tab.network.submit = self._gateway.submit if ways.may_post(control) else None
        tab.network.screen = partial(self._check, control)  # It stays, since the page may put a request off.
        await tab.ask("click", number)
        await tab.settle()
        tab.network.submit = None
        is_form = await tab.ask("formsRead") > forms
        self._note_ways(control, {"addresses": tab.departures, "sendsForm": is_form})
        if form := await tab.posted_form():
            if not ways.may_post(control) or not await self._post(form, label):
                return True
        elif _place(now := await tab.ask("address")) != _place(url):
            self._note([now], label)
            return False
        if await tab.scroll():
            await _load_all(tab, self._most)
        return True

    def _check(self, control: ways.Control, request: Request) -> None:
        """What follows a pager's own request, such as one for each new row, is judged like any script's."""
        sent = (one for one, outcome in self._tab.network.calls if outcome == "200" and one.method != "OPTIONS")
        origins = {urls.origin(one.url) for one in sent if not one.is_static}
        has_paged = ways.is_pager(control) and urls.origin(request.url) in origins
        doubt = None if has_paged and request.method == "GET" else self._screen.doubt(control, request)
        if doubt and self._hold_back(control, request.url, doubt):
            raise FetchError("button", request.url)

    def _hold_back(self, control: ways.Control, url: str, doubt: str) -> bool:
        return self._gateway.hold_back(url, f'the button "{control["label"]}" asks for it, and {doubt}')

    async def _post(self, form: Request, label: str) -> bool:
        """Whether the tab now shows the answer. A site may instead redirect: even to the same address, to show it."""
        try:
            page = await self._gateway.submit(form)
            if page.redirect == urls.without_route(self._raw.url):
                page = await self._gateway.answer(form._replace(url=page.redirect, method="GET", body=b""))
            is_shown = page.status == 200 and bool(page.markup)
        except FetchError:
            return False
        self._note([page.redirect] if page.redirect else [], label)
        if is_shown:
            await self.open(page)
        return is_shown


def _place(url: str) -> tuple[str, str]:
    """A list may add its page's number to the address."""
    url = urls.resolve(url) or url  # Without a fragment that is no route.
    return urls.path(url).rstrip("/0123456789").removesuffix("/page"), urls.route(url).partition("?")[0]
