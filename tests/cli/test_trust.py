"""Which differences count when a spec trusts the operator, on each kind of release."""

import json

import pytest
import shelves
from program import run
from shelves import write

SPEC = """
specdrift: 1
name: shelf
trustOperator: true
resource: {group: example.com, kind: Shelf, plural: shelves, versions: [v1]}
managers: [operator]
version: owned.filter(o, o.kind == 'ConfigMap')[0].data.version
releases:
  - {name: "2.1", evidence: run}
  - {name: "2.0", versions: ["2.0", "1.99"], evidence: read}
refuse: [{if: spec.broken, reason: it is broken}]
ignored: [{path: spec.limit, intended: [{kind: ConfigMap, path: data.limit}]}]
exhaustive: [ConfigMap, Service, Deployment]
params: {image: The image}
objects:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: "${metadata.name}"}
    data:
      version: ${any()}
      constant: c
      limit: small
      named: ${metadata.name}-x
      title: ${first(spec.title, 'untitled')}
      viewer: {$if: "!spec.headless", $then: "on"}
      scheme: {$if: spec.tls, $then: https, $else: http}
      recent: {$if: since('2.1'), $then: r}
      image: ${first(spec.image, params.image)}
  - {$if: spec.exposed, apiVersion: v1, kind: Service, metadata: {name: exposed}}
  - {$if: spec.full, apiVersion: v1, kind: Service, metadata: {name: "${metadata.name}"}}
  - {$if: "spec.meshed && since('2.1')", apiVersion: v1, kind: Service, metadata: {name: mesh}}
  - {$if: "spec.run && since('2.1')", apiVersion: apps/v1, kind: Deployment, metadata: {name: pods}}
"""
HEALTHY = {
    "version": "2.1.3",
    "constant": "c",
    "limit": "small",
    "named": "books-x",
    "title": "untitled",
    "viewer": "on",
    "scheme": "http",
    "recent": "r",
    "image": "i",
}
UNKNOWN = {"version": "2.10.0"}
OWNER = [{"apiVersion": "example.com/v1", "kind": "Shelf", "name": "books", "uid": "1"}]


def config_map(changes, by_hand, managed):
    data = {key: value for key, value in {**HEALTHY, **changes, **by_hand}.items() if value}
    owners = {"operator": data.keys() - by_hand.keys(), "kubectl-edit": by_hand.keys() & data}
    metadata = {"name": "books", "namespace": "a", "ownerReferences": OWNER}
    if managed:
        metadata["managedFields"] = [
            {"manager": name, "fieldsV1": {"f:data": {f"f:{key}": {} for key in keys}}}
            for name, keys in owners.items()
        ]
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}


def audit(asks=None, live=None, by_hand=None, *, more=(), managed=True, spec=SPEC, flags=()):
    metadata = {"name": "books", "namespace": "a", "uid": "1"}
    shelf = {"apiVersion": "example.com/v1", "kind": "Shelf", "metadata": metadata, "spec": asks}
    items = [shelf, config_map(live or {}, by_hand or {}, managed), *more]
    state = write("state.json", json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))
    given = ["--spec", write("spec.yaml", spec), "--set", "shelf.image=i", "--complete"]
    return run("audit", "-f", state, *given, *flags)


def outcome(*arguments, flags=(), **options):
    """Maps each path, or the name of a whole object, to the type of its finding or note."""
    [entry] = audit(*arguments, flags=("-o", "json", *flags), **options).json["resources"]
    is_unverified = any(note["type"] == "unverified" for note in entry["notes"])
    found = {"release": "unverified"} if is_unverified else {}
    for item in entry["objects"]:
        for each in item["findings"] + item["notes"]:
            found[each["path"].removeprefix("data.") or item["name"]] = each["type"]
    return found


def service(name):
    metadata = {"name": name, "namespace": "a", "ownerReferences": OWNER}
    return {"apiVersion": "v1", "kind": "Service", "metadata": metadata}


