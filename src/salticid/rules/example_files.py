"""Reads labelled sentences: a table of labels and texts, JSON Lines, or lines that start with their label."""

import csv
import io
import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from salticid.errors import UsageError
from salticid.inputs import text_files
from salticid.rules.examples import Example

MAX_CHARACTERS = 50_000_000

_YES = "1 1.0 + +1 yes y true t pos positive match relevant tak prawda wahr".split()
_NO = [*"0 0.0 - -1 − – no n false f neg negative nomatch irrelevant other nie fałsz falsch".split(), "no match"]
_MEANINGS = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)
_LABEL_NAMES = ("label", "class", "category", "target", "match", "matches", "expected", "relevant", "positive", "y")
_TEXT_NAMES = ("sentence", "text", "example", "content", "body")
_DELIMITERS = "\t,;|"
_FORMS = "Give a label, a tab or comma, and a sentence on each line."
_PREFIXED = re.compile(r"\s*(?:__label__)?([+−–-](?![0-9])|[^\s:]+):?\s*(.*)")
_PASSED_OVER = re.compile(r"""[\s"',;|]*(?:#+\s|#*$)|sep=.$|```\w*$""")
_SAMPLE = 200  # The rows from which the layout of a file is judged.

_Labelled = tuple[int, str, str]  # A line's number, its label and its text.


def read(path: str | os.PathLike[str], positive: str | None = None) -> list[Example]:
    """With `positive`, that label should match, and no other. Otherwise labels are such as 1 and 0, or yes and no."""
    text = text_files.read(path, MAX_CHARACTERS)
    meanings = _MEANINGS if positive is None else {_plain(positive): True}
    try:
        found = list(_from_json(text) if text.lstrip()[:1] in ("{", "[") else _from_table(text, meanings))
        if not found:
            raise ValueError(f"there are no examples. {_FORMS}")
        labels = Counter(label for _, label, _ in found)
        if positive is not None and meanings.keys().isdisjoint(labels):
            raise ValueError(f"no example has the label {positive!r}. There are {_some(labels)}.")
        for line, label, sentence in found:
            if not label or not sentence.strip():
                raise ValueError(f"line {line}: the {'sentence' if label else 'label'} is missing. {_FORMS}")
            if positive is None and label not in meanings:
                raise ValueError(
                    f"line {line}: the label {label[:40]!r} is neither yes nor no. "
                    "Use 1 and 0, or name the label that should match with --positive."
                )
    except (ValueError, csv.Error) as error:
        raise UsageError(f"{path}{',' if str(error).startswith('line') else ':'} {error}") from None
    return [Example(sentence.strip(), meanings.get(label, False), line) for line, label, sentence in found]


def _plain(label: object) -> str:
    return "" if label is None else str(label).strip().strip("\"'\u200b").casefold()


def _some(labels: Counter[str]) -> str:
    return ", ".join(repr(label[:40]) for label, _ in labels.most_common(5))


def _from_json(text: str) -> Iterator[_Labelled]:
    """Read JSON objects, one after another or in a list."""
    decoder, between = json.JSONDecoder(), re.compile(r"[\s,\[\]]*")
    at, line = 0, 1
    while (start := between.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", at, start)
        try:
            item, at = decoder.raw_decode(text, start)
        except (json.JSONDecodeError, RecursionError):
            raise ValueError(f"line {line}: this is not valid JSON.") from None
        fields = item if isinstance(item, dict) else {}
        values, named = list(fields.values()), _named(fields)
        if not named or not isinstance(values[named[1]], str):
            raise ValueError(f'line {line}: expected an object such as {{"label": 1, "sentence": "…"}}.')
        yield line, _plain(values[named[0]]), values[named[1]]
        line += text.count("\n", start, at)


def _named(header: Iterable[str]) -> tuple[int, int] | None:
    """The indexes of the label's and the sentence's columns, if the header names them."""
    names = list(map(_plain, header))
    labels, sentences = (
        [names.index(name) for name in usual if name in names] for usual in (_LABEL_NAMES, _TEXT_NAMES)
    )
    return (labels[0], sentences[0]) if labels and sentences else None


def _from_table(text: str, meanings: dict[str, bool]) -> Iterator[_Labelled]:
    """Read a table by its header, or else in whichever layout finds most labels."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    readings = []
    for delimiter in _DELIMITERS:
        rows = _rows(text, delimiter)
        for index, (_, cells) in enumerate(rows[:_SAMPLE]):
            if named := _named(cells):
                return _columns(rows[index + 1 :], *named, len(cells), delimiter)
        if any(len(cells) > 1 for _, cells in rows):
            readings += [list(_columns(rows, label, 1 - label, 2, delimiter)) for label in (0, 1)]
    lines = ((number, _PREFIXED.match(line)) for number, line in _lines(text))
    readings.append([(number, _plain(found[1]), found[2]) for number, found in lines if found])
    best = max(readings, key=lambda reading: sum(label in meanings and bool(text) for _, label, text in reading))
    # A header with names of its own.
    skipped = bool(best) and meanings is _MEANINGS and best[0][1] not in meanings and best[0][2].isidentifier()
    return iter(best[skipped:])


def _lines(text: str) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(text.split("\n"), 1) if not _PASSED_OVER.match(line))


def _rows(text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    """Split rows as a spreadsheet writes them, unless the quotation marks turn out to be the sentences' own."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True)
    rows, line = [], 1
    try:
        for cells in reader:
            if any("\n" in cell and "\t" in cell for cell in cells):
                raise csv.Error("a quotation that spans several examples")
            if not _PASSED_OVER.match(delimiter.join(cells)):
                rows.append((line, cells))
            line = reader.line_num + 1
    except csv.Error:
        rows = [(number, line.split(delimiter)) for number, line in _lines(text)]
    for _, cells in rows:
        while cells and not cells[-1].strip():
            cells.pop()
    return rows


def _columns(
    rows: list[tuple[int, list[str]]], label: int, sentence: int, width: int, delimiter: str
) -> Iterator[_Labelled]:
    for line, cells in rows:
        end = sentence + 1 + max(0, len(cells) - width)  # Cells too many are the sentence's own commas.
        cells = [*cells[:sentence], delimiter.join(cells[sentence:end]), *cells[end:], *[""] * width]
        yield line, _plain(cells[label]), cells[sentence]
