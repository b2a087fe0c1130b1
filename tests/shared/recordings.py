"""Runs specdrift on the recordings of real operators in $SPECDRIFT_SHARED/data."""

import os
from pathlib import Path

from program import run

DATA = Path(os.environ["SPECDRIFT_SHARED"], "data")


def specdrift(*arguments):
    """The exit status and the JSON that it printed."""
    result = run(*arguments, "-o", "json")
    assert result.err == ""
    return result.status, result.json


def audit(recording, *flags):
    """The exit status and the entry of the recording's one resource."""
    status, report = specdrift("audit", "-f", DATA / f"{recording}.json", *flags)
    [resource] = report["resources"]
    return status, resource


def recordings(pattern):
    found = [str(file.relative_to(DATA))[: -len(".json")] for file in DATA.glob(f"{pattern}.json")]
    assert found, f"no recording matches {pattern}"
    return sorted(found)


def findings(resource):
    return [finding for entry in resource["objects"] for finding in entry["findings"]]
