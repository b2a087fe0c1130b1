"""`fix` and `--watch` with a fresh run of the operator, or a recording, in place of a spec."""

import os
import subprocess
import sys

import pytest
import yaml
from background import Background
from control_plane import ControlPlane, find_programs, wait_until
from program import ROOT, run

CRD = ROOT / "tests/operator/crd.yaml"
OPERATOR = [sys.executable, "-B", "-S", str(ROOT / "tests/cluster/gallery_release.py")]
MERGE = "application/merge-patch+json"


class Site:
    """A Gallery as its operator installed it. The operator then stops, and so misses all edits."""

    def __init__(self, server):
        self.server, self.namespace = server, server.create_namespace()
        self.path = server.path("example.com/v1", "Gallery", "a", self.namespace)
        metadata = {"name": "a", "namespace": self.namespace}
        spec = {"image": "example.com/a:1"}
        server.create(
            {"apiVersion": "example.com/v1", "kind": "Gallery", "metadata": metadata, "spec": spec}
        )
        environment = {"PATH": os.environ["PATH"], "KUBECONFIG": str(server.kubeconfig)}
        with subprocess.Popen(OPERATOR, env=environment) as operator:
            try:
                wait_until(lambda: self.get("example.com/v1", "Gallery").get("status"))
            finally:
                operator.kill()
        self.flags = ["--kubeconfig", server.kubeconfig, "-n", self.namespace, "--settle", "0"]
        self.flags += ["-o", "json"]

    def get(self, api_version, kind):
        return self.server.get(api_version, kind, "a", self.namespace)

    def edit(self, **spec):
        self.server.request("PATCH", self.path, {"spec": spec}, MERGE)

    @property
    def image(self):
        pod = self.get("apps/v1", "Deployment")["spec"]["template"]["spec"]
        return pod["containers"][0]["image"]


@pytest.fixture(scope="module")
def server():
    with ControlPlane() as started, pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("KUBEBUILDER_ASSETS", str(find_programs()))
        started.install_crd(yaml.safe_load(CRD.read_text()))
        yield started


@pytest.fixture
def site(server):
    return Site(server)


def test_fix_carries_out_an_edit_that_the_operator_missed(site):
    site.edit(image="example.com/a:2")
    result = run("fix", "--yes", *site.flags, "--crd", CRD, "--", *OPERATOR)
    assert (result.status, result.verdicts) == (0, {"a": "in-sync"}), result.err
    assert site.image == "example.com/a:2"


def test_a_watch_derives_an_edited_resource_again(site, tmp_path):
    kept = ["--recordings", tmp_path / "kept"]
    with Background("audit", "--watch", *site.flags, *kept, "--crd", CRD, "--", *OPERATOR) as job:
        assert job.next_event()["verdict"] == "in-sync"
        with Background("audit", "--watch", *site.flags, *kept) as from_recordings:
            assert from_recordings.next_event()["verdict"] == "in-sync"
            site.edit(image="example.com/a:2")
            assert from_recordings.next_event()["verdict"] == "unchecked"
        event = job.next_event()
        assert job.terminate().status == 0
    wanted = [finding["expected"] for each in event["objects"] for finding in each["findings"]]
    assert (event["verdict"], wanted) == ("drifted", ["example.com/a:2"])


def test_resources_from_git_are_recorded_with_nothing_to_compare(tmp_path):
    flags = ["-f", ROOT / "tests/operator/sample.yaml", "-n", "photos", "--crd", CRD]
    result = run("audit", *flags, "--recordings", tmp_path / "kept", "--", *OPERATOR)
    assert (result.status, len(list((tmp_path / "kept").iterdir()))) == (0, 1), result.err
    assert run("audit", *flags, "--recordings", tmp_path / "kept").status == 2
