"""Renders a page for `crawl`: runs its scripts, scrolls its lists to their ends, and finds script-only links."""

import dataclasses

import orjson

from salticid.browser.network import Answer
from salticid.browser.tab import Tab, TabLost
from salticid.model.page import Page
from salticid.policies.read_only import is_harmful
from salticid.web import urls

_MOST_CLICKS = 300
_FRUITLESS = 2  # Clicks on "more" in a row that bring nothing.
_CHANGES_FOR_A_LOAD = 10  # A list that redraws its rows as it moves changes many times for each time that it loads.
_REPLACED = (b"content-encoding", b"content-length", b"content-type")


async def render(tab: Tab, raw: Page, answer: Answer, more: str | None) -> Page:
    await tab.open(raw, answer)
    redirects = [url for url in tab.departures if url != raw.url]
    await _load_all(tab, raw.settings.max_scrolls, more)
    markup = await tab.ask("wholePage")

    headers = [pair for pair in raw.capture.headers if pair[0].lower() not in _REPLACED]
    headers.append((b"Content-Type", b"text/html; charset=utf-8"))
    headers += [(b"Refresh", b"0; url=" + url.encode()) for url in redirects[:1]]
    capture = dataclasses.replace(raw.capture, headers=headers, body=markup.encode(), _by_name=None)
    page = Page(raw.visit, capture, raw.settings)
    page.raw = raw
    # A script may remove links. But only the page that it leaves can say what a template or a route stands for.
    sent = {url: text for url, text in raw.links.items() if not ("{{" in url or "%7B%7B" in url or urls.route(url))}
    page.links = await _scripted_links(tab) | sent | page.links
    page.links.pop(page.url, None)
    return page


async def _load_all(tab: Tab, most: int, more: str | None) -> None:
    """Scroll, and click the control that `more` selects, until nothing comes or the page has loaded `most` times."""
    texts = await tab.ask("keepRows")
    loads = fruitless = 0
    for _ in range(most * _CHANGES_FOR_A_LOAD):
        tab.network.begin_action()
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


async def _scripted_links(tab: Tab) -> dict[str, str]:
    """Where a script would send a visitor who clicked. With the network off, clicking has no other effect."""
    controls = orjson.loads(await tab.look())["controls"]
    chosen = {
        number: control["label"]
        for number, control in enumerate(controls)
        if control["action"] == "click"
        and not (control.get("link") or control["fields"] or control["discloses"])
        and not is_harmful(control["label"], control["hint"])
    }
    numbers = list(chosen)[:_MOST_CLICKS]
    tab.network.offline = True
    try:
        found = zip(numbers, await tab.ask("destinations", numbers), strict=True)
    except TabLost:  # A control that hangs or crashes the tab must not cost the page, which has been read already.
        tab.is_sound = False
        return {}
    return {url: chosen[number] for number, addresses in found for url in filter(None, map(urls.resolve, addresses))}
