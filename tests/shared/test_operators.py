"""What holds for all recorded operators, with no flags."""

import json

import pytest
from recordings import DATA, audit, recordings, specdrift


def has_deployment(recording):
    items = json.loads((DATA / f"{recording}.json").read_text())["items"]
    return any(item["kind"] == "Deployment" for item in items)


FRESH = list(filter(has_deployment, recordings("*/states/*") + recordings("devfile/v0.*/*")))
FRESH += recordings("more/*/states/*")
CRDS = recordings("*/crd") + recordings("more/*/crd")
REFUSED = recordings("*/updates/*--blocked-*") + recordings("more/*/blocked/*")
STUCK = [
    "model-registry/updates/minimal--no-database",
    "quay/updates/volume-size--minimal",
    "quay/updates/minimal--storage-class",
    "quay/updates/many-large--many-small",
]
LEFTOVERS = [
    "apicurio/updates/keycloak--minimal",
    "apicurio/updates/sql--minimal",
    "apicurio/updates/pod-labels-annotations--minimal",
    "more/apicurio3/updates/kubernetesops--minimal",
    "model-registry/updates/postgres-generate-true--minimal",
    "quay/updates/minimal--backends-unmanaged",
    "quay/updates/minimal--hpa-unmanaged",
    "openshift-image-registry/updates/config-overrides--minimal",
    "openshift-image-registry/updates/many-infra--removed",
]


@pytest.mark.parametrize("recording", FRESH)
def test_a_fresh_installation_is_quiet(recording):
    status, resource = audit(recording)
    assert (status, resource["verdict"]) == (0, "in-sync")


@pytest.mark.parametrize("recording", REFUSED)
def test_a_refused_update_is_blocked(recording):
    status, resource = audit(recording)
    assert (status, resource["verdict"]) == (1, "blocked")


@pytest.mark.parametrize("recording", STUCK + LEFTOVERS)
def test_a_stuck_or_untidy_update_is_found(recording):
    assert audit(recording)[0] == 1


@pytest.mark.parametrize(
    "recording", sorted(set(recordings("more/apicurio3/updates/*")) - set(LEFTOVERS))
)
def test_an_update_that_the_operator_got_right_is_quiet(recording):
    status, resource = audit(recording, "--complete")
    assert (status, resource["verdict"]) == (0, "in-sync")


def test_a_paused_resource_is_skipped():
    status, resource = audit("openshift-image-registry/updates/minimal--unmanaged")
    assert (status, resource["verdict"]) == (0, "skipped")


@pytest.mark.parametrize("crd", CRDS)
def test_each_spec_lints_clean_against_its_crd(crd):
    status, report = specdrift("lint", crd.split("/")[-2], "--crd", DATA / f"{crd}.json")
    assert (status, report["problems"]) == (0, [])


@pytest.mark.parametrize("crd", CRDS)
def test_no_crd_loses_status_writes(crd):
    [diagnosis] = specdrift("doctor", "-f", DATA / f"{crd}.json")[1]["crds"]
    problems = [problem for version in diagnosis["versions"] for problem in version["problems"]]
    assert [problem["code"] for problem in problems if problem["severity"] == "error"] == []
