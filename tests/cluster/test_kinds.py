"""Every kind that the server offers, held against its OpenAPI document and its behaviour.

Both parts start from what the server lists, so a newer Kubernetes with a new kind fails here.
"""

import base64
import copy
import functools
import json
import operator
import subprocess

import pytest
from control_plane import ApiError, ControlPlane, group_path
from kind_samples import MORE_SAMPLES, WEBHOOKS
from program import PROGRAM, run
from registries import as_list
from samples import SAMPLES

JSON_PATCH = "application/json-patch+json"
APPLY = "application/apply-patch+yaml"
SIGNING_REQUEST = ("certificates.k8s.io/v1", "CertificateSigningRequest")
KINDS = [*SAMPLES, *MORE_SAMPLES, SIGNING_REQUEST]
EXCUSED = dict.fromkeys(
    [("v1", "Event"), ("events.k8s.io/v1", "Event")],
    "It records what happened, and no resource has a desired state for it.",
)


def kind_name(kind):
    return f"{kind[1]}.{kind[0].rpartition('/')[2]}"


@pytest.fixture(scope="module")
def server():
    """A server of its own, because these objects, such as quotas, affect what it accepts."""
    with ControlPlane(audit=False) as control_plane:
        yield control_plane


@pytest.fixture(scope="module")
def offered(server):
    """The built-in kinds that can be created and patched, as they were before any test ran."""
    groups = server.request("GET", "/apis")["groups"]
    versions = ["v1", *(each["groupVersion"] for group in groups for each in group["versions"])]
    return {
        (version, resource["kind"])
        for version in versions
        if "example.com" not in version
        for resource in server.request("GET", group_path(version))["resources"]
        if "/" not in resource["name"] and {"create", "patch"} <= set(resource["verbs"])
    }


def test_every_kind_has_a_sample_or_an_excuse(offered):
    assert offered == {*KINDS, *EXCUSED}


# ---- The OpenAPI document ----


def fields_of(schemas, schema, path, above=()):
    """Give (path, type name, schema) for all below a schema. In a path, None is any item."""
    name = schema.get("allOf", [schema])[0].get("$ref", "").rpartition("/")[2]
    if name in above or name.endswith(".ObjectMeta"):
        return
    schema = schemas.get(name, {}) | schema
    yield path, name, schema
    above = (*above, name) if name else above
    for key, field in schema.get("properties", {}).items():
        if key != "status":
            yield from fields_of(schemas, field, (*path, key), above)
    if item := schema.get("items") or schema.get("additionalProperties"):
        yield from fields_of(schemas, item, (*path, None), above)


@pytest.fixture(scope="module")
def fields(server, offered):
    """(path, type name, schema, what the tables say) for each compared field of each kind."""
    found = []
    for version in sorted({kind[0] for kind in offered}):
        document = server.request("GET", "/openapi/v3" + group_path(version))
        schemas = document["components"]["schemas"]
        for name, schema in schemas.items():
            kind = (version, name.rpartition(".")[2])
            if kind in offered and f".{version.rpartition('/')[2]}." in name:
                found += fields_of(schemas, schema, kind)
    assert {path for path, *_ in found} >= offered
    answer = subprocess.run(
        [PROGRAM.parent / "tests" / "shape_probe"],
        input=json.dumps([path for path, *_ in found]),
        capture_output=True,
        text=True,
        check=True,
    )
    return [
        (".".join(step or "*" for step in path[1:]), name, schema, known)
        for (path, name, schema), known in zip(found, json.loads(answer.stdout), strict=True)
        # A CRD's schema is one value in an atomic list, whatever it holds.
        if not known["ignored"] and "openAPIV3Schema" not in path
    ]


def assert_all(checks, at_least):
    lacking = [path for path, holds in checks if not holds]
    assert not lacking, "\n".join(lacking)
    assert len(checks) >= at_least


def test_the_tables_have_every_keyed_list(fields):
    checks = [
        (path, sorted(keys) == sorted(known["keys"]))
        for path, _, schema, known in fields
        if (keys := schema.get("x-kubernetes-list-map-keys"))
    ]
    assert_all(checks, 100)


def test_the_tables_have_every_set(fields):
    checks = [
        (path, known["set"])
        for path, _, schema, known in fields
        if schema.get("x-kubernetes-list-type") == "set"
    ]
    assert_all(checks, 10)


def test_the_tables_have_every_quantity(fields):
    checks = [
        (path, known["quantity"] == name.endswith(".Quantity"))
        for path, name, _, known in fields
        if known["quantity"] or name.endswith(".Quantity")
    ]
    assert_all(checks, 100)


def test_the_tables_have_every_declared_default(fields):
    checks = [
        (path, known["default"] == str(schema["default"]))
        for path, _, schema, known in fields
        if schema.get("default")
    ]
    assert_all(checks, 100)


def test_the_tables_have_every_atomic_map_that_has_parts(fields):
    checks = [
        (path, known["whole"])
        for path, _, schema, known in fields
        if schema.get("x-kubernetes-map-type") == "atomic" and is_selector(schema)
    ]
    assert_all(checks, 50)


