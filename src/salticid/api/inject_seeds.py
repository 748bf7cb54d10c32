"""Put into a locked folder what a run starts from: the seeds, and what a person has edited under `learned/`."""

import dataclasses
import itertools
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from salticid.engine.shards import Shards
from salticid.forum import plan_files
from salticid.forum.plan import Plan
from salticid.inputs.access import basic
from salticid.inputs.seeds import Seed, from_arguments
from salticid.model import grants
from salticid.model.access import Access
from salticid.model.job import Job
from salticid.model.visit import Visit
from salticid.store import disk, folder, learned
from salticid.store.folder import Manifest
from salticid.web import urls

if TYPE_CHECKING:
    from salticid.focus.setup import Sources


def take_login(seed: Seed, access: Access) -> None:
    if seed.login:
        access.add_header(urls.origin(seed.url), "Authorization", basic(seed.login))


def plant(
    seeds: Iterable[Seed],
    job: Job,
    manifest: Manifest,
    options: Collection[str],
    plan: Plan | None,
    sources: "Sources | None",
) -> Job:
    """Gives the job, with what the seeds add to it. `options` names those that were given with them."""
    own, guessed = set(), set()
    examples = list(from_arguments(job.settings.like))
    if not manifest.origins:
        folder.write_manifest(job.folder, manifest)  # From here on it is a crawl folder, whatever happens.
    with Shards(job, range(job.shards)) as shards:
        for seed in itertools.chain(seeds, examples if "like" in options else ()):
            own.add(urls.origin(seed.url))
            if seed.guessed_https:
                guessed.add(seed.url)
            take_login(seed, job.access)
            shards.seed(Visit(seed.url))
        for seed in examples if "like" not in options else ():
            shards.seed(Visit(seed.url))
        origins = frozenset({*manifest.origins, *own, *(urls.origin(seed.url) for seed in examples)})
        if sources:
            sources.keep()
            job.aim = sources.aim
            for visit in sources.visits():
                shards.seed(visit)
        for site, verdicts, edited in learned.read(job.folder):
            learned.take_in(shards.nearest(site), site, verdicts, edited)
        given = [(urls.site(f"{origin}/"), plan, True) for origin in origins] if plan else plan_files.read(job.folder)
        for site, steps, edited in given:
            plan_files.take_in(shards.nearest(site), site, steps, edited)
        shards.commit()
    coverage = manifest.cover(job.settings, options, job.access, frozenset(own))
    was_signed_in = bool(manifest.signed_in)
    manifest.origins, manifest.grants = sorted(origins), coverage.saved
    if manifest.signed_in and not was_signed_in:  # Once, so that its owner can open it up again.
        disk.make_private(job.folder)
    manifest.needs = sorted({*manifest.needs, *job.access.names()})
    folder.write_manifest(job.folder, manifest)
    lacking = grants.lacking(coverage, manifest.needs, job.access)
    return dataclasses.replace(
        job, origins=origins, guessed=frozenset(guessed), grants=coverage.origins, lacking=lacking
    )
