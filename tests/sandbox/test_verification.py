"""probe --spec, which holds a spec against the operator in tests/operator."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from compat import SAVED, SAVED_LATER, assert_holds
from program import run
from sandboxes import CRD, GALLERY, OPERATOR, SAMPLE

SPEC = Path(__file__).with_name("gallery-spec.yaml")


COMPLAINING = f"""
import sys
sys.path.insert(0, {str(OPERATOR)!r})
import gallery
plain = gallery.Pass.run
def run(self):
    plain(self)
    if self.spec.get("headless"):
        print("ERROR headless is not supported", flush=True)
gallery.Pass.run = run
gallery.main()
"""


def probe(*flags, command=GALLERY):
    return run("probe", "-f", SAMPLE, "--crd", CRD, *flags, "--", *command)


def only(*fields):
    return [word for field in fields for word in ("--only", field)]


@pytest.fixture
def edited(tmp_path):
    def edit(old, new):
        assert old in SPEC.read_text()
        path = tmp_path / "spec.yaml"
        path.write_text(SPEC.read_text().replace(old, new))
        return path

    return edit


def test_a_right_spec_passes_and_what_it_leaves_out_is_named():
    fields = only("headless", "ingress.host")
    result = probe("--spec", SPEC, "--combinations", "2", *fields, "-o", "json")
    found = result.json["verification"]
    assert (result.status, found["falseAlarms"], found["notJudged"]) == (0, [], [])
    assert (found["spec"], found["combinations"]) == ("gallery", 2)
    assert found["audited"] > 2
    assert {(miss["kind"], *miss["fields"]) for miss in found["misses"]} == {
        ("Ingress", "spec.ingress.host")
    }


def test_a_mistake_that_needs_two_fields_is_found(edited):
    spec = edited("$if: spec.headless", "$if: spec.headless && spec.tier == null")
    result = probe("--spec", spec, "--combinations", "4", *only("headless", "tier"), "-o", "json")
    [alarm] = result.json["verification"]["falseAlarms"]
    assert (result.status, result.json["faults"]) == (1, [])
    assert alarm["path"] == "spec.template.spec.containers[gallery].env[HEADLESS]"
    assert (alarm["type"], alarm["fields"]) == ("extra", ["spec.headless", "spec.tier"])
    assert alarm["with"]["headless"] is True


def test_a_wrong_constant_counts_although_the_spec_trusts_its_operator(edited):
    spec = edited("{port: 80}", "{port: 80, targetPort: 8080}")
    result = probe("--spec", spec, "--combinations", "0", *only("comment"))
    assert result.status == 1
    assert (
        "false alarm Service holiday: spec.ports[80/TCP].targetPort\n"
        "  with      the sample\n"
        "  spec      8080\n"
        "  operator  80\n"
    ) in result.out


def test_a_refusal_that_the_operator_does_not_make_fails_in_junit(edited):
    spec = edited("objects:", "refuse: [{if: spec.headless, reason: it has no head}]\nobjects:")
    result = probe("--spec", spec, "--combinations", "0", *only("headless"), "-o", "junit")
    [failure] = ElementTree.fromstring(result.out).iter("failure")
    assert result.status == 1
    assert "false alarm blocked: it has no head" in failure.text


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--spec", "devfile"], "the spec devfile is for DevfileRegistry"),
        (["--spec", "no-such-spec"], "no-such-spec"),
        (["--spec", "devfile", "--spec", "quay"], "one --spec at a time"),
        (["--combinations", "3"], "--combinations needs --spec"),
        (["--spec", SPEC, "--combinations", "few"], "takes a number from 0 to 10000"),
        (["--spec", SPEC, "--combinations", "9" * 30], "takes a number from 0 to 10000"),
    ],
)
def test_a_wrong_flag_is_named(flags, message):
    result = probe(*flags)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_a_spec_that_skips_the_sample_verifies_nothing(edited):
    spec = edited("\nobjects:", '\nskip: [{if: "!spec.headless", reason: inverted}]\nobjects:')
    result = probe("--spec", spec, *only("headless"))
    assert result.status == 2 and "verdict on the sample is skipped: inverted" in result.err


def test_the_report_holds_all_that_the_saved_one_does():
    flags = "--env", "FAULTS=stale", "--spec", SPEC, "--combinations", "0", "-o", "json"
    result = probe(*flags, *only("headless", "comment"))
    for folder in SAVED, SAVED_LATER:
        assert_holds(json.loads((folder / "outputs/probe.json").read_text()), result.json)


def test_blocked_is_right_if_the_operator_complains_after_it_has_derived_all(edited, monkeypatch):
    monkeypatch.chdir(OPERATOR)
    spec = edited("\nobjects:", "\nrefuse: [{if: spec.headless, reason: it is headless}]\nobjects:")
    flags = "--spec", spec, "--combinations", "0", *only("headless")
    assert "false alarm blocked: it is headless" in probe(*flags).out
    assert probe(*flags, command=[*GALLERY[:-1], "-c", COMPLAINING]).status == 0
