"""Audits of a real API server: against curl, against kubectl diff, and in memory."""

import re
import subprocess
from functools import cache

import listing
from fleet import as_list
from lab import LARGE_FLEET, SMALL_FLEET, compact
from measuring import in_turns, measure
from table import Figure, mebibytes
from verdicts import BenchError

LIVE = ["-A", "--settle", "0s"]
MEMORY_BUDGET_MIB = 64


def curl_command(cluster, urls):
    """One process and one connection. It is handed each page's token, so it parses nothing."""
    command = ["curl", "--disable", "--silent", "--show-error", "--fail", "--fail-early"]
    command += ["--http1.1", "--compressed", "--cacert", cluster.ca]
    command += ["--header", f"Authorization: Bearer {cluster.token}"]
    # The server indents its answers for a User-Agent that starts with "curl/".
    command += ["--user-agent", "bench"]
    return command + [word for url in urls for word in ["--output", "/dev/null", url]]


def collections_in(text):
    return sorted(set(re.findall(r"(\w+)\?\S*limit=", text)))


def check_same_kinds(lab, urls):
    command = [lab.program, "audit", *LIVE, "--verbose"]
    log = subprocess.run(command, env=lab.environment, capture_output=True, text=True).stderr
    ours, theirs = collections_in(log), collections_in(" ".join(urls))
    if ours != theirs:
        raise BenchError(f"the audit lists {ours}, but curl would list {theirs}")


@cache
def race_curl(lab, size):
    """The costs of the audit and of curl."""
    lab.grow(size)
    urls = listing.page_urls(lab.cluster)
    if size == SMALL_FLEET:  # It takes a whole audit, which is dear at the large size.
        check_same_kinds(lab, urls)
    curl = curl_command(lab.cluster, urls)
    repeats = 5 if size == SMALL_FLEET else 3
    return in_turns(lambda: lab.audit(*LIVE), lambda: measure(lab, curl), repeats=repeats)


def against_curl(lab, size):
    ours, curl = race_curl(lab, size)
    work = f"Live audit of {lab.scaled(size):,}, wall"
    goal = "<= 1.15" if size == SMALL_FLEET else "<= 1.25"
    return Figure(work, ours.wall, "curl", curl.wall, goal)


def small(lab):
    yield against_curl(lab, SMALL_FLEET)


def large(lab):
    yield against_curl(lab, LARGE_FLEET)


def memory(lab):
    ours, _ = race_curl(lab, LARGE_FLEET)
    work = f"Live audit of {lab.scaled(LARGE_FLEET):,}, peak"
    yield Figure(work, ours.peak, "budget", MEMORY_BUDGET_MIB, "<= 1", mebibytes)


def kubectl(lab):
    """kubectl is slow enough for one run to do. It has only the Deployments to compare."""
    work = f"Live audit of {lab.grow(SMALL_FLEET):,}, wall"
    desired = lab.write("desired.json", compact(as_list([each.desired for each in lab.registries])))
    diff = [lab.cluster.bin / "kubectl", "diff", "-f", desired]
    for peer, flags, goal in [
        ("kubectl diff", [], "<= 0.02"),
        ("kubectl diff --server-side", ["--server-side", "--force-conflicts"], "<= 0.1"),
    ]:
        [ours] = in_turns(lambda: lab.audit(*LIVE), repeats=3)
        theirs = measure(lab, diff + flags, statuses=[1])  # It has found differences.
        yield Figure(work, ours.wall, peer, theirs.wall, goal)
