"""From what the user asked for to a running crawl. All that can be checked is checked before the folder is touched."""

import itertools
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from salticid.api import checks, cluster_setup, messages
from salticid.api.inject_seeds import plant, take_login
from salticid.engine.run import Run, Running
from salticid.engine.workers import WorkerFactory
from salticid.forum import plan_files
from salticid.forum import setup as forum
from salticid.inputs.seeds import Seed
from salticid.model.access import Access
from salticid.model.job import Job
from salticid.model.policy import Policy
from salticid.refresher.round import Round
from salticid.store import disk, folder, last_run, learned, sites
from salticid.store.reader import Reader
from salticid.web import urls

_CHECKED_FIRST = 10_000  # Seeds. The rest are streamed.


@contextmanager
def launch(
    seeds: Iterable[Seed],
    root: Path,
    options: Mapping[str, Any],
    access: Access,
    policies: Sequence[Policy] = (),
    *,
    say: Callable[[str], None],
    round: Round | None = None,
    make_worker: WorkerFactory | None = None,
) -> Iterator[Running]:
    """`round` makes it a refresh, and `hire` brings workers of the caller's own. Leaving the block saves and stops."""
    checks.check_policies(policies)
    seeds = iter(seeds)
    first = list(itertools.islice(seeds, _CHECKED_FIRST))
    for seed in first:
        take_login(seed, access)
    with ExitStack() as stack:
        with disk.plain_errors(root):
            manifest = folder.manifest_for_writing(root)
            options, plan = forum.prepare(options, manifest, first)
            settings = manifest.settings.updated(options)
            checks.check_focus(settings)
            checks.check_heeded(options, settings)
            cluster_setup.check(root, manifest, settings, has_own_workers=bool(make_worker))
            checks.check_start(manifest, access, has_work=bool(first or round or options.get("seed_search")))
            seed_origins = frozenset(urls.origin(seed.url) for seed in first)
            coverage = manifest.cover(settings, options, access, seed_origins)
            checks.check_credentials(root, manifest, access, coverage, seed_origins)
            guide, sources = checks.check_browsing(settings), None
            if settings.is_focused:
                from salticid.focus import setup

                origins = seed_origins.union(manifest.origins)
                job = Job(root, 1, settings, origins, access, grants=coverage.origins)
                options, found, sources = setup.prepare(options, manifest, job, say)
                first += found
            nodes = cluster_setup.connect(stack, settings.cluster, say) if settings.cluster else 0

            # All is checked. From here on the folder is written to.
            root.mkdir(parents=True, exist_ok=True)
            stack.enter_context(disk.locked(root))
            custody = cluster_setup.recover(stack, root)
            manifest = folder.manifest_for_writing(root)  # Another run may have changed it before we had the lock.
            settings = manifest.settings.updated(options)
            if settings.cluster and not folder.existing_shards(root):
                manifest.shards = cluster_setup.shards_for(settings, nodes)
            for line in messages.opening(root, manifest, settings, first, is_refresh=bool(round)):
                say(line)
            manifest.settings = settings
            sites.keep(root, manifest)
            job = Job(root, manifest.shards, settings, frozenset(), access, policies, guide=guide, round=round)
            job = plant(itertools.chain(first, seeds), job, manifest, options, plan, sources)
            for line in messages.unused_cookies(job):
                say(line)
            job.access = access.for_sites_of(job.origins)
            job.takes_over, job.sites = last_run.was_cut_off(root), manifest.sites
            stack.callback(_publish_learned, root)
            run = cluster_setup.run(job, custody) if settings.cluster else Run(job, make_worker)
            stack.enter_context(run)
        yield run


def _publish_learned(root: Path) -> None:
    # The databases have it all, and the next run writes it again, so a failure here must not hide the run's own.
    with suppress(OSError, sqlite3.Error), closing(Reader(root)) as reader:
        learned.write(reader)
        plan_files.write(reader)
