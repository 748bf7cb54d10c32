"""The options of a focused crawl."""

from dataclasses import dataclass

from salticid.model import units, values
from salticid.model.options import option
from salticid.model.settings import ORDER, FeatureOptions

ORDERS = ("breadth", "depth", "pagerank", "colony")


@dataclass(frozen=True)
class FocusOptions(FeatureOptions):
    # fmt: off
    order: str = option("breadth", ORDER, values.Choice(*ORDERS), "|".join(ORDERS),
        "Which links go first. With colony, spiders that learn choose them, by a topic or another signal.",
        label="Order")
    topic: str | None = option(None, ORDER, values.words, "WORDS",
        "Fetch the pages about this first, and score each page.", label="Topic")
    example: tuple[str, ...] = option((), ORDER, values.pages, "URL|FILE",
        "A page that is on the topic.", label="Examples", local=True)
    counter_example: tuple[str, ...] = option((), ORDER, values.pages, "URL|FILE",
        "A page that is not.", label="Counter-examples", local=True)
    ontology: str | None = option(None, ORDER, values.file, "FILE",
        "A thesaurus: SKOS or OWL, in Turtle or RDF/XML.", label="Ontology", local=True)
    concept: tuple[str, ...] = option((), ORDER, values.texts, "NAME",
        "A concept of the ontology as the topic, with its synonyms and narrower concepts.", label="Concepts",
        local=True)
    match: tuple[str, ...] = option((), ORDER, values.files, "RULES",
        "Prefer pages with sentences that match these rules.", label="Rules to match", local=True)
    country: str | None = option(None, ORDER, values.line, "CODE",
        "Prefer pages from this country, such as CA.", label="Country")
    mmdb: str | None = option(None, ORDER, values.file, "FILE",
        "For --country: an MMDB database of IP addresses.", label="Database of countries", local=True)
    model: str | None = option(None, ORDER, values.model, "NAME|FOLDER",
        "Also judge by meaning, with a sentence-embedding model. 'default' downloads a small one for English.",
        label="Model", local=True)
    seed_search: str | None = option(None, ORDER, values.line, "URL",
        "Take seeds from a search for the topic, in OpenSearch RSS or SearXNG's JSON.", label="Search for seeds",
        judging=False, local=True)
    site_search: bool = option(False, ORDER, values.switch, "",
        "Send the topic to the search form on each seed's page, and follow the results.",
        label="Ask the site's search", judging=False)
    stop_below: float | None = option(None, ORDER, units.share, "RATE",
        "Stop when less than this share of the latest pages is on the topic, such as 0.1.",
        label="Stop below this harvest", judging=False)
    # fmt: on

    @property
    def is_focused(self) -> bool:
        return bool(self.topic or self.example or self.ontology or self.match or self.country)
