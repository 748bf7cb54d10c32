"""Choose the table and the format of an export, and write it."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

from salticid.errors import UsageError
from salticid.explore import mermaid, mirror
from salticid.export import graphml, link_tables, markdown, tabular, wacz
from salticid.export.output import is_device, output
from salticid.focus import annotations
from salticid.reports import tables
from salticid.reports.rows import Row
from salticid.store import folder
from salticid.store.reader import Reader


class _Data(NamedTuple):
    """What is to be written. Nothing is read until a format asks for it."""

    reader: Reader
    as_of: float | None
    table: str
    fields: list[str]
    rows: Iterator[Row]

    @property
    def documents(self) -> Iterator[markdown.Document]:
        return markdown.OF_TABLE[self.table](self.rows)


@dataclass
class Written:
    table: str
    rows: int | None = None  # None for a format that is not made of the table's rows, such as a graph.

    def counting(self, rows: Iterator[Row], on_row: Callable[[], None]) -> Iterator[Row]:
        self.rows = 0
        for row in rows:
            self.rows += 1
            on_row()
            yield row


class File(NamedTuple):
    tables: tuple[str, ...]  # Those that it can hold. The first is its default.
    extensions: tuple[str, ...]  # Those that imply it. The first is its own.
    write: Callable[[_Data, IO[bytes]], None]


class Folder(NamedTuple):
    tables: tuple[str, ...]
    write: Callable[[_Data, Path], None]


def _write_parquet(data: _Data, out: IO[bytes]) -> None:
    tabular.write_parquet(data.rows, data.fields, out, tables.selected(data.reader) if data.table == "pages" else ())


def _write_graphml(data: _Data, out: IO[bytes]) -> None:
    (graphml.write_links if data.table == "links" else graphml.write_states)(data.reader, data.as_of, out)


_ANY, _PROSE = tuple(tables.TABLES), tuple(markdown.OF_TABLE)
_NOTES, _GRAPH = ("annotations",), ("states", "transitions")
FORMATS: dict[str, File | Folder] = {
    "jsonl": File(_ANY, (".jsonl", ".json", ".ndjson"), lambda data, out: tabular.write_jsonl(data.rows, out)),
    "csv": File(_ANY, (".csv",), lambda data, out: tabular.write_csv(data.rows, data.fields, out)),
    "parquet": File(_ANY, (".parquet",), _write_parquet),
    "markdown": Folder(_PROSE, lambda data, path: markdown.write_folder(data.documents, path)),
    "llms": File(_PROSE, (".txt", ".md"), lambda data, out: markdown.write_llms(data.documents, out)),
    "wacz": File(("pages",), (".wacz",), lambda data, out: wacz.write(data.reader, data.as_of, out)),
    "graphml": File(("links", *_GRAPH), (".graphml",), _write_graphml),
    "tol": Folder(("links",), lambda data, path: link_tables.write_folder(data.reader, data.as_of, path)),
    "mermaid": File(_GRAPH, (".mmd",), lambda data, out: mermaid.write(data.reader, data.as_of, out)),
    "html": Folder(_GRAPH, lambda data, path: mirror.write_folder(data.reader, data.as_of, path)),
    "jsonld": File(_NOTES, (".jsonld",), lambda data, out: annotations.write_json_ld(data.rows, out)),
    "turtle": File(_NOTES, (".ttl",), lambda data, out: annotations.write_turtle(data.rows, out)),
}
_OTHER_SPELLINGS = {"json-ld": "jsonld", "ttl": "turtle"}


def export(
    reader: Reader,
    table: str | None,
    format: str | None,
    path: Path | None,
    as_of: float | None,
    min_score: float | None = None,
    pagerank: bool = False,
    on_row: Callable[[], None] = lambda: None,
) -> Written:
    """With no path, write to standard output."""
    format = _OTHER_SPELLINGS.get(format, format) if format else _implied_by(path, table)
    is_application = reader.manifest.settings.explore and reader.manifest.settings.max_depth == 0
    if not table and is_application and format in ("graphml", "markdown", "llms") and min_score is None:
        table = "states"
    table = checked_table(table, format, min_score, pagerank)
    if path and folder.is_reserved(reader.root, path):
        raise UsageError(f"{path} belongs to the crawl itself. Give -o another name.")

    rows = tables.TABLES[table](reader, as_of)
    if min_score is not None or pagerank:
        rows = tables.pages(reader, as_of, min_score, pagerank)
        rows = annotations.of(reader, rows) if table == "annotations" else rows
    if table == "pages" and format in ("markdown", "llms"):
        rows = filter(markdown.is_original, rows)
    written, fields = Written(table), [*tables.fields(reader, table), *(["pagerank"] if pagerank else [])]
    data = _Data(reader, as_of, table, fields, written.counting(rows, on_row))

    chosen, would_garble = FORMATS[format], format in ("parquet", "wacz") and not path and sys.stdout.isatty()
    if isinstance(chosen, Folder) and path:
        chosen.write(data, path)
    elif isinstance(chosen, File) and not would_garble:
        with output(path / "llms-full.txt" if path and format == "llms" and path.is_dir() else path) as out:
            chosen.write(data, out)
    else:
        raise UsageError(f"The format {format} needs somewhere to go. Add -o PATH.")
    return written


def checked_table(table: str | None, format: str, min_score: float | None, pagerank: bool) -> str:
    """The table, or else the format's default, once it is clear that all these go together."""
    if format not in FORMATS:
        meant = _with_extension(f".{format}")
        hint = f"Did you mean {meant}?" if meant else f"Choose from {', '.join(FORMATS)}."
        raise UsageError(f"There is no format {format}. {hint}")
    holds = FORMATS[format].tables
    table = table or holds[0]
    if table not in tables.TABLES:
        meant = f"--format {table}" if table in FORMATS else f"-o {table}" if {".", "/"} & set(table) else None
        hint = f"Did you mean {meant}?" if meant else f"Choose from {', '.join(tables.TABLES)}."
        raise UsageError(f"There is no table {table}. {hint}")
    if table not in holds:
        raise UsageError(f"The format {format} holds {', '.join(holds)}, not {table}. Try --format jsonl or csv.")
    if pagerank and (table != "pages" or holds != _ANY):
        raise UsageError("--pagerank adds a field to pages, as jsonl, csv or parquet.")
    if min_score is not None and (table not in ("pages", "annotations") or format == "wacz"):
        raise UsageError("--min-score chooses among pages or annotations, in any format but wacz.")
    return table


def _implied_by(path: Path | None, table: str | None) -> str:
    if path is None or is_device(path) or (not path.suffix and table not in (None, *_PROSE)):
        return "jsonl"
    if path.is_dir() or not path.suffix:
        return "markdown"
    if format := _with_extension(path.suffix):
        return format
    raise UsageError(f"{path.name} implies no format. Add --format, or end it in .jsonl, .csv or .parquet.")


def _with_extension(extension: str) -> str | None:
    files = ((name, format) for name, format in FORMATS.items() if isinstance(format, File))
    return next((name for name, format in files if extension.lower() in format.extensions), None)
