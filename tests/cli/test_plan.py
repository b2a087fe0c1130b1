"""The repair plan as the program shows it, and the flags that change it."""

import pytest
from program import run
from routed import audit, deployment, service
from shelves import save

TITLE = "spec.template.spec.containers[server].env[TITLE].value"


def steps(spec, *flags, **live):
    """The plan, with each index replaced by the object's kind."""
    (resource,) = audit(spec, "-o", "json", *flags, **live).json["resources"]
    kinds = [entry["kind"] for entry in resource["objects"]]
    return [
        step | {"object": kinds[step["object"]], "waitsFor": [kinds[i] for i in step["waitsFor"]]}
        for step in resource.get("plan", [])
    ]


def test_each_step_follows_what_it_waits_for():
    assert steps({"port": 9090, "stored": True}, "--complete") == [
        {"object": "PersistentVolumeClaim", "waitsFor": []},
        {"object": "Deployment", "waitsFor": ["PersistentVolumeClaim"]},
        {"object": "Service", "waitsFor": ["Deployment"]},
    ]
    assert "after     Deployment web, which must be repaired first." in audit({"port": 9090}).out


def test_losing_data_takes_a_flag():
    spec = {"title": "New", "inMemory": True}
    (step,) = steps(spec)
    assert step["losesData"] and "--allow-data-loss" in step["withheld"]
    assert "withheld  it could lose data" in audit(spec).out
    assert steps(spec, "--allow-data-loss") == [
        {"object": "Deployment", "waitsFor": [], "losesData": True}
    ]


def test_a_service_is_withheld_if_its_workload_was_not_read():
    (step,) = steps({"port": 9090}, live=[service()])
    assert "the Deployment web was not read" in step["withheld"]


@pytest.mark.parametrize(
    ("selector", "reason"),
    [(None, "it waits for the Deployment web"), ({"app": "web"}, "it relies on another object")],
)
def test_diff_withholds_what_depends_on_another_object(selector, reason):
    desired, live = [service(), deployment()], [service(), deployment()]
    desired[0]["spec"] |= {"selector": {"app": "new"}, "sessionAffinity": "ClientIP"}
    desired[1]["spec"]["template"]["metadata"]["labels"]["app"] = "new"
    if selector:
        live[1]["spec"]["selector"] = {"matchLabels": selector}
    script = run("diff", save("a.yaml", *desired), save("b.yaml", *live), "-o", "kubectl").out
    assert f"# Service library/web: withheld: {reason}" in script
    assert "kubectl patch service" not in script


def test_the_plan_survives_hidden_values():
    assert steps({"port": 9090}, "--hide-values") == steps({"port": 9090})


def written(live, manager, fields, **more):
    entries = [{"manager": "shelf-operator", "fieldsV1": {"f:spec": {"f:template": {}}}}]
    entries += [{"manager": manager, "fieldsV1": {"f:spec": fields}, **more}]
    live["metadata"]["managedFields"] = entries
    return [service(), live]


def retitled_by(manager):
    env = {"f:env": {'k:{"name":"TITLE"}': {"f:value": {}}}}
    pod = {"f:spec": {"f:containers": {'k:{"name":"server"}': env}}}
    return written(deployment(title="Mine"), manager, {"f:template": pod})


def test_a_step_says_which_hand_edits_it_undoes():
    live = retitled_by("kubectl-edit")
    assert steps({}, live=live)[0]["undoesEdits"] == [TITLE]
    assert f"undoes    A hand edit of {TITLE}." in audit({}, live=live).out
    assert f"undoes a hand edit of {TITLE}." in audit({}, "-o", "kubectl", live=live).out


@pytest.mark.parametrize(
    ("spec", "manager"), [({"title": "New"}, "kubectl-edit"), ({}, "shelf-operator")]
)
def test_what_the_resource_sets_or_the_operator_wrote_is_no_override(spec, manager):
    assert steps(spec, "--keep-overrides", live=retitled_by(manager)) == [
        {"object": "Deployment", "waitsFor": []}
    ]


def test_a_kept_override_stays_a_finding_and_leaves_the_patch():
    flags = ("--keep-overrides", "-o", "json")
    result = audit({"replicas": 2}, *flags, live=retitled_by("kubectl-edit"))
    (entry,) = result.amiss
    assert (result.status, entry["action"]) == (1, "manual")
    assert [finding["path"] for finding in entry["findings"]] == ["spec.replicas", TITLE]
    assert entry["patch"] == [{"op": "replace", "path": "/spec/replicas", "value": 2}]


def scaled_by(manager, replicas=5):
    return written(deployment(replicas), manager, {"f:replicas": {}}, subresource="scale")


def test_replicas_are_left_to_an_autoscaler():
    live = scaled_by("kube-controller-manager")
    result = audit({}, "-v", live=live)
    assert result.status == 0 and "an autoscaler (kube-controller-manager) holds" in result.out
    (entry,) = audit({"replicas": 2}, "-o", "json", live=live).amiss
    assert entry["action"] == "manual" and "patch" not in entry


@pytest.mark.parametrize("manager", ["kubectl", "oc", "shelf-operator"])
def test_scaling_by_hand_is_drift(manager):
    (entry,) = audit({}, "-o", "json", live=scaled_by(manager)).amiss
    assert entry["action"] == "patch"
