"""A table of links for each page, at the path where a site would serve it."""

from pathlib import Path
from urllib.parse import unquote

from salticid.store.reader import Reader
from salticid.web import link_tables, urls

_LONGEST_NAME = 255


def write_folder(reader: Reader, as_of: float | None, root: Path) -> None:
    """A path that cannot be a file's here, or that two pages share, gets no table or the first page's."""
    written: set[int] = set()
    for version in reader.versions(as_of):
        if "nofollow" in version.flags or not (table := link_tables.address(version.url)):
            continue
        parts = [urls.host(table).replace(":", "_"), *map(unquote, urls.path(table).split("/")[1:])]
        path = root.joinpath(*parts) if all(map(_is_plain, parts)) else None
        if path and hash(path) not in written and path.resolve().is_relative_to(root.resolve()):
            written.add(hash(path))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(link_tables.write(reader.links(version)).encode())


def _is_plain(name: str) -> bool:
    is_special = name in ("", ".", "..") or not name.isprintable() or any(mark in name for mark in "/\\:")
    return not is_special and len(name.encode()) <= _LONGEST_NAME
