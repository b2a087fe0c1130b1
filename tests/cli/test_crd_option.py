"""diff and audit take a custom kind's keys and defaults from its CRD."""

import json

import pytest
from program import run

RULE = {"type": "object", "properties": {"host": {"type": "string"}, "weight": {"default": 1}}}
SPEC = {"type": "object", "properties": {"rules": {"type": "array", "items": RULE}}}
CRD = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "doors.example.com"},
    "spec": {
        "group": "example.com",
        "names": {"kind": "Door", "plural": "doors"},
        "versions": [
            {"name": "v1", "schema": {"openAPIV3Schema": {"properties": {"spec": SPEC}}}},
        ],
    },
}
HOUSE_SPEC = {
    "specdrift": 1,
    "name": "house",
    "resource": {"group": "example.com", "kind": "House", "plural": "houses", "versions": ["v1"]},
    "objects": [
        {
            "apiVersion": "example.com/v1",
            "kind": "Door",
            "metadata": {"name": "front"},
            "spec": {"rules": [{"host": "a"}]},
        }
    ],
}


def make(kind, **spec):
    metadata = {"name": "front", "namespace": "n"}
    return {"apiVersion": "example.com/v1", "kind": kind, "metadata": metadata, "spec": spec}


DESIRED = make("Door", rules=[{"host": "a"}])
LIVE = make("Door", rules=[{"host": "a", "weight": 1}])


@pytest.fixture
def write(tmp_path):
    def write_file(name, *objects):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text("\n---\n".join(map(json.dumps, objects)))
        return path

    return write_file


def is_known_to_be_default(*arguments):
    """Without the CRD, the live `weight` may or may not be a default, so it is unchecked."""
    result = run(*arguments, "-o", "json")
    assert result.status == 0
    (door,) = (each for each in result.objects if each["kind"] == "Door")
    return {(): True, ("unchecked",): False}[tuple(note["type"] for note in door["notes"])]


def test_diff_reads_crds_from_files_and_folders(write):
    pair = write("desired.yaml", DESIRED), write("live.yaml", LIVE)
    other = CRD | {"spec": CRD["spec"] | {"group": "example.org"}}
    crd, other = write("crds/doors.yaml", DESIRED, CRD), write("other.yaml", other)
    assert not is_known_to_be_default("diff", *pair)
    assert not is_known_to_be_default("diff", *pair, "--crd", other)
    assert is_known_to_be_default("diff", *pair, "--crd", crd, "--crd", other)
    assert is_known_to_be_default("diff", *pair, "--crd", crd.parent)


def test_diff_uses_a_crd_among_the_objects_on_either_side(write):
    assert is_known_to_be_default("diff", write("a.yaml", DESIRED, CRD), write("b.yaml", LIVE))
    assert is_known_to_be_default("diff", write("a.yaml", DESIRED), write("b.yaml", LIVE, CRD))


def test_audit_uses_crds_too(write):
    audit = ("audit", "--spec", write("spec.yaml", HOUSE_SPEC))
    audit += ("-f", write("live.yaml", make("House"), LIVE))
    assert not is_known_to_be_default(*audit)
    assert is_known_to_be_default(*audit, "--crd", write("crd.yaml", CRD))
    assert is_known_to_be_default(*audit, "-f", write("crd.yaml", CRD))


@pytest.mark.parametrize(
    ("content", "cause"),
    [(LIVE, "it holds no CustomResourceDefinition"), (CRD | {"spec": {}}, "needs spec.group")],
)
def test_a_file_without_a_usable_crd_is_an_error(write, content, cause):
    pair = write("desired.yaml", DESIRED), write("live.yaml", LIVE)
    result = run("diff", *pair, "--crd", write("crd.yaml", content))
    assert result.status == 2
    assert "crd.yaml" in result.err
    assert cause in result.err
