"""A host keeps the registered domain under which the folder first met it.

Its shard, its scope and all that was learned about it go by that name, and the list of public suffixes changes with
each release of the package that holds it.
"""

import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from salticid.store import folder
from salticid.store.folder import Manifest
from salticid.store.reader import Reader
from salticid.web import urls


@contextmanager
def kept(root: Path, manifest: Manifest) -> Iterator[None]:
    """Note in the manifest where today's list disagrees with the folder, and follow the folder meanwhile."""
    from publicsuffixlist import PSLFILE

    if manifest.suffixes != (suffixes := zlib.crc32(Path(PSLFILE).read_bytes())):
        manifest.suffixes, manifest.sites = suffixes, _disputed(root) if folder.existing_shards(root) else {}
    token = urls.kept_sites.set(manifest.sites)
    try:
        yield
    finally:
        urls.kept_sites.reset(token)


def _disputed(root: Path) -> dict[str, str]:
    with closing(Reader(root)) as reader:
        hosts = (row for db in reader.databases().values() for row in db.execute("SELECT name, site FROM hosts"))
        return {host: site for host, site in hosts if urls.listed_site(host) != site}
