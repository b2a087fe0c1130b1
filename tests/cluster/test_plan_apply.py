"""`plan` applies an edit as the real server does, whoever has written to the resource before."""

import json
import random
import re

import pytest
import yaml
from control_plane import ApiError
from program import run

CLIENT_SIDE = "kubectl-client-side-apply"
TEXT = {"type": "string"}
PAIR = {"type": "object", "properties": {"a": TEXT, "b": TEXT}}
ITEM = {"type": "object", "required": ["name"], "properties": {"name": TEXT, "a": TEXT, "b": TEXT}}
KEYED = {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]}
FIELDS = {
    "title": TEXT,
    "colour": TEXT | {"default": "oak"},
    "size": PAIR,
    "whole": PAIR | {"x-kubernetes-map-type": "atomic"},
    "labels": {"type": "object", "additionalProperties": TEXT},
    "rooms": {"type": "object", "additionalProperties": PAIR},
    "boards": {"type": "array", "items": ITEM} | KEYED,
    "tags": {"type": "array", "items": TEXT, "x-kubernetes-list-type": "set"},
    "steps": {"type": "array", "items": TEXT},
}
SCHEMA = {"type": "object", "properties": {"spec": {"type": "object", "properties": FIELDS}}}
VERSION = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": SCHEMA}}
CRD = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "racks.plan.example.com"},
    "spec": {
        "group": "plan.example.com",
        "scope": "Namespaced",
        "names": {"kind": "Rack", "plural": "racks"},
        "versions": [VERSION],
    },
}
# The copy is never there, so the plan shows it, with the spec that would be stored.
SPEC = """
specdrift: 1
name: rack
resource: {group: plan.example.com, versions: [v1], kind: Rack, plural: racks}
objects:
  - apiVersion: other.example.com/v1
    kind: Copy
    metadata: {name: "${metadata.name}"}
    spec: ${spec}
"""


def random_value(rng, schema):
    if "properties" in schema:
        fields = schema["properties"]
        names = rng.sample(sorted(fields), rng.randint(1, len(fields)))
        return {name: random_value(rng, fields[name]) for name in names}
    keys = rng.sample("pqrst", rng.randint(1, 4))
    if "additionalProperties" in schema:
        return {key: random_value(rng, schema["additionalProperties"]) for key in keys}
    if schema.get("items") == ITEM:
        return [random_value(rng, PAIR) | {"name": key} for key in keys]
    return keys if "items" in schema else keys[0]


def without_items(path):
    """The server names a list's item by its keys, and the plan by its index."""
    return re.sub(r"\[.*?\]", "[]", path)


class Racks:
    def __init__(self, cluster, namespace, folder):
        self.cluster, self.namespace, self.folder = cluster, namespace, folder
        (folder / "spec.yaml").write_text(SPEC)

    def rack(self, name, spec):
        metadata = {"name": name, "namespace": self.namespace}
        resource = {"apiVersion": "plan.example.com/v1", "kind": "Rack", "metadata": metadata}
        return resource | {"spec": spec}

    def file(self, specs):
        path = self.folder / "racks.yaml"
        path.write_text(yaml.dump_all(self.rack(*each) for each in specs.items()))
        return path

    def write(self, manager, specs, dry_run=False):
        """Give the specs that the server stores. The manager "editor" sends merge patches."""
        if manager == CLIENT_SIDE:
            flags = ["--dry-run=server" if dry_run else "--dry-run=none", "--validate=false"]
            done = self.cluster.kubectl("apply", "-f", self.file(specs), "-o", "json", *flags)
            answer = json.loads(done.stdout)
            return {
                each["metadata"]["name"]: each["spec"] for each in answer.get("items", [answer])
            }
        form = "merge-patch+json" if manager == "editor" else "apply-patch+yaml"
        query = "?" if manager == "editor" else "?force=true" + "&dryRun=All" * dry_run
        stored = {}
        for name, spec in specs.items():
            path = self.cluster.path("plan.example.com/v1", "Rack", name, self.namespace) + query
            body = self.rack(name, spec)
            try:
                answer = self.cluster.request("PATCH", path, body, f"application/{form}", manager)
                stored[name] = answer["spec"]
            except ApiError as error:
                # The server refuses an apply that leaves a map empty which someone else has.
                assert error.status == 422
        return stored

    def refusal(self, manager, body):
        """What the server has against an apply that is not forced, or None."""
        path = self.cluster.path("plan.example.com/v1", "Rack", None, self.namespace)
        path += f"/{body['metadata']['name']}?dryRun=All"
        try:
            self.cluster.request("PATCH", path, body, "application/apply-patch+yaml", manager)
        except ApiError as error:
            return error
        return None

    def run_plan(self, file, *flags):
        return run("plan", "-f", file, "--spec", self.folder / "spec.yaml", "-o", "json", *flags)

    def plan(self, specs, *flags):
        result = self.run_plan(self.file(specs), *flags)
        assert result.status != 2, result.err
        return {each["name"]: each["desired"]["spec"] for each in result.objects}