def is_selector(schema):
    """Small references are atomic too, but comparing them field by field comes to the same."""
    parts = schema.get("properties", {}).values()
    return "additionalProperties" in schema or any(each.get("type") == "array" for each in parts)


# ---- Behaviour ----

THEIRS = {"name": "theirs"}
SIDECAR = THEIRS | {"image": "sidecar:1"}
THEIR_WEBHOOK = WEBHOOKS["webhooks"][0] | {"name": "theirs.example.com"}
THEIR_ENTRIES = {
    **{
        kind: {"/spec/template/spec/containers": SIDECAR}
        for kind in ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet")
    },
    "ReplicationController": {"/spec/template/spec/containers": SIDECAR},
    "CronJob": {"/spec/jobTemplate/spec/template/spec/containers": SIDECAR},
    "PodTemplate": {"/template/spec/containers": SIDECAR},
    "ServiceAccount": {"/secrets": THEIRS, "/imagePullSecrets": THEIRS},
    "Node": {"/spec/taints": {"key": "theirs", "effect": "NoSchedule"}},
    "CSINode": {"/spec/drivers": THEIRS | {"nodeID": "n"}},
    "MutatingWebhookConfiguration": {"/webhooks": THEIR_WEBHOOK},
    "ValidatingWebhookConfiguration": {"/webhooks": THEIR_WEBHOOK},
    "ValidatingAdmissionPolicy": {"/spec/variables": THEIRS | {"expression": "1"}},
}
# To recreate these could lose data, so a change that cannot be patched is left to a person.
HOLDS_DATA = (
    "PersistentVolumeClaim",
    "PersistentVolume",
    "VolumeAttachment",
    "CustomResourceDefinition",
)
# The server refuses these patches because of the object's status, which is not compared.
MAY_BE_REFUSED = (
    "PersistentVolumeClaim spec.resources.requests.storage",  # Nothing binds the claim here.
    "CustomResourceDefinition spec.versions.0.name",  # The old version counts as stored.
)
# These changes alter what a new object would hold, and still are not drift.
NOT_DRIFT = (
    # Once they are not stated, the cluster or a controller may choose them.
    "Node spec.podCIDR.dropped",
    "Node spec.dropped",
    "PersistentVolume spec.claimRef.dropped",
    "PersistentVolumeClaim spec.dataSource.dropped",
    "PersistentVolumeClaim spec.dataSourceRef.dropped",
    "PersistentVolumeClaim spec.storageClassName.dropped",
    "Service spec.ipFamilyPolicy.dropped",
    # They only spell out the defaults.
    "HorizontalPodAutoscaler spec.behavior.dropped",
    "Pod spec.containers.0.securityContext.capabilities.dropped",
    "StatefulSet spec.updateStrategy.dropped",
    "StatefulSet spec.updateStrategy.type.dropped",
    # The other manager now owns the whole list, so the entry may be its own.
    "Node spec.taints.dropped",
    "Node spec.taints.0.dropped",
    "ServiceAccount imagePullSecrets.dropped",
    "ServiceAccount imagePullSecrets.0.dropped",
    "ServiceAccount imagePullSecrets.0.name.dropped",
)


def signing_request():
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "-"]
    command = ["openssl", "req", "-new", "-subj", "/CN=nobody", *key]
    pem = subprocess.run(command, capture_output=True, check=True).stdout
    request = base64.b64encode(pem[pem.index(b"-----BEGIN CERTIFICATE REQUEST") :]).decode()
    return {"spec": {"request": request, "signerName": "example.com/s", "usages": ["client auth"]}}


def samples_of(kind, namespace):
    bodies = (SAMPLES | MORE_SAMPLES).get(kind) or {"minimal": signing_request()}
    for name, body in copy.deepcopy(bodies).items():
        metadata = {"name": name.replace(" ", "-"), "namespace": namespace, "labels": {"a": "b"}}
        metadata |= body.get("metadata", {})
        yield body | {"apiVersion": kind[0], "kind": kind[1], "metadata": metadata}


def path_of(server, obj, named=True):
    name = obj["metadata"]["name"] if named else None
    return server.path(obj["apiVersion"], obj["kind"], name, obj["metadata"].get("namespace"))


def create(server, obj):
    """It is spelt as Go would, or any later patch would count as changing its raw JSON fields."""
    text = json.dumps(obj, separators=(",", ":"), sort_keys=True)
    return server.request("POST", path_of(server, obj, named=False), text, manager="operator")


def attempt(server, method, path, body, content_type="application/json", manager="operator"):
    """What the server would store, or None if it refuses."""
    try:
        return server.request(method, f"{path}?dryRun=All", body, content_type, manager)
    except ApiError as error:
        assert error.status in (400, 403, 422), error
        return None


