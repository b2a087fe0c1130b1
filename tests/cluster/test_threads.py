"""Runs that keep the program's threads busy. `make test-threads` does them under ThreadSanitizer.

A sanitizer's report on standard error fails the test, since `program.Run` looks for one.
"""

import json

import pytest
from background import Background
from program import run
from registries import APICURIO, DEFAULT_SPECS, DEVFILE, as_list, derive, merge

COUNT = 60  # An audit starts a second worker thread for more than 50 resources.
NAMES = [f"r{number}" for number in range(COUNT)]
DRIFTED = NAMES[::3]
VERDICTS = {name: "drifted" if name in DRIFTED else "in-sync" for name in NAMES}
HEADLESS = {"spec": {"headless": True}}


def make_resource(name, namespace):
    return {
        "apiVersion": DEVFILE[0],
        "kind": DEVFILE[1],
        "metadata": {"name": name, "namespace": namespace},
        "spec": dict(DEFAULT_SPECS[DEVFILE]),
        "status": {"url": "https://example.com"},
    }


@pytest.fixture
def resources(cluster, namespace, operators, admin):
    """The registries by name, on the server and in sync."""
    made = {name: make_resource(name, namespace) for name in NAMES}
    for resource in made.values():
        cluster.create(resource)
        merge(cluster, resource, {"status": resource["status"]}, subresource="/status")
    for obj in derive(list(made.values())):
        cluster.create(obj, "manager")
    return made


def test_workers_check_the_resources_of_a_file():
    made = {name: make_resource(name, "shop") for name in NAMES}
    objects = derive(list(made.values()))
    for name in DRIFTED:
        made[name]["spec"] |= HEADLESS["spec"]
    result = run("audit", "-o", "json", "-f", "-", input=as_list([*made.values(), *objects]))
    assert (result.status, result.verdicts) == (1, VERDICTS)


def test_workers_share_the_params_and_the_rules(tmp_path):
    typed = {"apiVersion": APICURIO[0], "kind": APICURIO[1], "spec": {}}
    made = [typed | {"metadata": {"name": name, "namespace": "shop"}} for name in NAMES]
    objects = derive(made, "--set", "apicurio.memImage=mirror.example/apicurio:1")
    for obj in objects:
        if obj["kind"] == "Deployment":
            obj["spec"]["replicas"] = 7
    rules = {
        "specdrift": 1,
        "waivers": [{"path": "spec.replicas", "reason": "scaled by hand"}],
        "rewrites": [{"from": "example.com/", "to": "mirror.example/"}],
    }
    (tmp_path / "rules.json").write_text(json.dumps(rules))
    flags = (
        "--ignore",
        tmp_path / "rules.json",
        "--set",
        "apicurio.memImage=example.com/apicurio:1",
    )
    result = run("audit", "-o", "json", "-f", "-", *flags, input=as_list(made + objects))
    assert (result.status, result.verdicts) == (0, dict.fromkeys(NAMES, "in-sync"))


def test_an_audit_lists_the_kinds_in_parallel(cluster, resources, monkeypatch):
    for name in DRIFTED:
        merge(cluster, resources[name], HEADLESS)
    monkeypatch.setenv("SPECDRIFT_PAGE_SIZE", "10")
    result = run("audit", "-o", "json", "--settle", "0s")
    assert (result.status, result.verdicts) == (1, VERDICTS)


def test_a_watch_takes_events_from_its_reflectors(cluster, resources):
    def latest_verdicts():
        return {event["name"]: event["verdict"] for event in map(json.loads, job.lines)}

    with Background("audit", "--watch", "-o", "json", "--settle", "0s") as job:
        job.wait_for(lambda: latest_verdicts() == dict.fromkeys(NAMES, "in-sync"))
        for name in DRIFTED:
            merge(cluster, resources[name], HEADLESS)
        job.wait_for(lambda: latest_verdicts() == VERDICTS)
        assert job.terminate().status == 0
