"""What `plan` makes of an upgrade, of an edited ConfigMap, and of drift that is there already."""

import json
import sys

import pytest
import upgraded_gallery
import yaml
from compat import SAVED_LATER, assert_holds
from program import run
from sandboxes import CRD

OPERATOR = [sys.executable, "-B", "-S", upgraded_gallery.__file__]


def gallery(name, **spec):
    metadata = {"name": name, "namespace": "photos"}
    return {"apiVersion": "example.com/v1", "kind": "Gallery", "metadata": metadata, "spec": spec}


def installed(resource, settings=""):
    uid = f"11111111-2222-3333-4444-{resource['metadata']['name'].encode().hex():0>12}"
    resource = resource | {"metadata": resource["metadata"] | {"uid": uid}}
    return [resource, *upgraded_gallery.objects(resource, settings=settings)]


@pytest.fixture
def plan(tmp_path):
    def save(name, objects):
        (tmp_path / name).write_text(yaml.safe_dump_all(objects))
        return tmp_path / name

    def run_plan(live, *flags, edited=None, **fields):
        crd = yaml.safe_load(CRD.read_text())
        spec = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]
        spec["properties"] |= fields
        files = ["--live", save("live.yaml", live), "--crd", save("crd.yaml", [crd])]
        files += ["-f", save("edited.yaml", edited)] if edited else []
        return run("plan", *files, *flags, "--", *OPERATOR)

    return run_plan


def test_each_resource_gets_its_verdict_from_the_new_crd(plan):
    resources = gallery("same"), gallery("large", replicas=5), gallery("old", varnish="matt")
    live = [each for resource in resources for each in installed(resource)]
    result = plan(live, "-o", "json", replicas={"type": "integer", "maximum": 3})
    verdicts = {each["name"]: each["upgrade"] for each in result.json["resources"]}
    assert verdicts == {"same": "unchanged", "large": "invalid", "old": "loses-field"}, result.err
    assert result.status == 1
    assert_holds(json.loads((SAVED_LATER / "outputs/upgrade.json").read_text()), result.json)


def test_objects_with_new_names_leave_the_data_and_the_host_behind(plan, tmp_path):
    manager = {"name": "manager", "image": "gallery:2", "env": [{"name": "SUFFIX", "value": "-v2"}]}
    manager["env"].append({"name": "NEVER_READY", "value": "1"})
    release = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "operator"}}
    release["spec"] = {"template": {"spec": {"containers": [manager]}}}
    (tmp_path / "release.yaml").write_text(yaml.dump(release))
    result = plan(installed(gallery("a")), "-A", "--operator-files", tmp_path / "release.yaml")
    assert result.status == 1 and "Gallery photos/a: moves-to-empty-claim" in result.out, result.err
    assert "a-v2 gets the new, empty claim a-v2 in place of a" in result.out
    assert "changes-host: it gets the new host a-v2.light.example" in result.out
    assert "1 with a risk to data" in result.out
    for kind in ["Deployment", "Ingress"]:
        assert f"{kind} a is left over, and the operator never deletes it." in result.out


def test_an_edited_config_map_is_tried(plan):
    metadata = {"name": "words", "namespace": "photos"}
    words = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"text": "a"}}
    live = [*installed(gallery("a", banner="words"), "a"), words]
    result = plan(live, edited=[words | {"data": {"text": "b"}}])
    assert result.status == 1 and "Deployment a changes. Its pods restart." in result.out, (
        result.err
    )


def test_what_the_operator_left_undone_before_is_no_part_of_the_edit(plan):
    live = installed(gallery("a", theme="light"))
    live[0]["spec"] = {"theme": "dark"}
    result = plan(live, "-o", "json", edited=[gallery("a", theme="dark", replicas=2)])
    existing = {each["kind"]: each["findings"][0].get("existing") for each in result.amiss}
    assert existing == {"Deployment": None, "Ingress": True}, result.err
