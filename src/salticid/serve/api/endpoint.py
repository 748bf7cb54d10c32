"""Declaring an endpoint. Its function's signature becomes a pydantic model, which checks each request."""

import difflib
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from salticid.errors import Error, UsageError

PAGE_SIZE, LARGEST_PAGE = 50, 1000

Json = dict[str, Any]
Count = Annotated[int, Field(ge=0, le=2**53)]

_PAGING = {"limit": (Annotated[int, Field(ge=1, le=LARGEST_PAGE)], PAGE_SIZE), "offset": (Count, 0)}
_TYPE_NAMES = {"string": "text", "number": "a number", "boolean": "true or false", "object": "an object"}
_TIME = "A time such as 2026-03, 14 Mar 2026, 2026-03-14T09:30Z or 30d."

# A name means the same wherever it is used.
_DESCRIPTIONS = {
    "limit": f"How many items to give, up to {LARGEST_PAGE}.",
    "offset": "How many items to pass over.",
    "reverse": "Newest first.",
    "as_of": f"The site as it was then. {_TIME} A month or a day means its end.",
    "since": f"The start of a range. {_TIME}",
    "until": f"The end of a range. {_TIME}",
    "url": "A page's address.",
    "thumbnail": "The small JPEG, in place of the PNG.",
    "seeds": "Addresses to start from. With none, the crawl is resumed.",
    "instead_of": "Seeds to remove first, as when one is corrected.",
    "prefix": "The start of an address.",
    "source": "The page that has the links.",
    "target": "The address to which the links lead.",
    "reason": "As /api/reasons names it.",
    "state": "What became of the URLs.",
    "options": "Options of the crawl, named as in Python. Those that name a file, a program or a cluster are refused.",
    "all": "Every page: to refresh, due or not; to export as Markdown, duplicates too.",
    "budget": "The most requests to make.",
    "query": 'Words, with "a phrase", OR, -word, prefix*, title:, anchor:, url: and site:.',
    "kind": "Only items of this kind.",
    "posted": "Only posts, by when they were written.",
    "noindex": "Also the pages that ask search engines to leave them out.",
    "partial": "Also the best of the matches that lack some of the words.",
    "model": "Whether to rank by meaning too. By default, only if the server was started with --model.",
    "by": "What to group by.",
    "rules": "The text of linguistic rules, one to a line.",
    "table": "The table to read.",
    "format": "The format to write. A folder comes as a ZIP file.",
    "bom": "Start a CSV file with a byte order mark, without which Excel misreads UTF-8.",
    "nonempty": "Answer 404, with the cause, if the table has no rows.",
    "chunk_size": "The most characters in a chunk.",
    "min_score": "Only the pages that are at least this relevant, from 0 to 1.",
    "use": "Leave out the pages whose site refuses this use.",
    "thread_url": "A thread, as /api/threads names it.",
    "permalink": "The post's own address.",
    "text": "A passage of the post.",
    "app": "An application, as /api/apps names it.",
    "id": "The id of the entry or the state.",
    "collection": "A collection's id. By default, the top of the library.",
    "into": "A collection's id, or its path of titles, which is made if need be. The top is /.",
    "position": "The place in the collection, from 1.",
    "recursive": "Also all that is in the collection.",
    "title": "The entry's title.",
    "report": "The text of a report, or a note on another entry.",
    "image": "A web address, or a data: URL in base64.",
    "was": "Fields of the entry as you read them. Replacing one that has changed since is refused with 409.",
    "author": "Who adds the entry.",
}


class NotFound(Error):
    pass


class Window(NamedTuple):
    """The part of a list that is asked for. An endpoint that takes one has `limit` and `offset`."""

    limit: int
    offset: int

    def of(self, rows: Sequence[Any]) -> Json:
        return listing(rows[self.offset : self.offset + self.limit], len(rows))


def listing(items: Iterable[Any], total: int, **more: Any) -> Json:
    return {"items": list(items), "total": total, **more}


