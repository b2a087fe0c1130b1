"""Tests `fix` and `audit --server-side` beside a real mutating webhook."""

import contextlib
import itertools
import json
import re

import pytest
from background import Background
from program import run
from registries import APICURIO, OPERATOR, Requests, grant, merge
from webhook import mutating_webhook

NOW = ("--settle", "0s", "-o", "json")
DIGEST = "@sha256:" + "ab" * 32
SPOT = {"key": "spot", "operator": "Exists"}
IMAGES = {
    "devfileIndex": {"image": "quay.io/devfile/index:1"},
    "ociRegistry": {"image": "example.com/oci:1"},
    "registryViewer": {"image": "example.com/viewer:1"},
}


def pin_and_tolerate(pod):
    for container in pod["containers"]:
        container["image"] = container["image"].partition("@")[0] + DIGEST
    if SPOT not in pod.setdefault("tolerations", []):
        pod["tolerations"].append(SPOT)


def mirror(pod):
    for container in pod["containers"]:
        container["image"] = re.sub("^quay.io/", "mirror.example/quay/", container["image"])


def force_a_name(pod):
    for variable in pod["containers"][0].get("env", []):
        if variable["name"] == "REGISTRY_NAME":
            variable["value"] = "forced"


@pytest.fixture
def admit(cluster, namespace, tmp_path):
    with contextlib.ExitStack() as stack:
        yield lambda mutate: stack.enter_context(
            mutating_webhook(cluster, namespace, tmp_path, mutate)
        )


@pytest.fixture
def mirrored(admit, make_registry):
    """A healthy registry, one of whose images admission has rewritten."""
    admit(mirror)
    return make_registry(spec=IMAGES)


def deployment_in(resource):
    (entry,) = (each for each in resource["objects"] if each["kind"] == "Deployment")
    return entry


def admitted(resource):
    return [note for note in deployment_in(resource)["notes"] if note["type"] == "admitted"]


def only_resource(result):
    (resource,) = result.json["resources"]
    return resource


def rules_from(note, path):
    rule, key = re.search(r"add (\{.*\}) to the (\w+)", note["message"]).groups()
    path.write_text(json.dumps({"specdrift": 1, key: [json.loads(rule)]}))
    return path


def test_a_watch_writes_nothing_for_digests_and_a_toleration(cluster, admit, make_registry):
    admit(pin_and_tolerate)
    deployment = {"image": "example.com/apicurio:1", "tolerations": [{"key": "own", "value": "1"}]}
    registries = [
        make_registry(spec=IMAGES),
        make_registry("in", {"deployment": deployment}, APICURIO),
    ]
    for registry in registries:
        pod = registry.live()["spec"]["template"]["spec"]
        assert SPOT in pod["tolerations"] and pod["containers"][0]["image"].endswith(DIGEST)
    assert any("tolerations" in path for _, path in run("audit", *NOW).findings)
    requests = Requests(cluster)
    with Background("fix", "--yes", "--allow-data-loss", "--watch", *NOW) as job:
        assert [job.next_event()["verdict"] for _ in registries] == ["in-sync"] * 2
        assert job.terminate().status == 0
    assert (requests.stored_patches(), requests("create")) == ([], [])
    assert all(each.live() == each.objects["Deployment"] for each in registries)


@pytest.mark.parametrize("command", [("fix", "--yes"), ("audit", "--server-side")], ids=" ".join)
def test_a_watch_asks_again_only_when_something_changes(cluster, mirrored, make_registry, command):
    def catch_up(name):
        """A new resource's verdict shows that the watch has seen the earlier events."""
        make_registry(name, IMAGES | {"devfileIndex": {"image": "example.com/index:1"}})
        while (event := job.next_event())["verdict"] != "in-sync" or event["name"] != name:
            assert event["name"] != "catalog"

    def dry_runs():
        return sum("/catalog-" in event["requestURI"] for event in requests("patch"))

    requests = Requests(cluster)
    with Background(*command, "--watch", *NOW) as job:
        event = job.next_event()
        assert (event["verdict"], len(admitted(event)), dry_runs()) == ("in-sync", 1, 1)
        for count in range(1, 4):
            status = {"status": {"replicas": count}}
            merge(cluster, mirrored.objects["Deployment"], status, "controller", "/status")
        catch_up("second")
        assert dry_runs() == 1
        merge(cluster, mirrored.objects["Deployment"], {"metadata": {"labels": {"team": "a"}}})
        catch_up("third")
        assert dry_runs() == 2
    assert requests.stored_patches() == []


