"""Real articles with their editors' labels, on topics that no weight was fitted to."""

import statistics

import pytest

from benchmarks import focus
from benchmarks.topics import HELD_OUT
from tests.shared import shared

LABELS = ("Space_transport", "World_War_II", "General_Biology")


@pytest.fixture(scope="module")
def topics():
    shared("grounds/encyclopedia")
    with focus.encyclopedia() as topics_of:
        yield topics_of({label: HELD_OUT[label] for label in LABELS})


@pytest.mark.xdist_group("encyclopedia")
@pytest.mark.parametrize(("signal", "floor"), [("topic", 0.2), ("examples", 0.15), ("topic+model", 0.35)])
def test_the_harvest_keeps_its_floor(topics, request, signal, floor):
    if "model" in signal:
        request.getfixturevalue("model")
    assert statistics.mean(focus.crawl(topic, signal).harvest for topic in topics) >= floor
