"""What `doctor` predicts of a status write is what a real API server does."""

import copy
import json
import os
import random
import re
import subprocess

import pytest
from control_plane import ROOT, ApiError, wait_until

SEED = int(os.environ.get("SPECDRIFT_TEST_SEED", "1"))
PRESERVE = "x-kubernetes-preserve-unknown-fields"
DEFINITIONS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
FIELD_NAMES = ["phase", "count", "nodes", "detail", "kind", "a.b/c"]
STRAYS = [None, True, 0, 65, 2.5, "", "text", [], [1, {"a": 1}], {}, {"a": {"b": None}}]


def typed(kind, **keywords):
    return {"type": kind, **keywords}


def record(**properties):
    return typed("object", properties=properties)


def formatted(name, *values):
    return typed("string", format=name), list(values)


STRING, INTEGER = typed("string"), typed("integer")
AS_SET = {"x-kubernetes-list-type": "set"}
AS_MAP = {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["a"]}
ATOMIC = {"x-kubernetes-map-type": "atomic"}
PAIR = record(a=INTEGER, b=INTEGER)
UUID = "123e4567-e89b-42d3-a456-426614174000"

# Schemas, each with a value that it accepts and then others near its edges.
LEAVES = [
    (STRING, ["ok"]),
    (typed("boolean"), [False]),
    (typed("integer", format="int32"), [1, 2**31 - 1, 2**31]),
    (typed("integer", format="int64", minimum=0), [1, -1, 2**62]),
    (typed("integer", minimum=1, maximum=3, exclusiveMaximum=True), [1, 2, 3]),
    (typed("number", minimum=0.5, exclusiveMinimum=True, maximum=9), [1.5, 0.5, 1, 9, 9.5]),
    (typed("integer", multipleOf=5), [10, -15, 7]),
    (typed("number", multipleOf=0.25), [0.75, 0.3, 2]),
    (typed("string", enum=["Up", "A"]), ["Up", "up"]),
    (typed("number", enum=[2, 3.5]), [3.5, 2, 3]),
    ({"x-kubernetes-int-or-string": True, "pattern": r"^\d+%$"}, ["5%", "5"]),
    ({PRESERVE: True}, [{"any": [{"thing": None}]}]),
    (typed("string", minLength=2, maxLength=3), ["ééé", "é", "abcd"]),
    (typed("string", pattern=r"^[A-Z]([\w,:]*\w)?$"), ["Ready", "Not ready", "A:", "A\n"]),
    (typed("string", pattern=r"\b(ab|c{2,3})+[^[:digit:]]$"), ["x abccé", "xab!", "cc1"]),
    (typed("string", pattern=r"(?i)^ok$"), ["OK", "no"]),
    formatted("date-time", "2024-02-29T10:00:00Z", "2023-02-29T10:00:00Z", "2024-03-01"),
    formatted("date-time", "2024-03-01t10:00:00.5+01:00", "2024-03-01T24:00:00Z"),
    formatted("date", "2000-02-29", "1900-02-29", "2024-04-31"),
    formatted("duration", "1h30m", "3 days", "soon"),
    formatted("byte", "aGk=", "aGk", "a b"),
    formatted("uuid", UUID, UUID.replace("-", "").upper(), UUID[1:]),
    formatted("uuid4", UUID, UUID.replace("-4", "-1")),
    formatted("ipv4", "10.0.0.1", "10.0.0.256", "::ffff:1.2.3.4", "::1"),
    formatted("ipv6", "fe80::1", "::", "1:2:3:4:5:6:7:8", "10.0.0.1"),
    formatted("cidr", "10.0.0.0/8", "fd00::/8", "10.0.0.0"),
    formatted("mac", "00:1a:2b:3c:4d:5e", "001a.2b3c.4d5e", "00:1a"),
    formatted("uri", "https://example.com:8443/a", "/a", "example.com"),
    formatted("email", "a.b@example.com", "a.b"),
    formatted("hostname", "a1.example.com", "localhost", "a b"),
    formatted("hexcolor", "#fa0", "ffaa00", "#ffaa"),
    formatted("bsonobjectid", "507f1f77bcf86cd799439011", "507f"),
    formatted("k8s-short-name", "web-1", "Web"),
    formatted("isbn", "0321751043", "0321751044"),
    formatted("password", "anything"),
    formatted("unheard-of", "anything"),
    (typed("array", items=INTEGER, minItems=1, maxItems=2), [[1], [1, 2, 3], [None]]),
    (typed("array", items=STRING, **AS_SET), [["a", "b"], ["a", "b", "a"]]),
    (typed("array", items=PAIR | ATOMIC, **AS_SET), [[{}], [{"a": 1, "b": 2}, {"b": 2, "a": 1}]]),
    (
        typed("array", items=record(a=INTEGER | {"default": 1}, b=INTEGER), **AS_MAP),
        [[{"a": 1}, {"a": 2}], [{"a": 1}, {"b": 2}]],
    ),
    (PAIR | {"minProperties": 1, "maxProperties": 1}, [{"a": 1}, {"a": 1, "b": 2}]),
    (PAIR | {"oneOf": [{"required": ["a"]}, {"required": ["b"]}]}, [{"a": 1}, {"a": 1, "b": 2}]),
    (typed("integer", anyOf=[{"maximum": 1}, {"minimum": 9}]), [1, 5]),
    (typed("string", allOf=[{"minLength": 1}, {"pattern": "^a"}]), ["ab", "b"]),
    (STRING | {"not": {"enum": ["no"]}}, ["yes", "no"]),
    (typed("object", additionalProperties=True), [{"a": 1}, {"a": [{"b": 1}]}]),
    (typed("object", additionalProperties=False), [{}, {"a": 1}]),
    (INTEGER | {"x-kubernetes-validations": [{"rule": "self < 5"}]}, [1, 7]),
]