@pytest.mark.parametrize(
    "command", [("fix", "--yes"), ("fix", "--dry-run"), ("audit", "--server-side")], ids=" ".join
)
def test_a_mirror_is_a_note_whose_rewrite_works(cluster, mirrored, tmp_path, command):
    assert run("audit", *NOW).status == 1
    requests = Requests(cluster)
    result = run(*command, *NOW)
    resource = only_resource(result)
    assert (result.status, resource["verdict"], result.amiss) == (0, "in-sync", [])
    assert requests.stored_patches() == [] and mirrored.live() == mirrored.objects["Deployment"]
    (note,) = admitted(resource)
    assert '{"from": "quay.io/", "to": "mirror.example/quay/"}' in note["message"]
    assert run("audit", "--ignore", rules_from(note, tmp_path / "rules"), *NOW).status == 0
    assert "admission rewrites this image" in run(*command, "--settle", "0s").out


def test_any_other_value_is_a_note_whose_waiver_works(admit, make_registry, tmp_path):
    admit(force_a_name)
    make_registry(spec={"telemetry": {"registryName": "mine"}})
    assert run("audit", *NOW).status == 1
    (note,) = admitted(only_resource(run("fix", "--yes", *NOW)))
    assert run("audit", "--ignore", rules_from(note, tmp_path / "rules"), *NOW).status == 0


def test_a_patch_that_would_change_only_an_owner_is_not_sent(cluster, admit, make_registry):
    def inject(pod):
        if proxy not in pod["containers"][0].setdefault("env", []):
            pod["containers"][0]["env"].append(proxy)

    proxy = {"name": "HTTP_PROXY", "value": "http://proxy.example"}
    registry = make_registry(kind=APICURIO)
    registry.write_pod(OPERATOR, containers=[{"name": "registry", "env": [proxy]}])
    verified = {"metadata": {"labels": {"apicur.io/version": "2.6.4"}}}
    for obj in registry.objects.values():
        merge(cluster, obj, verified, OPERATOR)
    admit(inject)
    assert [kind for kind, path in run("audit", *NOW).findings if "HTTP_PROXY" in path] == ["extra"]
    requests = Requests(cluster)
    result = run("fix", "--yes", "--allow-data-loss", *NOW)
    assert (result.status, requests.stored_patches()) == (0, [])


def test_hidden_values_stay_out_of_the_note(mirrored):
    result = run("audit", "--server-side", "--hide-values", *NOW)
    assert len(admitted(only_resource(result))) == 1 and "mirror.example" not in result.out


def test_real_drift_beside_it_is_still_drift(cluster, namespace, mirrored):
    mirrored.edit(headless=True)
    result = run("audit", "--server-side", *NOW)
    resource = only_resource(result)
    assert (result.status, len(admitted(resource))) == (1, 1)
    findings = deployment_in(resource)["findings"]
    assert findings and not any(".image" in each["path"] for each in findings)
    result = run("fix", "--yes", *NOW)
    assert (result.status, result.amiss[0]["outcome"]) == (0, "applied") and mirrored.is_fresh()
    assert result.findings == [(each["type"], each["path"]) for each in findings]
    (event,) = cluster.events(namespace)
    assert f"and {len(findings) - 1} more" in event["message"]


