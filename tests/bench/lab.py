"""What the benchmarks share: the programs, a scratch folder, and a server with the fleet."""

import json
import os
import sys
import time

import fleet
import loading
import verdicts
from measuring import measure

SMALL_FLEET = 1_000
LARGE_FLEET = 10_000


class Lab:
    def __init__(self, cluster, build, scale):
        self.cluster = cluster
        self.program = build / "specdrift"
        self.tools = build / "tests" / "bench"
        self.folder = cluster.folder / "bench"
        self.output = self.folder / "output"
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.folder),
            "KUBECONFIG": str(cluster.kubeconfig),
        }
        self.registries = []
        self._scale = scale
        self._started = time.monotonic()
        self.folder.mkdir()
        loading.prepare(cluster)

    def say(self, message):
        print(f"[{time.monotonic() - self._started:4.0f} s] {message}", file=sys.stderr)

    def scaled(self, size):
        """Never under ten, so that some registry has drifted."""
        return max(10, round(size * self._scale))

    def grow(self, size):
        """Have that many registries on the server, before scaling. Gives their number."""
        numbers = range(len(self.registries), self.scaled(size))
        if numbers:
            self.add_registries(numbers)
        return len(self.registries)

    def add_registries(self, numbers):
        self.say(f"Loading {len(numbers):,} registries")
        registries = fleet.make_registries(self.program, numbers)
        loading.load(self.cluster, registries)
        self.registries += registries
        self.say("Loaded")

    def write(self, name, text):
        path = self.folder / name
        path.write_text(text)
        return path

    def audit(self, *arguments, expected=None):
        """The cost of an audit, which must find just what was planted."""
        cost = measure(self, [self.program, "audit", "-o", "json", "--exit-zero", *arguments])
        entries = json.loads(self.output.read_bytes())["resources"]
        verdicts.check(entries, expected or verdicts.planted(self.registries))
        return cost


def compact(value):
    return json.dumps(value, separators=(",", ":"))
