"""Healthy installations of released operators are left alone, and real edits still show."""

import json
import re

import pytest
from program import run
from recordings import DATA, findings, recordings

RELEASES = recordings("*/releases/*/states/*") + recordings("*/releases/upgrades/*")
MINIMAL = [name for name in RELEASES if name.endswith("/minimal")] + [
    "quay/states/minimal",
    "openshift-image-registry/states/minimal",
]


def load(recording, version=None):
    text = (DATA / f"{recording}.json").read_text()
    if version:
        text, changed = re.subn(r'"[34]\.\d\d\.0"', f'"{version}"', text)
        assert changed
    return json.loads(text)


def audit(tmp_path, state, *flags):
    (tmp_path / "state.json").write_text(json.dumps(state))
    return run("audit", "-f", tmp_path / "state.json", *flags)


def edit(resource):
    """Asks for one more env var, and returns its name."""
    if resource["kind"] == "Config":
        resource["spec"]["readOnly"] = True
        return "REGISTRY_STORAGE_MAINTENANCE_READONLY"
    [quay] = [entry for entry in resource["spec"]["components"] if entry["kind"] == "quay"]
    quay["overrides"] = {"env": [{"name": "COLOUR", "value": "teal"}]}
    return "COLOUR"


@pytest.mark.parametrize("flags", [(), ("--complete",)])
@pytest.mark.parametrize("recording", RELEASES)
def test_a_release_is_verified_and_in_sync(tmp_path, recording, flags):
    result = audit(tmp_path, load(recording), "-v", *flags)
    assert result.status == 0 and "1 in sync" in result.out
    assert "differs from the spec" not in result.out and "not verified" not in result.out


@pytest.mark.parametrize("flags", [(), ("--complete",)])
@pytest.mark.parametrize("recording", MINIMAL)
def test_an_unknown_release_is_in_sync_and_one_line_says_so(tmp_path, recording, flags):
    result = audit(tmp_path, load(recording, "9.9.0"), *flags)
    assert result.status == 0 and "1 in sync" in result.out
    assert result.out.count("not verified") == 1 and "9.9.0" in result.out


@pytest.mark.parametrize("version", [None, "9.9.0"])
@pytest.mark.parametrize("recording", MINIMAL)
def test_a_real_edit_is_the_only_finding(tmp_path, recording, version):
    state = load(recording, version)
    variable = edit(state["items"][0])
    result = audit(tmp_path, state, "--complete", "-o", "json")
    [finding] = findings(result.json["resources"][0])
    assert result.status == 1 and finding["path"].endswith(f"env[{variable}]")