def test_each_known_release_is_in_sync():
    assert outcome() == {}
    for version in ["2.0", "v2.0.7", "1.99.1"]:
        assert outcome(live={"version": version, "recent": None}) == {}


@pytest.mark.parametrize(
    ("asks", "live", "expected"),
    [
        ({"title": "Ours"}, {}, {"title": "changed"}),
        ({"headless": True}, {}, {"viewer": "extra"}),
        ({}, {"viewer": None}, {"viewer": "missing"}),
        ({"tls": True}, {}, {"scheme": "changed"}),
        ({}, {"image": "other"}, {"image": "changed"}),
        ({"exposed": True}, {}, {"exposed": "missing"}),
        ({"run": True}, {}, {"pods": "missing"}),
    ],
)
def test_what_is_asked_for_counts_on_any_release(asks, live, expected):
    assert outcome(asks, live) == expected
    assert outcome(asks, live | UNKNOWN) == expected | {"release": "unverified"}


def test_an_object_that_is_switched_off_counts_on_any_release():
    found = outcome({"exposed": False}, UNKNOWN, more=[service("exposed")])
    assert found == {"exposed": "extra", "release": "unverified"}


@pytest.mark.parametrize(
    ("change", "place", "finding"),
    [
        ({"live": {"title": "Old"}}, "title", "changed"),
        ({"live": {"constant": None}}, "constant", "missing"),
        ({"asks": {"meshed": True}}, "mesh", "missing"),
        ({"more": [service("stray")]}, "stray", "extra"),
    ],
)
def test_the_rest_counts_only_on_a_verified_release(change, place, finding):
    assert outcome(**change) == {place: finding}
    unverified = {place: "unchecked", "release": "unverified"}
    live = change.get("live", {})
    assert outcome(**change | {"live": live | UNKNOWN}) == unverified
    assert outcome(**change | {"live": live | {"named": "new"}}) == unverified | {
        "named": "trusted"
    }


def test_a_constant_that_the_operator_wrote_is_never_drift():
    assert outcome(live={"constant": "new"}) == {"constant": "trusted", "release": "unverified"}
    assert outcome(live={"constant": "new"}, flags=["--strict"])["constant"] == "trusted"
    assert outcome(live={"version": "2.0"}) == {"recent": "trusted", "release": "unverified"}


def test_without_managed_fields_a_constant_is_unchecked_unless_strict():
    assert outcome(live={"constant": "new"}, managed=False)["constant"] == "unchecked"
    found = outcome(live={"constant": "new"}, managed=False, flags=["--strict"])
    assert found["constant"] == "changed"


def test_a_hand_edit_is_drift_on_any_release_but_has_a_patch_only_on_a_verified_one():
    edit = {"by_hand": {"constant": "mine"}, "flags": ["-o", "json"]}
    assert [entry["action"] for entry in audit(**edit).amiss] == ["patch"]
    (entry,) = audit(live=UNKNOWN, **edit).amiss
    assert entry["action"] == "manual" and "is not known" in entry["findings"][0]["message"]


def test_with_no_version_only_what_the_resource_asks_for_counts():
    live = {"version": None, "recent": None, "title": "Old"}
    unverified = {"release": "unverified", "recent": "unchecked"}
    assert outcome(live=live) == unverified | {"title": "unchecked"}
    assert outcome({"title": "New"}, live) == unverified | {"title": "changed"}


@pytest.mark.parametrize(
    ("version", "result"),
    [("2.1", "changed"), ("10.0", "changed"), ("1.5", "unchecked"), ("next", "unchecked")],
)
def test_a_field_that_only_newer_releases_follow_counts_only_on_those(version, result):
    spec = SPEC.replace("$then: r}", '$then: "${spec.recent}"}')
    assert outcome({"recent": "asked"}, {"version": version}, spec=spec)["recent"] == result


