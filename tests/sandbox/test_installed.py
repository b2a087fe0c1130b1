"""The Album operator, run from its manifests, a bundle, a live Deployment and a registry."""

import contextlib
import copy
import gzip
import hashlib
import io
import json
import os
import shutil
import socket
import subprocess
import tarfile
import tempfile
from pathlib import Path

import pytest
import yaml
from control_plane import ControlPlane, free_ports, wait_until
from program import PROGRAM, ROOT, execute, run

ALBUM = ROOT / "tests/operator/album"
INSTALL = ALBUM / "install.yaml"
NOBODY = 65534
IMAGE = "example.com/album:7"
# The other fixtures replace HOME, under which Go keeps its caches and settings.
GO_ENVIRONMENT = os.environ | {"CGO_ENABLED": "0"}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """An image that holds nothing but the operator."""
    folder = tmp_path_factory.mktemp("root")
    command = ["go", "build", "-ldflags=-s -w", "-o", folder / "manager", ALBUM / "main.go"]
    subprocess.run(command, cwd=ROOT / "adapters/go/example", env=GO_ENVIRONMENT, check=True)
    return folder


def manifests():
    return {each["kind"]: each for each in yaml.safe_load_all(INSTALL.read_text())}


def container_of(deployment):
    return deployment["spec"]["template"]["spec"]["containers"][-1]


def album(name, version="v1", **spec):
    metadata = {"name": name, "namespace": "photos"}
    kind = {"apiVersion": f"example.com/{version}", "kind": "Album"}
    return kind | {"metadata": metadata, "spec": spec}


def deployment_for(resource, image=IMAGE, release=""):
    """What the operator makes of a resource when it is installed by its manifests."""
    name, theme = resource["metadata"]["name"], resource["spec"]["theme"]
    values = {"THEME": theme, "POD_NAMESPACE": "albums", "REGION": "north", "RELEASE": release}
    variables = [{"name": key, "value": value} for key, value in values.items()]
    owner = {"apiVersion": "example.com/v1", "kind": "Album", "name": name, "controller": True}
    owner |= {"uid": resource["metadata"].get("uid", "1"), "blockOwnerDeletion": True}
    pod = {"containers": [{"name": "album", "image": image, "env": variables}]}
    template = {"metadata": {"labels": {"album": name}}, "spec": pod}
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": name, "namespace": "photos", "ownerReferences": [owner]},
        "spec": {"selector": {"matchLabels": {"album": name}}, "template": template},
    }


def write(path, *objects):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n---\n".join(map(json.dumps, objects)))
    return path


def variables_by_name(result):
    assert result.json["items"], result.err
    return {
        each["metadata"]["name"]: {v["name"]: v.get("value") for v in container_of(each)["env"]}
        for each in result.json["items"]
    }


# ---- Manifests ----


def test_an_audit_from_manifests_finds_a_wrong_image(root, tmp_path):
    right, wrong = album("right", theme="dark"), album("wrong", theme="dark")
    live = right, wrong, deployment_for(right), deployment_for(wrong, "example.com/album:6")
    objects = manifests()
    files = write(tmp_path / "live.yaml", *live, objects["Deployment"])
    # Helm names no namespace, so the operator's has to be found among the live objects.
    del objects["Deployment"]["metadata"]["namespace"]
    chart = write(tmp_path / "chart.yaml", *objects.values())
    result = run("audit", "-f", files, "--operator-files", chart, "--root", root, "-o", "json")
    assert result.verdicts == {"right": "in-sync", "wrong": "drifted"}, result.err
    assert [path for _, path in result.findings] == ["spec.template.spec.containers[album].image"]


def bundle(folder):
    """The same installation, as an OLM bundle."""
    objects = manifests()
    crd, deployment = objects["CustomResourceDefinition"], objects["Deployment"]
    del crd["spec"]["conversion"]
    container = container_of(deployment)
    del container["args"][-1], container["volumeMounts"][-1]
    common = {"deploymentName": "album-operator", "containerPort": 443, "targetPort": 9443}
    common |= {"admissionReviewVersions": ["v1"], "sideEffects": "None"}
    conversion = {"type": "ConversionWebhook", "conversionCRDs": [crd["metadata"]["name"]]}
    definitions = [common | conversion | {"webhookPath": "/convert"}]
    for kind in ("Mutating", "Validating"):
        (webhook,) = objects[f"{kind}WebhookConfiguration"]["webhooks"]
        own = {"type": f"{kind}AdmissionWebhook", "generateName": webhook["name"]}
        path = webhook["clientConfig"]["service"]["path"]
        definitions.append(common | own | {"webhookPath": path, "rules": webhook["rules"]})
    rights = {"serviceAccountName": "operator", "rules": objects["ClusterRole"]["rules"]}
    deployments = [{"name": "album-operator", "spec": deployment["spec"]}]
    install = {"spec": {"deployments": deployments, "clusterPermissions": [rights]}}
    version = {"apiVersion": "operators.coreos.com/v1alpha1", "kind": "ClusterServiceVersion"}
    version["metadata"] = {"name": "albums.v1", "namespace": "placeholder"}
    version["spec"] = {"install": install, "webhookdefinitions": definitions}
    write(folder / "manifests/all.yaml", version, crd, objects["ConfigMap"])
    write(folder / "metadata/annotations.yaml", {"annotations": {}})
    return folder


