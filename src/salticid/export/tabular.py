"""Any table as JSON Lines, CSV or Parquet."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import IO, Any

import orjson

from salticid import extras
from salticid.reports.rows import Row

_FORMULA_STARTS = tuple("=+-@＝＋－＠")
# A signed number, with at most a currency or a percent sign, can call nothing and refer to no cell.
_NUMBER = re.compile(r" *[-+][$€£¥]?[.,]?\d[\d.,'’ \xa0\u202f]*(?:[eE][-+]?\d+)?[%$€£¥]? *")
_ROW_GROUP = 16 << 20  # Characters.


def write_jsonl(rows: Iterable[Row], out: IO[bytes]) -> None:
    for row in rows:
        line = orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE)
        if not line.isascii():  # Some readers take these three for the end of a line.
            for separator in "\x85\u2028\u2029":
                line = line.replace(separator.encode(), b"\\u%04x" % ord(separator))
        out.write(line)


def write_csv(rows: Iterable[Row], fields: Sequence[str], out: IO[bytes]) -> None:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    for cells in itertools.chain([fields], (row.values() for row in rows)):
        writer.writerow(map(_cell, cells))
        out.write(text.getvalue().encode())
        text.seek(0)
        text.truncate()


def _cell(value: Any) -> Any:
    value = _flat(value)
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return value
    value = value.replace("\0", "")
    could_run = value.startswith(("\t", "\r", "\n")) or value.lstrip().startswith(_FORMULA_STARTS)
    return "'" + value if could_run and not _NUMBER.fullmatch(value) else value


def _flat(value: Any) -> Any:
    return orjson.dumps(value).decode() if isinstance(value, list | dict) else value


def write_parquet(rows: Iterable[Row], fields: Mapping[str, Any], out: IO[bytes]) -> None:
    extras.require("parquet", "Parquet")
    import pyarrow.parquet

    schema = pyarrow.schema([(name, _parquet_type(name, kind)) for name, kind in fields.items()])
    with pyarrow.parquet.ParquetWriter(out, schema, compression="zstd") as writer:
        for group in _row_groups(rows):
            writer.write_table(pyarrow.Table.from_pylist(group, schema))


def _parquet_type(name: str, kind: Any) -> str:
    """Lists and objects are stored as JSON."""
    types = {int: "int64" if name == "bytes" else "int32", float: "float64", bool: "bool"}
    return next((stored for plain, stored in types.items() if kind in (plain, plain | None)), "string")


def _row_groups(rows: Iterable[Row]) -> Iterator[list[dict[str, Any]]]:
    group, size = [], 0
    for row in rows:
        group.append(flat := {name: _flat(value) for name, value in row.items()})
        size += sum(len(value) + 64 for value in flat.values() if isinstance(value, str))
        if size > _ROW_GROUP:
            yield group
            group, size = [], 0
    if group:
        yield group
