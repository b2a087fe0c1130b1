"""What the sandbox does in place of a cluster's controllers, as an operator sees it."""

import json

import pytest
import yaml
from sandboxes import CRD, GALLERY, OPERATOR, Driver, gallery

# It sends each request that the banner lists, and prints the answers as one line.
ASKING = f"""
import json, sys
sys.path.insert(0, {str(OPERATOR)!r})
import gallery
def ask(self, method, path, body=None, form=None):
    path = path.replace("~", "namespaces/" + self.gallery["metadata"]["namespace"])
    headers = self.api.headers | ({{"Content-Type": form}} if form else {{}})
    self.api.connection.request(method, self.api.prefix + path, body and json.dumps(body), headers)
    return json.load(self.api.connection.getresponse())
def run(self):
    print(json.dumps([ask(self, *each) for each in json.loads(self.spec["banner"])]), flush=True)
    self.api.call("PATCH", gallery.path_to(self.gallery) + "/status", {{"status": {{"a": 1}}}})
gallery.Pass.run = run
gallery.main()
"""
LABELS = {"app": "db"}
SETS = "/apis/apps/v1/~/statefulsets"


def made(api_version, kind, name="db", **content):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **content}


def stateful_set(replicas, image="db:1"):
    container = {"name": "db", "image": image, "ports": [{"name": "sql", "containerPort": 5432}]}
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    spec = {
        "replicas": replicas,
        "selector": {"matchLabels": LABELS},
        "template": {"metadata": {"labels": LABELS}, "spec": {"containers": [container]}},
        "volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": claim}],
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
