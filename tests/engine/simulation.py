"""A simulated web that a test writes as one function, so that no test of scheduling sleeps."""

from dataclasses import dataclass, field

from salticid import features
from salticid.api.checks import check_options
from salticid.errors import FetchError
from salticid.feature import Launch
from salticid.lab.simulation import Reply, Simulation
from salticid.model.access import Access
from salticid.model.capture import Capture
from salticid.model.job import Job
from salticid.model.visit import Visit
from salticid.refresher.feature import RefreshPlugin
from salticid.store import folder
from salticid.store.folder import Manifest
from salticid.web import urls


@dataclass
class Answer:
    body: str = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    latency: float = 0.01
    connecting: float = 0.0


class Web(Simulation):
    """`answer(url, now)` gives an Answer, HTML, or None for a 404. A status of 0 refuses the connection."""

    def __init__(self, root, answer):
        super().__init__(self.reply)
        self.root, self.answer = root, answer

    def reply(self, url, date):
        answer = self.answer(url, date - self.epoch)
        answer = answer if isinstance(answer, Answer) else Answer(answer or "", 200 if answer else 404)
        capture = Capture(url, date, answer.status, b"HTTP/1.1 %d" % answer.status, latency=answer.latency)
        if answer.status:
            capture.headers = [(name.encode(), value.encode()) for name, value in answer.headers.items()]
            capture.body = answer.body.encode()
        else:
            capture.error = FetchError("connect", "connection refused")
        return Reply(capture, answer.connecting)

    def times(self, host):
        return [time for time, url in self.log if urls.host(url) == host]

    def crawl(self, *seeds, round=None, policies=(), **options):
        options = {"learn": False, "sitemaps": False} | options
        launch = Launch(self.root, Manifest(), options, features.OPTIONS, [], Access(), print)
        check_options(launch)
        settings = launch.settings
        origins = frozenset(map(urls.origin, seeds))
        job = Job(self.root, 2, settings, origins, policies=policies, is_simulated=True)
        for feature in features.FEATURES:
            feature.prepare(launch, job)
        job.plugins = [RefreshPlugin(round), *launch.plugins] if round else launch.plugins
        if not (self.root / folder.MANIFEST).exists():
            self.root.mkdir(exist_ok=True)
            folder.write_manifest(self.root, folder.Manifest(job.shards, settings))
        return self.run(job, map(Visit, seeds)).counts