def test_a_fresh_build_runs_from_a_bundle_with_its_three_webhooks(root, tmp_path):
    resources = album("old", "v1alpha1", skin="sepia"), album("plain"), album("loud", theme="neon")
    resources[2]["metadata"]["namespace"] = "other"
    flags = "-f", write(tmp_path / "albums.yaml", *resources), "-o", "json", "--env", "REGION=south"
    files = bundle(tmp_path / "bundle")
    result = run("render", *flags, "--operator-files", files, "--", root / "manager")
    found = {name: (v["THEME"], v["REGION"]) for name, v in variables_by_name(result).items()}
    assert found == {"old": ("sepia", "south"), "plain": ("light", "south")}
    assert result.status == 2 and "neon hurts the eyes" in result.err


def test_a_verb_that_its_role_lacks_shows_in_a_probe(root, tmp_path):
    objects = manifests()
    objects["ClusterRole"]["rules"][1]["verbs"].remove("update")
    del container_of(objects["Deployment"])["env"][1]
    files = write(tmp_path / "install.yaml", *objects.values())
    flags = "-f", write(tmp_path / "sample.yaml", album("a", theme="dark")), "-o", "json"
    result = run("probe", *flags, "--operator-files", files, "--root", root)
    refusals = [fault for fault in result.json["faults"] if fault["type"] == "refused"]
    assert 'cannot update resource \\"deployments\\"' in json.dumps(refusals), result.out


def without(kind):
    return [each for each in manifests().values() if each["kind"] != kind]


def twins():
    objects = manifests()
    twin = copy.deepcopy(objects["Deployment"])
    twin["metadata"]["name"] = "other-operator"
    return [*objects.values(), twin]


@pytest.mark.parametrize(
    ("objects", "flags", "complaint"),
    [
        (without("Deployment"), [], "install.yaml: it holds no Deployment"),
        (without("ConfigMap"), [], "mounts the ConfigMap settings, which is not there"),
        (without("CustomResourceDefinition"), [], "give its own with --crd"),
        (twins(), [], "album-operator, other-operator may be the operator"),
        (without(""), ["--no-isolation"], "give a command after --"),
    ],
)
def test_manifests_that_cannot_run_say_why(tmp_path, objects, flags, complaint):
    files = write(tmp_path / "install.yaml", *objects)
    sample = write(tmp_path / "sample.yaml", album("a"))
    result = run("render", "-f", sample, "--operator-files", files, "--root", tmp_path, *flags)
    assert result.status == 2 and complaint in result.err


# ---- A live Deployment, and its image in a registry ----


def write_image(folder, program):
    """An OCI layout of two layers. The second replaces the first one's program."""

    def blob(media_type, data):
        digest = hashlib.sha256(data).hexdigest()
        (folder / "blobs/sha256" / digest).write_bytes(data)
        media_type = f"application/vnd.oci.image.{media_type}"
        return {"mediaType": media_type, "digest": f"sha256:{digest}", "size": len(data)}

    def archive(files):
        with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as out:
            for name, content in files.items():
                entry = tarfile.TarInfo(name)
                entry.size, entry.mode = len(content), 0o755
                out.addfile(entry, io.BytesIO(content))
        return data.getvalue()

    (folder / "blobs/sha256").mkdir(parents=True)
    older = {"app/manager": b"old", "etc/gone": b"", "etc/kept": b""}
    layers = archive(older), archive({"app/manager": program.read_bytes(), "etc/.wh.gone": b""})
    settings = {"Entrypoint": ["./manager"], "WorkingDir": "/app", "Env": ["RELEASE=7"]}
    ids = [f"sha256:{hashlib.sha256(layer).hexdigest()}" for layer in layers]
    config = {"os": "linux", "config": settings, "rootfs": {"type": "layers", "diff_ids": ids}}
    manifest = {"schemaVersion": 2, "config": blob("config.v1+json", json.dumps(config).encode())}
    manifest["layers"] = [blob("layer.v1.tar+gzip", gzip.compress(layer, 0)) for layer in layers]
    entry = blob("manifest.v1+json", json.dumps(manifest).encode())
    write(folder / "index.json", {"schemaVersion": 2, "manifests": [entry]})
    write(folder / "oci-layout", {"imageLayoutVersion": "1.0.0"})
    return entry["digest"]