def make_schema(rng, depth):
    if depth == 0 or rng.random() < 0.3:
        schema, values = copy.deepcopy(rng.choice(LEAVES))
        if rng.random() < 0.2:
            schema["default"] = values[0]
    elif rng.random() < 0.25:
        schema = typed("array", items=make_schema(rng, depth - 1))
    elif rng.random() < 0.2:
        schema = typed("object", additionalProperties=make_schema(rng, depth - 1))
    else:
        schema = make_record(rng, depth)
    if rng.random() < 0.15:
        schema["nullable"] = True
    if schema.get("type") in ("object", "array") and rng.random() < 0.15:
        schema[PRESERVE] = True
    return schema


def make_record(rng, depth):
    names = rng.sample(FIELD_NAMES, rng.randint(0, 4))
    schema = record(**{name: make_schema(rng, depth - 1) for name in names})
    if rng.random() < 0.2:
        schema["required"] = [rng.choice(names or FIELD_NAMES)]
    elif rng.random() < 0.15:
        schema["default"] = {}
    return schema


def make_value(rng, schema):
    """Mostly one that the schema accepts."""
    if rng.random() < 0.06:
        return rng.choice([None, rng.choice(STRAYS)])
    for leaf, values in LEAVES:
        if leaf == {key: schema[key] for key in schema.keys() - {"default", "nullable"}}:
            return values[0] if rng.random() < 0.85 else rng.choice(values)
    if "items" in schema:
        return [make_value(rng, schema["items"]) for _ in range(rng.randint(0, 2))]
    if isinstance(entries := schema.get("additionalProperties"), dict):
        return {name: make_value(rng, entries) for name in rng.sample(FIELD_NAMES, 2)}
    fields = schema.get("properties", {}).items()
    value = {name: make_value(rng, field) for name, field in fields if rng.random() < 0.8}
    return value | ({"stray": rng.choice(STRAYS)} if rng.random() < 0.4 else {})


def forget_some(rng, schema):
    """The schema as an older version might have had it."""
    older = copy.deepcopy(schema)
    if "properties" in schema and schema.keys() <= {"type", "properties", PRESERVE}:
        fields = schema["properties"].items()
        kept = {name: forget_some(rng, field) for name, field in fields if rng.random() < 0.75}
        older["properties"] = kept
    return older


def version(name, schema, subresource=True, storage=True):
    entry = {"name": name, "served": True, "storage": storage}
    entry["schema"] = {"openAPIV3Schema": schema}
    return entry | ({"subresources": {"status": {}}} if subresource else {})


def definition(name, *versions):
    group = f"{name}.predictions.test"
    names = {"kind": name.capitalize(), "plural": "things"}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"things.{group}"},
        "spec": {"group": group, "scope": "Cluster", "names": names, "versions": list(versions)},
    }


