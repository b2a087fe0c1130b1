"""Every repair that loses data, or leaves it behind, is marked and waits for consent."""

import copy
import json

import pytest
from program import run
from shelves import save, write


def named(kind, name, api_version="v1", **rest):
    metadata = {"name": name, "namespace": "a"}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **rest}


def claim_spec(size):
    return {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}}


def pods(*env, mount="data", **rest):
    variables = [{"name": name, "value": value} for name, value in env]
    container = {"name": "db", "image": "db:1", "env": variables}
    container["volumeMounts"] = [{"name": mount, "mountPath": "/data"}] if mount else []
    return {"metadata": {"labels": {"app": "db"}}, "spec": {"containers": [container], **rest}}


def stateful_set(policy=None, template="data", size="1Gi", **spec):
    spec = {"replicas": 3, "serviceName": "db", "template": pods(mount=template)} | spec
    spec["volumeClaimTemplates"] = [{"metadata": {"name": template}, "spec": claim_spec(size)}]
    spec["persistentVolumeClaimRetentionPolicy"] = policy or {}
    return named("StatefulSet", "db", "apps/v1", spec=spec)


def claim(name="data-db-0", size="1Gi", owner=None, capacity=None):
    status = {"phase": "Bound", "capacity": {"storage": capacity or size}}
    spec = claim_spec(size) | {"storageClassName": "elastic"}
    live = named("PersistentVolumeClaim", name, spec=spec, status=status)
    if owner:
        live["metadata"]["ownerReferences"] = [{"apiVersion": "v1", "kind": owner, "name": "db"}]
    return live


def deployment(*env, **spec):
    return named("Deployment", "db", "apps/v1", spec={"template": pods(*env, mount=None)} | spec)


def diff(desired, *live):
    files = save("desired.yaml", desired), save("live.yaml", *live)
    return json.loads(run("diff", *files, "--strict", "-o", "json").out)["resources"][0]


def losses(report):
    """The names of the objects whose steps lose data, all of which must be withheld."""
    steps = [step for step in report["plan"] if step.get("losesData")]
    assert all("could lose data" in step["withheld"] for step in steps)
    return [report["objects"][step["object"]]["name"] for step in steps]


def lagging(live):
    live["metadata"]["generation"] = 2
    return live | {"status": {"observedGeneration": 1}}


def mounting(path, source):
    template = pods(volumes=[{"name": "new", **source}])
    template["spec"]["containers"][0]["volumeMounts"].append({"name": "new", "mountPath": path})
    workload = stateful_set()
    workload["spec"]["template"] = template
    return workload


def taking(variable, source, **selector):
    workload = deployment()
    entry = {"name": variable, "valueFrom": {source: {"name": "c", "key": "k"} | selector}}
    workload["spec"]["template"]["spec"]["containers"][0]["env"] = [entry]
    return workload


SCRATCH = {"emptyDir": {}}
SCALED = {"whenScaled": "Delete"}
DELETED = {"whenDeleted": "Delete"}
CHANGES = {
    "scale down": (stateful_set(replicas=1), [stateful_set()], False),
    "scale down, Delete": (stateful_set(SCALED, replicas=1), [stateful_set(SCALED)], True),
    "scale up, Delete": (stateful_set(SCALED, replicas=5), [stateful_set(SCALED)], False),
    "scale down, was Delete": (stateful_set(replicas=1), [stateful_set(SCALED)], True),
    "scale down, will be Delete": (stateful_set(SCALED, replicas=1), [stateful_set()], True),
    "scale down, owned": (stateful_set(replicas=1), [stateful_set(), claim(owner="Pod")], True),
    "move ordinals": (stateful_set(SCALED, ordinals={"start": 1}), [stateful_set(SCALED)], True),
    "recreate": (stateful_set(serviceName="x"), [stateful_set(), claim()], False),
    "recreate, Delete": (stateful_set(DELETED, serviceName="x"), [stateful_set(DELETED)], True),
    "recreate, was Delete": (stateful_set(serviceName="x"), [stateful_set(DELETED)], True),
    "recreate, lagging": (stateful_set(serviceName="x"), [lagging(stateful_set())], True),
    "recreate, owned": (
        stateful_set(serviceName="x"),
        [stateful_set(), claim(owner="StatefulSet")],
        True,
    ),
    "rename template": (stateful_set(template="files"), [stateful_set()], True),
    "grow template": (stateful_set(size="2Gi"), [stateful_set()], False),
    "bucket": (deployment(("S3_BUCKET", "new")), [deployment(("S3_BUCKET", "old"))], True),
    "first bucket": (deployment(("S3_BUCKET", "new")), [deployment()], False),
    "bucket removed": (deployment(("A", "1")), [deployment(("A", "1"), ("BUCKET", "b"))], True),
    "last variable removed": (deployment(), [deployment(("BUCKET", "b"))], True),
    "bucket from another Secret": (
        taking("BUCKET", "secretKeyRef", name="other"),
        [taking("BUCKET", "secretKeyRef")],
        True,
    ),
    "move ordinals, Retain": (stateful_set(ordinals={"start": 3}), [stateful_set()], True),
    "mount inside the claim": (mounting("/data/db", SCRATCH), [stateful_set()], True),
    "mount beside the claim": (mounting("/database", SCRATCH), [stateful_set()], False),
    "mount settings": (
        mounting("/data/etc", {"secret": {"secretName": "s"}}),
        [stateful_set()],
        False,
    ),
    "no bucket": (deployment(("TIME_BUCKETS", "2")), [deployment(("TIME_BUCKETS", "1"))], False),
}


