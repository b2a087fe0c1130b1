"""A patch carries out all that a field decides in an object, or nothing of it."""

import itertools
import json

import jsonpatch
import pytest
from program import run
from shelves import save, write

SPEC = """\
specdrift: 1
name: shelf
resource: {group: example.com, kind: Shelf, plural: shelves, versions: [v1]}
managers: [operator]
version: status.version
releases: [{name: "2"}, {name: "1"}]
params: {endpoint: The store of this installation}
unchecked: [spec.plugin]
objects:
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      selector: {matchLabels: {app: "${first(spec.app, 'web')}"}}
      template:
        spec:
          nodeSelector: {os: linux, $overlay: "${spec.nodes}"}
          containers:
            - name: server
              env:
                - {name: APP, value: "${first(spec.app, 'web')}"}
                - {name: TITLE, value: "${first(spec.title, 'Books')}"}
                - {name: PLUGIN, value: "${first(spec.plugin.name, 'none')}"}
                - {name: KIND, value: files}
                - $if: spec.store == 'sql'
                  $then: [{name: KIND, value: sql}, {name: SQL, value: "yes"}]
                - $if: spec.store == 'cloud'
                  $then:
                    - {name: KIND, value: cloud}
                    - {name: ENDPOINT, value: "${params.endpoint}"}
                - {$if: spec.tls, name: SCHEME, value: https}
                - {$if: "spec.tls && since('2')", name: TLS_PORT, value: "8443"}
"""
ENV = {"APP": "web", "TITLE": "Books", "PLUGIN": "none", "KIND": "files"}


def deployment(env, nodes=None):
    variables = [{"name": name, "value": value} for name, value in env.items()]
    pod = {"nodeSelector": nodes or {"os": "linux"}}
    pod["containers"] = [{"name": "server", "env": variables}]
    owned = {f'k:{{"name":"{name}"}}': {".": {}, "f:value": {}} for name in env}
    fields = {"f:containers": {'k:{"name":"server"}': {"f:env": owned}}, "f:nodeSelector": {}}
    written = {"manager": "operator", "fieldsV1": {"f:spec": {"f:template": {"f:spec": fields}}}}
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": "web", "namespace": "a", "managedFields": [written]},
        "spec": {"selector": {"matchLabels": {"app": "web"}}, "template": {"spec": pod}},
    }


def audit(spec, live, *flags, version="2.0", text=SPEC):
    metadata = {"name": "books", "namespace": "a"}
    shelf = {"apiVersion": "example.com/v1", "kind": "Shelf", "metadata": metadata, "spec": spec}
    files = save("all.yaml", shelf | {"status": {"version": version}}, live)
    result = run("audit", "--spec", write("spec.yaml", text), "-f", files, "-o", "json", *flags)
    return json.loads(result.out)["resources"][0]["objects"][0]


def env_of(workload):
    variables = workload["spec"]["template"]["spec"]["containers"][0]["env"]
    return {variable["name"]: variable["value"] for variable in variables}


def patched_env(entry, live):
    return env_of(jsonpatch.apply_patch(live, entry.get("patch", [])))


def messages(entry):
    return " ".join(finding.get("message", "") for finding in entry["findings"])


@pytest.mark.parametrize("version", ["2.0", "9.9", "0.1"])
def test_a_value_that_a_set_field_selects_is_asked_for_on_any_release(version):
    live = deployment(ENV)
    entry = audit({"store": "sql"}, live, version=version)
    assert patched_env(entry, live) == ENV | {"KIND": "sql", "SQL": "yes"}


@pytest.mark.parametrize("value", ["", "fast"])
def test_a_key_that_a_set_field_adds_is_asked_for_on_any_release(value):
    entry = audit({"nodes": {"infra": value}}, deployment(ENV), version="0.1")
    assert [each["value"] for each in entry["patch"] if each["op"] != "test"] == [
        {"os": "linux", "infra": value}
    ]


def test_the_known_part_of_a_change_waits_for_the_unknown_one():
    live = deployment(ENV)
    entry = audit({"store": "cloud", "title": "New"}, live)
    assert patched_env(entry, live) == ENV | {"TITLE": "New"}
    assert "spec.store also decides" in messages(entry) and "--set shelf.endpoint" in messages(
        entry
    )
    whole = audit({"store": "cloud"}, live, "--set", "shelf.endpoint=e")
    assert patched_env(whole, live) == ENV | {"KIND": "cloud", "ENDPOINT": "e"}


@pytest.mark.parametrize("version", ["9.9", "0.1"])
def test_a_part_that_depends_on_an_unverified_release_holds_back_the_rest(version):
    entry = audit({"tls": True}, deployment(ENV), version=version)
    assert "patch" not in entry and "env[TLS_PORT], which is unchecked" in messages(entry)


def test_a_part_that_cannot_be_patched_holds_back_the_rest():
    entry = audit({"app": "shop"}, deployment(ENV))
    assert (entry["action"], "patch" in entry) == ("recreate", False)
    assert "spec.app also decides spec.selector, which has no patch" in messages(entry)


