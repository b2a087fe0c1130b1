"""Resources for the built-in specs, and their objects on a server, as an operator writes them."""

import contextlib
from pathlib import Path

import yaml
from control_plane import ApiError
from hand_edits import THEMES
from registries import OPERATOR, derive

FIXTURES = Path(__file__).parents[1] / "fixtures"
BUILT_IN = {
    "apicurio": "https-turned-on",
    "devfile": "storage-turned-on",
    "model-registry": "port-and-resources-changed",
    "openshift-image-registry": "moved-to-s3",
    "quay": "overrides-changed",
}


def read_fixture(name):
    """A resource, and flags that give its operator's images."""
    folder = FIXTURES / name / BUILT_IN[name]
    params = yaml.safe_load((folder / "expect.yaml").read_text()).get("params", {})
    flags = [f"--set={name}.{key}={value}" for key, value in params.items()]
    return yaml.safe_load((folder / "resource.yaml").read_text()), flags


def store_derived(cluster, namespace, resource, flags):
    """Store each derived object that can be edited, unless a part that it needs is unknown."""
    for obj in derive([resource], *flags):
        obj["metadata"]["namespace"] = namespace
        if obj["kind"] in THEMES:
            with contextlib.suppress(ApiError):
                yield cluster.create(obj, OPERATOR)


def at_home(resource, objects):
    """The objects as if they had been stored in the namespace where the resource expects them."""
    home = resource["metadata"].get("namespace", "openshift-image-registry")
    return [obj | {"metadata": obj["metadata"] | {"namespace": home}} for obj in objects]
