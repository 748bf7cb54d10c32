"""The user's own collections."""

import base64
from typing import Any, Literal

from salticid.errors import UsageError
from salticid.library import Library, LibraryEntry
from salticid.library.entries import COLLECTION
from salticid.serve.api import shapes
from salticid.serve.api.endpoint import Count, Json, NotFound, Window, endpoint, listing
from salticid.serve.context import Context


@endpoint("GET /api/library", shapes.list_of(shapes.LISTED_ENTRY, path=[shapes.ENTRY]))
def entries(context: Context, window: Window, *, collection: Count | None = None, query: str | None = None) -> Json:
    """What is directly in a collection; or, with a query, what matches anywhere below it.

    `path` leads from the top down to the collection, and `size` counts what is directly in an entry. The `path`
    of an entry has the titles of the collections that it is in.
    """
    library = context.site.library
    path = [above._asdict() for above in _path(library, collection)]
    if query:
        found = window.of([(hit.entry, hit.path) for hit in library.search(query, collection)])
    else:
        titles, own = [above["title"] for above in path], library.entries(collection, **window._asdict())
        found = listing(((one, titles) for one in own), library.size(collection))
    items = [
        one._asdict() | {"path": titles, "size": library.size(one.id) if one.kind == COLLECTION else 0}
        for one, titles in found["items"]
    ]
    return listing(items, found["total"], path=path)


@endpoint("POST /api/library", shapes.ENTRY)
def add_entry(
    context: Context,
    *,
    url: str | None = None,
    into: Count | str | None = None,
    title: str | None = None,
    report: str | None = None,
    image: str | None = None,
    author: str | None = None,
    kind: shapes.EntryKind | None = None,
) -> Json:
    """Add a pointer if there is a URL; else a report if there is one; else a collection. `kind` may say which.

    One that is already there gains the fields that it lacks. If it would lose one, the answer is 409.
    """
    add = context.site.library.add
    return add(url, into=into, title=title, report=report, image=_image(image), author=author, kind=kind)._asdict()


@endpoint("POST /api/library/propose", {"entries": int})
def propose(context: Context, *, by: Literal["paths", "concepts"] = "paths", into: Count | str | None = None) -> Json:
    """Add a tree of the crawl's pages. What is already there stays as it is."""
    return {"entries": len(context.site.library.propose(by, save=True, into=into))}


@endpoint("GET /api/library/{id}", shapes.ENTRY)
def entry(context: Context, *, id: Count) -> Json:
    """One entry."""
    return _path(context.site.library, id)[-1]._asdict()


@endpoint("PATCH /api/library/{id}", shapes.ENTRY)
def edit_entry(
    context: Context,
    *,
    id: Count,
    url: str | None = None,
    title: str | None = None,
    report: str | None = None,
    image: str | None = None,
    author: str | None = None,
    into: Count | str | None = None,
    was: dict[str, Any] | None = None,
) -> Json:
    """Change the fields that are given, and perhaps move it: all or nothing. An empty field is removed."""
    library = context.site.library
    _path(library, id)
    edited = library.edit(
        id, url=url, title=title, report=report, image=_image(image), author=author, into=into, was=was
    )
    return edited._asdict()


@endpoint("POST /api/library/{id}/move", shapes.ENTRY)
def move_entry(context: Context, *, id: Count, into: Count | str, position: Count | None = None) -> Json:
    """Move an entry to the end of a collection, or to a position there."""
    library = context.site.library
    _path(library, id)
    return library.move(id, into, position)._asdict()


@endpoint("DELETE /api/library/{id}", {"removed": int})
def remove_entry(context: Context, *, id: Count, recursive: bool = False) -> Json:
    """Put an entry in the trash."""
    library = context.site.library
    _path(library, id)
    return {"removed": library.remove(id, recursive=recursive)}


@endpoint("GET /api/trash", shapes.list_of({**shapes.LISTED_ENTRY, "removed_at": str}))
def trash(context: Context, window: Window) -> Json:
    """What was removed from the library, the latest first. `size` counts all that went, the entry included."""
    removals = context.site.library.trash()
    return window.of(
        [one._asdict() | {"path": path, "size": size, "removed_at": at} for one, path, size, at in removals]
    )


@endpoint("POST /api/library/{id}/restore", shapes.ENTRY)
def restore_entry(context: Context, *, id: Count) -> Json:
    """Put an entry of the trash back in its place, with all that was in it."""
    return context.site.library.restore(id)._asdict()


@endpoint("DELETE /api/trash", {"deleted": int})
def empty_trash(context: Context) -> Json:
    """Delete what was removed from the library for good."""
    return {"deleted": context.site.library.empty_trash()}


def _path(library: Library, id: int | None) -> list[LibraryEntry]:
    try:
        return library.path(id)
    except UsageError as error:
        raise NotFound(str(error)) from None


def _image(given: str | None) -> str | bytes | None:
    if not (given and given.startswith("data:")):
        return given
    try:
        return base64.b64decode(given.partition(";base64,")[2], validate=True)
    except ValueError:
        raise UsageError("image: a data: URL must be in base64.") from None
