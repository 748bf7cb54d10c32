from functools import partial

import pytest


@pytest.fixture
def crawl(crawl):
    """With two connections, the order of the pages would depend on which answer came first."""
    return partial(crawl, per_host=1)
