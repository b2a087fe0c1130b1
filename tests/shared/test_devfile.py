"""The devfile operator's wrong updates, and what other writers did behind it."""

import pytest
from recordings import audit, findings, recordings

RIGHT_UPDATES = ["headless-true", "ingress-domain", "telemetry-key", "tls-secret"]
POD = "spec.template.spec"
HEADLESS = f"{POD}.containers[devfile-registry].env[REGISTRY_HEADLESS]"


def test_exactly_the_eleven_wrong_updates_are_flagged():
    statuses = {name: audit(name, "--complete")[0] for name in recordings("devfile/updates/*")}
    right = [f"devfile/updates/minimal--{name}" for name in RIGHT_UPDATES]
    assert [name for name, status in statuses.items() if status == 0] == right
    assert list(statuses.values()).count(1) == 11


@pytest.mark.parametrize("to", ["headless-false", "minimal"])
def test_the_variable_left_behind_is_the_only_finding(to):
    _, resource = audit(f"devfile/updates/headless-true--{to}", "--complete")
    [finding] = findings(resource)
    assert (finding["type"], finding["path"]) == ("extra", HEADLESS)
    assert (finding["because"], finding["manager"]) == (["spec.headless"], "manager")


def test_the_change_that_an_older_operator_ignored():
    status, resource = audit("devfile/before-pr-102/minimal--headless-true", "--complete")
    assert status == 1
    assert {(finding["type"], finding["path"]) for finding in findings(resource)} == {
        ("missing", HEADLESS),
        ("extra", f"{POD}.containers[devfile-registry].startupProbe"),
        ("extra", f"{POD}.containers[registry-viewer]"),
    }


@pytest.mark.parametrize("name", ["webhook-sidecar", "rollout-restart"])
def test_a_webhooks_sidecar_and_a_restart_are_not_drift(name):
    status, resource = audit(f"devfile/other-writers/{name}", "--complete")
    assert (status, resource["verdict"]) == (0, "in-sync")


@pytest.mark.parametrize(
    ("name", "place", "manager"),
    [
        ("sidecar-patched", "containers[log-shipper]", "kubectl-patch"),
        ("set-env", "containers[devfile-registry].env[DEBUG]", "kubectl-set"),
    ],
)
def test_what_a_person_adds_is_drift_with_no_patch(name, place, manager):
    status, resource = audit(f"devfile/other-writers/{name}", "--complete")
    [finding] = findings(resource)
    assert (status, finding["path"], finding["manager"]) == (1, f"{POD}.{place}", manager)
    assert not any("patch" in entry for entry in resource["objects"])


def test_a_changed_image_is_flagged_with_its_manager():
    status, resource = audit("devfile/other-writers/set-image", "--complete")
    [finding] = findings(resource)
    assert (status, finding["path"]) == (1, f"{POD}.containers[oci-registry].image")
    assert finding["manager"] == "kubectl-set"


def test_a_mirror_is_quiet_once_declared(tmp_path):
    rules = tmp_path / "rules.yaml"
    rules.write_text("specdrift: 1\nrewrites: [{from: quay.io/, to: mirror.example/quay/}]\n")
    recording = "devfile/other-writers/webhook-image-mirror"
    assert len(findings(audit(recording, "--complete")[1])) == 3
    assert audit(recording, "--complete", "--ignore", rules)[0] == 0


def test_an_upgrade_leaves_the_old_objects_behind():
    _, resource = audit("devfile/other-writers/upgraded-from-v0.2.0", "--complete")
    amiss = [entry for entry in resource["objects"] if entry["action"] != "none"]
    assert {(entry["action"], entry["kind"], entry["name"]) for entry in amiss} == {
        ("delete", "Deployment", "catalog"),
        ("delete", "Service", "catalog"),
        ("delete", "Ingress", "catalog"),
        ("delete", "ConfigMap", "catalog-registry-config"),
    }


@pytest.mark.parametrize("recording", recordings("devfile/v0.*/*"))
def test_an_older_release_is_told_from_its_objects(recording):
    status, resource = audit(recording, "--complete")
    assert (status, resource["release"]) == (0, recording.split("/")[1])
