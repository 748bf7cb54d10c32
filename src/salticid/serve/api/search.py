"""Search, trends, rules and exports: the endpoints that read through the whole crawl."""

import codecs
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import Field

from salticid import extras, features
from salticid.errors import UsageError
from salticid.export import formats
from salticid.export.emptiness import why_empty
from salticid.model import units
from salticid.reports.rows import Chunking, Selection
from salticid.rules import RuleError, parse
from salticid.rules.errors import Diagnostic
from salticid.search import database, hits, vectors
from salticid.search import trend as trends
from salticid.search.scope import Scope
from salticid.search.vectors import ModelChoice
from salticid.serve import downloads
from salticid.serve.api import shapes
from salticid.serve.api.endpoint import Json, NotFound, Window, endpoint, listing
from salticid.serve.context import Context
from salticid.serve.downloads import Download, Stream
from salticid.store.reader import Reader

Kind = Literal["page", "post", "state", "link", "image"]
Use = Literal["search", "ai-input", "ai-train"]
Step = Literal["second", "minute", "hour", "day", "week", "month", "year"]
Table = Annotated[str, Field(json_schema_extra={"enum": [*features.tables(), "library"]})]
Format = Annotated[str, Field(json_schema_extra={"enum": [*features.exporter().names]})]

_BYTES = "application/octet-stream"


@endpoint("GET /api/search", shapes.indexed(shapes.HIT, partial=int, hidden=int))
def search(
    context: Context,
    window: Window,
    *,
    query: str,
    as_of: str | None = None,
    since: str | None = None,
    until: str | None = None,
    kind: Sequence[Kind] = (),
    posted: bool = False,
    noindex: bool = False,
    partial: bool = True,
    model: ModelChoice | None = None,
) -> Json:
    """The hits for a query, best first. Of the `total`, `partial` lack some word. `noindex` would add `hidden` more."""
    scope = Scope.of(as_of, since, until, kind, posted, noindex)
    name = vectors.chosen(model, context.model)
    with context.reading() as reader:
        update = _must_update(context, reader)
        if name and not update:
            context.indexer.is_current(vectors.NAME, reader)
        found = hits.search(reader, query, scope, *window, partial=partial, model=name, update=update)
    return listing(found.hits, found.total, partial=found.partial, hidden=found.hidden, is_current=found.is_current)


@endpoint("GET /api/trend", shapes.TREND)
def trend(
    context: Context,
    *,
    query: Sequence[str],
    by: Step | None = None,
    since: str | None = None,
    until: str | None = None,
    kind: Sequence[Kind] = (),
    posted: bool = False,
    noindex: bool = False,
    format: Literal["json", "svg"] = "json",
) -> Any:
    """For each of several queries, the number of hits in each period. With `format=svg`, a chart to save."""
    scope = Scope.of(None, since, until, kind, posted, noindex)
    with context.reading() as reader:
        found = trends.trend(reader, query, scope, by, update=_must_update(context, reader))
    if format == "svg":
        return Download("trend.svg", "image/svg+xml", trends.as_svg(found))
    queries = [{"query": text, "hits": counts} for text, counts in found.counts.items()]
    return {"by": found.step, "periods": found.periods, "queries": queries, "is_current": found.is_current}


@endpoint("POST /api/rules", {"mistakes": [shapes.MISTAKE]})
def check_rules(context: Context, *, rules: str) -> Json:
    """The first error in these rules, or else their warnings. `before` and `after` are the line around its place."""
    try:
        return {"mistakes": [_mistake(warning, is_error=False) for warning in parse(rules).warnings]}
    except RuleError as error:
        if not error.diagnostic:
            raise
        return {"mistakes": [_mistake(error.diagnostic, is_error=True)]}


def _mistake(diagnostic: Diagnostic, is_error: bool) -> Json:
    place, problem, hint = diagnostic
    before, after = place.excerpt()
    where = {"line": place.line, "column": place.column, "before": before, "after": after}
    return {"is_error": is_error, "problem": problem, "hint": hint, **where}


@endpoint("POST /api/match", "application/jsonl")
def match(
    context: Context, *, rules: str, as_of: str | None = None, kind: Sequence[Literal["page", "post", "state"]] = ()
) -> Stream:
    """Each sentence that matches, as a line of JSON, as soon as it is found. Hanging up ends the work.

    The fields are source, sentence, rule, rules, words, spans, kind, id and url.
    """
    parse(rules)  # So that a mistake is reported at once.
    units.as_of(as_of)
    return Stream(downloads.matches, context.site, {"rules": rules, "as_of": as_of, "kind": kind}, "application/jsonl")


def _must_update(context: Context, reader: Reader) -> bool:
    """Only where no index can be saved does a search have to update one for itself."""
    if context.indexer.home != context.root:
        return True
    context.indexer.is_current(database.NAME, reader)
    return False


@endpoint("GET /api/export", _BYTES)
def export(
    context: Context,
    *,
    table: Table = "pages",
    format: Format = "jsonl",
    as_of: str | None = None,
    min_score: float | None = None,
    all: bool = False,
    chunk_size: int | None = None,
    since: str | None = None,
    use: Sequence[Use] = (),
    bom: bool = False,
    nonempty: bool = False,
) -> Stream | Download:
    """A whole table, as `salticid export` writes it. The library's format is html."""
    site = context.site
    name = f"{site.path.name}-{table}"
    if table == "library":
        if format != "html":
            raise UsageError("The library is one page of HTML. Give format=html.")
        return Download(f"{name}.html", "text/html", site.library.html())
    # These checks need not wait for the work to start, so HEAD makes them too.
    chunking = Chunking.of(chunk_size, since, units.as_of(as_of))
    selection = Selection(as_of=units.as_of(as_of), min_score=min_score, use=tuple(use))
    source, chosen = features.exporter().choose(table, format, selection, chunking)
    if nonempty:
        with context.reading() as reader:
            if next(source.rows(reader, selection), None) is None:
                raise NotFound(why_empty(reader, source, format, selection, chunking, Counter()))
    if format == "parquet":
        extras.require("parquet", "Parquet", UsageError)
    options: dict[str, Any] = {"table": table, "format": format, "as_of": as_of, "min_score": min_score, "all": all}
    options |= {"chunk_size": chunk_size, "since": since, "use": use}
    if isinstance(chosen, formats.File):
        start = codecs.BOM_UTF8 if bom and format == "csv" else b""
        return Stream(downloads.export_file, site, options, _BYTES, name + chosen.extensions[0], start)
    return Stream(downloads.export_folder, site, options, _BYTES, f"{name}.zip")
