"""The memory of a Go operator that edits large ConfigMaps."""

import os
import subprocess
from pathlib import Path

from measuring import in_turns, measure
from table import Figure, mebibytes
from verdicts import BenchError

# The number of ConfigMaps, and the KiB of each.
SIZES = [(20, 100), (4, 900)]


def editor(lab, program, method, count, kib):
    """A contender that gives the peak of one edit of all the ConfigMaps."""
    namespace = lab.cluster.create_namespace()
    edition = 0

    def run():
        nonlocal edition
        edition += 1
        arguments = [method, lab.cluster.kubeconfig, namespace, count, kib, edition]
        peak = measure(lab, [program, *map(str, arguments)]).peak
        stored = lab.cluster.get("v1", "ConfigMap", namespace=namespace)["items"]
        if [each["data"]["text"] for each in stored] != [str(edition % 10) * (kib << 10)] * count:
            raise BenchError(f"{method} left the wrong ConfigMaps")
        return peak

    run()  # This one creates them.
    return run


def memory(lab):
    program = lab.tools / "go-operator"
    folder = Path(__file__).with_name("go")
    command = ["go", "build", "-o", program, "./operator"]
    subprocess.run(command, cwd=folder, env=os.environ | {"CGO_ENABLED": "0"}, check=True)
    for count, kib in SIZES:
        methods = ["set", "create-or-update"]
        ours, theirs = in_turns(*(editor(lab, program, each, count, kib) for each in methods))
        work = f"A Go operator edits {count} ConfigMaps of {kib} KiB, peak memory"
        yield Figure(work, ours, "CreateOrUpdate", theirs, "<= 2", mebibytes)
