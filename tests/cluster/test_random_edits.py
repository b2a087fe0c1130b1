"""After seeded random hand edits, the server accepts every patch, and no second one follows.

$SPECDRIFT_SEED chooses other edits.
"""

import collections
import json
import os
import random

import pytest
from built_in import BUILT_IN, at_home, read_fixture, store_derived
from control_plane import ApiError
from hand_edits import THEMES, edited
from program import run
from registries import OPERATOR, as_list, path_of

SEED = os.environ.get("SPECDRIFT_SEED", "1")
PAIRS_PER_THEME = 12
ROUNDS_PER_MODE = 4
MODES = [(), ("--strict",), ("--keep-overrides",)]


def first_accepted(send, obj, theme, rng):
    """Edit the object until the server takes it. Gives the edited object and the server's."""
    for _ in range(6):
        candidate = edited(obj, theme, rng)
        try:
            return candidate, send(candidate)
        except ApiError as error:
            if error.status not in (403, 422):
                raise
    return obj, send(obj)


def edit_by_hand(cluster, live, theme, rng):
    def update(obj):
        return cluster.request("PUT", path_of(cluster, obj), obj, manager="kubectl-edit")

    return first_accepted(update, live, theme, rng)[1]


def roots_that_must_not_be(obj):
    """The containers that a kubelet would refuse, which the server does not check."""
    pod = obj.get("spec", {}).get("template", {}).get("spec", {})
    contexts = {
        container["name"]: pod.get("securityContext", {}) | container.get("securityContext", {})
        for container in pod.get("containers", [])
    }
    return {
        name
        for name, context in contexts.items()
        if context.get("runAsNonRoot") and context.get("runAsUser") == 0
    }


def try_patches(cluster, compare, objects, tally):
    """`compare` gives the report's objects for a list of live ones."""
    by_name = {(obj["kind"], obj["metadata"]["name"]): obj for obj in objects}
    for entry in compare(objects):
        tally[entry["action"]] += 1
        if "patch" not in entry:
            continue
        live = by_name[entry["kind"], entry["name"]]
        story = f"{json.dumps(entry)}\n{json.dumps(live.get('spec'))}"
        path = f"{path_of(cluster, live)}?dryRun=All&fieldManager=specdrift"
        try:
            after = cluster.request("PATCH", path, entry["patch"], "application/json-patch+json")
        except ApiError as error:
            pytest.fail(f"{error}\n{story}")
        assert roots_that_must_not_be(after) <= roots_that_must_not_be(live), story
        by_name[entry["kind"], entry["name"]] = after
        tally["sent"] += 1
    again = [entry for entry in compare(list(by_name.values())) if "patch" in entry]
    assert not again, "\n".join(json.dumps([entry["name"], entry["findings"]]) for entry in again)


def objects_of(result):
    assert result.status in (0, 1), result.err
    return result.objects


# ---- Pairs with no spec ----

SELECTOR = {"matchLabels": {"app": "a"}}
SERVER = {
    "name": "server",
    "image": "example.com/server:1",
    "ports": [{"name": "web", "containerPort": 8080}],
    "env": [{"name": "A", "value": "1"}, {"name": "B", "value": "$(A)"}],
    "volumeMounts": [{"name": "v", "mountPath": "/v"}],
}
POD = {
    "containers": [
        SERVER,
        {"name": "helper", "image": "helper:1", "ports": [{"containerPort": 90}]},
    ],
    "volumes": [
        {"name": "v", "emptyDir": {}},
        {"name": "w", "persistentVolumeClaim": {"claimName": "w"}},
    ],
}
WORKLOAD = {"selector": SELECTOR, "template": {"metadata": {"labels": {"app": "a"}}, "spec": POD}}
CLAIM = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
TARGET = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "elsewhere"}
STARTS = {
    "Deployment": ("apps/v1", WORKLOAD),
    "DaemonSet": ("apps/v1", WORKLOAD),
    "StatefulSet": ("apps/v1", WORKLOAD),
    "Service": ("v1", {"selector": {"app": "a"}, "ports": [{"name": "http", "port": 80}]}),
    "PersistentVolumeClaim": ("v1", CLAIM),
    "ConfigMap": ("v1", None),
    "HorizontalPodAutoscaler": ("autoscaling/v2", {"scaleTargetRef": TARGET, "maxReplicas": 5}),
    "PodDisruptionBudget": ("policy/v1", {"selector": SELECTOR}),
}


def make_pair(cluster, start, theme, rng):
    """The operator made one version and now desires another, and somebody edited in between."""
    path = cluster.path(start["apiVersion"], start["kind"], None, start["metadata"]["namespace"])

    def try_out(obj):
        return cluster.request("POST", f"{path}?dryRun=All", obj)

    desired, _ = first_accepted(try_out, start, theme, rng)
    first = rng.choice([start, desired])
    _, live = first_accepted(lambda obj: cluster.create(obj, OPERATOR), first, theme, rng)
    return desired, edit_by_hand(cluster, live, theme, rng)


def test_pairs_with_no_spec(cluster, namespace, tmp_path):
    rng = random.Random(SEED)
    pairs = []
    for kind, (api_version, spec) in STARTS.items():
        for theme in [*THEMES[kind]] * PAIRS_PER_THEME:
            metadata = {"name": f"{theme}-{len(pairs)}", "namespace": namespace}
            start = {"apiVersion": api_version, "kind": kind, "metadata": metadata}
            pairs.append(make_pair(cluster, start | ({"spec": spec} if spec else {}), theme, rng))
    desired = tmp_path / "desired.json"
    desired.write_text(as_list([pair[0] for pair in pairs]))
    tally = collections.Counter()
    for mode in MODES:
        flags = ("-o", "json", "--show-secrets", "--manager", OPERATOR, *mode)

        def compare(objects, flags=flags):
            return objects_of(run("diff", desired, "-", *flags, input=as_list(objects)))

        try_patches(cluster, compare, [pair[1] for pair in pairs], tally)
    # Withholding everything would pass too, and so would edits that never conflict.
    assert tally["sent"] > len(pairs) and tally["manual"] > len(pairs) / 10, tally


# ---- The built-in specs ----


@pytest.mark.parametrize("name", BUILT_IN)
def test_objects_of_a_built_in_spec(cluster, name):
    rng = random.Random(SEED + name)
    resource, flags = read_fixture(name)
    tally = collections.Counter()

    def compare(objects):
        given = as_list([resource, *at_home(resource, objects)])
        command = ("audit", "-f", "-", "-o", "json", "--show-secrets", "--manager", OPERATOR)
        return objects_of(run(*command, *flags, *mode, input=given))

    for mode in MODES:
        objects = list(store_derived(cluster, cluster.create_namespace(), resource, flags))
        assert "Deployment" in [obj["kind"] for obj in objects], mode
        for _ in range(ROUNDS_PER_MODE):
            for i, obj in enumerate(objects):
                objects[i] = edit_by_hand(cluster, obj, rng.choice([*THEMES[obj["kind"]]]), rng)
            try_patches(cluster, compare, objects, tally)
    assert tally["sent"] >= ROUNDS_PER_MODE, tally
