#!/usr/bin/env python3
"""A small operator with a common bug, to try `specdrift probe` on. It runs only in the sandbox."""

import json
import os
import time
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

Json = dict[str, Any]

with open(os.environ["KUBECONFIG"]) as kubeconfig:
    SERVER = json.load(kubeconfig)["clusters"][0]["cluster"]["server"]
NAMESPACE = os.environ["WATCH_NAMESPACE"]
SHELVES = f"{SERVER}/apis/example.com/v1/namespaces/{NAMESPACE}/shelves"
DEPLOYMENTS = f"{SERVER}/apis/apps/v1/namespaces/{NAMESPACE}/deployments"


def deployment_for(shelf: Json) -> Json:
    name, spec = shelf["metadata"]["name"], shelf.get("spec", {})
    title = {"name": "TITLE", "value": spec.get("title") or "Books"}
    containers: list[Json] = [{"name": "server", "image": "example.com/shelf:1", "env": [title]}]
    if not spec.get("headless"):
        containers.append({"name": "viewer", "image": "example.com/viewer:1"})
    owner = {"apiVersion": "example.com/v1", "kind": "Shelf", "name": name, "controller": True}
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": name, "ownerReferences": [owner | {"uid": shelf["metadata"]["uid"]}]},
        "spec": {
            "selector": {"matchLabels": {"app": name}},
            "template": {"metadata": {"labels": {"app": name}}, "spec": {"containers": containers}},
        },
    }


def send(method: str, url: str, body: Json) -> None:
    form = "strategic-merge-patch+json" if method == "PATCH" else "json"
    headers = {"Content-Type": f"application/{form}", "User-Agent": "shelf-operator"}
    urlopen(Request(url, json.dumps(body).encode(), headers, method=method)).close()


def reconcile(shelf: Json) -> None:
    deployment = deployment_for(shelf)
    try:
        # The bug: a merge patch adds and changes containers, but never removes one.
        send("PATCH", f"{DEPLOYMENTS}/{shelf['metadata']['name']}", deployment)
    except HTTPError as error:
        if error.code != 404:
            raise
        send("POST", DEPLOYMENTS, deployment)


# Each new watch begins with every Shelf, so a write that has failed is tried again.
while True:
    try:
        for line in urlopen(f"{SHELVES}?watch=true"):
            event = json.loads(line)
            if event["type"] in ("ADDED", "MODIFIED"):
                reconcile(event["object"])
    except OSError as error:
        print(error, flush=True)
        time.sleep(1)
