"""Real articles with their editors' labels, on topics that no weight was fitted to."""

import statistics

import pytest

from benchmarks import focus, searchable
from benchmarks.topics import HELD_OUT
from salticid.web import urls
from tests.shared import shared

LABELS = ("Space_transport", "World_War_II", "General_Biology")


@pytest.fixture(scope="module")
def topics():
    shared("grounds/encyclopedia")
    with focus.encyclopedia() as topics_of:
        yield topics_of({label: HELD_OUT[label] for label in LABELS})


@pytest.mark.xdist_group("encyclopedia")
@pytest.mark.parametrize(("signal", "floor"), [("topic", 0.25), ("examples", 0.15), ("topic+model", 0.4)])
def test_the_harvest_keeps_its_floor(topics, request, signal, floor):
    if "model" in signal:
        request.getfixturevalue("model")
    assert statistics.mean(focus.crawl(topic, signal).harvest for topic in topics) >= floor


@pytest.mark.xdist_group("encyclopedia")
def test_a_search_form_leads_to_a_subject_that_links_do_not():
    shared("grounds/encyclopedia")
    with focus.encyclopedia() as topics_of:
        (topic,) = topics_of({label: HELD_OUT[label] for label in ["Everyday_life.Cartoons"]})
        with searchable.in_front_of(urls.origin(topic.start)) as origin:
            assert focus.crawl(topic._replace(start=f"{origin}/wiki/Earth"), "topic+search").harvest >= 0.3
