"""The memory of `audit --watch`, while the real server sends it event after event."""

import json
import math
import re
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import loading
import verdicts
from control_plane import wait_until
from lab import SMALL_FLEET
from registries import merge, path_of
from table import Figure, mebibytes

EVENTS = 100_000
STAGES = 10
SCRATCH_OBJECTS = 8
EVENTS_IN_A_STIR = 4 + 2 * SCRATCH_OBJECTS


def set_app(cluster, registry, app):
    selector = {"spec": {"selector": {"app": app}}}
    merge(cluster, registry.objects["Service"], selector, "manager")


def break_service(cluster, registry):
    set_app(cluster, registry, "elsewhere")


def mend_service(cluster, registry):
    set_app(cluster, registry, registry.objects["Service"]["spec"]["selector"]["app"])


def come_and_go(cluster, registry, stamp):
    """Objects whose names are never reused, to expose memory that is kept for each name."""
    namespace, _ = registry.key
    for number in range(SCRATCH_OBJECTS):
        metadata = {"name": f"scratch-{stamp}-{number}", "namespace": namespace}
        scratch = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}
        cluster.create(scratch | {"data": {"stamp": stamp}}, "helm")
        cluster.request("DELETE", path_of(cluster, scratch))


def stir(cluster, registry, stamp):
    """Each write is one event. The registry drifts meanwhile, and ends in sync."""
    break_service(cluster, registry)
    for obj in [registry.resource, registry.objects["Deployment"]]:
        merge(cluster, obj, {"metadata": {"labels": {"stamp": stamp}}}, "kubectl-label")
    come_and_go(cluster, registry, stamp)
    mend_service(cluster, registry)


def stir_many(cluster, registries, numbers):
    def stir_one(number):
        stir(cluster, registries[number % len(registries)], str(number))

    loading.in_parallel(stir_one, numbers)


class Watcher:
    def __init__(self, process, lines):
        self._process = process
        self._lines = lines
        self._unfinished = ""
        self._entries = {}

    def resident(self):
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(re.search(r"VmRSS:\s*(\d+) kB", status)[1]) / 1024

    def expect(self, expected):
        with suppress(TimeoutError):
            wait_until(lambda: verdicts.found(self._latest()) == expected)
        verdicts.check(self._latest(), expected)

    def _latest(self):
        if self._process.poll() is not None:
            raise verdicts.BenchError(f"the watch exited with {self._process.returncode}")
        *whole, self._unfinished = (self._unfinished + self._lines.read()).split("\n")
        self._entries |= {verdicts.key_of(entry): entry for entry in map(json.loads, whole)}
        return self._entries.values()


@contextmanager
def watching(lab):
    command = [lab.program, "audit", "-A", "--watch", "--settle", "0s", "-o", "json"]
    with (
        lab.output.open("w") as output,
        lab.output.open() as lines,
        subprocess.Popen(command, env=lab.environment, stdout=output) as process,
    ):
        try:
            yield Watcher(process, lines)
        finally:
            process.kill()


def catch_up(lab, watcher, registry):
    """A fresh drift, seen to come and go, shows that the watch is still following."""
    planted = verdicts.planted(lab.registries)
    break_service(lab.cluster, registry)
    watcher.expect(planted | {registry.key: ("drifted", ["Service"])})
    mend_service(lab.cluster, registry)
    watcher.expect(planted)


def memory(lab):
    """Flat means that after the first tenth of the events, it grows by no more than a tenth."""
    lab.grow(SMALL_FLEET)
    in_sync = [each for each in lab.registries if not each.drifted_kind]
    stirs = math.ceil(lab.scaled(EVENTS) / STAGES / EVENTS_IN_A_STIR)
    samples = []
    with watching(lab) as watcher:
        watcher.expect(verdicts.planted(lab.registries))
        for stage in range(STAGES):
            stir_many(lab.cluster, in_sync, range(stage * stirs, (stage + 1) * stirs))
            catch_up(lab, watcher, in_sync[0])
            samples.append(watcher.resident())
    lab.say("Resident MiB after each tenth: " + " ".join(f"{size:.1f}" for size in samples))
    events = stirs * EVENTS_IN_A_STIR
    work, peer = f"Watch over {STAGES * events:,} events, most resident", f"after {events:,}"
    yield Figure(work, max(samples), peer, samples[0], "<= 1.1", mebibytes)
