from functools import partial

import pytest

import salticid
from salticid.derived import embeddings
from tests.shared import do_without


@pytest.fixture(scope="session")
def model():
    try:
        return embeddings.locate("default")
    except salticid.Error as problem:
        do_without(str(problem))


@pytest.fixture
def crawl(crawl):
    """With two connections, the order of the pages would depend on which answer came first."""
    return partial(crawl, per_host=1)
