"""What the operator's own Deployment, the installed CRD and the resource's status tell."""

import json

import pytest
from program import run
from shelves import save, write

SPEC = """\
specdrift: 1
name: shelf
resource: {group: example.com, kind: Shelf, plural: shelves, versions: [v1]}
managers: [operator]
operator:
  labels: {app: shelf-operator}
  image: /shelf-operator[:@]
  watches: WATCH_NAMESPACE
  params: {image: SHELF_IMAGE}
params: {image: The default image}
version: operator.version
releases:
  - {name: "2.0", if: "declares('spec.format')"}
  - {name: "1.0", if: "!declares('spec.format')"}
errorConditions:
  - {type: StoreUsable, status: "False"}
  - {type: Degraded, status: "True", if: "condition.reason != 'Rolling'"}
objects:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: settings}
    data:
      image: ${params.image}
      title: ${first(spec.title, 'Books')}
      format: {$if: since('2.0'), $then: plain}
"""
OWN_NAMESPACE = {"valueFrom": {"fieldRef": {"fieldPath": "metadata.namespace"}}}


def named(api_version, kind, name, namespace="a", **rest):
    metadata = {"name": name, "namespace": namespace}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **rest}


def operator(tag=":2.0.1", namespace="system", labels=None, **env):
    variables = [
        {"name": name, **(value if isinstance(value, dict) else {"value": value})}
        for name, value in env.items()
    ]
    containers = [
        {"name": "proxy", "image": "example.com/proxy:9.9"},
        {"name": "manager", "image": f"example.com/shelf-operator{tag}", "env": variables},
    ]
    spec = {"template": {"spec": {"containers": containers}}}
    live = named("apps/v1", "Deployment", "manager", namespace, spec=spec)
    live["metadata"]["labels"] = {"app": "shelf-operator", **(labels or {})}
    return live


def crd(*fields):
    schema = {"properties": {"spec": {"properties": {name: {} for name in fields}}}}
    version = {"name": "v1", "served": True, "storage": True}
    version |= {"schema": {"openAPIV3Schema": schema}, "subresources": {"status": {}}}
    spec = {"group": "example.com", "names": {"kind": "Shelf"}, "versions": [version]}
    kind = "CustomResourceDefinition"
    return named("apiextensions.k8s.io/v1", kind, "shelves.example.com", "", spec=spec)


def shelf(*conditions, **spec):
    status = {"conditions": list(conditions)}
    return named("example.com/v1", "Shelf", "books", spec=spec, status=status)


def command(name, *objects, flags=()):
    files = ("--spec", write("spec.yaml", SPEC), "-f", save("all.yaml", *objects))
    return run(name, *files, "-o", "json", *flags)


def audit(*others, resource=None, flags=()):
    """The live ConfigMap is what release 1.0 makes."""
    settings = named("v1", "ConfigMap", "settings", data={"image": "shelf:1", "title": "Books"})
    result = command("audit", resource or shelf(), settings, *others, flags=flags)
    return json.loads(result.out)["resources"][0]


def drift(report):
    return [each["path"] for entry in report["objects"] for each in entry["findings"]]


def is_verified(report):
    return "unverified" not in [note["type"] for note in report["notes"]]


def test_without_evidence_no_release_is_verified():
    report = audit()
    assert (report["verdict"], is_verified(report), "release" in report) == (
        "in-sync",
        False,
        False,
    )


@pytest.mark.parametrize(
    ("evidence", "release", "found"),
    [
        ([operator(":2.0.1"), crd("format")], "2.0", ["data.format"]),
        ([operator(":v1.0.3"), crd()], "1.0", []),
        ([crd("format")], "2.0", ["data.format"]),
        ([crd()], "1.0", []),
        ([operator(":latest"), crd()], "1.0", []),
        ([operator("@sha256:00", labels={"olm.owner": "shelf.v1.0.0"}), crd()], "1.0", []),
    ],
)
def test_the_operators_image_and_the_crd_tell_the_release(evidence, release, found):
    report = audit(*evidence)
    assert (report["release"], is_verified(report), drift(report)) == (release, True, found)


@pytest.mark.parametrize(
    "evidence",
    [
        [operator(":0.9.0"), crd("format")],
        [operator(":1.0.0"), crd("format")],
        [operator("@sha256:00", labels={"olm.owner": "shelf.v0.9.0"}), crd("format")],
    ],
)
def test_evidence_that_fits_no_release_verifies_none(evidence):
    report = audit(*evidence)
    assert (is_verified(report), drift(report)) == (False, [])


def test_a_param_comes_from_the_operators_environment_unless_it_is_given():
    installed = operator(SHELF_IMAGE="shelf:2")
    assert drift(audit(installed)) == ["data.image"]
    assert drift(audit(installed, flags=["--set", "shelf.image=shelf:1"])) == []


