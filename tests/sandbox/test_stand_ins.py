"""What the sandbox does in place of a cluster's controllers, as an operator sees it."""

import contextlib
import json
import subprocess
import time

import pytest
import yaml
from control_plane import ApiError, wait_until
from real_controllers import MERGE, cluster_with_controllers
from sandboxes import CRD, GALLERY, OPERATOR, Driver, gallery

# It sends each request that the banner lists, a DELETE only once, and prints the answers.
ASKING = f"""
import json, sys
sys.path.insert(0, {str(OPERATOR)!r})
import gallery
def ask(self, method, path, body=None, form=None):
    path = path.replace("~", "namespaces/" + self.gallery["metadata"]["namespace"])
    headers = self.api.headers | ({{"Content-Type": form}} if form else {{}})
    self.api.connection.request(method, self.api.prefix + path, body and json.dumps(body), headers)
    plain = lambda part: {{key: part[key] for key in part if key != "managedFields"}}
    return json.load(self.api.connection.getresponse(), object_hook=plain)
def run(self):
    is_new = self.status.get("banner") != self.spec["banner"]
    requests = [each for each in json.loads(self.spec["banner"]) if is_new or each[0] != "DELETE"]
    print(json.dumps([ask(self, *each) for each in requests]), flush=True)
    self.api.call("PATCH", gallery.path_to(self.gallery) + "/status", {{"status": self.spec}})
gallery.Pass.run = run
gallery.main()
"""
LABELS = {"app": "db"}
SETS, DEPLOYMENTS = "/apis/apps/v1/~/statefulsets", "/apis/apps/v1/~/deployments"
CLAIMS, JOBS = "/api/v1/~/persistentvolumeclaims", "/apis/batch/v1/~/jobs"
CLAIM = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
CONTAINER = {"name": "main", "image": "main:1"}


def made(api_version, kind, name="db", **content):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **content}


def stateful_set(replicas, image="db:1"):
    container = {"name": "db", "image": image, "ports": [{"name": "sql", "containerPort": 5432}]}
    spec = {
        "replicas": replicas,
        "selector": {"matchLabels": LABELS},
        "template": {"metadata": {"labels": LABELS}, "spec": {"containers": [container]}},
        "volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": CLAIM}],
    }
    return made("apps/v1", "StatefulSet", spec=spec)


def crd_of(group, kind):
    schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    version = {"name": "v1", "served": True, "storage": True, "subresources": {"status": {}}}
    names = {"kind": kind, "plural": f"{kind.lower()}s"}
    spec = {"group": group, "names": names, "scope": "Namespaced"}
    spec["versions"] = [version | {"schema": {"openAPIV3Schema": schema}}]
    name = f"{names['plural']}.{group}"
    return made("apiextensions.k8s.io/v1", "CustomResourceDefinition", name, spec=spec)


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    crds = tmp_path_factory.mktemp("crds") / "crds.yaml"
    more = [crd_of("cert-manager.io", "Certificate"), crd_of("route.openshift.io", "Route")]
    crds.write_text(yaml.safe_dump_all([yaml.safe_load(CRD.read_text()), *more]))
    with Driver([*GALLERY[:-1], "-c", ASKING], crd=crds, cwd=OPERATOR) as opened:
        opened.do("make up storage")
        yield opened


@pytest.fixture
def sandbox(driver):
    driver.install(gallery(banner="[]"))
    return driver


def ask(sandbox, *requests):
    """The answers in the last pass, once the operator is at rest."""
    outcome = sandbox.edit(banner=json.dumps(requests))
    assert (outcome["state"], outcome["refused"]) == ("finished", []), outcome
    return json.loads(outcome["log"].splitlines()[-1])


def listed(sandbox, *plurals):
    answers = ask(sandbox, *(("GET", f"/api/v1/~/{plural}") for plural in plurals))
    return [{each["metadata"]["name"]: each for each in answer["items"]} for answer in answers]


def test_a_stateful_set_gets_pods_claims_and_endpoints_that_follow_it(sandbox):
    ports = [{"port": 1, "targetPort": "sql"}]
    sandbox.do("create", object=stateful_set(2))
    sandbox.do("create", object=made("v1", "Service", spec={"selector": LABELS, "ports": ports}))
    pods, claims, endpoints = listed(sandbox, "pods", "persistentvolumeclaims", "endpoints")
    assert (set(pods), set(claims)) == ({"db-0", "db-1"}, {"data-db-0", "data-db-1"})
    (subset,) = endpoints["db"]["subsets"]
    addresses = {pod["status"]["podIP"] for pod in pods.values()}
    assert {each["ip"] for each in subset["addresses"]} == addresses and len(addresses) == 2
    assert (subset["ports"][0]["port"], claims["data-db-0"]["status"]["phase"]) == (5432, "Bound")
    assert sandbox.objects() == {}

    sandbox.do("patch", object=stateful_set(2), patch=stateful_set(1, "db:2"))
    pods, claims = listed(sandbox, "pods", "persistentvolumeclaims")
    assert [pod["spec"]["containers"][0]["image"] for pod in pods.values()] == ["db:2"]
    assert len(claims) == 2