@pytest.fixture
def diff(tmp_path):
    """Gives the report's entry for each pair of a desired and a live object."""

    def numbered(objects):
        return as_list(
            [
                obj | {"metadata": obj["metadata"] | {"name": f"n{number}", "namespace": "n"}}
                for number, obj in enumerate(objects)
            ]
        )

    def compare(pairs):
        desired, live = zip(*pairs, strict=True)
        (tmp_path / "desired.json").write_text(numbered(desired))
        flags = ("--manager", "operator", "--show-secrets", "-o", "json")
        result = run("diff", *flags, tmp_path / "desired.json", "-", input=numbered(live))
        assert result.status in (0, 1), result.err
        entries = {entry["name"]: entry for entry in result.objects}
        return [entries[f"n{number}"] for number in range(len(pairs))]

    return compare


def changes_of(value, path=()):
    """Give (path, copy) with one thing changed: a scalar is altered, or a part is left out."""
    if isinstance(value, bool):
        yield path, not value
    elif isinstance(value, int):
        yield path, value + 1
    elif isinstance(value, str):
        yield path, f"{value}1"
    elif isinstance(value, dict):
        for key, member in value.items():
            yield (*path, key, "dropped"), {k: v for k, v in value.items() if k != key}
            for inner, changed in changes_of(member, (*path, key)):
                yield inner, value | {key: changed}
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield (*path, index, "dropped"), value[:index] + value[index + 1 :]
            for inner, changed in changes_of(item, (*path, index)):
                yield inner, [*value[:index], changed, *value[index + 1 :]]


def valid_changes(server, sample):
    """Give (path, object, whether the server would store something else) for each valid change."""
    fixed = {key: sample[key] for key in ("apiVersion", "kind", "metadata")}
    yield ("labels",), sample | {"metadata": sample["metadata"] | {"labels": {"a": "c"}}}, True
    if len(json.dumps(sample)) > 4000:
        return  # It has the hundreds of fields of a rich pod, which test_patches.py changes.
    collection = path_of(server, sample, named=False)
    before = [attempt(server, "POST", collection, sample) for _ in range(2)]
    for path, body in changes_of({k: v for k, v in sample.items() if k not in fixed}):
        if stored := attempt(server, "POST", collection, fixed | body):
            yield path, fixed | body, content(stored) != content(before[0]) == content(before[1])


def content(obj):
    return {key: value for key, value in obj.items() if key not in ("metadata", "status")}


def with_others_entries(server, live):
    """Another manager adds a label, and an entry to each list in THEIR_ENTRIES."""
    patch = [{"op": "add", "path": "/metadata/labels/theirs", "value": "1"}]
    for pointer, entry in THEIR_ENTRIES.get(live["kind"], {}).items():
        *parents, last = pointer.split("/")[1:]
        has_list = last in functools.reduce(operator.getitem, parents, live)
        pointer, value = (f"{pointer}/-", entry) if has_list else (pointer, [entry])
        patch.append({"op": "add", "path": pointer, "value": value})
    return server.request("PATCH", path_of(server, live), patch, JSON_PATCH, "other")


def count_theirs(obj):
    return json.dumps([content(obj), obj["metadata"].get("labels")]).count("theirs")


def patch_faults(server, diff, cases):
    """Try each case's patch, and give what goes wrong."""
    patched = []
    for name, desired, live, patch in cases:
        # The guards are left out, because the server itself writes the status of some kinds.
        steps = [step for step in patch if step["op"] != "test"]
        after = attempt(server, "PATCH", path_of(server, live), steps, JSON_PATCH, "specdrift")
        if not after and name not in MAY_BE_REFUSED:
            yield f"{name}: the server refuses {steps}"
        elif after and count_theirs(after) != count_theirs(live):
            yield f"{name}: {steps} erases another manager's entry"
        elif after:
            patched.append((name, desired, after))
    for (name, *_), entry in zip(patched, diff([case[1:] for case in patched]), strict=True):
        yield from (f"{name}: the patch leaves {finding}" for finding in entry["findings"])


@pytest.mark.parametrize("kind", KINDS, ids=kind_name)
def test_a_kind_starts_in_sync_converges_and_keeps_what_others_add(server, diff, kind):
    samples = list(samples_of(kind, server.create_namespace()))
    changes = [list(valid_changes(server, sample)) for sample in samples]
    applied = [attempt(server, "PATCH", path_of(server, obj), obj, APPLY) for obj in samples]
    created = [create(server, sample) for sample in samples]
    shared = [with_others_entries(server, live) for live in created]
    fresh = list(zip(samples * 3, created + applied + shared, strict=True))
    assert [entry["findings"] for entry in diff(fresh)] == [[]] * len(fresh)

    cases = [
        (f"{kind[1]} {'.'.join(map(str, path))}", desired, live, matters)
        for live, its_changes in zip(shared, changes, strict=True)
        for path, desired, matters in its_changes
    ]
    faults, patchable = [], []
    for case, entry in zip(cases, diff([case[1:3] for case in cases]), strict=True):
        name, desired, live, matters = case
        if entry["action"] == "patch":
            patchable.append((name, desired, live, entry["patch"]))
        elif entry["action"] == "none" and matters and name not in NOT_DRIFT:
            faults.append(f"{name}: the change is missed")
        elif entry["action"] == "manual" and kind[1] not in HOLDS_DATA:
            faults.append(f"{name}: it has no remedy: {entry['findings']}")
    faults += patch_faults(server, diff, patchable)
    assert not faults, "\n".join(faults)
