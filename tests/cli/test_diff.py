"""Tests `specdrift diff`, which compares desired objects with live ones."""

import json

import pytest
from program import run
from shelves import ENV, as_yaml, deployment, save, write, written_by


def diff(desired, live, *flags):
    return run("diff", save("desired.yaml", *desired), save("live.yaml", *live), "-ojson", *flags)


def test_each_desired_object_is_a_resource():
    desired = [deployment("a"), deployment("b", TITLE="New"), deployment("c")]
    result = diff(desired, [deployment("b"), deployment("a"), deployment("unrelated")])
    assert result.verdicts == {"a": "in-sync", "b": "drifted", "c": "unchecked"}
    assert (result.status, result.findings) == (1, [("changed", f"{ENV}[TITLE].value")])


def test_an_absent_object_is_missing_only_if_the_files_are_complete():
    assert diff([deployment()], [deployment("other")]).status == 2
    result = diff([deployment()], [deployment("other")], "--complete")
    assert (result.status, result.objects[0]["action"]) == (1, "create")


@pytest.mark.parametrize(
    "flags, action",
    [(["--manager=us"], "none"), (["--manager=them"], "patch"), (["--strict"], "patch")],
)
def test_an_extra_entry_goes_by_its_writer(flags, action):
    live = written_by("them", "EXTRA", deployment(EXTRA="1"))
    assert diff([deployment()], [live], *flags).objects[0]["action"] == action


def test_the_only_other_writer_of_an_embedding_operators_object_is_a_stranger():
    live = written_by("them", "EXTRA", deployment(EXTRA="1"))
    assert diff([deployment()], [live]).objects[0]["action"] == "patch"
    owners = {"f:metadata": {"f:ownerReferences": {".": {}}}}
    live["metadata"]["managedFields"].append({"manager": "specdrift", "fieldsV1": owners})
    assert diff([deployment()], [live]).objects[0]["action"] == "none"


def test_the_live_side_may_be_standard_input():
    live = as_yaml(deployment(TITLE="Old"))
    result = run("diff", save("desired.yaml", deployment()), "-", input=live)
    assert result.status == 1 and 'has     "Old"' in result.out


def test_an_object_that_is_live_in_several_namespaces_needs_one_chosen():
    sides = [deployment(namespace=None)], [deployment(), deployment(namespace="attic", TITLE="Old")]
    assert "desired.yaml:1: it names no namespace" in diff(*sides).err
    assert [diff(*sides, "-n", name).status for name in ["library", "attic"]] == [0, 1]


def test_kinds_of_one_name_in_two_groups_are_both_reported():
    other = deployment() | {"apiVersion": "example.com/v1"}
    result = diff([deployment(TITLE="New"), other], [deployment(), other])
    assert [(each["apiVersion"], each["verdict"]) for each in result.json["resources"]] == [
        ("apps/v1", "drifted"),
        ("example.com/v1", "in-sync"),
    ]


def test_an_error_names_the_side_at_fault():
    broken = deployment() | {"spec": {"replicas": "two"}}
    fine = deployment() | {"spec": {"replicas": 2}}
    assert "desired.yaml:" in diff([broken], [fine]).err
    assert "live.yaml:" in diff([fine], [broken]).err


def test_a_whole_number_may_be_written_with_a_fraction():
    for name, replicas in [("desired.json", 2.0), ("live.json", 3.0)]:
        web = deployment()
        web["spec"]["replicas"] = replicas
        write(name, json.dumps(web))
    assert run("diff", "live.json", "live.json").status == 0
    [entry] = run("diff", "desired.json", "live.json", "-ojson").objects
    assert json.dumps(entry["patch"][-1]["value"]) == "2"


def test_namesakes_in_two_groups_have_their_own_metrics():
    boxes = [{"apiVersion": f"{x}.io/v1", "kind": "Box", "metadata": {"name": "b"}} for x in "ab"]
    file = save("boxes.yaml", *boxes)
    lines = run("diff", file, file, "-o", "prometheus").out.splitlines()
    assert len({line for line in lines if line.startswith("specdrift_resource_drifted{")}) == 2


@pytest.mark.parametrize(
    ("live", "status"),
    [
        (None, 1),
        ("2030-01-01T11:00:00Z", 1),
        ("2030-01-01T12:30:00+01:00", 1),
        ("2030-01-01T12:00:00Z", 0),
        ("2030-01-01T13:00:00Z", 0),
    ],
)
def test_a_desired_restart_is_due_until_that_one_or_a_later_one_was_made(live, status):
    def restarted(time):
        workload, stamp = deployment(), {"kubectl.kubernetes.io/restartedAt": time}
        workload["spec"]["template"]["metadata"] = {"annotations": stamp} if time else {}
        return workload

    desired = save("desired.yaml", restarted("2030-01-01T12:00:00Z"))
    result = run("diff", desired, save("live.yaml", restarted(live)), "-o", "json")
    assert result.status == status
    assert ("12:00:00Z" in str(result.objects[0].get("patch"))) == bool(status)


def test_a_secret_of_one_object_is_masked_in_the_others():
    def objects(password, login):
        head = {"apiVersion": "v1", "metadata": {"name": "a", "namespace": "library"}}
        return [
            head | {"kind": "Secret", "stringData": {"password": password}},
            head | {"kind": "ConfigMap", "data": {"login": login}},
        ]

    sides = objects("wombat-4711", "wombat-4711"), objects("quokka-0815", "x")
    assert diff(*sides).status == 1 and "wombat" not in diff(*sides).out
    assert "wombat" in diff(*sides, "--show-secrets").out
