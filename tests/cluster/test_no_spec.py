"""`plan` and `audit` with the faulty Gallery operator for a spec, as it runs on a real server."""

import base64
import json
import random
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from control_plane import ControlPlane, find_programs, wait_until
from program import ROOT, run

CRD = ROOT / "tests/operator/crd.yaml"
OPERATOR = [sys.executable, "-B", "-S", str(ROOT / "tests/cluster/gallery_release.py")]
ENVIRONMENT = {"FAULTS": "stale,missing,leftover,pair", "DEFAULT_IMAGE": "example.com/gallery:2"}
PASSWORD = "correct-horse-battery"
CONTAINER = "spec.template.spec.containers[gallery]"
KINDS = {
    "Deployment": "apps/v1",
    "Ingress": "networking.k8s.io/v1",
    "ConfigMap": "v1",
    "Service": "v1",
}

HOST = {"ingress": {"host": "pictures.example.com"}}
CACHE = {"cache": {"enabled": True}}
# For each namespace and name: the spec before, the spec after, and what the operator gets wrong.
UPDATES = {
    "wrong/stale": ({"headless": True}, {}, {("stale", f"{CONTAINER}.env[HEADLESS]")}),
    "wrong/missing": ({}, HOST, {("missing", "")}),
    "leftover/a": (CACHE, {}, {("a-cache", "")}),
    "pair/a": (
        {"image": "example.com/a:1"},
        {"image": "example.com/a:2", "logLevel": "debug"},
        {("a", f"{CONTAINER}.env[LOG_LEVEL].value")},
    ),
    "right/theme": ({"theme": "dark"}, {"theme": "light"}, set()),
    "right/replicas": ({"replicas": 3}, {}, set()),
    "login/a": ({}, {"loginSecret": "login"}, set()),
    "grown/a": ({}, CACHE | {"tier": "gold"}, set()),
    "shrunk/a": (HOST, {}, set()),
    "same/a": ({}, {}, set()),
}
WRONG = {key: faults for key, (_, _, faults) in UPDATES.items()}


def gallery(key, spec):
    namespace, name = key.split("/")
    metadata = {"name": name, "namespace": namespace}
    spec = {"comment": "An apply that empties the spec is refused."} | spec
    return {"apiVersion": "example.com/v1", "kind": "Gallery", "metadata": metadata, "spec": spec}


def apply_all(server, side):
    """Apply each spec before (0) or after (1), and wait until the operator has seen it."""
    for key, specs in UPDATES.items():
        path = server.path("example.com/v1", "Gallery", *reversed(key.split("/")))
        body = gallery(key, specs[side])
        server.request("PATCH", path + "?force=true", body, "application/apply-patch+yaml", "user")

    def is_seen():
        galleries = server.get("example.com/v1", "Gallery")["items"]
        return all(
            each.get("status", {}).get("observedGeneration") == each["metadata"]["generation"]
            for each in galleries
        )

    wait_until(is_seen)


def snapshot(server):
    """What each object holds, by its resource, kind and name."""
    found = {}
    for kind, api_version in KINDS.items():
        for each in server.get(api_version, kind)["items"]:
            metadata = each["metadata"]
            for owner in metadata.get("ownerReferences", []):
                key = f"{metadata['namespace']}/{owner['name']}", kind, metadata["name"]
                found[key] = each.get("spec") or each["data"]
    return found


