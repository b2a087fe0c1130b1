"""Tests that a Service is not patched before the workload that it sends traffic to."""

import json

import pytest
from background import Background
from program import run
from registries import APICURIO, derive, make_crd, merge
from stand_in import is_write, refuse

NOW = ("--settle", "0s", "-o", "json")
ALL_THREE = ("Deployment", "Service", "NetworkPolicy")


def outcomes(result):
    return {entry["kind"]: entry["outcome"] for entry in result.amiss if "patch" in entry}


def ports_of(registry):
    return [port["port"] for port in registry.live("Service")["spec"]["ports"]]


@pytest.fixture
def turned_to_https(cluster, namespace, make_registry):
    """A registry in memory, which a restart would empty, whose port is to move to 8443."""
    metadata = {"name": "tls", "namespace": namespace}
    cluster.create({"apiVersion": "v1", "kind": "Secret", "metadata": metadata})
    https = {"secretName": "tls", "disableHttp": True}
    return make_registry(kind=APICURIO).edit(configuration={"security": {"https": https}})


def test_the_ports_wait_for_a_withheld_workload(turned_to_https):
    result = run("fix", "--yes", *NOW)
    assert (result.status, outcomes(result)) == (1, dict.fromkeys(ALL_THREE, "withheld"))
    assert "which must be repaired first" in result.out and ports_of(turned_to_https) == [8080]

    result = run("fix", "--dry-run", "--allow-data-loss", *NOW)
    assert outcomes(result) == dict.fromkeys(ALL_THREE, "accepted")
    result = run("fix", "--yes", "--allow-data-loss", *NOW)
    assert outcomes(result) == dict.fromkeys(ALL_THREE, "applied")
    assert ports_of(turned_to_https) == [8443]


def test_the_ports_wait_for_a_refused_workload(turned_to_https, relay):
    def refuse_the_deployment(exchange):
        if exchange.command == "PATCH" and "/deployments/" in exchange.path:
            return refuse(400, "admission webhook denied the request")

    kubeconfig = relay(refuse_the_deployment)
    result = run("fix", "--yes", "--allow-data-loss", "--kubeconfig", kubeconfig, *NOW)
    assert outcomes(result) == dict.fromkeys(ALL_THREE, "withheld") | {"Deployment": "refused"}
    assert ports_of(turned_to_https) == [8080]


def test_the_ports_follow_a_workload_that_lost_a_race(turned_to_https, relay):
    def race_the_first_patch(exchange):
        if is_write(exchange):
            patched.append(exchange.path.split("/")[-2])
            if len(patched) == 1:
                turned_to_https.write_pod("mesh", hostname="raced")

    patched = []
    kubeconfig = relay(race_the_first_patch)
    run("fix", "--yes", "--allow-data-loss", "--kubeconfig", kubeconfig, *NOW)
    assert patched == ["deployments", "deployments", "services", "networkpolicies"]


@pytest.mark.parametrize(
    ("flags", "outcome"),
    [
        ([], "withheld"),
        (["--allow-data-loss", "--dry-run"], "accepted"),
        (["--allow-data-loss"], "applied"),
    ],
)
def test_under_watch_the_ports_go_with_the_workload(turned_to_https, flags, outcome):
    seen = {}
    with Background("fix", "--yes", "--watch", *NOW, *flags) as job:
        while len(seen) < len(ALL_THREE):
            entries = job.next_event()["objects"]
            seen |= {entry["kind"]: entry["outcome"] for entry in entries if "outcome" in entry}
    assert seen == dict.fromkeys(ALL_THREE, outcome)
    assert ports_of(turned_to_https) == [8443 if outcome == "applied" else 8080]


def test_the_last_port_that_works_is_not_removed(cluster, turned_to_https):
    ports = [{"name": "https", "port": 8443}, {"name": "http", "port": 8080}]
    merge(cluster, turned_to_https.objects["Service"], {"spec": {"ports": ports}}, "manager")
    assert outcomes(run("fix", "--yes", *NOW))["Service"] == "withheld"
    assert ports_of(turned_to_https) == [8443, 8080]


def test_the_ports_wait_for_an_unreadable_workload(turned_to_https, relay):
    kubeconfig = relay(lambda exchange: refuse(403) if "/deployments" in exchange.path else None)
    result = run("fix", "--yes", "--kubeconfig", kubeconfig, *NOW)
    assert (result.status, outcomes(result)["Service"]) == (2, "withheld")
    assert ports_of(turned_to_https) == [8080]


def test_a_service_is_mended_if_the_old_pods_can_take_its_traffic(cluster, make_registry):
    registry = make_registry(kind=APICURIO).edit(deployment={"image": "example.com/apicurio:2"})
    astray = {"spec": {"selector": {"app": "other"}, "ports": [{"name": "http", "port": 80}]}}
    merge(cluster, registry.objects["Service"], astray, "kubectl-edit")
    result = run("fix", "--yes", *NOW)
    assert outcomes(result) == {"Deployment": "withheld", "Service": "applied"}


# ---- What no built-in spec does: a selector and a targetPort that follow the resource ----

SHELF = ("routing.example.com/v1", "Shelf")
SHELF_SPEC = """
specdrift: 1
name: shelf
resource: {group: routing.example.com, kind: Shelf, plural: shelves, versions: [v1]}
managers: [manager]
objects:
  - apiVersion: v1
    kind: Service
    metadata: {name: "${metadata.name}"}
    spec:
      selector: {app: shelf, track: "${spec.track}"}
      ports: [{port: 80, targetPort: "${spec.target}"}]
  - apiVersion: apps/v1
    kind: Deployment
    $restartLosesData: true
    metadata: {name: "${metadata.name}"}
    spec:
      selector: {matchLabels: {app: shelf}}
      template:
        metadata: {labels: {app: shelf, track: "${spec.track}"}}
        spec:
          containers:
            - name: server
              image: example.com/shelf:1
              ports: [{name: "${spec.portName}", containerPort: "${spec.port}"}]
"""


@pytest.mark.parametrize(
    "edit",
    [
        {"track": "green"},
        {"port": 9090, "target": 9090},
        {"port": 80, "target": None},
        {"portName": "rest", "target": "rest"},
    ],
    ids=json.dumps,
)
def test_a_service_waits_for_a_label_or_a_target(cluster, namespace, admin, tmp_path, edit):
    spec = tmp_path / "shelf.yaml"
    spec.write_text(SHELF_SPEC)
    cluster.install_crd(make_crd(*SHELF, "shelves"))
    shelf = {"apiVersion": SHELF[0], "kind": SHELF[1]}
    shelf["metadata"] = {"name": "main", "namespace": namespace}
    shelf["spec"] = {"track": "blue", "port": 8080, "portName": "web", "target": 8080}
    for obj in [shelf, *derive([shelf], "--spec", spec)]:
        cluster.create(obj, "manager")
    merge(cluster, shelf, {"spec": edit})

    result = run("fix", "--yes", "--spec", spec, *NOW)
    assert outcomes(result) == {"Service": "withheld", "Deployment": "withheld"}
    assert run("fix", "--yes", "--allow-data-loss", "--spec", spec, *NOW).status == 0
