"""What an audit asks the server for, and what it says of the operators that it has no spec for."""

import pytest
from background import Background
from control_plane import ControlPlane
from program import run
from registries import APICURIO, Registry, Requests, grant, install_operators, make_crd, merge

KILN = ("pottery.example.com/v1", "Kiln")
AUDIT = ("audit", "--settle", "0s", "-o", "json")


@pytest.fixture
def cluster(monkeypatch, tmp_path):
    """An empty one for each test, since they look in all namespaces."""
    with ControlPlane() as control_plane:
        monkeypatch.setenv("KUBECONFIG", str(control_plane.write_kubeconfig(tmp_path / "admin")))
        yield control_plane


def make_kiln(cluster, namespace, *workloads):
    kiln = {"apiVersion": KILN[0], "kind": KILN[1]}
    created = cluster.create(kiln | {"metadata": {"name": "hot", "namespace": namespace}})
    owner = kiln | {key: created["metadata"][key] for key in ("name", "uid")}
    pods = {"metadata": {"labels": {"a": "b"}}}
    pods["spec"] = {"containers": [{"name": "fire", "image": "example.com/fire:1"}]}
    for kind in workloads:
        metadata = {"name": "hot", "namespace": namespace, "ownerReferences": [owner]}
        spec = {"selector": {"matchLabels": {"a": "b"}}, "template": pods}
        cluster.create({"apiVersion": "apps/v1", "kind": kind, "metadata": metadata, "spec": spec})


def namespaces_listed(requests, resource):
    lists = requests.lists_of_objects(resource)
    return sorted(each["objectRef"].get("namespace", "") for each in lists)


def test_a_kind_that_owns_workloads_and_has_no_spec_is_named(cluster, namespace, tmp_path):
    install_operators(cluster)
    cluster.install_crd(make_crd(*KILN, "kilns"))
    cluster.install_crd(make_crd(KILN[0], "Glaze", "glazes"))
    Registry(cluster, namespace)
    make_kiln(cluster, namespace, "Deployment", "StatefulSet")
    requests = Requests(cluster)
    result = run(*AUDIT, "-A")
    (kiln,) = result.json["unaudited"]
    assert (result.status, kiln["apiVersion"], kiln["kind"], kiln["workloads"]) == (0, *KILN, 2)
    assert kiln["command"] == "specdrift audit -A --operator NAMESPACE/DEPLOYMENT"
    assert namespaces_listed(requests, "statefulsets") == [namespace]
    assert "unaudited Kiln of pottery.example.com/v1" in run("audit", "-A").out
    assert "unaudited Kiln" in run("audit", "-A", "-o", "table").err
    for flags in [("-n", "default"), ("-A", "catalog"), ("-A", "--exclude-namespace", namespace)]:
        assert "unaudited" not in run(*AUDIT, *flags).json

    kinds = "devfileregistries apicurioregistries deployments services configmaps ingresses"
    rights = ("get list", f"{kinds} persistentvolumeclaims")
    result = run(*AUDIT, "--kubeconfig", grant(cluster, namespace, tmp_path / "tenant", rights))
    assert (result.status, result.err, result.json["unaudited"][0]["workloads"]) == (0, "", 1)


def test_few_registries_get_narrow_lists_and_many_get_one_wide_list(cluster):
    install_operators(cluster)
    few = sorted(cluster.create_namespace() for _ in range(3))
    for namespace in few:
        Registry(cluster, namespace, f"of-{namespace}").edit(headless=True)
    requests = Requests(cluster)
    assert run(*AUDIT, "-A").verdicts == {f"of-{namespace}": "drifted" for namespace in few}
    assert namespaces_listed(requests, "deployments") == few

    for number in range(10):
        Registry(cluster, cluster.create_namespace(), f"apart-{number}")
    requests = Requests(cluster)
    summary = run(*AUDIT, "-A").json["summary"]
    assert (summary["inSync"], summary["drifted"]) == (10, 3)
    assert namespaces_listed(requests, "deployments") == [""]


def test_what_is_needed_by_name_is_listed_by_name_while_the_names_are_few(cluster, namespace):
    def selectors_after_adding(numbers):
        for number in numbers:
            spec = {"configuration": {"security": {"https": {"secretName": f"tls-{number}"}}}}
            metadata = {"name": f"schemas-{number}", "namespace": namespace}
            kind = {"apiVersion": APICURIO[0], "kind": APICURIO[1]}
            cluster.create(kind | {"metadata": metadata, "spec": spec})
        requests = Requests(cluster)
        run(*AUDIT, "-A")
        assert set(namespaces_listed(requests, "secrets")) == {namespace}
        return ["fieldSelector" in each["requestURI"] for each in requests("list", "secrets")]

    install_operators(cluster)
    assert selectors_after_adding(range(12)) == [True] * 12
    assert selectors_after_adding([12]) == [False]


def test_an_empty_audit_fails_only_on_request_and_a_watch_waits_for_an_operator(cluster, namespace):
    assert run("audit", "-A").status == 0
    assert run("audit", "-A", "--fail-on", "empty").status == 1
    with Background(*AUDIT, "-A", "--watch") as job:
        job.wait_to_say("waiting for one")
        install_operators(cluster)
        registry = Registry(cluster, namespace)
        registry.edit(headless=True)
        job.wait_for(lambda: job.lines and '"verdict":"drifted"' in job.lines[-1])
        assert job.terminate().status == 0


def test_a_watch_fetches_an_object_that_it_had_passed_over(cluster, namespace):
    install_operators(cluster)
    first = Registry(cluster, namespace)
    with Background(*AUDIT, "-A", "--watch") as job:
        assert job.next_event()["verdict"] == "in-sync"
        # Objects that outlive their resource have no owner, so nothing needs them.
        late = Registry(cluster, namespace, "late")
        for obj in late.objects.values():
            merge(cluster, obj, {"metadata": {"ownerReferences": None}})
        late.delete()
        job.wait_for(lambda: "deleted" in job.lines[-1])
        for obj in late.objects.values():
            merge(cluster, obj, {"metadata": {"annotations": {"touched": "yes"}}})
        first.edit(headless=True)
        job.wait_for(lambda: '"verdict":"drifted"' in job.lines[-1])

        requests, earlier = Requests(cluster), len(job.lines)
        resource = {key: late.resource[key] for key in ("apiVersion", "kind", "spec")}
        created = cluster.create(resource | {"metadata": {"name": "late", "namespace": namespace}})
        merge(cluster, created, {"status": late.resource["status"]}, "manager", "/status")
        job.wait_for(lambda: '"verdict":"in-sync"' in job.lines[-1])
        assert not any('"action":"create"' in line for line in job.lines[earlier:])
        assert any("late" in each["requestURI"] for each in requests("list", "configmaps"))
