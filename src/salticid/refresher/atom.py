"""Changes as an Atom feed (RFC 4287)."""

import time
import uuid
from collections import deque
from collections.abc import Iterable
from typing import IO
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from salticid.export.graphml import legal
from salticid.model import units
from salticid.refresher import changes
from salticid.reports.rows import Row
from salticid.store.reader import Reader

ENTRIES = 200


def write(reader: Reader, rows: Iterable[Row], out: IO[bytes]) -> None:
    """The latest of `rows`, newest first."""
    latest = list(reversed(deque(rows, ENTRIES)))
    origins = reader.manifest.origins or [reader.root.name]
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _add(
        feed,
        id=_urn(*origins),
        title=f"Changes at {origins[0]}",
        updated=latest[0].at if latest else units.iso(time.time()),
    )
    _add(SubElement(feed, "author"), name="Salticid")
    for change in (changes.described(reader, row) for row in latest):
        entry = SubElement(feed, "entry")
        title = f"{change.kind.title()}: {change.title or change.url}"
        _add(entry, id=_urn(change.url, change.at), title=title, updated=change.at, summary=change.diff or title)
        SubElement(entry, "link", href=change.url)
        SubElement(entry, "category", term=change.kind)
    indent(feed)
    ElementTree(feed).write(out, encoding="utf-8", xml_declaration=True)
    out.write(b"\n")


def _add(parent: Element, **texts: str) -> None:
    for name, text in texts.items():
        SubElement(parent, name).text = legal(text)


def _urn(*names: str) -> str:
    return uuid.uuid5(uuid.NAMESPACE_URL, " ".join(names)).urn
