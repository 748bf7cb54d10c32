import time
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from salticid.derived.pagerank import ranks
from salticid.model.pagerank import DAMPING, page_rank
from salticid.store.reader import Reader
from tests.server import html, redirect

graphs = st.integers(1, 8).flatmap(lambda n: st.lists(st.sets(st.integers(0, n - 1)), min_size=n, max_size=n))


@given(graphs)
def test_the_iteration_solves_the_equations(graph):
    n = len(graph)
    walk = np.array([[(to in found) / len(found) if found else 1 / n for found in graph] for to in range(n)])
    exact = np.linalg.solve(np.eye(n) - DAMPING * walk, np.full(n, (1 - DAMPING) / n))
    assert page_rank(graph) == pytest.approx(exact, abs=1e-4)


def ranks_by_path(site, out, as_of=None):
    with closing(Reader(out)) as reader:
        return {url.removeprefix(site.origin): rank for url, rank in ranks(reader, as_of).items()}


def test_rank_passes_through_redirects_and_not_from_nofollow_pages(serve, crawl, out):
    nofollow = '<meta name="robots" content="nofollow">'
    routes = {"/": html("Home", "/a", "/b", "/c", "/d", "/loop"), "/old": redirect("/c"), "/loop": redirect("/loop")}
    routes |= {"/a": html("A", "/old"), "/b": html("B", "/d", head=nofollow), "/c": html("C"), "/d": html("D")}
    site = serve(routes)
    crawl(site.url)
    found = ranks_by_path(site, out)
    assert sum(found.values()) == pytest.approx(5)
    assert found["/c"] > found["/d"] == pytest.approx(found["/a"])


def test_ranks_follow_the_crawl_and_can_be_had_for_the_past(serve, crawl, out):
    site = serve({"/": html("Home", "/a"), "/a": html("A", "/")})
    crawl(site.url, max_pages=1)
    assert ranks_by_path(site, out) == {"/": pytest.approx(1)}
    between = time.time()
    crawl(site.url, max_pages=2)
    assert ranks_by_path(site, out).keys() == {"/", "/a"}
    assert ranks_by_path(site, out, between).keys() == {"/"}
    assert ranks_by_path(site, out, 0) == {}
    (out / "index" / "pagerank.sqlite").write_bytes(b"damaged" * 1000)
    assert ranks_by_path(site, out).keys() == {"/", "/a"}
