"""The manifests in adapters/deploy."""

import json
import os
import re
import shutil
import subprocess

import pytest
from background import Background
from control_plane import ROOT, ApiError, ControlPlane
from program import PROGRAM, run
from registries import APICURIO, Registry, install_operators
from stand_in import answer

DEPLOY = ROOT / "adapters" / "deploy"
CRDS = ("apiextensions.k8s.io", "customresourcedefinitions")
SECRETS = ("", "secrets")


@pytest.fixture(scope="module")
def cluster():
    """One of its own, since the job looks in all namespaces."""
    with ControlPlane() as control_plane:
        install_operators(control_plane)
        for folder in (DEPLOY, DEPLOY / "fix", DEPLOY / "watch"):
            # Pod Security only warns of a CronJob or a Deployment.
            control_plane.kubectl("apply", "--warnings-as-errors", "-k", folder)
        yield control_plane


@pytest.fixture
def run_as(cluster, home, monkeypatch):
    """Sets the environment of a pod with this service account."""

    def enter(account):
        folder = home / "service-account"
        folder.mkdir(exist_ok=True)
        (folder / "token").write_text(cluster.service_account_token("specdrift", account))
        (folder / "namespace").write_text("specdrift")
        shutil.copy(cluster.ca, folder / "ca.crt")
        monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
        monkeypatch.setenv("KUBERNETES_SERVICE_PORT", str(cluster.port))

    return enter


def pod_of(cron_job):
    return cron_job["spec"]["jobTemplate"]["spec"]["template"]["spec"]


@pytest.fixture
def pod(cluster):
    return pod_of(cluster.get("batch/v1", "CronJob", "specdrift", "specdrift"))


# ---- Rights ----


def resource_of(address):
    plural = re.sub("y$", "ie", re.sub("s$", "se", address["kind"].lower())) + "s"
    return address["apiVersion"].rpartition("/")[0], plural


def rights_of(cluster, role):
    rules = cluster.get("rbac.authorization.k8s.io/v1", "ClusterRole", role)["rules"]
    return {
        (verb, (group, resource))
        for rule in rules
        for verb in rule["verbs"]
        for group in rule["apiGroups"]
        for resource in rule["resources"]
    }


def test_the_roles_grant_what_the_built_in_specs_need_and_no_more(cluster):
    names = [path.stem for path in (ROOT / "specs").glob("*.yaml")]
    specs = [run("specs", name, "-o", "json").json for name in names]
    derived = {resource_of(each) for spec in specs for each in spec["objects"]}
    read = derived | {(spec["resource"]["group"], spec["resource"]["plural"]) for spec in specs}
    read |= {resource_of(each) for spec in specs for each in spec.get("inputs", {}).values()}
    audited = read | {CRDS, ("", "namespaces")}
    assert rights_of(cluster, "specdrift-audit") == {
        (verb, each) for verb in ("get", "list") for each in audited
    } | {("list", ("apps", "daemonsets"))}
    assert rights_of(cluster, "specdrift-watch") == {("watch", each) for each in read}
    patches = {("patch", each) for each in derived - {SECRETS}}
    hosts = {(verb, ("route.openshift.io", "routes/custom-host")) for verb in ("create", "update")}
    assert rights_of(cluster, "specdrift-fix") == patches | hosts | {("create", ("", "events"))}


def test_the_job_audits_and_only_the_opt_in_account_fixes(cluster, namespace, pod, run_as):
    registry = Registry(cluster, namespace).edit(headless=True)
    https = {"configuration": {"security": {"https": {"secretName": "tls"}}}}
    Registry(cluster, namespace, "schemas", kind=APICURIO).edit(**https)
    run_as(pod["serviceAccountName"])
    result = run(*pod["containers"][0]["args"], "--settle", "0s")
    assert (result.status, result.err) == (0, "")
    assert "1 in sync, 1 drifted" in result.out
    assert "does not exist" in run("audit", "-n", "no-such-place").err
    assert run("fix", "-A", "--yes", "--settle", "0s").status == 2 and not registry.is_fresh()

    run_as("specdrift-fix")
    with Background("fix", "-A", "--yes", "--watch", "--settle", "0s") as job:
        job.wait_for(registry.is_fresh)
        registry.edit(headless=False)
        job.wait_for(registry.is_fresh)
        result = job.terminate()
    assert (result.status, result.err) == (0, "")


