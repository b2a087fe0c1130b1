"""The detector's defaults and list keys, held against the server's.

A newer Kubernetes that fills in something new fails here.
"""

import itertools
import json

import pytest
from control_plane import ApiError
from program import run
from registries import as_list
from samples import SAMPLES, VOLUME_SOURCES

POD = "spec.template.spec"


@pytest.fixture
def diff(tmp_path):
    """Gives the findings of each desired object, by its name."""

    def compare(desired, live):
        (tmp_path / "desired.json").write_text(as_list(desired))
        command = ("diff", "--strict", "-o", "json", tmp_path / "desired.json", "-")
        result = run(*command, input=as_list(live))
        assert result.status in (0, 1), result.err
        return {entry["name"]: entry["findings"] for entry in result.objects}

    return compare


def make(kind, name, namespace, body):
    metadata = {"name": name.replace(" ", "-"), "namespace": namespace}
    return {"apiVersion": kind[0], "kind": kind[1], "metadata": metadata} | json.loads(
        json.dumps(body)
    )


def kind_name(kind):
    return kind[1]


# ---- Defaults ----


@pytest.mark.parametrize("kind", SAMPLES, ids=kind_name)
def test_what_the_server_fills_in_is_not_drift(cluster, namespace, diff, kind):
    sent = [make(kind, name, namespace, body) for name, body in SAMPLES[kind].items()]
    stored = [cluster.create(obj) for obj in sent]
    assert diff(sent, stored) == {obj["metadata"]["name"]: [] for obj in sent}


# ---- The server's schemas ----


class Schemas:
    def __init__(self, cluster, kind):
        group = "apis" if "/" in kind[0] else "api"
        self._all = cluster.request("GET", f"/openapi/v3/{group}/{kind[0]}")["components"][
            "schemas"
        ]
        suffix = f".{kind[0].split('/')[-1]}.{kind[1]}"
        (self.root,) = (schema for name, schema in self._all.items() if name.endswith(suffix))

    def resolve(self, schema):
        reference = schema.get("allOf", [schema])[0].get("$ref")
        return self._all[reference.rpartition("/")[2]] | schema if reference else schema

    def fields(self, schema):
        return {key: self.resolve(each) for key, each in schema.get("properties", {}).items()}

    def walk(self, value, schema, path=()):
        """Give (path, schema) for each field that could be set in a struct that `value` has."""
        if isinstance(value, list):
            for index, item in enumerate(value):
                yield from self.walk(item, self.resolve(schema["items"]), (*path, index))
        elif isinstance(value, dict):
            for key, field in self.fields(schema).items():
                if key not in ("metadata", "status"):
                    yield (*path, key), field
                    yield from self.walk(value.get(key), field, (*path, key))


def at(value, path):
    for step in path:
        value = value[step]
    return value


def dotted(path):
    return ".".join(step for step in path if isinstance(step, str))


def test_every_volume_source_has_a_sample(cluster):
    schemas = Schemas(cluster, ("apps/v1", "Deployment"))
    volume = schemas.resolve({"$ref": "io.k8s.api.core.v1.Volume"})
    assert set(volume["properties"]) - set(VOLUME_SOURCES) == {"name", "image"}  # Gated off.


# ---- Zero values ----

ZEROS = {"integer": 0, "boolean": False}
ASSIGNED = ("nodePort", "healthCheckNodePort")  # The server picks another each time.
# The server stores this false, unlike other readOnly fields, but it means the same as absent.
SAME_AS_ABSENT = "csi.readOnly"
# The server drops it whatever its value, and with the feature gate on it refuses a zero.
GATED_OFF = ("StatefulSet", "maxUnavailable")


def renamed(obj, name):
    return obj | {"metadata": obj["metadata"] | {"name": name}}


def try_create(cluster, obj):
    path = cluster.path(obj["apiVersion"], obj["kind"], None, obj["metadata"]["namespace"])
    try:
        return cluster.request("POST", f"{path}?dryRun=All", obj)
    except ApiError as error:
        assert error.status == 422, error
        return None


