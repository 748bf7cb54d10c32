"""`/openapi.json`, made from the endpoints."""

import inspect
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from salticid.serve.api import shapes
from salticid.serve.api.endpoint import Endpoint, Json
from salticid.version import __version__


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
    gives = {endpoint.gives: {}} if isinstance(endpoint.gives, str) else _json(_schema(endpoint.gives))
    failure = {"description": "What is wrong, in words.", "content": _json(_schema(shapes.ERROR))}
    operation: Json = {
        "operationId": endpoint.function.__name__,
        "tags": [endpoint.function.__module__.rpartition(".")[2]],
        "summary": summary,
        "description": details or summary,
        "parameters": [],
        "responses": {"200": {"description": summary, "content": gives}, "default": failure},
    }
    body: Json = {"type": "object", "properties": {}, "required": [], "additionalProperties": False}
    for name, schema in endpoint.parameters.items():
        place, is_required = endpoint.place_of(name), endpoint.model.model_fields[name].is_required()
        if place == "body":
            body["properties"][name] = schema
            body["required"] += [name] * is_required
        else:
            described = {"name": name, "in": place, "required": is_required, "description": schema["description"]}
            operation["parameters"].append(described | {"schema": schema})
    if body["properties"]:
        operation["requestBody"] = {"required": bool(body["required"]), "content": _json(body)}
    return operation


def _schema(shape: Any) -> Json:
    """Objects are written out in place, so that each operation can be read without following references."""
    if isinstance(shape, Mapping):
        properties = {name: _schema(field) for name, field in shape.items()}
        return {"type": "object", "properties": properties, "required": [*shape]}
    return {"type": "array", "items": _schema(shape[0])} if isinstance(shape, list) else _of_type(shape)


@cache
def _of_type(kind: Any) -> Json:
    return TypeAdapter(kind).json_schema()


def _json(schema: Json) -> Json:
    return {"application/json": {"schema": schema}}