def prepare(server):
    crd = yaml.safe_load(CRD.read_text())
    server.install_crd(crd)
    crd["metadata"]["name"] = "unrelateds.example.com"
    crd["spec"]["names"] = {"kind": "Unrelated", "plural": "unrelateds"}
    server.install_crd(crd)
    for namespace in {key.split("/")[0] for key in UPDATES} | {"operators"}:
        server.create_namespace(namespace)
    server.create(gallery("same/other", {}) | {"kind": "Unrelated"})
    metadata = {"name": "login", "namespace": "login"}
    data = {"password": PASSWORD}
    server.create({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data})
    variables = [{"name": name, "value": value} for name, value in ENVIRONMENT.items()]
    variables.append({"name": "TOKEN", "valueFrom": {"secretKeyRef": {"name": "a", "key": "b"}}})
    labels = {"app": "operator"}
    pod = {"containers": [{"name": "manager", "image": "operator", "env": variables}]}
    template = {"metadata": {"labels": labels}, "spec": pod}
    server.create(
        {
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": {"name": "gallery", "namespace": "operators"},
            "spec": {"selector": {"matchLabels": labels}, "template": template},
        }
    )


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A server on which each update was first planned, then made, and then audited."""
    folder = tmp_path_factory.mktemp("site")
    with ControlPlane() as server, pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("KUBEBUILDER_ASSETS", str(find_programs()))
        prepare(server)
        site = SimpleNamespace(server=server, folder=folder, recordings=folder / "recordings")
        site.run = lambda command, *rest: run(command, "--kubeconfig", server.kubeconfig, *rest)
        with_operator = ["--env-from", "operators/gallery", "-o", "json", "--", *OPERATOR]
        edits = folder / "edits.yaml"
        edits.write_text(yaml.dump_all(gallery(key, specs[1]) for key, specs in UPDATES.items()))
        environment = ENVIRONMENT | {"KUBECONFIG": str(server.kubeconfig)}
        operator = subprocess.Popen(OPERATOR, env=environment)
        try:
            apply_all(server, 0)
            site.before = snapshot(server)
            site.plan = site.run("plan", "-f", edits, "--crd", CRD, *with_operator)
            apply_all(server, 1)
        finally:
            operator.kill()
            operator.wait()
        site.after = snapshot(server)
        flags = ["-A", "--settle", "0", "--recordings", site.recordings]
        site.audit = site.run("audit", *flags, *with_operator)
        site.replay = lambda *more: site.run("audit", *flags, "-o", "json", *more)
        yield site


def key_of(entry):
    return f"{entry['namespace']}/{entry['name']}"


def findings_by_resource(result, wanted=lambda finding: True):
    return {
        key_of(entry): {
            (each["name"], finding["path"])
            for each in entry["objects"]
            for finding in filter(wanted, each["findings"])
        }
        for entry in result.json["resources"]
    }


def test_each_wrong_update_is_drift_and_each_right_one_is_in_sync(site):
    assert findings_by_resource(site.audit) == WRONG, site.audit.err
    verdicts = {key_of(entry): entry["verdict"] for entry in site.audit.json["resources"]}
    assert verdicts == {key: "drifted" if faults else "in-sync" for key, faults in WRONG.items()}
    assert sorted(each["action"] for each in site.audit.amiss) == [
        "create",
        "delete",
        "patch",
        "patch",
    ]
    assert site.audit.status == 1
    assert "leaves out TOKEN" in site.audit.err


def test_recordings_give_the_same_report_with_no_operator_and_no_servers(site, monkeypatch):
    monkeypatch.setenv("KUBEBUILDER_ASSETS", "/nonexistent")
    assert site.replay().json == site.audit.json
    assert site.replay("--settle", "10ms").json == site.audit.json


def test_plan_predicts_what_then_happens(site):
    assert site.plan.status == 1, site.plan.err
    never = findings_by_resource(site.plan, lambda finding: finding["operatorApplies"] is False)
    assert never == WRONG
    changing, restarting = set(), set()
    for entry in site.plan.json["resources"]:
        for each in entry["objects"]:
            key = key_of(entry), each["kind"], each["name"]
            if each["restartsPods"]:
                restarting.add(key)
            if each["restartsPods"] or any(f["operatorApplies"] for f in each["findings"]):
                changing.add(key)
    before, after = site.before, site.after
    changed = {key for key in before | after if before.get(key) != after.get(key)}
    assert changing == changed
    assert restarting == {
        key
        for key in changed
        if key[1] == "Deployment" and before[key]["template"] != after[key]["template"]
    }
    assert ("right/theme", "Deployment", "theme") in restarting, "only its checksum changes"


def test_plan_with_no_edit_shows_what_a_newer_operator_would_do(site):
    newer = ["--env", "DEFAULT_IMAGE=example.com/gallery:3", "--", *OPERATOR]
    result = site.run("plan", "-n", "same", "--crd", CRD, *newer)
    assert result.status == 1, result.err
    assert "Deployment a changes. Its pods restart." in result.out
    assert 'wants   "example.com/gallery:3"' in result.out
    assert "ConfigMap a-settings may change." in result.out, "it is made from a Secret"
    assert "would change and 1 may: 1 with a restart of pods, 0 with a risk to data" in result.out


def test_an_image_from_an_environment_that_was_not_given_is_unchecked(site):
    result = site.run("audit", "-n", "same", "--crd", CRD, "-o", "json", "--", *OPERATOR)
    assert (result.status, result.verdicts) == (0, {"a": "in-sync"}), result.err
    notes = {note["path"]: note for each in result.objects for note in each["notes"]}
    assert "--env-from" in notes[f"{CONTAINER}.image"]["message"]


def test_an_operator_that_crashes_gives_an_error_with_the_end_of_its_log(site):
    crash = ["sh", "-c", "echo no licence; exit 3"]
    result = site.run("audit", "-n", "wrong", "--crd", CRD, "-o", "json", "--", *crash)
    assert (result.status, result.verdicts) == (2, {"stale": "error", "missing": "error"})
    assert "exited with status 3" in result.err
    assert "  no licence" in result.err


def export_image(folder):
    """Give a tar file like that of `crane export`, of an image with Python and the operator."""
    image = folder / "image"
    program = Path(sys.executable).resolve()
    library = Path(sysconfig.get_path("stdlib"))
    linked = subprocess.run(["ldd", program], capture_output=True, text=True, check=True).stdout
    for path in map(Path, [program, *re.findall(r"(/\S+) \(0x", linked)]):
        (image / path.parent.relative_to("/")).mkdir(parents=True, exist_ok=True)
        shutil.copy(path, image / path.relative_to("/"))
    unneeded = shutil.ignore_patterns("test", "config-*", "*-packages", "sitecustomize.py")
    shutil.copytree(library, image / library.relative_to("/"), ignore=unneeded)
    shutil.copytree(ROOT / "tests/operator", image / "app")
    subprocess.run(["tar", "-cf", folder / "image.tar", "-C", image, "."], check=True)
    shutil.rmtree(image)
    return folder / "image.tar", program


def test_render_runs_an_operator_inside_an_unpacked_image(site, tmp_path):
    archive, python = export_image(tmp_path)
    (root := tmp_path / "root").mkdir()
    subprocess.run(["tar", "-x", "-C", root], input=archive.read_bytes(), check=True)
    sample = ROOT / "tests/operator/sample.yaml"
    command = ["--root", root, "--", python, "-B", "-S", "/app/gallery.py"]
    result = run("render", "-f", sample, "-n", "photos", "--crd", CRD, *command)
    assert result.status == 0, result.err
    objects = {each["kind"]: each for each in yaml.safe_load_all(result.out)}
    assert sorted(objects) == ["ConfigMap", "Deployment", "Secret", "Service"]
    assert objects["ConfigMap"]["data"]["gallery.ini"].splitlines() == [
        "address = holiday.photos.svc",
        "session_key = ((unchecked: it differs from run to run))",
    ]


def test_no_secret_is_in_a_recording_or_a_report(site):
    secrets = [
        value
        for each in site.server.get("v1", "Secret")["items"]
        for encoded in each["data"].values()
        for value in (encoded, base64.b64decode(encoded).decode())
    ]
    assert PASSWORD in secrets
    texts = [path.read_text() for path in site.recordings.iterdir()]
    assert len(texts) == len(UPDATES)
    assert [secret for secret in secrets if secret in "".join(texts)] == []
    assert PASSWORD not in site.audit.out + site.plan.out


def test_a_resource_that_changed_since_its_recording_is_unchecked(site):
    path = site.server.path("example.com/v1", "Gallery", "a", "leftover")
    form = "application/merge-patch+json"
    site.server.request("PATCH", path, {"spec": {"banner": "new"}}, form)
    try:
        entries = {key_of(entry): entry for entry in site.replay().json["resources"]}
    finally:
        site.server.request("PATCH", path, {"spec": {"banner": None}}, form)
    assert entries["leftover/a"]["verdict"] == "unchecked"
    assert entries["wrong/stale"]["verdict"] == "drifted"


def test_a_recording_names_its_operator(site):
    recording = yaml.safe_load(next(site.recordings.iterdir()).read_text())
    assert recording["operator"]["images"] == ["operator"]
    assert recording["operator"]["deployment"]["namespace"] == "operators"
    assert (recording["specdrift"], list(recording)[-1]) == (2, "end")


def test_several_contexts_share_the_recordings(site, tmp_path):
    config = yaml.safe_load(Path(site.server.kubeconfig).read_text())
    config["contexts"] = [config["contexts"][0] | {"name": name} for name in ("east", "west")]
    (tmp_path / "both").write_text(yaml.dump(config))
    flags = ["--all-contexts", "-n", "wrong", "--settle", "0", "--recordings", site.recordings]
    result = run("audit", "--kubeconfig", tmp_path / "both", *flags, "-o", "json")
    found = [(each["context"], each["verdict"]) for each in result.json["resources"]]
    assert sorted(found) == [("east", "drifted")] * 2 + [("west", "drifted")] * 2


def test_the_cluster_is_only_read(site):
    events = site.server.audit_events()
    assert {event["verb"] for event in events} == {"get", "list"}, json.dumps(events)[:2000]
    assert any(event.get("objectRef", {}).get("resource") == "galleries" for event in events)


def test_unrelated_config_maps_are_not_kept_beside_recordings(site):
    """Together they are past the limit of 128 MiB on what an audit keeps."""
    before = site.replay()
    chance = random.Random(1)
    try:
        for number in range(135):
            metadata = {"name": f"bulk-{number}", "namespace": "same", "labels": {"bulk": "yes"}}
            data = {"blob": chance.randbytes(510_000).hex()}
            site.server.create(
                {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}
            )
        assert site.replay().json == before.json
    finally:
        site.server.request("DELETE", "/api/v1/namespaces/same/configmaps?labelSelector=bulk")
