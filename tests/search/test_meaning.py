"""Search with the default model."""

import json
import shutil
from unittest.mock import patch

import pytest

from salticid.search import vectors
from salticid.search.index import SILENT
from tests.commands import invoke
from tests.search.folders import HOME, found, load, record
from tests.test_export_chunks import manual

PRICE, CHEAP = "<p>A licence is nine euros a month, billed yearly.", "<p>Students get a discount on the fee."
SUPPORT = "<p>Write to our helpdesk on weekdays, and we reply within hours."
PAGES = {
    "/plans": manual("Plans", Support=SUPPORT, Subscription=PRICE),
    "/eyes": manual("Spiders", Vision="<p>Jumping spiders have eight eyes and see colours."),
    "/bread": manual("Baking", Dough="<p>Knead the flour with water and yeast, then let it rise."),
}
COST = "how much do I have to pay?"

pytestmark = pytest.mark.usefixtures("model")


@pytest.fixture
def site(out):
    return load(out, *(record(path, body, "2020") for path, body in PAGES.items()))


@pytest.fixture
def embedded():
    """The chunks that the model is given."""
    encoder, texts = vectors.model("default", SILENT), []

    def encode(given, encode=encoder.encode):
        texts.extend(text for text in given if "\n" in text)
        return encode(given)

    with patch.object(encoder, "encode", encode):
        yield texts


def test_a_page_is_found_by_what_it_means_with_its_section(site):
    assert not site.search(COST)
    result = invoke("search", site.path, COST, "--model", "default", "--json")
    hit = json.loads(result.stdout.splitlines()[0])
    assert (hit["anchor"], hit["section"], hit["partial"]) == (f"{HOME}/plans#subscription", "Subscription", True)
    assert "nine euros" in hit["snippet"] and "/bread" not in result.stdout


def test_words_phrases_and_operators_still_count(site):
    hit = site.search("helpdesk", model="default")[0]
    assert (hit.section, hit.partial) == ("Support", False)
    assert "/plans" not in found(site, f"{COST} -euros", model="default")
    assert found(site, f'"eight eyes" {COST}', model="default") == ["/eyes"]
    assert found(site, "site:a.example/bread", model="default") == ["/bread"]
    assert not site.search(COST, model="default", partial=False)
    assert not site.search(COST, model="default", kind="post") and not site.search("", model="default")


def test_only_what_changed_is_embedded_and_the_past_can_be_searched(site, out, embedded):
    site.search(COST, model="default")
    embedded.clear()
    load(out, record("/plans", manual("Plans", Support=SUPPORT, Subscription=CHEAP), "2022"))
    assert "discount" in site.search(COST, model="default")[0].snippet
    invoke("search", out, "--rebuild")
    assert "nine euros" in site.search(COST, model="default", as_of="2021")[0].snippet
    assert not site.search(COST, model="default", as_of="2019")
    assert len(embedded) == 1 and "discount" in embedded[0]


def test_comparing_signs_first_finds_the_same(site, monkeypatch):
    monkeypatch.setattr(vectors, "_CANDIDATES", 2)
    assert [found(site, query, model="default")[0] for query in (COST, "arachnid sight")] == ["/plans", "/eyes"]


def test_damaged_vectors_are_made_again(site, out, tmp_path):
    hits = site.search(COST, model="default")
    file = next(shutil.copytree(out, tmp_path / "copy").glob("index/vectors-*.sqlite"))
    file.write_bytes(file.read_bytes()[:-3000] + b"\1" * 3000)
    assert type(site)(tmp_path / "copy").search(COST, model="default") == hits


def test_a_folder_that_holds_no_model_is_refused(site, tmp_path):
    for command in (("search", site.path, "x"), ("serve", site.path), ("mcp", site.path)):
        result = invoke(*command, "--model", tmp_path)
        assert result.returncode == 2 and "expected a folder with tokenizer.json" in result.stderr
