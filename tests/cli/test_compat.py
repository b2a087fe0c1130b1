"""What was saved under format version 1 keeps working. No later release may edit it."""

import json

from program import ROOT, run

SAVED = ROOT / "tests/compat/1"
PROSE = {"message", "remedy"}


def assert_holds(saved, now, place="report"):
    """A later report may add keys, and reword what is for people."""
    assert type(now) is type(saved), place
    if isinstance(saved, dict):
        prose = PROSE | {"reason"} if saved.get("verdict") == "error" else PROSE
        for key, value in saved.items():
            assert key in now, f"{place}.{key}"
            if key not in prose:
                assert_holds(value, now[key], f"{place}.{key}")
    elif isinstance(saved, list):
        assert len(now) == len(saved), place
        for i, value in enumerate(saved):
            assert_holds(value, now[i], f"{place}[{i}]")
    else:
        assert now == saved, place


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
