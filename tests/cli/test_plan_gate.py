"""`plan` as a gate: what it cannot check, what was there before, and what a reviewer reads."""

import json
import os
import re
from pathlib import Path

import pytest
import yaml
from program import run
from shelves import write

SPEC = """
specdrift: 1
name: shelf
resource: {group: example.com, versions: [v1], kind: Shelf, plural: shelves}
operator: {name: shelf-operator}
inputs:
  key: {apiVersion: v1, kind: Secret, name: "${first(spec.keySecret)}"}
skip:
  - {if: spec.paused, reason: it is paused}
  - {if: status.busy, reason: it is busy}
unchecked: [{path: spec.settings, reason: it reaches only a Secret}]
objects:
  - apiVersion: apps/v1
    kind: Deployment
    $restartLosesData: true
    metadata: {name: "${metadata.name}"}
    spec:
      replicas: ${first(spec.replicas, 1)}
      template:
        metadata: {annotations: {checksum: "${any()}"}}
        spec:
          containers:
            - name: server
              image: shelf:1
              env:
                - {name: URL, value: "${status.url}"}
                - {name: TITLE, value: "${spec.title}"}
                - {$if: key != null, name: LOCKED, value: "yes"}
  - $if: spec.motto != null
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: "${metadata.name}-motto"}
    data: {motto: "${spec.motto}"}
  - apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: {name: "${metadata.name}"}
    spec:
      rules: [{host: "${spec.host}"}]
      tls: [{$if: spec.tls, hosts: ["${spec.host}"]}]
"""
VALUES = {"title": "Tales", "host": "books.example", "settings": "tuning"}
STATUS = {"url": "http://books.example"}


def shelf(name="books", **changes):
    metadata = {"name": name, "namespace": "library"}
    resource = {"apiVersion": "example.com/v1", "kind": "Shelf", "metadata": metadata}
    return resource | {"spec": VALUES | changes}


def settings(kind="ConfigMap", name="tuning", **content):
    metadata = {"name": name, "namespace": "library"}
    return {"apiVersion": "v1", "kind": kind, "metadata": metadata} | content


def installation(name="books"):
    resource = shelf(name) | {"status": dict(STATUS)}
    rendered = run(
        "render", "--spec", write("spec.yaml", SPEC), "-f", "-", input=yaml.dump(resource)
    )
    objects = list(yaml.safe_load_all(rendered.out))
    for each in objects:
        owner = {"apiVersion": "example.com/v1", "kind": "Shelf", "name": name}
        each["metadata"]["ownerReferences"] = [owner]
    return [resource, *objects]


@pytest.fixture
def live():
    return [*installation(), settings(data={"workers": "1"})]


@pytest.fixture
def plan(live):
    def run_plan(edited, *flags):
        files = ["-f", write("edited.yaml", yaml.dump_all(edited))] if edited else []
        files += ["--live", write("live.yaml", yaml.dump_all(live))]
        return run("plan", "--spec", "spec.yaml", *files, *flags)

    return run_plan


# ---- Never blind ----


