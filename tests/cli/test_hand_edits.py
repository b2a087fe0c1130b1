"""An audit accounts for what people edited, and says "in sync" only of what it looked at."""

import json

import pytest
import routed
from program import run
from shelves import ENV, audit, deployment, save, shelf, write

POD = "spec.template.spec"
SERVER = 'k:{"name":"server"}'


def with_pod(manager, pod, fields, live=None):
    """The Deployment after `manager` has merged `pod` into it, and so come to own `fields`."""
    live = live or deployment()
    containers = live["spec"]["template"]["spec"]["containers"]
    containers[0] |= pod.pop("server", {})
    containers += pod.pop("containers", [])
    live["spec"]["template"]["spec"] |= pod
    own = {"f:containers": {SERVER: {".": {}, "f:name": {}}}}
    live["metadata"]["managedFields"] = [
        {"manager": name, "fieldsV1": {"f:spec": {"f:template": {"f:spec": owned}}}}
        for name, owned in (("shelf-operator", own), (manager, fields))
    ]
    live["metadata"]["managedFields"][1]["time"] = "2030-01-01T00:00:00Z"
    return live


def in_server(fields):
    return {"f:containers": {SERVER: fields}}


TRACE = [{"name": "TITLE", "value": "Books"}, {"name": "TRACE", "value": "1"}]
ADDITIONS = {
    f"{POD}.hostNetwork": ({"hostNetwork": True}, {"f:hostNetwork": {}}),
    f"{POD}.containers[server].command": (
        {"server": {"command": ["sleep", "infinity"]}},
        in_server({"f:command": {}}),
    ),
    f"{POD}.containers[server].securityContext.privileged": (
        {"server": {"securityContext": {"privileged": True}}},
        in_server({"f:securityContext": {".": {}, "f:privileged": {}}}),
    ),
    f"{ENV}[TRACE]": (
        {"server": {"env": TRACE}},
        in_server({"f:env": {'k:{"name":"TRACE"}': {".": {}, "f:name": {}, "f:value": {}}}}),
    ),
    f"{POD}.containers[shell]": (
        {"containers": [{"name": "shell", "image": "shell:1"}]},
        {"f:containers": {'k:{"name":"shell"}': {".": {}, "f:name": {}, "f:image": {}}}},
    ),
}


def added(path, manager):
    pod, fields = json.loads(json.dumps(ADDITIONS[path]))
    return with_pod(manager, pod, fields)


@pytest.mark.parametrize("manager", ["kubectl-edit", "oc", "Mozilla", "rancher"])
@pytest.mark.parametrize("path", ADDITIONS)
def test_an_addition_by_hand_is_drift_with_no_patch(path, manager):
    result = audit([shelf(), added(path, manager)], "-o", "json")
    (entry,) = result.amiss
    (finding,) = entry["findings"]
    assert (result.status, entry["action"], "patch" in entry) == (1, "manual", False)
    assert (finding["path"], finding["manager"], finding["time"][:4]) == (path, manager, "2030")


@pytest.mark.parametrize("path", ADDITIONS)
def test_the_waiver_that_is_shown_accepts_it_and_strict_patches_it(path):
    objects = [shelf(), added(path, "kubectl-edit")]
    waiver = audit(objects, "-o", "json").amiss[0]["findings"][0]["acceptWith"]
    rules = write("rules.json", json.dumps({"specdrift": 1, "waivers": [waiver]}))
    waived = audit(objects, "-o", "json", "--ignore", rules)
    assert (waived.status, waived.json["summary"]["waived"]) == (0, 1)
    assert audit(objects, "-o", "json", "--strict").amiss[0]["action"] == "patch"


@pytest.mark.parametrize("path", ADDITIONS)
def test_a_controllers_addition_stays_and_so_does_any_in_a_diff(path):
    assert audit([shelf(), added(path, "injector")]).status == 0
    files = save("desired.yaml", deployment()), save("live.yaml", added(path, "kubectl-edit"))
    assert run("diff", *files, "--manager", "shelf-operator").status == 0


def test_the_summary_counts_what_others_added():
    result = audit([shelf(), added(f"{ENV}[TRACE]", "injector")])
    assert "1 addition by others kept" in result.out


def test_an_addition_holds_back_no_other_patch():
    resource = shelf(env=[{"name": "COLOUR", "value": "red"}])
    (entry,) = audit([resource, added(f"{ENV}[TRACE]", "kubectl-edit")], "-o", "json").amiss
    assert "COLOUR" in json.dumps(entry["patch"]) and "remove" not in json.dumps(entry["patch"])


def test_an_edit_that_gives_the_resource_what_it_asks_for_is_no_drift():
    resource = shelf(env=[{"name": "TRACE", "value": "1"}])
    assert audit([resource, added(f"{ENV}[TRACE]", "kubectl-edit")]).status == 0


@pytest.mark.parametrize(
    ("manager", "stamp"),
    [("kubectl-rollout", "kubectl.kubernetes.io/restartedAt"), ("rancher", "cattle.io/timestamp")],
)
def test_a_restart_is_no_drift(manager, stamp):
    live = with_pod(manager, {}, {})
    live["spec"]["template"]["metadata"] = {"annotations": {stamp: "2030-01-01T00:00:00Z"}}
    owned = {"f:metadata": {"f:annotations": {".": {}, f"f:{stamp}": {}}}}
    live["metadata"]["managedFields"][1]["fieldsV1"] = {"f:spec": {"f:template": owned}}
    assert "1 in sync; nothing unchecked" in audit([shelf(), live]).out


