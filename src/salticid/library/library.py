"""The library's public operations. Each call is one transaction, and nothing stays open."""

import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from salticid.errors import FetchError, UsageError
from salticid.library import entries
from salticid.library.entries import COLLECTION, POINTER, REPORT, Fields, Image, LibraryEntry
from salticid.library.trash import Removal, Trash
from salticid.library.tree import Tree, Where, transaction
from salticid.spelling import Opt
from salticid.store import disk, folder
from salticid.store.archive import Unreadable
from salticid.store.reader import reading
from salticid.web import urls

if TYPE_CHECKING:
    from salticid.library.search import Found


class Library:
    """An entry is named by its id, or by a path of titles such as `Spiders/Eyes`. None is the top."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def add(
        self,
        url: str | None = None,
        *,
        into: Where = None,
        title: str | None = None,
        report: str | None = None,
        image: Image | None = None,
        author: str | None = None,
        kind: str | None = None,
    ) -> LibraryEntry:
        """Unless `kind` says which: a pointer if there is a URL; else a report if there is one; else a collection.

        The collections of `into` are made if need be. A pointer or a collection that is already there gains the
        fields that it lacks. If it would lose one, `Conflict` is raised.
        """
        fields = {name: value for name, value in entries.checked(url, title, report, image, author).items() if value}
        kind = kind or (POINTER if url is not None else REPORT if report is not None else COLLECTION)
        if kind not in ((COLLECTION, REPORT) if url is None else (POINTER,)):
            raise UsageError("An entry is a pointer, which has a URL, or a report or a collection, which have none.")
        if kind == REPORT and not (fields.get("report") and fields.get("title")):
            raise UsageError("A report needs a title and some text.")
        default_title = self._title_of(fields["url"]) if "url" in fields and not title else None
        with self._tree(writing=True) as tree:
            parent = _ensure_collection(tree, into)
            if kind == COLLECTION and title is None:
                if parent is None:
                    raise UsageError("Say what to add: a URL, a report, or the title of a collection.")
                return self._complete(tree, _entry(tree, parent), fields)
            if same := _same(tree, parent, kind, fields.get("url"), fields.get("title")):
                return self._complete(tree, same, fields)
            return tree.insert(parent, {"kind": kind, "title": default_title, **fields})

    def edit(
        self,
        entry: Where,
        *,
        url: str | None = None,
        title: str | None = None,
        report: str | None = None,
        image: Image | None = None,
        author: str | None = None,
        into: Where = None,
        was: LibraryEntry | Mapping[str, object] | None = None,
    ) -> LibraryEntry:
        """What is not given stays. An empty report, image or author removes it. `into` moves it too; the top is `/`.

        `was` is the entry as you read it, or some fields of it. Replacing one that has changed raises `Conflict`.
        """
        fields = entries.checked(url, title, report, image, author)
        seen = was._asdict() if isinstance(was, LibraryEntry) else was or {}
        with self._tree(writing=True) as tree:
            found = _entry(tree, entry)
            if url is not None and found.kind != POINTER:
                raise UsageError(f"{found.title!r} is a {found.kind}, and only a pointer has a URL.")
            if found.kind == REPORT and not fields.get("report", found.report):
                raise UsageError("A report needs some text. To be rid of it, remove it.")
            entries.refuse_loss(found, fields, seen, "was changed meanwhile")
            parent = found.parent if into is None else _destination(tree, found, into)
            if parent == found.parent:
                return tree.change(found.id, fields)
            return tree.move(found.id, parent, None, fields)

    def move(self, entry: Where, into: Where, position: int | None = None) -> LibraryEntry:
        """To the end of a collection, or to a position there, from 1."""
        if position is not None and position < 1:
            raise UsageError("Positions count from 1.")
        with self._tree(writing=True) as tree:
            found = _entry(tree, entry)
            return tree.move(found.id, _destination(tree, found, into), position, {})

    def remove(self, entry: Where, *, recursive: bool = False) -> int:
        """Put an entry in the trash. Returns the number of entries that went."""
        with self._tree(writing=True) as tree:
            found = _entry(tree, entry)
            if tree.size(found.id) and not recursive:
                raise UsageError(
                    f"{found.title!r} is not empty. To remove all that is in it too, add {Opt('recursive', True)}."
                )
            return Trash(tree).put(found)

    def restore(self, id: int | None = None) -> LibraryEntry:
        """Put a removed entry back in its place, with all that was in it. By default, the last one."""
        with self._tree(writing=True) as tree:
            return Trash(tree).restore(id)

    def trash(self) -> list[Removal]:
        """What can be restored, the latest first."""
        with self._tree() as tree:
            return Trash(tree).removals()

    def empty_trash(self) -> int:
        """Returns the number of entries that are gone for good."""
        with self._tree(writing=True) as tree:
            return Trash(tree).empty()

    def path(self, entry: Where) -> list[LibraryEntry]:
        """From the top down to an entry, which is the last."""
        with self._tree() as tree:
            found = tree.find(entry)
            return tree.ancestry(found.id if found else None)

    def entries(self, collection: Where = None, *, limit: int | None = None, offset: int = 0) -> list[LibraryEntry]:
        """What is directly in a collection."""
        with self._tree() as tree:
            return tree.children(_collection(tree, collection), limit, offset)

    def size(self, collection: Where = None) -> int:
        with self._tree() as tree:
            return tree.size(_collection(tree, collection))

    def walk(self, collection: Where = None) -> list[tuple[int, LibraryEntry]]:
        """Everything below a collection, in reading order, each with its depth there."""
        with self._tree() as tree:
            return list(tree.walk(_collection(tree, collection)))

    def search(self, query: str, collection: Where = None) -> list["Found"]:
        """In titles, reports, authors and URLs, with the operators of a search of the crawl. Best first."""
        from salticid.library.search import search

        return search(self.walk(collection), [above.title for above in self.path(collection)], query)

    def html(self, collection: Where = None) -> str:
        """One page that needs no other file."""
        from salticid.library import page

        top = self.path(collection)[-1:] or [LibraryEntry(0, None, COLLECTION, f"Library of {self._root.name}")]
        return page.html(top[0], self.walk(collection))

    def export(self, path: str | os.PathLike[str], collection: Where = None) -> None:
        target = Path(path).expanduser()
        if folder.is_reserved(self._root, target) or target.is_dir():
            raise UsageError(
                f"{target} is a folder, or belongs to the crawl itself. Give {Opt('path')} the name of a file."
            )
        text = self.html(collection)
        with disk.plain_errors(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            disk.write_text(target, text)

    def propose(self, by: str = "paths", *, save: bool = False, into: Where = None) -> list[tuple[int, LibraryEntry]]:
        """A tree of the crawl's pages, as `walk` gives one. Saving it adds only what is not there yet."""
        from salticid.library import proposals

        with reading(self._root) as reader:
            proposed = proposals.propose(reader, by)
        if not save:
            return proposed
        with self._tree(writing=True) as tree:
            top = _ensure_collection(tree, into)
            return list(_saved(tree, top, proposed))

    def _tree(self, writing: bool = False) -> AbstractContextManager[Tree]:
        return transaction(self._root / folder.LIBRARY, writing)

    def _complete(self, tree: Tree, saved: LibraryEntry, fields: Fields) -> LibraryEntry:
        """Add fields to an entry. Only a title that nobody typed, or the case of a collection's, may give way."""
        own_title = self._title_of(saved.url) if saved.url and "title" in fields else saved.title
        entries.refuse_loss(saved, fields, dict.fromkeys(fields) | {"title": own_title}, "is already there")
        return tree.change(saved.id, fields)

    def _title_of(self, url: str) -> str:
        from salticid.derived.derive import page_of

        title = ""
        with reading(self._root) as reader, suppress(FetchError, Unreadable):
            if version := reader.current_version(url) or reader.current_version(urls.without_route(url)):
                title = page_of(version, reader.manifest.settings).title
        return entries.crawled_title(title) or entries.crawled_title(url)


