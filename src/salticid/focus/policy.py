"""The policy of a focused crawl. It scores each page, gives its links their clues, and ranks links by those."""

import itertools
import zlib
from collections import deque
from collections.abc import Iterable, Mapping
from math import log
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

from salticid.extract import words
from salticid.extract.odds import chance
from salticid.focus import excerpt as excerpts
from salticid.focus import mentions, pagerank
from salticid.focus.clues import CluePolicy, Clues, LinkTally
from salticid.focus.excerpt import Excerpt
from salticid.focus.link_scorer import LinkScorer, Traits, traits_of
from salticid.focus.mentions import Mention
from salticid.focus.naive_bayes import Bag
from salticid.focus.options import FocusOptions
from salticid.focus.passages import Boilerplate
from salticid.focus.phrases import stop_words
from salticid.focus.relevance import Relevance, Verdict
from salticid.focus.site_search import SiteSearch
from salticid.focus.topic import Topic, Vector
from salticid.model.job import Job
from salticid.model.page import Page
from salticid.model.policy import Follow
from salticid.model.visit import ChangeStatus, Visit
from salticid.web import urls

if TYPE_CHECKING:
    from salticid.focus.country import Country

FIRST = 2.0  # The priority of what goes before any link, whose own is a chance.
_FADE = 0.5  # Of the trace of the topic, with each page that has none. So a crawl tunnels through a few.
_BY_CITING = 0.3  # The standing that a page gets from links to relevant pages alone.
_FAINT = 0.04  # A page with less worth gives its links none.
_IN_MENU, _ECHO = 0.6, 0.15  # How far a page speaks for the links in its menus, and for other views of itself.
_BY_PLACE, _BY_RANK = 0.7, 1.0  # The weights of a country and of PageRank in a link's log odds.
# With less trace than this, after so many pages, a page speaks only of new links and of those that name the topic.
_DULL, _YOUNG = 0.3, 100
_SCORES_KEPT = 100_000
_MOST_LINKS_READ = 1000  # On one page. The others are known by their URLs alone.
_MOST_EMBEDDED = 400
_MOST_TERMS = 8
_TEXT_PER_LINK = 200  # Characters. A page with far less is a list of links.
_LESSONS_KEPT = 100
_RESULTS = Verdict(score=0.0, parts={}, worth=1.0, lesson=0.0, trace=1.0)  # Of a search.
_TELLING = 6  # Stems that `why` shows.


class TrainingExample(NamedTuple):
    """A training example, made from one page. Workers pass these to each other, and so hold the same model."""

    url: str
    verdict: Verdict
    bag: Bag
    stems: list[str]
    vector: "Vector | None"
    traits: Traits  # Of the link that led to it.
    link_vector: str
    advice: Any = None  # Rules from the colony of the worker that read it.


class PageFeatures(NamedTuple):
    """The text and links of a page, as the focus reads them."""

    excerpt: Excerpt
    links: dict[str, Mention]  # Those that there is news for.
    vectors: dict[str, Vector]  # By their text. The engine fills them in, if there is a model.

    def texts(self) -> list[str]:
        """For a model to read."""
        captions = (mention.caption(url) for url, mention in self.links.items())
        return [self.excerpt.summary, *itertools.islice(captions, _MOST_EMBEDDED)]


