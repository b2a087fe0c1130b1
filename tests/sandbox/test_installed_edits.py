"""`plan` and `fix` with an operator that is named by its Deployment or by its manifests."""

import sys

import pytest
import upgraded_gallery
import yaml
from control_plane import ControlPlane
from program import run
from sandboxes import CRD

COMMAND = ["--", sys.executable, "-B", "-S", upgraded_gallery.__file__]
POD = {
    "metadata": {"labels": {"app": "operator"}},
    "spec": {
        "containers": [
            {"name": "manager", "image": "gallery:2", "env": [{"name": "SUFFIX", "value": "-v2"}]}
        ]
    },
}
OPERATOR = {
    "apiVersion": "apps/v1",
    "kind": "Deployment",
    "metadata": {"name": "operator", "namespace": "galleries"},
    "spec": {"selector": {"matchLabels": {"app": "operator"}}, "template": POD},
}


def gallery(namespace, replicas):
    resource = {"apiVersion": "example.com/v1", "kind": "Gallery"}
    metadata = {"name": "a", "namespace": namespace}
    return resource | {"metadata": metadata, "spec": {"replicas": replicas}}


@pytest.fixture(scope="module")
def cluster(servers):
    with ControlPlane() as started:
        started.install_crd(yaml.safe_load(CRD.read_text()))
        started.create_namespace("galleries")
        started.create(OPERATOR)
        yield started


def test_an_edit_is_planned_and_then_carried_out(cluster, tmp_path):
    """The objects have the suffix that only the operator's Deployment gives."""
    namespace = cluster.create_namespace()
    for each in upgraded_gallery.objects(cluster.create(gallery(namespace, 1)), "-v2"):
        cluster.create(each, "gallery-operator")
    release, edited = tmp_path / "release.yaml", tmp_path / "edited.yaml"
    release.write_text(yaml.safe_dump_all([OPERATOR, yaml.safe_load(CRD.read_text())]))
    stopped = OPERATOR | {"spec": OPERATOR["spec"] | {"replicas": 0}}
    edited.write_text(yaml.safe_dump_all([gallery(namespace, 2), stopped]))
    flags = ["--kubeconfig", cluster.kubeconfig, "-n", namespace, "-o", "json"]

    plan = run("plan", "-f", edited, "--operator", "galleries/operator", *flags, *COMMAND)
    assert (plan.status, plan.findings) == (1, [("changed", "spec.replicas")]), plan.err
    assert plan.amiss[0]["name"] == "a-v2" and plan.amiss[0]["findings"][0]["operatorApplies"]
    effects = [
        each["type"] for entry in plan.json["resources"] for each in entry.get("effects", [])
    ]
    assert effects == ["stops-operator"]
    assert cluster.get("apps/v1", "Deployment", "a-v2", namespace)["spec"]["replicas"] == 1

    path = cluster.path("example.com/v1", "Gallery", "a", namespace)
    cluster.request("PATCH", path, {"spec": {"replicas": 2}}, "application/merge-patch+json")
    fix = run("fix", "--yes", "--settle", "0", "--operator-files", release, *flags, *COMMAND)
    assert (fix.status, fix.verdicts) == (0, {"a": "in-sync"}), fix.err
    assert cluster.get("apps/v1", "Deployment", "a-v2", namespace)["spec"]["replicas"] == 2
