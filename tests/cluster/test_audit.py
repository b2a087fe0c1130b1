"""`specdrift audit` on a cluster."""

import json
import os
import socket
import subprocess
from xml.etree import ElementTree

import pytest
from background import Background, shown_on_a_terminal
from control_plane import ControlPlane
from program import run
from registries import APICURIO, DEVFILE, Registry, Requests, grant, install_operators, merge

NOW = ("--settle", "0s")
DEVFILE_KINDS = "devfileregistries apicurioregistries services configmaps ingresses"
DEVFILE_KINDS += " persistentvolumeclaims"


def audit(*flags):
    return run("audit", "-o", "json", *NOW, *flags)


# ---- Selecting and reading ----


def test_it_names_the_cause_of_drift_and_writes_nothing(cluster, registry):
    assert (audit().status, audit().verdicts) == (0, {"catalog": "in-sync"})
    registry.edit(headless=True)
    requests = Requests(cluster)
    result = run("audit", *NOW)
    assert result.status == 1
    for words in ("env[REGISTRY_HEADLESS]", "because spec.headless", "specdrift fix"):
        assert words in result.out
    assert {event["verb"] for event in requests()} == {"get", "list"}


def test_selection_by_namespace_label_and_name(cluster, namespace, make_registry):
    other = cluster.create_namespace()
    make_registry("a", labels={"team": namespace})
    make_registry("b")
    Registry(cluster, other, "c", labels={"team": namespace})
    assert list(audit().verdicts) == ["a", "b"]
    assert list(audit("-n", other).verdicts) == ["c"]
    assert audit("-A", "-l", f"team={namespace}").verdicts == {"a": "in-sync", "c": "in-sync"}
    assert list(audit("b").verdicts) == ["b"]
    result = audit("a", "z")
    assert (result.status, list(result.verdicts)) == (2, ["a"])
    assert 'no selected resource is named "z"' in result.err


def test_requests_grow_with_pages_and_not_with_resources(cluster, make_registry, monkeypatch):
    def count_requests(resources):
        requests = Requests(cluster)
        assert list(audit().verdicts.values()) == ["in-sync"] * resources
        return len(requests()), len(requests.lists_of_objects("deployments"))

    make_registry("r0")
    for_one = count_requests(1)
    for number in range(1, 9):
        make_registry(f"r{number}")
    assert count_requests(9) == for_one
    monkeypatch.setenv("SPECDRIFT_PAGE_SIZE", "2")
    assert count_requests(9)[1] == 5


def test_secrets_are_read_as_metadata_and_only_where_named(
    cluster, namespace, make_registry, relay
):
    seen = []
    kubeconfig = relay(
        lambda exchange: seen.append(exchange) if "/secrets" in exchange.path else None
    )
    make_registry()
    registry = make_registry("schemas", kind=APICURIO)
    assert (audit("--kubeconfig", kubeconfig).status, seen) == (0, [])

    metadata = {"name": "tls", "namespace": namespace}
    cluster.create({"apiVersion": "v1", "kind": "Secret", "metadata": metadata})
    registry.edit(configuration={"security": {"https": {"secretName": "tls"}}})
    assert audit("--kubeconfig", kubeconfig).verdicts["schemas"] == "drifted"
    (request,) = seen
    assert request.query["fieldSelector"] == "metadata.name=tls"
    assert request.headers["Accept"].startswith("application/json;as=PartialObjectMetadataList")


def test_an_operator_under_olm_is_found_by_the_labels_of_its_pods(
    make_registry, cluster, namespace
):
    make_registry("schemas", kind=APICURIO).edit(deployment={"image": None})
    labels = {"apicur.io/name": "apicurio-registry-operator", "apicur.io/type": "operator"}
    values = {"REGISTRY_IMAGE_MEM": "example.com/apicurio:2", "WATCH_NAMESPACE": namespace}
    env = [{"name": name, "value": value} for name, value in values.items()]
    pod = {"containers": [{"name": "operator", "image": "example.com/operator:1.1.3", "env": env}]}
    template = {"metadata": {"labels": labels}, "spec": pod}
    metadata = {"name": "operator-v1.1.3", "namespace": namespace, "labels": {"olm.owner": "a"}}
    operator = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata}
    cluster.create(operator | {"spec": {"selector": {"matchLabels": labels}, "template": template}})
    assert "example.com/apicurio:2" in audit().out


def test_missing_and_left_over_objects(make_registry):
    registry = make_registry(spec={"storage": {"enabled": True}})
    registry.delete("Service")
    registry.edit(storage=None)
    actions = {entry["kind"]: entry["action"] for entry in audit().amiss}
    assert (actions["Service"], actions["PersistentVolumeClaim"]) == ("create", "delete")