def zero_cases(cluster, namespace, kind):
    """Give (path, with a zero, without the field) for each number and boolean of the samples."""
    schemas = Schemas(cluster, kind)
    for name, body in SAMPLES[kind].items():
        for path, field in schemas.walk(body, schemas.root):
            zero = ZEROS.get(field.get("oneOf", [field])[0].get("type"))
            # One pod stands for those of all kinds.
            if zero is None or (POD in dotted(path) and (kind[1], name) != ("Deployment", "rich")):
                continue
            with_zero, without = (make(kind, name, namespace, body) for _ in range(2))
            at(with_zero, path[:-1])[path[-1]] = zero
            at(without, path[:-1]).pop(path[-1], None)
            yield path, with_zero, without


def test_a_zero_is_drift_where_the_server_keeps_it(cluster, namespace, diff):
    pairs, expected = [], {}
    for kind in SAMPLES:
        for path, *sent in zero_cases(cluster, namespace, kind):
            stored = [try_create(cluster, obj) for obj in sent]
            if not all(stored) or path[-1] in ASSIGNED or (kind[1], path[-1]) == GATED_OFF:
                continue
            values = [at(obj, path[:-1]).get(path[-1]) for obj in stored]
            is_kept = values[0] != values[1] and not dotted(path).endswith(SAME_AS_ABSENT)
            for i, j in itertools.product(range(2), repeat=2):
                name = f"{kind[1]}.{sent[i]['metadata']['name']}.{'.'.join(map(str, path))}.{i}{j}"
                pairs.append([renamed(obj, name) for obj in (sent[i], stored[j])])
                expected[name] = is_kept and i != j
    found = diff(*zip(*pairs, strict=True))
    misjudged = [name for name in expected if bool(found[name]) != expected[name]]
    assert not misjudged, "\n".join(f"{name}: {found[name]}" for name in misjudged)
    assert sum(expected.values()) > 50


# ---- List keys ----


def keyed_lists(schemas, schema, path=()):
    """Give (path, item, keys) for each list that the server pairs by key."""
    for name, field in schemas.fields(schema).items():
        if keys := field.get("x-kubernetes-list-map-keys"):
            item = schemas.resolve(field["items"])
            yield (*path, name), item, keys
            yield from keyed_lists(schemas, item, (*path, name, 0))
        elif name not in ("metadata", "status"):
            yield from keyed_lists(schemas, field, (*path, name))


def nest(path, entries):
    for step in reversed(path):
        entries = [{"name": "main"} | entries] if step == 0 else {step: entries}
    return entries


@pytest.mark.parametrize(
    "kind", [("apps/v1", "Deployment"), ("batch/v1", "CronJob"), ("v1", "Service")], ids=kind_name
)
def test_lists_pair_by_the_servers_keys(cluster, diff, kind):
    schemas = Schemas(cluster, kind)
    desired, live, expected = [], [], {}
    for path, item, keys in keyed_lists(schemas, schemas.root):
        if "ephemeralContainers" in path:  # A template cannot have any.
            continue
        is_number = {key: schemas.fields(item)[key]["type"] == "integer" for key in keys}
        first = {key: 1 if is_number[key] else "a" for key in keys}
        for key in keys:
            # The first entry stays and moves; the other differs from it in this key alone.
            other = first | {key: 2 if is_number[key] else "b"}
            name = f"{dotted(path)}.{key}".lower()
            desired.append(make(kind, name, "default", nest(path, [other, first])))
            live.append(make(kind, name, "default", nest(path, [first])))
            expected[name] = [("missing", f"{path[-1]}[{'/'.join(map(str, other.values()))}]")]
    found = {
        name: [(each["type"], each["path"].rpartition(".")[2]) for each in findings]
        for name, findings in diff(desired, live).items()
    }
    assert found == expected != {}
