"""`/openapi.json`, made from the endpoints."""

import inspect
from collections.abc import Iterable
from typing import Any

from salticid.serve.api import shapes, types
from salticid.serve.api.endpoint import LARGEST_PAGE, REQUIRED, Endpoint, Json, Parameter
from salticid.version import __version__

_TIME = "A time such as 2026-03, 2026-03-14T09:30Z or 30d."

# A name means the same wherever it is used.
MEANINGS = {
    "limit": f"How many items to give, up to {LARGEST_PAGE}.",
    "offset": "How many items to pass over.",
    "reverse": "Newest first.",
    "as_of": f"The site as it was then. {_TIME} A month or a day means its end.",
    "since": f"The start of a range. {_TIME}",
    "until": f"The end of a range. {_TIME}",
    "url": "A page's address.",
    "seeds": "Addresses to start from. With none, the crawl is resumed.",
    "prefix": "The start of an address.",
    "source": "The page that has the links.",
    "target": "The address to which the links lead.",
    "reason": "As /api/reasons names it.",
    "state": "What became of the URLs.",
    "options": "Options of the crawl, named as in Python. Those that name a file, a program or a cluster are refused.",
    "all": "Every page, due or not.",
    "budget": "The most requests to make.",
    "query": 'Words, with "a phrase", OR, -word, prefix*, title:, anchor:, url: and site:.',
    "kind": "Only items of this kind.",
    "posted": "Only posts, by when they were written.",
    "noindex": "Also the pages that ask search engines to leave them out.",
    "by": "What to group by.",
    "rules": "The text of linguistic rules, one to a line.",
    "table": "The table to read.",
    "format": "The format to write. A folder comes as a ZIP file.",
    "min_score": "Only the pages that are at least this relevant, from 0 to 1.",
    "thread_url": "A thread, as /api/threads names it.",
    "app": "An application, as /api/apps names it.",
    "id": "The id of the entry or the state.",
    "collection": "A collection's id. By default, the top of the library.",
    "into": "A collection's id, or its path of titles, which is made if need be. The top is /.",
    "position": "The place in the collection, from 1.",
    "recursive": "Also all that is in the collection.",
    "title": "The entry's title.",
    "report": "The text of a report, or a note on another entry.",
    "image": "A web address, or a data: URL in base64.",
    "author": "Who adds the entry.",
}


def document(endpoints: Iterable[Endpoint]) -> Json:
    paths: dict[str, Json] = {}
    for endpoint in endpoints:
        paths.setdefault(endpoint.path, {})[endpoint.method.lower()] = _operation(endpoint)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Salticid", "version": __version__, "description": "One crawl folder. Fields may be added."},
        "paths": paths,
        "components": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        "security": [{"token": []}],
    }


def _operation(endpoint: Endpoint) -> Json:
    summary, _, details = (inspect.getdoc(endpoint.function) or "").partition("\n\n")
    gives = {endpoint.gives: {}} if isinstance(endpoint.gives, str) else _json(types.schema(endpoint.gives))
    failure = {"description": "What is wrong, in words.", "content": _json(types.schema(shapes.ERROR))}
    operation: Json = {
        "operationId": endpoint.function.__name__,
        "tags": [endpoint.function.__module__.rpartition(".")[2]],
        "summary": summary,
        "description": details or summary,
        "parameters": [],
        "responses": {"200": {"description": summary, "content": gives}, "default": failure},
    }
    body: Json = {"type": "object", "properties": {}, "required": [], "additionalProperties": False}
    for parameter in endpoint.parameters:
        name, is_required = parameter.name, parameter.default is REQUIRED
        place = "path" if f"{{{name}}}" in endpoint.path else "body" if endpoint.has_body else "query"
        if place == "body":
            body["properties"][name] = _schema(parameter) | {"description": MEANINGS[name]}
            body["required"] += [name] * is_required
        else:
            described = {"name": name, "in": place, "required": is_required, "description": MEANINGS[name]}
            operation["parameters"].append(described | {"schema": _schema(parameter)})
    if body["properties"]:
        operation["requestBody"] = {"required": bool(body["required"]), "content": _json(body)}
    return operation


def _schema(parameter: Parameter) -> Json:
    """One that may be None is simply not required."""
    schema = types.schema(parameter.type)
    choices = [choice for choice in schema.get("anyOf", [schema]) if choice != {"type": "null"}]
    default = {} if parameter.default in (REQUIRED, None, ()) else {"default": parameter.default}
    return (choices[0] if len(choices) == 1 else {"anyOf": choices}) | default


def _json(schema: Json) -> dict[str, Any]:
    return {"application/json": {"schema": schema}}
