"""The concepts of a thesaurus or an ontology: SKOS or OWL, in Turtle or RDF/XML, compressed with gzip or not."""

import logging
import re
import unicodedata
from collections import defaultdict
from pathlib import Path
from typing import Any

from salticid.errors import FetchError, UsageError
from salticid.focus.topic import Concept, Label
from salticid.web import compression, encoding

LARGEST = 128 << 20
_XML = re.compile(r"<(?:\?xml|!--|!DOCTYPE|[\w.:-]+\s+[\w.:-]+\s*=)")
_DECLARATION = re.compile(r"^<\?xml[^>]*>")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|[_-]")

# Properties and classes go by their local names, since thesauri often have their own copies of the standard ones.
_NAMES = ("prefLabel", "label", "title")  # The first of these that a concept has is its preferred name.
_SYNONYMS = ("altLabel", "hiddenLabel", "hasExactSynonym", "hasNarrowSynonym")
_UP = ("broader", "broaderTransitive", "subClassOf", "inDiscipline")
_DOWN = ("narrower", "narrowerTransitive", "member")
_CLASSES = {"Concept", "Class"}


def load(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST + 1)
        if data.startswith(compression.GZIP_MAGIC):
            data = compression.decompress(data, "gzip", LARGEST)
    except OSError as error:
        raise UsageError(f"Cannot read the ontology {path}: {error.strerror}.") from None
    except FetchError as refusal:
        raise UsageError(f"The ontology {path} cannot be unpacked: {refusal.detail}.") from None
    if len(data) > LARGEST:
        raise UsageError(f"The ontology {path} is larger than {LARGEST >> 20} MiB, which is the limit.")
    return data


def parse(data: bytes, path: Path) -> list[Concept]:
    import rdflib

    logging.getLogger("rdflib").setLevel(logging.CRITICAL)  # It would complain of each odd date, with a traceback.
    text = encoding.decode(data, encoding.sniff(data, "application/xml")).lstrip("\ufeff \t\r\n").rstrip("\x1a")
    text = unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    is_xml = bool(_XML.match(text))
    try:
        graph = rdflib.Graph(store="SimpleMemory").parse(
            data=_DECLARATION.sub("", text), format="xml" if is_xml else "turtle", publicID=path.as_uri()
        )
    except Exception as error:  # Its parsers have no class of error in common.
        cause = " ".join(str(error).split())[:200]
        raise UsageError(f"The ontology {path} is not valid {'RDF/XML' if is_xml else 'Turtle'}: {cause}") from None
    facts: dict[Any, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for subject, predicate, value in graph:
        name = _local(predicate)
        if name in _DOWN:
            subject, name, value = value, "broader", subject
        facts[subject][name].append(value)
    if not (concepts := _concepts(facts)):
        raise UsageError(f"The ontology {path} has no SKOS concepts and no OWL classes. Save it as Turtle or RDF/XML.")
    return concepts


def _concepts(facts: dict[Any, dict[str, list[Any]]]) -> list[Concept]:
    from rdflib import URIRef

    known = {node for node, own in facts.items() if _is_concept(own)}
    known |= {above for own in facts.values() for name in _UP for above in own.get(name, ())}
    known = {node for node in known if isinstance(node, URIRef) and not node.startswith("http://www.w3.org/")}
    known |= {node for node, own in facts.items() if isinstance(node, URIRef) and known & {*own.get("type", ())}}
    known -= {node for node in known if _local(node) in _CLASSES}
    concepts = []
    for node in sorted(known):
        own = facts.get(node, {})
        if not any(str(value).lower() in ("true", "1") for value in own.get("deprecated", ())):
            broader = {str(above) for name in (*_UP, "type") for above in own.get(name, ()) if above in known}
            twins = [facts[twin] for twin in own.get("equivalentClass", ()) if twin in facts]
            synonyms = [label._replace(is_preferred=False) for twin in twins for label in _labels(twin, facts)]
            labels = _labels(own, facts) or [Label(_HUMP.sub(" ", _local(node)), "", True)]
            concepts.append(Concept(str(node), labels + synonyms, sorted(broader)))
    return concepts


def _is_concept(own: dict[str, list[Any]]) -> bool:
    kinds = set(map(_local, own.get("type", ())))
    return bool(kinds & _CLASSES or own.keys() & {*_UP} or ("prefLabel" in own and "ConceptScheme" not in kinds))


def _labels(own: dict[str, list[Any]], facts: dict[Any, dict[str, list[Any]]]) -> list[Label]:
    from rdflib import Literal

    labels: dict[tuple[str, str], Label] = {}
    for name in [name for name in (*_NAMES, *_SYNONYMS) if name in own]:
        is_preferred = name in _NAMES and not labels
        # In SKOS-XL a label is a node of its own.
        values = [form for value in own[name] for form in facts.get(value, {}).get("literalForm", [value])]
        for value in sorted(values, key=lambda value: (len(getattr(value, "language", None) or ""), str(value))):
            if isinstance(value, Literal) and (text := " ".join(value.encode(errors="replace").decode().split())):
                language = (value.language or "").lower().partition("-")[0]
                labels.setdefault((text, language), Label(text, language, is_preferred))
    return list(labels.values())


def _local(iri: object) -> str:
    return str(iri).rpartition("#")[2].rpartition("/")[2]