def resource(crd, name, **fields):
    """One at the CRD's first version."""
    api_version = f"{crd['spec']['group']}/{crd['spec']['versions'][0]['name']}"
    kind = crd["spec"]["names"]["kind"]
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields}


def make_case(rng, name):
    """A CRD and some resources of it."""
    status = make_record(rng, 3)
    root = record(spec=record(size=INTEGER, mode=STRING | {"default": "on"}), status=status)
    if rng.random() < 0.1:
        del root["properties"]["status"]
    if rng.random() < 0.15:
        root[PRESERVE] = True
    stored = rng.random() < 0.6
    versions = [version("v2", root, rng.random() < 0.6, stored)]
    if not stored:
        versions.append(version("v1", forget_some(rng, root), rng.random() < 0.5))
    crd = definition(name, *versions)
    spec = {"size": 1, "unheard": True}
    statuses = [make_value(rng, status) for _ in range(8)]
    return crd, [resource(crd, f"{name}-{i}", spec=spec, status=s) for i, s in enumerate(statuses)]


@pytest.fixture
def doctor(tmp_path):
    def run(*objects):
        program = ROOT / os.environ.get("SPECDRIFT_BUILD", "build/sanitized") / "specdrift"
        file = tmp_path / "input.json"
        file.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))
        command = [program, "doctor", "-f", file, "-o", "json"]
        result = subprocess.run(command, capture_output=True, text=True)
        assert result.returncode in (0, 1) and result.stdout, result.stderr
        return json.loads(result.stdout)

    return run


@pytest.fixture
def install(cluster):
    """Installs CRDs for one test, since other tests look at all that the cluster has."""
    installed = []

    def run(*crds):
        for crd in crds:
            installed.append(cluster.request("POST", DEFINITIONS, crd)["metadata"]["name"])
        for crd in crds:
            url = collection(resource(crd, "any"))
            wait_until(lambda url=url: answer(cluster, "GET", url)[0] == 200)

    yield run
    for name in installed:
        cluster.request("DELETE", f"{DEFINITIONS}/{name}")
    for name in installed:
        wait_until(lambda name=name: answer(cluster, "GET", f"{DEFINITIONS}/{name}")[0] == 404)


def collection(obj):
    return f"/apis/{obj['apiVersion']}/things"


def answer(cluster, method, url, body=None):
    try:
        return 200, cluster.request(method, url, body)
    except ApiError as error:
        return error.status, error.body


def write(cluster, obj, call):
    """Create the object without its status, then send all of it. Gives what came of that."""
    url = f"{collection(obj)}/{obj['metadata']['name']}"
    bare = {key: value for key, value in obj.items() if key != "status"}
    before = cluster.request("POST", collection(obj), bare)["metadata"]
    route = url + ("/status" if call == "updateStatus" else "")
    code, _ = answer(cluster, "PUT", route, obj | {"metadata": before})
    after = cluster.request("GET", url)
    cluster.request("DELETE", url)
    bumped = after["metadata"]["generation"] > before["generation"]
    return {"code": code, "storedStatus": after.get("status"), "generationBumped": bumped}


def missing_paths(sent, stored, path):
    """The places where something other than null was sent and nothing was stored."""
    if isinstance(sent, list) and isinstance(stored, list):
        for index, (item, kept) in enumerate(zip(sent, stored, strict=True)):
            yield from missing_paths(item, kept, f"{path}[{index}]")
    elif isinstance(sent, dict) and isinstance(stored, dict):
        for key, value in sent.items():
            place = f"{path}.{key}" if re.fullmatch(r"\w+", key) else f'{path}["{key}"]'
            if key in stored:
                yield from missing_paths(value, stored[key], place)
            elif value is not None:
                yield place


def assert_agrees(predicted, actual, obj):
    assert {key: predicted[key] for key in actual} == actual, (obj, predicted["message"])


def test_no_prediction_is_wrong_for_generated_crds(cluster, doctor, install):
    rng = random.Random(SEED)
    cases = [make_case(rng, f"generated{index}") for index in range(30)]
    crds = [crd for crd, _ in cases]
    objects = [obj for _, resources in cases for obj in resources]
    install(*crds)
    predictions = {entry["name"]: entry for entry in doctor(*crds, *objects)["resources"]}
    codes = []
    for obj in objects:
        prediction = predictions[obj["metadata"]["name"]]
        for call in ("update", "updateStatus"):
            codes.append(prediction[call]["code"])
            if codes[-1] is None:
                continue
            actual = write(cluster, obj, call)
            assert_agrees(prediction[call], actual, obj)
            if actual["code"] == 200 and "ignored" not in prediction[call]["message"]:
                for path in missing_paths(obj["status"], actual["storedStatus"], "status"):
                    assert any(map(path.startswith, prediction[call]["pruned"])), (obj, path)
    print(f"{len(codes) - codes.count(None)} of {len(codes)} predictions are definite")
    assert {200, 404, 422} <= set(codes)
    assert codes.count(None) < len(codes) * 0.15


