"""Tests what any() and unknown() do to a comparison, a patch and a rendered object."""

import pytest
from program import run
from shelves import write

SHELF = "apiVersion: example.com/v1\nkind: Shelf\nmetadata: {name: a, namespace: b}\nspec: {}\n"
POLICY = "apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: a}"
POD = "apiVersion: v1, kind: Pod, metadata: {name: a}"
CONFIG = "apiVersion: v1, kind: ConfigMap, metadata: {name: a}"
ANY = '"${any()}"'


def specdrift(command, wanted, live, *flags):
    resource = "{group: example.com, kind: Shelf, plural: shelves, versions: [v1]}"
    heading = f"resource: {resource}, trustOperator: false"
    spec = f"{{specdrift: 1, name: shelf, {heading}, objects: [{{{wanted}}}]}}"
    files = f"{SHELF}---\n{{{live}}}\n" if live else SHELF
    return run(command, "--spec", write("spec.yaml", spec), "-f", write("a.yaml", files), *flags)


def audit(kind, wanted, live):
    report = specdrift("audit", f"{kind}, {wanted}", f"{kind}, {live}", "-o", "json").json
    return report["resources"][0]["objects"][0]


@pytest.mark.parametrize(
    ("kind", "wanted", "live"),
    [
        (POLICY, f"spec: {{ingress: [{{ports: [{{port: {ANY}}}]}}]}}", "spec: {}"),
        (
            POLICY,
            f"spec: {{ingress: [{{from: [{{podSelector: {{matchLabels: {{a: {ANY}}}}}}}]}}]}}",
            "spec: {}",
        ),
        (
            POD,
            f"spec: {{containers: [{{name: c, env: [{{name: A, value: {ANY}}}]}}]}}",
            "spec: {containers: [{name: c}]}",
        ),
    ],
)
def test_an_item_is_not_written_without_its_any(kind, wanted, live):
    entry = audit(kind, wanted, live)
    assert entry["findings"] and "patch" not in entry


def test_an_any_that_the_server_fills_in_is_left_to_it():
    wanted = f"spec: {{ingress: [{{ports: [{{port: 80, protocol: {ANY}}}]}}]}}"
    assert audit(POLICY, wanted, "spec: {}")["patch"][-1]["value"] == [{"ports": [{"port": 80}]}]


@pytest.mark.parametrize(("ports", "is_drift"), [("80", 0), ("1, 80, 2", 0), ("1, 2", 1)])
def test_of_a_list_with_unknown_further_items_the_stated_ones_count(ports, is_drift):
    wanted = "spec: {ingress: [{ports: [{port: 80}, {$each: \"unknown('plugins')\"}]}]}"
    items = ", ".join(f"{{port: {port}}}" for port in ports.split(", "))
    entry = audit(POLICY, wanted, f"spec: {{ingress: [{{ports: [{items}]}}]}}")
    assert (len(entry["findings"]), len(entry["notes"])) == (is_drift, 1 - is_drift)


@pytest.mark.parametrize("branch", ["{$if: spec.x, a: b}", "{$if: spec.x, $then: '${spec.y}'}"])
def test_an_unknown_choice_is_not_taken_as_absent(branch):
    entry = audit(CONFIG, f"data: {{$if: \"unknown('u')\", $then: {branch}}}", "data: {a: b}")
    assert (entry["findings"], [note["type"] for note in entry["notes"]]) == ([], ["unchecked"])


def test_a_long_text_shows_the_line_that_differs():
    live = "time 1; " * 50 + "timeout 120s; " + "filler " * 50
    wanted = 'data: {a: "${any()}time 1;${any()}timeout 600s;${any()}"}'
    assert "120s" in specdrift("audit", f"{CONFIG}, {wanted}", f"{CONFIG}, data: {{a: {live}}}").out


def test_render_names_each_any_that_it_leaves_out():
    result = specdrift("render", f"{CONFIG}, data: {{a: {ANY}, b: {ANY}, c: d}}", None)
    assert "c: d" in result.out and "data.a, data.b" in result.err
