"""What a dump or a chart holds besides the audited objects does not fail an audit."""

import json

import pytest
from program import ROOT, run
from shelves import as_yaml, audit, deployment, save, shelf, with_spec, write

IN_SYNC = [shelf(), deployment()]
OTHER_DATA = {
    "map.json": '{"status": "success", "data": {"groups": [{"kind": "rule"}]}}',
    "array.json": '[{"endpoint": "one", "health": true}]',
    "items.json": '{"items": [{"id": 1}, 2]}',
    "lines.json": '{"level": "info"}\n' * 5000,
    "escapes.json": json.dumps({"face": "\N{GRINNING FACE}"}),
    "large.json": json.dumps({"samples": ["x" * 1000] * 9000}),
    "word.json": '"ok"',
    "empty.yaml": "",
    "values.yaml": "image: &image {tag: 1}\nworkload: {kind: Deployment, <<: *image}\n",
    "playbook.yml": "- hosts: all\n---\n- hosts: none\n",
    "Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n",
    "windows.json": '{"a": 1}\r\n'.encode("utf-16"),
}
BROKEN_MANIFESTS = {
    "no kind": "metadata: {name: a}\napiVersion: v1\n",
    "no apiVersion": '{"metadata": {"name": "a"}, "kind": "Pod"}',
    "wrong case": "Kind: Pod\n",
    "array of objects": json.dumps([1, deployment("a")]),
    "list cut short": as_yaml({"items": [deployment("a")]}),
    "no spaces": "apiVersion:v1\nkind:Pod\n",
    "merged": "base: &base {kind: Pod}\n<<: *base\n",
    "template": '{{ include "pod" . }}\n',
    "bad yaml": "a: [1\nb: 2\n",
    "json cut short": '{"a": 1}\n{"data": {',
    "beside an object": "a: 1\n---\n" + as_yaml(deployment("a")),
    "after json lines": '{"a": 1}\n{"a": 2}\n{"kind": "Pod"}\n',
    "too deep": "[" * 100000,
}
HOOK = {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"generateName": "migrate-"}}


def audit_folder(*flags):
    save("dump/objects.yaml", *IN_SYNC)
    return with_spec("audit", "-f", "dump", *flags)


@pytest.mark.parametrize("name", OTHER_DATA)
def test_other_data_is_passed_over_in_a_folder_but_not_when_it_is_named(name):
    path = write(f"dump/{name}", OTHER_DATA[name])
    result = audit_folder()
    assert (result.status, result.err) == (0, "")
    assert f"passed over {path}" in audit_folder("-v").err
    named = audit(IN_SYNC, "-f", path)
    assert named.status == 2 and path in named.err


@pytest.mark.parametrize("name", BROKEN_MANIFESTS)
def test_a_broken_manifest_in_a_folder_is_an_error(name):
    write("dump/broken.yaml", BROKEN_MANIFESTS[name])
    result = audit_folder()
    assert result.status == 2 and "dump/broken.yaml:" in result.err


def test_a_folder_of_other_data_alone_is_an_error():
    write("other/map.json", OTHER_DATA["map.json"])
    result = audit(IN_SYNC, "-f", "other")
    assert result.status == 2 and "other: there is no Kubernetes object" in result.err


def test_health_passes_over_other_data_too():
    write("dump/map.json", OTHER_DATA["map.json"])
    save("dump/objects.yaml", shelf())
    result = run("health", "-f", "dump")
    assert (result.status, result.err) == (0, "")


def test_a_hook_with_only_a_generate_name_is_passed_over():
    hooks = save("hooks.yaml", HOOK, HOOK | {"spec": {}})
    result = audit(IN_SYNC, "-f", hooks)
    assert (result.status, result.err) == (0, "")
    assert "passed over hooks.yaml:1: the Job" in audit(IN_SYNC, "-f", hooks, "-v").err
    assert run("diff", save("a.yaml", HOOK, deployment()), save("b.yaml", deployment())).status == 0


@pytest.mark.parametrize(
    "unnamed",
    [
        shelf() | {"metadata": {"generateName": "books-"}},
        HOOK | {"metadata": {"generateName": ""}},
        HOOK | {"metadata": {"generateName": "a-", "Name": "a"}},
        HOOK | {"apiVersion": None},
    ],
)
def test_other_objects_with_no_name_are_errors(unnamed):
    result = audit(IN_SYNC, "-f", save("unnamed.yaml", unnamed))
    assert result.status == 2 and "unnamed.yaml:1:" in result.err


# ---- Objects that are saved twice ----


def other(api_version, kind, name="other", namespace="library", **fields):
    metadata = {"name": name, "namespace": namespace}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def crd(kind, plural):
    versions = [{"name": "v1", "served": True, "storage": True}]
    spec = {"group": "example.com", "names": {"kind": kind, "plural": plural}, "versions": versions}
    name = f"{plural}.example.com"
    return other("apiextensions.k8s.io/v1", "CustomResourceDefinition", name, None, spec=spec)


def later(obj, **metadata):
    return obj | {"metadata": obj["metadata"] | {"resourceVersion": "9", **metadata}}


def assert_conflict(result):
    assert result.status == 2 and "with other content; that one is used" in result.err


@pytest.mark.parametrize(
    "unread",
    [other("v1", "Pod"), deployment("other"), crd("Door", "doors"), shelf(namespace="attic")],
    ids=lambda obj: obj["kind"],
)
def test_an_object_that_no_check_reads_may_be_saved_twice(unread):
    objects = [*IN_SYNC, unread, later(unread)]
    result = audit(objects, "-n", "library")
    assert (result.status, result.err) == (0, "")
    said = audit(objects, "-n", "library", "-v")
    assert said.status == 0
    assert f"{unread['kind']} {unread['metadata']['name']} is also at all.yaml:" in said.err


@pytest.mark.parametrize("read", [*IN_SYNC, crd("Shelf", "shelves")], ids=lambda obj: obj["kind"])
def test_an_object_that_a_check_reads_may_not(read):
    assert_conflict(audit([*IN_SYNC, read, later(read)]))


def test_diff_reads_objects_of_any_kind():
    settings, pod = other("v1", "ConfigMap"), other("v1", "Pod")

    def diff(desired, live):
        return run("diff", save("desired.yaml", *desired), save("live.yaml", *live))

    assert diff([settings], [settings, pod, later(pod)]).status == 0
    assert_conflict(diff([settings, pod], [settings, pod, later(pod)]))
    assert_conflict(diff([settings, pod, later(pod)], [settings]))


def audit_recorded(*objects):
    saved = ROOT / "tests/compat/1"
    files = ["-f", saved / "recorded.yaml", "-f", save("more.yaml", *objects)]
    return run("audit", *files, "--recordings", saved / "recordings")


def test_a_recording_decides_what_is_read():
    unread = other("v1", "ConfigMap", "other", "wrong")
    assert audit_recorded(unread, later(unread)).status == 1
    assert_conflict(audit_recorded(other("v1", "ConfigMap", "stale-settings", "wrong")))


@pytest.mark.parametrize("order", [1, -1])
def test_an_object_is_read_if_either_copy_belongs_to_the_resource(order):
    orphan = other("v1", "ConfigMap", "other", "wrong")
    owned = later(orphan, ownerReferences=[{"kind": "Gallery", "name": "stale"}])
    assert_conflict(audit_recorded(*[orphan, owned][::order]))
