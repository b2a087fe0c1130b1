"""Edits of one place in a stored object. Each knows the path by which a report names that place."""

import copy
import json
import re
from dataclasses import dataclass

POD = ("spec", "template", "spec")
# The server copies one of these to the other, so an edit of either is an edit of two places.
TWINS = ("serviceAccount", "serviceAccountName")


@dataclass
class Edit:
    sort: str
    steps: tuple  # Names of fields, and for an item of a keyed list the map of its keys.
    value: object

    @property
    def path(self):
        return "".join(map(spelt, self.steps)).removeprefix(".")

    def applied_to(self, obj):
        obj = parent = copy.deepcopy(obj)
        for step, following in zip(self.steps, self.steps[1:], strict=False):
            if isinstance(step, str):
                parent.setdefault(step, {} if isinstance(following, str) else [])
            parent = find(parent, [step])
        if isinstance(self.steps[-1], str):
            parent[self.steps[-1]] = self.value
        else:
            parent.append(self.steps[-1] | self.value)
        return obj


def spelt(step):
    if isinstance(step, dict):
        return f"[{'/'.join(str(value) for _, value in sorted(step.items()))}]"
    return f".{step}" if re.fullmatch(r"\w+", step) else f'["{step}"]'


def find(value, steps):
    for step in steps:
        if isinstance(step, str):
            value = (value or {}).get(step)
        else:
            value = next((item for item in value or [] if step.items() <= item.items()), None)
    return value


# ---- Changes ----


def owned_places(fields, steps):
    """The places that the server tracks as one value, apart from the keys of list items."""
    if not fields:
        yield steps
    for name, below in fields.items():
        if name.startswith("k:"):
            yield from owned_places(below, (*steps, json.loads(name[2:])))
        elif name.startswith("f:") and not (isinstance(steps[-1], dict) and name[2:] in steps[-1]):
            yield from owned_places(below, (*steps, name[2:]))


def another(value, rng):
    """The value with one scalar in it changed."""
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return value + rng.randint(1, 3)
    if isinstance(value, str):
        return f"1{value}" if value[:1].isdigit() else value + rng.choice("xyz")
    value = copy.copy(value)
    if value:
        key = rng.choice(sorted(value) if isinstance(value, dict) else range(len(value)))
        value[key] = another(value[key], rng)
    return value


def sort_of_change(steps, value):
    if isinstance(value, list | dict):
        return "changed atomic value"
    if steps[0] == "data" or steps[-2] in ("labels", "annotations", "limits", "requests"):
        return "changed map key"
    return "changed list item" if isinstance(steps[-2], dict) else "changed scalar"


def changes(obj, rng):
    for entry in obj["metadata"]["managedFields"]:
        for top in ("spec", "data"):
            for steps in owned_places(entry["fieldsV1"].get(f"f:{top}", {".": {}}), (top,)):
                old = find(obj, steps)
                if steps[-1] not in TWINS and (new := another(old, rng)) != old:
                    yield Edit(sort_of_change(steps, old), steps, new)


# ---- Additions ----


def additions_to_container(at, word):
    yield Edit("added scalar", (*at, "workingDir"), f"/{word}")
    yield Edit("added scalar", (*at, "tty"), True)
    yield Edit("added scalar", (*at, "securityContext", "runAsGroup"), 7)
    yield Edit("added list item", (*at, "env", {"name": word.upper()}), {"value": "1"})
    yield Edit("added list item", (*at, "ports", {"containerPort": 7, "protocol": "TCP"}), {})
    yield Edit("added map key", (*at, "resources", "requests", "ephemeral-storage"), "1Gi")
    yield Edit("added atomic value", (*at, "command"), ["sleep", word])
    yield Edit("added atomic value", (*at, "envFrom"), [{"secretRef": {"name": word}}])


def additions_to_pod(word):
    yield Edit("added scalar", (*POD, "hostPID"), True)
    yield Edit("added scalar", (*POD, "priorityClassName"), word)
    yield Edit("added list item", (*POD, "containers", {"name": word}), {"image": "shell:1"})
    yield Edit("added list item", (*POD, "initContainers", {"name": word}), {"image": "shell:1"})
    yield Edit("added list item", (*POD, "volumes", {"name": word}), {"hostPath": {"path": "/"}})
    yield Edit("added map key", ("spec", "template", "metadata", "labels", word), "1")
    yield Edit("added map key", ("spec", "template", "metadata", "annotations", f"a.b/{word}"), "1")
    yield Edit("added atomic value", (*POD, "tolerations"), [{"key": word, "operator": "Exists"}])
    yield Edit("added atomic value", (*POD, "nodeSelector"), {"disk": word})


def possible_additions(obj, word):
    if obj["kind"] == "ConfigMap":
        yield Edit("added map key", ("data", f"{word}.ini"), "1")
    elif obj["kind"] == "Service":
        port = {"port": 7, "protocol": "TCP"}
        yield Edit("added scalar", ("spec", "publishNotReadyAddresses"), True)
        yield Edit("added list item", ("spec", "ports", port), {"name": word})
        yield Edit("added atomic value", ("spec", "externalIPs"), ["192.0.2.7"])
    elif obj["kind"] == "Deployment":
        yield Edit("added scalar", ("spec", "minReadySeconds"), 7)
        yield from additions_to_pod(word)
        for container in find(obj, POD)["containers"]:
            at = (*POD, "containers", {"name": container["name"]})
            yield from additions_to_container(at, word)


def additions(obj, rng):
    word = "".join(rng.choices("bcdfghjklm", k=6))
    return [edit for edit in possible_additions(obj, word) if find(obj, edit.steps) is None]
