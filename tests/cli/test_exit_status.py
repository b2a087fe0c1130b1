"""Tests that the exit status matches the verdict, in every output format."""

import pytest
from program import FORMATS
from shelves import audit, deployment, save, shelf, with_spec

IN_SYNC = [shelf(), deployment()]
DRIFTED = [shelf(headless=True), deployment()]
MALFORMED = [shelf("bad", headless="yes"), deployment("bad")]
PARTLY_KNOWN = [shelf(image=None), deployment()]


@pytest.mark.parametrize(
    "objects, flags, status, verdict",
    [
        (IN_SYNC, [], 0, "in-sync"),
        (DRIFTED, [], 1, "drifted"),
        (DRIFTED, ["--exit-zero"], 0, "drifted"),
        ([shelf(paused=True, headless=True), deployment()], [], 0, "skipped"),
        ([shelf(title=""), deployment()], [], 1, "blocked"),
        (PARTLY_KNOWN, [], 0, "in-sync"),
        (PARTLY_KNOWN, ["--fail-on", "unchecked"], 1, "in-sync"),
        (PARTLY_KNOWN, ["--set", "shelf.image=shelf:1", "--fail-on=unchecked"], 0, "in-sync"),
        (PARTLY_KNOWN, ["--set", "shelf.image=shelf:2"], 1, "drifted"),
        (IN_SYNC, ["--fail-on", "unchecked,health"], 1, "in-sync"),
        ([shelf()], [], 2, "unchecked"),
        ([shelf()], ["--complete"], 1, "drifted"),
        (DRIFTED + MALFORMED, [], 2, "drifted"),
        (DRIFTED + MALFORMED, ["--exit-zero"], 2, "drifted"),
        (IN_SYNC + MALFORMED, ["books"], 0, "in-sync"),
        (IN_SYNC, ["books", "boks"], 2, "in-sync"),
        (IN_SYNC + [shelf("bad", "attic", headless="yes")], ["-n", "library"], 0, "in-sync"),
    ],
)
def test_status_and_verdict(objects, flags, status, verdict):
    result = audit(objects, "-o", "json", *flags)
    assert (result.status, result.verdicts["books"]) == (status, verdict)
    assert bool(result.err) == (status == 2)


@pytest.mark.parametrize("form", FORMATS)
def test_the_format_does_not_change_the_status(form):
    assert [audit(each, "-o", form).status for each in (IN_SYNC, DRIFTED, MALFORMED)] == [0, 1, 2]


@pytest.mark.parametrize(
    "objects, flags, cause",
    [
        ([deployment()], [], "the files hold no resource that a spec is for"),
        (IN_SYNC, ["-n", "attic"], "no resource in the files is in a selected namespace"),
        (IN_SYNC, ["films"], 'no selected resource in the files is named "films"'),
        ([shelf()], [], "there is nothing to compare"),
        ([], [], "all.yaml:1: there is no Kubernetes object in it"),
    ],
)
def test_nothing_to_compare_is_never_a_pass(objects, flags, cause):
    result = audit(objects, *flags)
    assert result.status == 2 and cause in result.err


def test_a_file_that_is_not_there_does_not_stop_the_rest():
    result = with_spec("audit", "-f", "gone.yaml", "-f", save("a.yaml", *IN_SYNC), "-o", "json")
    assert (result.status, result.verdicts) == (2, {"books": "in-sync"})
    assert result.json["errors"] == ["gone.yaml: cannot read it: No such file or directory"]
