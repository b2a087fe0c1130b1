"""The reported cases about kinds, and an applying operator that has no spec."""

import json
import subprocess

import pytest
from program import PROGRAM
from recordings import DATA

CASES = [json.loads(line) for line in (DATA / "reported/kinds.jsonl").read_text().splitlines()]


def assert_passes(tool, *arguments):
    command = [DATA.parent / tool, "--program", PROGRAM, *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr


def marks_of(case):
    """No patch can keep a text that none of the case's files holds, so such a case must fail."""
    absent = [text for text in case.get("keeps", []) if text not in json.dumps(case["files"])]
    reason = f"the case asks to keep {absent}, which its objects never held"
    return [pytest.mark.xfail(reason=reason, strict=True)] if absent else []


@pytest.mark.parametrize(
    "case", [pytest.param(case, id=case["name"], marks=marks_of(case)) for case in CASES]
)
def test_a_reported_case_holds(case, tmp_path):
    (tmp_path / "case.jsonl").write_text(json.dumps(case))
    assert_passes("try-cases", tmp_path / "case.jsonl")


def test_aggregated_rules_survive_a_new_label(tmp_path):
    """The case that cannot hold as it is written, with a text that its rules do have."""
    [case] = [case for case in CASES if case["name"] == "aggregated-rules-survive-label"]
    (tmp_path / "case.jsonl").write_text(json.dumps(case | {"keeps": ['"deployments"']}))
    assert_passes("try-cases", tmp_path / "case.jsonl")


def test_an_applying_operators_leftovers_are_found():
    assert_passes("cross-check", "--no-spec", DATA / "more/apicurio3")
