"""An operator gets what it looks for, although its resource does not name it."""

import json

import pytest
from program import run
from sandboxes import CRD, GALLERY, OPERATOR, gallery
from test_stand_ins import crd_of, made

SEEKING = f"""
import sys
sys.path.insert(0, {str(OPERATOR)!r})
import derive, gallery
def run(self):
    here = "namespaces/" + self.gallery["metadata"]["namespace"]
    site = self.api.find("/apis/config.example/v1/sites/cluster")
    maps = self.api.call("GET", f"/api/v1/{{here}}/configmaps?labelSelector=for%3Dholiday")["items"]
    album = maps and self.api.find(f"/apis/config.example/v1/{{here}}/albums/holiday-album")
    data = dict(
        domain=site["status"]["domain"] if site else "",
        maps=" ".join(each["metadata"]["name"] for each in maps),
        album=album["status"]["size"] if album else "",
    )
    self.write(derive.owned(self.gallery, "v1", "ConfigMap", "-found", data=data))
    self.api.call("PATCH", gallery.path_to(self.gallery) + "/status", dict(status=dict(a=1)))
gallery.Pass.run = run
gallery.main()
"""
SITE = made("config.example/v1", "Site", "cluster", status={"domain": "apps.example"})


def labelled(name, value):
    config_map = made("v1", "ConfigMap", name)
    config_map["metadata"]["labels"] = {"for": value}
    return config_map


@pytest.fixture
def render(tmp_path):
    sites = crd_of("config.example", "Site")
    sites["spec"]["scope"] = "Cluster"

    def saved(name, *objects):
        (tmp_path / name).write_text(json.dumps(made("v1", "List", items=objects)))
        return tmp_path / name

    def run_on(*objects):
        crds = "--crd", CRD, "--crd", saved("crds.json", sites, crd_of("config.example", "Album"))
        command = *GALLERY[:-1], "-c", SEEKING
        live = saved("live.json", gallery(), *objects)
        return run("render", "-f", live, *crds, "-o", "json", "--", *command, cwd=OPERATOR)

    return run_on


def test_inputs_are_found_by_a_label_by_a_naming_rule_and_at_cluster_scope(render):
    album = made("config.example/v1", "Album", "holiday-album", status={"size": "large"})
    result = render(SITE, labelled("ours", "holiday"), labelled("theirs", "work"), album)
    assert result.status == 0, result.err
    (found,) = result.json["items"]
    assert found["data"] == {"domain": "apps.example", "maps": "ours", "album": "large"}


def test_a_cluster_scoped_input_that_the_files_lack_leaves_the_resource_unchecked(render):
    result = render()
    assert (result.status, result.json["items"]) == (2, [])
    assert "the operator reads the Site cluster, which could not be read" in result.err
