"""Requests for specdrift_call(), each with the name of its built-in spec or with None."""

import copy
import json
import random
from pathlib import Path

import yaml

TOP = Path(__file__).parents[2]
SPECS = sorted(file.stem for file in TOP.glob("specs/*.yaml"))
NOW = 1_800_000_000


def read_yaml(file):
    """The objects in a file, with Lists opened and timestamps left as text."""
    documents = [each for each in yaml.safe_load_all(file.read_text()) if each]
    objects = [item for each in documents for item in each.get("items", [each])]
    return json.loads(json.dumps(objects, default=str))


def fixtures():
    for file in sorted(TOP.glob("tests/fixtures/*/*/expect.yaml")):
        if file.parts[-3] in SPECS:
            resource, *inputs = read_yaml(file.with_name("resource.yaml"))
            live = read_yaml(file.with_name("live.yaml"))
            yield file.parts[-3], resource, inputs + live, read_yaml(file)[0]


def on_resource(spec, resource, objects, params):
    given = {"resource": resource, "objects": objects}
    options = {"params": params}
    yield spec, {"call": "check", **given, "options": options}
    yield spec, {"call": "check", **given, "options": options | {"strict": True, "complete": True}}
    yield spec, {"call": "render", **given, "masked": True, "options": options}
    yield spec, {"call": "needs", "resource": resource, "options": options}
    yield None, {"call": "health", "object": objects, "now": NOW}


def compare(desired, live):
    return None, {"call": "compare", "desired": desired, "live": live}


def against_the_last_of_its_kind(objects, last):
    for live in objects:
        yield compare(last.get(live.get("kind"), live), live)
        last[live.get("kind")] = live


def on_fixtures():
    last = {}
    for spec, resource, objects, expectation in fixtures():
        given = {"resource": resource, "objects": objects, "expectation": expectation}
        yield spec, {"call": "fixtureRun", **given}
        yield from on_resource(spec, resource, objects, expectation.get("params"))
        yield from against_the_last_of_its_kind(objects, last)
    for manager in ["kubectl-edit", "manager"]:
        yield None, {"call": "isPersonsTool", "manager": manager}
    for file in sorted(TOP.glob("tests/fuzz/corpus/status/*.json")):
        first, *_, second = json.loads(file.read_text()) * 2
        yield None, {"call": "health", "object": first, "now": NOW}
        yield None, {"call": "crdDiagnose", "crd": first, "shipped": second}
        yield None, {"call": "statusPredict", "crd": first, "resource": second}


def read_lines(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


def on_recordings(data):
    last = {}
    for spec in SPECS:
        for file in sorted(data.glob(f"{spec}/**/*.json")):
            recording = json.loads(file.read_text())
            if "items" in recording:
                resource, *objects = recording["items"]
                yield from on_resource(spec, resource, objects, None)
                yield from against_the_last_of_its_kind(objects, last)
    for case in read_lines(data / "hard-cases/cases.jsonl"):
        yield compare(case["desired"], case["live"])
    for case in read_lines(data / "health/cases.jsonl"):
        yield None, {"call": "health", "object": case["object"], "now": NOW}
    for case in read_lines(data / "status-writes/cases.jsonl"):
        yield None, {"call": "crdDiagnose", "crd": case["crd"]}
        yield None, {"call": "statusPredict", "crd": case["crd"], "resource": case["resource"]}


def with_value(text):
    """A request whose answer repeats the JSON value that is spelled so."""
    thing = b'{"apiVersion": "example.com/v1", "kind": "Thing", "spec": {"value": %s}}'
    request = b'{"call": "compare",\n"desired": %s,\n"live": %s}'
    return None, request % (thing % text, thing % b'"other"')


def claim(size):
    spec = {"resources": {"requests": {"storage": size}}}
    return {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "spec": spec}


SPELLINGS = rb"""
    0 -0 -0.0 01 - -x 1. 1.e3 .5 1e 1e+ 1E+2 1e-400 1e999 -1e999 5e-324 1.7976931348623157e308
    2147483648 -2147483649 9223372036854775807 9223372036854775808 -9223372036854775808
    -9223372036854775809 123456789012345678901234567890 0.1 1e17 1e18 0.00001 true True nul nulls
    "\u0000" "\u00e9\u20ac\ud83d\ude00" "\ud83d" "\ude00" "\ud83d\u0041" "\ud83dx" "\u12" "\u12g4"
    "\x" "\/\b\f\n\r\t\"\\" "<&>\u2028" {"\u0000":1} {"a":1,"b":2,"a":3} {"a"} {"a":} {1:2} {,}
    [1,] [,1] [1:2] {"a":1,} [] {} [[]} "
""".split()
ENCODINGS = "c3a9 e282ac f09f9880 c080 e08080 eda080 f4908080 f8 80 c3 e282 00 1f 7f"
SIZES = "1Gi 1073741824 1073741825 0.5 500m 1e3 1e-12 1e99999999999 8Ei 9E -7P 123456789.123456789T"


def on_edge_values():
    """What the module's own parser, printer, hash table and 128-bit arithmetic could get wrong."""
    chance = random.Random(1)
    yield from map(with_value, SPELLINGS)
    for encoding in map(bytes.fromhex, ENCODINGS.split()):
        for place in (b'"%s"', b"%s", b'"\\%s"', b'"\\u%s"', b'["\xc3\xa9" %s]'):
            yield with_value(place % encoding)
    for depth in (150, 199, 200, 201, 2044, 2045, 2046, 9000):
        yield with_value(b"[" * depth + b"]" * depth)
        yield with_value(b'{"a":' * depth + b"1" + b"}" * depth)
    for _ in range(200):
        yield with_value(b"%r" % (chance.uniform(-10, 10) * 10.0 ** chance.randint(-30, 30)))
    sizes = [*SIZES.split(), 1073741824, 0.5, 1e30]
    yield from (compare(claim(a), claim(b)) for a in sizes for b in sizes)
    for count in (16, 17, 64, 65, 1000):
        maps = [{f"k{chance.randrange(2 * count)}": "v" for _ in range(count)} for _ in range(2)]
        maps[0] |= {f"k{i}": "w" for i in range(count - len(maps[0]))}
        yield compare(*({"apiVersion": "v1", "kind": "ConfigMap", "data": each} for each in maps))


def places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def malformed():
    """Good requests with one value of another type, with one byte changed, or cut short."""
    chance = random.Random(2)
    strangers = [None, True, -1, 2**40, 1.5, "", "é" * 300, "a\0b", [], [None], {}, {"a": {}}]
    yield from (
        (None, text) for text in (b"", b" ", b"[]", b"1", b"{}", b"{} {}", b"\xef\xbb\xbf{}")
    )
    for spec, request in on_fixtures():
        changed = copy.deepcopy(request)
        parent, key = chance.choice(list(places(changed)))
        parent[key] = chance.choice(strangers)
        yield spec, changed
        text = json.dumps(request, indent=chance.choice([None, 0])).encode()
        at = chance.randrange(len(text))
        byte = bytes([chance.choice(b'"\\{}[]:,-.0eux \n\x01\x80\xc3\xff')])
        yield spec, text[:at] + chance.choice([b"", byte + text[at + 1 :], byte + text[at:]])
