"""A Gallery operator whose changes are hard to see, and that makes no Secret.

The variable SALT goes into its checksum, and IMAGE is its image. It takes the replicas from the
top-level field `scale`, and starts a Job for the banner "restore".
"""

import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "operator"))

import derive
import gallery


def deployment(resource, salt="", image=""):
    spec = {"image": image, "replicas": resource.get("scale", 1)}
    return derive.deployment(resource | {"spec": spec}, {"data": {"gallery.ini": salt}})


def run(self):
    self.write(deployment(self.gallery, os.environ.get("SALT", ""), os.environ.get("IMAGE")))
    jobs = f"/apis/batch/v1/namespaces/{self.gallery['metadata']['namespace']}/jobs"
    pod = {"restartPolicy": "Never", "containers": [{"name": "restore", "image": "restore"}]}
    job = derive.owned(
        self.gallery, "batch/v1", "Job", "-restore", spec={"template": {"spec": pod}}
    )
    if self.spec.get("banner") == "restore" and not self.api.find(f"{jobs}/holiday-restore"):
        self.api.call("POST", jobs, job)


if __name__ == "__main__":
    gallery.Pass.run = run
    gallery.main()
