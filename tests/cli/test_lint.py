"""Tests `specdrift lint`, which finds mistakes in a spec."""

import copy
from pathlib import Path

import pytest
import yaml
from program import ROOT, run
from shelves import SPEC, save, write

FIELDS = {
    **dict.fromkeys(["title", "image", "pin", "colour"], {"type": "string"}),
    **dict.fromkeys(["paused", "headless"], {"type": "boolean"}),
    "env": {"type": "array", "items": {"x-kubernetes-preserve-unknown-fields": True}},
}


def lint(text, *flags, kind="Shelf", **more_fields):
    schema = {"properties": {"spec": {"type": "object", "properties": FIELDS | more_fields}}}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    names = {"kind": kind, "plural": "shelves"}
    crd = {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "shelves.example.com"},
        "spec": {"group": "example.com", "names": names, "versions": [version]},
    }
    return run("lint", write("shelf.yaml", text), "--crd", save("crd.yaml", crd), *flags)


def place_of(word, text):
    before = text[: text.index(word)].split("\n")
    return f"shelf.yaml:{len(before)}:{len(before[-1]) + 1}: "


def test_a_sound_spec():
    result = lint(SPEC)
    assert (result.status, result.out) == (0, "No problems.\n")


@pytest.mark.parametrize("path", sorted((ROOT / "specs").glob("*.yaml")), ids=lambda p: p.stem)
def test_the_built_in_specs_are_sound(path):
    assert run("lint", path).out == "No problems; --crd checks the paths too.\n"
    assert run("lint", path.stem).status == 0


@pytest.mark.parametrize("right, wrong", [("headless", "haedless"), ("image", "imge")])
def test_a_path_that_the_crd_lacks_has_its_place_and_the_nearest_match(right, wrong):
    text = SPEC.replace(f"spec.{right}", f"spec.{wrong}")
    result = lint(text)
    (line,) = [line for line in result.out.splitlines() if ": error: " in line]
    assert result.status == 1 and line.startswith(place_of(wrong, text))
    assert f'did you mean "{right}"?' in line


def test_a_comparison_that_null_would_fool():
    text = SPEC.replace("if: spec.paused", "if: 'spec.paused || spec.size != 0'")
    result = lint(text, size={"type": "integer"})
    (line,) = result.out.splitlines()
    assert result.status == 1 and line.startswith("shelf.yaml:6:") and "null" in line
    assert lint(text.replace("spec.size", "first(spec.size, 0)"), size={}).status == 0


def test_a_field_needs_to_be_in_only_one_of_the_versions():
    lint(SPEC)
    crd = yaml.safe_load(Path("crd.yaml").read_text())
    older = copy.deepcopy(crd["spec"]["versions"][0]) | {"name": "v0"}
    del older["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]["headless"]
    crd["spec"]["versions"].append(older)

    def lint_for(versions):
        text = SPEC.replace("versions: [v1]", f"versions: {versions}")
        return run("lint", write("shelf.yaml", text), "--crd", save("crd.yaml", crd)).out

    assert lint_for("[v1, v0]") == lint_for("[v0, v1]") == "No problems.\n"
    assert "the CRD has no field spec.headless" in lint_for("[v0]")


def test_a_field_that_reaches_nothing():
    result = lint(SPEC, "-o", "json", width={"type": "integer"})
    (problem,) = result.json["problems"]
    assert result.status == 1 and problem["message"].startswith("spec.width reaches nothing")
    assert problem.keys() == {"severity", "message", "pointer", "file", "line", "column"}


def test_the_crd_of_another_kind():
    result = lint(SPEC, kind="Drawer")
    assert result.status != 0 and "Drawer" in result.out + result.err


@pytest.mark.parametrize(
    "right, wrong, at, cause",
    [
        ("managers:", "manager:", "manager:", 'did you mean "managers"?'),
        ("$each:", "$eahc:", "$eahc", 'did you mean "$each"?'),
        ("${first(", "${frist(", "frist", 'did you mean "first"?'),
        ("params.image", "params.imge", "imge", 'did you mean "image"?'),
        ("${spec.title}", "${spec.title + ]}", ']}"', "expected"),
        ("ignored:", "sensitive: []\nignored:", "sensitive: []", "repeated"),
    ],
)
def test_a_spec_that_does_not_load(right, wrong, at, cause):
    text = SPEC.replace(right, wrong)
    result = lint(text)
    assert result.status == 2 and place_of(at, text) in result.err and cause in result.err
