"""plan and --env-from, where the operator's work shows in no finding."""

import sys

import gallery_variant
import pytest
import yaml
from program import run
from sandboxes import CRD

OPERATOR = [sys.executable, "-B", "-S", gallery_variant.__file__]
METADATA = {"name": "holiday", "namespace": "photos"}
RESOURCE = {"apiVersion": "example.com/v1", "kind": "Gallery", "metadata": METADATA, "spec": {}}


@pytest.fixture
def save(tmp_path):
    def write(name, *objects):
        (tmp_path / name).write_text(yaml.safe_dump_all(objects))
        return tmp_path / name

    return write


@pytest.fixture
def live():
    uid = "11111111-2222-3333-4444-555555555555"
    resource = RESOURCE | {"metadata": METADATA | {"uid": uid}}
    return [resource, gallery_variant.deployment(resource)]


@pytest.fixture
def plan(save, live):
    crd = yaml.safe_load(CRD.read_text())
    schema = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    schema["properties"]["scale"] = {"type": "integer"}
    files = "--live", save("live.yaml", *live), "--crd", save("crd.yaml", crd)
    return lambda *flags: run("plan", *files, *flags, "--", *OPERATOR)


def test_an_upgrade_that_changes_only_a_checksum_restarts_the_pods(plan):
    assert plan().status == 0
    result = plan("--env", "SALT=2")
    assert result.status == 1 and "Deployment holiday changes. Its pods restart." in result.out


def test_an_edit_outside_the_spec_is_planned(plan, save):
    result = plan("-f", save("edit.yaml", RESOURCE | {"scale": 4}), "-o", "json")
    assert result.findings == [("changed", "spec.replicas")]


def test_a_job_that_an_edit_starts_is_shown(plan, save):
    result = plan("-f", save("edit.yaml", RESOURCE | {"spec": {"banner": "restore"}}))
    assert result.status == 1 and "Job holiday-restore" in result.out


@pytest.mark.parametrize(
    "variables, flags, wanted",
    [
        ([{"name": "HOST", "value": "a.example"}], [], "a.example/gallery:$(1)"),
        ([], ["--env", "HOST=b.example"], "b.example/gallery:$(1)"),
        ([], ["--env", "UNRELATED=1"], None),
    ],
)
def test_an_image_counts_only_if_its_variable_could_be_expanded(
    save, live, variables, flags, wanted
):
    variables = [*variables, {"name": "IMAGE", "value": "$(HOST)/gallery:$$(1)"}]
    operator = {"apiVersion": "apps/v1", "kind": "Deployment"}
    operator["metadata"] = {"name": "operator", "namespace": "system"}
    operator["spec"] = {"template": {"spec": {"containers": [{"name": "a", "env": variables}]}}}
    live[1]["spec"]["template"]["spec"]["containers"][0]["image"] = "example.com/gallery:7"
    files = "-f", save("live.yaml", *live, operator), "--crd", CRD
    result = run(
        "audit", *files, "--env-from", "system/operator", *flags, "-o", "json", "--", *OPERATOR
    )
    expected = [finding["expected"] for each in result.objects for finding in each["findings"]]
    assert expected == ([wanted] if wanted else [])


def test_a_recording_of_nothing_is_not_saved(save, tmp_path):
    resource = save("resource.yaml", RESOURCE | {"spec": {"loginSecret": "absent"}})
    plain = [*OPERATOR[:-1], gallery_variant.gallery.__file__]
    result = run(
        "audit", "-f", resource, "--crd", CRD, "--recordings", tmp_path / "kept", "--", *plain
    )
    assert result.status == 2 and "was not saved" in result.err
    assert not list((tmp_path / "kept").iterdir())