def test_the_deployment_watches_and_answers_its_probes(cluster, namespace, run_as):
    deployment = cluster.get("apps/v1", "Deployment", "specdrift-watch", "specdrift")
    pod = deployment["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    *arguments, address = container["args"]
    assert address == f":{container['ports'][0]['containerPort']}"
    Registry(cluster, namespace)
    run_as(pod["serviceAccountName"])
    with Background(*arguments, "127.0.0.1:0", "--settle", "0s") as job:
        for probe in ("readinessProbe", "livenessProbe"):
            job.wait_for(lambda probe=probe: job.get(container[probe]["httpGet"]["path"])[0] == 200)
        assert "\nspecdrift_errors 0\n" in job.get("/metrics")[1]


# ---- The pod ----


def test_the_pod_meets_the_restricted_level(cluster, pod):
    def admit(spec):
        obj = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "job"}, "spec": spec}
        return cluster.request("POST", "/api/v1/namespaces/specdrift/pods?dryRun=All", obj)

    assert admit(pod)["metadata"]["name"] == "job"
    with pytest.raises(ApiError, match='violates PodSecurity "restricted'):
        admit(pod | {"securityContext": {}})


def test_the_image_has_a_numeric_user_and_all_that_make_needs(tmp_path):
    containerfile = (DEPLOY / "Containerfile").read_text()
    assert re.search(r"^USER [1-9]\d*:\d+$", containerfile, re.MULTILINE)
    for name in re.findall(r"^COPY (\w+) ", containerfile, re.MULTILINE):
        (tmp_path / name).symlink_to(ROOT / name)
    command = ["make", "--dry-run", "build/specdrift"]
    plan = subprocess.check_output(command, cwd=tmp_path, env={"PATH": os.environ["PATH"]})
    assert b"-o build/specdrift " in plan


# ---- Metrics and alerts ----


def test_the_job_pushes_its_metrics(cluster, run_as, stand_in, tmp_path):
    def run_container(*more_args):
        path = f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}"
        environment = os.environ | {"PATH": path, "PUSHGATEWAY": gateway.url}
        command = [*container["command"], *container["args"], "--settle", "0s", *more_args]
        status = subprocess.run(command, env=environment, capture_output=True).returncode
        return status, gateway.requests[-1]["method"], gateway.requests[-1]["body"]

    folder = shutil.copytree(DEPLOY, tmp_path / "deploy")
    kustomization = folder / "kustomization.yaml"
    kustomization.write_text(kustomization.read_text().replace("# components:", "components:"))
    applied = cluster.kubectl("apply", "--dry-run=server", "-k", folder, "-o", "json")
    (cron_job,) = (obj for obj in json.loads(applied.stdout)["items"] if obj["kind"] == "CronJob")
    (container,) = pod_of(cron_job)["containers"]
    gateway = stand_in(answer(b""), tls=False)
    Registry(cluster, cluster.create_namespace())
    run_as("specdrift")

    status, method, metrics = run_container()
    assert (status, method, gateway.requests[0]["path"]) == (0, "PUT", "/metrics/job/specdrift")
    subprocess.run(["promtool", "check", "metrics"], input=metrics, check=True)
    for name in re.findall(r"specdrift_\w+", (DEPLOY / "alerts.yaml").read_text()):
        assert f"\n{name}".encode() in metrics
    status, method, metrics = run_container("no-such-registry")
    assert (status, method) == (2, "POST") and b"last_success" not in metrics


def test_the_alerts_fire_when_they_should():
    command = ["promtool", "test", "rules", ROOT / "tests" / "cluster" / "alerts_test.yaml"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
