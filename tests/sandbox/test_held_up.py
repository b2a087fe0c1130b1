"""An operator that is held up is neither blamed nor passed, and the report says what stops it."""

import pytest
from sandboxes import GALLERY, OPERATOR, Driver, gallery
from test_probe import probe

PRELUDE = f"""
import sys, time
sys.path.insert(0, {str(OPERATOR)!r})
import derive, gallery
plain = gallery.Pass.run
def live(self):
    return self.api.find(gallery.path_to(derive.deployment(self.gallery, self.write_settings())))
def block(self, message):
    condition = dict(type="Available", status="False", reason="Blocked", message=message)
    body = dict(status=dict(conditions=[condition]))
    self.api.call("PATCH", gallery.path_to(self.gallery) + "/status", body)
"""
DIALS_OR_WAITS = """
def run(self):
    self.api.call("GET", f"/api/v1/namespaces/{self.gallery['metadata']['namespace']}/pods")
    there = live(self)
    if not there:
        plain(self)
    elif there["spec"]["replicas"] != self.spec["replicas"]:
        print(time.time(), "error: cannot dial the gallery", flush=True)
"""
IGNORES_WAKE_UPS = """
seen = set()
def run(self):
    if self.gallery["metadata"]["generation"] in seen:
        return
    seen.add(self.gallery["metadata"]["generation"])
    there = live(self)
    errors = ['error: no matches for kind "Budget" in version "policy/v1beta1"']
    if there and there["spec"]["replicas"] != self.spec["replicas"]:
        errors.append("error: cannot dial the gallery")
    elif self.spec.get("headless"):
        plain(self)
        block(self, "the viewer is not there")
    else:
        self.write(derive.service(self.gallery, "-viewer", 80))
        plain(self)
    print(*errors * 2, sep="\\n", flush=True)
"""
BY_BANNER = """
def collide(self):
    there = live(self)
    if not there:
        self.write_deployment(self.write_settings())
    elif there["spec"]["replicas"] != self.spec["replicas"]:
        time.sleep(0.25)
        there["spec"]["replicas"] = self.spec["replicas"]
        try:
            self.api.call("PUT", gallery.path_to(there), there)
        except gallery.ApiError:
            time.sleep(0.7)
def chatter(self):
    plain(self)
    print("Observed a panic: nil map\\n" + "a line of no interest\\n" * 50000, flush=True)
def circle(self):
    block(self, f"the bundle does not parse, try {time.time()}")
    time.sleep(0.5)
def lack(self):
    self.api.find("/apis/route.openshift.io/v1/routes")
def run(self):
    globals()[self.spec.get("banner", "plain")](self)
"""


def operator(body):
    return [*GALLERY[:-1], "-c", f"{PRELUDE}{body}\ngallery.Pass.run = run\ngallery.main()"]


def test_an_operator_that_is_held_up_gets_one_undecided_entry_for_each_cause(monkeypatch):
    monkeypatch.chdir(OPERATOR)
    only = "--only=replicas", "--only=headless"
    result = probe(*only, "-o", "json", command=operator(DIALS_OR_WAITS))
    assert (result.status, result.json["faults"]) == (2, []), result.err
    dials, waits = result.json["undecided"]
    assert dials["fields"] == ["spec.replicas"] and "cannot dial the gallery" in dials["reason"]
    assert waits["fields"] == ["spec.headless"] and "it looks for pods" in waits["reason"]


def test_silence_is_no_success_and_an_unready_component_is_no_halt(monkeypatch):
    monkeypatch.chdir(OPERATOR)
    result = probe("--only=replicas", "--only=headless", command=operator(IGNORES_WAKE_UPS))
    assert "has no Budget in policy/v1beta1. Give its CRD" in result.out, result.err
    assert "leftover spec.headless" in result.out and "1 fault in Gallery" in result.out
    assert "spec.replicas: the operator is held up" in result.out


POLLS = """
def poll():
    api = gallery.Api()
    while True:
        for each in api.call("GET", "/apis/example.com/v1/galleries")["items"]:
            plain(gallery.Pass(api, each))
        time.sleep(7)
gallery.main, run = poll, plain
"""


def test_an_operator_that_polls_is_given_time_to_read_an_edit():
    with Driver(operator(POLLS), cwd=OPERATOR) as driver:
        driver.install(gallery())
        driver.edit(replicas=2)
        assert driver.objects()["Deployment/holiday"]["spec"]["replicas"] == 2


HASHES_A_NAME = """
salt = "%06d" % (time.time_ns() // 1000 % 10**6)
def run(self):
    for suffix in ["-motd-" + salt] + ["-exporter"] * bool(self.spec.get("headless")):
        self.write(derive.owned(self.gallery, "v1", "ConfigMap", suffix, data=dict(a="b")))
"""


def test_a_random_name_excuses_no_other_object_of_its_kind(monkeypatch):
    monkeypatch.chdir(OPERATOR)
    result = probe("--only=headless", "-o", "json", command=operator(HASHES_A_NAME))
    blamed = {each["name"] for fault in result.json["faults"] for each in fault["objects"]}
    assert blamed == {"holiday-exporter"}, result.out


@pytest.fixture(scope="module")
def sandbox():
    with Driver(operator(BY_BANNER), cwd=OPERATOR) as driver:
        yield driver


def test_a_write_that_collides_with_a_wake_up_is_waited_for(sandbox):
    sandbox.install(gallery(banner="collide"))
    assert sandbox.edit(replicas=2)["state"] == "finished"
    assert sandbox.objects()["Deployment/holiday"]["spec"]["replicas"] == 2


def test_a_panic_is_seen_before_a_long_log(sandbox):
    outcome = sandbox.install(gallery(banner="chatter"))
    assert outcome["state"] == "crashed" and outcome["log"].startswith("Observed a panic: nil map")
    assert len(outcome["log"]) < 80_000


def test_an_operator_that_goes_round_in_circles_is_waiting_for_its_condition(sandbox):
    outcome = sandbox.install(gallery(banner="circle"))
    reason = "its condition Available is False (Blocked)"
    assert (outcome["state"], outcome["reason"]) == ("waiting", reason)
    assert "says: the bundle does not parse" in outcome["log"]


def test_a_kind_that_it_lacks_is_named_with_the_cure(sandbox):
    reason = sandbox.install(gallery(banner="lack"))["reason"]
    assert "no routes in route.openshift.io/v1: give their CRD with --crd" in reason