@pytest.mark.parametrize(
    ("edited", "cause"),
    [
        ([shelf(settings="other")], "spec.settings"),
        ([shelf(keySecret="key")], "spec.keySecret"),
        ([shelf(host="maps.example")], "spec.host"),
        ([shelf(tls=True)], "spec.tls"),
        ([shelf(motto="Read")], "spec.motto"),
        ([shelf(varnish="matt")], "spec.varnish"),
        ([shelf(**{"log-level": "debug"})], 'spec["log-level"]'),
        ([shelf(), settings(data={"workers": "2"})], "ConfigMap tuning"),
        ([settings(data={"workers": "2"})], "ConfigMap tuning"),
        ([settings("Secret", stringData={"a": "b"})], "Secret tuning"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_checked_is_named_and_may_restart_the_pods(plan, edited, cause):
    result = plan(edited, "-o", "json")
    (entry,), deployment = result.json["resources"], result.objects[0]
    doubts = entry.get("mayChange", []) + deployment.get("mayChange", [])
    assert result.status == 1 and [each["because"] for each in doubts] == [[cause]]
    assert deployment["mayRestartPods"] and deployment["mayLoseData"]
    text = plan(edited).out
    assert "Its pods may restart. Data could be lost." in text and f"because {cause}" in text
    assert "1 with a possible restart, 1 with a risk to data" in text


def test_an_edit_that_is_followed_to_its_end_leaves_no_doubt(plan):
    result = plan([shelf(replicas=2), settings(data={"workers": "1"})], "-o", "json")
    assert result.status == 1 and '"may' not in result.out


def test_objects_that_do_not_change_or_that_nothing_names_are_no_edit(plan, live):
    live.append(settings("Secret", data={"a": "Yg=="}, type="Opaque"))
    same = [settings(data={"workers": "1"}), settings("Secret", stringData={"a": "b"})]
    result = plan([shelf(), *same, settings(name="other", data={"a": "b"})])
    assert result.status == 0 and "Shelf library/books: no change" in result.out


def test_the_base_shows_that_a_secret_which_cannot_be_read_is_not_edited(plan):
    files = [shelf(), settings("Secret", stringData={"a": "b"})]
    assert plan(files, "--base", write("base.yaml", yaml.dump_all(files))).status == 0


def test_a_change_that_has_no_patch_still_restarts_the_pods(plan):
    write("spec.yaml", SPEC.replace("path: spec.settings", "path: spec.title"))
    (deployment,) = plan([shelf(title="Fables")], "-o", "json").amiss
    assert "patch" not in deployment and deployment["mayRestartPods"]
    assert "Deployment books changes. Its pods restart." in plan([shelf(title="Fables")]).out
    for form in ["text", "markdown", "sarif"]:
        assert "only part of a change" not in plan([shelf(title="Fables")], "-o", form).out


def test_a_busy_operator_leaves_only_an_edited_resource_unplanned(plan, live):
    live[0]["status"]["busy"] = True
    assert (plan([shelf(title="Fables")]).status, plan([shelf()]).status) == (2, 0)


def test_an_edit_that_pauses_the_operator_is_a_change(plan):
    result = plan([shelf(paused=True)])
    assert result.status == 1 and "it is paused" in result.out


# ---- What a reviewer reads ----


def test_drift_that_is_there_already_stands_apart(plan, live):
    live[1]["spec"]["template"]["spec"]["containers"][0]["env"][1]["value"] = "Old"
    assert plan([shelf()]).status == 0
    result = plan([shelf(replicas=2)])
    changes, existing = result.out.split("Drift that is there already")
    assert result.status == 1 and "Deployment books changes.\n" in changes
    assert "TITLE" in existing and "TITLE" not in changes
    assert "there already" not in plan([shelf(title="Fables")]).out


def test_what_is_created_is_shown_but_not_with_hidden_values(plan):
    assert "    +   motto: Read on\n" in plan([shelf(motto="Read on")]).out
    for form in ["text", "markdown", "json", "sarif"]:
        result = plan([shelf(motto="Read on", title="Read on")], "--hide-values", "-o", form)
        assert result.status == 1 and "books-motto" in result.out and "Read on" not in result.out


def test_a_renamed_resource_takes_its_objects_with_it(plan):
    result = plan([shelf("maps")], "--base", write("base.yaml", yaml.dump(shelf())))
    assert result.status == 1 and "Shelf library/books: removed; maps is new" in result.out
    assert "Deployment books is deleted. Data could be lost." in result.out
    assert "Ingress books is deleted." in result.out and "Deployment maps is created." in result.out


@pytest.mark.parametrize("empty", ["empty.yaml", "comment.yaml", "list.json", "folder"])
def test_the_first_resource_comes_and_the_last_one_goes(plan, empty):
    write("empty.yaml", "")
    write("comment.yaml", "# Nothing is left.\n---\n")
    write("list.json", '{"apiVersion": "v1", "kind": "List", "items": []}')
    Path("folder").mkdir()
    result = plan(None, "-f", empty, "--base", write("base.yaml", yaml.dump(shelf())))
    assert result.status == 1 and "Deployment books is deleted." in result.out
    assert plan([shelf("maps")], "--base", empty).status == 1
    assert plan(None, "-f", empty).status == 2


def test_a_file_that_cannot_be_read_removes_nothing(plan):
    base = write("base.yaml", yaml.dump(shelf()))
    result = plan(None, "-f", write("broken.yaml", "a: ["), "--base", base)
    assert result.status == 2 and "removed" not in result.out


def outside_code(markdown):
    no_blocks = re.sub(r"^(`{3,})diff\n.*?^ {0,3}\1`*$", "", markdown, flags=re.M | re.S)
    return re.sub(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", "", no_blocks)


def test_markdown_has_the_summary_then_the_risks_then_the_diffs(plan):
    out = plan([shelf(title="Fables")], "-o", "markdown").out
    parts = [
        "1 object would change",
        "### Risks",
        "### Restarts",
        "### Changes",
        "- Tales\n+ Fables",
    ]
    assert sorted(parts, key=out.index) == parts


def test_users_text_stays_text_in_markdown(plan):
    text = "a\n```\n`````\n@everyone <img src=x> [link](https://example.com) ` \x1b[2J"
    out = plan([shelf(title=text, motto=text, **{text: 1})], "-o", "markdown").out
    assert "@everyone" in out and "\x1b" not in out
    assert not re.search(r"@|<|\]\(|`", outside_code(out))


def test_markdown_fits_into_a_comment(plan):
    edited = [shelf(f"shelf-{n}", motto="é\n" * 9000) for n in range(12)]
    out = plan([*edited, shelf(title="Fables")], "-o", "markdown").out
    assert 40000 < len(out) <= 65536 and "did not fit" in out
    assert "restarts its pods" in out and "`" not in outside_code(out)


def test_in_sarif_an_intended_change_is_no_error_and_has_a_line(plan):
    result = plan([shelf(replicas=2, settings="other")], "-o", "sarif")
    lines = Path("edited.yaml").read_text().splitlines()
    found = {}
    for each in result.json["runs"][0]["results"]:
        line = each["locations"][0]["physicalLocation"]["region"]["startLine"]
        found[each["ruleId"]] = each["level"], lines[line - 1].strip()
    assert found == {
        "planned": ("note", "replicas: 2"),
        "possible": ("warning", "settings: other"),
        "risk": ("warning", "apiVersion: example.com/v1"),
    }


@pytest.fixture
def kustomization():
    Path("prod").mkdir()
    write("prod/kustomization.yaml", "resources: []\n")


def offer_builder(monkeypatch, name, script):
    Path("bin").mkdir()
    Path(write(f"bin/{name}", f"#!/bin/sh\n{script}\n")).chmod(0o755)
    monkeypatch.setenv("PATH", os.path.abspath("bin"))


@pytest.mark.parametrize(("name", "verb"), [("kustomize", "build"), ("kubectl", "kustomize")])
def test_a_kustomization_is_built_by_either_program(plan, kustomization, monkeypatch, name, verb):
    built = json.dumps(shelf(replicas=2))
    offer_builder(monkeypatch, name, f"""test "$*" = "{verb} ./prod" && echo '{built}'""")
    (result,) = plan(None, "-k", "prod", "-o", "sarif").json["runs"][0]["results"]
    physical = result["locations"][0]["physicalLocation"]
    assert physical["artifactLocation"]["uri"] == "prod/kustomization.yaml"


def test_a_build_that_fails_is_an_error(plan, kustomization, monkeypatch):
    offer_builder(monkeypatch, "kustomize", "echo no such base >&2; exit 1")
    result = plan(None, "-k", "prod")
    assert result.status == 2 and "no such base" in result.err


def test_a_kustomization_is_not_read_as_files(plan, kustomization):
    result = plan(None, "-f", "prod")
    assert result.status == 2 and "give it with -k prod" in result.err


ANY = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
HOLDERS = {
    "Namespace": {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "library"}},
    "CRD": {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "shelves.example.com"},
        "spec": {
            "group": "example.com",
            "names": {"kind": "Shelf"},
            "versions": [
                {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": ANY}}
            ],
        },
    },
}


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize(
    "staying", [shelf(), settings(name="other")], ids=["in the files", "only live"]
)
def test_a_resource_goes_with_its_namespace_or_its_crd(plan, holder, staying):
    base = write("base.yaml", yaml.dump_all([HOLDERS[holder], staying]))
    result = plan([staying], "--base", base, "-o", "json")
    removed = {each["kind"] for each in result.json["resources"] if each["removed"]}
    assert (result.status, removed) == (1, {"Shelf", HOLDERS[holder]["kind"]})
    assert plan([HOLDERS[holder], staying], "--base", base).status == 0


def test_a_removed_namespace_risks_data_even_with_no_resource_in_it(plan):
    namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "attic"}}
    result = plan([shelf()], "--base", write("base.yaml", yaml.dump_all([namespace, shelf()])))
    assert result.status == 1 and "Namespace attic is deleted. Data could be lost." in result.out


@pytest.mark.parametrize(
    "edited",
    [[shelf()], [shelf(settings="other")], [shelf("maps")], [settings(name="other")]],
    ids=["still named", "replaced", "with its resource", "resource not in the files"],
)
def test_removing_a_claim_that_the_resource_names_risks_its_data(plan, live, edited):
    claim = settings("PersistentVolumeClaim")
    live.append(claim)
    files = [claim, shelf()] if edited[0]["kind"] == "Shelf" else [claim]
    base = write("base.yaml", yaml.dump_all(files))
    write("spec.yaml", SPEC.replace("$restartLosesData: true", ""))
    result = plan(edited, "--base", base)
    assert result.status == 1 and "deletes-claim: the claim tuning" in result.out
    assert "1 with a risk to data" in result.out
    assert "deletes-claim" not in plan([*edited, claim], "--base", base).out


def operator(image="operator:1", **spec):
    template = {"spec": {"containers": [{"name": "manager", "image": image}]}}
    metadata = {"name": "shelf-operator", "namespace": "operators"}
    deployment = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata}
    return deployment | {"spec": {"template": template} | spec}


@pytest.mark.parametrize("has_base", [False, True])
@pytest.mark.parametrize(
    ("edited", "effects"),
    [
        (operator(replicas=0), ["stops-operator"]),
        (operator("operator:2"), ["changes-operator"]),
        (operator(replicas=2), []),
        (operator(), []),
    ],
)
def test_an_edit_of_the_operator_itself_is_a_change(plan, live, edited, effects, has_base):
    live.append(operator(replicas=1))
    live[-1]["spec"]["template"]["spec"]["dnsPolicy"] = "ClusterFirst"
    flags = ["--base", write("base.yaml", yaml.dump(operator()))] * has_base
    result = plan([edited], *flags, "-o", "json")
    found = [each["type"] for entry in result.json["resources"] for each in entry["effects"]]
    assert (result.status, found) == (len(effects), effects)


@pytest.mark.parametrize("form", ["text", "markdown", "sarif"])
def test_removing_the_operator_stops_it(plan, form):
    base = write("base.yaml", yaml.dump_all([shelf(), operator()]))
    result = plan([shelf()], "--base", base, "-o", form)
    assert result.status == 1 and "no resource is kept up to date" in result.out
