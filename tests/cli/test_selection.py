"""Choosing resources by name and namespace, and what --fail-on makes of an empty choice."""

import pytest
from shelves import audit, deployment, shelf

TWO = [shelf(), deployment(), shelf("maps", "shop", headless=True), deployment("maps", "shop")]


@pytest.mark.parametrize("kind", ["shelf", "Shelf", "shelves", "shelves.example.com"])
def test_a_name_may_come_with_its_kind(kind):
    assert audit(TWO, f"{kind}/books", "-o", "json").verdicts == {"books": "in-sync"}


@pytest.mark.parametrize(
    "name", ["deployment/books", "shelf.example.org/books", "shelf/", "/books"]
)
def test_a_name_of_another_kind_is_an_error(name):
    result = audit(TWO, name)
    assert result.status == 2 and f'is named "{name}"' in result.err


def test_a_namespace_can_be_left_out():
    result = audit(TWO, "--exclude-namespace", "shop", "-o", "json")
    assert (result.status, result.verdicts) == (0, {"books": "in-sync"})


@pytest.mark.parametrize("name", ["library,shop", "shop*"])
def test_what_names_no_namespace_cannot_be_left_out(name):
    result = audit(TWO, "--exclude-namespace", name)
    assert result.status == 2 and "not the name of a namespace" in result.err


def test_a_field_that_the_operator_ignores_fails_only_on_request():
    objects = [shelf(colour="red"), deployment()]
    assert audit(objects).status == 0
    assert audit(objects, "--fail-on", "ignored").status == 1
    assert audit([shelf(), deployment()], "--fail-on", "ignored,empty").status == 0
