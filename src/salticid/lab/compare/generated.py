"""A web that follows from a recipe. Its pages are written when they are asked for."""

import dataclasses
import math
from email.utils import formatdate
from random import Random
from typing import Any, NamedTuple

import numpy as np

from salticid.errors import UsageError
from salticid.extract import words
from salticid.lab.compare import changes, traps
from salticid.lab.compare.layout import Layout
from salticid.lab.compare.prose import COMMON, SALES, TOPICS, Prose, document
from salticid.lab.compare.recipe import Recipe
from salticid.lab.compare.web import GroundTruth
from salticid.lab.simulation import EPOCH, Reply
from salticid.model import units
from salticid.model.capture import Capture
from salticid.refresher.round import DAY

_TELLING = 0.6  # The share of the pages whose title, which links to them repeat, has a word of their topic.
_RATE_SPREAD, _LATENCY_SPREAD = 1.5, 0.5  # Of the logarithms.
_SITES_PER_FARM, _FARM_ENTRANCES = 10, 20
_STRIDE = 7919  # Between the numbers of two entrances, so that they differ in all their words.
_PRIVATE_EVERY = 10  # Pages, one of which links to what robots.txt forbids.
_MOST_LISTED = 50_000
_HTML = (b"Content-Type", b"text/html; charset=utf-8")


class _Site(NamedTuple):
    number: int
    latency: float
    trap: traps.Trap | None
    robots: str  # Empty if it has none.
    tells_dates: bool  # In a sitemap, and in Last-Modified.


