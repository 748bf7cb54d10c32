"""Choose the table and the format of an export, and write it."""

import itertools
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from salticid.derived import usage
from salticid.errors import UsageError
from salticid.export import folders, graphml, link_tables, llms_index, markdown, offline, tabular
from salticid.export.emptiness import why_empty
from salticid.export.output import is_device, output
from salticid.model import units
from salticid.reports.omissions import content_pages
from salticid.reports.rows import Chunking, Document, Row, Selection, Table
from salticid.reports.tables import selected
from salticid.spelling import Opt
from salticid.store import folder
from salticid.store.reader import Reader

if TYPE_CHECKING:
    from salticid.inputs.packages import Dump


class Data(NamedTuple):
    """What is to be written. Nothing is read until a format asks for it."""

    reader: Reader
    as_of: float | None
    use: Sequence[str]
    fields: Mapping[str, Any]
    rows: Iterator[Row]
    documents: Iterator[Document]
    counting: Callable[[Iterator[Any]], Iterator[Any]]  # For a format that reads the pages itself.
    say: Callable[[str], None]  # What the export lacks.


class File(NamedTuple):
    name: str
    tables: Sequence[str]  # Those that it can hold. The first is its default.
    extensions: Sequence[str]  # Those that imply it. The first is its own.
    write: Callable[[Data, IO[bytes]], None]


class Folder(NamedTuple):
    name: str
    tables: Sequence[str]
    files: Callable[[Data], folders.Files]
    spares_others: bool = False  # Its files have names that a user's own may have, such as `index.html`.


Format = File | Folder

_TABULAR = ("jsonl", "csv", "parquet")
_PROSE = ("markdown", "llms")
_OF_TEXT = (*_TABULAR, *_PROSE, "llms-index")
_NAMES = {"llms": "llms-full.txt", "llms-index": llms_index.NAME}  # Of the file, if only a folder is given.
_USUAL = Chunking()
_WARC_HINT = "The WARC files are in the crawl's folder as they are. For one file that holds them all, end it in .wacz."
_ARCHIVES = (".zip", ".tar", ".gz", ".tgz", ".7z")
_OTHER_SPELLINGS = {"json-ld": "jsonld", "ttl": "turtle"}


@dataclass
class Written:
    table: Table
    rows: int | None = None  # None for a format that is not made of the table's rows, such as a graph.
    left_out: Counter[str] = field(default_factory=Counter)  # Pages, by reason.
    began: float = field(default_factory=time.time)
    remarks: list[str] = field(default_factory=list)  # The table's own.
    emptiness: str = ""  # Why it has nothing in it, if so.

    def notes(self, reader: Reader, selection: Selection) -> Iterator[str]:
        """What the export lacks, and how to get it."""
        yield from filter(None, [self.emptiness, *self.remarks])
        if self.left_out:
            counts = ", ".join(f"{count:,} {reason}" for reason, count in self.left_out.most_common())
            yield f"Pages left out: {counts}. {Opt('all', True)} includes them."
        if selection.use:
            refused = sum(not may for _, may in usage.verdicts(reader, selection.as_of, selection.use))
            yield f"Pages left out, since their site refuses {' or '.join(selection.use)}: {refused:,}."
        if selection.min_score is not None and self.table.name == "pages":
            below = sum((version.score or 0) < selection.min_score for version in reader.versions(selection.as_of))
            yield from [f"Pages below {Opt('min_score')}: {below:,}."] if below else ()
        totals = Counter[str]()
        for (state, _), count in reader.counts().items():
            totals[state] += count
        lacking = [f"{totals[state]:,} {state}" for state in ("queued", "failed", "parked") if totals[state]]
        if lacking and (self.table.documents or self.table.cut) and selection.as_of is None:
            yield f"URLs that the crawl has not stored: {', '.join(lacking)}. `salticid status` says why."
        if self.table.cut:
            at = units.iso(min(self.began, selection.as_of or self.began))
            yield f"To bring a store of these chunks up to date later, give {Opt('since', at)}."

    def counting(self, rows: Iterator[Row], on_row: Callable[[], None]) -> Iterator[Row]:
        self.rows = 0
        for row in rows:
            self.rows += 1
            on_row()
            yield row


