"""A Gallery operator with a StatefulSet. With the fault "stuck" it deletes no pending pod."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "operator"))

import api
import derive
import gallery

api.COLLECTIONS["StatefulSet"] = "/apis/apps/v1", "statefulsets"


def run(self):
    desired = derive.deployment(self.gallery, {"data": {"gallery.ini": ""}})
    self.write(desired | {"kind": "StatefulSet"})
    pods = f"/api/v1/namespaces/{self.gallery['metadata']['namespace']}/pods"
    for pod in [] if "stuck" in gallery.FAULTS else self.api.call("GET", pods)["items"]:
        is_outdated = pod["spec"].get("nodeSelector") != self.spec.get("nodeSelector")
        if pod["status"]["phase"] == "Pending" and is_outdated:
            self.api.call("DELETE", f"{pods}/{pod['metadata']['name']}")
    self.write_status()


gallery.Pass.run = run
gallery.main()
