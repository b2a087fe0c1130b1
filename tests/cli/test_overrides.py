"""What a patch leaves to others: scaled replicas, hand edits, and the operator's own volumes."""

import pytest
from program import run
from routed import audit, deployment, named, service
from shelves import save, write


def written(live, manager, fields, **more):
    live["metadata"]["managedFields"] = [
        {"manager": "shelf-operator", "fieldsV1": {"f:spec": {"f:template": {}}}},
        {"manager": manager, "fieldsV1": {"f:spec": fields}, **more},
    ]
    return [service(), live]


def autoscaler(target="web", minimum=1, **metadata):
    spec = {"scaleTargetRef": {"kind": "Deployment", "name": target}, "minReplicas": minimum}
    made = named("autoscaling/v2", "HorizontalPodAutoscaler", "mine", spec=spec)
    made["metadata"] |= metadata
    return made


def undone(result):
    (resource,) = result.json["resources"]
    return [path for step in resource["plan"] for path in step.get("undoesEdits", [])]


@pytest.mark.parametrize(
    ("replicas", "scaler", "status"),
    [
        (3, autoscaler(), 0),
        (3, autoscaler(namespace=None), 0),
        (3, autoscaler(namespace="elsewhere"), 1),
        (3, autoscaler("other"), 1),
        (0, autoscaler(), 1),
        (0, autoscaler(minimum=0), 0),
        (0, autoscaler(ownerReferences=[{"kind": "ScaledObject", "name": "mine"}]), 0),
    ],
)
def test_an_autoscaler_that_the_spec_does_not_name_holds_the_replicas(replicas, scaler, status):
    live = written(deployment(replicas), "kubectl", {"f:replicas": {}}, subresource="scale")
    result = audit({}, "-v", live=[*live, scaler])
    assert result.status == status
    assert ("an autoscaler (mine) holds the replicas" in result.out) == (status == 0)


@pytest.mark.parametrize(("replicas", "action"), [(1, "patch"), (3, "manual")])
def test_the_operators_own_autoscaler_holds_the_replicas_only_once_it_has_scaled(replicas, action):
    owners = [{"apiVersion": "example.com/v1", "kind": "Shelf", "name": "web"}]
    live = written(deployment(replicas), "kubectl-annotate", {})
    live[1]["metadata"]["ownerReferences"] = owners
    result = audit({"replicas": 2}, "-o", "json", live=[*live, autoscaler(ownerReferences=owners)])
    assert result.amiss[0]["action"] == action


def test_a_scale_to_zero_is_a_hand_edit_though_it_has_no_manager():
    live = written(deployment(0), "kubectl-annotate", {})
    assert undone(audit({}, "-o", "json", live=live)) == ["spec.replicas"]
    assert "patch" not in audit({}, "-o", "json", "--keep-overrides", live=live).amiss[0]
    assert "patch" in audit({"replicas": 2}, "-o", "json", "--keep-overrides", live=live).amiss[0]
    plain = deployment(0)
    del plain["metadata"]["managedFields"]
    assert undone(audit({}, "-o", "json", live=[service(), plain])) == []


def test_a_scale_to_zero_is_the_autoscalers_if_one_has_used_the_subresource():
    result = audit({}, "-v", live=written(deployment(0), "keda", {}, subresource="scale"))
    assert result.status == 0 and "an autoscaler (keda) holds" in result.out


SPEC = """\
specdrift: 1
name: shelf
resource: {group: example.com, kind: Shelf, plural: shelves, versions: [v1]}
managers: [shelf-operator]
objects:
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      template:
        spec:
          containers:
            - name: server
              env:
                - {$if: spec.quiet, name: QUIET, value: "true"}
                - {$if: spec.stored, name: INDEX, value: /data/index}
              volumeMounts: [{$if: spec.stored, name: data, mountPath: /data}]
          volumes: [{$if: spec.stored, name: data, persistentVolumeClaim: {claimName: books}}]
"""


def audit_pod(spec, live, *flags):
    objects = save("all.yaml", named("example.com/v1", "Shelf", spec=spec), live)
    return run("audit", "--spec", write("spec.yaml", SPEC), "-f", objects, "-o", "json", *flags)


def in_server(fields):
    return {"f:template": {"f:spec": {"f:containers": {'k:{"name":"server"}': fields}}}}


@pytest.mark.parametrize(("spec", "is_hand_edit"), [({}, True), ({"quiet": False}, False)])
def test_a_switch_that_is_unset_does_not_set_its_entry(spec, is_hand_edit):
    live = deployment()
    live["spec"]["template"]["spec"]["containers"][0]["env"] = [{"name": "QUIET", "value": "true"}]
    written(live, "kubectl-set", in_server({"f:env": {'k:{"name":"QUIET"}': {".": {}}}}))
    assert bool(undone(audit_pod(spec, live))) == is_hand_edit
    (entry,) = audit_pod(spec, live, "--keep-overrides").amiss
    assert ("patch" not in entry) == is_hand_edit


def stored(volume="data", claim="books", path="/data", manager="shelf-operator"):
    live = deployment()
    pod = live["spec"]["template"]["spec"]
    pod["volumes"] = [{"name": volume, "persistentVolumeClaim": {"claimName": claim}}]
    pod["containers"][0]["volumeMounts"] = [{"name": volume, "mountPath": path}]
    pod["containers"][0]["env"] = [{"name": "INDEX", "value": f"{path}/index"}]
    mount = {f'k:{{"mountPath":"{path}"}}': {".": {}}}
    written(live, manager, in_server({"f:volumeMounts": mount}))
    return live


@pytest.mark.parametrize(
    ("live", "message"),
    [
        (stored(volume="storage"), "the volume storage seems to be this one, renamed"),
        (stored(path="/srv"), "the mount at /srv seems to be this one, moved"),
        (stored(path="/srv"), "it needs the mount at /data, which cannot be added"),
    ],
)
def test_no_twin_of_a_volume_or_a_mount_is_added(live, message):
    (entry,) = audit_pod({"stored": True}, live).amiss
    assert "patch" not in entry
    assert message in [finding["message"] for finding in entry["findings"]]


@pytest.mark.parametrize(
    "live", [stored(volume="other", claim="maps"), stored(path="/srv", manager="injector")]
)
def test_another_source_or_somebody_elses_mount_is_no_twin(live):
    (entry,) = audit_pod({"stored": True}, live).amiss
    assert entry["action"] == "patch"
