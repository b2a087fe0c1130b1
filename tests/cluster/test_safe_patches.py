"""What only a server can tell about a patch, and the few changes that it takes against the rule."""

import json

import pytest
from background import Background
from program import run
from registries import grant, make_crd, merge, path_of

STORE = ("safe.example.com/v1", "Store")
SPEC = """\
specdrift: 1
name: store
resource: {group: safe.example.com, kind: Store, plural: stores, versions: [v1]}
managers: [operator]
operator: {labels: {app: store-operator}, watches: WATCH, params: {image: IMAGE}}
params: {image: The image}
version: operator.version
releases: [{name: "1", if: "declares('spec')"}]
errorConditions: [{type: Usable, status: "False"}]
objects:
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: web}
    spec:
      selector: {matchLabels: {app: "${first(spec.app, 'web')}"}}
      revisionHistoryLimit: ${first(spec.history, 10)}
      template:
        spec:
          containers:
            - name: web
              image: ${params.image}
              env: [{$if: spec.debug, name: DEBUG, value: "1"}]
              envFrom: [{$each: spec.envFrom}]
          volumes: [{$each: spec.volumes}]
      volumeClaimTemplates:
        - metadata: {name: data}
          spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
"""
FIX = ("fix", "--yes", "--settle", "0s", "-o", "json")


def claim_spec(size):
    return {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}}


def workload(kind, name, namespace, app, container, **spec):
    template = {"metadata": {"labels": {"app": app}}, "spec": {"containers": [container]}}
    spec |= {"selector": {"matchLabels": {"app": app}}, "template": template}
    metadata = {"name": name, "namespace": namespace, "labels": {"app": app}}
    return {"apiVersion": "apps/v1", "kind": kind, "metadata": metadata, "spec": spec}


@pytest.fixture(scope="module", autouse=True)
def definition(cluster):
    anything = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    schema = anything | {"properties": {"spec": anything}}
    cluster.install_crd(make_crd(*STORE, "stores", schema=schema))


class Store:
    """A resource and its StatefulSet, in sync."""

    def __init__(self, cluster, namespace, folder):
        self.cluster, self.namespace = cluster, namespace
        (folder / "spec.yaml").write_text(SPEC)
        self.flags = ("--spec", folder / "spec.yaml")
        self.resource = self.create(*STORE, "books", spec={})
        templates = [{"metadata": {"name": "data"}, "spec": claim_spec("2Gi")}]
        container = {"name": "web", "image": "web:1"}
        pods = workload("StatefulSet", "web", namespace, "web", container)
        pods["spec"]["volumeClaimTemplates"] = templates
        self.pods = cluster.create(pods, "operator")

    def create(self, api_version, kind, name, **rest):
        metadata = {"name": name, "namespace": self.namespace}
        obj = {"apiVersion": api_version, "kind": kind, "metadata": metadata}
        return self.cluster.create(obj | rest)

    def install_operator(self, namespace, image):
        env = [{"name": "WATCH", "value": self.namespace}, {"name": "IMAGE", "value": image}]
        container = {"name": "manager", "image": "store-operator:1.0", "env": env}
        operator = workload("Deployment", "operator", namespace, "store-operator", container)
        return self.cluster.create(operator)

    def edit(self, **spec):
        merge(self.cluster, self.resource, {"spec": spec})

    def live(self):
        return self.cluster.get("apps/v1", "StatefulSet", "web", self.namespace)

    def run(self, *words):
        return run(*words, *self.flags)

    def audit(self, *flags):
        return self.run("audit", "--settle", "0s", "-o", "json", *flags)


@pytest.fixture
def store(cluster, namespace, admin, tmp_path):
    return Store(cluster, namespace, tmp_path)


REFERENCES = {
    "Secret": {"envFrom": [{"secretRef": {"name": "new"}}]},
    "ConfigMap": {"volumes": [{"name": "v", "configMap": {"name": "new"}}]},
    "PersistentVolumeClaim": {
        "volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": "new"}}]
    },
}


@pytest.mark.parametrize("kind", REFERENCES)
def test_pods_are_pointed_at_an_object_only_once_it_is_there(store, kind):
    store.edit(**REFERENCES[kind])
    assert "kubectl patch" not in store.run("audit", "--settle", "0s", "-o", "kubectl").out
    (entry,) = store.run(*FIX).amiss
    assert f"the {kind} new, which does not exist" in entry["outcomeReason"]
    assert store.live() == store.pods
    store.create("v1", kind, "new", **({"spec": claim_spec("1Gi")} if "Claim" in kind else {}))
    assert [entry["outcome"] for entry in store.run(*FIX).amiss] == ["applied"]


