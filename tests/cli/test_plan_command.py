"""`plan` with a spec, on files."""

import copy
import json

import pytest
import yaml
from program import HEADLESS, run
from shelves import write

SPEC = """
specdrift: 1
name: shelf
resource: {group: example.com, versions: [v1], kind: Shelf, plural: shelves}
objects:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: "${metadata.name}"}
    data:
      title: ${spec.title}
      host: ${spec.host}
      colour: ${spec.colour}
"""
FIELDS = {
    "title": {"type": "string"},
    "host": {"type": "string"},
    "colour": {"type": "string", "default": "oak"},
    "boards": {"type": "array", "items": {"type": "object", "properties": {"width": {}}}},
    "wood": {"type": "string", "x-kubernetes-validations": [{"rule": "self ==  oldSelf"}]},
    "height": {"type": "integer", "maximum": 3},
    "depth": {"type": "integer", "maximum": 3},
    "extra": {"type": "object", "x-kubernetes-preserve-unknown-fields": True},
}
SCHEMA = {"openAPIV3Schema": {"properties": {"spec": {"properties": FIELDS}}}}
CRD = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "shelves.example.com"},
    "spec": {
        "group": "example.com",
        "names": {"kind": "Shelf", "plural": "shelves"},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": SCHEMA}],
    },
}
VALUES = {"title": "Tales", "host": "books.library", "colour": "teak"}
MANAGED = {
    "managedFields": [
        {
            "manager": "user",
            "operation": "Apply",
            "fieldsV1": {"f:spec": {"f:title": {}, "f:colour": {}}},
        },
        {"manager": "operator", "fieldsV1": {"f:spec": {"f:host": {}}}},
        {"manager": "operator", "subresource": "status", "fieldsV1": {"f:status": {}}},
    ]
}
APPLIED = {
    "annotations": {
        "kubectl.kubernetes.io/last-applied-configuration": json.dumps(
            {"spec": {"title": "Tales", "colour": "teak"}}
        )
    }
}


def shelf(spec, **metadata):
    metadata = {"name": "books"} | metadata
    return {"apiVersion": "example.com/v1", "kind": "Shelf", "metadata": metadata, "spec": spec}


def plan_shelf(edited, record=MANAGED, rest=None):
    metadata = {"name": "books", "namespace": "library"}
    config_map = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": VALUES}
    live = [shelf(VALUES, namespace="library", uid="1", **record) | (rest or {}), config_map, CRD]
    files = ["-f", write("edited.yaml", yaml.dump(edited, sort_keys=False))]
    files += ["--live", write("live.yaml", yaml.dump_all(live))]
    return run("plan", *files, "--spec", write("spec.yaml", SPEC), "-o", "json")


def plan_registry(live=HEADLESS, **changes):
    edited = copy.deepcopy(yaml.safe_load((HEADLESS / "resource.yaml").read_text()))
    edited["spec"] |= changes
    del edited["status"], edited["metadata"]["namespace"]
    return run("plan", "-f", write("edited.yaml", yaml.dump(edited)), "--live", live)


@pytest.mark.parametrize("record", [MANAGED, APPLIED], ids=["managedFields", "last-applied"])
def test_what_the_operator_filled_in_stays_and_what_the_user_took_out_goes(record):
    result = plan_shelf(shelf({"title": "Tales"}), record)
    assert (result.status, result.findings) == (1, [("changed", "data.colour")])
    assert result.amiss[0]["findings"][0]["expected"] == "oak", "the CRD's default"


def test_an_edit_that_changes_nothing_exits_with_0():
    result = plan_shelf(shelf({"title": "Tales", "colour": "teak"}))
    assert (result.status, result.verdicts) == (0, {"books": "in-sync"})


def test_an_exported_resource_replaces_the_live_one():
    result = plan_shelf(shelf({"title": "Tales", "colour": "teak"}, uid="1"))
    assert result.findings == [("extra", "data.host")]


def test_each_field_that_the_crd_lacks_is_an_error_with_its_line():
    result = plan_shelf(shelf({"titel": "Tales", "boards": [{"width": 1}, {"depth": 2}]}))
    assert result.status == 2
    assert result.json["errors"] == [
        "edited.yaml:6: Shelf has no field spec.titel; did you mean title?",
        "edited.yaml:9: Shelf has no field spec.boards[1].depth",
    ]


