"""Where data goes: standard output, a device, or a file."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from salticid.errors import UsageError
from salticid.spelling import Opt


def is_device(path: Path) -> bool:
    return (path.parts[:2] == ("/", "dev") and path.parts[2:3] != ("shm",)) or path.is_fifo()


@contextmanager
def output(path: Path | None) -> Iterator[IO[bytes]]:
    """A file takes its name only when it is whole, so a failed export leaves the last one alone."""
    if path is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif is_device(path):
        with path.open("wb") as out:
            yield out
    elif path.is_dir():
        raise UsageError(f"{path} is a folder. Give {Opt('path')} the name of a file.")
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{path.name}.part")
        try:
            with draft.open("wb") as out:
                yield out
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
