"""What `forum`, `--like` and `--plan` need before a crawl starts, and what they report when it ends."""

import itertools
import os
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from salticid.engine.shards import Shards
from salticid.errors import Error, UsageError
from salticid.feature import Launch
from salticid.forum import plan_files
from salticid.forum.options import ForumOptions
from salticid.forum.permalink_policy import Permalinks
from salticid.forum.plan import Plan, Role
from salticid.inputs.seeds import from_arguments
from salticid.model import reasons
from salticid.model.job import Job
from salticid.model.visit import Visit
from salticid.spelling import Opt, Phrase
from salticid.store import last_run
from salticid.store.reader import Reader
from salticid.web import urls

_ENOUGH, _SURE = 3, 0.9  # One or two doubtful pages make no forum.


def check(launch: Launch) -> None:
    """Add the options that a plan or a sample implies, the samples as seeds, and the plans."""
    options, manifest, seeds = launch.options, launch.manifest, launch.seeds
    path = options.pop("plan", None)
    if path is not None and not isinstance(path, str | os.PathLike):
        raise UsageError("plan must be the path of a file.")
    plan = plan_files.read_file(Path(path).expanduser())[0] if path is not None else None
    home = seeds[0].url if seeds else f"{manifest.origins[0]}/" if manifest.origins else None
    if plan and plan.like and options.get("forum"):
        raise UsageError(f"{path} is a plan for {Opt('like')}, and not for a forum. Give it to `salticid crawl`.")
    if plan and not options.get("like"):
        options |= {"like": plan.like} if plan.like else {"forum": True}
    own = ForumOptions.of(launch.settings)
    if own.forum and own.like:
        other = Phrase("use `crawl`", "choose “A site”")
        raise UsageError(
            f"A crawl is either of a forum or of pages like a sample. Leave out {Opt('like')}, or {other}."
        )
    if own.goal and manifest.origins and ForumOptions.of(manifest.settings).goal != own.goal:
        advice = Phrase(f"Give {Opt('out')} a new one", "That takes a new one")
        raise UsageError(f"This folder was not crawled {own.goal}. {advice}.")
    if own.goal and "order" in options and launch.settings.order == "depth":
        raise UsageError(f"A forum and {Opt('like')} have an order of their own. Leave out {Opt('order', 'depth')}.")
    if own.goal and not manifest.origins and options.get("scope") is None:
        options["scope"] = "host"
    if options.get("like"):
        options["like"] = [_sample(typed, home) for typed in own.like]
        launch.more_seeds += from_arguments(options["like"])
    else:
        launch.visits += map(Visit, own.like)
    launch.when_locked.append(partial(_load_plans, plan))


def _load_plans(plan: Plan | None, job: Job, shards: Shards) -> None:
    """The one that was given, or else those under `learned/`."""
    given = [(urls.site(f"{origin}/"), plan, True) for origin in job.origins] if plan else plan_files.read(job.folder)
    for site, steps, edited in given:
        plan_files.take_in(shards.nearest(site), site, steps, edited)


def _sample(typed: str, home: str | None) -> str:
    url = (home and typed.startswith("/") and urls.resolve(typed, home)) or next(from_arguments([typed])).url
    if home and urls.site(url) != urls.site(home):
        raise UsageError(
            f"{Opt('like')} {typed} is not on {urls.site(home)}. The sample must be a page of the same site."
        )
    return url


def outcome(reader: Reader) -> Iterator[str]:
    """A line about each plan. Raises `Error` if the crawl ran its course and found no use for one."""
    settings, root = ForumOptions.of(reader.manifest.settings), reader.root
    if not settings.goal:
        if reader.recall(Permalinks.state_name, containing='"verdict":"permalink"'):
            yield f"This has a forum. For its threads, with each post once: salticid export {root} posts -o threads"
        return
    found, counts = plan_files.saved(reader), reader.counts()
    scores = (version.score or 0 for version in reader.versions() if version.url not in settings.like)
    best = list(itertools.islice((score for score in scores if score >= 0.5), _ENOUGH))
    has_targets = len(best) == _ENOUGH or any(score >= _SURE or settings.like for score in best)
    if counts["scored", ""]:  # By a focus, so the scores are of its topic.
        has_targets = bool(found)
    if not has_targets and last_run.stop_reason(root) == "done":
        raise Error(_nothing_found(settings, counts))
    for path, plan in found.items():
        wanted = [step.follow for step in plan.steps if step.on is Role.INDEX and step.to is Role.TARGET]
        what = f", with {'targets' if plan.like else 'threads'} at {wanted[0]}" if wanted else ""
        yield f"Plan: enter at {', '.join(plan.entry) or 'the seed'}{what}. It is in {path}"


def _nothing_found(settings: ForumOptions, counts: Counter[tuple[str, str]]) -> str:
    tried = f"{counts['requests', '']} requests"
    if settings.like:
        message = f"No page like {settings.like[0]} was found in {tried}. A seed that is closer to such pages may help."
    else:
        message = (
            f"This does not look like a forum: {tried} found no page of posts. If it is one, give the address of "
            f"a thread. For any other site, {Phrase('use `salticid crawl` with', 'choose “A site” in')} a new folder."
        )
    for reason in ("nofollow", "robots", "login", "challenge", "http-403"):
        if count := counts["skipped", reason] + counts["failed", reason]:
            words = reasons.explain(reason)
            message += f"\nNot fetched: {count:,}, {words.meaning} ({words.remedy})."
    return message
