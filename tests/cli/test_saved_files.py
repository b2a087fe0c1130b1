"""Files as people save them read like clean ones."""

import codecs
import json

import pytest
from program import HEADLESS, run
from shelves import ENV, SPEC, as_yaml, audit, deployment, save, shelf, with_spec, write

OBJECTS = [shelf(title="Bücher"), deployment()]
CLEAN = as_yaml(*OBJECTS).replace('"B\\xFCcher"', "Bücher")
LIST = {"apiVersion": "v1", "items": OBJECTS, "kind": "List"}
ENCODINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "powershell": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "no final newline": lambda text: text.rstrip().encode(),
}
LAYOUTS = {
    "helm": "---\n# Source: a.yaml\n\n---\n" + CLEAN.replace("---", "---\n---\n# b.yaml") + "---\n",
    "reversed": as_yaml(*reversed(OBJECTS)),
    "sorted keys": "\n".join(json.dumps(each, sort_keys=True) for each in OBJECTS),
    "yaml list": as_yaml(LIST),
    "json list": json.dumps(LIST, indent=4),
    "json stream": "".join(json.dumps(each, indent=1) for each in OBJECTS),
    "json between dashes": "\n---\n".join(map(json.dumps, OBJECTS)),
    "the same twice": CLEAN + "---\n" + CLEAN,
}


def assert_read_right(result):
    assert (result.status, result.err) == (1, "")
    assert result.findings == [("changed", f"{ENV}[TITLE].value")]
    assert result.objects[0]["patch"][-1]["value"] == "Bücher"


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    "text", [CLEAN, json.dumps(LIST, ensure_ascii=False)], ids=["yaml", "json"]
)
def test_encodings(encoding, text):
    content = ENCODINGS[encoding](text)
    assert_read_right(with_spec("audit", "-f", write("saved", content), "-o", "json"))
    assert_read_right(with_spec("audit", "-f", "-", "-o", "json", input=content))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(layout):
    assert_read_right(with_spec("audit", "-f", write("saved", LAYOUTS[layout]), "-o", "json"))


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_encodings_of_a_spec(encoding):
    spec = write("saved", ENCODINGS[encoding](SPEC))
    assert_read_right(run("audit", "--spec", spec, "-f", "-", "-o", "json", input=CLEAN))


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_encodings_of_a_rules_file(encoding):
    rules = ENCODINGS[encoding](f"specdrift: 1\nwaivers:\n- path: {ENV}\n  reason: später\n")
    result = audit(OBJECTS, "--ignore", write("rules.yaml", rules), "-o", "json")
    assert result.status == 0
    assert [note["message"] for note in result.objects[0]["notes"]] == ["später"]


def test_whole_numbers_with_a_point_are_integers_in_json_too():
    def report(generation):
        text = json.dumps(LIST).replace('"generation": 3', f'"generation": {generation}')
        return with_spec("audit", "-f", write("saved.json", text), "-o", "json")

    guard = {"op": "test", "path": "/metadata/generation", "value": 3}
    assert report("3").objects[0]["patch"][0] == guard
    assert report("3.0").out == report("3e0").out == report("3").out


def test_a_folder_is_searched_for_manifests_alone():
    save("dump/shelf.yml", OBJECTS[0])
    write("dump/deep/er/live.json", json.dumps(OBJECTS[1]))
    write("dump/notes.txt", "not: [a manifest")
    assert_read_right(with_spec("audit", "-f", "dump", "-o", "json"))


def test_files_and_standard_input_add_up():
    flags = ["-f", "-", "-f", save("live.yaml", OBJECTS[1]), "-o", "json"]
    assert_read_right(with_spec("audit", *flags, input=as_yaml(OBJECTS[0])))


def test_a_resource_from_git_has_no_namespace_uid_or_status():
    text = (HEADLESS / "resource.yaml").read_text().replace(", namespace: registry", "")
    resource = write("git.yaml", text.partition("status:")[0])
    result = run("audit", "-f", resource, "-f", HEADLESS / "live.yaml", "-o", "json")
    assert result.json["resources"][0]["namespace"] == "registry"
    assert result.findings == [
        ("extra", "spec.template.spec.containers[devfile-registry].env[REGISTRY_HEADLESS]")
    ]


@pytest.mark.parametrize("namespace, status", [("library", 0), ("attic", 1)])
def test_the_namespace_flag_places_a_resource_from_git(namespace, status):
    objects = [shelf(namespace=None), deployment(), deployment(namespace="attic", TITLE="Old")]
    assert audit(objects, "-n", namespace).status == status
