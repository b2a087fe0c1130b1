"""Runs a table of steps side by side, and prints the output and the time of each.

    runner.py [STEP...] <TABLE

A row of the table has a name, a lane, the steps that must pass first (with commas between them,
or "-"), and a shell command. Of the steps that are ready, the one in the highest row starts first.
With names given, only those steps run, after the steps that they need.
"""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import IO

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
SECONDS_TO_CLEAN_UP = 20


@dataclass(frozen=True)
class Lane:
    width: int
    niceness: int


# Steps that mostly wait have time limits, so those that compute must give way to them.
LANES = {
    "waits": Lane(width=2, niceness=0),
    "computes": Lane(width=len(os.sched_getaffinity(0)), niceness=10),
}


@dataclass
class Step:
    name: str
    lane: Lane
    needs: list["Step"]
    command: str
    state: str = "not run"
    seconds: float = 0
    cpu_seconds: float = 0


class Job:
    """A running step. Its output is held back, so that no other step's is mixed into it."""

    def __init__(self, step: Step) -> None:
        print(f"--- {step.name} starts", flush=True)
        step.state = "running"
        self.step = step
        self.started = time.monotonic()
        self.output: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115
        # A new session would not do: Linux weighs niceness only among the processes of one.
        self.process = subprocess.Popen(
            ["nice", f"-n{step.lane.niceness}", "bash", "-euo", "pipefail", "-c", step.command],
            stdin=subprocess.DEVNULL,
            stdout=self.output,
            stderr=subprocess.STDOUT,
            process_group=0,
        )

    def send(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def poll(self) -> None:
        """If the step has ended, end what it left running, and print its output."""
        pid, status, usage = os.wait4(self.process.pid, os.WNOHANG)
        if not pid:
            return
        self.process.returncode = os.waitstatus_to_exitcode(status)
        self.send(signal.SIGKILL)
        step = self.step
        step.state = "FAILED" if status else "passed"
        step.seconds = time.monotonic() - self.started
        step.cpu_seconds = usage.ru_utime + usage.ru_stime
        print(f"\n=== {step.name}: {step.command}", flush=True)
        with self.output:
            self.output.seek(0)
            shutil.copyfileobj(self.output, sys.stdout.buffer)
        print(f"=== {step.name} {step.state} in {step.seconds:.0f} s\n", flush=True)


def read_table(lines: Iterable[str]) -> dict[str, Step]:
    steps: dict[str, Step] = {}
    for line in map(str.strip, lines):
        if not line or line.startswith("#"):
            continue
        try:
            name, lane, needs, command = line.split(maxsplit=3)
            needed = [steps[each] for each in needs.split(",") if each != "-"]
            step = Step(name, LANES[lane], needed, command)
        except (KeyError, ValueError):
            sys.exit(f"A row needs a name, a known lane, steps from above and a command: {line}")
        if steps.setdefault(name, step) is not step:
            sys.exit(f"There are two steps named {name}.")
    return steps


def select(steps: dict[str, Step], names: list[str]) -> list[Step]:
    """A name that is no step's stands for those that begin with it, as lint does for lint-go."""
    wanted: set[str] = set()
    for name in names or steps:
        matches = [name] if name in steps else [n for n in steps if n.startswith(f"{name}-")]
        if not matches:
            sys.exit(f"There is no step {name}. The steps are: {', '.join(steps)}")
        wanted.update(matches)
    for step in reversed(steps.values()):
        if step.name in wanted:
            wanted |= {each.name for each in step.needs}
    return [step for step in steps.values() if step.name in wanted]


def start_ready(steps: list[Step], jobs: list[Job]) -> None:
    for step in steps:
        has_room = sum(job.step.lane is step.lane for job in jobs) < step.lane.width
        is_ready = step.state == "not run" and all(each.state == "passed" for each in step.needs)
        if has_room and is_ready:
            jobs.append(Job(step))


def still_running(jobs: list[Job]) -> list[Job]:
    time.sleep(0.1)
    for job in jobs:
        job.poll()
    return [job for job in jobs if job.step.state == "running"]


def stop(jobs: list[Job]) -> None:
    """SIGINT comes first, since pytest then stops its servers and removes their files."""
    for number in signal.SIGINT, signal.SIGKILL:
        for job in jobs:
            job.send(number)
        deadline = time.monotonic() + SECONDS_TO_CLEAN_UP
        while jobs and time.monotonic() < deadline:
            jobs = still_running(jobs)


def run(steps: list[Step]) -> int:
    """Give the exit status. A failure holds back only the steps that need the one that failed."""
    received: list[int] = []
    for number in STOP_SIGNALS:
        signal.signal(number, lambda number, _: received.append(number))
    jobs: list[Job] = []
    try:
        while not received:
            start_ready(steps, jobs)
            if not jobs:
                return 0 if all(step.state == "passed" for step in steps) else 1
            jobs = still_running(jobs)
        return 128 + received[0]
    finally:
        stop([job for job in jobs if job.step.state == "running"])


def print_times(steps: list[Step], seconds: float) -> None:
    row = "{:<24}{:>9}{:>13}  {}".format
    print(row("Step", "Seconds", "CPU seconds", "Result"))
    for step in steps:
        print(row(step.name, round(step.seconds), round(step.cpu_seconds), step.state))
    failed = [step.name for step in steps if step.state != "passed"]
    result = f"FAILED or not run: {', '.join(failed)}" if failed else "passed"
    print(row("All", round(seconds), round(sum(step.cpu_seconds for step in steps)), result))


def main() -> int:
    steps = select(read_table(sys.stdin), sys.argv[1:])
    if not steps:
        sys.exit("The table has no steps.")
    started = time.monotonic()
    status = run(steps)
    print_times(steps, time.monotonic() - started)
    return status


if __name__ == "__main__":
    sys.exit(main())
