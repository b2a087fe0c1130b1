"""`specdrift doctor` and `specdrift health` on a cluster."""

import json
import secrets

import pytest
from background import Background
from program import run
from registries import DEVFILE, Requests, make_crd, merge

READY = dict.fromkeys(["replicas", "updatedReplicas", "readyReplicas", "availableReplicas"], 1) | {
    "observedGeneration": 1,
    "conditions": [
        {"type": "Available", "status": "True"},
        {"type": "Progressing", "status": "True", "reason": "NewReplicaSetAvailable"},
    ],
}
STALLED = {"type": "Progressing", "status": "False", "reason": "ProgressDeadlineExceeded"}


# ---- doctor ----


@pytest.fixture
def shelves(cluster, admin):
    """An installed CRD with no status subresource."""
    crd = make_crd(f"{secrets.token_hex(4)}.example.com/v1", "Shelf", "shelves")
    cluster.install_crd(crd)
    return crd


def problems(result):
    (crd,) = result.json["crds"]
    return crd["versions"][0]["problems"]


def test_doctor_finds_a_fault_and_its_patch_mends_it(cluster, shelves):
    name = shelves["metadata"]["name"]
    result = run("doctor", name, "-o", "json")
    (problem,) = problems(result)
    assert (result.status, problem["code"]) == (1, "no-status-subresource")
    assert problem["severity"] == "warning"
    cluster.kubectl("patch", "crd", name, "--type=json", "-p", json.dumps(problem["patch"]))
    assert run("doctor", name).status == 0
    assert name in [crd["name"] for crd in run("doctor", "-o", "json").json["crds"]]


def test_doctor_compares_with_the_shipped_crd(shelves):
    shelves["spec"]["versions"][0]["subresources"] = {"status": {}}
    result = run("doctor", "--expect", "-", "-o", "json", input=json.dumps(shelves))
    assert [problem["severity"] for problem in problems(result)] == ["error"]


def test_doctor_predicts_for_the_resources_of_a_namespace(cluster, namespace, shelves):
    shelf = {"apiVersion": f"{shelves['spec']['group']}/v1", "kind": "Shelf", "status": {"up": 1}}
    cluster.create(shelf | {"metadata": {"name": "main", "namespace": namespace}})
    result = run("doctor", shelves["metadata"]["name"], "-n", namespace, "-o", "json")
    (entry,) = result.json["resources"]
    assert (entry["update"]["code"], entry["updateStatus"]["code"]) == (200, 404)


def test_doctor_says_what_it_cannot_find(shelves):
    result = run("doctor", "shelves")
    assert result.status == 2 and "PLURAL.GROUP" in result.err
    result = run("doctor", shelves["metadata"]["name"], "-n", "no-such-place")
    assert result.status == 2 and "does not exist" in result.err


def test_audit_warns_of_a_crd_that_loses_status_writes(cluster, registry):
    cluster.install_crd(make_crd(*DEVFILE, "devfileregistries"))
    try:
        result = run("audit", "-o", "json")
        assert run("audit", "--fail-on", "status-writes").status == 1
    finally:
        cluster.install_crd(make_crd(*DEVFILE, "devfileregistries", subresource=True))
    assert (result.status, result.json["warnings"][0]["code"]) == (0, "no-status-subresource")


# ---- health ----


def statuses(result):
    return {entry["kind"]: entry["status"] for entry in result.json["objects"]}


def set_status(registry, status):
    merge(registry.cluster, registry.objects["Deployment"], {"status": status}, None, "/status")


def test_health_judges_the_registries_and_their_objects(registry):
    result = run("health", "-o", "json", "--wait", "100ms")
    assert (result.status, statuses(result)["Deployment"]) == (1, "InProgress")
    assert [run("audit").status, run("audit", "--fail-on", "health").status] == [0, 1]
    set_status(registry, READY)
    result = run("health", "-o", "json")
    assert (result.status, len(statuses(result))) == (0, 5)


def test_health_takes_kinds_as_kubectl_does(registry):
    result = run("health", "-o", "json", "svc", "deployments.apps/catalog-devfile-registry")
    assert statuses(result) == {"Service": "Current", "Deployment": "InProgress"}
    for operand, words in {"deploy/none": "does not exist", "gadgets": "no kind"}.items():
        result = run("health", operand)
        assert result.status == 2 and words in result.err


@pytest.mark.parametrize(
    ("status", "outcome"),
    [(READY, (0, "Current")), (READY | {"conditions": [STALLED]}, (1, "Failed"))],
)
def test_health_waits_for_an_object_to_appear_and_settle(cluster, make_registry, status, outcome):
    requests = Requests(cluster)
    with Background("health", "deploy/catalog-devfile-registry", "--wait", "1h") as job:
        job.wait_for(lambda: requests("get", "deployments"))
        set_status(make_registry(), status)
        result = job.finish()
    assert (result.status, result.out.split()[0]) == outcome
