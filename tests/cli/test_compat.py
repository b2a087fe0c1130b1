"""What was saved by an earlier release keeps working. No later release may edit it."""

import json
import re

import pytest
from compat import SAVED, assert_holds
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
    result = run("audit", *flags, cwd=SAVED.with_name("2"))
    assert result.findings == [("missing", "spec.ports[80/TCP]"), ("extra", "spec.ports[8080/TCP]")]


COMMANDS = json.loads((SAVED / "commands.json").read_text())
OUTPUTS = dict(
    line.split(": ") for line in (SAVED / "outputs/commands.txt").read_text().splitlines()
)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_saved_flag_and_format_is_still_offered(command):
    offered = re.findall(r"^  (?:(-\w),|   ) (--\S+)", run(command, "--help").out, re.M)
    assert set(COMMANDS[command]["flags"].split()) <= {each for pair in offered for each in pair}
    operands = {"diff": ["a", "b"], "test": ["a"], "lint": ["a"]}.get(command, [])
    formats = run(command, *operands, "-o", "?").err.partition("it has:")[2]
    assert set(COMMANDS[command]["formats"].split()) <= set(formats.split())


@pytest.mark.parametrize("name", OUTPUTS)
def test_an_output_holds_all_that_the_saved_one_does(name):
    result = run(*OUTPUTS[name].split(), cwd=SAVED)
    # The saved plan edits nothing, and the drift that it shows is there already.
    assert result.status == (0 if name == "plan.json" else 1), result.err
    assert_holds(json.loads((SAVED / "outputs" / name).read_text()), result.json)