def _same(tree: Tree, parent: int | None, kind: str, url: str | None, title: str | None) -> LibraryEntry | None:
    """The pointer with this URL, or the collection with this title. Reports may repeat."""
    if kind == COLLECTION:
        return tree.collection_named(parent, title or "")
    return tree.pointer_to(parent, url) if url else None


def _saved(tree: Tree, top: int | None, proposed: list[tuple[int, LibraryEntry]]) -> Iterator[tuple[int, LibraryEntry]]:
    parents = [top]
    for depth, entry in proposed:
        saved = _same(tree, parents[depth], entry.kind, entry.url, entry.title)
        saved = saved or tree.insert(parents[depth], {"kind": entry.kind, "url": entry.url, "title": entry.title})
        parents[depth + 1 :] = [saved.id]
        yield depth, saved


def _entry(tree: Tree, where: Where) -> LibraryEntry:
    if found := tree.find(where):
        return found
    raise UsageError("Name an entry, by its id or its path.")


def _collection(tree: Tree, where: Where, make: bool = False) -> int | None:
    found = tree.find(where, make)
    if found and found.kind != COLLECTION:
        raise UsageError(f"{found.title!r} is a {found.kind}, not a collection.")
    return found.id if found else None


def _destination(tree: Tree, entry: LibraryEntry, into: Where) -> int | None:
    parent = _ensure_collection(tree, into)
    if entry.id in (above.id for above in tree.ancestry(parent)):
        raise UsageError(f"{entry.title!r} cannot be moved into itself.")
    return parent


def _ensure_collection(tree: Tree, into: Where) -> int | None:
    """The id of a collection, which is created if it is missing."""
    return _collection(tree, entries.line(into, "path") if isinstance(into, str) else into, make=True)
