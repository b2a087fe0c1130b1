"""Tests how specs are listed, printed and replaced by a user's own."""

import pytest
import yaml
from program import HEADLESS, ROOT, run
from shelves import SPEC, with_spec, write

BUILT_IN = sorted((ROOT / "specs").glob("*.yaml"))


def test_the_list_has_each_spec_with_its_revisions_and_params():
    out = run("specs").out
    listed = run("specs", "-o", "json").json["specs"]
    assert [spec["name"] for spec in listed] == [path.stem for path in BUILT_IN]
    for spec in listed:
        assert f"  commits   {', '.join(spec['verified'])}\n" in out
        assert all(f"{spec['name']}.{param}=" in out for param in spec.get("params", {}))


@pytest.mark.parametrize("path", BUILT_IN, ids=lambda path: path.stem)
def test_a_built_in_spec_is_printed_as_written(path):
    assert run("specs", path.stem).out == path.read_text()


def test_a_spec_file_is_converted_to_json():
    assert with_spec("specs", "shelf", "-o", "json").json == yaml.safe_load(SPEC)


def test_a_copy_replaces_the_built_in_spec_of_its_kind():
    copy = run("specs", "devfile").out.replace("name: devfile\n", "name: mine\n", 1)
    result = run("audit", "--spec", write("mine.yaml", copy), "-f", HEADLESS, "-o", "json")
    assert [each["spec"] for each in result.json["resources"]] == ["mine"]


def test_two_spec_files_for_one_kind_are_refused():
    result = with_spec("specs", "--spec", write("again.yaml", SPEC))
    assert result.status == 2 and "again.yaml: the spec shelf already has" in result.err
