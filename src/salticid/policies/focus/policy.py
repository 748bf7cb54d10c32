"""The policy of a focused crawl. It scores each page, gives its links their clues, and ranks links by those."""

import itertools
import zlib
from collections import deque
from collections.abc import Iterable, Mapping
from math import log
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

from salticid.content import words
from salticid.model.aim import Vector
from salticid.model.clues import Clues
from salticid.model.job import Job
from salticid.model.page import Page
from salticid.model.policy import Follow, Policy
from salticid.model.visit import News, Visit
from salticid.policies.focus import gist as gists
from salticid.policies.focus import importance
from salticid.policies.focus.gist import Gist, Mention
from salticid.policies.focus.promise import Promise, Traits, traits_of
from salticid.policies.focus.relevance import Relevance, Verdict, chance
from salticid.policies.focus.sightings import Sightings
from salticid.policies.focus.vocabulary import Bag
from salticid.policies.focus.wording import stop_words
from salticid.web import urls

if TYPE_CHECKING:
    from salticid.policies.focus.country import Country

FIRST = 2.0  # The priority of what goes before any link, whose own is a chance.
P = {"fade": 0.5, "cite": 0.3}
_BY_PLACE, _BY_RANK = 0.7, 1.0
_SCORES_KEPT = 100_000
_MOST_LINKS_READ = 1000  # On one page. The others are known by their URLs alone.
_MOST_EMBEDDED = 400
_MOST_TERMS = 8
_LESSONS_KEPT = 100
_TELLING = 6


class Lesson(NamedTuple):
    """What there is to learn from a page. Workers pass these to each other, and so hold the same model."""

    url: str
    verdict: Verdict
    bag: Bag
    stems: list[str]
    vector: "Vector | None"
    traits: Traits  # Of the link that led to it.
    link_vector: str


class Study(NamedTuple):
    """A page as the focus has read it."""

    gist: Gist
    links: dict[str, Mention]  # Those that there is news for.
    vectors: dict[str, Vector]  # By their text. The engine fills them in, if there is a model.

    def texts(self) -> list[str]:
        """For a model to read."""
        captions = itertools.islice(itertools.starmap(gists.caption, self.links.items()), _MOST_EMBEDDED)
        return [self.gist.summary, *captions]