@pytest.mark.parametrize(
    ("operators", "counts"),
    [
        ([operator(WATCH_NAMESPACE="", SHELF_IMAGE="x")], True),
        ([operator(WATCH_NAMESPACE="b, a", SHELF_IMAGE="x")], True),
        ([operator(WATCH_NAMESPACE="ab", SHELF_IMAGE="x")], False),
        ([operator(WATCH_NAMESPACE=OWN_NAMESPACE, SHELF_IMAGE="x")], False),
        ([operator(namespace="a", WATCH_NAMESPACE=OWN_NAMESPACE, SHELF_IMAGE="x")], True),
        ([operator(WATCH_NAMESPACE={"valueFrom": {"secretKeyRef": {}}}, SHELF_IMAGE="x")], False),
        ([operator(SHELF_IMAGE="$(MIRROR)/x")], False),
        ([operator(SHELF_IMAGE="x"), operator(namespace="b", SHELF_IMAGE="x")], True),
        ([operator(SHELF_IMAGE="x"), operator(namespace="b", SHELF_IMAGE="y")], False),
        ([operator("-fork:2.0.1", SHELF_IMAGE="x")], False),
    ],
)
def test_only_an_operator_that_surely_serves_the_resource_counts(operators, counts):
    assert drift(audit(*operators)) == (["data.image"] if counts else [])


def test_the_operators_namespace_is_not_taken_for_that_of_a_resource_from_git():
    resource = shelf(title="New")
    del resource["metadata"]["namespace"]
    report = audit(operator(), resource=resource)
    assert (report["namespace"], drift(report)) == ("a", ["data.title"])


UNUSABLE = {"type": "StoreUsable", "status": "False", "reason": "Denied", "message": "no access"}


@pytest.mark.parametrize(
    ("condition", "is_error"),
    [
        (UNUSABLE, True),
        (UNUSABLE | {"status": "True"}, False),
        (UNUSABLE | {"observedGeneration": 4}, True),
        (UNUSABLE | {"observedGeneration": 3}, False),
        ({"type": "Degraded", "status": "True", "reason": "BadConfig"}, True),
        ({"type": "Degraded", "status": "True", "reason": "Rolling"}, False),
        ({"type": "Stalled", "status": "True"}, True),
    ],
)
def test_a_resource_that_its_operator_cannot_apply_is_blocked_and_has_failed(condition, is_error):
    resource = shelf(condition, title="New")
    resource["metadata"]["generation"] = 4
    report = audit(resource=resource)
    assert report["verdict"] == ("blocked" if is_error else "drifted")
    assert ("patch" in json.dumps(report)) != is_error
    health = command("health", resource)
    assert (health.status, "Failed" in health.out) == (int(is_error), is_error)


def test_the_reason_has_the_operators_words_without_its_secrets():
    assert "StoreUsable is False (Denied): no access" in audit(resource=shelf(UNUSABLE))["reason"]
    leaky = UNUSABLE | {"message": "cannot reach postgres://me:wombat7@db/books"}
    assert "wombat7" not in json.dumps(audit(resource=shelf(leaky)))


@pytest.mark.parametrize(
    ("state", "is_down"),
    [
        ({}, False),
        ({"status": {"observedGeneration": 1, "availableReplicas": 1}}, False),
        ({"status": {"observedGeneration": 1}}, True),
    ],
)
def test_an_operator_that_is_not_running_is_named(state, is_down):
    notes = [note["message"] for note in audit(operator() | state)["notes"]]
    assert any("not running: its Deployment system/manager" in note for note in notes) == is_down


def test_a_param_may_come_through_the_downward_api():
    field = {"fieldRef": {"fieldPath": "metadata.annotations['image']"}}
    installed = operator(SHELF_IMAGE={"valueFrom": field})
    installed["spec"]["template"]["metadata"] = {"annotations": {"image": "shelf:2"}}
    assert drift(audit(installed)) == ["data.image"]


ROLLED_OUT = {"observedGeneration": 2, "replicas": 1, "updatedReplicas": 1, "availableReplicas": 1}


@pytest.mark.parametrize(
    ("metadata", "status", "doubt"),
    [
        ({}, {}, None),
        ({}, {"updatedReplicas": 0}, "has not rolled out"),
        ({}, {"replicas": 2}, "has not rolled out"),
        ({"generation": 3}, {}, "has not rolled out"),
        ({"deletionTimestamp": "2026-01-01T00:00:00Z"}, {}, "is being deleted"),
    ],
)
def test_a_template_that_is_not_what_runs_is_no_evidence(metadata, status, doubt):
    installed = operator(":0.9.0", SHELF_IMAGE="shelf:2") | {"status": ROLLED_OUT | status}
    installed["metadata"] |= {"generation": 2} | metadata
    report = audit(installed)
    assert ("0.9.0" in json.dumps(report)) == (not doubt)
    installed["spec"] = operator(SHELF_IMAGE="shelf:2")["spec"]
    report = audit(installed)
    assert drift(report) == ([] if doubt else ["data.image"])
    assert not doubt or f"the operator's own Deployment {doubt}" in json.dumps(report)