def test_a_namespace_has_its_account_and_its_authority(sandbox):
    accounts, config_maps = listed(sandbox, "serviceaccounts", "configmaps")
    assert (set(accounts), set(config_maps)) == ({"default"}, {"kube-root-ca.crt"})


def test_certificates_are_issued_and_routes_admitted(sandbox):
    sandbox.do("create", object=made("cert-manager.io/v1", "Certificate", spec={"secretName": "a"}))
    sandbox.do("create", object=made("route.openshift.io/v1", "Route", spec={"host": "a.example"}))
    (secrets,) = ask(sandbox, ("GET", "/api/v1/~/secrets?fieldSelector=type=kubernetes.io/tls"))
    statuses = {each["kind"]: each["status"] for each in sandbox.do("objects", given=True)}
    assert [each["metadata"]["name"] for each in secrets["items"]] == ["a"]
    assert statuses["Certificate"]["conditions"][0]["status"] == "True"
    assert statuses["Route"]["ingress"][0]["host"] == "a.example"


def test_what_is_orphaned_stays(sandbox):
    owner = sandbox.do("create", object=stateful_set(0))
    reference = {key: owner[key] for key in ("apiVersion", "kind")}
    reference |= {key: owner["metadata"][key] for key in ("name", "uid")}
    owned = made("v1", "ConfigMap")
    owned["metadata"]["ownerReferences"] = [reference]
    sandbox.do("create", object=owned)
    ask(sandbox, ("DELETE", f"{SETS}/db?propagationPolicy=Orphan"))
    sandbox.do("wait")
    assert {each["kind"] for each in sandbox.do("objects", given=True)} == {"Gallery", "ConfigMap"}


def test_requests_are_answered_as_in_a_cluster(sandbox):
    failing_test = [{"op": "test", "path": "/spec/replicas", "value": 7}]
    event = made("v1", "Event", reason="Made", involvedObject={"name": "holiday"})
    answers = ask(
        sandbox,
        ("POST", SETS, stateful_set(1)),
        ("POST", "/api/v1/~/events", event),
        ("PATCH", f"{SETS}/db", failing_test, "application/json-patch+json"),
        ("GET", "/api/v1/~/pods/db-0"),
        ("POST", "/api/v1/~/pods/db-0/exec?command=ls&stdout=true"),
    )
    assert "StatefulSet/db" in sandbox.objects() and answers[1] == event
    assert [answers[2]["code"], answers[4]["code"]] == [422, 400]


def test_the_config_map_of_an_election_is_always_free(sandbox):
    lock = made("v1", "ConfigMap", "lock")
    lock["metadata"]["annotations"] = {"control-plane.alpha.kubernetes.io/leader": "{}"}
    path = "/api/v1/~/configmaps"
    written, read = ask(sandbox, ("POST", path, lock), ("GET", f"{path}/lock"))
    assert (written, read["code"], sandbox.objects()) == (lock, 404, {})


def test_a_claim_has_a_class_that_lets_it_grow(sandbox):
    for name, spec in ("plain", CLAIM), ("named", CLAIM | {"storageClassName": "fast"}):
        sandbox.do("create", object=made("v1", "PersistentVolumeClaim", name, spec=spec))
    sandbox.do("wait")
    larger = {"spec": {"resources": {"requests": {"storage": "2Gi"}}}}
    classes, _, plain = ask(
        sandbox,
        ("GET", "/apis/storage.k8s.io/v1/storageclasses"),
        ("PATCH", f"{CLAIMS}/plain", larger, MERGE),
        ("GET", f"{CLAIMS}/plain"),
    )
    growing = {
        each["metadata"]["name"] for each in classes["items"] if each["allowVolumeExpansion"]
    }
    assert growing == {plain["spec"]["storageClassName"], "fast"}
    assert plain["status"]["capacity"] == {"storage": "2Gi"}


def test_what_the_stand_ins_add_is_never_collected(sandbox):
    claim = made("v1", "PersistentVolumeClaim", spec=CLAIM)
    ask(sandbox, ("POST", CLAIMS, claim), ("POST", DEPLOYMENTS, workload("Deployment", "web")))
    objects = sandbox.objects()
    assert "volumeName" not in objects["PersistentVolumeClaim/db"]["spec"]
    assert "annotations" not in objects["Deployment/web"]["metadata"]


# ---- Against the real controllers ----


@pytest.fixture(scope="module")
def cluster():
    with cluster_with_controllers() as started:
        yield started


def workload(kind, name, **more):
    labels = {"app": name}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [CONTAINER]}}
    spec = {"replicas": 2, "selector": {"matchLabels": labels}, "template": template}
    return made("apps/v1", kind, name, spec=spec | more)


