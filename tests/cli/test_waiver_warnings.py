"""What an audit says about its waivers, and when they expire."""

import json

import pytest
from shelves import ENV, audit, deployment, save, shelf, written_by

DRIFTED = [shelf(headless=True), deployment()]
WAIVER = {"path": f"{ENV}[HEADLESS]", "reason": "on purpose"}


def with_waivers(objects, *waivers, flags=("-o", "json")):
    rules = save("rules.yaml", {"specdrift": 1, "waivers": list(waivers)})
    return audit(objects, "--ignore", rules, *flags)


def test_the_summary_counts_what_was_waived():
    report = with_waivers(DRIFTED, WAIVER).json
    assert report["summary"]["waived"] == 1 and "waiverWarnings" not in report
    assert "; 1 finding waived" in with_waivers(DRIFTED, WAIVER, flags=()).out


def test_hiding_the_values_does_not_hide_that_a_waiver_matched():
    report = with_waivers(DRIFTED, WAIVER, flags=("-o", "json", "--hide-values")).json
    assert report["summary"]["waived"] == 1 and "waiverWarnings" not in report


def test_a_waiver_that_matches_nothing_is_named_by_file_and_line():
    waivers = WAIVER, {"path": "spec.replicas", "reason": "scaled"}
    warning = "rules.yaml:5: this waiver matches nothing in this run (scaled)"
    result = with_waivers(DRIFTED, *waivers)
    assert (result.status, result.json["waiverWarnings"]) == (0, [warning])
    assert warning in with_waivers(DRIFTED, *waivers, flags=()).out
    assert warning in with_waivers(DRIFTED, *waivers, flags=("-o", "junit")).err


def test_a_waiver_for_what_was_not_selected_gives_no_warning():
    waivers = WAIVER, WAIVER | {"namespace": "shop"}
    assert "waiverWarnings" in with_waivers(DRIFTED, *waivers).json
    for flags in [("-n", "library"), ("--exclude-namespace", "shop"), ("books",)]:
        result = with_waivers(DRIFTED, *waivers, flags=("-o", "json", *flags))
        assert result.status == 0 and "waiverWarnings" not in result.json


def test_a_waiver_in_an_annotation_is_reviewed_too():
    resource = shelf()
    resource["metadata"]["annotations"] = {"specdrift/ignore": json.dumps({"waivers": [WAIVER]})}
    (warning,) = audit([resource, deployment()], "-o", "json").json["waiverWarnings"]
    assert warning.startswith("Shelf library/books: waiver 1 of its annotation matches nothing")


def test_a_managers_waiver_that_hides_what_the_resource_sets():
    waiver = {"manager": "kubectl-set", "reason": "hot fixes"}
    live = written_by("kubectl-set", "TITLE", deployment(TITLE="Edited"))
    result = with_waivers([shelf(), live], waiver)
    (warning,) = result.json["waiverWarnings"]
    assert result.status == 0 and f"spec.title does not reach {ENV}[TITLE]" in warning


@pytest.mark.parametrize("date, status", [("2999-12-31", 0), ("2020-02-29", 1)])
def test_a_waiver_holds_until_its_date(date, status):
    result = with_waivers(DRIFTED, WAIVER | {"expires": date})
    assert result.status == status
    assert (f"expired on {date}" in result.out) == bool(status)


@pytest.mark.parametrize("date", ["soon", "2030-02-30", "2030-2-3", "", 20300203])
def test_a_date_that_is_none_is_an_error_with_its_line(date):
    result = with_waivers(DRIFTED, WAIVER | {"expires": date})
    assert result.status == 2 and "rules.yaml:5" in result.err and "expires" in result.err
