"""Tests `specdrift test`, which runs a user's fixture pairs."""

import xml.etree.ElementTree as xml
from pathlib import Path

import pytest
import yaml
from program import ROOT, run
from shelves import ENV, deployment, save, shelf, with_spec, write

RIGHT = f"needsUpdating: true\nfindings: [{{type: missing, path: '{ENV}[HEADLESS]'}}]\n"


def pair(expectation, name="headless", live=None):
    save(f"pairs/{name}/resource.yaml", shelf(headless=True))
    save(f"pairs/{name}/live.yaml", live or deployment())
    path = Path(f"pairs/{name}/expect.yaml")
    if expectation is not None:
        write(path, expectation)
    return path


def run_pairs(*flags):
    return with_spec("test", "pairs", *flags)


def test_the_projects_own_pairs_pass():
    folder = ROOT / "tests/fixtures"
    result = run("test", folder)
    assert result.out == f"{len(list(folder.rglob('expect.yaml')))} passed, 0 failed\n"
    assert result.status == 0


def test_a_failure_shows_expected_against_actual():
    pair(RIGHT.replace("HEADLESS", "OTHER") + "patch: [{op: remove, path: /spec}]")
    pair(RIGHT, "deep/er/fine")
    result = run_pairs()
    lines = result.out.splitlines()
    assert result.status == 1 and lines.pop() == "1 passed, 1 failed"
    assert lines.pop().startswith(
        '  patch of Deployment/books: expected [{"op":"remove","path":"/spec"}], got [{"op":"test"'
    )
    assert lines == [
        "failed   pairs/headless",
        f"  expected, but not found: missing {ENV}[OTHER]",
        f"  found, but not expected: missing {ENV}[HEADLESS] in Deployment/books",
    ]


def test_expected_drift_that_is_not_there_fails():
    pair("needsUpdating: true", live=deployment(HEADLESS="true"))
    result = run_pairs()
    assert result.status == 1 and "needsUpdating: expected true, got false" in result.out


@pytest.mark.parametrize("flags", [[], ["--update"]])
def test_a_pair_that_compares_nothing_fails(flags):
    pair("needsUpdating: false", live=deployment("misnamed"))
    result = run_pairs(*flags)
    assert result.status == 1 and "got unchecked" in result.out


@pytest.mark.parametrize(
    "expectation, message",
    [
        ("needsUpdating: true\nfinding: []", ':2:1: the expectation: unknown key "finding" (did'),
        ("findings: []", ':1:1: the expectation: "needsUpdating" is missing'),
        ("needsUpdating: 'true'", ":1:1: needsUpdating: expected a boolean"),
        ("needsUpdating: true\nparams: {imag: a}", ":"),
        (None, ": cannot read it"),
    ],
)
def test_a_bad_expectation_is_an_error_and_the_others_still_run(expectation, message):
    path = pair(expectation)
    pair(RIGHT, "fine")
    result = run_pairs()
    assert result.status == 2 and f"{path}{message}" in result.err
    assert result.out.endswith("1 passed, 1 failed\n")


def test_no_fixtures_is_an_error():
    Path("pairs/empty").mkdir(parents=True)
    result = run_pairs()
    assert result.status == 2 and "pairs: no folder here has a resource.yaml" in result.err


@pytest.mark.parametrize("earlier", [None, "", "needsUpdating: false\nfindings: []\n"])
def test_update_writes_what_then_passes(earlier):
    path = pair(earlier)
    assert run_pairs("--update").out == "updated  pairs/headless\n1 passed, 0 failed\n"
    assert yaml.safe_load(path.read_text())["findings"] == [
        {"type": "missing", "path": f"{ENV}[HEADLESS]", "object": "Deployment/books"}
    ]
    assert run_pairs().status == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_update_keeps_comments_and_settings(encoding):
    text = "# Why.\r\nstrict: false\r\n# Später.\r\nneedsUpdating: false\r\n"
    path = pair(text.encode(encoding))
    assert run_pairs("--update").status == 0
    assert path.read_bytes().startswith("# Why.\n# Später.\n".encode())
    assert yaml.safe_load(path.read_text())["strict"] is False


def test_update_writes_no_uid_or_version():
    live = deployment()
    live["metadata"]["uid"] = "of-one-cluster"
    path = pair(None, live=live)
    assert run_pairs("--update").status == 0
    assert [operation["op"] for operation in yaml.safe_load(path.read_text())["patch"]] == ["add"]


def test_update_leaves_alone_what_passes():
    path = pair(RIGHT)
    assert run_pairs("--update").out == "1 passed, 0 failed\n"
    assert path.read_text() == RIGHT


def test_junit_and_json():
    pair(RIGHT, "a"), pair("needsUpdating: false", "b<&>"), pair("typo: 1", "c")
    suite = xml.fromstring(run_pairs("-o", "junit").out).find("testsuite")
    assert [suite.get(key) for key in ["tests", "failures", "errors"]] == ["3", "1", "1"]
    assert {case.get("name"): [each.tag for each in case] for case in suite} == {
        "pairs/a": [],
        "pairs/b<&>": ["failure"],
        "pairs/c": ["error"],
    }
    fixtures = run_pairs("-o", "json").json["fixtures"]
    assert [each["result"] for each in fixtures] == ["passed", "failed", "error"]
