"""A full disk, a closed pipe or a signal gives a clear failure, and never half a file."""

import os
import resource
import signal
import stat
import subprocess
from pathlib import Path

import pytest
from program import FORMATS, HANG_GUARD, HEADLESS, PROGRAM, ROOT, run

AUDIT = ["audit", "-f", HEADLESS]
COMMANDS = [
    *([*AUDIT, "--exit-zero", "-o", form] for form in FORMATS),
    ["diff", HEADLESS / "live.yaml", HEADLESS / "live.yaml"],
    ["render", "-f", HEADLESS],
    ["health", "-f", HEADLESS],
    ["test", ROOT / "tests/fixtures/devfile/headless-turned-off"],
    ["lint", "devfile"],
    ["specs", "quay"],
    ["completion", "bash"],
    ["--help"],
    ["--version"],
]


@pytest.fixture
def report():
    path = Path("report")
    path.write_text("earlier")
    return path


def assert_untouched(report):
    assert os.listdir() == [report.name] and report.read_text() == "earlier"


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_a_full_disk(command):
    with open("/dev/full", "w") as full:
        result = run(*command, stdout=full)
    assert result.status == 2
    assert "cannot write to standard output: No space left on device" in result.err


def test_a_closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    result = run(*AUDIT, stdout=writing)
    os.close(writing)
    assert result.status == 2 and "Broken pipe" in result.err


@pytest.mark.parametrize(
    "path, cause",
    [("/dev/full", "No space left"), ("gone/report", "No such file"), (".", "Is a directory")],
)
def test_an_output_file_that_cannot_be_written(path, cause):
    result = run(*AUDIT, "--output-file", path)
    assert result.status == 2 and f"cannot write {path}: {cause}" in result.err


def test_a_write_that_fails_halfway_leaves_the_earlier_file(report):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    result = run(*AUDIT, "--output-file", report, preexec_fn=limit)
    assert result.status == 2 and "cannot write report: File too large" in result.err
    assert_untouched(report)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_the_earlier_file(report, number):
    command = [PROGRAM, *AUDIT, "-f", "-", "--output-file", report]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        # More than a pipe holds, so the program is reading when this returns.
        process.stdin.write(b"# padding\n" * 100_000)
        process.stdin.flush()
        process.send_signal(number)
        assert process.wait(HANG_GUARD) == 2
        assert b"stopped by a signal" in process.stderr.read()
    assert_untouched(report)


def test_an_output_file_keeps_its_mode_and_its_links(report):
    report.chmod(0o640)
    Path("link").symlink_to(report)
    result = run(*AUDIT, "--output-file", "link")
    assert (result.status, result.out) == (1, "")
    assert report.read_text() == run(*AUDIT).out
    assert stat.S_IMODE(report.stat().st_mode) == 0o640 and Path("link").is_symlink()
    assert sorted(os.listdir()) == ["link", "report"]
