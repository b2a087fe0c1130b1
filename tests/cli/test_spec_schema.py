"""The schema that editors use accepts and refuses what the loader does."""

import copy
import json
import re

import jsonschema
import pytest
import yaml
from program import ROOT, run
from shelves import write

SCHEMA = json.loads((ROOT / "specs/spec.schema.json").read_text())
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)
NAMING = {"apiVersion": "v1", "kind": "ConfigMap"}
FIELD = {"path": "spec.a", "if": "spec.b", "reason": "why"}
# No part uses another, so each can be changed alone.
EVERY_KEY = {
    "specdrift": 1,
    "name": "shelf",
    "description": "text",
    "verified": ["v1"],
    "resource": dict(group="a.b", kind="Shelf", plural="shelves", versions=["v1"], objectsIn="a"),
    "managers": ["operator"],
    "params": {"image": "text"},
    "inputs": {
        "theme": dict(NAMING, name="a", namespace="b", clusterScoped=False, metadataOnly=True)
    },
    "releases": [{"name": "v1", "if": "spec.a"}],
    "skip": [{"if": "spec.a", "reason": "why"}],
    "refuse": [{"if": "spec.a", "reason": "why"}],
    "sensitive": ["spec.a"],
    "ignored": [dict(FIELD)],
    "unchecked": [dict(FIELD)],
    "owns": "spec.a",
    "exhaustive": [],
    "let": {"total": "spec.a"},
    "fragments": {"labels": {}},
    "objects": [
        {
            **NAMING,
            "metadata": {"name": "a"},
            "$if": "spec.a",
            "$each": "spec.b",
            "$as": "item",
            "$restartLosesData": "spec.c",
            "$clusterScoped": False,
        }
    ],
}
CLOSED_MAPS = [
    (),
    ("resource",),
    ("inputs", "theme"),
    *((key, 0) for key in ["releases", "skip", "refuse", "ignored", "unchecked"]),
]
MAPS = [*CLOSED_MAPS, ("objects", 0)]


def at(spec, path):
    return at(spec[path[0]], path[1:]) if path else spec


def name_of(path):
    return ".".join(map(str, path)) or "top"


def verdicts(spec):
    """Of the schema and of the loader."""
    return VALIDATOR.is_valid(spec), run("lint", write("spec.json", json.dumps(spec))).status != 2


def changed(path, change):
    spec = copy.deepcopy(EVERY_KEY)
    change(at(spec, path))
    return spec


def test_the_schema_is_one():
    jsonschema.Draft7Validator.check_schema(SCHEMA)


@pytest.mark.parametrize(
    "path",
    [*sorted(ROOT.glob("specs/*.yaml")), *sorted(ROOT.glob("tests/compat/*/*spec.yaml"))],
    ids=lambda path: path.stem,
)
def test_real_specs_validate(path):
    VALIDATOR.validate(yaml.safe_load(path.read_text()))


def test_both_know_the_same_keys():
    assert verdicts(EVERY_KEY) == (True, True)
    sources = "".join(path.read_text() for path in ROOT.glob("detector/derive/*.c"))
    lists = " ".join(re.findall(r"part_allow_keys\([^;]*;", sources))
    sampled = {key for path in CLOSED_MAPS for key in at(EVERY_KEY, path)}
    assert set(re.findall(r'"(\w+)"', lists)) == sampled
    assert SCHEMA["properties"].keys() == EVERY_KEY.keys()


@pytest.mark.parametrize("path", MAPS, ids=name_of)
def test_both_refuse_an_unknown_key(path):
    key = "novel" if path in CLOSED_MAPS else "$novel"
    assert verdicts(changed(path, lambda part: part.update({key: "a"}))) == (False, False)


@pytest.mark.parametrize("path", MAPS, ids=name_of)
def test_both_require_the_same_keys(path):
    for key in at(EVERY_KEY, path):
        by_schema, by_loader = verdicts(changed(path, lambda part, key=key: part.pop(key)))
        assert by_schema == by_loader, key


@pytest.mark.parametrize("path", MAPS, ids=name_of)
def test_both_want_the_same_types(path):
    for key, value in at(EVERY_KEY, path).items():
        wrong = {key: "text" if isinstance(value, list | dict) else [{}]}
        by_schema, by_loader = verdicts(changed(path, lambda part, new=wrong: part.update(new)))
        assert by_schema == by_loader, key