class Generated:
    def __init__(self, recipe: Recipe, topic: str | None = None) -> None:
        self._recipe = recipe = recipe.with_sites()
        self._topic = topic
        random, names = np.random.default_rng(recipe.seed), list(TOPICS)[: recipe.topics]
        self._layout = layout = Layout(recipe, random)
        self._origins = [f"https://site{number}.test" for number in range(recipe.sites)]
        self._sites = dict(zip(self._origins, _sites(recipe, self._origins, random), strict=True))
        self._farms = [f"https://shop{number}.test" for number in range(math.ceil(recipe.sites / _SITES_PER_FARM))]
        self._intervals = (recipe.change_every * random.lognormal(0, _RATE_SPREAD, recipe.pages)).tolist()
        self._has_spam = (random.random(recipe.pages) < recipe.spam).tolist()

        self._target = names.index(_closest(topic, names)) if topic else 0
        pen, every_word = Random(recipe.seed), [word for name in names for word in TOPICS[name]]
        self._prose = [Prose(TOPICS[name], every_word, pen) for name in names]
        self._titles = [_title(TOPICS[names[number]], pen) for number in layout.topic]
        self._bait = TOPICS[names[self._target]]
        self._spam = Prose(SALES + self._bait[:4], self._bait, pen)

        self._urls = [
            f"{self._origins[site]}/pages/{title.replace(' ', '-')}-{page}.html"
            for page, (site, title) in enumerate(zip(layout.site, self._titles, strict=True))
        ]
        for origin, home in zip(self._origins, layout.homes, strict=False):
            self._urls[home] = f"{origin}/"
        self._pages = {url: page for page, url in enumerate(self._urls)}
        self.facts = GroundTruth(
            seeds=self._urls[:1],
            options={"scope": "any"},
            epoch=EPOCH,
            span=7 * DAY if recipe.change_every else 0,
            pages=recipe.pages,
            on_topic=layout.topic.count(self._target),
            topic=topic or names[0],
            about=dataclasses.asdict(recipe),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process makes it afresh, which is quicker than unpickling it."""
        return Generated, (self._recipe, self._topic)

    def is_on_topic(self, url: str) -> bool | None:
        page = self._pages.get(url)
        return None if page is None else self._layout.topic[page] == self._target

    def next_change(self, url: str, date: float) -> float:
        interval = self._intervals[page := self._pages[url]]
        return changes.following(self._recipe.seed, page, interval, date) if interval else math.inf

    def is_unrecorded(self, url: str) -> bool:
        return False

    def reply(self, url: str, date: float) -> Reply:
        origin = url[: url.index("/", len("https://"))]
        site, headers = self._sites.get(origin), [_HTML]
        if site and (page := self._pages.get(url)) is not None:
            changed = self._last_change(page, date)
            body: str | None = self._page(site, page, changed)
            if site.tells_dates:
                headers.append((b"Last-Modified", formatdate(changed, usegmt=True).encode()))
        elif site and url == f"{origin}/robots.txt":
            body, headers = site.robots, [(b"Content-Type", b"text/plain")]
        elif site and url == f"{origin}/sitemap.xml" and site.tells_dates:
            body, headers = self._sitemap(site, date), [(b"Content-Type", b"application/xml")]
        elif site and url.startswith(f"{origin}/private/") and site.robots:
            body = document("Edit this page", "<p>Only members may edit.</p>")
        elif site:
            body = site.trap and site.trap.page(url.removeprefix(origin))
        else:
            is_spam = origin in self._farms and url.startswith(f"{origin}/offers/")
            body = traps.spam(url, self._spam, self._bait) if is_spam else None
        status, line = (200, b"HTTP/1.1 200 OK") if body else (404, b"HTTP/1.1 404 Not Found")
        latency = site.latency if site else self._recipe.latency
        return Reply(Capture(url, date, status, line, headers, (body or "").encode(), latency=latency))

    def _last_change(self, page: int, date: float) -> float:
        interval = self._intervals[page]
        return changes.last(self._recipe.seed, page, interval, date) if interval else EPOCH - 365 * DAY

    def _page(self, site: _Site, page: int, changed: float) -> str:
        prose, urls, titles = self._prose[self._layout.topic[page]], self._urls, self._titles
        links = "".join([f'<li><a href="{urls[to]}">{titles[to]}</a>' for to in self._layout.links(page)])
        if self._has_spam[page]:
            farm, entrance = self._farms[page % len(self._farms)], page // len(self._farms) % _FARM_ENTRANCES
            links += f"<li>{traps.spam_link(farm, _STRIDE * entrance, self._bait)}"
        menu = f'<a href="/">Home</a> {site.trap.entrance if site.trap else ""}'
        if site.robots and page % _PRIVATE_EVERY == 0:
            menu += f' <a href="/private/{page}">Edit</a>'
        text = prose.paragraph(page) + prose.paragraph(page + int(1000 * changed))
        return document(titles[page].capitalize(), f"{text}<ul>{links}</ul>", menu)

    def _sitemap(self, site: _Site, date: float) -> str:
        entries = (
            f"<url><loc>{self._urls[page]}</loc><lastmod>{units.iso(self._last_change(page, date))}</lastmod></url>"
            for page in range(*self._layout.homes[site.number : site.number + 2])[:_MOST_LISTED]
        )
        return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{"".join(entries)}</urlset>'


def _sites(recipe: Recipe, origins: list[str], random: np.random.Generator) -> list[_Site]:
    """Of the sites with a robots.txt, every second has a sitemap, and every fourth asks for a delay."""
    sites = []
    ranks = (random.permutation(recipe.sites).tolist() for _ in range(2))
    for number, (origin, for_trap, for_robots) in enumerate(zip(origins, *ranks, strict=True)):
        trap = traps.TRAPS[for_trap % len(traps.TRAPS)] if for_trap < recipe.traps * recipe.sites else None
        has_robots, has_sitemap = for_robots < recipe.robots * recipe.sites, for_robots % 2 == 1
        robots = "User-agent: *\nDisallow: /private/\n"
        robots += "Crawl-delay: 1\n" if for_robots % 4 == 2 else ""
        robots += f"Sitemap: {origin}/sitemap.xml\n" if has_sitemap else ""
        latency = recipe.latency * random.lognormal(0, _LATENCY_SPREAD)
        sites.append(_Site(number, latency, trap, robots if has_robots else "", has_robots and has_sitemap))
    return sites


def _title(own: list[str], pen: Random) -> str:
    first = own if pen.random() < _TELLING else COMMON
    return f"{first[int(len(first) * pen.random() ** 1.5)]} {COMMON[int(len(COMMON) * pen.random())]}"


def _closest(topic: str, names: list[str]) -> str:
    wanted = set(words.terms(topic, "en"))
    shared = {name: len(wanted.intersection(words.terms(" ".join(TOPICS[name]), "en"))) for name in names}
    if not any(shared.values()):
        raise UsageError(f"--topic {topic!r}: the generated web has only {', '.join(names)}.")
    return max(names, key=shared.__getitem__)