@pytest.mark.parametrize("change", CHANGES)
def test_with_no_spec(change):
    desired, live, loses = CHANGES[change]
    assert losses(diff(desired, *live)) == (["db"] if loses else [])


def test_the_advice_says_how_to_keep_the_claims():
    desired, live, _ = CHANGES["recreate, Delete"]
    shown = run("diff", save("desired.yaml", desired), save("live.yaml", *live)).out
    assert "--cascade=orphan" in shown and "Data could be lost" in shown


def test_claims_that_fall_short_of_their_template_are_grown():
    sizes = {"data-db-0": "1Gi", "data-db-1": "2Gi", "data-db-2": "9Gi"}
    others = {"data-db-3": "1Gi", "data-db-x-0": "1Gi", "logs-db-0": "1Gi"}
    claims = [claim(name, size) for name, size in (sizes | others).items()]
    report = diff(stateful_set(size="2Gi"), stateful_set(size="2Gi"), *claims)
    patches = {each["name"]: each["patch"][-1] for each in report["objects"] if "patch" in each}
    grown = {"op": "replace", "path": "/spec/resources/requests/storage", "value": "2Gi"}
    assert patches == {"data-db-0": grown}


@pytest.mark.parametrize(
    ("size", "action"), [("5Gi", "patch"), ("2Gi", "manual"), ("1Gi", "manual")]
)
def test_a_request_may_be_lowered_to_above_the_capacity(size, action):
    desired = named("PersistentVolumeClaim", "data-db-0", spec=claim_spec(size))
    assert diff(desired, claim(size="9Gi", capacity="2Gi"))["objects"][0]["action"] == action


@pytest.mark.parametrize(
    ("before", "after", "restarts"),
    [
        ({}, {}, True),
        ({"paused": True}, {"paused": True}, False),
        ({}, {"paused": True}, False),
        ({"paused": True}, {}, True),
    ],
)
def test_a_paused_deployment_restarts_nothing(before, after, restarts):
    report = diff(deployment(("A", "new"), **after), deployment(("A", "old"), **before))
    assert report["objects"][0]["restartsPods"] == restarts


SPEC = """\
specdrift: 1
name: shelf
resource: {group: example.com, kind: Shelf, plural: shelves, versions: [v1]}
exhaustive: [Deployment, PersistentVolumeClaim, Service]
let:
  name: first(spec.name, 'db')
  inMemory: live.spec.template.spec.containers[0].env[0].value == 'memory'
objects:
  - $if: "!spec.removed"
    apiVersion: apps/v1
    kind: Deployment
    $restartLosesData: inMemory
    $dataLocation: [{$if: "!inMemory", $then: "spec.template.spec.containers[db].env[STORE]"}]
    metadata: {name: "${name}"}
    spec:
      replicas: ${spec.replicas}
      template:
        spec:
          containers:
            - name: db
              env: [{name: STORE, value: "${spec.store}"}, {name: LOG, value: "${spec.log}"}]
          volumes: [{$if: spec.stored, name: data, persistentVolumeClaim: {claimName: "${name}"}}]
  - {$if: spec.stored, apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: "${name}"}}
  - {apiVersion: v1, kind: Service, metadata: {name: "${name}"}}
"""
OWNER = [{"apiVersion": "example.com/v1", "kind": "Shelf", "name": "books"}]


