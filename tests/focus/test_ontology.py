import gzip

import pytest
import rdflib

import salticid
from salticid.focus import ontology_files
from salticid.focus.thesaurus import Thesaurus
from salticid.focus.topic import Concept, Label
from tests.commands import invoke
from tests.focus.sites import article, scores
from tests.server import prose
from tests.shared import shared

SKOS = """
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix : <http://example.org/> .
:Animal a skos:Concept ; skos:prefLabel "Animals"@en ; skos:narrower :Bird, :Fish .
:Bird a skos:Concept ; skos:prefLabel "Birds"@en, "Vögel"@de ; skos:altLabel "Avifauna"@en, "AS"@en .
:BarnOwl a skos:Concept ; skos:prefLabel "Barn owls"@en ; skos:broader :Bird ; skos:narrower :Bird2 .
:Bird2 a skos:Concept ; skos:prefLabel "Old name"@en ; owl:deprecated true .
:Fish a skos:Concept ; skos:prefLabel "Fish"@en .
"""
OWL = """<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE rdf:RDF [<!ENTITY ex "http://example.org/">]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="http://www.w3.org/2002/07/owl#"
    xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#">
  <owl:Class rdf:about="&ex;Bird"><rdfs:label xml:lang="de">Vögel</rdfs:label><rdfs:label>Birds</rdfs:label>
    <rdfs:subClassOf rdf:resource="http://www.w3.org/2002/07/owl#Thing"/>
    <rdfs:subClassOf><owl:Restriction><owl:onProperty rdf:resource="&ex;has"/></owl:Restriction></rdfs:subClassOf>
  </owl:Class>
  <owl:Class rdf:about="&ex;BarnOwl"><rdfs:subClassOf rdf:resource="&ex;Bird"/></owl:Class>
  <owl:NamedIndividual rdf:about="&ex;Hedwig"><rdf:type rdf:resource="&ex;BarnOwl"/></owl:NamedIndividual>
  <owl:ObjectProperty rdf:about="&ex;has"><rdfs:label>has part</rdfs:label></owl:ObjectProperty>
</rdf:RDF>
"""


def thesaurus_of(path):
    return Thesaurus(ontology_files.parse(ontology_files.load(path), path))


def names_under(path, concept):
    thesaurus = thesaurus_of(path)
    return {phrase.text for phrase in thesaurus.widen(thesaurus.require(concept))}


@pytest.mark.parametrize(
    "data",
    [
        SKOS.encode(),
        SKOS.replace("\n", "\r\n").encode("utf-8-sig"),
        SKOS.encode("utf-16"),
        gzip.compress(SKOS.encode()),
    ],
)
def test_synonyms_and_narrower_concepts_widen_a_topic(tmp_path, data):
    (path := tmp_path / "thesaurus").write_bytes(data)
    for name in ("Birds", "bird", "avifauna", "vogel", "http://example.org/Bird"):
        assert names_under(path, name) == {"Birds", "Vögel", "Avifauna", "Barn owls"}


def test_owl_classes_are_concepts(tmp_path):
    (path := tmp_path / "birds.owl").write_bytes(OWL.encode("latin-1"))
    assert names_under(path, "birds") == {"Birds", "Vögel", "Barn Owl", "Hedwig"}
    assert len(thesaurus_of(path).concepts) == 3


def test_the_xml_declaration_names_the_encoding(tmp_path):
    text = '<?xml version="1.0" encoding="ISO-8859-15"?>' + OWL.partition("?>")[2].replace("Vögel", "Œufs")
    (path := tmp_path / "birds.owl").write_bytes(text.encode("iso8859-15"))
    assert "Œufs" in names_under(path, "birds")


def test_an_ontology_cannot_read_other_files(tmp_path):
    (secret := tmp_path / "secret").write_text("password")
    (path := tmp_path / "birds.owl").write_bytes(
        OWL.replace("]>", f'<!ENTITY s SYSTEM "{secret.as_uri()}">]>')
        .replace(">Birds<", ">Birds&s;<")
        .encode("latin-1")
    )
    assert "Birds" in names_under(path, "Vögel")


