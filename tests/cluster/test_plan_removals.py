"""`plan --base` for what takes resources with it on a real server."""

import json

from program import run


def test_a_removed_crd_takes_the_resources_of_every_namespace(cluster, make_registry, tmp_path):
    metadata = make_registry().resource["metadata"]
    name = "devfileregistries.registry.devfile.io"
    crd = cluster.get("apiextensions.k8s.io/v1", "CustomResourceDefinition", name)
    (base := tmp_path / "base.json").write_text(json.dumps(crd))
    (edited := tmp_path / "edited").mkdir()
    result = run("plan", "-n", "default", "-f", edited, "--base", base, "-o", "json")
    removed = {(each["namespace"], each["name"]) for each in result.json["resources"]}
    assert result.status == 1, result.err
    assert removed >= {("", name), (metadata["namespace"], metadata["name"])}
