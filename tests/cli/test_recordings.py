"""`audit --recordings` on files, which needs neither an operator nor a sandbox."""

import json

import pytest
import yaml
from program import FORMATS, ROOT, run
from shelves import write

LIVE = (ROOT / "tests/compat/1/recorded.yaml").read_text()
RECORDING = (ROOT / "tests/compat/1/recordings/gallery.yaml").read_text()


def audit(*flags, live=LIVE, recording=RECORDING):
    write("kept/any-name.yaml", recording)
    return run("audit", "-f", write("live.yaml", live), "--recordings", "kept", *flags)


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_reports_the_drift(form):
    result = audit("-o", form)
    assert result.status == 1 and "stale" in result.out, result.err


def test_waivers_apply():
    rules = write("rules.yaml", "specdrift: 1\nwaivers: [{kind: Deployment, reason: pinned}]\n")
    assert audit("--ignore", rules).status == 0


def test_an_object_that_the_files_lack_is_missing_only_if_they_are_complete():
    live = LIVE.replace("name: stale-settings", "name: other")
    assert ("missing", "") not in audit("-o", "json", live=live).findings
    assert ("missing", "") in audit("-o", "json", "--complete", live=live).findings


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("replicas: 1", "replicas: 2", "its spec has changed since it was recorded"),
        ("name: stale,", "name: newer,", "it has no recording"),
    ],
)
def test_a_resource_that_the_recordings_do_not_cover_is_unchecked(old, new, reason):
    result = audit("-o", "json", live=LIVE.replace(old, new))
    assert [(each["verdict"], each["reason"]) for each in result.json["resources"]] == [
        ("unchecked", reason)
    ]


@pytest.mark.parametrize(
    "variant",
    [lambda text: text.replace("\n", "\r\n"), lambda text: "\ufeff---\n" + text + "\n\n"],
    ids=["CRLF", "BOM"],
)
def test_a_recording_survives_editors_and_git(variant):
    assert audit("-o", "json", recording=variant(RECORDING)).json == audit("-o", "json").json


@pytest.mark.parametrize(
    ("recording", "message"),
    [
        (RECORDING.replace("specdrift: 1", "specdrift: 3"), "any-name.yaml:1:"),
        (RECORDING.replace("objects:", "object:"), '"objects"'),
        (RECORDING.replace("    name: stale-settings\n", ""), '"name" is missing'),
        (RECORDING.replace("  kind: Gallery\n", ""), "needs an apiVersion, a kind and a name"),
        (RECORDING + "<<<<<<< HEAD\n", "any-name.yaml:"),
        ("", "any-name.yaml"),
        ("[]", "any-name.yaml"),
    ],
    ids=["newer", "misspelt", "nameless", "kindless", "conflict", "empty", "list"],
)
def test_a_bad_recording_is_an_error_that_names_its_file(recording, message):
    result = audit(recording=recording)
    assert result.status == 2 and "kept/any-name.yaml" in result.err and message in result.err


OPERATOR = """
operator:
  deployment: {apiVersion: apps/v1, kind: Deployment, namespace: operators, name: stale}
  images: [example.com/operator:1]
"""
FORMAT_2 = RECORDING.replace("specdrift: 1\n", "specdrift: 2" + OPERATOR) + "end: true\n"


def operator(image="example.com/operator:1", replicas=1):
    """It has the name of the derived Deployment, in another namespace."""
    pod = {"containers": [{"name": "manager", "image": image}]}
    metadata = {"name": "stale", "namespace": "operators"}
    spec = {"replicas": replicas, "template": {"spec": pod}}
    document = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": spec}
    return f"{json.dumps(document)}\n---\n{LIVE}"


def test_both_formats_give_the_same_report():
    assert audit("-o", "json", live=operator(), recording=FORMAT_2).json == audit("-o", "json").json


def test_a_recording_that_is_cut_at_any_line_is_refused():
    lines = FORMAT_2.splitlines(keepends=True)
    for count in range(1, len(lines)):
        result = audit(recording="".join(lines[:count]))
        assert result.status == 2 and "kept/any-name.yaml" in result.err, count
    assert "cut short" in result.err


def test_a_recording_of_another_release_of_the_operator_checks_nothing():
    result = audit("-o", "json", live=operator("example.com/operator:2"), recording=FORMAT_2)
    assert (result.status, result.verdicts) == (2, {"stale": "unchecked"})
    assert "example.com/operator:2" in result.json["resources"][0]["reason"]


