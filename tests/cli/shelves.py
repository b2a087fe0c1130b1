"""A small made-up operator: a Shelf derives one Deployment."""

from pathlib import Path

import yaml
from program import run

SPEC = """\
specdrift: 1
name: shelf
resource: {group: example.com, kind: Shelf, plural: shelves, versions: [v1]}
managers: [shelf-operator]
params: {image: The operator's default image}
skip: [{if: spec.paused, reason: it is paused}]
refuse: [{if: first(spec.title) == null, reason: a shelf needs a title}]
sensitive: [spec.pin]
ignored: [spec.colour]
objects:
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: "${metadata.name}"}
    spec:
      template:
        spec:
          containers:
            - name: server
              image: ${first(spec.image, params.image)}
              env:
                - {name: TITLE, value: "${spec.title}"}
                - {$if: spec.headless, name: HEADLESS, value: "true"}
                - {$if: spec.pin != null, name: DOOR, value: "open-${spec.pin}"}
                - $each: spec.env
"""
ENV = "spec.template.spec.containers[server].env"


def shelf(name="books", namespace="library", **spec):
    return {
        "apiVersion": "example.com/v1",
        "kind": "Shelf",
        "metadata": {"name": name, "namespace": namespace},
        "spec": {"title": "Books", "image": "shelf:1", **spec},
    }


def deployment(name="books", namespace="library", **env):
    """The Deployment that a Shelf with no other fields derives, apart from `env`."""
    variables = [{"name": key, "value": value} for key, value in {"TITLE": "Books", **env}.items()]
    container = {"name": "server", "image": "shelf:1", "env": variables}
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": name, "namespace": namespace, "generation": 3},
        "spec": {"template": {"spec": {"containers": [container]}}},
    }


def written_by(manager, variable, live):
    env = {"f:env": {f'k:{{"name":"{variable}"}}': {".": {}, "f:value": {}}}}
    pod = {"f:spec": {"f:containers": {'k:{"name":"server"}': env}}}
    entry = {"manager": manager, "operation": "Update", "fieldsV1": {"f:spec": {"f:template": pod}}}
    live["metadata"]["managedFields"] = [entry]
    return live


def as_yaml(*objects):
    return yaml.safe_dump_all(objects, sort_keys=False)


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def save(name, *objects):
    return write(name, as_yaml(*objects))


def with_spec(command, *arguments, **options):
    return run(command, "--spec", write("shelf.yaml", SPEC), *arguments, **options)


def audit(objects, *flags, **options):
    return with_spec("audit", "-f", save("all.yaml", *objects), *flags, **options)