def test_no_prediction_is_wrong_for_any_keyword(cluster, doctor, install):
    fields = {f"field{index}": schema for index, (schema, _) in enumerate(LEAVES)}
    crd = definition("keywords", version("v1", record(status=record(**fields))))
    statuses = [
        {field: value}
        for field, (_, values) in zip(fields, LEAVES, strict=True)
        for value in values + STRAYS
    ]
    objects = [resource(crd, f"case-{i}", status=status) for i, status in enumerate(statuses)]
    install(crd)
    predictions = {entry["name"]: entry for entry in doctor(crd, *objects)["resources"]}
    live = cluster.request("POST", collection(objects[0]), resource(crd, "live"))
    url = f"{collection(live)}/live/status?dryRun=All"
    wrong, definite = [], 0
    for obj in objects:
        predicted = predictions[obj["metadata"]["name"]]["updateStatus"]
        code, body = answer(cluster, "PUT", url, live | {"status": obj["status"]})
        actual = code, body["status"] if code == 200 else None
        definite += predicted["code"] is not None
        if predicted["code"] and (predicted["code"], predicted["storedStatus"]) != actual:
            wrong.append((obj["status"], predicted["message"], body.get("message")))
    print(f"{definite} of {len(objects)} predictions are definite")
    assert wrong == []
    assert definite > len(objects) * 0.85


def faulty_definitions():
    """Faulty CRDs, each keyed by the problem that it has."""
    sound = record(spec=PAIR, status=record(nodes=typed("object", additionalProperties=PAIR)))

    def changed(**fields):
        return record(**sound["properties"] | fields)

    def stored_as(schema):
        return [version("v2", sound, storage=False), version("v1", schema) | {"served": False}]

    loose = record(nodes=typed("object", additionalProperties=True))
    cases = [
        ("no-status-subresource", [version("v1", sound, subresource=False)]),
        ("status-pruned", [version("v1", record(spec=PAIR))]),
        ("status-emptied", [version("v1", changed(status=typed("object")))]),
        ("status-emptied", [version("v1", changed(status=loose))]),
        ("storage-prunes-status", stored_as(record(spec=PAIR))),
        ("storage-prunes-status", stored_as(changed(status=typed("object")))),
        ("storage-prunes-status", stored_as(changed(status=PAIR))),
        ("storage-prunes-status", stored_as(changed(status=record(nodes=record())))),
        ("storage-prunes-spec", stored_as(changed(spec=record(b=INTEGER)))),
    ]
    return [(code, definition(f"faulty{i}", *versions)) for i, (code, versions) in enumerate(cases)]


def test_each_patch_mends_its_fault(cluster, doctor, install):
    fields = {"spec": {"a": 1}, "status": {"nodes": {"first": {"a": 1}}}}
    cases = faulty_definitions()
    install(*(crd for _, crd in cases))

    def survives(crd):
        obj = resource(crd, "probe", **fields)
        url = f"{collection(obj)}/probe"
        created = cluster.request("POST", collection(obj), obj)
        answer(cluster, "PUT", f"{url}/status", obj | {"metadata": created["metadata"]})
        code, stored = answer(cluster, "GET", f"{url}/status")
        cluster.request("DELETE", url)
        return code == 200 and all(stored.get(key) == value for key, value in fields.items())

    for code, crd in cases:
        [problem] = doctor(crd)["crds"][0]["versions"][0]["problems"]
        assert problem["code"] == code
        assert not survives(crd)
        url = f"{DEFINITIONS}/{crd['metadata']['name']}"
        mended = cluster.request("PATCH", url, problem["patch"], "application/json-patch+json")
        diagnosis = doctor(mended)["crds"][0]["versions"][0]
        assert (diagnosis["statusWrite"], diagnosis["problems"]) == ("updateStatus", [])
        assert wait_until(lambda crd=crd: survives(crd), 10)
