"""The schema that editors use accepts and refuses what the loader does."""

import copy
import json
import subprocess

import jsonschema
import pytest
import yaml
from program import PROGRAM, ROOT, run
from shelves import write

SCHEMA = json.loads((ROOT / "specs/spec.schema.json").read_text())
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)
NAMING = {"apiVersion": "v1", "kind": "ConfigMap"}
FIELD = {"path": "spec.a", "if": "spec.b", "reason": "why"}
PLACE = {"kind": "ConfigMap", "path": "data.a"}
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
    "releases": [{"name": "v1", "if": "spec.a", "versions": ["1"], "evidence": "run"}],
    "trustOperator": True,
    "operator": dict(name="a", labels={"a": "b"}, image="a", watches="A", params={}),
    "errorConditions": [{"type": "Degraded", "status": "True", "if": "spec.a"}],
    "version": "status.version",
    "readyCondition": "Available",
    "revertAdvice": "text",
    "skip": [{"if": "spec.a", "reason": "why"}],
    "refuse": [{"if": "spec.a", "reason": "why"}],
    "sensitive": ["spec.a"],
    "ignored": [dict(FIELD, intended=[dict(PLACE)])],
    "unchecked": [dict(FIELD, intended=[dict(PLACE)])],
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
            "$dataLocation": ["data.a"],
            "$clusterScoped": False,
        }
    ],
}
# Each map that allows only certain keys, and the section of the loader's table that lists them.
CLOSED_MAPS = {
    (): "spec",
    ("resource",): "resource",
    ("operator",): "operator",
    ("errorConditions", 0): "error condition",
    ("inputs", "theme"): "input",
    ("releases", 0): "release",
    ("skip", 0): "skip or refuse",
    ("refuse", 0): "skip or refuse",
    ("ignored", 0): "ignored or unchecked",
    ("unchecked", 0): "ignored or unchecked",
    ("ignored", 0, "intended", 0): "intended",
}
MAPS = [*CLOSED_MAPS, ("objects", 0)]


def at(spec, path):
    return at(spec[path[0]], path[1:]) if path else spec


def schema_at(schema, path):
    if "$ref" in schema:
        schema = at(SCHEMA, schema["$ref"].split("/")[1:])
    if not path:
        return schema
    if isinstance(path[0], int):
        return schema_at(schema["items"], path[1:])
    inner = schema.get("properties", {}).get(path[0], schema["additionalProperties"])
    return schema_at(inner, path[1:])


@pytest.fixture(scope="module")
def loader_keys():
    return json.loads(subprocess.check_output([PROGRAM.parent / "tests/spec_keys_probe"]))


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


def test_both_accept_every_key():
    assert verdicts(EVERY_KEY) == (True, True)


def test_every_section_of_the_loader_is_compared(loader_keys):
    assert loader_keys.keys() == set(CLOSED_MAPS.values())


@pytest.mark.parametrize("path", CLOSED_MAPS, ids=name_of)
def test_both_know_the_same_keys(path, loader_keys):
    allowed = sorted(loader_keys[CLOSED_MAPS[path]])
    assert sorted(schema_at(SCHEMA, path)["properties"]) == allowed
    assert sorted(at(EVERY_KEY, path)) == allowed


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
