"""A made-up operator whose Service, Deployment, claim and ConfigMap depend on one another."""

from program import run
from shelves import save, write

SPEC = """\
specdrift: 1
name: shelf
trustOperator: false
resource: {group: example.com, kind: Shelf, plural: shelves, versions: [v1]}
managers: [shelf-operator]
sensitive: [spec.pin]
objects:
  - apiVersion: v1
    kind: Service
    metadata: {name: web}
    spec:
      selector: {app: web}
      ports: [{port: 80, targetPort: "${first(spec.port, 8080)}"}]
  - apiVersion: apps/v1
    kind: Deployment
    $restartLosesData: spec.inMemory
    metadata: {name: web}
    spec:
      replicas: ${first(spec.replicas, 1)}
      template:
        metadata: {labels: {app: web}}
        spec:
          containers:
            - name: server
              image: shelf:1
              ports: [{containerPort: "${first(spec.port, 8080)}"}]
              env:
                - {name: TITLE, value: "${first(spec.title, 'Books')}"}
                - {$if: spec.pin != null, name: DOOR, value: "${spec.pin}"}
          volumes: [{$if: spec.stored, name: data, persistentVolumeClaim: {claimName: data}}]
  - apiVersion: v1
    kind: PersistentVolumeClaim
    $if: spec.stored
    metadata: {name: data}
"""


def named(api_version, kind, name="web", **rest):
    metadata = {"name": name, "namespace": "library"}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **rest}


def service():
    ports = [{"port": 80, "targetPort": 8080}]
    return named("v1", "Service", spec={"selector": {"app": "web"}, "ports": ports})


def deployment(replicas=1, title="Books"):
    container = {"name": "server", "image": "shelf:1", "ports": [{"containerPort": 8080}]}
    container["env"] = [{"name": "TITLE", "value": title}]
    template = {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [container]}}
    live = named("apps/v1", "Deployment", spec={"replicas": replicas, "template": template})
    port = {"f:ports": {'k:{"containerPort":8080}': {}}}
    pod = {"f:spec": {"f:containers": {'k:{"name":"server"}': port}}}
    owned = {"manager": "shelf-operator", "fieldsV1": {"f:spec": {"f:template": pod}}}
    live["metadata"]["managedFields"] = [owned]
    return live


def audit(spec, *flags, live=None):
    """Audit a Shelf with this spec against the objects that an empty spec derives."""
    objects = [named("example.com/v1", "Shelf", spec=spec), *(live or [service(), deployment()])]
    files = ("--spec", write("routed.yaml", SPEC), "-f", save("all.yaml", *objects))
    return run("audit", *files, *flags)