def test_a_field_that_the_spec_does_not_follow_in_full_gets_no_patch():
    entry = audit({"plugin": {"name": "search"}}, deployment(ENV))
    assert "patch" not in entry and "does not follow all that spec.plugin.name" in messages(entry)


STORES = {
    "files": {"KIND": "files"},
    "sql": {"KIND": "sql", "SQL": "yes"},
    "cloud": {"KIND": "cloud", "ENDPOINT": "e"},
}
SCHEMES = {False: {}, True: {"SCHEME": "https", "TLS_PORT": "8443"}}
STATES = list(itertools.product(STORES, SCHEMES))


@pytest.mark.parametrize("flags", [(), ("--set", "shelf.endpoint=e")])
@pytest.mark.parametrize("version", ["2.0", "9.9", "0.1"])
def test_every_patch_leaves_each_field_wholly_old_or_wholly_new(version, flags):
    patches = 0
    for (store, tls), (new_store, new_tls) in itertools.permutations(STATES, 2):
        live = deployment(ENV | STORES[store] | SCHEMES[tls])
        entry = audit({"store": new_store, "tls": new_tls}, live, *flags, version=version)
        whole = itertools.product((store, new_store), (tls, new_tls))
        assert patched_env(entry, live) in [ENV | STORES[a] | SCHEMES[b] for a, b in whole]
        patches += "patch" in entry
    assert patches >= 16


FLAGS = SPEC.replace(
    "              env:",
    "              args: [serve, --port=80, {$if: spec.tls, $then: --tls}]\n              env:",
)


def audit_flags(spec, arguments, *flags, version="3.0"):
    live = deployment(ENV)
    live["spec"]["template"]["spec"]["containers"][0]["args"] = arguments
    fields = live["metadata"]["managedFields"][0]["fieldsV1"]["f:spec"]["f:template"]["f:spec"]
    fields["f:containers"]['k:{"name":"server"}']["f:args"] = {}
    return audit(spec, live, *flags, version=version, text=FLAGS)


@pytest.mark.parametrize("version", ["1.0", "3.0"])
@pytest.mark.parametrize("more", [["--new"], ["--new", "--newer=1"]])
def test_a_flag_that_is_asked_for_is_drift_but_no_patch_drops_an_unknown_one(more, version):
    entry = audit_flags({"tls": True}, ["serve", "--port=80", *more], version=version)
    (finding,) = [each for each in entry["findings"] if each["path"].endswith(".args")]
    assert "the spec does not know" in finding["message"]
    assert "patch" not in entry, "the variables of spec.tls must wait for its flag"


@pytest.mark.parametrize(
    ("spec", "arguments"),
    [({"tls": True}, ["serve", "--port=80"]), ({}, ["serve", "--port=80", "--tls"])],
)
def test_flags_that_the_spec_knows_are_patched(spec, arguments):
    assert "patch" in audit_flags(spec, arguments, version="1.0")


def test_strict_replaces_unknown_flags():
    entry = audit_flags({"tls": True}, ["serve", "--port=80", "--new"], "--strict", version="1.0")
    assert "patch" in entry


def test_the_removal_of_a_field_that_the_spec_does_not_follow_gets_no_patch():
    entry = audit({}, deployment(ENV | {"PLUGIN": "search"}))
    assert "does not follow all that spec.plugin.name decides" in entry["findings"][0]["message"]
    assert "patch" not in entry


def test_the_field_that_chooses_a_list_counts_though_another_explains_the_finding():
    lists = """\
              command: "${spec.tls ? ['sh', '-c'] : ['sh']}"
              args: {$if: spec.tls, $then: [a], $else: ["${any()}${spec.title}"]}
              env:"""
    live = deployment(ENV)
    live["spec"]["template"]["spec"]["containers"][0] |= {"command": ["sh", "-c"], "args": ["a"]}
    entry = audit({"title": "Books"}, live, text=SPEC.replace("              env:", lists))
    assert len(entry["findings"]) == 2 and "patch" not in entry


def test_an_empty_dir_that_a_field_selects_is_asked_for():
    volumes = """\
          volumes:
            - {$if: spec.kept, name: data, persistentVolumeClaim: {claimName: books}}
            - {$if: "!spec.kept", name: data, emptyDir: {}}
          containers:"""
    live = deployment(ENV)
    claim = {"name": "data", "persistentVolumeClaim": {"claimName": "books"}}
    live["spec"]["template"]["spec"]["volumes"] = [claim]
    fields = live["metadata"]["managedFields"][0]["fieldsV1"]["f:spec"]["f:template"]["f:spec"]
    fields["f:volumes"] = {'k:{"name":"data"}': {".": {}, "f:persistentVolumeClaim": {}}}
    entry = audit({"kept": False}, live, text=SPEC.replace("          containers:", volumes))
    assert [finding["because"] for finding in entry["findings"]] == [["spec.kept"]]