@dataclass(frozen=True)
class Endpoint:
    method: str
    path: str
    function: Callable[..., Any]
    gives: Mapping[str, Any] | str  # The type of each field, or a media type if it is not one JSON object.

    @property
    def has_body(self) -> bool:
        return self.method in ("POST", "PATCH")

    @cached_property
    def is_paged(self) -> bool:
        return "window" in inspect.signature(self.function).parameters

    def place_of(self, name: str) -> str:
        return "path" if f"{{{name}}}" in self.path else "body" if self.has_body else "query"

    @cached_property
    def model(self) -> type[BaseModel]:
        """A body is JSON, so its values must have the right type already. Those in the URL are converted from text."""
        own = inspect.signature(self.function).parameters.values()
        declared = {one.name: (one.annotation, one.default) for one in own if one.kind is one.KEYWORD_ONLY}
        fields: dict[str, Any] = {}
        for name, (kind, default) in (declared | (_PAGING if self.is_paged else {})).items():
            strict = False if self.place_of(name) == "path" else None
            default = ... if default is inspect.Parameter.empty else default
            fields[name] = kind, Field(default, description=_DESCRIPTIONS[name], strict=strict)
        config = ConfigDict(extra="forbid", strict=self.has_body)
        return create_model(self.function.__name__, __config__=config, **fields)

    @cached_property
    def parameters(self) -> dict[str, Json]:
        """The JSON Schema of each. One that may be None is simply not required."""
        found = {}
        for name, schema in self.model.model_json_schema()["properties"].items():
            choices = [choice for choice in schema.pop("anyOf", [{}]) if choice != {"type": "null"}]
            schema |= choices[0] if len(choices) == 1 else {"anyOf": choices}
            found[name] = {key: value for key, value in schema.items() if key != "title" and value not in (None, [])}
        return found

    def arguments(self, texts: Iterable[tuple[str, str]], body: Mapping[str, Any]) -> Json:
        """The function's arguments, from the URL's parameters and the body. Raises `UsageError`."""
        typed: dict[str, list[str]] = {}
        for name, text in texts:  # A form sends an empty text for a field that was left alone.
            typed.setdefault(name, []).extend([text.encode(errors="replace").decode()] if text else [])
        if unknown := [name for name in (*typed, *body) if name not in self.parameters]:
            close = difflib.get_close_matches(unknown[0], self.parameters, 1)
            hint = f"Did you mean {close[0]}?" if close else f"It takes {', '.join(self.parameters) or 'none'}."
            raise UsageError(f"{self.path} has no parameter {unknown[0]}. {hint}")
        given = {name: value for name, value in body.items() if value is not None}
        for name, values in typed.items():
            is_list = self.parameters[name].get("type") == "array"
            if values and self.place_of(name) == "body":
                raise UsageError(f"{self.path} takes {name} in a JSON body, not in the URL.")
            if len(values) > 1 and not is_list:
                raise UsageError(f"{name}: expected one value.")
            given |= {name: values if is_list else values[0]} if values else {}
        try:
            found = dict(self.model.model_validate(given))
        except ValidationError as error:
            if (name := str(error.errors()[0]["loc"][0])) not in given:
                raise UsageError(f"{self.path} needs the parameter {name}.") from None
            raise UsageError(f"{name}: expected {_in_words(self.parameters[name])}.") from None
        if self.is_paged:
            found["window"] = Window(found.pop("limit"), found.pop("offset"))
        return found


def endpoint(route: str, gives: Mapping[str, Any] | str) -> Callable[[Callable[..., Any]], Endpoint]:
    """The function takes a `Context`, perhaps a `window`, and then the parameters, by keyword only."""
    method, path = route.split()
    return lambda function: Endpoint(method, path, function, gives)


def _in_words(schema: Json) -> str:
    """What a schema allows. Pydantic's own messages name Python's types, and only one member of a union."""
    if "anyOf" in schema:
        return ", or ".join(map(_in_words, schema["anyOf"]))
    if "enum" in schema:
        return f"one of {', '.join(schema['enum'])}"
    if schema["type"] == "array":
        return f"a list, each {_in_words(schema['items'])}"
    if schema["type"] == "integer":
        least, most = schema["minimum"], schema["maximum"]
        return f"a whole number from {least} to {most}" if least else "a whole number, 0 or more"
    return _TYPE_NAMES[schema["type"]]