def test_a_value_that_the_crd_refuses_is_an_error_with_its_line():
    result = plan_shelf(shelf({"host": "a", "title": 7}))
    (error,) = result.json["errors"]
    assert result.status == 2 and error.startswith("edited.yaml:7: Shelf spec.title ")


@pytest.mark.parametrize(
    ("live", "edited", "error"),
    [
        ({"wood": "ash"}, {"wood": "elm"}, "spec.wood cannot change once it is set"),
        ({}, {"wood": "elm"}, None),
        ({"height": 9}, {"height": 9, "title": "Fables"}, None),
        ({"height": 9}, {"height": 8}, "spec.height "),
        ({"height": 9}, {"height": 9, "depth": 9}, "spec.depth "),
    ],
)
def test_only_a_value_that_changes_has_to_be_valid(live, edited, error):
    result = plan_shelf(shelf(VALUES | edited), rest={"spec": VALUES | live})
    assert result.status == (2 if error else 1) and (error or "") in result.err


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"headless": True}, "has no field headless"),
        ({"metadata": {"name": "catalog", "lables": {}}}, "has no field metadata.lables"),
        ({"kind": "DevfileRegistery"}, "did you mean DevfileRegistry"),
    ],
)
def test_a_slip_outside_the_spec_is_caught_with_no_crd(change, error):
    edited = yaml.safe_load((HEADLESS / "resource.yaml").read_text()) | change
    edited["metadata"].pop("uid", None)
    result = run("plan", "-f", write("edited.yaml", yaml.dump(edited)), "--live", HEADLESS)
    assert result.status == 2 and error in result.err


def test_files_with_no_resource_exit_with_0_and_say_so():
    result = run("plan", "-f", HEADLESS / "live.yaml", "--live", HEADLESS)
    assert result.status == 0 and "the files touch no resource" in result.out


def test_a_version_that_the_crd_lacks_is_an_error():
    result = plan_shelf(shelf({"title": "Tales"}) | {"apiVersion": "example.com/v2"})
    assert result.status == 2 and "does not serve example.com/v2" in result.err


def test_an_error_of_the_operator_blocks_only_the_spec_that_it_speaks_of():
    stalled = {"status": {"conditions": [{"type": "Stalled", "status": "True"}]}}
    assert plan_shelf(shelf(VALUES), rest=stalled).verdicts == {"books": "blocked"}
    edited = shelf(VALUES | {"title": "Fables"})
    assert plan_shelf(edited, rest=stalled).findings == [("changed", "data.title")]


def test_a_built_in_spec_catches_a_misspelt_field_with_no_crd():
    result = plan_registry(headles=True)
    assert result.status == 2
    assert "has no field spec.headles; did you mean headless?" in result.err


def test_the_text_says_what_changes_and_which_pods_restart():
    result = plan_registry(storage={"enabled": True})
    assert result.status == 1
    assert "Deployment catalog-devfile-registry changes. Its pods restart." in result.out
    assert "PersistentVolumeClaim catalog-devfile-registry is created." in result.out


def test_the_text_says_what_data_could_be_lost():
    resource = yaml.safe_load((HEADLESS / "resource.yaml").read_text())
    resource["spec"]["storage"] = {"enabled": True}
    objects = list(yaml.safe_load_all(run("render", "-f", "-", input=yaml.dump(resource)).out))
    for each in objects:
        owner = {key: resource[key] for key in ("apiVersion", "kind")} | {"name": "catalog"}
        each["metadata"]["ownerReferences"] = [owner]
    result = plan_registry(write("live.yaml", yaml.dump_all([resource, *objects])))
    assert "catalog-devfile-registry is deleted. Data could be lost." in result.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["plan"], "usage: specdrift plan"),
        (["plan", "-f", "a", "--live", "b", "--context", "c"], "--live reads files"),
        (["plan", "-f", "a", "--root", "image"], "whose command goes after --"),
    ],
)
def test_misuse_is_explained(arguments, message):
    result = run(*arguments)
    assert result.status == 2 and message in result.err