def test_a_driver_is_not_pointed_at_a_missing_secret(store):
    csi = {"driver": "example.com", "nodePublishSecretRef": {"name": "new"}}
    store.edit(volumes=[{"name": "v", "csi": csi}])
    (entry,) = store.run(*FIX).amiss
    assert "the Secret new, which does not exist" in entry["outcomeReason"]


@pytest.mark.parametrize(
    ("kind", "source", "name", "words"),
    [
        ("ConfigMap", "configMap", "name", "has no key tls.key"),
        ("Secret", "secret", "secretName", "seems to have no key tls.key"),
    ],
)
def test_pods_are_pointed_at_a_key_only_once_it_is_there(store, kind, source, name, words):
    holder = store.create("v1", kind, "new", data={"other": "YQ=="})
    items = [{"key": "tls.key", "path": "p"}]
    store.edit(volumes=[{"name": "v", source: {name: "new", "items": items}}])
    (entry,) = store.run(*FIX).amiss
    assert words in entry["outcomeReason"] and store.live() == store.pods
    merge(store.cluster, holder, {"data": {"tls.key": "YQ=="}})
    assert [entry["outcome"] for entry in store.run(*FIX).amiss] == ["applied"]


def test_an_optional_secret_need_not_be_there(store):
    store.edit(envFrom=[{"secretRef": {"name": "new", "optional": True}}])
    assert [entry["outcome"] for entry in store.run(*FIX).amiss] == ["applied"]


def test_a_secret_that_may_not_be_read_may_not_be_there(store, tmp_path):
    store.edit(**REFERENCES["Secret"])
    store.create("v1", "Secret", "new")
    rights = ("get list patch", "stores statefulsets persistentvolumeclaims")
    kubeconfig = grant(store.cluster, store.namespace, tmp_path / "k", rights)
    (entry,) = store.run(*FIX, "--kubeconfig", kubeconfig).amiss
    assert "you lack the right" in entry["outcomeReason"] and store.live() == store.pods


def test_a_watch_sends_the_patch_once_the_secret_has_come(store):
    store.edit(**REFERENCES["Secret"])
    with Background(*FIX, "--watch", *store.flags) as job:
        job.wait_for(lambda: "does not exist" in "".join(map(str, job.lines)))
        store.create("v1", "Secret", "new")
        job.wait_for(lambda: store.live() != store.pods)
    assert "secretRef" in json.dumps(store.live()["spec"])


def test_nothing_is_written_for_a_resource_that_the_operator_cannot_apply(store):
    store.edit(debug=True)
    condition = {"type": "Usable", "status": "False", "message": "no access"}
    merge(store.cluster, store.resource, {"status": {"conditions": [condition]}})
    result = store.run(*FIX)
    (report,) = result.json["resources"]
    assert (result.status, report["verdict"], store.live()) == (1, "blocked", store.pods)
    assert "no access" in report["reason"] and store.run("health").status == 1


def test_the_operator_is_found_in_another_namespace(store):
    assert "release" in store.audit().json["resources"][0] and store.audit().status == 0
    store.install_operator(store.cluster.create_namespace(), "web:2")
    (entry,) = store.audit().amiss
    assert [finding["expected"] for finding in entry["findings"]] == ["web:2"]


def test_with_rights_in_one_namespace_it_is_found_only_there(store, tmp_path):
    kubeconfig = grant(store.cluster, store.namespace, tmp_path / "k", ("get list", "*"))
    store.install_operator(store.cluster.create_namespace(), "web:2")
    result = store.audit("--kubeconfig", kubeconfig)
    assert (result.status, result.err, "release" in result.json["resources"][0]) == (0, "", False)
    store.install_operator(store.namespace, "web:2")
    assert store.audit("--kubeconfig", kubeconfig).status == 1


def test_a_watch_does_not_patch_back_what_an_upgraded_operator_wrote(store):
    operator = store.install_operator(store.namespace, "web:1")
    image = "/spec/template/spec/containers/0/image"
    variable = "/spec/template/spec/containers/0/env/1/value"
    with Background("fix", "--yes", "--watch", "--settle", "3s", "-o", "json", *store.flags) as job:
        assert job.next_event()["verdict"] == "in-sync"
        for obj, path in ((operator, variable), (store.pods, image)):
            patch = [{"op": "replace", "path": path, "value": "web:2"}]
            where = path_of(store.cluster, obj)
            store.cluster.request("PATCH", where, patch, "application/json-patch+json", "operator")
        store.edit(debug=True)
        job.wait_for(lambda: "DEBUG" in json.dumps(store.live()["spec"]))
    assert store.live()["spec"]["template"]["spec"]["containers"][0]["image"] == "web:2"


