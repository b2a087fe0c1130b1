"""A run of each command that uses the sandbox, whose proxy has a thread for each connection.

`make test-threads` does them under ThreadSanitizer. A sanitizer's report on standard error fails
the test, since `program.Run` looks for one.
"""

import json

from program import run
from sandboxes import CRD, GALLERY, SAMPLE, gallery

# Isolation takes a child process with one thread, and ThreadSanitizer gives each child a second.
WITH_OPERATOR = ["--no-isolation", "--crd", CRD, "-o", "json", "--", *GALLERY]


def saved(path, **spec):
    resource = gallery(**spec)
    resource["metadata"] |= {"namespace": "photos", "uid": "11111111-2222-3333-4444-555555555555"}
    path.write_text(json.dumps(resource))
    return path


def test_a_probe_runs_its_trials_side_by_side():
    fields = ["--only", "spec.headless", "--only", "spec.replicas"]
    result = run("probe", "-f", SAMPLE, "--env", "FAULTS=stale", *fields, *WITH_OPERATOR)
    faults = [(each["type"], each["fields"]) for each in result.json["faults"]]
    assert (result.status, faults) == (1, [("stale", ["spec.headless"])])


def test_an_audit_makes_a_recording(tmp_path):
    live = saved(tmp_path / "live.json")
    result = run(
        "audit", "-f", live, "--complete", "--recordings", tmp_path / "kept", *WITH_OPERATOR
    )
    assert (result.status, result.verdicts) == (1, {"holiday": "drifted"})
    assert list((tmp_path / "kept").iterdir())


def test_a_plan_tries_an_edit(tmp_path):
    live = saved(tmp_path / "live.json")
    edit = saved(tmp_path / "edit.json", cache={"enabled": True})
    result = run("plan", "--live", live, "-f", edit, *WITH_OPERATOR)
    assert result.status == 1 and "holiday-cache" in [each["name"] for each in result.amiss]
