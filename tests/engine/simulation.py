"""The real engine on a simulated web and a simulated clock, so that no test of scheduling sleeps."""

import asyncio
import selectors
from dataclasses import dataclass, field

from salticid.engine.coordinator import Coordinator
from salticid.engine.crawler import Crawler
from salticid.engine.shards import Shards
from salticid.errors import Refused
from salticid.model.capture import Capture
from salticid.model.job import Job
from salticid.model.settings import DEFAULTS
from salticid.model.visit import Visit
from salticid.store import folder
from salticid.web import urls

EPOCH = 1_800_000_000


class SimulatedLoop(asyncio.SelectorEventLoop):
    """Where a real loop would wait, this one moves its clock."""

    def __init__(self, now):
        loop = self

        class Selector(selectors.DefaultSelector):
            def select(self, timeout=None):
                loop.now += (timeout or 0) + 1e-6
                return super().select(0)

        self.now = now
        super().__init__(Selector())

    def time(self):
        return self.now


@dataclass
class Answer:
    body: str = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    latency: float = 0.01
    connecting: float = 0.0


class Web:
    """`answer(url, now)` gives an Answer, HTML, or None for a 404. A status of 0 refuses the connection."""

    most_requests = 2000

    def __init__(self, root, answer):
        self.root, self.answer, self.log, self.now = root, answer, [], 0.0
        self.under_way = self.most_under_way = 0

    async def fetch(self, visit, sent):
        clock = asyncio.get_running_loop().time
        answer = self.answer(visit.url, clock())
        answer = answer if isinstance(answer, Answer) else Answer(answer or "", 200 if answer else 404)
        self.under_way += 1
        self.most_under_way = max(self.most_under_way, self.under_way)
        await asyncio.sleep(answer.connecting)
        self.log.append((clock(), visit.url))
        capture = Capture(
            visit.url, EPOCH + clock(), answer.status, b"HTTP/1.1 %d" % answer.status, latency=answer.latency
        )
        if answer.status:
            sent()
            capture.headers = [(name.encode(), value.encode()) for name, value in answer.headers.items()]
            capture.body = answer.body.encode()
        else:
            capture.error = Refused("connect", "connection refused")
        await asyncio.sleep(answer.latency)
        self.under_way -= 1
        return capture

    def times(self, host):
        return [time for time, url in self.log if urls.host(url) == host]

    def crawl(self, *seeds, round=None, **options):
        settings = DEFAULTS.updated({"learn": False, "sitemaps": False} | options)
        job = Job(self.root, 2, settings, frozenset(map(urls.origin, seeds)), round=round)
        if not (self.root / folder.MANIFEST).exists():
            self.root.mkdir(exist_ok=True)
            folder.write_manifest(self.root, folder.Manifest(job.shards, settings))
        coordinator = Coordinator(1, settings.max_pages)

        async def run():
            clock = asyncio.get_running_loop().time
            with Shards(job, range(job.shards)) as shards:
                for seed in seeds:
                    shards[0].post(shards.number_of(urls.site(seed)), Visit(seed))
                await Crawler(job, 0, shards, self, coordinator.sync, lambda: EPOCH + clock()).run()
            self.now = clock()

        with asyncio.Runner(loop_factory=lambda: SimulatedLoop(self.now)) as runner:
            runner.run(run())
        return coordinator.counts()
