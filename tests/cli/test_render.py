"""Tests `specdrift render`, which prints the objects that a resource derives."""

import yaml
from program import HEADLESS, run
from shelves import deployment, save, shelf, with_spec, write


def render(resource, *flags):
    return with_spec("render", "-f", save("resource.yaml", resource), *flags)


def test_yaml_and_json_hold_the_derived_objects():
    expected = deployment(HEADLESS="true")
    del expected["metadata"]["generation"]
    assert yaml.safe_load(render(shelf(headless=True)).out) == expected
    assert render(shelf(headless=True), "-o", "json").json["items"] == [expected]


def test_text_that_looks_like_something_else_stays_text():
    values = [
        "no",
        "1.10",
        "0x1f",
        "null",
        "~",
        "a: b",
        "# c",
        " d",
        "e\nf\n",
        "2001-01-01",
        "\033",
    ]
    values += ["a\u202eb", "c\n\u2066d\n", "e\u2028f"]
    env = [{"name": f"V{i}", "value": value} for i, value in enumerate(values)]
    pod = yaml.safe_load(render(shelf(env=env)).out)["spec"]["template"]["spec"]
    assert pod["containers"][0]["env"][1:] == env


def test_what_is_unknown_is_left_out_and_told():
    result = render(shelf(image=None))
    assert result.status == 0 and "image" not in result.out
    assert "unchecked: Deployment books: " in result.err
    assert "image: mine:2" in render(shelf(image=None), "--set", "shelf.image=mine:2").out


def test_a_refused_resource_derives_nothing():
    result = render(shelf(title=""))
    assert (result.status, result.out) == (1, "")
    assert "blocked: a shelf needs a title" in result.err


def test_a_resource_is_in_sync_with_its_own_rendering():
    resource = HEADLESS / "resource.yaml"
    rendered = write("rendered.yaml", run("render", "-f", resource).out)
    result = run("audit", "-f", resource, "-f", rendered, "-o", "json")
    assert (result.verdicts, len(result.objects)) == ({"catalog": "in-sync"}, 4)


def test_hidden_values_leave_only_names_and_keys():
    result = render(shelf(title="wombat", image="wombat"), "--hide-values")
    shown = yaml.safe_load(result.out)
    assert (result.status, shown["kind"]) == (0, "Deployment") and "(hidden)" in result.out
    assert "wombat" not in result.out and "name: TITLE" in result.out
