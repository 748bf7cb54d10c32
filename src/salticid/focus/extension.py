"""The focus's part in the loop: running its model, saving and sharing what it learns, and reranking the queue."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from salticid.derived import caches, embeddings
from salticid.engine.context import CrawlContext, Work
from salticid.engine.coordinator import Orders, Report
from salticid.engine.extension import Extension, Outcome
from salticid.engine.frontier import Frontier
from salticid.engine.parser import read
from salticid.engine.shards import Shards
from salticid.fetch.threads import in_thread
from salticid.focus import country
from salticid.focus.options import FocusOptions
from salticid.focus.policy import FocusPolicy
from salticid.focus.rescoring import Rescoring
from salticid.focus.scheduler import FocusedScheduler
from salticid.focus.scores import Scores
from salticid.focus.topic import ON_TOPIC, Topic, Vector
from salticid.model.page import Page
from salticid.model.visit import ChangeStatus
from salticid.store.reader import Reader
from salticid.store.shard import Shard
from salticid.web import urls

if TYPE_CHECKING:  # It brings in NumPy, which a focus can do without.
    from salticid.focus.colony.driver import ColonyDriver

_OWNER = "focus"
_SCORES_RECALLED = 5000  # From each shard.
_UNSAVED_SHARE, _MOST_UNSAVED = 0.02, 1000  # The model is large, and one more page changes it less and less.


class FocusExtension(Extension):
    def __init__(self, context: CrawlContext, topic: Topic) -> None:
        job, shards, frontier = context.job, context.shards, context.frontier
        focus = next(policy for policy in context.policy_chain.by_name.values() if isinstance(policy, FocusPolicy))
        assert isinstance(context.scheduler, FocusedScheduler)
        self._job, self._focus, self._shards, self._budget = job, focus, shards, context.budget
        self._scheduler, self._recorder, self._frontier = context.scheduler, context.recorder, frontier
        self._notify = context.notify
        self._rescoring = Rescoring(focus, shards, frontier)
        self._embedder: Embedder | None = None
        self._options = options = FocusOptions.of(job.settings)
        encoder = embeddings.encoder(topic.model) if topic.model else None
        if encoder:
            self._embedder = Embedder(encoder.encode)
            focus.relevance.use_model(encoder.encode)
        if options.country:
            from salticid.focus.country import Country

            focus.country = Country(options.country, country.locator(options.mmdb) if options.mmdb else None)
        search = ("site search",) if options.site_search else ()  # So that stored seeds are read again for their forms.
        facts = options.topic, options.country, options.mmdb, encoder and encoder.identity, topic.rules_text, *search
        self._topic = f"topic-{caches.digest(*facts, topic.phrases, topic.examples, topic.counter_examples):x}"
        self._colony = _colony_driver(focus, shards, frontier, self._topic) if options.order == "colony" else None
        self._behind: list[Shard] = []  # Those with pages that have not been scored for this topic.
        self._must_catch_up = False
        self._marked: set[int] = set()  # The shards that say that their scores are for this topic.
        self._saved_at = 0
        is_revisit = any(plugin.revisits_pages for plugin in job.plugins)
        self._harvest = Harvest(options.stop_below) if options.stop_below and not is_revisit else None

    def resume(self) -> None:
        """Take up the fullest model that any worker has saved."""
        with closing(Reader(self._job.folder)) as reader:
            models = [saved for key, saved in reader.recall(_OWNER, self._topic).items() if key != "topic"]
        if models:
            self._focus.restore(max(models, key=lambda saved: saved["pages"]))
            self._saved_at = self._focus.pages
        if self._colony:
            self._colony.resume()
        for shard in self._shards:
            counts = shard.counts()
            if shard.recall(_OWNER, "topic").get("topic") == self._topic and counts.get("scored", 0) >= counts["pages"]:
                self._focus.scores.update(shard.tables(Scores).latest(_SCORES_RECALLED))
            elif counts["pages"]:
                shard.tables(Scores).forget()
                shard.remember(_OWNER, "topic", None)
                shard.ask_review("", "")
                self._behind.append(shard)
        self._scheduler.paused = self._must_catch_up = bool(self._behind)

    def next_work(self) -> Work | None:
        must, self._must_catch_up = self._must_catch_up, False
        return self._catch_up if must else None

    async def _catch_up(self) -> None:
        """Read the stored pages as if they had just come, before any more of the budget is spent."""
        for shard in self._behind.copy():
            for url, capture in shard.stored_pages():
                if entry := shard.queue.find(url):
                    page = Page(entry.visit, capture, self._job.settings)
                    if (parsed := read(page)).is_page:  # A limit may have been lowered since.
                        await self.prepare(page)
                        self._focus.see(page)
                        self._recorder.pass_on(shard, page, parsed)
                        self._ask_search(shard, page)
                    shard.tables(Scores).revise(page.visit.id, page.score or 0.0)
                    self._note(shard, page)
                self._focus.lessons.clear()  # Other workers would take them for the harvest of this run.
                await asyncio.sleep(0)
            self._behind.remove(shard)
        self._scheduler.paused = False

    async def prepare(self, page: Page) -> None:
        if page.markup is None:
            with suppress(Exception):  # The focus then goes by its URL.
                await in_thread(lambda: page.document)
        if self._embedder:
            study = self._focus.studies[page] = self._focus.study(page)
            if self._options.model != "default" or study.excerpt.language in (None, embeddings.DEFAULT_LANGUAGE):
                await self._embedder.fill(study.vectors, study.texts())

    def recorded(self, outcome: Outcome) -> None:
        shard, page = outcome.shard, outcome.page
        if not outcome.is_stored:
            return
        if page.visit.change is not ChangeStatus.SAME:  # Such a page is not scored again.
            self._note(shard, page)
        if page.visit.change is ChangeStatus.NEW:
            self._ask_search(shard, page)
            self._count(page.score or 0.0)
            self._rescoring.after_page(shard, urls.host(page.url))
            if self._colony:
                self._colony.after_page(page)

    def _ask_search(self, shard: Shard, page: Page) -> None:
        if not self._focus.search or not page.visit.is_seed:
            return
        if visits := self._focus.search.visits(page):
            self._frontier.offer(shard, visits)
        else:
            self._notify(f"{page.url} has no search form that may be sent. Add a seed whose page has one.")

    def _note(self, shard: Shard, page: Page) -> None:
        shard.tables(Scores).note(page.visit.id, page.score or 0.0, self._focus.grounds.get(page, {}))

    def _count(self, score: float) -> None:
        if self._harvest:
            self._harvest.count(score)
            self._scheduler.paused |= self._harvest.is_dry

    def save(self) -> None:
        if self._colony:
            self._colony.save()
        shards = list(self._shards)
        for shard in shards:
            if shard.number not in self._marked and shard not in self._behind:
                self._marked.add(shard.number)
                shard.remember(_OWNER, "topic", self._topic)
        unsaved = self._focus.pages - self._saved_at
        if shards and unsaved > min(_MOST_UNSAVED, _UNSAVED_SHARE * self._saved_at) and not self._behind:
            shards[0].remember(_OWNER, f"model {shards[0].number}", {"topic": self._topic, **self._focus.learned()})
            self._saved_at = self._focus.pages

    def report(self, report: Report) -> None:
        report.messages = list(self._focus.lessons)
        self._focus.lessons.clear()
        report.best_priority = self._scheduler.best_promise() if self._budget.has_room else 0.0
        report.busy |= self._must_catch_up
        report.stop_reason = "stop-below" if self._harvest and self._harvest.is_dry else None

    def obey(self, orders: Orders) -> None:
        self._scheduler.elsewhere = orders.best_priority
        for lesson in orders.messages:
            self._focus.learn(lesson)
            self._count(lesson.verdict.score)


def _colony_driver(focus: FocusPolicy, shards: Shards, frontier: Frontier, topic: str) -> "ColonyDriver":
    from salticid.focus.colony.driver import ColonyDriver
    from salticid.focus.colony.policy import ColonyFocus

    assert isinstance(focus, ColonyFocus)
    return ColonyDriver(focus, shards, frontier, topic)


_WINDOW = 50  # The pages over which the harvest is judged. Until one is relevant, a crawl gets twice as many.


class Harvest:
    """The share of the latest pages that are on the topic, for --stop-below."""

    def __init__(self, least: float) -> None:
        self._least = least
        self._latest: deque[bool] = deque(maxlen=max(_WINDOW, int(2 / least)))  # Enough to expect two.
        self._grace = _WINDOW
        self.is_dry = False

    def count(self, score: float) -> None:
        latest = self._latest
        latest.append(score >= ON_TOPIC)
        if len(latest) == latest.maxlen:
            self._grace = 0 if any(latest) else self._grace - 1
            self.is_dry |= self._grace <= 0 and sum(latest) < self._least * len(latest)


_REMEMBERED = 20_000
_LONGEST_REMEMBERED = 100  # The texts of links come again, and those of pages do not.


class Embedder:
    """Embeds texts beside the event loop. Those that are asked for while the model is busy make its next batch."""

    def __init__(self, encode: Callable[[Sequence[str]], list[Vector]]) -> None:
        self._encode = encode
        self._known: dict[str, Vector] = {}
        self._waiting: list[tuple[list[str], dict[str, Vector]]] = []
        self._busy = asyncio.Lock()

    async def fill(self, vectors: dict[str, Vector], texts: Iterable[str]) -> None:
        self._waiting.append((list(texts), vectors))
        async with self._busy:
            requests, self._waiting = self._waiting, []
            new = list(dict.fromkeys(text for asked, _ in requests for text in asked if text not in self._known))
            made = dict(zip(new, await in_thread(lambda: self._encode(new)), strict=True)) if new else {}
            for asked, answers in requests:
                answers.update((text, made[text] if text in made else self._known[text]) for text in asked)
            if len(self._known) > _REMEMBERED:
                self._known.clear()
            self._known.update((text, vector) for text, vector in made.items() if len(text) <= _LONGEST_REMEMBERED)
