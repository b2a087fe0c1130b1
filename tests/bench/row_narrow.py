"""A few registries among many other objects, on a server of their own."""

import listing
import loading
from control_plane import ControlPlane
from fleet import make_neighbour
from lab import Lab
from measuring import in_turns, measure
from row_live import LIVE, curl_command
from table import Figure

FEW = 3
OTHERS = 4_500


def load_others(cluster, numbers):
    """Each number is an application of three objects. Some share a namespace with a registry."""

    def load(number):
        deployment = make_neighbour(number)
        metadata = deployment["metadata"]
        cluster.create(deployment, "helm")
        service = {"spec": {"clusterIP": "None", "selector": metadata["labels"]}}
        settings = {"data": {"settings.ini": f"shard = {number}\n" * 20}}
        for kind, body in [("Service", service), ("ConfigMap", settings)]:
            cluster.create({"apiVersion": "v1", "kind": kind, "metadata": metadata} | body, "helm")

    loading.in_parallel(load, numbers)


def race(lab):
    curl = curl_command(lab.cluster, listing.page_urls(lab.cluster))
    return in_turns(lambda: lab.audit(*LIVE), lambda: measure(lab, curl), repeats=9)


def narrow(shared):
    with ControlPlane(audit=False) as cluster:
        lab = Lab(cluster, shared.program.parent, 1)
        lab.add_registries(range(FEW))
        applications = shared.scaled(OTHERS) // 3
        load_others(cluster, range(FEW, FEW + applications // 10))
        early, _ = race(lab)
        load_others(cluster, range(FEW + applications // 10, FEW + applications))
        ours, curl = race(lab)
    work = f"{FEW} registries among {3 * applications:,} other objects, wall"
    yield Figure(work, ours.wall, "curl", curl.wall, "<= 0.25")
    yield Figure(work, ours.wall, "among a tenth of them", early.wall, "<= 1.2")
