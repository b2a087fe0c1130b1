"""specdrift probe on the Gallery operator, with its faults switched on and off."""

import json
import signal
import subprocess
import sys
import xml.etree.ElementTree as ElementTree

import pytest
import yaml
from control_plane import wait_until
from program import PROGRAM, Run
from sandboxes import CRD, GALLERY, SAMPLE, by_name, processes_under

ALL_FAULTS = "stale,missing,leftover,refused,crash,loop,pair"
HANG_GUARD = 900


def arguments(*flags, faults="", command=GALLERY, sample=SAMPLE, crd=CRD):
    given = ["-f", sample, "--crd", crd, "--env", f"FAULTS={faults}", *flags]
    return [PROGRAM, "probe", *given, "--", *command]


def probe(*flags, **settings):
    done = subprocess.run(
        arguments(*flags, **settings), capture_output=True, text=True, timeout=HANG_GUARD
    )
    return Run(done.returncode, done.stdout, done.stderr)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return tmp_path_factory.mktemp("saved")


@pytest.fixture(scope="module")
def faulty(saved):
    return probe("-o", "json", "--save", saved, faults=ALL_FAULTS)


def test_a_cluster_scoped_object_in_the_sample_serves_every_trial(tmp_path):
    priority = {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "value": 1}
    priority["metadata"] = {"name": "high"}
    sample = tmp_path / "sample.yaml"
    sample.write_text(yaml.safe_dump_all([*yaml.safe_load_all(SAMPLE.read_text()), priority]))
    fields = ("--only", "headless", "--only", "logLevel")
    result = probe(*fields, "-o", "json", faults="stale", sample=sample)
    assert (fault_of(result, "spec.headless")["type"], result.json["invalid"]) == ("stale", [])


WAITING_FOR_PODS = f"""
import sys
sys.path.insert(0, {str(CRD.parent)!r})
import gallery
plain = gallery.Pass.run
def run(self):
    if not self.spec.get("headless"):
        return plain(self)
    self.write_deployment(self.write_settings())
    self.api.call("GET", f"/api/v1/namespaces/{{self.gallery['metadata']['namespace']}}/pods")
gallery.Pass.run = run
gallery.main()
"""


def test_what_an_operator_makes_only_once_pods_run_is_no_leftover(monkeypatch):
    monkeypatch.chdir(CRD.parent)
    command = [*GALLERY[:-1], "-c", WAITING_FOR_PODS]
    result = probe("--only", "headless", "-o", "json", command=command)
    assert result.json["faults"] == [] and "pods" in result.json["invalid"][0]["reason"]
    assert result.status == 2 and "no edit could be judged" in result.err


SHARING_A_ROLE = f"""
import os, sys, threading
sys.path.insert(0, {str(CRD.parent)!r})
import api, gallery
api.COLLECTIONS["ClusterRole"] = "/apis/rbac.authorization.k8s.io/v1", "clusterroles"
metadata = dict(name="shared", namespace="", labels=dict(owner=os.environ["WATCH_NAMESPACE"]))
role = dict(apiVersion="rbac.authorization.k8s.io/v1", kind="ClusterRole", metadata=metadata)
client = api.Api()
gallery.Pass(client, dict()).write(role)
def take_back(_, live):
    if live["metadata"]["name"] == "shared" and live["metadata"]["labels"] != metadata["labels"]:
        client.call("PUT", gallery.path_to(role), role)
threading.Thread(target=api.Api().watch, args=("ClusterRole", take_back), daemon=True).start()
gallery.main()
"""


def test_trials_do_not_fight_over_a_cluster_scoped_object(monkeypatch):
    monkeypatch.chdir(CRD.parent)
    command = [*GALLERY[:-1], "-c", SHARING_A_ROLE]
    result = probe("--only=headless", "--only=tier", "-o", "json", command=command)
    lists = [result.json[key] for key in ("faults", "undecided", "invalid")]
    assert (result.status, lists) == (0, [[], [], []])


def fault_of(result, field):
    (fault,) = [each for each in result.json["faults"] if each["fields"] == [field]]
    return fault


def test_each_fault_is_found_and_nothing_else(faulty):
    assert faulty.status == 1
    assert sorted((each["type"], sorted(each["fields"])) for each in faulty.json["faults"]) == [
        ("crash", ["spec.theme"]),
        ("leftover", ["spec.cache.enabled"]),
        ("loop", ["spec.banner"]),
        ("missing", ["spec.ingress.host"]),
        ("refused", ["spec.tier"]),
        ("stale", ["spec.headless"]),
        ("stale", ["spec.image", "spec.logLevel"]),
    ]
    summary = faulty.json["summary"]
    assert [summary[key] for key in ("fields", "tried", "faults")] == [12, 12, 7]


def test_a_fault_shows_its_edit_and_both_sides(faulty):
    fault = fault_of(faulty, "spec.headless")
    assert (fault["from"], fault["to"]) == ({"headless": True}, {})
    finding = {
        "type": "extra",
        "path": "spec.template.spec.containers[gallery].env[HEADLESS]",
        "actual": {"name": "HEADLESS", "value": "true"},
    }
    assert fault["objects"] == [{"kind": "Deployment", "name": "holiday", "findings": [finding]}]
    crash = fault_of(faulty, "spec.theme")
    assert crash["site"].startswith("gallery.py:") and "KeyError: 'theme'" in crash["log"]


