"""Measures specdrift beside its peers. Run it with `make bench`, and these settings:

BENCH=row,row    only these rows: narrow live kubectl memory dump yaml parsed text scaling growth
                 doctor watch operator
BENCH_SCALE=0.1  multiplies every size; the goals are meant for 1
KEEP=1           leaves the loaded server and the input files in place, until interrupted

A missed goal is printed. A wrong verdict fails the run.
"""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

import row_files
import row_growth
import row_live
import row_narrow
import row_operator
import row_pairs
import row_watch
import table
from control_plane import ControlPlane
from lab import Lab
from verdicts import BenchError

# The fleet only grows, so whatever needs the large one comes last.
STEPS = [
    ("narrow", row_narrow.narrow),
    ("parsed", row_pairs.parsed),
    ("text", row_pairs.text),
    ("operator", row_operator.memory),
    ("scaling", row_pairs.scaling),
    ("scaling", row_files.scaling),
    ("growth", row_growth.growth),
    ("dump", row_files.dump),
    ("yaml", row_files.as_yaml),
    ("doctor", row_files.doctor),
    ("live", row_live.small),
    ("kubectl", row_live.kubectl),
    ("watch", row_watch.memory),
    ("live", row_live.large),
    ("memory", row_live.memory),
]
ROWS = [
    "narrow",
    "live",
    "kubectl",
    "memory",
    "dump",
    "yaml",
    "parsed",
    "text",
    "operator",
    "scaling",
    "growth",
    "doctor",
    "watch",
]


def read_settings():
    rows = os.environ["BENCH"].split(",") if os.environ.get("BENCH") else ROWS
    with suppress(ValueError):
        scale = float(os.environ.get("BENCH_SCALE") or 1)
        if scale > 0 and set(rows) <= set(ROWS):
            return rows, scale
    sys.exit(__doc__)


def print_results(lab, results):
    version = lab.cluster.request("GET", "/version")["gitVersion"]
    print(f"\n{table.hardware()}, shared with kube-apiserver {version} and etcd.")
    print("A ratio is our figure divided by the other, so less is better.\n")
    print(table.markdown(sorted(results, key=lambda result: ROWS.index(result[0]))), flush=True)


def run_rows(lab, rows):
    results = []
    for row, step in STEPS:
        if row in rows:
            for figure in step(lab):
                lab.say(" | ".join(figure.cells()))
                results.append((row, figure))
    print_results(lab, results)


def keep(lab):
    print(f"\nexport KUBECONFIG={lab.cluster.kubeconfig}")
    print(f"The input files are in {lab.folder}. To stop: Ctrl-C, or kill {os.getpid()}")
    sys.stdout.flush()
    with suppress(KeyboardInterrupt):
        signal.pause()


def main():
    rows, scale = read_settings()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ControlPlane(audit=False) as cluster:
        lab = Lab(cluster, Path(os.environ["SPECDRIFT_BUILD"]), scale)
        run_rows(lab, rows)
        if os.environ.get("KEEP") == "1":
            keep(lab)


if __name__ == "__main__":
    try:
        main()
    except BenchError as error:
        sys.exit(f"bench: {error}")
    except KeyboardInterrupt:
        sys.exit("bench: interrupted")