def test_an_edit_of_a_value_that_is_not_known_says_that_much():
    live = with_pod("kubectl-set", {"server": {"image": "mine:1"}}, in_server({"f:image": {}}))
    (entry,) = audit([shelf(image=None), live], "-o", "json").amiss
    (finding,) = entry["findings"]
    assert "right value is not known" in finding["message"] and "--set" in finding["message"]
    assert "expected" not in finding and "patch" not in entry


def test_without_managed_fields_the_summary_says_what_cannot_be_seen():
    summary = audit([shelf(), deployment()]).out.splitlines()[-1]
    assert "hand edits cannot be seen in 1 object" in summary and "--show-managed-fields" in summary
    assert "nothing unchecked" not in summary


def test_an_unchecked_resource_gives_2_whatever_stands_beside_it():
    assert audit([shelf(), deployment(), shelf("films")]).status == 2
    assert audit([shelf(), deployment(TITLE="Old"), shelf("films")], "--exit-zero").status == 2


def test_a_resource_whose_workload_was_not_given_is_not_in_sync():
    service = routed.audit({}, "-o", "json", live=[routed.service()])
    (report,) = service.json["resources"]
    assert (service.status, report["verdict"]) == (2, "unchecked")
    assert "its Deployment web was not compared" in report["reason"]


def accepts_all(objects):
    findings = audit(objects, "-o", "json").amiss[0]["findings"]
    rules = {"specdrift": 1, "waivers": [finding["acceptWith"] for finding in findings]}
    return audit(objects, "--ignore", write("rules.json", json.dumps(rules))).status == 0


def test_the_waiver_also_accepts_an_addition_that_two_tools_wrote():
    live = added(f"{ENV}[TRACE]", "kubectl-edit")
    fields = in_server({"f:env": {'k:{"name":"TRACE"}': {"f:value": {}}}})
    live["metadata"]["managedFields"].append(
        with_pod("kubectl-patch", {}, fields)["metadata"]["managedFields"][1]
    )
    assert accepts_all([shelf(), live])


@pytest.mark.parametrize(("manager", "status"), [("kubectl-set", 1), ("pinning-controller", 0)])
def test_a_digest_that_a_person_pinned_is_drift(manager, status):
    pinned = {"server": {"image": "shelf:1@sha256:" + "a" * 64}}
    result = audit([shelf(), with_pod(manager, pinned, in_server({"f:image": {}}))])
    assert result.status == status
    assert ("wants   a value that is not known" in result.out) == bool(status)


def test_a_scale_to_zero_is_an_edit_by_hand_though_it_has_no_manager():
    live = with_pod("kubectl-annotate", {}, {})
    live["spec"]["replicas"] = 0
    assert audit([shelf(), live], "-o", "json").findings == [("extra", "spec.replicas")]
    assert accepts_all([shelf(), live])


@pytest.mark.parametrize(("flags", "status"), [([], 0), (["--strict"], 1)])
def test_what_another_fills_into_an_empty_selector_is_its_addition(flags, status):
    def webhooks(selector, **metadata):
        return {
            "apiVersion": "admissionregistration.k8s.io/v1",
            "kind": "ValidatingWebhookConfiguration",
            "metadata": {"name": "gate", **metadata},
            "webhooks": [{"name": "a", "objectSelector": selector}],
        }

    managers = [
        {"manager": name, "fieldsV1": {"f:webhooks": {'k:{"name":"a"}': fields}}}
        for name, fields in (("own", {".": {}}), ("enforcer", {"f:objectSelector": {}}))
    ]
    live = webhooks({"matchLabels": {"a": "b"}}, managedFields=managers)
    files = save("desired.yaml", webhooks({})), save("live.yaml", live)
    assert run("diff", *files, "--manager", "own", *flags).status == status


@pytest.mark.parametrize("path", ADDITIONS)
def test_a_controllers_addition_is_counted_where_the_spec_is_silent(path):
    assert audit([shelf(), added(path, "injector")], "-o", "json").json["summary"]["foreign"] == 1


def owned(api_version, kind, name, owner):
    reference = {key: owner[key] for key in ("apiVersion", "kind")} | {
        "name": owner["metadata"]["name"]
    }
    metadata = {"name": name, "namespace": "library", "ownerReferences": [reference]}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": {}}


def test_a_workload_that_belongs_to_it_through_another_resource_is_named():
    cache = owned("cache.example/v1", "Cache", "hot", shelf())
    result = audit([shelf(), deployment(), cache, owned("apps/v1", "StatefulSet", "redis", cache)])
    assert (result.status, result.err) == (2, "")
    assert (
        "StatefulSet redis was not compared" in result.out and "through the Cache hot" in result.out
    )


def test_a_nested_resource_with_a_spec_answers_for_its_own_workloads():
    inner = shelf("inner") | {"metadata": owned("", "", "inner", shelf())["metadata"]}
    workload = deployment("inner")
    workload["metadata"] |= owned("", "", "inner", inner)["metadata"]
    assert audit([shelf(), deployment(), inner, workload]).status == 0


def test_a_cron_job_that_nothing_describes_is_named():
    result = audit([shelf(), deployment(), owned("batch/v1", "CronJob", "sweep", shelf())], "-v")
    assert "CronJob sweep" in result.out and "1 place unchecked" in result.out
