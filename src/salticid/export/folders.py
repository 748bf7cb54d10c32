"""Writes an export that is a folder of files, and removes those that the same export wrote before and no longer has.

A list in the folder says which export wrote each file, and with what digest. No other file is ever removed.
"""

import hashlib
import io
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import orjson

from salticid.derived.caches import digest
from salticid.errors import Error
from salticid.export import paths
from salticid.store.reader import Reader, log

LIST = ".salticid-export"

Files = Iterable[tuple[str, bytes | Iterable[bytes]]]  # The path of each within the folder, and its content.
# Gives what a release that kept no list would have written, for the paths that are wanted.
Unlisted = Callable[[Reader, Path, Callable[[str], bool]], Iterable[tuple[str, bytes]]]


def write(
    files: Files, root: Path, reader: Reader, kind: str, unlisted: Unlisted | None = None, spares_others: bool = False
) -> None:
    """Exports are the same if they have one `kind` and one crawl, whichever of its rows they choose.

    With `spares_others`, it stops at a file that no export wrote, rather than replace it.
    """
    was_there = root.exists()
    root.mkdir(parents=True, exist_ok=True)
    root, export = root.resolve(), f"{digest(kind, reader.identity()):014x}"
    listed = _read_list(root)
    stale = {name for name, entry in listed.items() if entry.startswith(export)}
    may_have_unlisted, exported = was_there and not stale, set(map(paths.folded, listed))
    try:
        for name, content in files:
            path = root / name
            if not path.resolve().is_relative_to(root):
                raise Error(f"{path} leads out of {root} through a symbolic link. Export into an empty folder.")
            if spares_others and path.exists() and paths.folded(name) not in exported:
                raise Error(f"{path} is not from an earlier export, and would be replaced. Export into another folder.")
            path.parent.mkdir(parents=True, exist_ok=True)
            listed[name] = export  # It is ours even if the writing fails.
            with path.open("wb") as file:
                file.writelines([content] if isinstance(content, bytes) else content)
            listed[name] = _entry(export, content if isinstance(content, bytes) else path)
            stale.discard(name)
        if unlisted and may_have_unlisted:
            for name, content in unlisted(reader, root, lambda name: name not in listed and _is_plain(root, name)):
                listed[name] = _entry(export, content)
                stale.add(name)
        if stale and reader.lost:  # Such a file may be the last copy of its page.
            log.warning(f"No file is removed from {root} while pages cannot be read.")
        else:
            gone = {name: listed.pop(name) for name in sorted(stale)}
            current = {name.casefold(): root / name for name in listed} if gone else {}
            for name, entry in gone.items():
                twin = current.get(name.casefold())  # Where case is ignored, this is the very same file.
                if _is_plain(root, name) and not (twin and twin.exists() and twin.samefile(root / name)):
                    _remove(root, name, export, entry)
    finally:
        (root / LIST).unlink(missing_ok=True)  # It might be a link.
        if listed:
            (root / LIST).write_bytes(orjson.dumps(listed, option=orjson.OPT_INDENT_2 | orjson.OPT_SORT_KEYS))


def _entry(export: str, content: bytes | Path) -> str:
    with io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as file:
        return f"{export} {hashlib.file_digest(file, 'sha256').hexdigest()[:32]}"


def _read_list(root: Path) -> dict[str, str]:
    try:
        return {name: str(entry) for name, entry in orjson.loads((root / LIST).read_bytes()).items()}
    except (OSError, ValueError, AttributeError):
        return {}


def _is_plain(root: Path, name: str) -> bool:
    """Whether it is a file in the folder, with no link on the way to it."""
    path = root / name
    return path.is_file() and path.resolve() == path and path.is_relative_to(root)


def _remove(root: Path, name: str, export: str, entry: str) -> None:
    if _entry(export, root / name) != entry:
        log.warning(f"{root / name} is no longer exported. It is kept, since it may have been edited.")
        return
    (root / name).unlink()
    with suppress(OSError):  # At the first that is not empty.
        for folder in Path(name).parents[:-1]:
            (root / folder).rmdir()
