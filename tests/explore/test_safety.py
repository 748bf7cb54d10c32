import json

import pytest

from salticid.explore import safety
from salticid.model.capture import Request


def request(method, target, body=b""):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    return Request(f"http://site.example{target}", method, {}, body, is_static=False, loading=False)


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
    assert safety.only_reads(request(*reading))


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
        ("GET", "/index.php?action=deletePost&id=3"),
        ("GET", "/items/3/delete"),
    ],
)
def test_requests_that_may_change_data(writing):
    assert not safety.only_reads(request(*writing))


def test_controls_are_judged_by_label_and_by_name():
    for label, hint in [
        ("Sign out", ""),
        ("Löschen", ""),
        ("", "btn btn-delete"),
        ("×", "removeItem(3)"),
        ("削除する", ""),
    ]:
        assert safety.is_harmful(label, hint)
    for label in ["Payments", "Buyer's guide", "How to delete a branch that was never merged", "Next"]:
        assert not safety.is_harmful(label)
