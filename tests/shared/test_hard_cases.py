"""Faults that users of other tools reported, as a real API server stored them."""

import json

import jsonpatch
import pytest
from recordings import DATA, specdrift

CASES = list(map(json.loads, (DATA / "hard-cases/cases.jsonl").read_text().splitlines()))
CONTAINER_DEFAULTS = ["imagePullPolicy", "terminationMessagePath", "terminationMessagePolicy"]


def diff(folder, desired, live):
    (folder / "desired.json").write_text(json.dumps(desired))
    (folder / "live.json").write_text(json.dumps(live))
    status, report = specdrift(
        "diff", folder / "desired.json", folder / "live.json", "--show-secrets"
    )
    return status, report["resources"][0]["objects"][0]


def without_empty_values(value):
    if isinstance(value, dict):
        members = {key: without_empty_values(member) for key, member in value.items()}
        return {key: member for key, member in members.items() if member not in ("", {}, [])}
    return list(map(without_empty_values, value)) if isinstance(value, list) else value


def stored_form(deployment, env_order_counts):
    """Without what the server fills in or drops when it stores the patched object."""
    spec = without_empty_values(deployment["spec"])
    for container in spec["template"]["spec"]["containers"]:
        for name in CONTAINER_DEFAULTS:
            container.pop(name, None)
        if not env_order_counts:
            container.get("env", []).sort(key=lambda variable: variable["name"])
    return spec


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_verdict_and_the_patch_are_the_recorded_ones(case, tmp_path):
    status, entry = diff(tmp_path, case["desired"], case["live"])
    assert status == case["needsUpdating"]
    patched = jsonpatch.apply_patch(case["live"], entry.get("patch", []))
    counts = case["envOrderCounts"]
    assert stored_form(patched, counts) == stored_form(case["after"], counts)
    assert diff(tmp_path, case["desired"], patched)[0] == 0
