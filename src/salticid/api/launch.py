"""From what the user asked for to a running crawl. All that can be checked is checked before the folder is touched."""

import itertools
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from salticid import features
from salticid.api import checks, cluster_setup, idle_indexing, login, messages, remove_seeds
from salticid.api.inject_seeds import inject, take_login
from salticid.engine.run import Run, Running
from salticid.engine.workers import WorkerFactory
from salticid.feature import Launch
from salticid.inputs.seeds import Seed
from salticid.model.access import Access
from salticid.model.guide import Guide
from salticid.model.job import Job
from salticid.model.plugin import Plugin
from salticid.model.policy import Policy
from salticid.store import disk, folder, last_run, learned, sites, sqlite_version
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
    plugins: Sequence[Plugin] = (),
    make_worker: WorkerFactory | None = None,
    indexes: bool = False,
    instead_of: Sequence[str] = (),
) -> Iterator[Running]:
    """`plugins` and `make_worker` are the caller's own, as for a refresh. Leaving the block saves and stops.

    `indexes` is for a folder that is kept, and that the caller does not read as it grows. `instead_of` has seeds
    to remove.
    """
    sqlite_version.require()
    checks.check_policies(policies)
    seeds = iter(seeds)
    first = list(itertools.islice(seeds, _CHECKED_FIRST))
    for seed in first:
        take_login(seed, access)
    with ExitStack() as stack:
        with disk.plain_errors(root):
            manifest = (
                remove_seeds.manifest_without(root, instead_of) if instead_of else folder.manifest_for_writing(root)
            )
            start = Launch(root, manifest, dict(options), features.OPTIONS, first, access, say, list(plugins))
            access = start.access = login.access_for(start)
            guide = _prepare(start, has_own_workers=bool(make_worker))
            settings = start.settings
            nodes = cluster_setup.connect(stack, settings.cluster, say) if settings.cluster else 0

            # All is checked. From here on the folder is written to.
            root.mkdir(parents=True, exist_ok=True)
            manager = cluster_setup.lock(stack, root)
            for url in remove_seeds.remove(root, instead_of) if instead_of else ():
                say(f"Removed the seed {url}")
            manifest = start.manifest = folder.manifest_for_writing(root)  # Another run may have changed it since.
            settings = start.settings
            if settings.cluster and not folder.existing_shards(root):
                manifest.shards = cluster_setup.shards_for(settings, nodes)
            for line in messages.opening(root, manifest, settings, first, is_refresh=bool(plugins)):
                say(line)
            manifest.settings = settings
            job = Job(root, manifest.shards, settings, frozenset(), access, policies, guide=guide)
            job.plugins, job.launched_at = start.plugins, time.time()
            with sites.kept(root, manifest):
                job = inject(itertools.chain(first, seeds, start.more_seeds), job, start)
            for line in messages.unused_cookies(job):
                say(line)
            job.access = access.for_sites_of(job.origins)
            job.takes_over, job.sites = last_run.was_cut_off(root), manifest.sites
            stack.callback(_publish_learned, root)
            run = cluster_setup.run(job, manager) if settings.cluster else Run(job, make_worker)
            stack.enter_context(run)
            if indexes:
                stack.enter_context(idle_indexing.while_idle(root, settings))
        yield run


def _prepare(start: Launch, has_own_workers: bool) -> Guide:
    """The quick checks come first, since preparing a feature may take long."""
    root, manifest, access, is_refresh = start.root, start.manifest, start.access, bool(start.plugins)
    checks.check_options(start)
    settings = start.settings
    cluster_setup.check(root, manifest, settings, has_own_workers)
    checks.check_start(manifest, access, has_work=bool(start.seeds) or is_refresh or start.finds_seeds)
    origins = frozenset(urls.origin(seed.url) for seed in start.seeds)
    coverage = manifest.cover(settings, start.options, access, origins)
    checks.check_credentials(root, manifest, access, coverage, origins)
    guide = checks.check_browsing(settings, any(plugin.needs_browser for plugin in start.plugins))
    for feature in features.FEATURES:
        feature.prepare(start, Job(root, 1, settings, origins.union(manifest.origins), access, grants=coverage.origins))
    return guide


def _publish_learned(root: Path) -> None:
    # The databases have it all, and the next run writes it again, so a failure here must not hide the run's own.
    with suppress(OSError, sqlite3.Error), closing(Reader(root)) as reader:
        learned.write(reader)
        for feature in features.FEATURES:
            feature.publish(reader)
