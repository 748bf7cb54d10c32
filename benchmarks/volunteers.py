"""Whether one gateway keeps 200 volunteers busy, and what real browsers add."""

import asyncio
import resource
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import aiohttp
import orjson

from benchmarks import subjects
from benchmarks.chromium import chromiums
from benchmarks.rules import RULES
from salticid.rules import Matcher, parse, prose
from salticid.rules.volunteers.coordinator import Coordinator
from salticid.rules.volunteers.options import VolunteerOptions

CROWD = 200
PACES = (15_000, 500_000)  # Characters a second, of each simulated volunteer. The paper's did about 1,500.
# Most sentences have their words, and few match.
COSTLY = "\n".join(f"((the[&={n % 7}]*s)[+={n // 7}]of[+]*ed){{_userwordcount<40}}" for n in range(50))


class Outcome(NamedTuple):
    results: list
    seconds: float
    server_cpu: float  # Of the gateway, its start included.
    own_share: float


def main() -> None:
    articles = list(subjects.articles().items())
    _compare("The 50 rules", RULES.read_text(), articles[::4], browsers=(1, 2), paces=PACES)
    _compare("50 costly rules", COSTLY, articles[::8], browsers=(), paces=PACES[-1:])


def _compare(title: str, written: str, articles, browsers, paces) -> None:
    rules = parse(written)
    items = [piece for name, text in articles for piece in prose.of_file(name, [text])]
    size = sum(len(item.text) for item in items)
    matcher, began, cpu = Matcher(rules), time.monotonic(), time.process_time()
    found = [list(matcher.numbered_matches(item.text)) for item in items]
    seconds, cpu = time.monotonic() - began, time.process_time() - cpu
    local = [(item.origin, match) for item, matches in zip(items, found, strict=True) for _, match in matches]
    truth = {item.text: [number for number, _ in matches] for item, matches in zip(items, found, strict=True)}

    def show(name: str, outcome: Outcome, note: str = "") -> None:
        assert outcome.results == local
        rate = size / outcome.seconds / 1e6
        print(f"{name:28} {rate:14.2f} {outcome.server_cpu:22.1f} {outcome.own_share:16.0%}   {note}", flush=True)

    print(f"{title}, {size / 1e6:.1f} million characters\n{'':28} millions a second   server's CPU seconds   own share")
    show("local", Outcome(local, seconds, cpu, 1))
    for count in browsers:
        show(f"{count} Chromium", in_browsers(rules, items, count))
    for pace in paces:
        outcome, busy = simulated(rules, items, truth, pace)
        note = f"busy {busy:.1%} of the time" if len(items) > VolunteerOptions.queue else ""
        show(f"{CROWD} simulated, {pace:,}/s", outcome, note)


def in_browsers(rules, items, count: int) -> Outcome:
    with chromiums(count) as browsers, _Job(rules) as job:
        for browser in browsers:
            tab = browser.new_page()
            tab.goto(job.url)
            with tab.expect_request("**/work"):
                tab.click("#start")
        return job.work(items)


def simulated(rules, items, truth, pace: int) -> tuple[Outcome, float]:
    """Each knows the answers, and takes its time over them. Being busy is measured until the last text is dealt."""
    spells: list[tuple[float, float]] = []
    dealt = []

    def noted():
        for item in items:
            dealt.append(time.monotonic())
            yield item

    async def volunteer(session, joined):
        async def ask(path, body):
            async with session.post(path, json=body, headers=headers) as response:
                return orjson.loads(await response.read())

        headers = {}
        headers["Authorization"] = f"Bearer {(await ask('/join', {}))['token']}"
        await joined.wait()
        answered = {}
        while not (reply := await ask("/work", answered))["end"]:
            needed = sum(map(len, reply["texts"])) / pace
            spells.append((time.monotonic(), time.monotonic() + needed))
            answered = {"lease": reply["lease"], "answers": [truth[text] for text in reply["texts"]]}
            await asyncio.sleep(needed)

    async def crowd(url):
        async with aiohttp.ClientSession() as session, session.get(url) as page:
            gateway = page.url.origin()
        async with aiohttp.ClientSession(gateway, connector=aiohttp.TCPConnector(limit=0)) as session:
            joined = asyncio.Barrier(CROWD + 1)
            volunteers = asyncio.gather(*(volunteer(session, joined) for _ in range(CROWD)), return_exceptions=True)
            await joined.wait()
            ready.set()
            for failure in filter(None, await volunteers):
                assert isinstance(failure, aiohttp.ClientConnectionError), failure  # The job has ended.

    ready = threading.Event()
    with ThreadPoolExecutor() as pool, _Job(rules) as job:
        running = pool.submit(asyncio.run, crowd(job.url))
        ready.wait()
        outcome = job.work(noted())
        running.result()
    first, last = dealt[0], dealt[-1]
    return outcome, sum(max(0, min(end, last) - start) for start, end in spells) / (CROWD * (last - first))


class _Job(Coordinator):
    def __init__(self, rules) -> None:
        super().__init__(rules, VolunteerOptions(wait=60), lambda message: None)

    def work(self, items) -> Outcome:
        before, began = _children_cpu(), time.monotonic()
        results = list(self.results(iter(items)))
        seconds = time.monotonic() - began
        self.__exit__()
        (account,) = self.accounts
        return Outcome(results, seconds, _children_cpu() - before, account.own_work / account.characters)


def _children_cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