def audit(store, edit, *flags, stored=False):
    live = [deployment(("STORE", store), ("LOG", "info"), replicas=2), named("Service", "db")]
    if stored:
        volume = {"name": "data", "persistentVolumeClaim": {"claimName": "db"}}
        live[0]["spec"]["template"]["spec"]["volumes"] = [volume]
        live.append(claim("db"))
    for each in live:
        each["metadata"]["ownerReferences"] = copy.deepcopy(OWNER)
    spec = {"store": store, "log": "info", "replicas": 2, "stored": stored} | edit
    files = save("all.yaml", named("Shelf", "books", "example.com/v1", spec=spec), *live)
    given = ["--spec", write("spec.yaml", SPEC), "-f", files, "--complete", *flags]
    return json.loads(run("audit", *given, "-o", "json").out)["resources"][0]


@pytest.mark.parametrize(
    ("edit", "of_memory", "of_database"),
    [
        ({"log": "debug"}, True, False),
        ({"replicas": 0}, True, False),
        ({"replicas": 3}, False, False),
        ({"removed": True}, True, False),
        ({"name": "other"}, True, False),
        ({"store": "elsewhere"}, True, True),
    ],
)
def test_with_a_spec(edit, of_memory, of_database):
    assert bool(losses(audit("memory", edit))) == of_memory
    assert bool(losses(audit("database", edit))) == of_database


def test_a_rename_onto_a_new_claim_leaves_the_old_objects_serving():
    report = audit("files", {"name": "other"}, stored=True)
    assert "whose data stays behind in the claim db" in json.dumps(report)
    assert len(report["plan"]) == 6 and all("withheld" in step for step in report["plan"])
    allowed = audit("files", {"name": "other"}, "--allow-data-loss", stored=True)
    assert not any("withheld" in step for step in allowed["plan"])


def test_an_object_that_relies_on_the_default_namespace_is_still_waited_for():
    desired = deployment()
    desired["spec"]["template"]["spec"]["containers"][0]["envFrom"] = [
        {"configMapRef": {"name": "c"}}
    ]
    settings = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}}
    files = save("desired.yaml", desired, settings), save("live.yaml", deployment())
    for flags in (["-n", "a"], []):
        script = run("diff", *files, "--complete", "-o", "kubectl", *flags).out
        assert "waits for the ConfigMap c" in script and "kubectl patch" not in script


def test_a_renamed_key_stays_until_the_pods_can_let_go_of_it():
    def objects(used, *keys):
        source = {"configMapKeyRef": {"name": "c", "key": used}}
        user = deployment()
        user["spec"]["template"]["spec"]["containers"][0]["env"] = [
            {"name": "A", "valueFrom": source}
        ]
        return named("ConfigMap", "c", data=dict.fromkeys(keys, "x")), user

    def patched_keys(*live):
        files = save("desired.yaml", *objects("new", "new")), save("live.yaml", *live)
        (entry,) = [
            each
            for each in run("diff", *files, "--strict", "-o", "json").objects
            if each["kind"] == "ConfigMap"
        ]
        return {(each["op"], each["path"]) for each in entry["patch"] if each["op"] != "test"}

    first = patched_keys(*objects("old", "old", "unused"))
    assert first == {("add", "/data/new"), ("remove", "/data/unused")}
    assert patched_keys(*objects("old", "old", "new")) == {("remove", "/data/old")}


def audit_asking_for(desired, *live):
    """Audits by a spec of these objects, in which the resource sets the whole spec of the first."""
    templates = [each | {"metadata": {"name": each["metadata"]["name"]}} for each in desired]
    templates[0]["spec"] = "${spec.workload}"
    text = SPEC[: SPEC.index("exhaustive")] + f"objects: {json.dumps(templates)}"
    resource = named("Shelf", "books", "example.com/v1", spec={"workload": desired[0]["spec"]})
    files = "--spec", write("spec.yaml", text), "-f", save("all.yaml", resource, *live)
    return run("audit", *files, "-o", "json").json["resources"][0]


ON_DELETE = {"updateStrategy": {"type": "OnDelete"}}
ROLLING = {"updateStrategy": {"type": "RollingUpdate"}}


def partition(count):
    return {"updateStrategy": {"type": "RollingUpdate", "rollingUpdate": {"partition": count}}}


