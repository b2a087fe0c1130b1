"""Writes a fleet as its users and controllers would, so the server makes real managedFields."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import yaml
from fleet import NAMESPACES
from registries import merge

WRITERS = 4


def prepare(cluster):
    cluster.install_crd(yaml.safe_load(Path(__file__).with_name("registries.yaml").read_text()))
    for namespace in NAMESPACES:
        cluster.create_namespace(namespace)


def in_parallel(write, items):
    pool = ThreadPoolExecutor(WRITERS)
    try:
        list(pool.map(write, items))
    finally:
        pool.shutdown(cancel_futures=True)


def condition(kind, reason, message):
    times = dict.fromkeys(["lastUpdateTime", "lastTransitionTime"], "2025-01-01T00:00:00Z")
    return {"type": kind, "status": "True", "reason": reason, "message": message} | times


def roll_out(cluster, deployment):
    """What the Deployment controller writes once all pods are up."""
    counts = ["replicas", "updatedReplicas", "readyReplicas", "availableReplicas"]
    status = dict.fromkeys(counts, deployment["spec"]["replicas"])
    status["observedGeneration"] = 1
    status["conditions"] = [
        condition("Available", "MinimumReplicasAvailable", "Deployment has minimum availability."),
        condition("Progressing", "NewReplicaSetAvailable", "ReplicaSet has progressed."),
    ]
    merge(cluster, deployment, {"status": status}, "kube-controller-manager", "/status")


def owned_by(owner, obj):
    reference = {key: owner[key] for key in ["apiVersion", "kind"]}
    reference |= {key: owner["metadata"][key] for key in ["name", "uid"]}
    reference |= {"controller": True, "blockOwnerDeletion": True}
    return obj | {"metadata": obj["metadata"] | {"ownerReferences": [reference]}}


def load_registry(cluster, registry):
    resource = registry.resource
    owner = cluster.create(resource | {"status": {}}, "kubectl-create")
    merge(cluster, resource, {"status": resource["status"]}, "manager", "/status")
    for obj in registry.objects.values():
        cluster.create(owned_by(owner, obj), "manager")
    roll_out(cluster, registry.objects["Deployment"])
    cluster.create(registry.neighbour, "helm")
    roll_out(cluster, registry.neighbour)


def load(cluster, registries):
    in_parallel(lambda registry: load_registry(cluster, registry), registries)