@pytest.mark.parametrize(
    ("text", "concept", "message"),
    [
        (SKOS, "Brids", "Did you mean 'Birds'"),
        (SKOS.replace(":Fish .", ":Fish"), "Birds", "not valid Turtle.*line"),
        (OWL[:400], "Birds", "not valid RDF/XML"),
        ("", "Birds", "no SKOS concepts"),
    ],
)
def test_mistakes_are_named(serve, crawl, tmp_path, out, text, concept, message):
    (path := tmp_path / "thesaurus").write_text(text, encoding="utf-8")
    with pytest.raises(salticid.UsageError, match=message):
        crawl(serve().url, ontology=path, concept=concept)
    assert not out.exists()


def test_pages_are_scored_classified_and_exported(serve, crawl, tmp_path, out):
    (path := tmp_path / "animals.ttl").write_text(SKOS, encoding="utf-8")
    head = '<meta name="author" content="A. &quot;Quoted&quot; \\ Writer">'
    routes = {
        "/owl?a={b}|c": head + article("The barn owl", f"A barn owl hunts at night. {prose(1)} Barn owls are pale."),
        "/barn": article("Barns", f"An owl is in the barn, as always. {prose(2)}"),
        "/fish": article("Fish", f"A fish is cold. {prose(3)} Fish swim."),
    }
    site = serve(routes | {"/": article("Home", prose("home"), [(link, "Page") for link in routes])})
    found = crawl(site.url, ontology=path, concept="Birds")
    assert [page for page, score in scores(found).items() if score >= 0.5] == ["owl?a={b}|c"]
    path.unlink()
    labels = {row.title: [concept.label for concept in row.concepts] for row in crawl(site.url).annotations()}
    assert labels == {"Home": [], "The barn owl": ["Barn owls"], "Barns": [], "Fish": ["Fish"]}

    graphs = []
    for name, format in (("notes.ttl", "turtle"), ("notes.jsonld", "json-ld")):
        assert invoke("export", out, "-o", tmp_path / name).returncode == 0
        graphs.append(set(rdflib.Graph().parse(tmp_path / name, format=format)))
    page = rdflib.URIRef(f"{site.origin}/owl?a=%7Bb%7D%7Cc")
    assert graphs[0] == graphs[1]
    assert (page, rdflib.SDO.about, rdflib.URIRef("http://example.org/BarnOwl")) in graphs[0]
    assert (page, rdflib.SDO.author, rdflib.Literal('A. "Quoted" \\ Writer')) in graphs[0]


@pytest.mark.parametrize(
    ("file", "count", "concept", "narrower"),
    [
        ("ontology-uat/UAT.rdf.gz", 2275, "Galaxies", "Spiral galaxies"),
        ("ontology-physh/physh.ttl.gz", 3850, "Nuclear Physics", "Fission"),
    ],
)
def test_real_thesauri_load(file, count, concept, narrower):
    thesaurus = thesaurus_of(shared(f"data/{file}"))
    assert len(thesaurus.concepts) == pytest.approx(count, rel=0.01)
    assert narrower in {phrase.text for phrase in thesaurus.widen(thesaurus.require(concept))}


def test_a_page_is_put_under_the_concepts_that_it_names_and_not_under_their_kin():
    names = ("Relativity", "Galaxies", "Spiral galaxies", "Orbits", "Orbiters", "Mass", "A stars")
    thesaurus = Thesaurus([Concept(name, [Label(name, "en", True)], []) for name in names])
    text = "A star orbits in a spiral galaxy, with a relatively small orbit. Relative masses add up to one mass. " * 3
    assert {concept.iri for concept, _ in thesaurus.classify("Notes", text, "en")} == {
        "Spiral galaxies",
        "Orbits",
        "Mass",
    }
