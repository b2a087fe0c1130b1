"""A Gallery operator with a claim and a host. The variable SUFFIX renames all that it makes.

Its pods have a checksum of the ConfigMap that spec.banner names, and it never updates an Ingress.
With the variable NEVER_READY, it says that it is still waiting.
"""

import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "operator"))

import derive
import gallery

PATHS = {"PersistentVolumeClaim": "/api/v1", "Ingress": "/apis/networking.k8s.io/v1"}


def objects(resource, suffix="", settings=""):
    name = resource["metadata"]["name"] + suffix
    spec = {"replicas": resource["spec"].get("replicas", 1)}
    deployment = derive.deployment(resource | {"spec": spec}, {"data": {"gallery.ini": settings}})
    deployment["metadata"]["name"] = name
    pod = deployment["spec"]["template"]["spec"]
    pod["volumes"] = [{"name": "data", "persistentVolumeClaim": {"claimName": name}}]
    pod["containers"][0]["volumeMounts"] = [{"name": "data", "mountPath": "/data"}]
    size = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    rules = {"rules": [{"host": f"{name}.{resource['spec'].get('theme', 'light')}.example"}]}
    return [
        deployment,
        derive.owned(resource, "v1", "PersistentVolumeClaim", suffix, spec=size),
        derive.owned(resource, "networking.k8s.io/v1", "Ingress", suffix, spec=rules),
    ]


def run(self):
    namespace = f"namespaces/{self.gallery['metadata']['namespace']}"
    banner = self.spec.get("banner")
    found = banner and self.api.find(f"/api/v1/{namespace}/configmaps/{banner}")
    settings = found["data"]["text"] if found else ""
    deployment, *others = objects(self.gallery, os.environ.get("SUFFIX", ""), settings)
    self.write(deployment)
    for each, plural in zip(others, ["persistentvolumeclaims", "ingresses"], strict=True):
        path = f"{PATHS[each['kind']]}/{namespace}/{plural}"
        if not self.api.find(f"{path}/{each['metadata']['name']}"):
            self.api.call("POST", path, each)
    if "NEVER_READY" in os.environ and not self.status:
        status = {"conditions": [{"type": "Available", "status": "False", "reason": "Waiting"}]}
        self.api.call("PATCH", gallery.path_to(self.gallery) + "/status", {"status": status})


if __name__ == "__main__":
    gallery.Pass.run = run
    gallery.main()