@pytest.mark.parametrize("updated", [1, 3])
@pytest.mark.parametrize(
    ("kind", "before", "after", "lifts_hold"),
    [
        ("StatefulSet", ON_DELETE, ROLLING, True),
        ("StatefulSet", ON_DELETE, partition(0), True),
        ("StatefulSet", partition(2), partition(1), True),
        ("StatefulSet", partition(2), partition(0), True),
        ("StatefulSet", partition(1), partition(2), False),
        ("StatefulSet", partition(2), ON_DELETE, False),
        ("DaemonSet", ON_DELETE, ROLLING, True),
        ("Deployment", {"paused": True}, {"paused": False}, True),
        ("Deployment", {"paused": False}, {"paused": True}, False),
    ],
)
def test_lifting_a_hold_restarts_the_pods_that_are_out_of_date(
    kind, before, after, lifts_hold, updated
):
    spec, status = {"replicas": 3}, {"replicas": 3, "updatedReplicas": updated}
    if kind == "DaemonSet":
        spec, status = {}, {"currentNumberScheduled": 3, "updatedNumberScheduled": updated}
    spec["template"] = pods(mount=None)
    desired = named(kind, "db", "apps/v1", spec=spec | after) | {"$restartLosesData": "true"}
    live = named(kind, "db", "apps/v1", spec=spec | before, status=status)
    report = audit_asking_for([desired], live)
    restarts = lifts_hold and updated < 3
    assert (report["objects"][0]["restartsPods"], bool(losses(report))) == (restarts, restarts)


def test_other_ordinals_are_other_pods():
    report = diff(stateful_set(ordinals={"start": 3}, **ON_DELETE), stateful_set(**ON_DELETE))
    assert report["objects"][0]["restartsPods"]


URL = "jdbc:postgresql://db:5432/books"


@pytest.mark.parametrize(
    ("old", "new", "moves"),
    [
        (URL, URL + "?ssl=true&connectTimeout=5", False),
        (URL + "?currentSchema=a&sslmode=allow", URL + "?sslmode=require&currentSchema=a", False),
        (URL, URL + "?currentSchema=other", True),
        (URL, URL + "?options=-c%20search_path=other", True),
        (URL, URL + "2", True),
        (URL, URL.replace("5432", "5433"), True),
        (URL, URL.replace("db:", "other:"), True),
        (URL, URL.replace("postgresql", "mysql"), True),
        (URL, URL.replace("5432", "5432,standby:5432"), False),
        ("sqlserver://db;databaseName=a", "sqlserver://db;databaseName=b", True),
        ("sqlserver://db;databaseName=a", "sqlserver://db;encrypt=true;databaseName=a", False),
        ("postgres://me:old@db/books", "postgres://me:new@db/books", False),
        ("postgres://me@db/books", "postgres://you@db/books", True),
        ("a:9092", "a:9092,b:9092", False),
        ("SSL://a:9092,SSL://b:9092", "SSL://c:9092, SSL://b:9092", False),
        ("a:9092,b:9092", "c:9092,d:9092", True),
        ("/one,/two", "/one", True),
    ],
)
def test_only_another_store_is_a_move(old, new, moves):
    assert bool(losses(audit(old, {"store": new}))) == moves
    assert bool(losses(audit(new, {"store": old}))) == moves


def using(source):
    workload = deployment()
    workload["spec"]["template"]["spec"]["volumes"] = [{"name": "v", **source}]
    return workload


COPY = claim_spec("1Gi") | {"dataSource": {"kind": "PersistentVolumeClaim", "name": "c"}}
ITEMS = {"items": [{"key": "k", "path": "p"}]}


@pytest.mark.parametrize(
    ("desired", "needs"),
    [
        (
            using({"csi": {"driver": "d", "nodePublishSecretRef": {"name": "c"}}}),
            [("Secret", None)],
        ),
        (using({"csi": {"driver": "d", "volumeAttributes": {"secretName": "c"}}}), []),
        (using({"azureFile": {"secretName": "c", "shareName": "s"}}), [("Secret", None)]),
        (
            using({"ephemeral": {"volumeClaimTemplate": {"spec": COPY}}}),
            [("PersistentVolumeClaim", None)],
        ),
        (using({"secret": {"secretName": "c"} | ITEMS}), [("Secret", ["k"])]),
        (
            using({"projected": {"sources": [{"configMap": {"name": "c"} | ITEMS}]}}),
            [("ConfigMap", ["k"])],
        ),
        (taking("A", "secretKeyRef"), [("Secret", ["k"])]),
        (taking("A", "secretKeyRef", optional=True), []),
    ],
)
def test_a_step_lists_what_its_pods_newly_need(desired, needs):
    (step,) = diff(desired, deployment())["plan"]
    assert [(each["kind"], each.get("keys")) for each in step.get("reliesOn", [])] == needs


@pytest.mark.parametrize("live", [deployment(), taking("A", "configMapKeyRef", key="old")])
@pytest.mark.parametrize(("key", "is_withheld"), [("k", False), ("old", True)])
def test_pods_are_not_pointed_at_a_key_that_is_not_there(live, key, is_withheld):
    settings = named("ConfigMap", "c", data={key: "1"})
    (step,) = audit_asking_for([taking("A", "configMapKeyRef"), settings], live, settings)["plan"]
    assert ("ConfigMap c, which has no key k" in step.get("withheld", "")) == is_withheld
