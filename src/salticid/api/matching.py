"""Matching rules against folders, files and live sites."""

import os
import tempfile
import time
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeGuard

from salticid import features
from salticid.api.messages import log, require_pages
from salticid.api.site import PathLike, Site, Time
from salticid.errors import UsageError
from salticid.inputs import seeds, text_files
from salticid.model import units
from salticid.model.access import Access
from salticid.reports.rows import Row
from salticid.rules import Matcher, RuleSet, prose
from salticid.rules.prose import Prose, Unread
from salticid.spelling import Opt
from salticid.store import folder, replica
from salticid.store.object_store import S3
from salticid.store.reader import Reader

if TYPE_CHECKING:
    from salticid.engine.workers import WorkerFactory
    from salticid.rules.volunteers.options import VolunteerOptions

_POLL = 0.05
_PROGRESS_EVERY = 10.0

Say = Callable[[str], None]


@dataclass(frozen=True)
class Live:
    """How sources that are URLs are crawled."""

    options: Mapping[str, Any] = field(default_factory=dict)
    access: Access = field(default_factory=Access)
    out: Path | None = None  # Where to keep the crawl. Otherwise it is deleted at the end.


class _Sources(NamedTuple):
    paths: list[str]
    seeds: list[seeds.Seed]


def match(
    rules: RuleSet,
    sources: Sequence[PathLike],
    *,
    as_of: Time | None = None,
    kind: str | Iterable[str] = (),
    live: Live | None = None,
    volunteers: "VolunteerOptions | None" = None,
    say: Say = log.info,
    stop: Callable[[], bool] = lambda: False,
) -> Generator[Row, None, None]:
    """Each matching sentence, as it is found. A wrong source is refused at once, before the first is read.

    Closing the generator ends the work. So does `stop`, which is asked between texts, and while waiting for them.
    """
    addresses = [source for source in sources if is_address(source)]
    planted = list(seeds.from_arguments(addresses))
    paths = [_checked(source) for source in sources if source not in addresses]
    moment, tables = units.as_of(as_of), prose.tables_of(kind)
    if as_of is not None and (planted or not all(map(os.path.isdir, paths))):
        raise UsageError(f"{Opt('as_of')} needs crawl folders: files and live sites have no past.")

    def gather(
        sources: _Sources, crawl: Live, make_worker: "WorkerFactory | None" = None
    ) -> Generator[Prose | Unread | None, None, None]:
        for path in sources.paths:
            if os.path.isdir(path):
                yield from prose.of_folder(Path(path), features.tables(), tables, moment)
            else:
                yield from prose.of_file(path, text_files.blocks(path))
        if sources.seeds:
            yield from _crawled(sources.seeds, tables, crawl, make_worker, say)

    def results(crawl: Live) -> Generator[Row, None, None]:
        with ExitStack() as stack:
            if planted and not crawl.out:  # It must outlast the crawl, for its last pages may still be unread.
                scratch = tempfile.TemporaryDirectory(prefix="salticid-", ignore_cleanup_errors=True)
                crawl = replace(crawl, out=Path(stack.enter_context(scratch)))
            own, shared = _divide(_Sources(paths, planted), crawl, volunteers)
            if volunteers and any(own):
                say(f"Signed-in pages are matched here. {Opt('share_signed_in', True)} lets volunteers read them.")
            yield from prose.rows(prose.matches(Matcher(rules), stack.enter_context(closing(gather(own, crawl))), stop))
            if volunteers and any(shared):
                from salticid.rules.volunteers.coordinator import Coordinator

                crawl = replace(crawl, options={**crawl.options, "workers": volunteers.gateways})
                coordinator = stack.enter_context(Coordinator(rules, volunteers, say))
                items = stack.enter_context(closing(gather(shared, crawl, coordinator.make_worker)))
                yield from prose.rows(coordinator.results(items, stop))

    return results(live or Live())


def _divide(sources: _Sources, live: Live, volunteers: "VolunteerOptions | None") -> tuple[_Sources, _Sources]:
    """Those to match here, and those that volunteers may read."""
    if not volunteers:
        return sources, _Sources([], [])
    if volunteers.share_signed_in:
        return _Sources([], []), sources
    private = [path for path in sources.paths if _was_signed_in(Path(path))]
    public = [path for path in sources.paths if path not in private]
    signs_in = live.access.has_credentials or live.options.get("guide") or any(seed.login for seed in sources.seeds)
    if signs_in or (live.out and _was_signed_in(live.out.expanduser())):
        return _Sources(private, sources.seeds), _Sources(public, [])
    return _Sources(private, []), _Sources(public, sources.seeds)


def _was_signed_in(root: Path) -> bool:
    return (root / folder.MANIFEST).exists() and bool(folder.read_manifest(root).signed_in)


def is_address(source: PathLike) -> TypeGuard[str]:
    return isinstance(source, str) and "://" in source and not source.startswith(S3)


def _checked(source: PathLike) -> str:
    path = str(replica.local(source)) if str(source).startswith(S3) else os.path.expanduser(source)
    if os.path.isdir(path):
        if not os.path.exists(os.path.join(path, folder.MANIFEST)):
            raise UsageError(f"{path} is not a crawl folder. For the files in it, give {os.path.join(path, '*.txt')}.")
        Site(path)
    elif path != text_files.STANDARD_INPUT and not os.path.exists(path):
        raise UsageError(f"There is no file or folder {path}. A web address starts with https://.")
    return path


def _crawled(
    planted: list[seeds.Seed], tables: Collection[str], live: Live, make_worker: "WorkerFactory | None", say: Say
) -> Iterator[Prose | Unread | None]:
    """Each page as it is committed, or None while there is none. Posts and states are known only at the end."""
    from salticid.api.launch import launch

    assert live.out
    root = live.out.expanduser().absolute()
    with (
        launch(planted, root, live.options, live.access, say=say, make_worker=make_worker) as run,
        closing(Reader(root)) as reader,
    ):
        seen: dict[int, int] = {}
        over, told = False, time.monotonic()
        while not over:
            over = run.wait(_POLL)
            counts, notices = run.news()
            if time.monotonic() > told + _PROGRESS_EVERY:
                told = time.monotonic()
                notices.append(f"Pages so far: {counts['pages']:,}; queued: {counts['queued']:,}.")
            for notice in notices:
                say(notice)
            yield None
            for version in reader.versions(after=dict(seen)) if "pages" in tables else ():
                seen[version.shard] = version.fetch
                yield Unread(version, reader.manifest.settings)
    site = Site(root)
    require_pages(site, planted[0])
    status = site.status()
    say(f"Pages crawled: {status.pages:,}; failed: {status.failed:,}; still queued: {status.queued:,}.")
    yield from prose.of_folder(root, features.tables(), set(tables) - {"pages"}, None)
