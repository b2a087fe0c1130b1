"""Tests what lint says of computed field names, repeated defaults, and several errors at once."""

import pytest
from program import run
from shelves import save, write

HEAD = """specdrift: 1
name: shelf
resource: {group: example.com, kind: Shelf, plural: shelves, versions: [v1]}
"""
PART = {"type": "object", "properties": {"size": {"type": "integer"}}}


def spec_with(value, each="['a']"):
    return (
        f'{HEAD}objects:\n  - $each: "{each}"\n    $as: part\n    apiVersion: v1\n'
        f'    kind: ConfigMap\n    metadata: {{name: a}}\n    data: {{a: "${{{value}}}"}}\n'
    )


def problems(spec, **fields):
    schema = {"properties": {"spec": {"type": "object", "properties": fields}}}
    crd = {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "shelves.example.com"},
        "spec": {
            "group": "example.com",
            "names": {"kind": "Shelf", "plural": "shelves"},
            "versions": [{"name": "v1", "schema": {"openAPIV3Schema": schema}}],
        },
    }
    result = run("lint", write("shelf.yaml", spec), "--crd", save("crd.yaml", crd), "-o", "json")
    return [problem["message"] for problem in result.json["problems"]]


def test_a_list_of_names_reads_those_fields_alone():
    spec = spec_with("spec[part].size", "['api', 'worker']")
    assert problems(spec, api=PART, worker=PART) == []
    [unread] = problems(spec, api=PART, worker=PART, web=PART)
    assert unread.startswith("spec.web ")
    assert "no field spec.worker" in problems(spec, api=PART, workers=PART)[0]


def test_names_are_followed_through_a_fragment():
    spec = spec_with("spec[part.field].size", "parts") + "fragments: {parts: [{field: aip}]}\n"
    assert 'no field spec.aip (did you mean "api"?)' in problems(spec, api=PART)[0]


def test_a_name_that_is_not_known_reads_every_field_however_many():
    fields = {f"part{number}": PART for number in range(200)}
    assert problems(spec_with("spec[metadata.name].size"), **fields) == []


@pytest.mark.parametrize(
    ("default", "value", "complaint"),
    [
        (2, "first(spec.a, 2)", None),
        (2, "first(spec.a, 1)", "first() gives another"),
        (2, "spec.a", "repeat it with first()"),
        (0, "spec.a", "repeat it with first()"),
        (True, "spec.a ? 1 : 2", "repeat it with first()"),
        (False, "spec.a ? 1 : 2", None),
        ("on", "spec.a == 'on'", "repeat it with first()"),
        ("on", "spec.a == 'off'", None),
        ("on", "spec.a in ['on', 'auto']", "repeat it with first()"),
        ("on", "spec.a in ['off']", None),
        ("on", "first(spec.a, 'on').upperAscii()", None),
    ],
)
def test_a_repeated_default_is_held_against_the_crds(default, value, complaint):
    found = problems(spec_with(value), a={"default": default})
    assert [complaint in message for message in found] == ([True] if complaint else [])


def test_every_error_is_reported_in_one_run():
    spec = spec_with("frist(1)", "1 +") + "colour: red\nlet: {a: nowhere, b: a}\n"
    result = run("lint", write("shelf.yaml", spec))
    lines = sorted(int(line.split(":")[2]) for line in result.err.splitlines())
    assert (result.status, lines) == (2, [5, 10, 11, 12])


def test_an_error_does_not_cause_others():
    spec = spec_with("twice(1)") + "let: {twice(x: x + x}\n"
    result = run("lint", write("shelf.yaml", spec))
    assert (result.status, len(result.err.splitlines())) == (2, 1)


def test_a_stored_spec_may_have_its_own_url():
    assert run("lint", write("shelf.yaml", spec_with("url(1)") + "let: {url(a): a}")).status == 0
