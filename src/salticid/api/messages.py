"""Messages for the user: as a crawl starts, as it runs, and if it ends with nothing."""

import logging
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from salticid import features
from salticid.errors import Error
from salticid.inputs.seeds import Seed
from salticid.model import reasons
from salticid.model.access import COOKIES
from salticid.model.job import Job
from salticid.model.settings import Settings
from salticid.policies import scope
from salticid.reports.rows import Row
from salticid.spelling import Opt
from salticid.store import last_run
from salticid.store.folder import Manifest
from salticid.store.reader import Reader
from salticid.web import urls

if TYPE_CHECKING:
    from salticid.api.site import Site
    from salticid.engine.run import Running

log = logging.getLogger("salticid")

_SCOPES_SHOWN = 3


def opening(root: Path, manifest: Manifest, settings: Settings, seeds: list[Seed], is_refresh: bool) -> Iterator[str]:
    """The lines to show at the start. `manifest` is as the last run left it."""
    if manifest.origins and not is_refresh:
        yield f"Resuming {root}"
    if manifest.origins:
        yield from _changes(manifest.settings, settings)
    if not is_refresh:
        starts = [seed.url for seed in seeds]
        if manifest.origins:
            with closing(Reader(root)) as reader:
                for index, url in enumerate(starts[:_SCOPES_SHOWN]):  # A seed that redirected has given way.
                    *_, starts[index] = urls.redirects_from(url, reader.redirect_of)
        depth = "" if settings.max_depth is None else f", to {Opt('max_depth', settings.max_depth)}"
        yield f"Scope: {_scope(settings.scope, starts)}{depth}"


def unused_cookies(job: Job) -> Iterator[str]:
    """Why a cookie file may not sign the crawl in."""
    homes = [f"{origin}/" for origin in sorted(job.grants.get(COOKIES, ()))]
    if not homes:
        return
    host, cookies = urls.hostname(homes[0]), [cookie for home in homes for cookie in job.cookies_for(home)]
    if not cookies:
        site = urls.listed_site(host)
        related = sorted({cookie.domain for cookie in job.access.cookies if urls.listed_site(cookie.domain) == site})
        hint = f" It has some for {related[0]}; start from there." if related else ""
        yield f"{Opt('cookies')} has no cookie for {host}, so the crawl is signed out.{hint}"
    elif not any(cookie.is_live(time.time()) for cookie in [one for one in cookies if one.is_session] or cookies):
        yield f"The session for {host} in {Opt('cookies')} has expired. Sign in, and export the cookies again."
    elif all(cookie.secure for cookie in cookies) and not any(home.startswith("https:") for home in homes):
        yield f"The cookies for {host} need HTTPS, so over HTTP the crawl is signed out."


def _changes(saved: Settings, now: Settings) -> Iterator[str]:
    def shown(value: object) -> str:
        text = " ".join(value) if isinstance(value, tuple) else f"{value:g}" if isinstance(value, float) else str(value)
        return {"None": "none", "": "none", "True": "on", "False": "off"}.get(text, text)

    before = saved.updated(dict.fromkeys(features.OPTIONS) | saved.by_name(), features.OPTIONS).by_name()
    for name, value in now.by_name().items():
        if value != before[name]:
            yield f"{Opt(name)} changes from {shown(before[name])} to {shown(value)}"


def _scope(mode: str, starts: list[str]) -> str:
    if not starts:
        return f"{mode}, from the seeds saved in the folder"
    scopes = list(dict.fromkeys(scope.describe(mode, url) for url in starts))
    more = ", and likewise for the other seeds" if len(scopes) > _SCOPES_SHOWN else ""
    return ", ".join(scopes[:_SCOPES_SHOWN]) + more


def log_until_over(run: "Running") -> None:
    while not run.wait(0.2):
        log_news(run)
    log_news(run)


def log_news(run: "Running") -> None:
    for notice in run.news()[1]:
        log.info(notice)


def outcome(root: Path) -> list[str]:
    """What the features have to say of a crawl that has ended, and how complete its pages are."""
    with closing(Reader(root)) as reader:
        lines = [line for feature in features.FEATURES for line in feature.outcome(reader)]
        if reader.manifest.settings.assets and last_run.stop_reason(root) != "interrupted":  # It reads every page.
            from salticid.reports import resources

            lines += resources.lines(resources.completeness(reader))
        return lines


def require_pages(site: "Site", seed: Seed | None) -> None:
    """A crawl that stored nothing has failed. Say why, by what became of its first seed."""
    status = site.status()
    if status.pages:
        return
    found = why_through_redirects(site, seed.url)[-1] if seed else None
    if found and found.reason:
        cause, remedy = f"{found.url}: {found.explanation}", found.remedy
    elif status.unreachable_hosts:
        problem = status.unreachable_hosts[0]
        cause, remedy = problem.detail, reasons.explain(problem.reason).remedy
    elif status.stop_reason == "max-time":
        cause, remedy = "the time ran out first", f"raise {Opt('max_time')}"
    elif reason := next(iter(status.failed_by_reason | status.skipped_by_reason), None):
        commonest = reasons.explain(reason)
        cause, remedy = f"the commonest reason is: {commonest.meaning}", commonest.remedy
    else:
        cause, remedy = "the seeds lead to no page", f"{reasons.WHY} says what became of each"
    raise Error(f"Nothing was stored. {cause}." + (f" {remedy[0].upper()}{remedy[1:]}." if remedy else ""))


def why_through_redirects(site: "Site", url: str) -> list[Row]:
    return list(map(site.why, urls.redirects_from(site.why(url).url, lambda url: site.why(url).redirects_to)))