# ---- Unreadable is neither missing nor clean ----


def test_rights_in_one_namespace_are_enough(cluster, namespace, registry, tmp_path):
    kubeconfig = grant(cluster, namespace, tmp_path / "k", ("list", f"{DEVFILE_KINDS} deployments"))
    result = audit("--kubeconfig", kubeconfig)
    assert (result.status, result.verdicts, result.err) == (0, {"catalog": "in-sync"}, "")
    result = audit("--kubeconfig", kubeconfig, "-A")
    assert result.status == 2 and "at the cluster scope" in result.err


def test_a_forbidden_kind_is_named_and_the_rest_is_reported(
    cluster, namespace, make_registry, tmp_path
):
    make_registry("a").edit(headless=True)
    make_registry("b").delete("Service")
    kubeconfig = grant(cluster, namespace, tmp_path / "k", ("list", DEVFILE_KINDS))
    result = audit("--kubeconfig", kubeconfig, "--exit-zero")
    assert result.status == 2 and 'cannot list resource "deployments"' in result.err
    assert [(entry["kind"], entry["action"]) for entry in result.amiss] == [("Service", "create")]
    assert result.verdicts["a"] != "in-sync"


def test_forbidden_resources_are_not_called_absent(cluster, namespace, registry, tmp_path):
    kubeconfig = grant(cluster, namespace, tmp_path / "k", ("list", "services"))
    result = audit("--kubeconfig", kubeconfig, "catalog")
    assert result.status == 2 and "forbidden" in result.err
    assert "no selected resource" not in result.err


def test_a_misspelt_namespace_is_not_an_empty_one(operators, admin):
    result = run("audit", "-n", "no-such-place")
    assert result.status == 2 and 'namespace "no-such-place" does not exist' in result.err
    result = run("audit")
    assert result.status == 0 and "-A looks in all" in result.out


def test_an_unparsable_object_spoils_only_its_own_verdict(make_registry):
    make_registry("sound")
    broken = make_registry("broken").edit(size=10**19)
    result = audit()
    broken.delete()
    assert (result.status, result.verdicts) == (2, {"broken": "error", "sound": "in-sync"})
    assert "broken" in result.err and "too large" in result.err


def test_a_server_killed_in_a_list_gives_no_false_verdict(
    cluster, make_registry, relay, monkeypatch
):
    def kill_at_the_second_page(exchange):
        if "/deployments" in exchange.path and "continue" in exchange.query:
            cluster.kill_server()

    for name in "abc":
        make_registry(name)
    monkeypatch.setenv("SPECDRIFT_PAGE_SIZE", "1")
    result = audit("--kubeconfig", relay(kill_at_the_second_page), "--request-timeout", "3s")
    cluster.kill_server()
    cluster.start_server()
    assert result.status == 2 and "cannot list deployments" in result.err
    assert result.amiss == [] and result.verdicts["c"] != "in-sync"


# ---- Settling ----


def between_looks(action):
    """Acts after the first look, just before the resources are listed again."""
    lists = []

    def before(exchange):
        if "/devfileregistries?" in exchange.path:
            lists.append(exchange.path)
            if len(lists) == 2:
                action()

    return before


def test_only_drift_that_lasts_is_reported(cluster, make_registry, relay):
    names = ("lasting", "passing", "edited", "deleted")
    _, passing, edited, deleted = (make_registry(name).edit(headless=True) for name in names)

    def meanwhile():
        passing.catch_up()
        edited.edit(telemetry={"registryName": "new"})
        deleted.delete()

    requests = Requests(cluster)
    result = audit("--kubeconfig", relay(between_looks(meanwhile)), "--settle", "100ms")
    assert result.verdicts == {"lasting": "drifted", "passing": "in-sync", "edited": "skipped"}
    assert len(requests.lists_of_objects("deployments")) == 2  # One second look serves all.


def test_a_clean_cluster_is_not_waited_for(registry):
    assert audit("--settle", "1h").status == 0


def test_drift_stands_if_the_second_look_fails(registry, relay):
    def refuse_the_second_list(exchange):
        lists.extend([exchange] if "/deployments?" in exchange.path else [])
        if "/deployments?" in exchange.path and len(lists) > 1:
            return lambda exchange: exchange.answer(b"", 403)

    lists = []
    registry.edit(headless=True)
    result = audit("--kubeconfig", relay(refuse_the_second_list), "--settle", "100ms")
    assert (result.status, result.verdicts) == (2, {"catalog": "drifted"})


# ---- Several clusters ----


