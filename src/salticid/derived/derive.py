"""From stored responses to the fields of `pages`. These functions run in other processes."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import orjson
from isal import isal_zlib
from selectolax.lexbor import LexborNode

from salticid.derived.caches import digest
from salticid.errors import Error
from salticid.extract.document import Document, Kind
from salticid.extract.template import SiteTemplate
from salticid.model.page import Page
from salticid.model.settings import Settings, split_selection
from salticid.model.visit import Visit
from salticid.store.reader import Version

VERSION = 5  # A cache key: raise it whenever the fields change.

_METADATA = ("title", "language", "headline", "author", "date", "description", "canonical", "json_ld", "opengraph")
_ATTRIBUTE = re.compile(r"::attr\(([^)]+)\)$")
_IMAGE = re.compile(rb"<img", re.IGNORECASE)
_IMAGE_NAME = re.compile(r"!\[[^\[\]]*+\]\((?:[^\s()/]*+/)*+([^\s()]*+)")
_LONGEST_LABEL = 300


class Derived(NamedTuple):
    shard: int
    fetch: int
    packed: bytes  # The fields, as compressed JSON.
    content: int  # A digest that is equal for duplicates.

    def fields(self) -> dict[str, Any]:
        return orjson.loads(isal_zlib.decompress(self.packed))  # type: ignore[no-any-return]


def page_of(version: Version, settings: Settings) -> Page:
    return Page(Visit(version.url), version.place.read(version.fetched_at), settings)


def learn(sample: Sequence[Version], settings: Settings) -> tuple[SiteTemplate, list[Derived]]:
    """Learn a host's template from a sample of its pages. Also returns the fields of those pages."""
    extracted = [_extract(version, settings) for version in sample]
    template = SiteTemplate.learn([document for document, _ in extracted])
    return template, [_finish(version, template, *found) for version, found in zip(sample, extracted, strict=True)]


def derive(versions: Sequence[Version], template: SiteTemplate, settings: Settings) -> list[Derived]:
    return [_finish(version, template, *_extract(version, settings)) for version in versions]


def lost(version: Version, settings: Settings) -> Derived:
    """For a page whose record cannot be read."""
    fields = _blank(version, settings) | {"error": f"its record in {version.place.file.name} is damaged or missing"}
    return _finish(version, SiteTemplate.learn([]), Document(), fields)


def _blank(version: Version, settings: Settings) -> dict[str, Any]:
    selected = dict.fromkeys(name for name, _ in map(split_selection, settings.select))
    return {"content_type": version.content_type, "error": None, "_images": {}} | selected


def _extract(version: Version, settings: Settings) -> tuple[Document, dict[str, Any]]:
    selections, fields = dict(map(split_selection, settings.select)), _blank(version, settings)
    try:
        page = page_of(version, settings)
        fields["content_type"] = page.content_type
        fields |= {name: select(page, css) for name, css in selections.items()}
        fields["_images"] = _images(page) if _IMAGE.search(page.markup or b"") else {}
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
    for node in page.tree.css("img")[: page.settings.max_links]:
        own = node.attributes
        reference = own.get("data-src") or own.get("src")
        if reference and (url := page.outline.resolve(reference)) and not found.get(url):
            labels = dict.fromkeys(filter(None, (own.get("alt"), own.get("title"), _caption(node))))
            label = " ".join(labels) or ("" if "alt" in own else page.title)
            found[url] = " ".join(label.split())[:_LONGEST_LABEL]
    return found


def _caption(image: LexborNode) -> str | None:
    figure = image.parent
    while figure and figure.tag in ("a", "picture", "span"):
        figure = figure.parent
    ends = (figure.last_child, figure.child) if figure and figure.tag == "figure" else ()
    near = (node for end in ends if end for node in (end, end.prev, end.next) if node)
    return next((node.text() for node in near if node.tag == "figcaption"), None)


def _finish(version: Version, template: SiteTemplate, document: Document, fields: dict[str, Any]) -> Derived:
    document = template.strip(document)
    selected = [value for name, value in fields.items() if name not in ("content_type", "error", "_images")]
    fields |= {name: getattr(document, name) for name in _METADATA}
    fields |= {"text": document.text, "markdown": document.markdown}
    fields["_headings"] = "\n".join(block.text for block in document.blocks if block.kind in (Kind.HEADING, Kind.TERM))
    try:
        packed = orjson.dumps(fields)
    except TypeError:  # JSON-LD with a number or a depth that few readers of JSON would take either.
        packed = orjson.dumps(fields | {"json_ld": []})
    images = _IMAGE_NAME.findall(fields["markdown"])  # Copies in other folders have their own copies of these.
    content = digest(
        document.title, " ".join(fields["text"].split()) or (fields["error"], version.digest), images, selected
    )
    return Derived(version.shard, version.fetch, isal_zlib.compress(packed), content)
