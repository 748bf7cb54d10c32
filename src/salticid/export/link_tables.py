"""A table of links for each page, at the path where a site would serve it."""

from urllib.parse import unquote

from salticid.export.folders import Files
from salticid.store.reader import Reader
from salticid.web import link_tables, urls

_LONGEST_NAME = 255


def files(reader: Reader, as_of: float | None) -> Files:
    """A path that cannot be a file's here, or that two pages share, gets no table or the first page's."""
    written: set[int] = set()
    for version in reader.versions(as_of):
        if "nofollow" in version.flags or not (table := link_tables.address(version.url)):
            continue
        parts = [urls.host(table).replace(":", "_"), *map(unquote, urls.path(table).split("/")[1:])]
        if all(map(_is_plain, parts)) and hash(name := "/".join(parts)) not in written:
            written.add(hash(name))
            yield name, link_tables.write(reader.links(version)).encode()


def _is_plain(name: str) -> bool:
    is_special = name in ("", ".", "..") or not name.isprintable() or any(mark in name for mark in "/\\:")
    return not is_special and len(name.encode()) <= _LONGEST_NAME
