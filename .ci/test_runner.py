"""The runner of CI's steps, on stand-in steps."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

RUNNER = Path(__file__).with_name("runner.py")
HANG_GUARD = 120


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def start(rows, *names):
    Path("table").write_text("\n".join(rows))
    with open("table") as table:
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen([sys.executable, RUNNER, *names], stdin=table, **options)


def finish(runner):
    try:
        output = runner.communicate(timeout=HANG_GUARD)[0]
    finally:
        runner.terminate()
    return runner.returncode, output


def run(rows, *names):
    return finish(start(rows, *names))


def results(output):
    return dict(re.findall(r"^(?!All )(\S+) +\d+ +\d+  (.*)$", output, re.M))


def until(file):
    return f"until [ -e {file} ]; do sleep 0.02; done"


def wait_until(condition):
    deadline = time.monotonic() + HANG_GUARD
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid_file):
    try:
        return ") Z " in Path("/proc", Path(pid_file).read_text().strip(), "stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return True


def test_steps_run_side_by_side_and_their_output_stays_apart():
    status, output = run(
        [
            f"a waits - echo a1; touch a; {until('b')}; echo a2 >&2; seq 100000; touch c",
            f"b computes - {until('a')}; echo b1; touch b; {until('c')}; echo b2",
        ]
    )
    assert (status, results(output)) == (0, {"a": "passed", "b": "passed"})
    numbers = "".join(f"{number + 1}\n" for number in range(100000))
    assert f"\na1\na2\n{numbers}=== a passed in " in output
    assert "\nb1\nb2\n=== b passed in " in output


@pytest.mark.parametrize("failure", ["exit 3", "false; true", "false | cat", "kill -KILL $$"])
def test_a_failure_fails_the_run_and_holds_back_only_what_needs_it(failure):
    rows = [f"a computes - {failure}", "b waits a true", "c waits b true", "d computes - true"]
    status, output = run(rows)
    assert status == 1
    assert results(output) == {"a": "FAILED", "b": "not run", "c": "not run", "d": "passed"}


def test_a_step_starts_after_all_that_it_needs():
    rows = ["a waits - sleep 0.5; touch a", "b computes - touch b", "c computes a,b cat a b"]
    assert run(rows)[0] == 0


def test_a_full_lane_makes_a_step_wait():
    rows = [f"{name} waits - sleep 0.5; touch done" for name in "ab"]
    assert run([*rows, "c waits - cat done"])[0] == 0


def test_only_the_steps_that_compute_give_way():
    run(["a waits - nice >a", "b computes - nice >b"])
    own = os.nice(0)
    assert [int(Path(name).read_text()) for name in "ab"] == [own, min(own + 10, 19)]


@pytest.mark.parametrize(
    "names, expected",
    [
        (["test"], ["get", "build", "test"]),
        (["test-go"], ["test-go-old", "test-go-new"]),
        (["get", "test-go-new"], ["get", "test-go-new"]),
    ],
)
def test_named_steps_run_with_what_they_need(names, expected):
    needs = {"get": "-", "build": "get", "test": "build", "test-go-old": "-", "test-go-new": "-"}
    status, output = run([f"{name} waits {needs[name]} true" for name in needs], *names)
    assert (status, list(results(output))) == (0, expected)


@pytest.mark.parametrize(
    "rows, names, message",
    [
        (["a waits - true"], ["b"], "There is no step b"),
        (["a waits b true"], [], "a waits b true"),
        (["a sleeps - true"], [], "a sleeps - true"),
        (["a waits -"], [], "a waits -"),
        (["a waits - false", "a waits - true"], [], "two steps named a"),
        ([], [], "no steps"),
    ],
)
def test_a_mistake_is_refused(rows, names, message):
    status, output = run(rows, *names)
    assert status == 1 and message in output and "starts" not in output


def test_what_a_step_leaves_running_is_ended():
    assert run(["a waits - sleep 600 & echo $! >pid"])[0] == 0
    wait_until(lambda: has_ended("pid"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_step_may_clean_up_and_its_output_is_kept(number):
    serve = "sleep 600 & echo $! >pid; echo so far; touch ready; wait"
    runner = start([f"a waits - trap 'echo cleaned; exit 0' INT; {serve}", "b waits a true"])
    wait_until(Path("ready").exists)
    runner.send_signal(number)
    status, output = finish(runner)
    assert (status, results(output)["b"]) == (128 + number, "not run")
    assert "\nso far\ncleaned\n" in output
    wait_until(lambda: has_ended("pid"))
