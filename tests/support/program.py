"""Runs the sanitized specdrift as a user would."""

import json
import os
import pty
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / os.environ.get("SPECDRIFT_BUILD", "build/sanitized") / "specdrift"
HEADLESS = ROOT / "docs/examples/headless"
FORMATS = ["text", "table", "json", "kubectl", "junit", "sarif", "policyreport", "prometheus"]
HANG_GUARD = 120


@dataclass
class Run:
    status: int
    out: str
    err: str

    def __post_init__(self):
        # A sanitizer exits with 1, which would pass for drift.
        assert "Sanitizer" not in self.err and "runtime error" not in self.err, self.err

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)

    @property
    def verdicts(self):
        return {resource["name"]: resource["verdict"] for resource in self.json["resources"]}

    @property
    def objects(self):
        return [entry for resource in self.json["resources"] for entry in resource["objects"]]

    @property
    def amiss(self):
        """The entries of the objects that need something done."""
        return [entry for entry in self.objects if entry["action"] != "none"]

    @property
    def findings(self):
        return [(f["type"], f["path"]) for entry in self.objects for f in entry["findings"]]


def execute(command, input=b"", stdout=subprocess.PIPE, **options):
    done = subprocess.run(
        list(map(str, command)),
        input=input.encode() if isinstance(input, str) else input,
        stdout=stdout,
        stderr=subprocess.PIPE,
        timeout=HANG_GUARD,
        **options,
    )
    return Run(done.returncode, (done.stdout or b"").decode(), done.stderr.decode())


def run(*arguments, **options):
    return execute([PROGRAM, *arguments], **options)


def run_on_terminal(*arguments):
    """For output that fits in the terminal's buffer."""
    screen, terminal = pty.openpty()
    try:
        result = run(*arguments, stdout=terminal)
        os.write(terminal, b"\0")
        shown = b""
        while not shown.endswith(b"\0"):
            shown += os.read(screen, 4096)
    finally:
        os.close(terminal)
        os.close(screen)
    return Run(result.status, shown[:-1].decode().replace("\r\n", "\n"), result.err)
