"""Runs the steps of the manual's workflows that have an id, as a runner of GitHub Actions would."""

import os
import re

import yaml
from program import PROGRAM, ROOT, execute


def run_step(job, step_id, folder, **variables):
    """`variables` give the values of the step's own `env`, and the runner's."""
    blocks = re.findall(r"^```yaml\n(.*?)^```$", (ROOT / "docs/ci.md").read_text(), re.M | re.S)
    jobs = {name: each for text in blocks for name, each in yaml.safe_load(text)["jobs"].items()}
    (step,) = [each for each in jobs[job]["steps"] if each.get("id") == step_id]
    assert set(step.get("env", {})) <= set(variables)
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    environment["PATH"] = os.pathsep.join([str(PROGRAM.parent), environment["PATH"]])
    return execute(["bash", "-eo", "pipefail", "-c", step["run"]], cwd=folder, env=environment)
