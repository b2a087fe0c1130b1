"""The manual's workflow for `probe`, on an operator that leaves a variable behind."""

import shlex
import shutil
import sys

import yaml
from program import ROOT
from sandboxes import CRD
from workflows import run_step


def test_the_step_fails_and_shows_the_fault_in_the_log(tmp_path):
    crd = yaml.safe_load(CRD.read_text())
    spec = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]
    spec["properties"] = {"headless": spec["properties"]["headless"]}
    sample = {"apiVersion": "example.com/v1", "kind": "Gallery", "metadata": {"name": "holiday"}}
    operator = shlex.join([sys.executable, "-B", "-S", str(tmp_path / "bin/gallery.py")])
    files = {
        "config/crd/bases/crd.yaml": yaml.dump(crd),
        "config/samples/gallery.yaml": yaml.dump(sample | {"spec": {}}),
        "bin/manager": f"#!/bin/sh\nFAULTS=stale exec {operator}\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    shutil.copytree(ROOT / "tests/operator", tmp_path / "bin", dirs_exist_ok=True)
    (tmp_path / "bin/manager").chmod(0o755)
    result = run_step("probe", "probe", tmp_path)
    assert result.status == 1 and "stale    spec.headless" in result.out, result.err
