"""A varied fleet of devfile registries. A registry depends on nothing but its number."""

import copy
import json
import random
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import yaml
from drifts import DRIFTS

EXAMPLE_FILE = Path(__file__).resolve().parents[2] / "docs/examples/headless/resource.yaml"
EXAMPLE = yaml.safe_load(EXAMPLE_FILE.read_text())
WORDS = ["catalog", "stacks", "samples", "java-runtimes", "edge", "platform-templates", "ml"]
NAMESPACE_PREFIX = "team-"
NAMESPACES = [f"{NAMESPACE_PREFIX}{word}-{number}" for word in WORDS for number in range(7)]
KINDS = [
    (EXAMPLE["apiVersion"], EXAMPLE["kind"]),
    ("apps/v1", "Deployment"),
    ("v1", "Service"),
    ("v1", "ConfigMap"),
    ("v1", "PersistentVolumeClaim"),
    ("networking.k8s.io/v1", "Ingress"),
]


@dataclass
class Registry:
    resource: dict
    desired: dict  # The Deployment that it should have.
    objects: dict  # What it does have, by kind.
    drifted_kind: str | None
    neighbour: dict  # A Deployment that has nothing to do with it.

    @property
    def key(self):
        return key_of(self.resource["metadata"])


def key_of(named):
    return named["namespace"], named["name"]


def optional_fields(chance):
    """Parts of a spec, each after the share of registries that have it."""
    version = f"v1.{chance.randrange(20)}.{chance.randrange(5)}"
    size = f"{chance.randrange(1, 20)}Gi"
    return [
        (0.3, {"headless": True}),
        (0.2, {"storage": {"enabled": True, "registryVolumeSize": size}}),
        (0.2, {"tls": {"enabled": False}}),
        (0.3, {"tls": {"enabled": True, "secretName": f"{chance.choice(WORDS)}-tls"}}),
        (0.5, {"devfileIndex": {"image": f"registry.example.com/index:{version}"}}),
        (0.2, {"ociRegistry": {"imagePullPolicy": "IfNotPresent"}}),
        (0.2, {"registryViewer": {"image": f"registry.example.com/viewer:{version}"}}),
        (0.4, {"telemetry": {"registryName": version, "key": chance.randbytes(16).hex()}}),
    ]


def make_resource(number):
    """Number 0 keeps the example's spec, so it is sure to have three containers."""
    chance = random.Random(f"resource {number}")
    name, namespace = f"{chance.choice(WORDS)}-{number}", chance.choice(NAMESPACES)
    domain = f"apps.{chance.choice(WORDS)}.example.com"
    resource = copy.deepcopy(EXAMPLE)
    resource["metadata"] = {"name": name, "namespace": namespace}
    resource["spec"]["k8s"]["ingressDomain"] = domain
    resource["status"]["url"] = f"https://{name}-devfile-registry-{namespace}.{domain}"
    for share, fields in optional_fields(chance):
        if number > 0 and chance.random() < share:
            resource["spec"] |= fields
    return resource


def make_neighbour(number):
    chance = random.Random(f"neighbour {number}")
    name = f"{chance.choice(WORDS)}-api-{number}"
    labels = {"app.kubernetes.io/name": name}
    container = {
        "name": "server",
        "image": f"registry.example.com/{name}:{chance.randbytes(4).hex()}",
        "ports": [{"name": "http", "containerPort": 8000}],
        "env": variables(chance.randrange(1, 12), chance),
        "resources": {"requests": {"cpu": f"{chance.randrange(1, 10)}00m", "memory": "128Mi"}},
        "readinessProbe": {"httpGet": {"path": "/ready", "port": "http"}},
    }
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": name, "namespace": chance.choice(NAMESPACES), "labels": labels},
        "spec": {
            "replicas": chance.randrange(1, 4),
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": {"containers": [container]}},
        },
    }


def variables(count, chance):
    return [{"name": f"SETTING_{i}", "value": chance.randbytes(6).hex()} for i in range(count)]


def as_list(items):
    """With its keys in kubectl's order: the kind comes after the items."""
    return {"apiVersion": "v1", "items": items, "kind": "List", "metadata": {"resourceVersion": ""}}


def render(program, resources):
    """The objects of each resource, by its key and then by kind."""
    command = [program, "render", "-f", "-", "-o", "json", "--show-secrets"]
    text = subprocess.check_output(command, input=json.dumps(as_list(resources)).encode())
    derived = defaultdict(dict)
    for obj in json.loads(text)["items"]:
        metadata = obj["metadata"]
        derived[metadata["namespace"], metadata["labels"]["devfileregistry_cr"]][obj["kind"]] = obj
    return derived


def make_registry(number, resource, objects):
    """Every tenth one drifts."""
    desired = objects["Deployment"]
    drifted_kind = None
    if number % 10 == 9:
        objects = copy.deepcopy(objects)
        drifted_kind = DRIFTS[number // 10 % len(DRIFTS)](objects)
    return Registry(resource, desired, objects, drifted_kind, make_neighbour(number))


def make_registries(program, numbers):
    resources = [make_resource(number) for number in numbers]
    derived = render(program, resources)
    return [
        make_registry(number, resource, derived[key_of(resource["metadata"])])
        for number, resource in zip(numbers, resources, strict=True)
    ]