@pytest.fixture
def racks(cluster, namespace, admin, tmp_path):
    cluster.install_crd(CRD)
    return Racks(cluster, namespace, tmp_path)


def test_the_plan_agrees_with_the_dry_run_after_any_history(racks):
    rng = random.Random(1)
    names = [f"rack-{n}" for n in range(60)]

    def specs_for(chosen):
        return {name: random_value(rng, SCHEMA["properties"]["spec"]) for name in chosen}

    racks.write(CLIENT_SIDE, specs_for(names[:30]))
    racks.write("gitops", specs_for(names[30:]))
    for manager in rng.sample([CLIENT_SIDE, "gitops", "tuner", "editor"] * 2, 8):
        racks.write(manager, specs_for(rng.sample(names, 20)))
    for manager in [CLIENT_SIDE, "gitops", "tuner"]:
        edits = specs_for(names)
        stored = racks.write(manager, edits, dry_run=True)
        assert len(stored) > 45
        assert (
            racks.plan({name: edits[name] for name in stored}, "--field-manager", manager) == stored
        )

    edits = {name: edits[name] for name in stored}
    refusals = {name: racks.refusal("tuner", racks.rack(name, edits[name])) for name in edits}
    conflicts = {
        name: sorted(without_items(each["field"][1:]) for each in error.body["details"]["causes"])
        for name, error in refusals.items()
        if error
    }
    entries = racks.run_plan(racks.file(edits), "--field-manager", "tuner").json["resources"]
    assert 10 < len(conflicts) < len(edits)
    assert conflicts == {
        entry["name"]: sorted(without_items(each["path"]) for each in entry["effects"])
        for entry in entries
        if "effects" in entry
    }


def test_the_plan_refuses_the_metadata_that_the_server_refuses(racks):
    texts = ["", "a", "A_b.c-9", "a b", "-a", "a.", "é", "a\n", "a" * 63, "a" * 64, "a/b", "/b"]
    texts += ["a/", "a/b/c", "A.example/b", "a_b/c", "a..b/c", "a" * 253 + "/b", "a" * 254 + "/b"]
    cases = [{part: {text: "a"}} for part in ["labels", "annotations"] for text in texts]
    cases += [{"labels": {"a": text}} for text in [*texts, 1, True]]
    cases += [{"annotations": {"a": text}} for text in ["a b", 1, "a" * 262143, "a" * 262144]]
    cases += [{"name": name} for name in ["Rack", "a_b", "a.b", "a" * 253, "a" * 254]]
    for metadata in cases:
        body = racks.rack("rack", {"title": "a"})
        body["metadata"] |= metadata
        (file := racks.folder / "rack.json").write_text(json.dumps(body))
        is_refused = racks.refusal("gitops", body) is not None
        assert (racks.run_plan(file).status == 2) == is_refused, str(metadata)[:300]


@pytest.mark.parametrize("manager", [CLIENT_SIDE, "gitops"])
def test_the_way_of_applying_is_found_beside_a_second_writer(racks, manager):
    first = {"title": "a", "size": {"a": "1"}, "boards": [{"name": "p"}], "steps": ["x"]}
    racks.write(manager, {"rack": first})
    racks.write("tuner", {"rack": {"size": {"b": "2"}, "boards": [{"name": "q"}]}})
    edit = {"rack": {"title": "b", "boards": [{"name": "p", "a": "1"}], "steps": ["z"]}}
    other = "gitops" if manager == CLIENT_SIDE else CLIENT_SIDE
    assert racks.plan(edit) == racks.write(manager, edit, dry_run=True)
    assert racks.plan(edit) != racks.write(other, edit, dry_run=True)
