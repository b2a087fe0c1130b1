"""Users' own specs, whose objects are harder to find than those of the built-in ones."""

import json

import pytest
from background import Background
from program import run
from registries import make_crd, merge, path_of

WIDGET = ("own.example.com/v1", "Widget")
PART = ("own.example.com/v1", "Part")
GLOBE = ("own.example.com/v1", "Globe")
OTHER_MAP = ("other.example.com/v1", "ConfigMap")
MAP = ("v1", "ConfigMap")
SETTINGS = {"apiVersion": "v1", "kind": "ConfigMap", "name": "settings"}


@pytest.fixture(scope="module", autouse=True)
def definitions(cluster):
    cluster.install_crd(make_crd(*WIDGET, "widgets"))
    cluster.install_crd(make_crd(*PART, "parts"))
    cluster.install_crd(make_crd(*GLOBE, "globes", "Cluster"))
    cluster.install_crd(make_crd(*OTHER_MAP, "configmaps"))


def sized(kind, name, size="${spec.size}", **metadata):
    obj = {"apiVersion": kind[0], "kind": kind[1], "metadata": {"name": name} | metadata}
    return obj | {"data" if kind[1] == "ConfigMap" else "spec": {"size": size}}


@pytest.fixture
def spec_for(tmp_path):
    """Writes a spec, and gives the flags that use it."""

    def write(kind, *objects, **keys):
        name = kind[1].lower()
        resource = {"group": "own.example.com", "kind": kind[1], "plural": f"{name}s"}
        spec = {"specdrift": 1, "name": name, "resource": resource | {"versions": ["v1"]}}
        (tmp_path / name).write_text(json.dumps(spec | {"objects": objects} | keys))
        return ["--spec", tmp_path / name]

    return write


@pytest.fixture
def create(cluster, namespace):
    def create_one(kind, name, size="1", namespace=namespace):
        return cluster.create(sized(kind, name, size, namespace=namespace))

    create_one(WIDGET, "w")
    return create_one


@pytest.fixture
def command(cluster, namespace):
    def words(verb, *flags):
        where = ["--kubeconfig", cluster.kubeconfig, "-n", namespace]
        return [verb, *where, "--settle", "0s", "-o", "json", *flags]

    return words


@pytest.mark.parametrize(
    "derived, inputs",
    [
        (sized(MAP, "${settings.data.size}"), {}),
        (sized(MAP, "${name}") | {"$each": "[settings.data.size]", "$as": "name"}, {}),
        (
            sized(MAP, "blue", "${named.data.size}"),
            {"named": SETTINGS | {"name": "${settings.data.size}"}},
        ),
    ],
    ids=["an object", "each of a list", "another input"],
)
def test_a_name_may_follow_from_an_input(create, spec_for, command, derived, inputs):
    create(MAP, "settings", "blue")
    create(MAP, "blue")
    flags = spec_for(WIDGET, derived, inputs={"settings": SETTINGS} | inputs)
    result = run(*command("audit", *flags))
    assert (result.verdicts, result.json["summary"]["unchecked"]) == ({"w": "in-sync"}, 0)


def test_and_so_may_a_namespace(cluster, create, spec_for, command):
    other = cluster.create_namespace()
    create(MAP, "settings", other)
    far = create(MAP, "far", namespace=other)
    derived = sized(MAP, "far", namespace="${settings.data.size}")
    flags = spec_for(WIDGET, derived, inputs={"settings": SETTINGS})
    assert run(*command("audit", *flags)).verdicts == {"w": "in-sync"}
    with Background(*command("audit", "--watch", *flags)) as watch:
        assert watch.next_event()["verdict"] == "in-sync"
        merge(cluster, far, {"data": {"size": "2"}})
        assert watch.next_event()["verdict"] == "drifted"


def test_namesakes_in_two_groups_and_two_namespaces_are_told_apart(
    cluster, create, spec_for, command
):
    other = cluster.create_namespace()
    create(MAP, "a")
    stale = [create(OTHER_MAP, "a", "2"), create(MAP, "a", "3", other)]
    derived = [sized(MAP, "a"), sized(OTHER_MAP, "a"), sized(MAP, "a", namespace=other)]
    result = run(*command("fix", "--yes", *spec_for(WIDGET, *derived)))
    assert [entry["outcome"] for entry in result.amiss] == ["applied", "applied"]
    for obj in stale:
        assert cluster.request("GET", path_of(cluster, obj))["data"] == {"size": "1"}


def test_a_derived_object_may_be_another_specs_resource(create, spec_for, command):
    create(PART, "p", "2")
    create(MAP, "m", "2")
    flags = spec_for(WIDGET, sized(PART, "p")) + spec_for(PART, sized(MAP, "m"))
    assert run(*command("audit", *flags)).verdicts == {"p": "in-sync", "w": "drifted"}
    assert run(*command("audit", "w", *flags)).verdicts == {"w": "drifted"}


def test_a_cluster_scoped_resource_must_say_where_its_objects_are(spec_for, command):
    result = run(*command("audit", *spec_for(GLOBE, sized(MAP, "m"))))
    assert result.status == 2 and "needs resource.objectsIn" in result.err
