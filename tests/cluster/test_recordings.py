"""What real operators left stale, loaded into a server, audited and fixed.

$SPECDRIFT_SHARED/data/OPERATOR holds states/TO.json, each a resource and its fresh objects, and
updates/FROM--TO.json, the same after the resource was edited.
"""

import json
import os
import re
from pathlib import Path

import pytest
from control_plane import ControlPlane
from program import run
from registries import make_crd, merge, path_of

SHARED = os.environ.get("SPECDRIFT_SHARED")
if not SHARED:
    pytest.skip("SPECDRIFT_SHARED names no folder of recordings", allow_module_level=True)
DATA = Path(SHARED, "data")
UPDATES = sorted(DATA.glob("*/updates/*.json"))
assert UPDATES, f"{DATA} holds no recordings"

# What the recorded operators had in their environment.
PARAMS = [
    *(
        f"apicurio.{store}Image=quay.io/apicurio/apicurio-registry-{store}:2.6.x-snapshot"
        for store in ("mem", "sql", "kafkasql")
    ),
    "model-registry.restImage=quay.io/opendatahub/model-registry:latest",
    "model-registry.proxyImage=quay.io/openshift/origin-kube-rbac-proxy:latest",
    "model-registry.postgresImage=quay.io/sclorg/postgresql-16-c10s:latest",
]
# Places that the resource does not decide.
UNTOLD = {
    "apicurio": r"/imagePullPolicy$",
    "model-registry": r"/imagePullPolicy$|last-applied$",
    "quay": r"/quay-(registry|buildmanager)-hostname$|tls-secret-hash$",
    "openshift-image-registry": r"(checksum|spec-hash)$|/REGISTRY_HTTP_SECRET/value$",
}
# The operator rewrote this resource when fresh and not when updated, so the two differ.
INCOMPARABLE = "minimal--topology-spread-empty"
CONTENT_HASH = re.compile(r"(config-secret|config-tls|proxy-config|extra-ca-certs)-[a-z0-9]{10}$")
KEYS = {"containers": "name", "env": "name", "volumes": "name", "volumeMounts": "mountPath"}


@pytest.fixture(scope="module")
def cluster():
    """One of its own, with the operators' real CRDs."""
    with ControlPlane(audit=False) as control_plane:
        for file in DATA.glob("*/crd.json"):
            crd = json.loads(file.read_text())
            crd["metadata"] = {"name": crd["metadata"]["name"]}
            crd["spec"].pop("conversion", None)  # No webhook runs here.
            control_plane.install_crd(crd)
        control_plane.install_crd(make_crd("route.openshift.io/v1", "Route", "routes"))
        control_plane.install_crd(make_crd("config.openshift.io/v1", "Proxy", "proxies", "Cluster"))
        yield control_plane


def read(file):
    return json.loads(file.read_text())["items"]


def create(cluster, recorded, owner_uid=None):
    """Store an object with its status and managedFields, less what a server assigns."""
    obj = json.loads(json.dumps(recorded))
    metadata = obj["metadata"]
    for key in ("uid", "resourceVersion", "finalizers"):
        metadata.pop(key, None)
    for owner in metadata.get("ownerReferences", []):
        owner["uid"] = owner_uid
    if obj["kind"] == "Service" and obj["spec"].get("clusterIP") != "None":
        obj["spec"] |= {"clusterIP": None, "clusterIPs": None}
    stored = cluster.create(obj)
    if obj.get("status") and stored.get("status") != obj["status"]:
        merge(cluster, stored, {"status": obj["status"]}, subresource="/status")
    owners = {"managedFields": metadata.get("managedFields"), "finalizers": None}
    return merge(cluster, stored, {"metadata": owners})


@pytest.fixture
def load(cluster):
    created = []

    def load_items(items):
        resource, *others = items
        for namespace in {obj["metadata"].get("namespace") for obj in items} - {None}:
            if not cluster.get("v1", "Namespace", namespace):
                cluster.create_namespace(namespace)
        created.append(create(cluster, resource))
        for obj in others:
            if obj["kind"] == "Namespace":
                merge(cluster, obj, {"metadata": {"annotations": obj["metadata"]["annotations"]}})
            elif obj["kind"] not in ("APIServer", "Infrastructure"):  # No spec reads these.
                created.append(create(cluster, obj, created[0]["metadata"]["uid"]))

    yield load_items
    for obj in created:
        cluster.request("DELETE", path_of(cluster, obj))


def leaves(value, path=""):
    """Each scalar and empty map by its path, with list entries named by their keys."""
    if isinstance(value, dict) and value:
        children = value.items()
    elif isinstance(value, list):
        key = KEYS.get(path.rpartition("/")[2])
        children = ((item[key] if key else index, item) for index, item in enumerate(value))
    else:
        return {path: CONTENT_HASH.sub(r"\1", value) if isinstance(value, str) else value}
    return {
        at: leaf for key, child in children for at, leaf in leaves(child, f"{path}/{key}").items()
    }


def differences(operator, live, fresh):
    def meaning(deployment):
        marks = {key: deployment["metadata"].get(key) or {} for key in ("labels", "annotations")}
        found = leaves(marks | {"spec": deployment["spec"]})
        return {
            path: json.loads(leaf) if path.endswith("DEVFILE_REGISTRIES/value") else leaf
            for path, leaf in found.items()
            if leaf != {} or path.endswith("emptyDir")
        }

    got, wanted = meaning(live), meaning(fresh)
    return {
        path: (got.get(path), wanted.get(path))
        for path in got | wanted
        if got.get(path) != wanted.get(path) and not re.search(UNTOLD.get(operator, "$^"), path)
    }


def has_patch(entry):
    return "patch" in entry or "patchWithheld" in entry


def is_unbound_claim(entry):
    """The server refuses to resize a claim that is not bound yet."""
    return entry["kind"] == "PersistentVolumeClaim" and entry["health"]["status"] == "InProgress"


@pytest.mark.parametrize("update", UPDATES, ids=[f"{up.parts[-3]}:{up.stem}" for up in UPDATES])
def test_fix_leaves_the_deployments_as_fresh(cluster, load, update):
    def specdrift(*arguments):
        flags = ["--kubeconfig", cluster.kubeconfig, "-A", "--settle", "0s", "-o", "json"]
        result = run(*arguments, *flags, *(f"--set={param}" for param in PARAMS))
        assert result.status in (0, 1), result.err
        return result

    operator = update.parts[-3]
    fresh = read(update.parents[1] / "states" / f"{update.stem.split('--')[1]}.json")
    load(read(update))
    found = specdrift("audit")
    fixed = specdrift("fix", "--yes")
    assert len(fixed.amiss) == len(found.amiss)
    for entry in filter(has_patch, fixed.amiss):
        if entry["outcome"] == "withheld":
            assert any(finding.get("destructive") for finding in entry["findings"])
        else:
            assert entry["outcome"] == "applied" or is_unbound_claim(entry)
    if any("--allow-data-loss" in entry.get("outcomeReason", "") for entry in fixed.amiss):
        specdrift("fix", "--yes", "--allow-data-loss")

    left = specdrift("audit").amiss
    assert [entry for entry in left if has_patch(entry) and not is_unbound_claim(entry)] == []
    to_replace = [entry["name"] for entry in left if entry["action"] == "recreate"]
    for deployment in (obj for obj in fresh if obj["kind"] == "Deployment"):
        if deployment["metadata"]["name"] not in to_replace and update.stem != INCOMPARABLE:
            live = cluster.request("GET", path_of(cluster, deployment))
            assert differences(operator, live, deployment) == {}
