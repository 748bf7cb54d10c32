"""The fixed rules: depth, length, `--include` and `--exclude`, media and nofollow."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from salticid.model.job import Job
from salticid.model.policy import Decision, Policy, Skip
from salticid.model.visit import Kind, Referral, Visit
from salticid.web import media, urls


class Glob:
    """`*` is any run of characters. `?` and `[` are common in URLs, so they stand for themselves."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self._on_whole_url = pattern.startswith(("http://", "https://"))
        if not self._on_whole_url and not pattern.startswith(("/", "*")):
            pattern = "/" + pattern
        first, *rest = map(re.escape, unquote(pattern).split("*"))
        # Atomic groups keep the time linear, however many stars there are.
        middle = "".join(f"(?>.*?{piece})" for piece in rest[:-1])
        self._regex = re.compile(first + middle + (f".*{rest[-1]}" if rest else ""), re.DOTALL)

    def matches(self, url: str) -> bool:
        subject = url if self._on_whole_url else urls.target(url)
        return any(self._regex.fullmatch(unquote(text)) for text in {subject, subject.partition("?")[0]})


def _first_match(globs: Iterable[Glob], url: str) -> str | None:
    return next((glob.pattern for glob in globs if glob.matches(url)), None)


class Filters(Policy):
    kinds = frozenset({Kind.PAGE, Kind.LISTING, Kind.ASSET, Kind.PROBE})

    def __init__(self, job: Job) -> None:
        self._job, self._settings = job, job.settings
        self._include = [Glob(pattern) for pattern in job.settings.include]
        self._exclude = [Glob(pattern) for pattern in job.settings.exclude]

    def forbids(self, visit: Visit) -> Skip | None:
        """The rules against asking for a URL at all. The others only choose what is stored."""
        url = visit.url
        if len(url) > self._settings.max_url_length:
            return Skip("url-too-long", f"{len(url):,} characters")
        if self._exclude and (pattern := _first_match(self._exclude, url)):
            return Skip("excluded", pattern)
        if visit.referral is Referral.NOFOLLOW and not self._job.ignores_robots(visit.source or url):
            return Skip("nofollow")
        return None

    def judge(self, visit: Visit) -> Decision:
        settings, url = self._settings, visit.url
        if objection := self.forbids(visit):
            return objection
        if visit.kind is Kind.ASSET:
            return None if settings.assets else Skip("assets-off")
        if visit.kind is Kind.LISTING:
            # A listing reaches the whole site in one step, which would make a limit on depth meaningless.
            return None if settings.sitemaps and settings.max_depth is None else Skip("listings-off")
        if settings.max_depth is not None and visit.clicks > settings.max_depth:
            return Skip("depth", f"depth {visit.clicks}")
        if visit.kind is Kind.PROBE:
            return None
        if urls.target(url) == "/robots.txt":
            return Skip("robots-file")
        if self._include and _first_match(self._include, url):
            return None
        if self._include and not visit.nesting:
            return Skip("not-included")
        return Skip("media") if media.has_media_extension(urls.path(url)) else None
