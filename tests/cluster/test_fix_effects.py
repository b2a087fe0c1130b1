"""Tests the Event that `fix` records, and how `fix --wait` follows a rollout."""

import json

import pytest
from background import Background
from program import run
from registries import grant, merge

FIX = ("fix", "--yes", "--settle", "0s", "-o", "json")
AVAILABLE = {"type": "Available", "status": "True"}
DONE = {"type": "Progressing", "status": "True", "reason": "NewReplicaSetAvailable"}
STUCK = {"type": "Progressing", "status": "False", "reason": "ProgressDeadlineExceeded"}


def test_a_patch_is_recorded_on_the_resource_without_its_values(cluster, namespace, registry):
    registry.edit(telemetry={"key": "hunter2"})
    assert run("fix", "--dry-run", "--settle", "0s").status == 1
    assert cluster.events(namespace) == []
    assert run(*FIX, "--show-secrets").status == 0
    (event,) = cluster.events(namespace)
    assert event["involvedObject"]["uid"] == registry.resource["metadata"]["uid"]
    assert (event["reason"], event["source"]["component"]) == ("DriftPatched", "specdrift")
    assert "Deployment catalog-devfile-registry" in event["message"]
    assert "env[TELEMETRY_KEY]" in event["message"] and "hunter2" not in json.dumps(event)


def test_without_the_right_to_record_it_is_silent(cluster, namespace, registry, tmp_path):
    registry.edit(headless=True)
    kubeconfig = grant(cluster, namespace, tmp_path / "k", ("get list patch", "*"))
    result = run(*FIX, "--kubeconfig", kubeconfig)
    assert (result.status, result.err, cluster.events(namespace)) == (0, "", [])


@pytest.mark.parametrize(
    ("progress", "status", "health"), [(DONE, 0, "Current"), (STUCK, 1, "Failed")]
)
def test_it_follows_the_rollout_to_its_end(cluster, registry, progress, status, health):
    registry.edit(headless=True)
    with Background(*FIX, "--wait", "1h") as job:
        job.wait_for(registry.is_fresh)
        counts = ("replicas", "updatedReplicas", "readyReplicas", "availableReplicas")
        report = dict.fromkeys(counts, 1) | {"conditions": [AVAILABLE, progress]}
        report["observedGeneration"] = registry.live()["metadata"]["generation"]
        merge(cluster, registry.objects["Deployment"], {"status": report}, "controller", "/status")
        result = job.finish()
    (entry,) = result.amiss
    assert (result.status, entry["outcome"], entry["health"]["status"]) == (
        status,
        "applied",
        health,
    )
    assert ("has failed" in result.err) == (health == "Failed")


def test_a_rollout_that_takes_too_long_gives_1(registry):
    registry.edit(headless=True)
    result = run(*FIX, "--wait", "1s")
    assert (result.status, result.json["resources"][0]["verdict"]) == (1, "in-sync")
    assert "catalog-devfile-registry has not finished" in result.err


def test_what_was_not_patched_is_not_waited_for(registry):
    assert run(*FIX, "--wait", "1h").status == 0


def test_a_watch_does_not_wait(registry):
    result = run(*FIX, "--wait", "1s", "--watch")
    assert result.status == 2 and "not both" in result.err
