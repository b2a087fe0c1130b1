"""What was saved by an earlier release keeps working. No later release may edit it."""

import json
import re

import pytest
from compat import SAVED, SAVED_LATER, assert_holds
from program import run


def test_the_saved_pairs_pass():
    specs = ["--spec", "spec.yaml", "--spec", "cluster-scoped-spec.yaml"]
    result = run("test", *specs, "pairs", cwd=SAVED)
    assert (result.status, result.out) == (0, "3 passed, 0 failed\n")


def test_the_report_holds_all_that_the_saved_one_does():
    result = run(*(SAVED / "arguments.txt").read_text().split(), cwd=SAVED)
    assert result.status == 2
    assert_holds(json.loads((SAVED / "report.json").read_text()), result.json)


def test_the_saved_recording_gives_the_same_findings_and_notes():
    result = run(
        "audit", "-f", "recorded.yaml", "--recordings", "recordings", "-o", "json", cwd=SAVED
    )
    assert result.findings == [("changed", "spec.template.spec.containers[gallery].image")]
    assert [(each["name"], note["path"]) for each in result.objects for note in each["notes"]] == [
        ("stale-settings", 'data["gallery.ini"]'),
        ("stale-settings", "data.url"),
        ("stale", 'spec.template.metadata.annotations["example.com/settings-checksum"]'),
        ("stale-public", ""),
    ]


def test_the_saved_recording_of_format_2_still_fits_its_resource_and_its_operator():
    flags = ["-f", "recorded.yaml", "--recordings", "recordings", "-o", "json"]
    result = run("audit", *flags, cwd=SAVED_LATER)
    assert result.findings == [("missing", "spec.ports[80/TCP]"), ("extra", "spec.ports[8080/TCP]")]


@pytest.mark.parametrize(
    "old, new, said",
    [
        ("", "", "writes monitors in gone.example/v1"),
        ("  size: big\nkind", "  other: big\nkind", "a placeholder for the key sslmode"),
        (
            "---",
            "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: limits}}\n---",
            "the ConfigMap limits, which the operator looks for, is new",
        ),
    ],
)
def test_a_saved_recording_keeps_what_its_operator_sought_and_lacked(old, new, said):
    live = (SAVED_LATER / "sought/live.yaml").read_text().replace(old, new, 1)
    flags = ["-f", "-", "--recordings", "sought/recordings", "-o", "json"]
    (resource,) = run("audit", *flags, cwd=SAVED_LATER, input=live).json["resources"]
    assert said in resource["notes"][0]["message"]


COMMANDS = [
    pytest.param(name, saved, id=f"{folder.name}/{name}")
    for folder in (SAVED, SAVED_LATER)
    for name, saved in json.loads((folder / "commands.json").read_text()).items()
]
OUTPUTS = [
    pytest.param(folder, *line.split(": "), id=f"{folder.name}/{line.split(':')[0]}")
    for folder in (SAVED, SAVED_LATER)
    for line in (folder / "outputs/commands.txt").read_text().splitlines()
]


@pytest.mark.parametrize("command, saved", COMMANDS)
def test_every_saved_flag_and_format_is_still_offered(command, saved):
    offered = re.findall(r"^  (?:(-\w),|   ) (--\S+)", run(command, "--help").out, re.M)
    assert set(saved["flags"].split()) <= {each for pair in offered for each in pair}
    operands = {"diff": ["a", "b"], "test": ["a"], "lint": ["a"]}.get(command, [])
    formats = run(command, *operands, "-o", "?").err.partition("it has:")[2]
    assert set(saved["formats"].split()) <= set(formats.split())


@pytest.mark.parametrize("folder, name, command", OUTPUTS)
def test_an_output_holds_all_that_the_saved_one_does(folder, name, command):
    result = run(*command.split(), cwd=folder)
    # The first saved plan edits nothing, and the drift that it shows is there already.
    assert result.status == (0 if (folder, name) == (SAVED, "plan.json") else 1), result.err
    assert_holds(json.loads((folder / "outputs" / name).read_text()), result.json)
