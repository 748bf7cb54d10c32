"""Which requests of a browser are taken to write."""

import json
from pathlib import Path

import pytest

from salticid.model.capture import Capture, Request
from salticid.model.job import Job
from salticid.model.page import Page
from salticid.model.settings import DEFAULTS
from salticid.model.visit import Visit
from salticid.policies.read_only import ReadOnly, is_harmful

HOME = "http://site.example"


def may_write(method, target, body=b""):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    request = Request(HOME + target, method, {}, body, is_static=False, loading=False)
    page = Page(Visit(HOME + "/"), Capture(HOME + "/", 0), DEFAULTS)
    return bool(ReadOnly(Job(Path(), 1, DEFAULTS, frozenset({HOME}))).judge_request(request, page))


@pytest.mark.parametrize(
    "reading",
    [
        ("GET", "/api/items?page=2"),
        ("GET", "/docs/delete.md"),
        ("GET", "/articles/how-to-delete-a-branch"),
        ("GET", "/api/payments"),
        ("POST", "/graphql", {"query": '# a mutation\nquery Q { log(text: "} mutation") { id } }'}),
        ("POST", "/graphql", [{"query": "{ a }"}, {"query": "fragment F on T { a } query { ...F }"}]),
        ("POST", "/graphql", {"operationName": "GetPosts", "extensions": {"persistedQuery": {}}}),
        ("POST", "/rpc", {"jsonrpc": "2.0", "method": "listUsers"}),
        ("POST", "/wp-admin/admin-ajax.php", b"action=load_more&page=2"),
        ("POST", "/table", b"draw=2&start=10&length=10"),
        ("POST", "/products/_search", {"query": {"match_all": {}}}),
    ],
)
def test_requests_that_only_read(reading):
    assert not may_write(*reading)


@pytest.mark.parametrize(
    "writing",
    [
        ("DELETE", "/api/items/1"),
        ("PATCH", "/api/search"),
        ("POST", "/api/items", {"name": "x"}),
        ("POST", "/api/items", b""),
        ("POST", "/list/add", {"page": 1}),
        ("POST", "/api/list", {"title": "milk"}),
        ("POST", "/api/comments", {"page": "/about", "text": "Hello"}),
        ("POST", "/graphql", {"query": "mutation { like }"}),
        ("POST", "/graphql", [{"query": "{ a }"}, {"query": "query A { a } mutation B { b }"}]),
        ("POST", "/graphql", {"operationName": "UpdateList", "extensions": {}}),
        ("POST", "/api/search", b"_method=DELETE"),
        ("GET", "/logout"),
        ("GET", "/graphql?query=mutation%7Bstar%7D"),
        ("POST", "/api/topic/lock", {"page": 1, "action": "unlock"}),
        ("GET", "/index.php?action=deletePost&id=3"),
        ("GET", "/items/3/delete"),
    ],
)
def test_requests_that_may_change_data(writing):
    assert may_write(*writing)


def test_controls_are_judged_by_label_and_by_name():
    for label, hint in [
        ("Sign out", ""),
        ("Löschen", ""),
        ("", "btn btn-delete"),
        ("×", "removeItem(3)"),
        ("削除する", ""),
    ]:
        assert is_harmful(label, hint)
    for label in ["Payments", "Buyer's guide", "How to delete a branch that was never merged", "Next"]:
        assert not is_harmful(label)
