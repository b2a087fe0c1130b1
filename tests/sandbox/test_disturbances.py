"""specdrift probe disturbs the Gallery operator, whose faults show only then."""

import json
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pytest
import yaml
from compat import SAVED_LATER, assert_holds
from sandboxes import CRD, GALLERY, OPERATOR
from test_probe import probe

STATEFUL = [*GALLERY[:-1], str(Path(__file__).with_name("stateful_gallery.py"))]
TEXTS = {"type": "object", "additionalProperties": {"type": "string"}}


@pytest.fixture(autouse=True)
def among_the_operators(monkeypatch):
    monkeypatch.chdir(OPERATOR.parent)


def crd_with(folder, **properties):
    crd = yaml.safe_load(CRD.read_text())
    schema = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    schema["properties"]["spec"]["properties"] = {"image": {"type": "string"}} | properties
    (folder / "crd.yaml").write_text(yaml.safe_dump(crd))
    return folder / "crd.yaml"


def faults_in(result):
    return [
        (each["type"], each["fields"], each.get("disturbance"), each["objects"][0]["kind"])
        for each in result.json["faults"]
    ]


def test_the_sample_is_disturbed_and_what_a_restart_repairs_is_no_fault(tmp_path):
    saved = tmp_path / "saved"
    flags = "-o", "json", "--save", saved, "--env", "LAZY=1"
    result = probe(*flags, faults="once,revision", crd=crd_with(tmp_path))
    assert faults_in(result) == [
        ("loop", [], None, "Deployment"),
        ("missing", [], "deleted", "Service"),
        ("missing", [], "killed", "Service"),
    ]
    assert [each.get("circumstance") for each in result.json["faults"][1:]] == [
        "the Service holiday is deleted",
        "the operator is killed after its creation of Deployment holiday",
    ]
    undecided = result.json["undecided"]
    assert sorted(each["disturbance"] for each in undecided) == ["deleted", "failed"]
    assert all("only when it was started again" in each["reason"] for each in undecided)
    assert (saved / "02-missing-sample/live.yaml").exists()
    assert_holds(json.loads((SAVED_LATER / "outputs/disturbances.json").read_text()), result.json)


def test_a_kill_is_named_with_its_write():
    result = probe("--only", "headless", faults="hasty")
    when = "the operator is killed after its update of the status of Gallery holiday"
    assert f"stale    spec.headless\n  when   {when}\n" in result.out
    assert result.status == 1 and "\n1 fault in Gallery" in result.out


def test_a_failed_write_and_a_rollout_that_sticks(tmp_path):
    crd = crd_with(tmp_path, nodeSelector=TEXTS)
    result = probe("--only", "nodeSelector", "-o", "json", faults="careless,patient", crd=crd)
    assert sorted(faults_in(result)) == [
        ("stale", ["spec.nodeSelector"], "failed", "Deployment"),
        ("stale", ["spec.nodeSelector"], "unschedulable", "Deployment"),
    ]


@pytest.mark.parametrize("faults", ["stuck", ""])
def test_a_stateful_set_needs_its_pending_pod_deleted(tmp_path, faults):
    crd = crd_with(tmp_path, nodeSelector=TEXTS)
    result = probe("--only=nodeSelector", "-o=junit", faults=faults, crd=crd, command=STATEFUL)
    failures = [each.text for each in ElementTree.fromstring(result.out).iter("failure")]
    assert ["its pod holiday-0 stays pending" in each for each in failures] == [True] * bool(faults)
    assert result.status == bool(faults)


def test_a_field_needs_a_verb_that_the_roles_lack(tmp_path):
    def rule(group, resource, *verbs):
        return {"apiGroups": [group], "resources": [resource], "verbs": verbs}

    def made(api_version, kind, **content):
        return {"apiVersion": api_version, "kind": kind, "metadata": {"name": "op"}, **content}

    rbac = "rbac.authorization.k8s.io"
    rules = [rule(group, "*", "*") for group in ("example.com", "apps")]
    rules += [rule("", "*", "get", "create", "update"), rule("networking.k8s.io", "*", "get")]
    role = {"apiGroup": rbac, "kind": "Role", "name": "op"}
    account = {"kind": "ServiceAccount", "name": "op"}
    pod = {"serviceAccountName": "op", "containers": [{"name": "manager", "image": "op"}]}
    manifests = [
        made("apps/v1", "Deployment", spec={"template": {"spec": pod}}),
        made(f"{rbac}/v1", "Role", rules=rules),
        made(f"{rbac}/v1", "RoleBinding", roleRef=role, subjects=[account]),
    ]
    (tmp_path / "op.yaml").write_text("\n---\n".join(map(json.dumps, manifests)))
    only = "--only=ingress.host", "--only=cache.enabled"
    result = probe(*only, "--operator-files", tmp_path / "op.yaml", "-o", "json")
    found = {each["fields"][0]: each["objects"][0] for each in result.json["faults"]}
    assert {field: (each["kind"], each["name"]) for field, each in found.items()} == {
        "spec.cache.enabled": ("Service", "holiday-cache"),
        "spec.ingress.host": ("Ingress", "holiday"),
    }
    assert "cannot delete" in found["spec.cache.enabled"]["message"]
    assert "create ingresses" in found["spec.ingress.host"]["message"]
    assert result.json["invalid"] == []
