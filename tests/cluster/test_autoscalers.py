"""A user's own autoscaler, which no spec names, against a real API server."""

from background import Background
from program import run
from registries import Requests, grant, merge

AUTOSCALERS = "horizontalpodautoscalers"
NOW = ("--settle", "0s", "-o", "json")


def scale(registry, replicas):
    patch = {"spec": {"replicas": replicas}}
    merge(registry.cluster, registry.objects["Deployment"], patch, "kubectl", "/scale")


def autoscale(registry):
    metadata = registry.objects["Deployment"]["metadata"]
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": metadata["name"]}
    registry.cluster.create(
        {
            "apiVersion": "autoscaling/v2",
            "kind": "HorizontalPodAutoscaler",
            "metadata": {"name": metadata["name"], "namespace": metadata["namespace"]},
            "spec": {"scaleTargetRef": target, "maxReplicas": 5},
        }
    )
    scale(registry, 3)


def test_autoscalers_are_listed_once_and_only_if_replicas_differ(cluster, make_registry):
    registries = [make_registry("a"), make_registry("b")]
    requests = Requests(cluster)
    assert (run("audit", *NOW).status, requests("list", AUTOSCALERS)) == (0, [])
    for registry in registries:
        autoscale(registry)
    assert (run("audit", *NOW).status, len(requests("list", AUTOSCALERS))) == (0, 1)


def test_fix_repairs_the_rest_and_leaves_the_replicas(registry):
    autoscale(registry.edit(headless=True))
    result = run("fix", "--yes", *NOW)
    assert (result.status, result.amiss[0]["outcome"]) == (0, "applied")
    assert registry.live()["spec"]["replicas"] == 3


def test_a_watch_leaves_the_replicas(registry):
    autoscale(registry.edit(headless=True))
    with Background("fix", "--watch", "--yes", *NOW) as job:
        while job.next_event()["verdict"] != "in-sync":
            pass
    assert registry.live()["spec"]["replicas"] == 3


def test_the_right_to_list_autoscalers_is_optional(cluster, namespace, registry, tmp_path):
    autoscale(registry)
    kinds = "devfileregistries apicurioregistries deployments services configmaps ingresses"
    kubeconfig = grant(
        cluster, namespace, tmp_path / "k", ("list", f"{kinds} persistentvolumeclaims")
    )
    result = run("audit", "--kubeconfig", kubeconfig, *NOW)
    assert (result.status, result.json["errors"]) == (1, [])
    (deployment,) = result.amiss
    assert "autoscalers could not be listed" in deployment["findings"][0]["message"]
    assert not deployment.get("patch")


def test_a_scale_to_zero_is_kept_as_an_override(registry):
    scale(registry, 0)
    assert run("fix", "--yes", "--keep-overrides", *NOW).status == 1
    assert registry.live()["spec"]["replicas"] == 0