class FocusPolicy(CluePolicy):
    state_name = "Focus"
    sees = frozenset({ChangeStatus.NEW, ChangeStatus.CHANGED})

    def __init__(self, job: Job, topic: Topic) -> None:
        self._settings = job.settings
        self._ignores_robots = job.ignores_robots
        self._sites = {urls.site(f"{origin}/") for origin in job.origins}
        self.relevance = Relevance(FocusOptions.of(job.settings).topic, topic)
        self.link_scorer = LinkScorer(self.relevance)
        self.search = SiteSearch(self.relevance.phrases) if FocusOptions.of(job.settings).site_search else None
        self.country: Country | None = None
        self._boilerplate, self._link_tally = Boilerplate(), LinkTally()
        self.scores: dict[str, float] = {}  # Of the latest pages.
        self.chosen: str | None = None  # A link to try, whatever it promises.
        self.lessons: deque[TrainingExample] = deque(maxlen=_LESSONS_KEPT)
        self.studies: WeakKeyDictionary[Page, PageFeatures] = WeakKeyDictionary()
        self.grounds: WeakKeyDictionary[Page, dict[str, Any]] = WeakKeyDictionary()  # For each score, for `why`.
        self._language: str | None = None  # Of the latest page.
        self.pages = 0  # That it has learned from.

    def judge(self, visit: Visit) -> Follow:
        if visit.is_seed or visit.url == self.chosen or self._is_search(visit):
            return Follow(FIRST)
        if visit.clues is None:  # It is from a sitemap or a feed.
            clues = self._read_link(visit.url, Mention(visit.text), Clues())
            visit.clues = clues._replace(relevance=clues.match / 2, trail=clues.match)  # No page speaks for it yet.
        return Follow(self.rank(visit, Clues.of(visit)))

    def _is_search(self, visit: Visit) -> bool:
        return self.search is not None and self.search.is_search(visit)

    def rank(self, visit: Visit, clues: Clues) -> float:
        odds = _BY_PLACE * self.country.of_link(visit.url) if self.country else 0.0
        if self._settings.order == "pagerank":
            odds += _BY_RANK * log(pagerank.rank_of(visit) / pagerank.LEAST_RANK)
        return chance(odds + self.link_scorer.odds(visit.url, clues))

    def study(self, page: Page) -> PageFeatures:
        excerpt = excerpts.of_page(page, self._boilerplate)
        due = itertools.islice(filter(self._link_tally.is_due, self._open_links(page)), _MOST_LINKS_READ)
        links = dict(mentions.of(page, due, excerpt.mentions))
        if self.search and self._is_search(page.visit):  # Its other orders and filters have the topic in their URLs.
            links |= {url: Mention("", is_echo=True) for url in links if self.search.repeats_query(url)}
        return PageFeatures(excerpt, links, {})

    def _open_links(self, page: Page) -> Iterable[str]:
        if "nofollow" in page.directives and not self._ignores_robots(page.url):
            return ()
        self._sites.add(urls.site(page.url))
        anywhere = self._settings.scope == "any"
        return (url for url in page.links if url not in self.scores and (anywhere or urls.site(url) in self._sites))

    def see(self, page: Page) -> None:
        study = self.studies.pop(page, None) or self.study(page)
        excerpt, own = study.excerpt, Clues.of(page.visit)
        self._language = excerpt.language
        if self._is_search(page.visit):  # It has the topic's words whatever was found, so it only speaks for its links.
            page.score = 0.0
            page.clues = self._pass_on(page, study, _RESULTS, own)
            return
        bag, vector = self.relevance.vocabulary.bag(excerpt), study.vectors.get(excerpt.summary)
        place, cues = self.country.of_page(page, excerpt) if self.country else (None, [])
        verdict = self.relevance.judge(excerpt, bag, vector, place)
        page.score = round(verdict.score, 3)
        self.grounds[page] = {
            "signals": {name: round(value, 2) for name, value in verdict.parts.items()},
            "words": self.relevance.vocabulary.telling(bag, _TELLING),
            "cues": cues,
        }
        if page.doubtful:  # It says nothing new, so neither it nor its like are worth much.
            verdict = verdict._replace(worth=verdict.worth / 4, trace=verdict.trace / 4)
        if page.visit.change is ChangeStatus.NEW:
            traits = () if page.visit.is_seed else traits_of(page.url, own)
            self.lessons.append(
                TrainingExample(page.url, verdict, bag, list(set(excerpt.terms)), vector, traits, own.vector)
            )
            self.learn(self.lessons[-1])
        page.clues = self._pass_on(page, study, verdict, own)

    def learn(self, lesson: TrainingExample) -> None:
        verdict, meaning = lesson.verdict, self.relevance.meaning
        self.pages += 1
        self.scores[lesson.url] = verdict.score
        if len(self.scores) > _SCORES_KEPT:
            self.scores = dict(list(self.scores.items())[-_SCORES_KEPT // 2 :])
        self.relevance.vocabulary.learn(lesson.bag, lesson.stems, verdict.lesson)
        if lesson.traits:
            self.link_scorer.learn(lesson.traits, verdict.worth)
        if meaning and lesson.vector is not None:
            meaning.learn_page(lesson.vector, verdict.lesson)
        if meaning and (link := meaning.unpack(lesson.link_vector)) is not None:
            meaning.learn_link(link, verdict.worth)

    def learned(self) -> dict[str, Any]:
        return {"pages": self.pages, "relevance": self.relevance.save(), "promise": self.link_scorer.save()}

    def restore(self, learned: Mapping[str, Any]) -> None:
        self.pages = learned["pages"]
        self.relevance.load(learned["relevance"])
        self.link_scorer.load(learned["promise"])

    def _pass_on(self, page: Page, study: PageFeatures, verdict: Verdict, own: Clues) -> dict[str, Clues]:
        """The clues that the page gives to each of its links that there is news of."""
        cited = [self.scores[url] for url in page.links if url in self.scores]
        worth = max(0.0, verdict.worth - _FAINT)
        standing = worth + (1 - worth) * _BY_CITING * sum(cited) / (len(cited) + 3)
        trail, rank = max(verdict.trace, _FADE * own.trail), pagerank.share_of(page)
        meaning, source = self.relevance.meaning, f"@{zlib.crc32(page.url.encode()):x}"
        listed = 1.0 if verdict is _RESULTS else self._listing(study.excerpt, own)
        vector = study.vectors.get(study.excerpt.summary)
        nearness = meaning.nearness(vector, is_page=True) if meaning and vector is not None else 0.0
        is_dull = trail < _DULL and self.pages > _YOUNG and not meaning and self._settings.order != "pagerank"
        found = {}
        for url in self._open_links(page):
            mention = study.links.get(url)
            if is_dull and self._link_tally.has_seen(url) and not (mention and self._names_topic(mention)):
                continue  # It would hardly move, and writing to the queue is slow.
            weight = _ECHO if mention and mention.is_echo else 1.0 if url in study.excerpt.mentions else _IN_MENU
            if (news := self._link_tally.note(url, weight * standing, rank)) and mention:
                clues = Clues(
                    *news,
                    weight * trail,
                    sources=source,
                    listed=listed * (weight == 1),
                    source_meaning=weight * nearness * news.pages,
                )
                clues = self._read_link(url, mention, clues)
                if meaning and (vector := study.vectors.get(mention.caption(url))) is not None:
                    clues = clues._replace(meaning=meaning.nearness(vector), vector=meaning.pack(vector))
                found[url] = clues
        return found

    def _names_topic(self, mention: Mention) -> bool:
        terms = words.terms(mention.around or mention.label, self._language)
        return self.relevance.match(terms, self._language, 1) > 0

    def _listing(self, excerpt: Excerpt, own: Clues) -> float:
        """How far the page is a list of links on the topic, as a table of contents or a category is.

        It has too little text to be relevant itself, so its title and the link to it have to tell.
        """
        links = len(excerpt.mentions)
        named = max(own.match, self.relevance.match(excerpt.title_terms, excerpt.language, 0.2))
        return named * (links / (links + len(excerpt.text) / _TEXT_PER_LINK)) ** 3 if links else 0.0

    def _read_link(self, url: str, mention: Mention, clues: Clues) -> Clues:
        match, language = self.relevance.match, self._language
        terms, common = words.terms(f"{mention.label} {mention.name(url)}", language), stop_words(language)
        telling = [term for term in dict.fromkeys(terms) if term not in common]
        context = match(words.terms(mention.around, language), language, 1) if mention.around else 0.0
        return clues._replace(
            match=match(terms, language, 0.2), context=context, terms=" ".join(telling[:_MOST_TERMS]), form=mention.form
        )
