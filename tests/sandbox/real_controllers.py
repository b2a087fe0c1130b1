"""The real kube-controller-manager, with just enough of a node for its controllers to finish."""

import contextlib
import subprocess
import threading

from control_plane import ApiError, ControlPlane

CONTROLLERS = (
    "deployment,replicaset,statefulset,job,persistentvolume-binder,endpoint,garbagecollector,"
    "serviceaccount,root-ca-cert-publisher"
)
MERGE = "application/merge-patch+json"


def run_pod(cluster, pod):
    """No node meets a nodeSelector."""
    metadata = pod["metadata"]
    path = cluster.path("v1", "Pod", metadata["name"], metadata["namespace"])
    if "deletionTimestamp" in metadata:
        cluster.request("DELETE", f"{path}?gracePeriodSeconds=0")
    if pod["status"]["phase"] != "Pending" or "nodeSelector" in pod["spec"]:
        return
    binding = {"metadata": {"name": metadata["name"]}, "target": {"name": "node"}}
    cluster.request("POST", f"{path}/binding", binding)
    status = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
    status["podIP"] = "198.18.{}.{}".format(*bytes.fromhex(metadata["uid"][:4]))
    if pod["spec"]["restartPolicy"] == "Never":
        status = {"phase": "Succeeded"}
    cluster.request("PATCH", f"{path}/status", {"status": status}, MERGE)


def provision(cluster, claim):
    if claim["status"]["phase"] != "Pending":
        return
    metadata = claim["metadata"]
    spec = {
        "capacity": claim["spec"]["resources"]["requests"],
        "accessModes": claim["spec"]["accessModes"],
        "storageClassName": claim["spec"].get("storageClassName"),
        "claimRef": {key: metadata[key] for key in ("namespace", "name", "uid")},
        "hostPath": {"path": "/nowhere"},
    }
    volume = {"apiVersion": "v1", "kind": "PersistentVolume", "spec": spec}
    cluster.create(volume | {"metadata": {"name": f"pvc-{metadata['uid']}"}})


def play_node(cluster, stopping):
    while not stopping.wait(0.1):
        for kind, attend in ("Pod", run_pod), ("PersistentVolumeClaim", provision):
            for each in cluster.get("v1", kind)["items"]:
                with contextlib.suppress(ApiError):
                    attend(cluster, each)


@contextlib.contextmanager
def cluster_with_controllers():
    with ControlPlane(audit=False) as cluster:
        flags = [f"--kubeconfig={cluster.kubeconfig}", f"--controllers={CONTROLLERS}"]
        flags += ["--leader-elect=false", "--secure-port=0", "--pvclaimbinder-sync-period=1s"]
        manager = subprocess.Popen(
            [cluster.bin / "kube-controller-manager", *flags], env={}, stderr=subprocess.DEVNULL
        )
        stopping = threading.Event()
        node = threading.Thread(target=play_node, args=(cluster, stopping))
        node.start()
        try:
            yield cluster
        finally:
            stopping.set()
            node.join()
            manager.kill()
            manager.wait()
