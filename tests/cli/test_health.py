"""Tests that `health` and `audit` judge the condition that a spec names as its readyCondition."""

import pytest
from program import run
from shelves import SPEC, deployment, save, shelf, write

CLOSED = {"type": "Open", "status": "False", "reason": "NotReady", "message": "Ready at nine"}
OPEN = {"type": "Open", "status": "True"}
WHY = "Open is False (NotReady): Ready at nine"


def judge(command, *objects, flags=("-o", "json"), named="readyCondition: Open\n"):
    spec = write("shelf.yaml", SPEC + named)
    return run(command, "--spec", spec, "-f", save("all.yaml", *objects), *flags)


def shelf_with(conditions, **status):
    resource = shelf() | {"status": {"conditions": conditions, **status}}
    resource["metadata"]["generation"] = 2
    return resource


def ready_deployment():
    counts = dict.fromkeys(["replicas", "updatedReplicas", "readyReplicas", "availableReplicas"], 1)
    progressing = {"type": "Progressing", "status": "True", "reason": "NewReplicaSetAvailable"}
    conditions = [{"type": "Available", "status": "True"}, progressing]
    return deployment() | {"status": {**counts, "conditions": conditions}}


@pytest.mark.parametrize(
    "conditions, status, message",
    [
        ([CLOSED], "InProgress", WHY),
        ([OPEN | {"status": "Unknown"}], "InProgress", "Open is Unknown"),
        ([{"type": "Ready", "status": "False"}, OPEN], "Current", "Open is True"),
        ([], "Current", "it has no Open condition to wait for"),
        (
            [OPEN, CLOSED | {"type": "Stalled", "status": "True"}],
            "Failed",
            "Stalled is True (NotReady): Ready at nine",
        ),
        ([7], "Unknown", "status.conditions[0] is an integer, not a map"),
        ("none", "Unknown", "status.conditions is a string, not a list"),
    ],
)
def test_the_named_condition_stands_for_ready(conditions, status, message):
    result = judge("health", shelf_with(conditions))
    (verdict,) = result.json["objects"]
    assert (verdict["status"], verdict["message"]) == (status, message)
    assert result.status == (status != "Current")


def test_the_reason_shows_beside_an_old_generation():
    (verdict,) = judge("health", shelf_with([CLOSED], observedGeneration=1)).json["objects"]
    assert verdict["message"] == f"its controller has seen generation 1, not 2; {WHY}"


def test_other_kinds_keep_the_verdict_of_kstatus():
    assert judge("health", shelf_with([CLOSED]), named="").status == 0
    assert judge("health", shelf_with([CLOSED]) | {"apiVersion": "other.example/v1"}).status == 0


@pytest.mark.parametrize(
    "api_version, kind, condition",
    [
        ("modelregistry.opendatahub.io/v1beta1", "ModelRegistry", "Available"),
        ("registry.apicur.io/v1", "ApicurioRegistry", "Ready"),
        ("registry.devfile.io/v1alpha1", "DevfileRegistry", "UpdateDevfileRegistry"),
    ],
)
def test_a_known_registry_that_is_not_ready(api_version, kind, condition):
    registry = shelf_with([CLOSED | {"type": condition}]) | {
        "apiVersion": api_version,
        "kind": kind,
    }
    result = run("health", "-f", save("all.yaml", registry))
    assert result.status == 1 and f"{condition} is False (NotReady)" in result.out


def test_audit_counts_the_health_of_the_resource_itself():
    objects = shelf_with([CLOSED]), ready_deployment()
    result = judge("audit", *objects)
    health = {"status": "InProgress", "message": f"Shelf/books: {WHY}"}
    assert (result.status, result.json["resources"][0]["health"]) == (0, health)
    result = judge("audit", *objects, flags=["--fail-on", "health"])
    assert result.status == 1 and f"InProgress: {WHY}" in result.out
    assert judge("audit", *objects, flags=["--fail-on", "health"], named="").status == 0
    assert "nine" not in judge("audit", *objects, flags=["-v", "--hide-values"]).out


@pytest.mark.parametrize("condition", [OPEN, CLOSED])
def test_audit_names_an_object_that_is_worse_than_its_resource(condition):
    stalled = deployment() | {"status": {"conditions": [{"type": "Stalled", "status": "True"}]}}
    (resource,) = judge("audit", shelf_with([condition]), stalled).json["resources"]
    assert resource["health"]["message"] == "Deployment/books: Stalled is True"
