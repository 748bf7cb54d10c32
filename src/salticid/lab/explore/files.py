"""Graphs from files: GraphML, JSON Lines, or a list of edges. Any of them may be compressed with gzip."""

import csv
import gzip
import io
import itertools
import json
import zlib
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from salticid.errors import UsageError
from salticid.explore.exploration import Observation
from salticid.explore.graph import Event
from salticid.inputs.text_files import numbered_lines
from salticid.lab.explore.model import Model

RESET_COST = 5  # In events. A file does not say.
_MOST_EDGES, _MOST_BYTES = 1_000_000, 200 << 20
_COLUMNS = {"source": ("source", "from", "src"), "target": ("target", "to", "dst"), "event": ("event", "text", "label")}
_ARROWS = ("->", "-->", "--", "=>", "→")
_HEADER_WITHIN = 5  # Lines, since a title may stand above it.

Lines = Iterator[tuple[int, str]]


class _Edge(NamedTuple):
    source: str
    target: str
    event: str = ""


def read(path: Path) -> Model:
    """The source of the first edge is where the application starts, or in GraphML the first node."""
    texts: dict[str, str] = {}
    try:
        data = _load(path)
        lines = numbered_lines(io.BytesIO(data), str(path))
        start = data[:200].translate(None, b"\0\xef\xbb\xbf\xfe\xff").lstrip()  # Without a BOM, and UTF-16's zeros.
        if start.startswith((b"<?xml", b"<graphml", b"<!--")):
            edges = _graphml(data, texts)
        else:
            edges = _json_lines(lines) if start.startswith((b"{", b"[")) else _table(lines)
        found = list(itertools.islice(edges, _MOST_EDGES + 1))
        if not 0 < len(found) <= _MOST_EDGES:
            raise ValueError(f"it must have from 1 to {_MOST_EDGES:,} edges")
    except UsageError:
        raise
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror or error}.") from None
    except (ValueError, LookupError, EOFError, RecursionError, zlib.error, csv.Error, ElementTree.ParseError) as error:
        raise UsageError(f"{path} cannot be read as a graph: {error}.") from None
    return _model(found, texts)


def _load(path: Path) -> bytes:
    with path.open("rb") as file:
        stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        if len(data := stream.read(_MOST_BYTES + 1)) > _MOST_BYTES:
            raise ValueError(f"it is larger than {_MOST_BYTES >> 20} MiB")
    return data


def _graphml(data: bytes, texts: dict[str, str]) -> Iterator[_Edge]:
    root = ElementTree.fromstring(data)
    names = {key.get("id"): key.get("attr.name") for key in root.iterfind("{*}key")}

    def fields(element: ElementTree.Element) -> dict[str | None, str]:
        return {names.get(each.get("key")): each.text or "" for each in element.iterfind("{*}data")}

    texts.update((node.get("id", ""), fields(node).get("text", "")) for node in root.iterfind(".//{*}node"))
    both_ways = root.find("{*}graph[@edgedefault='undirected']") is not None
    for edge in root.iterfind(".//{*}edge"):
        source, target, known = edge.get("source"), edge.get("target"), fields(edge)
        if source is None or target is None:
            raise ValueError("an edge lacks its source or its target")
        event = next((known[name] for name in _COLUMNS["event"] if known.get(name)), "")
        yield _Edge(source, target, event)
        if both_ways:
            yield _Edge(target, source, event)


def _json_lines(lines: Lines) -> Iterator[_Edge]:
    for number, line in lines:
        try:
            row = json.loads(line)
            edge = _Edge(str(row["source"]), str(row["target"]), str(row.get("event") or row.get("text") or ""))
        except (ValueError, KeyError, TypeError):
            raise ValueError(f"line {number} is not a JSON object with a source and a target") from None
        yield edge


def _table(lines: Lines) -> Iterator[_Edge]:
    lines = ((number, line) for number, line in lines if not _is_aside(line))
    first = list(itertools.islice(lines, _HEADER_WITHIN))
    mark, columns, skipped = _dialect([line for _, line in first])
    for number, line in itertools.chain(first[skipped:], lines):
        if line.count('"') % 2 and line.rpartition('"')[0].rstrip(" ")[-1:] in mark:
            raise ValueError(f"line {number} opens a quote and does not close it")
        cells = _cells(line, mark)
        edge = _Edge(**{name: cells[column] if column < len(cells) else "" for name, column in columns.items()})
        # With no header, more cells or an arrow mean that this is some other kind of file.
        is_strange = not skipped and (any(cells[len(columns) :]) or edge.target in _ARROWS)
        if is_strange or not (edge.source and edge.target):
            raise ValueError(f"line {number} is not SOURCE, TARGET and perhaps EVENT")
        yield edge


def _dialect(first: list[str]) -> tuple[str, dict[str, int], int]:
    """What parts the cells, which column is which, and how many lines come before the edges."""
    for (count, line), mark in itertools.product(enumerate(first, 1), "\t;, "):
        cells = [cell.lower() for cell in _cells(line, mark)]
        named = {name: cells.index(each) for name in _COLUMNS for each in _COLUMNS[name][::-1] if each in cells}
        if {"source", "target"} <= named.keys():
            return mark, named, count
        if len(named) == len(cells) > 1:
            raise ValueError("its header must name a source and a target")
    mark = next((mark for mark in "\t;," if sum(mark in line for line in first) > len(first) / 2), " ")
    return mark, {name: column for column, name in enumerate(_COLUMNS)}, 0


def _is_aside(line: str) -> bool:
    """A comment, an empty row, or Excel's note of its separator. `#/about` is the name of a state."""
    line = line.strip()
    return not line.strip('\t;," ') or line.startswith("sep=") or (line[0] == "#" and line[1:2] not in ("/", "!"))


def _cells(line: str, mark: str) -> list[str]:
    if '"' in line:
        cells = next(csv.reader([line.strip(" ")], delimiter=mark, skipinitialspace=True))
    else:
        cells = line.split(None, 2) if mark == " " else line.split(mark)
    return [cell.strip() for cell in cells]


def _model(edges: Iterable[_Edge], texts: dict[str, str]) -> Model:
    """An event with no name is like a link: wherever it is, it leads to the same state."""
    ways: dict[Hashable, dict[str, Hashable]] = {name: {} for name in texts}
    events: dict[str, Event] = {}
    namesakes: Counter[tuple[str, str]] = Counter()
    for source, target, label in dict.fromkeys(edges):
        name = label or f"to {target}"
        namesakes[source, name] += 1
        name += f" ~{count}" if (count := namesakes[source, name]) > 1 else ""
        events.setdefault(name, Event(name, label or target))
        ways.setdefault(source, {})[name] = target
        ways.setdefault(target, {})
    pieces: dict[object, int] = {}

    def content(state: Hashable) -> frozenset[int]:
        lines: list[object] = [line.strip() for line in texts.get(str(state), "").splitlines() if line.strip()]
        return frozenset(pieces.setdefault(piece, len(pieces)) for piece in lines or [(state,)])

    states = {
        key: Observation(key, {name: events[name] for name in names}, content(key)) for key, names in ways.items()
    }
    return Model(states, ways, next(iter(ways)), RESET_COST)
