"""No password of the sample, the variables or the operator comes out of a probe."""

import re

import pytest
import yaml
from sandboxes import GALLERY, OPERATOR, gallery
from test_probe import probe as run_probe

PASSWORD, TOKEN = "hunter2-wombat", "t0k3n-wombat"
CHATTY = f"""
import os, sys
sys.path.insert(0, {str(OPERATOR)!r})
import gallery
plain = gallery.Pass.run
def run(self):
    print("reconciling", self.spec, os.environ["API_TOKEN"], flush=True)
    plain(self)
gallery.Pass.run = run
gallery.main()
"""


@pytest.fixture
def probe(tmp_path, monkeypatch):
    monkeypatch.chdir(OPERATOR)
    sample = tmp_path / "sample.yaml"
    sample.write_text(yaml.safe_dump(gallery(theme=f"postgres://app:{PASSWORD}@db/wombat")))
    given = "--only", "theme", "--env", f"API_TOKEN={TOKEN}"
    settings = {"faults": "crash", "sample": sample, "command": [*GALLERY[:-1], "-c", CHATTY]}
    return lambda *flags: run_probe(*given, *flags, **settings)


def test_the_report_the_log_and_the_saved_files_are_masked(probe, tmp_path):
    result = probe("--save", tmp_path / "saved")
    saved = "".join(path.read_text() for path in tmp_path.glob("saved/*/*"))
    assert result.status == 1 and "reconciling" in result.out and "address = holiday" in saved
    for text in result.out + result.err, saved:
        assert PASSWORD not in text and TOKEN not in text
        assert not re.search("session_key = [0-9a-f]", text)


def test_hidden_values_leave_only_names(probe):
    result = probe("--hide-values", "-o", "json")
    (fault,) = result.json["faults"]
    assert (fault["type"], fault["fields"], fault["log"]) == ("crash", ["spec.theme"], "(hidden)")
    assert "wombat" not in result.out + result.err and "gallery:1.0" not in result.out
