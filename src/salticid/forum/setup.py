"""What `forum`, `--like` and `--plan` need before a crawl starts, and what they report when it ends."""

import itertools
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from salticid.errors import Error, UsageError
from salticid.forum import plan_files
from salticid.forum.plan import Plan, Role
from salticid.inputs.seeds import Seed, from_arguments
from salticid.model import reasons
from salticid.model.settings import Settings
from salticid.store import last_run
from salticid.store.folder import Manifest
from salticid.store.reader import Reader
from salticid.web import urls

_ENOUGH, _SURE = 3, 0.9  # One or two doubtful pages make no forum.


def prepare(options: Mapping[str, Any], manifest: Manifest, seeds: list[Seed]) -> tuple[dict[str, Any], Plan | None]:
    """The options with what a plan or a sample implies, and the plan that `plan` names."""
    options = dict(options)
    path = options.pop("plan", None)
    if path is not None and not isinstance(path, str | os.PathLike):
        raise UsageError("plan must be the path of a file.")
    plan = plan_files.read_file(Path(path).expanduser())[0] if path is not None else None
    home = seeds[0].url if seeds else f"{manifest.origins[0]}/" if manifest.origins else None
    if plan and plan.like and options.get("forum"):
        raise UsageError(f"{path} is a plan for --like, and not for a forum. Give it to `salticid crawl`.")
    if plan and not options.get("like"):
        options |= {"like": plan.like} if plan.like else {"forum": True}
    settings = manifest.settings.updated(options)
    if settings.forum and settings.like:
        raise UsageError("A crawl is either of a forum or of pages like a sample. Leave out --like, or use `crawl`.")
    if options.get("like"):
        options["like"] = [_sample(typed, home) for typed in settings.like]
    if manifest.origins and _goal(manifest.settings) != _goal(settings) and _goal(settings):
        raise UsageError(f"This folder was not crawled {_goal(settings)}. Give -o a new one.")
    if _goal(settings) and not manifest.origins and options.get("scope") is None:
        options["scope"] = "host"
    return options, plan


def _goal(settings: Settings) -> str:
    return "as a forum" if settings.forum else "with --like" if settings.like else ""


def _sample(typed: str, home: str | None) -> str:
    url = (home and typed.startswith("/") and urls.resolve(typed, home)) or next(from_arguments([typed])).url
    if home and urls.site(url) != urls.site(home):
        raise UsageError(f"--like {typed} is not on {urls.site(home)}. The sample must be a page of the same site.")
    return url


def outcome(root: Path) -> Iterator[str]:
    """A line about each plan. Raises `Error` if the crawl ran its course and found no use for one."""
    with closing(Reader(root)) as reader:
        settings = reader.manifest.settings
        if not _goal(settings):
            return
        found, counts = plan_files.saved(reader), reader.counts()
        scores = (version.score or 0 for version in reader.versions() if version.url not in settings.like)
        best = list(itertools.islice((score for score in scores if score >= 0.5), _ENOUGH))
    has_targets = len(best) == _ENOUGH or any(score >= _SURE or settings.like for score in best)
    has_targets = bool(found) if settings.is_focused else has_targets  # The scores are then of the topic.
    if not has_targets and last_run.stop_reason(root) == "done":
        raise Error(_nothing_found(settings, counts))
    for path, plan in found.items():
        wanted = [step.follow for step in plan.steps if step.on is Role.INDEX and step.to is Role.TARGET]
        what = f", with {'targets' if plan.like else 'threads'} at {wanted[0]}" if wanted else ""
        yield f"Plan: enter at {', '.join(plan.entry) or 'the seed'}{what}. It is in {path}"


def _nothing_found(settings: Settings, counts: Counter[tuple[str, str]]) -> str:
    tried = f"{counts['requests', '']} requests"
    if settings.like:
        message = f"No page like {settings.like[0]} was found in {tried}. A seed that is closer to such pages may help."
    else:
        message = (
            f"This does not look like a forum: {tried} found no page of posts. If it is one, give the address of "
            "a thread. For any other site, use `salticid crawl` with a new folder."
        )
    for reason in ("nofollow", "robots", "login", "challenge", "http-403"):
        if count := counts["skipped", reason] + counts["failed", reason]:
            meaning, remedy = reasons.explain(reason)
            message += f"\nNot fetched: {count:,}, {meaning} ({remedy})."
    return message
