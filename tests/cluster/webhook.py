"""A mutating admission webhook on loopback, with its own CA, that the real server calls."""

import base64
import contextlib
import copy
import json

from control_plane import make_certificate, wait_until
from registries import path_of
from stand_in import StandIn


def encode(data):
    return base64.b64encode(data).decode()


def review_with(mutate):
    def step(exchange):
        review = json.loads(exchange.body)
        request = review.pop("request")
        spec = copy.deepcopy(request["object"]["spec"])
        mutate(spec["template"]["spec"])
        patch = [{"op": "replace", "path": "/spec", "value": spec}]
        response = {"uid": request["uid"], "allowed": True, "patchType": "JSONPatch"}
        response["patch"] = encode(json.dumps(patch).encode())
        exchange.answer(review | {"response": response}, 200, {"Content-Type": "application/json"})

    return step


def configuration_for(url, authority, namespace):
    rule = {"apiGroups": ["apps"], "apiVersions": ["v1"], "resources": ["deployments"]}
    hook = {
        "name": "pods.example.com",
        "clientConfig": {"url": url, "caBundle": encode(authority.read_bytes())},
        "rules": [rule | {"operations": ["CREATE", "UPDATE"]}],
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "timeoutSeconds": 30,
    }
    return {
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "MutatingWebhookConfiguration",
        "metadata": {"name": namespace},
        "webhooks": [hook],
    }


def is_called(cluster, namespace, server):
    """The server takes a moment to notice a new webhook."""
    labels = {"app": "probe"}
    pod = {"containers": [{"name": "probe", "image": "example.com/probe:1"}]}
    template = {"metadata": {"labels": labels}, "spec": pod}
    spec = {"selector": {"matchLabels": labels}, "template": template}
    path = cluster.path("apps/v1", "Deployment", None, namespace)
    cluster.request("POST", f"{path}?dryRun=All", {"metadata": {"name": "probe"}, "spec": spec})
    return server.requests


@contextlib.contextmanager
def mutating_webhook(cluster, namespace, folder, mutate):
    """`mutate` changes the pod of each Deployment that is written in this namespace."""
    authority, _ = make_certificate(folder / "webhook-ca", "/CN=webhook-ca")
    certificate = make_certificate(
        folder / "webhook", "/CN=webhook", folder / "webhook-ca", "IP:127.0.0.1"
    )
    with StandIn([review_with(mutate)], certificate) as server:
        configuration = cluster.create(configuration_for(server.url, authority, namespace))
        try:
            wait_until(lambda: is_called(cluster, namespace, server))
            yield server
        finally:
            cluster.request("DELETE", path_of(cluster, configuration))