def test_a_patch_that_admission_rewrites_is_applied_and_nobody_is_blamed(cluster, mirrored):
    mirrored.edit(devfileIndex={"image": "quay.io/devfile/index:2"})
    result = run("fix", "--yes", *NOW)
    resource = only_resource(result)
    assert (result.status, deployment_in(resource)["outcome"]) == (0, "applied")
    assert len(admitted(resource)) == 1 and "revertedBy" not in result.out
    assert "mirror.example/quay/devfile/index:2" in json.dumps(mirrored.live())


def test_a_withheld_patch_that_would_change_nothing_is_no_drift(admit, make_registry):
    admit(mirror)
    make_registry(spec={"deployment": {"image": "quay.io/apicurio/mem:1"}}, kind=APICURIO)
    assert run("audit", *NOW).status == 1
    assert run("fix", "--yes", *NOW).status == 0


def test_a_webhook_that_never_repeats_itself_causes_one_write(cluster, admit, make_registry):
    def stamp(pod):
        for variable in pod["containers"][0].get("env", []):
            if variable["name"] == "REGISTRY_NAME":
                variable["value"] = f"stamp {next(numbers)}"

    numbers = itertools.count()
    admit(stamp)
    make_registry(spec={"telemetry": {"registryName": "mine"}})
    requests = Requests(cluster)
    with Background("fix", "--yes", "--watch", *NOW) as job:
        while job.next_event()["verdict"] != "in-sync":
            assert len(requests.stored_patches()) <= 1
    assert len(requests.stored_patches()) == 1


def test_a_service_does_not_follow_a_port_that_admission_takes_out(
    cluster, namespace, admit, make_registry
):
    def allow_one_port(pod):
        pod["containers"][0]["ports"] = [{"containerPort": 8080}]

    metadata = {"name": "tls", "namespace": namespace}
    cluster.create({"apiVersion": "v1", "kind": "Secret", "metadata": metadata})
    https = {"secretName": "tls", "disableHttp": True}
    registry = make_registry(kind=APICURIO).edit(configuration={"security": {"https": https}})
    admit(allow_one_port)
    result = run("fix", "--yes", "--allow-data-loss", *NOW)
    outcomes = {entry["kind"]: entry["outcome"] for entry in result.amiss}
    assert (result.status, outcomes["Deployment"], outcomes["Service"]) == (
        1,
        "applied",
        "withheld",
    )
    assert registry.live("Service") == registry.objects["Service"]


def test_without_the_right_to_patch_the_findings_stay(cluster, namespace, mirrored, tmp_path):
    kubeconfig = grant(cluster, namespace, tmp_path / "k", ("get list", "*"))
    result = run("audit", "--server-side", "--kubeconfig", kubeconfig, *NOW)
    assert (result.status, only_resource(result)["verdict"]) == (2, "drifted")
    assert "findings stay" in result.err and 'cannot patch resource "deployments"' in result.err


def test_it_needs_a_cluster():
    result = run("audit", "--server-side", "-f", "-", input="")
    assert result.status == 2 and "--server-side is for a cluster" in result.err


@pytest.mark.parametrize("holds_data", [False, True])
def test_a_restart_that_only_admission_causes_is_not_hidden(
    cluster, admit, make_registry, tmp_path, holds_data
):
    """The Deployment is older than the webhook, and its patch only scales it."""
    registry = make_registry(spec=IMAGES)
    merge(cluster, registry.objects["Deployment"], {"spec": {"replicas": 0}}, "kubectl-edit")
    admit(mirror)
    marked = f"    kind: Deployment\n    $restartLosesData: '{str(holds_data).lower()}'\n"
    spec = tmp_path / "spec.yaml"
    spec.write_text(run("specs", "devfile").out.replace("    kind: Deployment\n", marked))
    before = registry.live()
    entry = deployment_in(only_resource(run("fix", "--yes", "--spec", spec, *NOW)))
    assert entry["restartsPods"] is True
    assert entry["outcome"] == ("withheld" if holds_data else "applied")
    assert (registry.live() == before) == holds_data
