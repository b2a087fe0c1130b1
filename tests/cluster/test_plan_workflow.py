"""The manual's workflow for `plan`, with a real server and kubectl's own Kustomize."""

import os

import pytest
import yaml
from workflows import run_step


@pytest.fixture
def workflow(cluster, registry, namespace, admin, tmp_path):
    """Gives the log and the gate's exit status for a pull request that patches the spec."""
    live = cluster.get("registry.devfile.io/v1alpha1", "DevfileRegistry", "catalog", namespace)
    named = {key: live[key] for key in ("apiVersion", "kind")} | {"metadata": {"name": "catalog"}}
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/kubectl").symlink_to(cluster.bin / "kubectl")
    (tmp_path / "bin/gh").write_text('#!/bin/sh\ncp "$5" "comment-on-$3"\n')
    (tmp_path / "bin/gh").chmod(0o755)

    def write(folder, changes):
        folder.mkdir(parents=True, exist_ok=True)
        parts = {"resources": ["registry.yaml"], "patches": [{"path": "patch.yaml"}]}
        (folder / "kustomization.yaml").write_text(yaml.dump(parts | {"namespace": namespace}))
        (folder / "registry.yaml").write_text(yaml.dump(named | {"spec": live["spec"]}))
        (folder / "patch.yaml").write_text(yaml.dump(named | {"spec": changes}))

    def run_job(changes, reviewed="false"):
        write(tmp_path / "base/deploy", {})
        write(tmp_path / "deploy", changes)
        runner = {
            "PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "RUNNER_TEMP": tmp_path,
            "GITHUB_OUTPUT": tmp_path / "output",
            "GITHUB_STEP_SUMMARY": tmp_path / "summary",
        }
        plan = run_step("plan", "plan", tmp_path, KUBECONFIG_TEXT=admin.read_text(), **runner)
        comment = run_step("plan", "comment", tmp_path, GH_TOKEN="none", NUMBER=7, **runner)
        assert (plan.status, comment.status) == (0, 0), plan.err
        assert (tmp_path / "comment-on-7").read_text() == plan.out
        status = (tmp_path / "output").read_text().split("=")[-1].strip()
        return plan.out, run_step("plan", "gate", tmp_path, STATUS=status, REVIEWED=reviewed).status

    return run_job


def test_the_gate_opens_for_no_change_and_for_a_reviewed_one(workflow):
    log, status = workflow({})
    assert status == 0 and "0 objects would change" in log
    edit = {"telemetry": {"registryName": "renamed"}}
    log, status = workflow(edit)
    assert status == 1 and "restarts its pods" in log and "renamed" in log
    assert workflow(edit, reviewed="true")[1] == 0


def test_the_gate_stays_shut_for_an_incomplete_plan(workflow):
    log, status = workflow({"headless": "perhaps"}, reviewed="true")
    assert status == 2 and "The plan is incomplete" in log
