"""The faults that take more than a guess from the schema to find."""

import json
from pathlib import Path

import pytest
import yaml
from sandboxes import CRD, GALLERY, OPERATOR, gallery
from test_probe import probe

COMMAND = [*GALLERY[:-1], str(Path(__file__).with_name("rich_gallery.py"))]
ALL_FAULTS = "item,pod,untyped,protocol,bound,claims,defaults,behind,empty,neighbour"
SAMPLE = {"parts": [{"name": "search"}, {"name": "thumbs"}], "extra": {"motto": "hello"}}
SCHEMA = """
type: object
required: [extra]
x-kubernetes-validations: [{rule: "has(self.proxyHost) == has(self.proxyPort)"}]
properties:
  parts:
    type: array
    items: {type: object, required: [name], properties: {name: &text {type: string}}}
  tolerations: &tolerations
    type: array
    items:
      type: object
      properties:
        {key: *text, operator: *text, effect: *text, tolerationSeconds: &number {type: integer}}
  pod:
    type: object
    properties:
      containers: {type: array, items: *text}
      restartPolicy: *text
      nodeSelector: {type: object, additionalProperties: *text}
      tolerations: *tolerations
  extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
  protocol: *text
  proxyHost: *text
  proxyPort: *number
  storageSize: *text
  limits: {type: object, properties: {soft: *number, hard: *number}}
  notice: *text
  mail: {type: object, properties: {host: *text, user: *text}}
"""
FIELDS = "parts[thumbs] pod.nodeSelector extra protocol proxyHost storageSize limits.soft"


@pytest.fixture(scope="module")
def rich_probe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rich")
    crd = yaml.safe_load(CRD.read_text())
    root = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    root["properties"]["spec"] = yaml.safe_load(SCHEMA)
    files = {"crd": folder / "crd.json", "sample": folder / "sample.json"}
    files["crd"].write_text(json.dumps(crd))
    files["sample"].write_text(json.dumps(gallery() | {"spec": SAMPLE}))

    def run(fields, faults):
        only = [f"--only={name}" for name in fields.split()]
        # The sandbox shows the operator only the folders that its command or variables name.
        flags = "-o", "json", "--env", f"OPERATOR={OPERATOR}"
        result = probe(*only, *flags, faults=faults, command=COMMAND, **files)
        assert result.status == (1 if faults else 0) and not result.err, result.err
        return result.json

    return run


@pytest.fixture(scope="module")
def report(rich_probe):
    return rich_probe(f"{FIELDS} notice mail tolerations pod.tolerations", ALL_FAULTS)


def fault_of(report, field, kind=None):
    faults = [each for each in report["faults"] if field in each["fields"]]
    (fault,) = [each for each in faults if kind in (None, each["type"])]
    return fault


def paths_in(fault):
    return [finding["path"] for each in fault["objects"] for finding in each["findings"]]


def test_each_cause_has_one_entry_that_blames_no_neighbour(report):
    assert sorted((each["type"], each["fields"]) for each in report["faults"]) == [
        ("crash", ["spec.mail.host"]),
        ("crash", ["spec.notice"]),
        ("leftover", ["spec.parts[thumbs]"]),
        ("loop", ["spec.notice"]),
        ("stale", ["spec.extra.motto"]),
        ("stale", ["spec.limits.soft"]),
        ("stale", ["spec.pod.nodeSelector"]),
        ("stale", ["spec.protocol"]),
        ("stale", ["spec.proxyHost", "spec.proxyPort"]),
        ("stale", ["spec.storageSize"]),
    ]
    assert report["invalid"] == []
    assert report["suspect"] == [{"field": "spec.pod.tolerations", "namesake": "spec.tolerations"}]


def test_an_entry_shows_what_is_wrong(report):
    assert fault_of(report, "spec.parts[thumbs]")["to"] == {"parts": [{"name": "search"}]}
    assert fault_of(report, "spec.extra.motto")["from"] == {"extra": {"motto": "hello"}}
    assert fault_of(report, "spec.limits.soft")["stored"] == {"limits": {"hard": 5}}
    size = "spec.volumeClaimTemplates[data].spec.resources.requests.storage"
    assert paths_in(fault_of(report, "spec.storageSize")) == [size]
    notice = "spec.template.spec.containers[gallery].env[NOTICE].value"
    assert notice in paths_in(fault_of(report, "spec.notice", "loop"))
    assert fault_of(report, "spec.notice", "crash")["to"] == {"notice": ""}


def test_none_is_found_when_they_are_off(rich_probe):
    report = rich_probe(f"{FIELDS} notice", "")
    assert [report[key] for key in ("faults", "invalid", "unreached", "untried")] == [[]] * 4