@pytest.mark.parametrize(
    ("extra", "result"),
    [("--new-flag", "trusted"), ("--log=new", "trusted"), ("--key=/old", "changed")],
)
def test_an_extra_argument_is_drift_only_if_the_resource_turned_it_off(extra, result):
    args = '["--port=${spec.port}", {$if: spec.key != null, $then: "--key=${spec.key}"}]'
    pod = "apiVersion: v1, kind: Pod, metadata: {name: p}"
    spec = SPEC + f"  - {{{pod}, spec: {{containers: [{{name: c, args: {args}}}]}}}}\n"
    owned = {"f:spec": {"f:containers": {'k:{"name":"c"}': {"f:args": {}}}}}
    live = {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": "p", "managedFields": [{"manager": "operator", "fieldsV1": owned}]},
        "spec": {"containers": [{"name": "c", "args": ["--port=80", extra]}]},
    }
    for version in [{}, UNKNOWN]:
        found = outcome({"port": 80}, version, spec=spec, more=[live])
        assert found["spec.containers[c].args"] == result


def test_a_spec_gets_the_rule_without_asking_for_it():
    spec = SPEC.replace("trustOperator: true", "")
    assert outcome(live={"constant": "new"}, spec=spec)["constant"] == "trusted"


def test_every_difference_counts_for_a_spec_that_turns_the_rule_off():
    spec = SPEC.replace("trustOperator: true", "trustOperator: false")
    found = outcome(live={"constant": "new", "title": "Old"} | UNKNOWN, spec=spec)
    assert found == {"constant": "changed", "title": "changed"}


def test_a_stored_spec_may_have_its_own_since():
    spec = SPEC.replace("trustOperator: true", "trustOperator: false\nlet: {since(name): 'false'}")
    assert outcome(spec=spec)["recent"] == "extra"


def test_a_hand_edit_where_an_ignored_field_was_meant_is_kept():
    assert outcome({"limit": "big"}, by_hand={"limit": "big"}) == {"limit": "foreign"}
    assert outcome(by_hand={"limit": "big"}) == {"limit": "changed"}


def test_an_unknown_release_may_accept_what_others_refuse():
    assert audit({"broken": True}).out.startswith("blocked")
    assert audit({"broken": True}, UNKNOWN).out.startswith("unchecked")


def test_one_line_says_that_the_release_is_not_verified():
    result = audit(live=UNKNOWN)
    [line] = [line for line in result.out.splitlines() if "not verified" in line]
    assert result.status == 0 and "shelf" in line and "2.10.0" in line


def test_specs_lists_the_releases_with_their_evidence():
    listing = run("specs", "--spec", write("spec.yaml", SPEC)).out
    assert "releases  2.1 (run)\n  releases  2.0 (only read in the source)\n" in listing


@pytest.mark.parametrize("key", ["path", "manager", "name", "namespace", "resource"])
@pytest.mark.parametrize("blank", ["", "''"])
def test_a_blank_key_does_not_widen_a_waiver(key, blank):
    waiver = f"specdrift: 1\nwaivers:\n  - kind: ConfigMap\n    {key}: {blank}\n    reason: r\n"
    result = audit({"title": "Ours"}, flags=["--ignore", write("rules.yaml", waiver)])
    assert result.status == 2 and "rules.yaml:4:" in result.err


def test_an_operator_under_another_program_name_is_known_by_its_owner_reference():
    def found(owner_writer):
        live = shelves.written_by("renamed", "OLD", shelves.deployment(OLD="1"))
        owners = {"f:metadata": {"f:ownerReferences": {".": {}}}}
        entry = {"manager": owner_writer, "operation": "Update", "fieldsV1": owners}
        live["metadata"]["managedFields"].append(entry)
        return shelves.audit([shelves.shelf(), live], "-o", "json").findings

    assert found("renamed") == [("extra", f"{shelves.ENV}[OLD]")]
    assert found("shelf-operator") == []