@contextlib.contextmanager
def registry(folder):
    (port,) = free_ports(1)
    storage = {"filesystem": {"rootdirectory": str(folder)}}
    settings = {"version": "0.1", "storage": storage, "http": {"addr": f"127.0.0.1:{port}"}}
    command = ["docker-registry", "serve", write(folder / "settings.yaml", settings)]

    def is_listening():
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(is_listening)
            yield f"127.0.0.1:{port}"
        finally:
            server.kill()


def install(cluster, image):
    """No pod answers the webhooks here, so the resources are made before those are."""
    objects = manifests()
    container = container_of(objects["Deployment"])
    container["image"] = image
    del container["command"]
    cluster.create_namespace("albums")
    cluster.create_namespace("photos")
    crd = objects.pop("CustomResourceDefinition")
    del crd["spec"]["conversion"], crd["spec"]["versions"][1]
    cluster.install_crd(crd)
    for name, release in (("right", "7"), ("wrong", "6")):
        resource = cluster.create(album(name, theme="dark"))
        cluster.create(deployment_for(resource, release=release), "manager")
    cluster.create(album("loud", theme="neon") | {"metadata": {"name": "loud"}})
    for each in objects.values():
        cluster.create(each)


def run_pod(cluster, digest):
    """A pod of the operator, which pulled its tag when that meant this digest."""
    deployment = cluster.get("apps/v1", "Deployment", "album-operator", "albums")
    pod = {"apiVersion": "v1", "kind": "Pod"} | deployment["spec"]["template"]
    pod["metadata"] |= {"name": "running", "namespace": "albums"}
    pod = cluster.create(pod)
    state = {"name": "operator", "image": "any", "imageID": f"any@{digest}"}
    pod["status"] = {"containerStatuses": [state]}
    cluster.request("PUT", cluster.path("v1", "Pod", "running", "albums") + "/status", pod)


@pytest.fixture
def unprivileged(servers):
    """A home folder, and a way to run specdrift there without root, even if the tests have it."""
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        home.chmod(0o777)
        for program in (PROGRAM, servers / "etcd", servers / "kube-apiserver"):
            shutil.copy(program, home)
        variables = {"PATH": "/usr/bin:/bin", "HOME": name, "KUBECONFIG": f"{name}/kubeconfig"}
        user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.getuid() == 0 else {}

        def run_there(*arguments, assets=name):
            env = variables | {"KUBEBUILDER_ASSETS": assets, "XDG_RUNTIME_DIR": name}
            return execute([home / PROGRAM.name, *arguments], cwd=home, env=env, **user)

        yield home, run_there


def test_a_live_deployment_is_audited_from_its_image_with_only_reads(root, tmp_path, unprivileged):
    home, run_there = unprivileged
    digest = write_image(tmp_path / "layout", root / "manager")
    with ControlPlane() as cluster, registry(tmp_path / "registry") as host:
        image = f"{host}/album-operator:7"
        push = ["skopeo", "copy", "--dest-tls-verify=false", f"oci:{tmp_path}/layout"]
        subprocess.run([*push, f"docker://{image}"], check=True)
        install(cluster, image)
        # The registry has no TLS, so the pull works only if the user's settings apply.
        settings = home / ".config/containers/registries.conf"
        settings.parent.mkdir(parents=True)
        settings.write_text(f'[[registry]]\nlocation = "{host}"\ninsecure = true\n')
        authority = {"certificate-authority": shutil.copy(cluster.ca, home)}
        cluster.write_kubeconfig(home / "kubeconfig", cluster=authority)

        (notice,) = run_there("audit", "-A", "-o", "json").json["unaudited"]
        assert notice["command"] == "specdrift audit -A --operator albums/album-operator"
        command = notice["command"].split()[1:]
        result = run_there(*command, "--settle", "0s", "-o", "json")
        verdicts = {"right": "in-sync", "wrong": "drifted", "loud": "error"}
        assert result.verdicts == verdicts and "neon hurts the eyes" in result.err, result.err
        (finding,) = result.findings
        assert finding[1].endswith("env[RELEASE].value") and f"pulling {image}" in result.err

        assert {each["verb"] for each in cluster.audit_events()} == {"get", "list"}
        (kept,) = (home / ".cache/specdrift/images").iterdir()
        assert f"sha256:{kept.name}" == digest
        assert [each.name for each in (kept / "root/etc").iterdir()] == ["kept"]

        # Without servers, a run ends just after it has found the image.
        again = run_there(*command, assets="")
        assert "specdrift-setup" in again.err and "pulling" not in again.err
        run_pod(cluster, digest="sha256:" + "0" * 64)
        assert f'cannot pull the image "{image}@sha256:000' in run_there(*command, assets="").err
        assert "--operator albums/none: " in run_there("audit", "--operator", "albums/none").err
        sample = write(home / "sample.yaml", album("a"))
        probe = "probe", "-f", sample, "--operator-files", shutil.copy(INSTALL, home), "--root", "."
        copied = run_there(*probe, "--env-from", "albums/album-operator", assets="").err
        assert "leaves out POD_NAMESPACE, REGION" in copied and "specdrift-setup" in copied