def test_each_fault_is_saved_as_a_fixture_pair(faulty, saved):
    assert len(list(saved.iterdir())) == len(faulty.json["faults"])
    (folder,) = saved.glob("*-stale-headless")
    files = {path.stem: yaml.safe_load(path.read_text()) for path in folder.iterdir()}
    assert files["before"]["spec"]["headless"] and "headless" not in files["resource"]["spec"]
    assert "HEADLESS" in json.dumps(files["live"]) and "HEADLESS" not in json.dumps(files["fresh"])
    assert files["expect"]["needsUpdating"] is True
    assert "data" not in by_name(files["live"]["items"])["Secret/holiday-session"]


def test_a_correct_operator_has_no_fault_on_a_loaded_machine():
    busy = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(2)]
    try:
        result = probe("-o", "json")
    finally:
        for process in busy:
            process.kill()
            process.wait()
    assert (result.status, result.json["faults"], result.json["invalid"]) == (0, [], [])
    assert (result.json["unreached"], result.json["untried"]) == (["spec.comment"], [])


def test_an_operator_that_takes_its_time_is_not_blamed():
    result = probe("--only", "replicas", "--env", "PAUSE=0.8")
    assert result.status == 0 and result.out.startswith("The sample holiday derives 4 objects:\n")
    assert result.out.endswith("  Service holiday\n\n0 faults in Gallery; 1 of 1 field tried.\n")


def test_a_panic_is_a_fault_even_in_a_fresh_installation():
    result = probe("--only", "logLevel", faults="panic")
    assert result.status == 1 and "crash    spec.logLevel" in result.out
    assert "even in a fresh installation" in result.out and "--only spec.logLevel" in result.out
    assert "server   v1." in result.out


def test_an_edit_while_the_operator_is_down_and_a_field_whose_namesake_works(tmp_path):
    crd = yaml.safe_load(CRD.read_text())
    spec = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]
    spec["properties"]["ingress"]["properties"] = {"enabled": {"type": "boolean"}}
    (tmp_path / "crd.yaml").write_text(yaml.safe_dump(crd))
    only = "--only=cache.enabled", "--only=ingress.enabled"
    result = probe(*only, "-o", "json", faults="down", crd=tmp_path / "crd.yaml")
    fault = fault_of(result, "spec.cache.enabled")
    assert (fault["type"], fault["disturbance"]) == ("leftover", "down")
    assert result.json["suspect"] == [
        {"field": "spec.ingress.enabled", "namesake": "spec.cache.enabled"}
    ]


def test_waivers_and_junit(tmp_path):
    rules = tmp_path / "rules.yaml"
    waivers = [
        {"kind": "Service", "name": "holiday-cache", "reason": "it is kept on purpose"},
        {"kind": "Gallery", "path": "spec.theme", "reason": "it cannot be removed"},
    ]
    rules.write_text(json.dumps({"specdrift": 1, "waivers": waivers}))
    only = [f"--only={name}" for name in ("cache.enabled", "theme", "spec.headless", "comment")]
    result = probe(*only, "--ignore", rules, "-o", "junit", faults=ALL_FAULTS)
    cases = {case.get("name"): case for case in ElementTree.fromstring(result.out).iter("testcase")}
    assert {name: [part.tag for part in case] for name, case in cases.items()} == {
        "spec.headless": ["failure"],
        "spec.comment": ["skipped"],
        "spec.cache.enabled": [],
    }
    assert 'from   {"headless": true}' in cases["spec.headless"].find("failure").text


def test_a_spent_budget_lists_what_is_untried():
    result = probe("--budget", "1ms", "-o", "json")
    assert (result.status, len(result.json["untried"])) == (2, 12)
    assert result.json["summary"]["finished"] is False and "budget ran out" in result.err


def test_an_operator_that_does_not_start_gets_its_log_shown(scratch):
    result = probe(command=["sh", "-c", "echo no licence key; exit 3"])
    assert (result.status, result.out) == (2, "")
    assert "exited with status 3" in result.err and "no licence key" in result.err
    assert not list(scratch.iterdir())


def test_an_operator_that_derives_nothing_gets_its_log_shown(tmp_path):
    sample = tmp_path / "sample.yaml"
    sample.write_text(SAMPLE.read_text() + "  loginSecret: absent\n")
    result = probe(sample=sample)
    assert result.status == 2
    assert "derives nothing" in result.err and "waiting for the Secret absent" in result.err


def test_ctrl_c_leaves_nothing_behind(scratch):
    with subprocess.Popen(arguments(), stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: len(list(scratch.glob("*/kubeconfig-*"))) > 4, HANG_GUARD)
        process.send_signal(signal.SIGINT)
        assert "stopped by a signal" in process.communicate(timeout=HANG_GUARD)[1]
    assert (process.returncode, processes_under(scratch), list(scratch.iterdir())) == (2, [], [])