def select_nodes(selector):
    patch = {"spec": {"template": {"spec": {"nodeSelector": selector}}}}
    paths = f"{DEPLOYMENTS}/web", f"{SETS}/db", f"{SETS}/parallel"
    return [("PATCH", path, patch, MERGE) for path in paths]


def essence(obj):
    """What an operator may go by, without the names and addresses that a cluster chooses."""
    metadata, spec, status = obj["metadata"], obj.get("spec", {}), obj.get("status", {})
    facts = {key: value for key, value in status.items() if isinstance(value, int) and value}
    facts.pop("collisionCount", None)
    if "selector" in spec:
        facts["conditions"] = {
            each["type"]: each["status"] for each in status.get("conditions", [])
        }
    return facts | {
        "name": metadata["name"].split("-")[0] if "containers" in spec else metadata["name"],
        "revision": metadata.get("annotations", {}).get("deployment.kubernetes.io/revision"),
        "is_rolled_out": status.get("currentRevision") == status.get("updateRevision"),
        "phase": status.get("phase"),
        "has_volume": "volumeName" in spec,
        "addresses": [len(each.get("addresses", [])) for each in obj.get("subsets", [])],
    }


def view(lists):
    objects = [each for answer in lists for each in answer["items"]]
    # The stand-in for a Job makes no pods.
    kept = [each for each in objects if each.get("status", {}).get("phase") != "Succeeded"]
    return sorted(json.dumps(essence(each), sort_keys=True) for each in kept)


def test_the_stand_ins_do_what_the_real_controllers_do(sandbox, cluster):
    """Also when pods find no node, where only a StatefulSet with OrderedReady stays stuck."""
    namespace = f"namespaces/{cluster.create_namespace()}"

    def send(method, path, body=None, form="application/json"):
        return cluster.request(method, path.replace("~", namespace), body, form)

    job = {"template": {"spec": {"restartPolicy": "Never", "containers": [CONTAINER]}}}
    service = {"selector": LABELS, "ports": [{"port": 1}]}
    claim = made("v1", "PersistentVolumeClaim", spec=CLAIM)
    installation = [
        ("POST", DEPLOYMENTS, workload("Deployment", "web")),
        ("POST", SETS, stateful_set(2)),
        ("POST", SETS, workload("StatefulSet", "parallel", podManagementPolicy="Parallel")),
        ("POST", "/api/v1/~/services", made("v1", "Service", spec=service)),
        ("POST", JOBS, made("batch/v1", "Job", "once", spec=job | {"completions": 2})),
        ("POST", CLAIMS, claim),
    ]
    plurals = "pods", "endpoints", "serviceaccounts", "configmaps"
    paths = [DEPLOYMENTS, SETS, JOBS, CLAIMS, *(f"/api/v1/~/{plural}" for plural in plurals)]
    reads = [("GET", path) for path in paths]
    rescue = [("DELETE", "/api/v1/~/pods/db-1")]
    sandbox.do("limit nodes")
    pending = []
    for writes in installation, select_nodes({"disk": "none"}), select_nodes(None), rescue:
        for write in writes:
            send(*write)
        ask(sandbox, *writes)
        ours = view(ask(sandbox, *reads))
        with contextlib.suppress(TimeoutError):
            wait_until(lambda ours=ours: view(send(*read) for read in reads) == ours)
        assert view(send(*read) for read in reads) == ours
        pending.append(sum('"Pending"' in each for each in ours))
    assert pending == [0, 3, 1, 0]

    as_created = "PUT", f"{CLAIMS}/db", made("v1", "PersistentVolumeClaim", spec=CLAIM)
    with pytest.raises(ApiError, match="VolumeName"):
        send(*as_created)
    assert "VolumeName" in sandbox.edit(banner=json.dumps([as_created]))["refused"][0]["message"]


@pytest.mark.parametrize(("faults", "rests"), [("", True), ("revision", False)])
def test_whether_the_gallery_operator_rests_beside_the_real_controllers(cluster, faults, rests):
    cluster.install_crd(yaml.safe_load(CRD.read_text()))
    resource = gallery()
    namespace = resource["metadata"]["namespace"] = cluster.create_namespace()
    cluster.create(resource)

    def look(*keys):
        found = cluster.get("apps/v1", "Deployment", "holiday", namespace) or {}
        return found.get(keys[0], {}).get(keys[1], 0)

    operator = subprocess.Popen(GALLERY, env={"KUBECONFIG": cluster.kubeconfig, "FAULTS": faults})
    try:
        wait_until(lambda: look("status", "readyReplicas"))
        if rests:
            generation = look("metadata", "generation")
            time.sleep(1)
            assert look("metadata", "generation") == generation and look("metadata", "annotations")
        else:
            wait_until(lambda: look("metadata", "generation") > 20)
    finally:
        operator.kill()
        operator.wait()
