"""Put into a locked folder what a run starts from: the seeds, and what a person has edited under `learned/`."""

import dataclasses
from collections.abc import Iterable

from salticid.engine.shards import Shards
from salticid.feature import Launch
from salticid.inputs.access import basic
from salticid.inputs.seeds import Seed
from salticid.model import grants
from salticid.model.access import Access
from salticid.model.job import Job
from salticid.model.visit import Visit
from salticid.store import disk, folder, learned
from salticid.web import urls


def take_login(seed: Seed, access: Access) -> None:
    if seed.login:
        access.add_header(urls.origin(seed.url), "Authorization", basic(seed.login))


def inject(seeds: Iterable[Seed], job: Job, launch: Launch) -> Job:
    """Gives the job, with what the seeds add to it."""
    manifest, own, guessed = launch.manifest, set(), set()
    if not manifest.origins:
        folder.write_manifest(job.folder, manifest)  # From here on it is a crawl folder, whatever happens.
    with Shards(job, range(job.shards)) as shards:
        for seed in seeds:
            own.add(urls.origin(seed.url))
            if seed.guessed_https:
                guessed.add(seed.url)
            take_login(seed, job.access)
            shards.seed(Visit(seed.url))
        for visit in launch.visits:
            shards.seed(visit)
        origins = frozenset({*manifest.origins, *own})
        for site, verdicts, edited in learned.read(job.folder):
            learned.take_in(shards.nearest(site), site, verdicts, edited)
        for step in launch.when_locked:
            step(dataclasses.replace(job, origins=origins), shards)
        shards.commit()
    coverage = manifest.cover(job.settings, launch.options, job.access, frozenset(own))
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