class Focus(Policy):
    sees = frozenset({News.NEW, News.CHANGED})

    def __init__(self, job: Job) -> None:
        self._settings = job.settings
        self._sites = {urls.site(f"{origin}/") for origin in job.origins}
        self.relevance = Relevance(job.settings, job.aim)
        self.promise = Promise(self.relevance)
        self.country: Country | None = None
        self._boilerplate, self._sightings = gists.Boilerplate(), Sightings()
        self.scores: dict[str, float] = {}  # Of the latest pages.
        self.chosen: str | None = None  # A link to try, whatever it promises.
        self.lessons: deque[Lesson] = deque(maxlen=_LESSONS_KEPT)
        self.studies: WeakKeyDictionary[Page, Study] = WeakKeyDictionary()
        self._language: str | None = None  # Of the latest page.
        self.pages = 0  # That it has learned from.

    def judge(self, visit: Visit) -> Follow:
        if visit.is_seed or visit.url == self.chosen:
            return Follow(FIRST)
        if visit.clues is None:  # It is from a sitemap or a feed.
            clues = self._clues(visit.url, Mention(visit.text), self._language, Clues())
            visit.clues = clues._replace(relevance=clues.match / 2, trail=clues.match)  # No page speaks for it yet.
        odds = _BY_PLACE * self.country.of_link(visit.url) if self.country else 0.0
        if self._settings.order == "pagerank":
            odds += _BY_RANK * log(importance.rank_of(visit) / importance.LEAST_RANK)
        return Follow(chance(odds + self.promise.odds(visit.url, visit.clues)))

    def study(self, page: Page) -> Study:
        gist = gists.of_page(page, self._boilerplate)
        links = {
            url: gist.mentions.get(url) or Mention(page.links[url])
            for url in itertools.islice(filter(self._sightings.is_due, self._open_links(page)), _MOST_LINKS_READ)
        }
        return Study(gist, links, {})

    def _open_links(self, page: Page) -> Iterable[str]:
        if "nofollow" in page.directives and not self._settings.ignore_robots:
            return ()
        self._sites.add(urls.site(page.url))
        anywhere = self._settings.scope == "any"
        return (url for url in page.links if url not in self.scores and (anywhere or urls.site(url) in self._sites))

    def see(self, page: Page) -> None:
        study = self.studies.pop(page, None) or self.study(page)
        gist, own = study.gist, page.visit.clues or Clues()
        self._language = gist.language
        bag, vector = self.relevance.vocabulary.bag(gist), study.vectors.get(gist.summary)
        place, cues = self.country.of_page(page, gist.language) if self.country else (None, [])
        verdict = self.relevance.judge(gist, bag, vector, place)
        page.score = round(verdict.score, 3)
        page.grounds = {
            "signals": {name: round(value, 2) for name, value in verdict.parts.items()},
            "words": self.relevance.vocabulary.telling(bag, _TELLING),
            "cues": cues,
        }
        if page.doubtful:  # It says nothing new, so neither it nor its like are worth much.
            verdict = verdict._replace(worth=verdict.worth / 4, trace=verdict.trace / 4)
        if page.visit.news is News.NEW:
            traits = () if page.visit.is_seed else traits_of(page.url, own)
            self.lessons.append(Lesson(page.url, verdict, bag, list(set(gist.terms)), vector, traits, own.vector))
            self.learn(self.lessons[-1])
        page.clues = self._pass_on(page, study, verdict, own)

    def learn(self, lesson: Lesson) -> None:
        verdict, meaning = lesson.verdict, self.relevance.meaning
        self.pages += 1
        self.scores[lesson.url] = verdict.score
        if len(self.scores) > _SCORES_KEPT:
            self.scores = dict(list(self.scores.items())[-_SCORES_KEPT // 2 :])
        self.relevance.vocabulary.learn(lesson.bag, lesson.stems, verdict.lesson)
        if lesson.traits:
            self.promise.learn(lesson.traits, verdict.worth)
        if meaning and lesson.vector is not None:
            meaning.learn_page(lesson.vector, verdict.lesson)
        if meaning and lesson.link_vector:
            from salticid.policies.focus.meaning import unpack

            meaning.learn_link(unpack(lesson.link_vector), verdict.worth)

    def learned(self) -> dict[str, Any]:
        return {"pages": self.pages, "relevance": self.relevance.save(), "promise": self.promise.save()}

    def restore(self, learned: Mapping[str, Any]) -> None:
        self.pages = learned["pages"]
        self.relevance.load(learned["relevance"])
        self.promise.load(learned["promise"])

    def _pass_on(self, page: Page, study: Study, verdict: Verdict, own: Clues) -> dict[str, Clues]:
        cited = [self.scores[url] for url in page.links if url in self.scores]
        worth = max(0.0, verdict.worth - 0.04)
        standing = worth + (1 - worth) * P["cite"] * sum(cited) / (len(cited) + 3)
        rank = importance.share_of(page)
        trail, source = max(verdict.trace, P["fade"] * own.trail), f"@{zlib.crc32(page.url.encode()):x}"
        found = {}
        for url in self._open_links(page):
            if (news := self._sightings.note(url, standing, rank)) and (mention := study.links.get(url)):
                news = Clues(*news[:3], trail, sources=source)
                found[url] = self._clues(url, mention, study.gist.language, news, study.vectors)
        return found

    def _clues(
        self, url: str, mention: Mention, language: str | None, base: Clues, vectors: Mapping[str, Vector] = {}
    ) -> Clues:
        match, meaning = self.relevance.match, self.relevance.meaning
        terms = words.terms(f"{mention.label} {gists.name_in(url)}", language)
        telling = [term for term in dict.fromkeys(terms) if term not in stop_words(language)]
        clues = base._replace(
            match=match(terms, language, 0.2),
            context=match(words.terms(mention.around, language), language, 1) if mention.around else 0.0,
            terms=" ".join(telling[:_MOST_TERMS]),
        )
        if meaning and (vector := vectors.get(gists.caption(url, mention))) is not None:
            from salticid.policies.focus.meaning import pack

            return clues._replace(meaning=meaning.nearness(vector), vector=pack(vector))
        return clues
