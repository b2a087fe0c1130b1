"""Slightly wrong input is reported with file, line and cause, and the rest is still checked."""

import json
import re

import pytest
from program import run
from shelves import as_yaml, audit, deployment, save, shelf, with_spec, write

FILMS = """\
apiVersion: example.com/v1
kind: Shelf
metadata:
  name: films
  namespace: library
spec:
  headless: true
  title: Films
"""
HELM = "raw Helm template"
NEAR_MISSES = {
    "tab": (FILMS.replace("  headless", "\theadless"), 7, "a tab is used for indentation"),
    "quoted boolean": (FILMS.replace("true", '"true"'), 7, "spec.headless: expected a boolean"),
    "Kind": (FILMS.replace("kind", "Kind"), 1, "`kind` is written in the wrong case"),
    "Spec": (FILMS.replace("spec", "Spec"), 1, "`spec` is written in the wrong case"),
    "Headless": (FILMS.replace("headless", "Headless"), 7, "did you mean headless?"),
    "lower-case kind": (FILMS.replace("Shelf", "shelf"), 1, "did you mean Shelf"),
    "mistyped kind": (FILMS.replace("Shelf", "Shlef"), 1, "did you mean Shelf"),
    "mistyped group": (FILMS.replace(".com", ".org"), 1, "did you mean Shelf of example.com/v1"),
    "other version": (FILMS.replace("/v1", "/v2"), 1, "not example.com/v2"),
    "derived kind": (
        as_yaml(deployment("films") | {"kind": "deployment"}),
        1,
        "apps/v1 has no kind deployment; did you mean Deployment?",
    ),
    "helm value": (FILMS.replace("true", "{{ .Values.headless }}"), 7, HELM),
    "helm action": (FILMS.replace("spec:", "{{- if .Values.on }}\nspec:"), 6, HELM),
    "helm name": (FILMS.replace("films", '"{{ .Release.Name }}"'), 1, HELM),
    "no name": (FILMS.replace("  name: films\n", ""), 1, "no metadata.name"),
    "markdown": (f"```yaml\n{FILMS}```\n", 1, "Markdown code fence"),
    "twice": (as_yaml(shelf(title="Other")), 1, "also at good.yaml:1 with other content"),
    "twice, once from git": (
        as_yaml(shelf(namespace=None, title="Other")),
        1,
        "also at good.yaml:1 with a namespace",
    ),
    "yaml cut short": (FILMS.replace("Films\n", '"Fil'), 8, "cut short"),
    "json cut short": (json.dumps(shelf("films"), indent=1)[:-20], 10, "cut short"),
    "list cut short": (as_yaml({"apiVersion": "v1", "items": [deployment("x")]}), 1, "cut short"),
}


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_near_miss(name):
    text, line, cause = NEAR_MISSES[name]
    good = save("good.yaml", shelf(headless=True), deployment())
    result = with_spec("audit", "-f", good, "-f", write("bad.yaml", text), "-o", "json")
    assert re.search(rf"bad\.yaml:{line}:.*{re.escape(cause)}", result.err)
    assert (result.status, result.verdicts["books"]) == (2, "drifted")
    assert result.objects[0]["findings"][0]["because"] == ["spec.headless"]


def test_documents_after_a_broken_one_are_still_judged():
    text = NEAR_MISSES["tab"][0] + "---\n" + as_yaml(shelf(), deployment())
    result = with_spec("audit", "-f", "-", "-o", "json", input=text)
    assert (result.status, result.verdicts) == (2, {"books": "in-sync"})
    assert "<stdin>:7: a tab" in result.err


def test_a_like_kind_that_a_server_gave_is_no_slip():
    other = shelf() | {"apiVersion": "furniture.example/v1"}
    other["metadata"]["uid"] = "1"
    result = audit([shelf(), deployment(), other])
    assert (result.status, result.err) == (0, "")


@pytest.mark.parametrize(
    "rules, message",
    [
        ("waivers: []", "1:1: the rules: the format version is missing"),
        ("specdrift: 2", "1:1: specdrift: this release reads format version 1, not 2"),
        ("specdrift: 1\nwaiver: []", '2:1: the rules: unknown key "waiver" (did you mean'),
        ("specdrift: 1\nwaivers:\n- path: spec", '3:3: waivers[0]: "reason" is missing'),
        ("specdrift: 1\nwaivers:\n- reason: x", "3:3: waivers[0]: a waiver needs a path"),
        ("specdrift: 1\nwaivers: []\nwaivers: []", "3:1: "),
    ],
)
def test_a_bad_rules_file(rules, message):
    result = audit([shelf(), deployment()], "--ignore", write("rules.yaml", rules))
    assert (result.status, result.out) == (2, "")
    assert f"rules.yaml:{message}" in result.err


def test_a_crd_that_stores_no_version():
    crd = """apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: shelves.example.com}
spec:
  group: example.com
  names: {kind: Shelf, plural: shelves}
  versions: [{name: v1, served: true}]
"""
    result = run("doctor", "-f", write("crd.yaml", crd))
    assert result.status == 2 and re.search(r"crd\.yaml:7:.*storage: true", result.err)