def test_a_claim_that_is_smaller_than_its_template_is_reported(store):
    store.create("v1", "PersistentVolumeClaim", "data-web-0", spec=claim_spec("1Gi"))
    assert [entry["name"] for entry in store.audit().amiss] == ["data-web-0"]


def test_an_event_names_only_what_was_patched(store):
    store.edit(app="shop", debug=True)
    store.run(*FIX)
    (event,) = store.cluster.events(store.namespace)
    assert "env[DEBUG]" in event["message"]
    assert "selector" not in event["message"] and "more" not in event["message"]


def test_an_on_delete_rollout_is_not_finished_while_old_pods_run(store):
    strategy = {"type": "OnDelete", "rollingUpdate": None}
    merge(store.cluster, store.pods, {"spec": {"updateStrategy": strategy}})
    store.edit(debug=True)
    result = store.run(*FIX, "--wait", "1s")
    assert (result.status, result.amiss[0]["restartsPods"]) == (1, False)
    assert "has not finished" in result.err


def test_the_operator_is_named_when_it_takes_out_what_a_patch_added(store, relay):
    def revert_after_the_patch(exchange):
        if any(writes) and "/stores/" in exchange.path:
            spec = {"template": store.pods["spec"]["template"], "minReadySeconds": 1}
            merge(store.cluster, store.pods, {"spec": spec}, "operator")
        writes.append(exchange.command == "PATCH" and "dryRun" not in exchange.path)

    writes = []
    store.edit(debug=True)
    (entry,) = store.run(*FIX, "--kubeconfig", relay(revert_after_the_patch)).amiss
    assert (entry["outcome"], entry["revertedBy"]) == ("reverted", "operator")


def job(namespace, pod=None, **spec):
    pod = {"restartPolicy": "Never", "containers": [{"name": "c", "image": "i:1"}]} | (pod or {})
    metadata = {"name": "job", "namespace": namespace}
    spec |= {"template": {"spec": pod}}
    return {"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": spec}


TERM = {"matchExpressions": [{"key": "disk", "operator": "Exists"}]}
NODE = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [TERM]}}
APART = {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "zone"}]}
SUSPENDED = {"suspend": True}
INDEXED = {"completionMode": "Indexed", "completions": 2, "parallelism": 2}


@pytest.mark.parametrize(
    ("before", "after", "is_taken"),
    [
        (SUSPENDED, {"pod": {"nodeSelector": {"disk": "fast"}}}, True),
        (SUSPENDED, {"pod": {"tolerations": [{"operator": "Exists"}]}}, True),
        (SUSPENDED, {"pod": {"affinity": {"nodeAffinity": NODE}}}, True),
        (SUSPENDED, {"pod": {"affinity": {"podAntiAffinity": APART}}}, False),
        (SUSPENDED, {"pod": {"hostname": "other"}}, False),
        ({}, {"pod": {"nodeSelector": {"disk": "fast"}}}, False),
        (INDEXED, {"completions": 3, "parallelism": 3}, True),
        (INDEXED, {"completions": 3}, False),
        ({"completions": 2, "parallelism": 2}, {"completions": 3, "parallelism": 3}, False),
    ],
)
def test_a_job_is_patched_just_where_the_server_takes_it(
    cluster, namespace, tmp_path, before, after, is_taken
):
    live = cluster.create(job(namespace, **before), "operator")
    desired = job(namespace, **before | after)
    for name, obj in (("live", live), ("desired", desired)):
        (tmp_path / name).write_text(json.dumps(obj))
    (entry,) = run("diff", tmp_path / "desired", tmp_path / "live", "-o", "json").amiss
    assert entry["action"] == ("patch" if is_taken else "recreate")
    whole = json.dumps({"spec": desired["spec"]})
    flags = ("-n", namespace, "--type", "merge", "--dry-run=server", "-p", whole)
    assert (cluster.kubectl("patch", "job/job", *flags, check=False).returncode == 0) == is_taken
    if is_taken:
        cluster.request(
            "PATCH", path_of(cluster, live), entry["patch"], "application/json-patch+json"
        )
