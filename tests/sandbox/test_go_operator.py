"""The Go example operator, which uses controller-runtime and our binding, in the sandbox."""

import json
import os
import subprocess

import pytest
from program import PROGRAM, ROOT

EXAMPLE = ROOT / "adapters/go/example"
SAMPLE = {"apiVersion": "example.com/v1", "kind": "Shelf", "metadata": {"name": "books"}}
# The other fixtures replace HOME, under which Go keeps its caches and settings.
GO_ENVIRONMENT = os.environ | {"CGO_ENABLED": "0"}


@pytest.fixture
def go_operator(tmp_path):
    program = tmp_path / "manager"
    subprocess.run(["go", "build", "-o", program], cwd=EXAMPLE, env=GO_ENVIRONMENT, check=True)
    return program


def test_the_example_operator_gets_every_edit_right(go_operator, tmp_path):
    sample = tmp_path / "sample.json"
    sample.write_text(json.dumps(SAMPLE | {"spec": {}}))
    flags = "-f", sample, "--crd", EXAMPLE / "crd.yaml", "-o", "json"
    done = subprocess.run(
        [PROGRAM, "probe", *flags, "--", go_operator], capture_output=True, text=True, timeout=900
    )
    assert done.returncode == 0, done.stdout + done.stderr
    report = json.loads(done.stdout)
    assert report["tried"] == ["spec.headless"] and report["summary"]["finished"]
    assert [report[key] for key in ("faults", "undecided", "invalid", "unreached")] == [[]] * 4
