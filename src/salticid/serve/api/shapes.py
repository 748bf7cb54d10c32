"""The fields of each response, as a mapping from name to type. `[mapping]` is a list of such objects."""

from collections.abc import Mapping
from typing import Any, Literal

from salticid import features
from salticid.reports import resources

Shape = Mapping[str, Any]
Text, Count, Number = str | None, int | None, float | None
Spans = list[list[int]]
Change = Literal["added", "changed", "removed"]
EntryKind = Literal["collection", "pointer", "report"]


def fields(names: str, kind: Any) -> dict[str, Any]:
    return dict.fromkeys(names.split(), kind)


def list_of(item: Shape, **more: Any) -> Shape:
    return {"items": [item], "total": int, "next": Text, **more}


def indexed(item: Shape, **more: Any) -> Shape:
    """A list that is read from an index, which may be behind the crawl."""
    return list_of(item, is_current=bool, **more)


LINK, CHANGE, POST, STATE, TRANSITION = (
    features.tables()[name].fields for name in ("links", "changes", "posts", "states", "transitions")
)
BROKEN = {**features.tables()["broken"].fields, "pages": int, "is_address": bool}
MISSING = resources.TABLE.fields

# The responses that only the web API gives.
PAGE = {**features.tables()["pages"].fields, "until": Text, "replay": str, "screenshot": Text}
del PAGE["duplicate_of"]  # It takes every other page to know.
ERROR = {"error": str}
STATUS = {
    **fields("pages queued failed skipped requests events resets states unexplored untried unrendered truncated", int),
    **fields("skipped_by_reason failed_by_reason untried_by_reason refused_uses", dict),
    "stop_reason": Text,
    "running": bool,
    "without_screenshot": int,
    "relevant": Count,
    "harvest": Number,
    **fields("trap_patterns unrendered_pages", list[str]),
    "nodes": list[dict[str, Any]],
    "unreachable_hosts": [fields("host reason detail", str)],
    "refresh": dict | None,
}
RUN = {
    "folder": str,
    **fields("is_crawl running can_pause", bool),
    "kind": Literal["crawl", "refresh"] | None,
    "checked": int,
    "rate": float,
    "origins": list[str],
    "options": dict,
    "notices": list[str],
    "error": Text,
    "indexing": [{"name": str, "done": int, "total": int}],
}
SEED = {**fields("url state explanation", str), "has_page": bool, **fields("reason remedy", Text)}
OPTION = {
    **fields("name label group help default value", str),
    "kind": Literal["switch", "choice", "list", "text"],
    "choices": list[str],
    "local": bool,
    "only_for": list[str] | None,
}
_WORDS = {"reason": str, "meaning": str, "remedy": Text}
REASON = {"state": str, "urls": int, **_WORDS}
SHORTFALL = {"of": Literal["pages", "controls", "hosts"], "count": int, **_WORDS}
UNCHECKED = {"links": int, **_WORDS}
RESOURCE = {**fields("url kind page", str), "detail": Text, "pages": int, **_WORDS}
URL = {**fields("url state reason", str), **fields("detail source", Text)}
HOST = {"host": str, "pages": int, "queued": int}
HARVEST = {"at": str, "requests": int, "pages": int, "relevant": Count}
PLACE = {"url": str, "kind": Literal["folder", "page"], "pages": int, "title": Text}

LISTED_PAGE = {"url": str, "title": Text, "fetched_at": str}
WHY = {
    **fields("url state explanation", str),
    **fields("reason detail remedy source text fetched_at redirects_to", Text),
    **fields("depth status", Count),
    **fields("grounds promise", dict | None),
    "trail": list[str],
    "score": Number,
}
VERSION = {
    **fields("url at fetched_at", str),
    **fields("until title digest", Text),
    **fields("status characters", int),
    "kind": Change,
}
DIFF = {
    **fields("url since until diff", str),
    **fields("removed added", list[str]),
    "passages": [[{"kind": Literal["same", "removed", "added"], "text": str}]],
    "images": [{"kind": Change, "url": str, "text": str}],
}

HIT = {
    **fields("url title snippet kind anchor", str),
    **fields("fetched_at until source source_as_of permalink author posted_at state section", Text),
    **fields("title_marks snippet_marks", Spans),
    "score": float,
    "partial": bool,
    "clicks": list[str] | None,
}
TREND = {"by": str, "periods": list[str], "queries": [{"query": str, "hits": list[int]}], "is_current": bool}
MISTAKE = {"is_error": bool, **fields("problem hint before after", str), **fields("line column", int)}

VERDICT = fields("site learner pattern verdict", str)
PLAN = {
    "site": str,
    **fields("entry like avoid", list[str]),
    "steps": [{**fields("on follow to", str), "confidence": float}],
}
THREAD = {"thread_url": str, "posts": int, **fields("thread_title board author posted_at", Text)}
POST_PLACE = {"id": str, "thread_url": Text, "index": int}
APP = {**fields("app title", str), **fields("states transitions", int)}

ENTRY = {
    "id": int,
    "parent": Count,
    "kind": EntryKind,
    **fields("title added_at", str),
    **fields("url report image author", Text),
}
LISTED_ENTRY = {**ENTRY, "size": int, "path": list[str]}
