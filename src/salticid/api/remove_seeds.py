"""Take seeds out of a folder, with their part of the scope."""

import difflib
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from salticid.errors import UsageError
from salticid.inputs.seeds import from_arguments
from salticid.policies.scope import Scope, roots_of
from salticid.spelling import Phrase
from salticid.store import folder, seeds, sites
from salticid.store.folder import Manifest
from salticid.store.reader import Reader, reading
from salticid.store.shard import Shard
from salticid.web import urls


def manifest_without(root: Path, typed: Iterable[str]) -> Manifest:
    """Nothing is written."""
    with reading(root) as reader:
        return seeds.Removal(reader, _as_given(reader, typed)).manifest()


def remove(root: Path, typed: Iterable[str]) -> list[str]:
    """Call it with the folder locked. Returns the seeds as the folder had them."""
    with reading(root) as reader, sites.kept(root, reader.manifest):
        removal = seeds.Removal(reader, found := _as_given(reader, typed))
        for number in reader.databases():
            with closing(Shard(root, number, reader.manifest.settings)) as shard:
                removal.apply(shard)
                for site in removal.sites:
                    _narrow_scope(shard, site, removal.in_the_scope(site))
                shard.commit()
        folder.write_manifest(root, removal.manifest())
    return found


def _narrow_scope(shard: Shard, site: str, starts: list[str]) -> None:
    if roots := shard.recall(Scope.state_name, site).get(site):
        left = {root for url in starts for root in roots_of(url)}
        shard.remember(Scope.state_name, site, {root: count for root, count in roots.items() if root in left})


def _as_given(reader: Reader, typed: Iterable[str]) -> list[str]:
    known, found = seeds.given(reader), []
    for seed in from_arguments(typed):
        url = urls.without_tls(seed.url) if seed.guessed_https and seed.url not in known else seed.url
        if url not in known:
            close = difflib.get_close_matches(seed.url, known[:1000], 1)
            listed = Phrase("`salticid seeds` lists them", "It may have been removed already")
            raise UsageError(
                f"{seed.url} is not one of the seeds. " + (f"Did you mean {close[0]}?" if close else f"{listed}.")
            )
        found.append(url)
    return found
