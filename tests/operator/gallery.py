#!/usr/bin/env python3
"""A small operator that is correct until FAULTS switches on some of these, parted by commas.

stale      The variable HEADLESS stays once `headless` has been true.
missing    An Ingress is only made with a new Gallery, never for a host that is added later.
leftover   The cache's Service stays when the cache is switched off.
refused    `tier` goes into the Deployment's selector, which cannot be changed.
crash      Removing `theme` ends the process.
loop       A `banner` that is changed has the ConfigMap written again and again.
panic      The `logLevel` debug ends the process, even in a new Gallery.
down       The cache's Service is deleted only by a process that has seen the cache switched on.
hasty      The status says that a spec is done before the Deployment has it, and is then believed.
careless   A write of the Deployment that fails counts as done.
once       The Service is only written in the pass that creates the Deployment.
patient    A Deployment is not changed until its rollout has finished.
revision   Each pass takes away the revision that the cluster has given the Deployment.
pair       While `image` changes, a change of `logLevel` is lost.

PAUSE is how many seconds it sleeps in each pass before it writes the Deployment. With LAZY,
a write that fails ends the process, and only a new process makes a deleted Deployment again.
"""

import base64
import os
import queue
import sys
import threading
import time

import derive
from api import Api, ApiError, Json, path_of

FAULTS = set(os.environ.get("FAULTS", "").split(","))
PAUSE = float(os.environ.get("PAUSE", "0"))
LAZY = "LAZY" in os.environ
SEEN_CACHES: set[str] = set()
CREATED: set[str] = set()


def container_of(deployment: Json) -> Json:
    container: Json = deployment["spec"]["template"]["spec"]["containers"][0]
    return container


def path_to(obj: Json) -> str:
    return path_of(obj["kind"], obj["metadata"]["namespace"], obj["metadata"]["name"])


class Pass:
    """Reconciles one Gallery once."""

    def __init__(self, api: Api, gallery: Json) -> None:
        self.api = api
        self.gallery = gallery
        self.spec: Json = gallery.setdefault("spec", {})
        self.status: Json = gallery.get("status", {})
        generation = gallery.get("metadata", {}).get("generation")
        self.is_seen = self.status.get("observedGeneration") == generation

    def run(self) -> None:
        login = self.spec.get("loginSecret")
        namespace = self.gallery["metadata"]["namespace"]
        if login and not self.api.find(path_of("Secret", namespace, login)):
            print(f"waiting for the Secret {login}", flush=True)
            return
        if "panic" in FAULTS and self.spec.get("logLevel") == "debug":
            raise NotImplementedError("debug")
        settings = self.write_settings()
        time.sleep(PAUSE)
        if "hasty" in FAULTS:
            self.write_status()
        is_new = self.write_deployment(settings)
        if "once" not in FAULTS or is_new:
            self.write(derive.service(self.gallery, "", 80))
        self.write_cache()
        self.write_ingress()
        self.write_status()

    def write_status(self) -> None:
        status = {"observedGeneration": self.gallery["metadata"]["generation"]}
        status |= {"theme": self.spec.get("theme"), "banner": self.spec.get("banner")}
        if not self.is_seen:
            self.api.call("PATCH", path_to(self.gallery) + "/status", {"status": status})

    def write(self, desired: Json, live: Json | None = None) -> Json:
        if live or self.api.find(path_to(desired)):
            return self.api.call("PUT", path_to(desired), desired)
        collection = path_of(desired["kind"], desired["metadata"]["namespace"])
        return self.api.call("POST", collection, desired)

    def delete(self, obj: Json) -> None:
        if self.api.find(path_to(obj)):
            self.api.call("DELETE", path_to(obj))

    def write_settings(self) -> Json:
        if "crash" in FAULTS and self.status.get("theme"):
            print(f"changing the theme to {self.spec['theme']}", flush=True)
        secret = derive.session_key(self.gallery)
        secret = self.api.find(path_to(secret)) or self.write(secret)
        settings = derive.settings(self.gallery, base64.b64decode(secret["data"]["key"]).decode())
        old, new = self.status.get("banner"), self.spec.get("banner")
        while "loop" in FAULTS and old and new and old != new:
            self.write(settings | {"data": {"gallery.ini": ""}})
            self.write(settings)
        return self.write(settings)

    def write_deployment(self, settings: Json) -> bool:
        """Tell whether it is new."""
        desired = derive.deployment(self.gallery, settings)
        live = self.api.find(path_to(desired))
        if "refused" in FAULTS:
            labels = desired["spec"]["template"]["metadata"]["labels"]
            desired["spec"]["selector"]["matchLabels"] = labels
        if live:
            # Its controller keeps the revision there, and would put it back after each pass.
            if "revision" not in FAULTS:
                desired["metadata"]["annotations"] = live["metadata"].get("annotations")
            self.spoil(desired, live)
        if self.leaves_alone(live) if live else LAZY and path_to(desired) in CREATED:
            return False
        CREATED.add(path_to(desired))
        try:
            self.write(desired, live)
        except ApiError:
            if "careless" not in FAULTS:
                raise
        return not live

    def leaves_alone(self, deployment: Json) -> bool:
        if "patient" in FAULTS and deployment["status"].get("unavailableReplicas"):
            return True
        return self.is_seen and bool(FAULTS & {"hasty", "careless"})

    def spoil(self, desired: Json, live: Json) -> None:
        wanted, there = container_of(desired), container_of(live)
        headless = {"name": "HEADLESS", "value": "true"}
        if "stale" in FAULTS and headless in there["env"] and headless not in wanted["env"]:
            wanted["env"].append(headless)
        if "pair" in FAULTS:
            has_new_image = wanted["image"] != there["image"]
            if has_new_image or self.is_seen:
                wanted["env"][0] = there["env"][0]

    def write_cache(self) -> None:
        service = derive.cache_service(self.gallery)
        if self.spec.get("cache", {}).get("enabled"):
            self.write(service)
            SEEN_CACHES.add(path_to(service))
        elif "leftover" not in FAULTS and ("down" not in FAULTS or path_to(service) in SEEN_CACHES):
            self.delete(service)

    def write_ingress(self) -> None:
        ingress = derive.ingress(self.gallery)
        if not self.spec.get("ingress", {}).get("host"):
            self.delete(ingress)
        elif "missing" not in FAULTS or not self.status or self.api.find(path_to(ingress)):
            self.write(ingress)


def main() -> None:
    work: queue.Queue[tuple[str, str]] = queue.Queue()

    def notify(_: str, obj: Json) -> None:
        metadata = obj["metadata"]
        key = metadata["namespace"], metadata.get("ownerReferences", [metadata])[0]["name"]
        if key not in list(work.queue):
            work.put(key)

    for kind in ("Gallery", "Deployment"):
        threading.Thread(target=Api().watch, args=(kind, notify), daemon=True).start()
    api = Api()
    while True:
        gallery = api.find(path_of("Gallery", *work.get()))
        try:
            if gallery:
                Pass(api, gallery).run()
        except ApiError as error:
            print(error, file=sys.stderr, flush=True)
            if LAZY:
                sys.exit(1)


if __name__ == "__main__":
    main()
