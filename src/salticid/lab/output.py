"""A report on disk, with its JSON beside it. The places are checked before the work, which may be long."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from salticid.errors import Error, UsageError
from salticid.export.output import output
from salticid.store.folder import is_reserved


class Files(NamedTuple):
    html: Path
    json: Path

    def write(self, html: str, result: Mapping[str, object]) -> None:
        write(self.html, html)
        write(self.json, json.dumps(result) + "\n")


def files_for(out: Path, source: Path | None) -> Files:
    """Neither may take the place of `source`, which is what the simulation reads."""
    if out.is_dir() or out.suffix.lower() not in (".html", ".htm", ".json"):
        raise UsageError(f"-o {out}: expected the name of an HTML file, such as report.html.")
    files = Files(out.with_suffix(".html") if out.suffix.lower() == ".json" else out, out.with_suffix(".json"))
    for path in files:
        if path.is_dir() or (source and is_reserved(source, path)):
            raise UsageError(f"The report would overwrite {path}. Give -o another name.")
    check_folder(out.parent, "-o")
    return files


def check_folder(folder: Path, flag: str) -> None:
    """It need not exist yet."""
    nearest = next(each for each in (folder, *folder.absolute().parents) if os.path.exists(each))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise UsageError(f"Cannot write in {nearest.absolute()}. Give {flag} another place.")


def write(path: Path, text: str) -> None:
    try:
        with output(path) as file:
            file.write(text.encode())
    except OSError as error:
        raise Error(f"Cannot write {path}: {error.strerror}.") from None
