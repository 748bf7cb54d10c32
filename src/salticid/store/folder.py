"""The layout of a crawl folder, and its `crawl.toml`."""

import os
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from salticid.errors import Error, UsageError
from salticid.model.access import PROXY, Access
from salticid.model.grants import PERMISSIONS, Coverage, Grant, Origins, cover, permissions
from salticid.model.settings import DEFAULTS, Settings
from salticid.spelling import Opt
from salticid.store import disk
from salticid.store.replica import INCOMING, MARKER
from salticid.web.encoding import decode_file

FORMAT = 2
MANIFEST = "crawl.toml"
DATABASE = "state.sqlite"
LIBRARY = "library.sqlite"
EXPORTS = "exports.sqlite"
LAST_RUN = "last-run.json"
WATCH = "watch.json"
_CLUTTER = {disk.LOCK, MARKER, INCOMING, f"{MANIFEST}.new", ".DS_Store", "Thumbs.db", "desktop.ini", "lost+found"}


@dataclass
class Manifest:
    shards: int = 16
    settings: Settings = DEFAULTS
    origins: list[str] = field(default_factory=list)  # Of the seeds.
    needs: list[str] = field(default_factory=list)  # The names of secrets that the crawl was given.
    suffixes: int = 0  # The CRC-32 of the list of public suffixes that `sites` was checked against.
    sites: dict[str, str] = field(default_factory=dict)  # The hosts that this list puts under another domain.
    grants: list[Grant] = field(default_factory=list)

    def cover(self, settings: Settings, options: Iterable[str], access: Access, seeds: Origins) -> Coverage:
        """The grants, with those of a command that gives these options, credentials and seeds."""
        return cover(self.grants, settings, options, access, seeds, frozenset(self.origins))

    @property
    def signed_in(self) -> frozenset[str]:
        """The origins that have ever been crawled with credentials, or with a guide, which may sign in."""
        grants = (grant for grant in self.grants if grant.name == "guide" or grant.name not in PERMISSIONS)
        return frozenset().union(*(grant.origins for grant in grants))


def shard_path(root: Path, number: int) -> Path:
    return root / "shards" / f"{number:03}"


def existing_shards(root: Path) -> list[int]:
    """Readers ask this for each look-up, for which `Path.glob` is too slow."""
    shards = os.path.join(root, "shards")
    try:
        names = [name for name in os.listdir(shards) if len(name) == 3 and name.isdecimal()]
    except OSError:
        return []
    return sorted(int(name) for name in names if os.path.exists(f"{shards}/{name}/{DATABASE}"))


def is_reserved(root: Path, path: Path) -> bool:
    """Whether writing to `path` would harm the crawl."""
    path, root = path.resolve(), root.resolve()
    names = MANIFEST, LAST_RUN, LIBRARY, EXPORTS, WATCH, "shards", "learned"
    return path == root or any(path.is_relative_to(root / name) for name in names)


def read_manifest(root: Path) -> Manifest:
    path = root / MANIFEST
    if not path.is_file():
        problem = f"has no {MANIFEST}, so it is not a crawl folder" if root.exists() else "does not exist"
        raise Error(f"{root} {problem}. Make one with `salticid crawl URL -o {root}`.")
    try:
        saved = tomllib.loads(decode_file(path.read_bytes()))
        if int(saved["format"]) > FORMAT:
            raise Error(f"{root} has format {saved['format']}, newer than this Salticid's {FORMAT}. Upgrade Salticid.")
        settings = Settings.from_saved(saved.get("settings", {}))
        origins, needs = list(saved.get("origins", ())), list(saved.get("needs", ()))
        suffixes, sites = int(saved.get("suffixes", 0)), dict(saved.get("sites", {}))
        grants = [Grant(grant["name"], frozenset(grant["origins"])) for grant in saved.get("grants", ())]
        # What has no grant, as in format 1 or after an edit, covers the seeds that the folder has now.
        ungranted = {*permissions(settings), *needs} - {PROXY, *(grant.name for grant in grants)}
        grants += [Grant(name, frozenset(origins)) for name in sorted(ungranted)]
        return Manifest(int(saved["shards"]), settings, origins, needs, suffixes, sites, grants)
    except (ValueError, TypeError, AttributeError) as error:
        raise Error(f"{path} cannot be read: {error}") from None
    except KeyError as error:
        raise Error(f"{path} cannot be read: {error} is missing.") from None


def write_manifest(root: Path, manifest: Manifest) -> None:
    import tomli_w

    settings = {name: value for name, value in manifest.settings.by_name().items() if value is not None}
    if manifest.settings.user_agent == DEFAULTS.user_agent:
        del settings["user_agent"]  # It names the version, which should stay true after an upgrade.
    grants = [{"name": name, "origins": sorted(origins)} for name, origins in manifest.grants]
    saved = {"format": FORMAT, **vars(manifest), "settings": settings, "grants": grants}
    disk.write_text(root / MANIFEST, tomli_w.dumps(saved))


def manifest_for_writing(root: Path) -> Manifest:
    """The folder's manifest, or a new one if the folder is free to use."""
    if (root / MANIFEST).exists():
        return read_manifest(root)
    if "s3:" in root.parts:
        raise UsageError(f"Only crawl, forum, explore and refresh write to S3. Give {Opt('out')} a folder.")
    if root.exists() and not root.is_dir():
        raise UsageError(f"{root} is a file. Give {Opt('out')} a new or empty folder.")
    if root.exists() and (others := {entry.name for entry in root.iterdir()} - _CLUTTER):
        raise UsageError(f"{root} holds other files, such as {min(others)}. Give {Opt('out')} a new or empty folder.")
    return Manifest()
