"""Tells the POST requests that only read, such as a search or a GraphQL query, from those that may write."""

import re
from typing import Any
from urllib.parse import parse_qsl, unquote

import orjson

from salticid.web import urls
from salticid.web.actions import commands
from salticid.web.actions.addresses import query_pairs

_WRITES = frozenset(
    """create add insert save update edit set put send submit upload mark register subscribe login track log reset
    toggle clear""".split()
)
_SEARCHES = frozenset("search msearch query queries find lookup suggest autocomplete".split())
_READS = frozenset("filter get list load loadmore fetch browse more".split())
_PAGING = frozenset("page offset cursor start skip draw after pagenumber pageindex pageno q query search".split())
_CONTENT = frozenset("name title text body content message comment email password value quantity".split())
_NAMING = ("action", "method", "op", "operation", "cmd", "do", "task", "_method", "operationName")
_GRAPHQL = re.compile(r"\s*(?:#.*\s*)*+(?:\{|(?:query|mutation|subscription|fragment)\b[^{]*\{)")
_GRAPHQL_NOISE = re.compile(r'""".*?"""|"(?:[^"\\]|\\.)*+"|#[^\n]*', re.DOTALL)
_GRAPHQL_WRITE = re.compile(r"(?:^|\})[\s,]*(?:mutation|subscription)\b")


def only_reads(url: str, body: bytes) -> bool:
    """For a POST. It is taken to write unless it shows otherwise."""
    query = dict(query_pairs(url))
    return all(_reads(unquote(urls.path(url)), query | call) for call in _calls_in(body))


def has_mutation(url: str) -> bool:
    """Whether the query string holds a GraphQL document that writes."""
    document = dict(query_pairs(url)).get("query", "")
    return bool(_GRAPHQL.match(document)) and _is_mutation(document)


def is_graphql_query(url: str, body: bytes) -> bool:
    documents = [str((dict(query_pairs(url)) | call).get("query")) for call in _calls_in(body)]
    return all(_GRAPHQL.match(document) and not _is_mutation(document) for document in documents)


def _is_mutation(document: str) -> bool:
    return bool(_GRAPHQL_WRITE.search(_GRAPHQL_NOISE.sub("", document)))


def _reads(path: str, call: dict[str, Any]) -> bool:
    document = call.get("query")
    if isinstance(document, str) and _GRAPHQL.match(document):
        return not _is_mutation(document)
    names = [*path.split("/")[-2:], *(call[key] for key in _NAMING if isinstance(call.get(key), str))]
    words = set(commands.words(" ".join(names)))
    is_plain = commands.effects(" ".join(names)) - {commands.Effect.CHANGE}
    if words & _WRITES or is_plain or any(map(commands.is_command, names)):
        return False
    if words & _SEARCHES:
        return True
    # A list is also something to add to, and a comment may say which page it is on.
    keys = {key.casefold().replace("_", "") for key in call}
    return keys.isdisjoint(_CONTENT) and bool(words & _READS or keys & _PAGING)


def _calls_in(body: bytes) -> list[dict[str, Any]]:
    """The named values of a body. A batch has several sets."""
    try:
        value = orjson.loads(body)
    except ValueError:
        text = body.decode(errors="replace")
        return [{"query": text} if _GRAPHQL.match(text) else dict(parse_qsl(text))]
    return [
        call if isinstance(call, dict) else {} for call in (value if isinstance(value, list) and value else [value])
    ]
