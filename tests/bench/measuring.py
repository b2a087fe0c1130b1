"""What a command costs, and medians over interleaved repeats."""

import subprocess
from statistics import median
from typing import NamedTuple

from verdicts import BenchError

REPEATS = 5
MIB = 1 << 20


class Cost(NamedTuple):
    wall: float
    cpu: float  # User plus system, in seconds.
    peak: float  # Resident, in MiB.


def measure(lab, command, statuses=(0,)):
    """Run a command, with its output going to `lab.output`."""
    figures = lab.folder / "cost"
    with lab.output.open("wb") as output:
        result = subprocess.run(
            [lab.tools / "meter", figures, *command],
            env=lab.environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            text=True,
        )
    if result.returncode not in statuses:
        raise BenchError(f"{command[0]} exited with {result.returncode}: {result.stderr[-2000:]}")
    wall, cpu, peak_kib = map(float, figures.read_text().split())
    return Cost(wall, cpu, peak_kib / 1024)


def in_turns(*contenders, repeats=REPEATS):
    """The median result of each. They take turns, so that a busy spell slows them all alike."""
    rounds = [[contender() for contender in contenders] for _ in range(repeats)]
    return [median_of(results) for results in zip(*rounds, strict=True)]


def median_of(results):
    if isinstance(results[0], Cost):
        return Cost(*map(median, zip(*results, strict=True)))
    return median(results)
