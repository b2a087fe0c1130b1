"""Figures, their goals, and the table that shows them."""

import operator
import os
import platform
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

RELATIONS = {"<=": operator.le, "<": operator.lt}
HEADINGS = ["Row", "Work", "Ours", "Against", "Its figure", "Ratio", "Goal", "Result"]


def duration(seconds):
    for unit, size in [("s", 1), ("ms", 1e-3)]:
        if seconds >= size:
            return f"{seconds / size:.2f} {unit}"
    return f"{seconds * 1e6:.1f} µs"


def mebibytes(size):
    return f"{size:.1f} MiB"


@dataclass
class Figure:
    work: str
    ours: float
    peer: str
    theirs: float
    goal: str  # For ours divided by theirs, such as "<= 1.25".
    show: Callable[[float], str] = duration

    def cells(self):
        relation, limit = self.goal.split()
        ratio = self.ours / self.theirs
        result = "met" if RELATIONS[relation](ratio, float(limit)) else "MISSED"
        ours, theirs = self.show(self.ours), self.show(self.theirs)
        return [self.work, ours, self.peer, theirs, f"{ratio:.3g}", self.goal, result]


def hardware():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / (1 << 30)
    cores = len(os.sched_getaffinity(0))
    return f"{model[1] if model else platform.machine()}, {cores} cores, {memory:.0f} GiB"


def markdown(results):
    """`results` holds pairs of a row's name and a figure."""
    lines = [HEADINGS, *([row, *figure.cells()] for row, figure in results)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
