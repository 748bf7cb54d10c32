"""What each page is, and which concepts of the crawl's ontology it is about: as a table, JSON-LD or Turtle."""

from collections.abc import Iterable, Iterator
from typing import IO, Any
from urllib.parse import quote

import orjson

from salticid.focus.options import FocusOptions
from salticid.reports import tables
from salticid.reports.rows import Row, Selection
from salticid.store.reader import Reader

FIELDS = ("url", "title", "description", "author", "date", "language", "fetched_at", "score")  # From `pages`.
_PREFIXES = {"schema": "https://schema.org/", "skos": "http://www.w3.org/2004/02/skos/core#"}
_PROPERTIES = {"title": "name", "description": "description", "author": "author", "date": "datePublished"}
_PROPERTIES |= {"language": "inLanguage", "fetched_at": "sdDatePublished"}


def rows(reader: Reader, selection: Selection) -> Iterator[Row]:
    return _annotated(reader, tables.pages(reader, selection))


def _annotated(reader: Reader, pages: Iterable[Row]) -> Iterator[Row]:
    from salticid.focus import saved_topic
    from salticid.focus.thesaurus import Thesaurus

    has_ontology = FocusOptions.of(reader.manifest.settings).ontology
    thesaurus = Thesaurus(saved_topic.read_concepts(reader.root)[1] if has_ontology else [])
    for page in pages:
        found = thesaurus.classify(page.headline or page.title or "", page.text, page.language)
        concepts = [Row(id=concept.iri, label=concept.name(page.language), score=score) for concept, score in found]
        yield Row({name: page[name] for name in FIELDS}, concepts=concepts)


def write_json_ld(rows: Iterable[Row], out: IO[bytes]) -> None:
    out.write(b'{"@context":%b,"@graph":[' % orjson.dumps({"@vocab": _PREFIXES["schema"], "skos": _PREFIXES["skos"]}))
    for number, row in enumerate(rows):
        about = [{"@id": _iri(concept.id), "skos:prefLabel": concept.label} for concept in row.concepts]
        node = {"@id": _iri(row.url), "@type": "WebPage", **_literals(row), "about": about}
        out.write((b",\n" if number else b"\n") + orjson.dumps(node))
    out.write(b"\n]}\n")


def write_turtle(rows: Iterable[Row], out: IO[bytes]) -> None:
    out.write("".join(f"@prefix {name}: <{iri}> .\n" for name, iri in _PREFIXES.items()).encode())
    named = set()
    for row in rows:
        lines = [f"\n<{_iri(row.url)}> a schema:WebPage"]
        lines += [f"schema:{name} {_string(value)}" for name, value in _literals(row).items()]
        lines += [f"schema:about <{_iri(concept.id)}>" for concept in row.concepts]
        out.write((" ;\n    ".join(lines) + " .\n").encode())
        for iri, label in ((concept.id, concept.label) for concept in row.concepts):
            if (iri, label) not in named:
                named.add((iri, label))
                out.write(f"<{_iri(iri)}> skos:prefLabel {_string(label)} .\n".encode())


def _literals(row: Row) -> dict[str, Any]:
    return {name: row[field] for field, name in _PROPERTIES.items() if row[field]}


def _iri(url: str) -> str:
    """A browser leaves some characters in a URL that an IRI may not have."""
    return "".join(quote(letter) if letter in '<>"{}|^`\\' or letter <= " " else letter for letter in url)


def _string(text: str) -> str:
    """Every escape that JSON writes is one of Turtle's too."""
    return orjson.dumps(text).decode()
