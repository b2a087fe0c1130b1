"""What probe, audit and the sandbox make of an operator that has not finished."""

import pytest
import yaml
from gallery_variant import derive
from program import run
from sandboxes import CRD, GALLERY, OPERATOR, SAMPLE, Driver, gallery

PRELUDE = f"""
import sys, time
sys.path.insert(0, {str(OPERATOR)!r})
import derive, gallery
plain = gallery.Pass.run
def say_ready(self, status):
    condition = {{"type": "Available", "status": status, "reason": "Migrating"}}
    body = {{"status": {{"conditions": [condition]}}}}
    self.api.call("PATCH", gallery.path_to(self.gallery) + "/status", body)
"""
NO_SERVICE = "self.write_deployment(self.write_settings())"
PANICS = f"{NO_SERVICE}; print('Observed a panic: nil map', flush=True)"
NEVER_READY = f"{NO_SERVICE}; say_ready(self, 'False')"
READY_LATE = f"self.status or ({NO_SERVICE}, say_ready(self, 'False'), time.sleep(10))"
READY_LATE += "; plain(self); say_ready(self, 'True')"
SILENT_AND_LATE = "self.status or (self.write_settings(), time.sleep(10)); plain(self)"
SERVICE_LATE = f"self.status or ({NO_SERVICE}, time.sleep(10)); plain(self)"


def operator(each_pass):
    program = f"{PRELUDE}def run(self): {each_pass}\ngallery.Pass.run = run\ngallery.main()"
    return [*GALLERY[:-1], "-c", program]


@pytest.fixture
def audit(tmp_path, monkeypatch):
    """Audits a healthy installation, and saves its recording in tmp_path/kept."""
    monkeypatch.chdir(OPERATOR)
    resource = gallery()
    resource["metadata"] |= {"namespace": "photos", "uid": "1"}
    settings = derive.settings(resource, "key")
    live = [settings, derive.deployment(resource, settings), derive.service(resource, "", 80)]
    (tmp_path / "live.yaml").write_text(yaml.safe_dump_all([resource, *live]))
    flags = "-f", tmp_path / "live.yaml", "--crd", CRD, "--recordings", tmp_path / "kept"
    return lambda each_pass: run("audit", *flags, "-o", "json", "--", *operator(each_pass))


def saved(tmp_path):
    return [yaml.safe_load(path.read_text()) for path in (tmp_path / "kept").iterdir()]


def test_a_caught_panic_fails_an_audit_as_it_does_a_probe(audit, tmp_path):
    result = audit(PANICS)
    assert (result.status, result.verdicts, result.findings) == (2, {"holiday": "error"}, [])
    assert "it panicked" in result.err and "nil map" in result.err
    assert saved(tmp_path) == []
    probed = run("probe", "-f", SAMPLE, "--crd", CRD, "--", *operator(PANICS))
    assert probed.status == 2 and "it panicked" in probed.err


@pytest.mark.parametrize(
    "each_pass", [SILENT_AND_LATE, SERVICE_LATE], ids=["its Deployment", "its Service"]
)
def test_what_an_operator_writes_after_ten_seconds_is_not_left_over(audit, tmp_path, each_pass):
    result = audit(each_pass)
    assert (result.status, result.findings) == (0, []), result.err
    (recording,) = saved(tmp_path)
    assert {"Deployment", "Service"} <= {each["kind"] for each in recording["objects"]}


def test_a_run_that_never_finishes_proves_no_leftover_and_is_saved_as_such(audit, tmp_path):
    result = audit(NEVER_READY)
    (service,) = [each for each in result.objects if each["kind"] == "Service"]
    assert result.findings == [] and "may not have finished" in service["notes"][0]["message"]
    assert saved(tmp_path)[0]["sandbox"]["waitedFor"] == "readiness"
    assert "marked as unfinished" in result.err


@pytest.mark.parametrize("each_pass", [READY_LATE, SILENT_AND_LATE], ids=["says so", "silent"])
def test_the_sandbox_waits_while_there_are_signs_of_more_work(monkeypatch, each_pass):
    monkeypatch.chdir(OPERATOR)
    with Driver(operator(each_pass)) as sandbox:
        assert sandbox.install(gallery())["state"] == "finished"
        assert "Service/holiday" in sandbox.objects()


def test_an_operator_that_never_gets_ready_is_still_waiting(monkeypatch):
    monkeypatch.chdir(OPERATOR)
    with Driver(operator(NEVER_READY)) as sandbox:
        outcome = sandbox.install(gallery())
    reason = "its condition Available is False (Migrating)"
    assert (outcome["state"], outcome["reason"]) == ("waiting", reason)