def test_an_operator_that_is_not_running_is_named():
    result = audit(live=operator(replicas=0), recording=FORMAT_2)
    assert "its Deployment operators/stale has no available pod" in result.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["audit", "-f", "live.yaml", "--recordings", "none"], "add -- COMMAND to make"),
        (["audit", "-f", "live.yaml", "--", "/bin/true"], "give the operator's with --crd"),
        (
            ["audit", "-f", "live.yaml", "--env-from", "a", "--", "/bin/true"],
            "NAMESPACE/DEPLOYMENT",
        ),
        (["audit", "-f", "live.yaml", "--", "stale"], "give the operator's with --crd"),
        (["lint", "--", "spec.yaml"], "an operator's command, and lint runs none"),
        (["fix", "--recordings", "kept"], "fix takes no --recordings"),
    ],
)
def test_misuse_is_explained(arguments, message):
    write("live.yaml", LIVE)
    result = run(*arguments)
    assert result.status == 2 and message in result.err


def test_the_specs_apply_beside_the_recordings():
    example = ROOT / "docs/examples/headless"
    result = audit("-o", "json", "-f", example)
    sources = {each["spec"]: each["verdict"] for each in result.json["resources"]}
    assert sources == {"recording": "drifted", "devfile": "drifted"}


def recording_with(change):
    recording = yaml.safe_load(FORMAT_2)
    change(recording)
    return yaml.dump(recording)


def objects_with(change):
    objects = [
        each for document in yaml.safe_load_all(LIVE) for each in document.get("items", [document])
    ]
    change({each["kind"]: each for each in objects}, objects)
    return yaml.dump_all(objects)


def test_sorted_keys_mark_the_end_too_but_objects_in_the_last_place_do_not():
    assert audit(recording=recording_with(lambda _: None)).status == 1
    early_end = "end: true\n" + FORMAT_2.removesuffix("end: true\n")
    assert "cut short" in audit(recording=early_end).err


def test_a_recording_from_other_variables_of_the_operator_checks_nothing():
    recording = recording_with(lambda made: made["operator"].update(variables="0123456789abcdef"))
    result = audit("-o", "json", live=operator(), recording=recording)
    assert (result.status, result.verdicts) == (2, {"stale": "unchecked"})


def test_a_run_with_no_status_and_no_workload_proves_no_leftover():
    def stop_early(recording):
        recording["objects"] = [
            each for each in recording["objects"] if each["kind"] == "ConfigMap"
        ]
        recording["sandbox"]["statusFields"] = []

    def own(by_kind, _):
        by_kind["Deployment"]["metadata"] |= by_kind["Service"]["metadata"] | {"name": "stale"}

    result = audit("-o", "json", live=objects_with(own), recording=recording_with(stop_early))
    assert (result.status, result.findings) == (2, [])


def test_another_controllers_object_is_not_left_over():
    def add_agent(by_kind, objects):
        metadata = by_kind["Service"]["metadata"] | {"name": "agent"}
        metadata["managedFields"] = [{"manager": "backup", "fieldsV1": {"f:spec": {}}}]
        objects.append(by_kind["Deployment"] | {"metadata": metadata})

    result = audit("-o", "json", live=objects_with(add_agent))
    assert result.findings == audit("-o", "json").findings


@pytest.mark.parametrize(("whole", "count"), [(False, 0), (True, 2)])
def test_a_mirror_and_a_flags_value_may_come_from_the_environment(whole, count):
    def container_of(workload):
        return workload["spec"]["template"]["spec"]["containers"][0]

    def record(recording):
        (workload,) = [each for each in recording["objects"] if each["kind"] == "Deployment"]
        container_of(workload).update(image="gallery:1", args=["--region=none"])
        recording["sandbox"] |= {"hadEnvironment": whole, "givenValues": ["gallery:1"]}

    def install(by_kind, _):
        container_of(by_kind["Deployment"]).update(
            image="mirror.example/gallery:1", args=["--region=west"]
        )

    result = audit("-o", "json", live=objects_with(install), recording=recording_with(record))
    assert sum(path.endswith((".image", ".args")) for _, path in result.findings) == count


def test_every_format_says_that_the_operator_is_not_running():
    result = audit("-o", "table", live=operator(replicas=0), recording=FORMAT_2)
    assert "the operator is not running" in result.err
