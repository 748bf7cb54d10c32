"""`learned/SITE.json`: the verdicts about each site, for a person to read, edit, or copy to another folder.

The databases hold the truth during a crawl, and the files are written when a run ends. A file is taken in
when its checksum shows that it has been edited, or when the databases know nothing of its site.
"""

import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from salticid.errors import UsageError
from salticid.store import disk
from salticid.store.reader import Reader
from salticid.store.shard import Shard
from salticid.web.encoding import decode_file

FOLDER = "learned"
PLAN = ".plan.json"
_LEARNERS = ("SoftErrors", "Parameters", "PathSessions", "Traps", "Farms", "Permalinks", "Machinery", "Rendering")
_COUNTS = ("barren", "checks", "pages")

Verdicts = dict[str, dict[str, dict[str, Any]]]  # By learner, then by pattern.


def verdicts(reader: Reader) -> dict[str, Verdicts]:
    sites: dict[str, Verdicts] = {}
    for learner in _LEARNERS:
        for site, beliefs in reader.recall(learner, containing='"verdict":"').items():
            sites.setdefault(site, {})[learner] = {key: belief for key, belief in beliefs.items() if belief["verdict"]}
    return sites


def write(reader: Reader) -> None:
    home = reader.root / FOLDER
    sites = {unquote(path.stem): Verdicts() for path in _files(reader.root)} | verdicts(reader)
    for site, found in sites.items():
        path = home / f"{quote(site, safe='')}.json"
        text = json.dumps({"checksum": checksum(found), **found}, indent=2, ensure_ascii=False) + "\n"
        write_if_changed(path, text)


def write_if_changed(path: Path, text: str) -> None:
    if not path.exists() or decode_file(path.read_bytes()) != text:
        path.parent.mkdir(exist_ok=True)
        disk.write_text(path, text)


def _files(root: Path) -> list[Path]:
    return sorted(path for path in (root / FOLDER).glob("*.json") if not path.name.endswith(PLAN))


def read(root: Path) -> Iterator[tuple[str, Verdicts, bool]]:
    """Each file's site and verdicts, and whether it has been edited."""
    for path in _files(root):
        try:
            found = json.loads(decode_file(path.read_bytes()))
            written = found.pop("checksum", None)
            for learner, beliefs in found.items():
                if learner not in _LEARNERS:
                    raise ValueError(f"{learner!r} is none of {', '.join(_LEARNERS)}")
                for pattern, belief in beliefs.items():
                    if "verdict" not in belief or not all(isinstance(belief.get(name, 0), int) for name in _COUNTS):
                        raise ValueError(f"{pattern!r} needs a verdict, and its counts must be whole numbers")
        except (ValueError, TypeError, AttributeError) as error:
            raise UsageError(f"{path} cannot be read: {error}. Mend it, or delete it.") from None
        yield unquote(path.stem), found, written != checksum(found)


def take_in(shard: Shard, site: str, found: Verdicts, edited: bool) -> None:
    if edited or not any(shard.recall(learner, site) for learner in _LEARNERS):
        for learner in _LEARNERS:
            shard.remember(learner, site, found.get(learner, {}))
        shard.ask_review("", "")


def checksum(found: object) -> int:
    return zlib.crc32(json.dumps(found, sort_keys=True).encode())
