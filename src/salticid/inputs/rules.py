"""Files of rules."""

from pathlib import Path

from salticid.errors import UsageError
from salticid.inputs.lines import numbered_lines
from salticid.rules import Source


def read(path: Path) -> Source:
    """The file's text, for `rules.parse`."""
    try:
        with path.open("rb") as stream:
            lines = dict(numbered_lines(stream, str(path)))
    except OSError as error:
        raise UsageError(f"Cannot read the rules in {path}: {error.strerror}.") from None
    return Source("\n".join(lines.get(number, "") for number in range(1, max(lines, default=0) + 1)), str(path))
