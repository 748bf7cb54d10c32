import pytest

import salticid
from salticid.index import embeddings
from tests.shared import do_without


@pytest.fixture(scope="session")
def model():
    try:
        return embeddings.locate("default")
    except salticid.Error as problem:
        do_without(str(problem))
