"""Parses seed URLs from the command line, from lists and from CSV files."""

import csv
import itertools
import os
import re
import sys
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple
from urllib.parse import unquote

from salticid.errors import UsageError
from salticid.inputs.text_files import STANDARD_INPUT, numbered_lines
from salticid.web import urls

_WRAPPING = " \t\"'“”‘’„«»<>"
_WITH_SCHEME = re.compile(r"https?://", re.IGNORECASE)
_BARE = re.compile(
    r"(?:(?:[\w-]+\.)+(?:[^\W\d_]{2,}|xn--[\w-]+)\.?|\d+(?:\.\d+){3}|localhost|\[[\da-f:]+\])(?::\d+)?(?:[/?#]|$)", re.I
)
_URL_COLUMN = re.compile(r"\b(?:urls?|uri|address|links?|loc|seeds?|website|site|domain|page)\b", re.IGNORECASE)
_COMMENT = re.compile(r"""\s*["']?(?:#|//\s|;\s|```)""")
_REMARK = re.compile(r"\s+(?:#|//\s).*")
_BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+")
_DELIMITERS = "\t;,|"
_OPEN_CELL = re.compile(f'[{_DELIMITERS}]"(?:[^"]|"")*+$')
_SAMPLE = 50  # The lines from which the layout of a file is judged.


class Seed(NamedTuple):
    url: str
    guessed_https: bool = False
    login: str | None = None  # `user:password`, if the address held one.


def parse(typed: str) -> Seed:
    """One address as typed, perhaps in quotes or without a scheme. Raises ValueError if it is none."""
    text = typed.strip().strip(_WRAPPING[:-2]) if typed.strip()[:1] in _WRAPPING else typed.strip()
    text = text[1:-1] if text.startswith("<") and text.endswith(">") else text
    complete = urls.with_scheme(text)
    url = urls.resolve(complete)
    if (
        url is None
        or not re.fullmatch(r"[\w.-]+|\[.*\]", urls.hostname(url))
        or re.match(r"(?i)h\w{1,4}//|[./]+\w", text)
    ):
        shown = re.sub(r"[^/@]*@", "…@", typed.strip())[:120]
        raise ValueError(f"{shown!r} is not a web address, such as https://example.org/docs/")
    login = re.match(r"[^/]*//([^/?#\\]*)@", complete) if "@" in complete else None
    return Seed(url, complete != text and url.startswith("https:"), unquote(login[1]) if login else None)


def from_arguments(typed: Iterable[str]) -> Iterator[Seed]:
    for text in typed:
        try:
            yield parse(text)
        except ValueError as error:
            raise UsageError(f"{error}.") from None


def from_path(path: str | os.PathLike[str]) -> Iterator[Seed]:
    try:
        if path == STANDARD_INPUT:
            yield from from_file(sys.stdin.buffer, "Standard input")
        else:
            with open(os.path.expanduser(path), "rb") as file:
                yield from from_file(file, str(path))
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None


def from_file(stream: IO[bytes], name: str) -> Iterator[Seed]:
    """One address a line. Comments, titles, a header row and other columns are passed over."""
    lines = ((number, line) for number, line in _rows(numbered_lines(stream, name), name) if not _COMMENT.match(line))
    sample = list(itertools.islice(lines, _SAMPLE))
    start = next((index for index, (_, line) in enumerate(sample) if _holds_address(line)), None)
    if start is None:
        where = f"{name}, line {sample[0][0]}: no web address here or below." if sample else f"{name} holds no seeds."
        raise UsageError(f"{where} Put one address on each line.")
    header = sample[start - 1][1] if start else ""
    delimiter = _delimiter(header, sample[start:], name)
    names = _cells(header, delimiter)
    column = next((index for index, cell in enumerate(names) if _URL_COLUMN.search(cell)), None)
    titles = {line.strip() for _, line in sample[:start]}
    for number, line in itertools.chain(sample[start:], lines):
        if line.strip() not in titles and line.strip(_WRAPPING + _DELIMITERS):
            try:
                yield from map(parse, _addresses(_cells(line, delimiter), column))
            except ValueError as error:
                raise UsageError(f"{name}, line {number}: {error}. Mend the line, or start it with #.") from None


def _rows(lines: Iterator[tuple[int, str]], name: str) -> Iterator[tuple[int, str]]:
    """Joins the lines of a quoted CSV cell that runs over several."""
    for number, line in lines:
        if line.count('"') % 2 and _OPEN_CELL.search(line) and not _COMMENT.match(line):
            for _, more in itertools.islice(lines, _SAMPLE):
                line += " " + more
                if more.count('"') % 2:
                    break
            else:
                raise UsageError(f"{name}, line {number}: a quotation mark is never closed.")
        yield number, line


def _holds_address(line: str) -> bool:
    cells = (cell.strip(_WRAPPING) for cell in re.split(f"[{_DELIMITERS}]", _BULLET.sub("", line)))
    return any(
        (re.match(r"\w+:?/[/\w]", cell) and ":/" in cell) or _BARE.match(cell.partition(" ")[0]) for cell in cells
    )


def _delimiter(header: str, rows: list[tuple[int, str]], name: str) -> str | None:
    """The column delimiter, if any. Commas and semicolons also occur in URLs, so they need evidence."""
    lines = [_REMARK.sub("", line).strip() for _, line in rows]
    for delimiter in sorted(_DELIMITERS, key=lambda mark: mark not in header):
        having = [line for line in lines if delimiter in line.strip()]
        if not having:
            continue
        mark = re.escape(delimiter)
        parts = re.compile(rf"""^[^/]*{mark}|{mark}(?:[\s"]|$|{mark}|https?://)|["\s]{mark}|{mark}[^{mark}/]*\s""")
        if delimiter == "\t" or delimiter in header or any(map(parts.search, having)):
            return delimiter
        if len(having) == len(lines) and not header and not any(line.startswith('"') for line in lines):
            if name.lower().endswith(".csv"):
                return delimiter
            if len(lines) > 1:
                raise UsageError(
                    f"{name}, line {rows[0][0]}: is {delimiter!r} part of the address, or does a column start there? "
                    'Add a header row, or put each address in "quotes".'
                )
    return None


def _cells(line: str, delimiter: str | None) -> list[str]:
    if delimiter is None or delimiter not in line:
        return [line.strip()]
    try:
        return [
            cell.strip() for cell in next(csv.reader([line.strip(" ")], delimiter=delimiter, skipinitialspace=True))
        ]
    except csv.Error as error:
        raise ValueError(str(error)) from None


def _addresses(cells: list[str], column: int | None) -> list[str]:
    texts = [_BULLET.sub("", _REMARK.sub("", cell)) if " " in cell else cell for cell in cells]
    named = texts[column : column + 1] if column is not None else []
    for pattern, candidates in itertools.product((_WITH_SCHEME, _BARE), (named, texts)):
        for text in candidates:
            words = text.split()
            if words and pattern.match(words[0].strip(_WRAPPING)):
                if all(_WITH_SCHEME.match(word) for word in words):
                    return words
                # `/my file.html` is one address; `/page a remark` is not.
                return [text if re.search(r"/.* .*\.\w{2,4}\W?$", text) else words[0]]
    shown = " ".join(filter(None, cells))[:120]
    raise ValueError(f"{re.sub(r'[^/@]*@', '…@', shown)!r} is not a web address")
