"""One desired Deployment and one live, timed inside a process."""

import copy
import json
import random
import subprocess
from functools import cache
from pathlib import Path

from fleet import variables
from lab import compact
from measuring import in_turns
from registries import path_of
from table import Figure
from verdicts import BenchError

FEW_VARIABLES = 500
ROUNDS = 15  # Each is so short that a busy moment can spoil it.


def timer(*command, drifted=False):
    """A contender that gives the seconds of one comparison."""

    def run():
        answer = json.loads(subprocess.check_output(command))
        if answer["needsUpdating"] != drifted:
            raise BenchError(f"wrong verdict from {' '.join(map(str, command))}")
        return answer["seconds"]

    return run


@cache
def go_program(lab):
    path = lab.tools / "go-pair"
    subprocess.run(["go", "build", "-o", path], cwd=Path(__file__).with_name("go"), check=True)
    return path


def example(lab):
    lab.grow(1)
    return lab.registries[0].desired


@cache
def example_files(lab):
    """The example as desired, with the server's defaults (which DeepEqual needs), and live."""
    desired = example(lab)
    live = lab.cluster.request("GET", path_of(lab.cluster, desired))
    forms = {"desired": desired, "defaulted": desired | {"spec": live["spec"]}, "live": live}
    return [lab.write(f"pair-{name}.json", compact(form)) for name, form in forms.items()]


def parsed(lab):
    desired, defaulted, live = example_files(lab)
    ours, theirs = in_turns(
        timer(lab.tools / "pair", desired, live),
        timer(go_program(lab), "deep-equal", defaulted, live),
        repeats=ROUNDS,
    )
    yield Figure("One pair, parsed", ours, "Semantic.DeepEqual", theirs, "<= 0.25")


def text(lab):
    desired, defaulted, live = example_files(lab)
    ours, theirs = in_turns(
        timer(go_program(lab), "binding", desired, live),
        timer(go_program(lab), "decode-and-deep-equal", defaulted, live),
        repeats=ROUNDS,
    )
    yield Figure("One pair from text, in Go", ours, "decoding and DeepEqual", theirs, "< 1")


def with_variables(deployment, env):
    deployment = copy.deepcopy(deployment)
    deployment["metadata"]["name"] = "many-variables"
    deployment["spec"]["template"]["spec"]["containers"][0]["env"] = env
    return deployment


def spoiled(env):
    """Of every thirty variables one is changed, one is missing and one is extra."""
    env = copy.deepcopy(env)
    for variable in env[::30]:
        variable["value"] = "changed"
    for variable in env[15::30]:
        variable["name"] += "_RETIRED"
    return env


def as_stored(cluster, obj):
    """With the defaults and managedFields that the server would give it."""
    path = cluster.path(obj["apiVersion"], obj["kind"], namespace=obj["metadata"]["namespace"])
    return cluster.request("POST", f"{path}?dryRun=All", obj, manager="manager")


def variables_timer(lab, count, drifted):
    env = variables(count, random.Random(count))
    desired = with_variables(example(lab), env)
    live = as_stored(lab.cluster, with_variables(desired, spoiled(env) if drifted else env))
    files = [
        lab.write(f"env-{count}-desired.json", compact(desired)),
        lab.write(f"env-{count}-{'drifted' if drifted else 'live'}.json", compact(live)),
    ]
    return timer(lab.tools / "pair", *files, drifted=drifted)


def scaling(lab):
    count = lab.scaled(FEW_VARIABLES)
    for state, drifted in [("in sync", False), ("drifted", True)]:
        timers = [variables_timer(lab, n, drifted) for n in [10 * count, count]]
        many, few = in_turns(*timers, repeats=ROUNDS)
        yield Figure(f"{10 * count:,} env vars, {state}", many, f"{count:,}", few, "<= 12")
