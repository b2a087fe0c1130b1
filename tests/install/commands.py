"""Runs make, compilers and the programs that they build."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("SPECDRIFT_BUILD", "build")
HEADLESS = ROOT / "docs/examples/headless"
HANG_GUARD = 900


def execute(*command, **options):
    words = list(map(str, command))
    return subprocess.run(words, capture_output=True, text=True, timeout=HANG_GUARD, **options)


def output_of(*command, **options):
    done = execute(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def make(*arguments):
    return output_of("make", "-C", ROOT, f"BUILD={BUILD}", *arguments)


def assert_audits(program, examples=HEADLESS):
    done = execute(program, "audit", "-f", examples)
    assert (done.returncode, done.stderr) == (1, "")
    assert "env[REGISTRY_HEADLESS]" in done.stdout


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}