def write_contexts(path, **contexts):
    """Each context is (control plane, URL)."""
    config = {"contexts": [], "clusters": [], "users": []}
    for name, (cluster, url) in contexts.items():
        settings = {"server": url, "certificate-authority": str(cluster.ca)}
        config["clusters"].append({"name": name, "cluster": settings})
        config["users"].append({"name": name, "user": {"token": cluster.token}})
        config["contexts"].append({"name": name, "context": {"cluster": name, "user": name}})
    path.write_text(json.dumps(config))
    return path


def test_several_contexts_give_one_report(cluster, namespace, registry, tmp_path):
    with ControlPlane(audit=False) as west, socket.socket() as deaf:
        result = run("audit", "-A", "--kubeconfig", west.kubeconfig)
        assert result.status == 0 and "no known operator is installed" in result.out

        install_operators(west)
        twin = Registry(west, west.create_namespace(namespace)).edit(headless=True)
        deaf.bind(("127.0.0.1", 0))
        kubeconfig = write_contexts(
            tmp_path / "fleet",
            dead=(cluster, f"https://127.0.0.1:{deaf.getsockname()[1]}"),
            east=(cluster, cluster.url),
            west=(west, west.url),
        )
        flags = ("--kubeconfig", kubeconfig, "-n", namespace)
        result = audit(*flags, "--all-contexts")
        verdicts = [(each["context"], each["verdict"]) for each in result.json["resources"]]
        assert verdicts == [("east", "in-sync"), ("west", "drifted")]
        assert result.status == 2 and "context dead: " in result.err

        result = run("fix", "--yes", *NOW, *flags, "--context", "east", "--context", "west")
        assert result.status == 0 and twin.is_fresh()
        assert registry.live()["metadata"]["generation"] == 1


# ---- Formats ----


def test_progress_shows_only_on_a_terminal(registry):
    registry.edit(headless=True)
    shown = shown_on_a_terminal("audit", "--settle", "100ms")
    assert "Reading the cluster" in shown and "for the operators to settle" in shown
    assert shown.endswith("\r\x1b[K")
    assert run("audit", "--settle", "100ms").err == ""


def test_junit(make_registry):
    make_registry("a")
    make_registry("b").edit(telemetry={"registryName": "<&>"})
    result = run("audit", *NOW, "-o", "junit", "--exit-zero")
    suite = ElementTree.fromstring(result.out).find("testsuite")
    assert (result.status, suite.get("tests"), suite.get("failures")) == (0, "2", "1")
    assert '"<&>"' in suite.find("testcase/failure").text


def test_metrics_keep_the_last_success_through_a_failure(namespace, registry, tmp_path):
    def write_metrics(*flags):
        result = run(
            "audit", *NOW, "-o", "prometheus", "--output-file", file, "--exit-zero", *flags
        )
        text = file.read_text()
        subprocess.run(["promtool", "check", "metrics"], input=text, text=True, check=True)
        return result.status, dict(line.split() for line in text.splitlines() if line[0] != "#")

    file = tmp_path / "specdrift.prom"
    registry.edit(headless=True)
    status, first = write_metrics()
    labels = f'context="test",spec="devfile",kind="{DEVFILE[1]}",namespace="{namespace}"'
    assert (status, first[f'specdrift_resource_drifted{{{labels},name="catalog"}}']) == (0, "1")
    status, second = write_metrics("-n", "no-such-place")
    assert (status, second["specdrift_errors"]) == (2, "1")
    success = "specdrift_last_success_timestamp_seconds"
    assert second[success] == first[success]


@pytest.mark.parametrize("name", ["plain", 'it\'s "$HOME" `a` & \\ é\n\x1b!'])
def test_the_kubectl_commands_run_in_a_shell(cluster, registry, name):
    registry.edit(headless=True, telemetry={"registryName": name})
    merge(cluster, registry.objects["Service"], {"spec": {"selector": {"app": "other"}}})
    script = run("audit", *NOW, "-o", "kubectl").out
    environment = os.environ | {"PATH": str(cluster.bin)}
    subprocess.run(["/bin/sh", "-e"], input=script, text=True, env=environment, check=True)
    assert registry.is_fresh() and audit().status == 0


def test_sigterm_leaves_an_earlier_report_whole(cluster, registry, tmp_path):
    report = tmp_path / "reports" / "report"
    report.parent.mkdir()
    report.write_text("earlier")
    registry.edit(headless=True)
    requests = Requests(cluster)
    with Background("audit", "--settle", "1h", "--output-file", report) as job:
        job.wait_for(lambda: requests("list", "deployments"))
        assert job.terminate().status != 0
    assert [file.read_text() for file in report.parent.iterdir()] == ["earlier"]
