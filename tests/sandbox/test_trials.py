"""Trials of the Gallery operator: what the sandbox lets it see, and when it has finished."""

import pytest
from sandboxes import GALLERY, Driver, SandboxError, gallery

FRESH = {
    "ConfigMap/holiday-settings",
    "Deployment/holiday",
    "Secret/holiday-session",
    "Service/holiday",
}


@pytest.fixture(scope="module")
def sandbox():
    with Driver(GALLERY, "--env", "FAULTS=refused,crash,loop") as driver:
        yield driver


def test_it_collects_what_the_operator_wrote(sandbox):
    assert sandbox.install(gallery(replicas=3))["state"] == "finished"
    objects = sandbox.objects()
    assert set(objects) == FRESH
    deployment = objects["Deployment/holiday"]
    assert "gallery-operator" in [m["manager"] for m in deployment["metadata"]["managedFields"]]
    assert deployment["status"]["readyReplicas"] == 3
    assert sandbox.do("objects", given=True)[0]["status"]["observedGeneration"] == 1


def test_an_edit_is_followed_to_its_end(sandbox):
    sandbox.install(gallery(cache={"enabled": True}))
    outcome = sandbox.edit(cache=None, ingress={"host": "a.example.com"})
    assert (outcome["state"], outcome["refused"]) == ("finished", [])
    assert set(sandbox.objects()) == FRESH | {"Ingress/holiday"}
    assert "Deployment" in [each["kind"] for each in outcome["rewritten"]]


def test_an_operator_sees_only_its_own_trial(sandbox):
    sandbox.do("open", trial=1, namespace="elsewhere")
    sandbox.do("create", trial=1, object=gallery())
    sandbox.install(gallery())
    assert len(sandbox.do("objects")) == len(FRESH)
    assert "status" not in sandbox.do("patch", trial=1, object=gallery(), patch={})


def test_a_name_can_be_used_again(sandbox):
    sandbox.install(gallery(cache={"enabled": True}), namespace="shop")
    first = sandbox.objects()["Secret/holiday-session"]
    sandbox.install(gallery(), namespace="shop")
    objects = sandbox.objects()
    assert set(objects) == FRESH
    assert objects["Secret/holiday-session"]["metadata"]["namespace"] == "shop"
    assert objects["Secret/holiday-session"]["data"] != first["data"]


def test_one_process_can_serve_the_next_trial(sandbox):
    sandbox.install(gallery(cache={"enabled": True}))
    assert sandbox.do("reset") is True
    assert sandbox.objects() == {}
    sandbox.do("create", object=gallery())
    assert sandbox.do("wait")["state"] == "finished"
    assert set(sandbox.objects()) == FRESH


def test_a_refused_write_is_reported(sandbox):
    sandbox.install(gallery())
    (refusal,) = sandbox.edit(tier="gold")["refused"]
    assert (refusal["kind"], refusal["name"]) == ("Deployment", "holiday")
    assert "field is immutable" in refusal["message"]


def test_a_crash_comes_with_the_log(sandbox):
    sandbox.install(gallery(theme="dark"))
    outcome = sandbox.edit(theme=None)
    assert (outcome["state"], outcome["reason"]) == ("crashed", "it exited with status 1")
    assert outcome["log"].endswith("KeyError: 'theme'\n")


def test_a_loop_names_its_object(sandbox):
    sandbox.install(gallery(banner="a"))
    outcome = sandbox.edit(banner="b")
    assert outcome["state"] == "looping"
    assert [each["name"] for each in outcome["looping"]] == ["holiday-settings"]


def test_the_stand_ins_bind_claims_and_complete_jobs(sandbox):
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    pod = {"restartPolicy": "Never", "containers": [{"name": "c", "image": "i"}]}
    sandbox.install(gallery())
    for api_version, kind, spec in [
        ("v1", "PersistentVolumeClaim", claim),
        ("batch/v1", "Job", {"template": {"spec": pod}}),
    ]:
        given = {"apiVersion": api_version, "kind": kind, "metadata": {"name": "x"}, "spec": spec}
        sandbox.do("create", object=given)
    sandbox.do("wait")
    statuses = {each["kind"]: each["status"] for each in sandbox.do("objects", given=True)}
    assert statuses["PersistentVolumeClaim"]["phase"] == "Bound"
    assert statuses["Job"]["succeeded"] == 1


def test_bad_input_gets_the_servers_reason(sandbox):
    sandbox.do("open")
    with pytest.raises(SandboxError, match=r"spec\.logLevel: Unsupported value"):
        sandbox.do("create", object=gallery(logLevel="loud"))
    with pytest.raises(SandboxError, match=r"no kind Album in example\.com/v1"):
        sandbox.do("create", object=gallery() | {"kind": "Album"})
    with pytest.raises(SandboxError, match="not the name of a namespace"):
        sandbox.do("open", namespace="../default")


def test_patience_outlasts_a_pause_and_is_then_learned():
    with Driver(GALLERY, "--env", "PAUSE=1") as sandbox:
        sandbox.do("open")
        sandbox.do("create", object=gallery())
        sandbox.do("start")
        assert sandbox.do("wait", patience=2)["state"] == "finished"
        assert set(sandbox.objects()) == FRESH
        sandbox.edit(replicas=2)
        assert sandbox.objects()["Deployment/holiday"]["spec"]["replicas"] == 2
