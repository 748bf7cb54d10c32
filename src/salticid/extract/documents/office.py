"""DOCX, XLSX, PPTX, ODT, ODS and ODP, which the anydoc library reads.

It is given a new zip of only the XML parts: checked against our limits, and rewritten where it would misread them.
"""

import io
import zipfile
from collections.abc import Iterator
from html import escape
from typing import cast

import anydoc
from lxml import etree

from salticid.extract.documents import office_html, office_limits, office_repairs
from salticid.extract.documents.converted import Converted, Unreadable
from salticid.extract.documents.package import Element, Package, first_text, part_at

_MANIFEST = "META-INF/manifest.xml"
_UNUSED = ("customXml/", "xl/calcChain", "xl/pivotCache/", "xl/externalLinks/", "Configurations2/")  # Some are huge.


def convert(data: bytes, extension: str) -> Converted:
    package = Package(data)
    parts = _parts(package)
    package.problems += _absences(parts)
    sheets = office_repairs.repair(parts, extension)
    package.problems += office_limits.limit(parts, extension, package.max_size)
    try:
        document = anydoc.to_document(_zipped(parts), cast(anydoc.Format, extension))
    except anydoc.ResourceLimitError as error:
        raise Unreadable(f"the file is too large to read: {error}") from None
    except anydoc.ConvertError as error:
        raise Unreadable("; ".join(package.problems) or f"the file is damaged or incomplete: {error}") from None

    html = office_html.write(document, is_workbook=bool(sheets))
    if not office_html.has_text(html) and any("media/" in name or "Pictures/" in name for name in package.sizes):
        package.problems.append("the file has only images, and there is no OCR")
    if html and len(sheets) == 1:  # anydoc names sheets only where there are several.
        html = f"<h2>{escape(sheets[0])}</h2>{html}"
    meta = parts.get("docProps/core.xml", parts.get("meta.xml"))
    return Converted(
        html,
        package.problems,
        title=first_text(meta, "title"),
        author=first_text(meta, "initial-creator", "creator"),
        date=first_text(meta, "created", "creation-date", "date"),
        description=first_text(meta, "description", "subject"),
        language=first_text(meta, "language"),
    )


def _parts(package: Package) -> dict[str, Element]:
    manifest = package.xml(_MANIFEST) if _MANIFEST in package.sizes else None
    if manifest is not None and manifest.find(".//{*}encryption-data") is not None:
        raise Unreadable("the file is encrypted")
    names = [name for name in package.sizes if name.endswith((".xml", ".rels")) and not name.startswith(_UNUSED)]
    package.check_size(names)
    names.sort(key=package.sizes.__getitem__)  # So that a huge part is cut, and not the styles that it needs.
    return {name: root for name in names if (root := package.xml(name)) is not None}


def _absences(parts: dict[str, Element]) -> Iterator[str]:
    """What the file should hold and does not, which anydoc passes over in silence."""
    for name, root in parts.items():
        targets = office_repairs.targets_of(parts, name)
        for entry in *root.iterfind("{*}sheets/{*}sheet"), *root.iterfind("{*}sldIdLst/{*}sldId"):
            found = (part_at(name, targets[value]) for value in entry.values() if value in targets)
            if not any(part in parts for part in found) and entry.get("state", "visible") == "visible":
                yield "the file is damaged: a sheet or a slide is missing"
        cells = root.iterfind("{*}sheetData/{*}row/{*}c[{*}f]")
        if any(cell.get("t") != "str" and not cell.findtext("{*}v") for cell in cells):
            yield "some formulas were saved without their results, so their cells are empty"


def _zipped(parts: dict[str, Element]) -> bytes:
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, root in parts.items():
            archive.writestr(name, etree.tostring(root, encoding="utf-8"))
    return output.getvalue()
