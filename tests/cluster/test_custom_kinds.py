"""A derived custom resource is compared by its CRD, or without it if that may not be read."""

import json

import pytest
from program import run
from registries import grant, make_crd

HOUSE = ("custom.example.com/v1", "House")
GATE = ("custom.example.com/v1", "Gate")
TEXT = {"type": "string"}
LISTENER = {
    "type": "object",
    "required": ["port"],
    "properties": {"port": {"type": "integer"}, "protocol": TEXT | {"default": "TCP"}},
}
RULE = {"type": "object", "properties": {"host": TEXT, "weight": {"type": "integer", "default": 1}}}
PROPERTIES = {
    "listeners": {
        "type": "array",
        "items": LISTENER,
        "x-kubernetes-list-type": "map",
        "x-kubernetes-list-map-keys": ["protocol", "port"],
    },
    "tags": {"type": "array", "items": TEXT, "x-kubernetes-list-type": "set"},
    "selector": {"type": "object", "additionalProperties": TEXT, "x-kubernetes-map-type": "atomic"},
    "rules": {"type": "array", "items": RULE},
}
OLD = {"listeners": [{"port": 80}], "tags": ["a&b"], "selector": {"app": "a", "old": "1"}}
NEW = {"listeners": [{"port": 443}], "tags": ["c"], "selector": {"app": "a"}}
THEIRS = [
    {"op": "add", "path": "/spec/listeners/-", "value": {"port": 53, "protocol": "UDP"}},
    {"op": "add", "path": "/spec/tags/-", "value": "theirs"},
]
JSON_PATCH = "application/json-patch+json"


@pytest.fixture(scope="module", autouse=True)
def crd(cluster):
    gates = make_crd(*GATE, "gates")
    schema = {"type": "object", "properties": {"spec": {"type": "object"}}}
    schema["properties"]["spec"]["properties"] = PROPERTIES
    gates["spec"]["versions"][0]["schema"] = {"openAPIV3Schema": schema}
    cluster.install_crd(gates)
    cluster.install_crd(make_crd(*HOUSE, "houses"))
    return gates


def make(kind, namespace, spec):
    metadata = {"name": "front", "namespace": namespace}
    return {"apiVersion": kind[0], "kind": kind[1], "metadata": metadata, "spec": spec}


def written(path, document):
    path.write_text(json.dumps(document))
    return path


@pytest.mark.parametrize("has_crd", [True, False])
def test_a_change_converges_and_the_others_entries_stay(cluster, namespace, crd, tmp_path, has_crd):
    flags = ("--crd", written(tmp_path / "crd.json", crd)) if has_crd else ()

    def diff(spec, live):
        desired = written(tmp_path / "desired.json", make(GATE, namespace, spec))
        command = ("diff", "--manager", "op", "-o", "json", *flags, desired, "-")
        (entry,) = run(*command, input=json.dumps(live)).objects
        return entry

    path = cluster.path(*GATE, "front", namespace)
    cluster.create(make(GATE, namespace, OLD), "op")
    live = cluster.request("PATCH", path, THEIRS, JSON_PATCH, "other")
    assert diff(OLD, live)["findings"] == []
    live = cluster.request("PATCH", path, diff(NEW, live)["patch"], JSON_PATCH, "specdrift")
    assert diff(NEW, live)["findings"] == []
    assert live["spec"] == {
        "listeners": [{"port": 443, "protocol": "TCP"}, THEIRS[0]["value"]],
        "tags": ["c", "theirs"],
        "selector": NEW["selector"],
    }


def test_audit_reads_the_clusters_crd_if_it_may(cluster, namespace, admin, tmp_path):
    rules = {"rules": [{"host": "a"}]}
    spec = {
        "specdrift": 1,
        "name": "house",
        "resource": {"group": "custom.example.com", "kind": "House", "plural": "houses"},
        "objects": [make(GATE, None, rules) | {"metadata": {"name": "front"}}],
    }
    spec["resource"]["versions"] = ["v1"]
    cluster.create(make(HOUSE, namespace, {}))
    cluster.create(make(GATE, namespace, rules))
    audit = ("audit", "--spec", written(tmp_path / "spec.json", spec), "--settle", "0")
    audit += ("--fail-on", "unchecked")
    assert run(*audit).status == 0

    # Without the CRD, the defaulted weight is unchecked, but nothing is an error.
    reader = grant(cluster, namespace, tmp_path / "reader", ("get list", "*"))
    assert run(*audit, "--kubeconfig", reader).status == 1