class Exporter:
    def __init__(self, tables: Mapping[str, Table], formats: Sequence[Format], dump: Callable[[], "Dump"]) -> None:
        """`formats` are the features'. One may have the name of another, and hold other tables."""
        self._tables = tables
        every, prose = list(tables), [name for name, table in tables.items() if table.documents]
        self._formats: list[Format] = [
            File("jsonl", every, (".jsonl", ".json", ".ndjson"), lambda data, out: tabular.write_jsonl(data.rows, out)),
            File("csv", every, (".csv",), lambda data, out: tabular.write_csv(data.rows, list(data.fields), out)),
            File("parquet", every, (".parquet",), lambda data, out: tabular.write_parquet(data.rows, data.fields, out)),
            Folder("markdown", prose, lambda data: markdown.files(data.documents)),
            File("llms", prose, (".txt", ".md"), lambda data, out: markdown.write_llms(data.documents, out)),
            File(
                "llms-index",
                ["pages"],
                (".txt",),
                lambda data, out: llms_index.write(data.reader, data.as_of, data.use, data.rows, out),
            ),
            File("wacz", ["pages"], (".wacz",), lambda data, out: _write_wacz(data, dump(), out)),
            Folder(
                "offline",
                ["pages"],
                lambda data: offline.files(data.reader, data.as_of, data.counting, data.say),
                spares_others=True,
            ),
            File(
                "graphml", ["links"], (".graphml",), lambda data, out: graphml.write_links(data.reader, data.as_of, out)
            ),
            Folder("tol", ["links"], lambda data: link_tables.files(data.reader, data.as_of)),
            *formats,
        ]
        self.names = list(dict.fromkeys(format.name for format in self._formats))

    def export(
        self,
        reader: Reader,
        table: str | None,
        format: str | None,
        path: Path | None,
        selection: Selection,
        on_row: Callable[[], None] = lambda: None,
        chunking: Chunking = _USUAL,
    ) -> Written:
        """With no path, write to standard output."""
        format = _OTHER_SPELLINGS.get(format, format) if format else self._implied_by(path, table)
        if not table and format in ("graphml", *_PROSE) and selection.min_score is None:
            table = next((one.name for one in self._tables.values() if one.is_main(reader)), None)
        chosen, writer = self.choose(table, format, selection, chunking)
        if path and folder.is_reserved(reader.root, path):
            raise UsageError(f"{path} belongs to the crawl itself. Give {Opt('path')} another name.")
        if path and isinstance(writer, Folder) and path.suffix.lower() in _ARCHIVES and not path.is_dir():
            raise UsageError(f"The format {format} is a folder, not an archive. Give {Opt('path')} a folder's name.")

        fields = dict(chosen.fields) | dict.fromkeys(selected(reader) if chosen.name == "pages" else (), str)
        fields |= {"pagerank": float | None} if selection.pagerank else {}
        if chunking.since:  # A row that deletes has little more than its id.
            fields = {name: kind | None for name, kind in fields.items()} | {"op": str}
        written = Written(chosen)
        if chosen.cut:
            rows = chosen.cut(reader, selection, chunking._replace(began=written.began), written.left_out)
        elif chosen.noted:
            rows = chosen.noted(reader, selection, written.remarks.append)
        elif chosen.name == "pages" and format in (*_PROSE, "llms-index"):
            rows = content_pages(reader, selection, written.left_out)
        else:
            rows = chosen.rows(reader, selection)
        counting = partial(written.counting, on_row=on_row)
        counted = counting(rows)
        documents = chosen.documents(counted) if chosen.documents else iter(())
        data = Data(
            reader, selection.as_of, selection.use, fields, counted, documents, counting, written.remarks.append
        )

        has_files = True
        would_garble = format in ("parquet", "wacz") and not path and sys.stdout.isatty()
        if isinstance(writer, Folder) and path:
            unlisted = markdown.unlisted_pages if (chosen.name, format) == ("pages", "markdown") else None
            files = iter(writer.files(data))
            first = list(itertools.islice(files, 1))
            kind = f"{chosen.name} {format}"
            folders.write(itertools.chain(first, files), path, reader, kind, unlisted, writer.spares_others)
            has_files = bool(first)
        elif isinstance(writer, File) and not would_garble:
            with output(path / _NAMES[format] if path and format in _NAMES and path.is_dir() else path) as out:
                writer.write(data, out)
        else:
            raise UsageError(f"The format {format} needs somewhere to go. Give {Opt('path')}.")
        # A format that is not made of the table's rows is as empty as the first table that it can hold.
        source = self._tables[writer.tables[0]]
        if not has_files or not (next(source.rows(reader, selection), None) if written.rows is None else written.rows):
            written.emptiness = why_empty(reader, chosen, format, selection, chunking, written.left_out)
        return written

    def choose(
        self, table: str | None, format: str, selection: Selection, chunking: Chunking = _USUAL
    ) -> tuple[Table, Format]:
        """The table, or else the format's default, once it is clear that all these go together."""
        writers = {name: one for one in self._formats if one.name == format for name in one.tables}
        if not writers:
            meant = self._with_extension(f".{format}")
            hint = f"Did you mean {meant}?" if meant else f"Choose from {', '.join(self.names)}."
            raise UsageError(f"There is no format {format}. {hint}")
        table = table or next(iter(writers))
        if table not in self._tables:
            option = "format" if table in self.names else "path" if {".", "/"} & set(table) else None
            hint = f"Did you mean {Opt(option, table)}?" if option else f"Choose from {', '.join(self._tables)}."
            raise UsageError(f"There is no table {table}. {hint}")
        if table not in writers:
            raise UsageError(
                f"The format {format} holds {', '.join(writers)}, not {table}. Try {Opt('format', 'jsonl')} or csv."
            )
        if selection.pagerank and (table != "pages" or format not in _TABULAR):
            raise UsageError(f"{Opt('pagerank', True)} adds a field to pages, as jsonl, csv or parquet.")
        if selection.min_score is not None and (not self._tables[table].has_scores or format in ("wacz", "offline")):
            scored = " or ".join(name for name, one in self._tables.items() if one.has_scores)
            raise UsageError(f"{Opt('min_score')} chooses among {scored}, in any format but wacz and offline.")
        if selection.use and not (self._tables[table].has_text and format in _OF_TEXT):
            texts = ", ".join(name for name, one in self._tables.items() if one.has_text)
            raise UsageError(f"{Opt('use')} chooses among {texts}, in the formats {', '.join(_OF_TEXT)}.")
        if chunking != _USUAL and not self._tables[table].cut:
            raise UsageError(f"{Opt('since' if chunking.since else 'chunk_size')} is for the table chunks.")
        return self._tables[table], writers[table]

    def _implied_by(self, path: Path | None, table: str | None) -> str:
        has_prose = table is None or (table in self._tables and self._tables[table].documents)
        if path is None or is_device(path) or (not path.suffix and not has_prose):
            return "jsonl"
        if path.is_dir() or not path.suffix:
            return "markdown"
        if path.name.lower() == llms_index.NAME and table in (None, "pages"):
            return "llms-index"
        if format := self._with_extension(path.suffix):
            return format
        if ".warc" in path.suffixes:
            raise UsageError(f"{path.name} implies no format. {_WARC_HINT}")
        raise UsageError(f"{path.name} implies no format. Add {Opt('format')}, or end it in .jsonl, .csv or .parquet.")

    def _with_extension(self, extension: str) -> str | None:
        files = (format for format in self._formats if isinstance(format, File))
        return next((format.name for format in files if extension.lower() in format.extensions), None)


def _write_wacz(data: Data, dump: "Dump", out: IO[bytes]) -> None:
    from salticid.export import wacz  # It loads pydantic, which the other formats do without.

    wacz.write(data.reader, data.as_of, dump, data.say, out)
