"""Compares today's reports with those that an earlier release saved."""

from program import ROOT

SAVED = ROOT / "tests/compat/1"
SAVED_LATER = ROOT / "tests/compat/2"
PROSE = {"message", "remedy", "text", "waiverWarnings", "dataLoss"}
VARYING = {
    "timestamp",
    "driver",
    "installations",
    "audited",
    "judgedEdits",
    "serverVersion",
    "command",
}


def assert_holds(saved, now, place="report"):
    """A later report may add keys, and reword what is for people."""
    assert type(now) is type(saved), place
    if isinstance(saved, dict):
        prose = PROSE | {"reason"} if saved.get("verdict") == "error" else PROSE
        for key, value in saved.items():
            assert key in now, f"{place}.{key}"
            if key not in prose | VARYING:
                assert_holds(value, now[key], f"{place}.{key}")
    elif isinstance(saved, list):
        assert len(now) == len(saved), place
        for i, value in enumerate(saved):
            assert_holds(value, now[i], f"{place}[{i}]")
    else:
        assert now == saved, place
