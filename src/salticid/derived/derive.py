"""From stored responses to the fields of `pages`. These functions run in other processes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from hashlib import sha1
from itertools import islice
from typing import Any, NamedTuple

import orjson
from isal import isal_zlib

from salticid.derived.caches import digest
from salticid.errors import Error
from salticid.extract import sections
from salticid.extract.document import Block, Document, Frame, with_comments
from salticid.extract.sections import Section
from salticid.model.page import Page
from salticid.model.settings import Settings, split_selection
from salticid.model.visit import Visit
from salticid.store.archive import Unreadable
from salticid.store.reader import Version
from salticid.web import urls, usage

VERSION = 10  # A cache key: raise it whenever the fields change.

_METADATA = ("title", "language", "headline", "author", "date", "description", "canonical", "json_ld", "opengraph")
_ATTRIBUTE = re.compile(r"::attr\(([^)]+)\)$")
_IMAGE_NAME = re.compile(r"!\[[^\[\]]*+\]\((?:[^\s()/]*+/)*+([^\s()]*+)")
_LONGEST_LABEL = 300


class Derived(NamedTuple):
    shard: int
    fetch: int
    packed: bytes  # The fields, as compressed JSON.
    content: int  # A digest that is equal for duplicates.
    packed_sections: bytes  # Apart from the fields, since only chunks need them.

    def fields(self) -> dict[str, Any]:
        return orjson.loads(isal_zlib.decompress(self.packed))  # type: ignore[no-any-return]

    def sections(self) -> Iterator[Section]:
        """Their blocks have Markdown, but no text."""
        for headings, fragment, rows in orjson.loads(isal_zlib.decompress(self.packed_sections)):
            blocks = [Block(kind, "", text, tuple(map(Frame._make, frames))) for kind, text, frames in rows]
            yield Section(tuple(headings), fragment, blocks)


def whole(fields: Mapping[str, Any], form: str = "text") -> str:
    """A page's `text` or `markdown`, and then the rest of what it says, such as readers' comments."""
    if form == "markdown":
        return with_comments(fields["markdown"], fields["comments"])
    return "\n\n".join(filter(None, (fields["text"], fields["_other_text"])))


def page_of(version: Version, settings: Settings) -> Page:
    return Page(Visit(version.url), version.place.read(version.fetched_at), settings)


def derive(versions: Sequence[Version], settings: Settings) -> list[Derived]:
    """Without those whose records cannot be read."""
    found = []
    for version in versions:
        with suppress(Unreadable):
            found.append(derived_from(version, settings))
    return found


def derived_from(version: Version, settings: Settings) -> Derived:
    return _finish(version, *_extract(version, settings))


def lost(version: Version, settings: Settings) -> Derived:
    """For a page whose record cannot be read."""
    fields = _blank(version, settings) | {"error": f"its record in {version.place.file.name} is damaged or missing"}
    return _finish(version, Document(), fields)


def _blank(version: Version, settings: Settings) -> dict[str, Any]:
    selected = dict.fromkeys(name for name, _ in map(split_selection, settings.select))
    return {"content_type": version.content_type, "error": None, "_images": {}, "_usage": {}} | selected


def _extract(version: Version, settings: Settings) -> tuple[Document, dict[str, Any]]:
    selections, fields = dict(map(split_selection, settings.select)), _blank(version, settings)
    try:
        page = page_of(version, settings)
        fields["_usage"] = usage.in_headers(page.capture.values)
        fields["content_type"] = page.content_type
        fields |= {name: select(page, css) for name, css in selections.items()}
        fields["_images"] = _images(page)
        return page.document, fields | {"error": page.document.error}
    except Error:
        raise  # The folder is damaged, which no cache may hide.
    except Exception as error:  # One bad page never ends an export.
        return Document(), fields | {"error": str(error) or repr(error)}


def select(page: Page, css: str) -> str | None:
    """The text of each match, a line each. `::attr(name)` at the end takes an attribute instead."""
    nodes = page.tree.css(css.partition("::")[0])
    if attribute := _ATTRIBUTE.search(css):
        values = [node.attributes.get(attribute[1]) or "" for node in nodes]
    else:
        values = [" ".join((node.text() or node.attributes.get("content") or "").split()) for node in nodes]
    return "\n".join(filter(None, values)) or None


def _images(page: Page) -> dict[str, str]:
    """Each image's label by its URL. One with no `alt` at all, not even an empty one, takes the page's title."""
    found: dict[str, str] = {}
    for reference, label in islice(page.document.images.items(), page.settings.max_links):
        if (url := urls.resolve(reference, encoding=page.encoding)) and not found.get(url):
            found[url] = " ".join(((page.document.title or "") if label is None else label).split())[:_LONGEST_LABEL]
    return found


def _finish(version: Version, document: Document, fields: dict[str, Any]) -> Derived:
    selected = [value for name, value in fields.items() if name not in ("content_type", "error", "_images", "_usage")]
    fields |= {name: getattr(document, name) for name in _METADATA}
    fields |= {"text": document.text, "markdown": document.markdown, "_other_text": document.other_text}
    fields.setdefault("comments", document.comments_markdown)  # Unless `--select` has taken the name.
    fields["_headings"] = "\n".join([block.text for block in document.blocks if block.kind in ("heading", "term")])
    fields["_is_manual"] = document.is_manual
    parts = sections.of_document(document)
    fields["_outline"] = list(_outline(parts, has_comments=bool(document.comments)))
    try:
        packed = orjson.dumps(fields)
    except TypeError:  # JSON-LD with a number or a depth that few readers of JSON would take either.
        packed = orjson.dumps(fields | {"json_ld": []})
    images = _IMAGE_NAME.findall(fields["markdown"])  # Copies in other folders have their own copies of these.
    text = whole(fields).encode(errors="replace")
    content = digest(
        document.title, sha1(text).digest() if text else (fields["error"], version.digest), images, selected
    )
    return Derived(version.shard, version.fetch, isal_zlib.compress(packed), content, _packed(parts))


def _outline(parts: list[Section], has_comments: bool) -> Iterator[tuple[int, tuple[str, ...], str | None]]:
    """The offset in the `whole` text at which each section starts or goes on, with its headings and its fragment."""
    body = parts[: len(parts) - has_comments]
    runs = [(part, [one for one in part.blocks if one.is_apart == apart]) for apart in (False, True) for part in body]
    offset = 0
    for part, blocks in runs + [(part, part.blocks) for part in parts[len(body) :]]:
        if length := sum([len(block.text) + 2 for block in blocks if block.text]):
            yield offset, part.headings, part.fragment
            offset += length


def _packed(parts: list[Section]) -> bytes:
    rows = [
        (headings, fragment, [(block.kind, block.markdown, block.frames) for block in blocks])
        for headings, fragment, blocks in parts
    ]
    return isal_zlib.compress(orjson.dumps(rows, default=tuple))
