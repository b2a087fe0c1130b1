"""Registries on a server with no operator: a resource, and the objects that it derives."""

import json
import re

from program import run

OPERATOR = "manager"  # The operators' name in managedFields.
DEVFILE = ("registry.devfile.io/v1alpha1", "DevfileRegistry")
APICURIO = ("registry.apicur.io/v1", "ApicurioRegistry")
DEFAULT_SPECS = {
    DEVFILE: {"k8s": {"ingressDomain": "example.com"}},
    APICURIO: {"deployment": {"image": "example.com/apicurio:1"}},
}
SEARCH = re.compile("devfileregistry-operator|olm.owner")
ANYTHING = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}


def make_crd(api_version, kind, plural, scope="Namespaced", schema=ANYTHING, subresource=False):
    group, name = api_version.split("/")
    version = {"name": name, "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    if subresource:
        version["subresources"] = {"status": {}}
    names = {"kind": kind, "plural": plural}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {"group": group, "scope": scope, "names": names, "versions": [version]},
    }


def install_operators(cluster):
    cluster.install_crd(make_crd(*DEVFILE, "devfileregistries", subresource=True))
    cluster.install_crd(make_crd(*APICURIO, "apicurioregistries", subresource=True))


def path_of(cluster, obj):
    metadata = obj["metadata"]
    return cluster.path(obj["apiVersion"], obj["kind"], metadata["name"], metadata.get("namespace"))


def merge(cluster, obj, patch, manager=None, subresource=""):
    path = path_of(cluster, obj) + subresource
    return cluster.request("PATCH", path, patch, "application/merge-patch+json", manager)


def derive(resources, *flags):
    command = ("render", "-f", "-", "--show-secrets", "-o", "json", *flags)
    rendered = run(*command, input=as_list(resources))
    assert rendered.status == 0, rendered.err
    return rendered.json["items"]


def as_list(items):
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": items})


def grant(cluster, namespace, path, *rules):
    """Write a kubeconfig for an account with only these (verbs, resources), in one namespace."""
    rbac = {"apiVersion": "rbac.authorization.k8s.io/v1"}
    rbac["metadata"] = {"name": "tester", "namespace": namespace}
    rules = [
        {"apiGroups": ["*"], "verbs": verbs.split(), "resources": resources.split()}
        for verbs, resources in rules
    ]
    cluster.create(rbac | {"kind": "Role", "rules": rules})
    binding = {"kind": "RoleBinding", "roleRef": {"kind": "Role", "name": "tester"}}
    cluster.create(rbac | binding | {"subjects": [{"kind": "ServiceAccount", **rbac["metadata"]}]})
    token = cluster.service_account_token(namespace, "tester")
    return cluster.write_kubeconfig(path, {"token": token}, namespace=namespace)


class Requests:
    """What specdrift asks of the server from now on."""

    def __init__(self, cluster):
        self._cluster = cluster
        self._earlier = len(cluster.audit_events())

    def __call__(self, verb=None, resource=None):
        return [
            event
            for event in self._cluster.audit_events()[self._earlier :]
            if verb in (None, event["verb"])
            and resource in (None, event.get("objectRef", {}).get("resource"))
        ]

    def lists_of_objects(self, resource):
        """The lists, apart from the search by label for the devfile operator's own Deployment."""
        lists = self("list", resource)
        return [event for event in lists if not SEARCH.search(event["requestURI"])]

    def stored_patches(self):
        """The patches that were no dry runs."""
        return [event for event in self("patch") if "dryRun=All" not in event["requestURI"]]


class Registry:
    """It starts in sync, and nothing follows its edits."""

    def __init__(self, cluster, namespace, name="catalog", spec=None, kind=DEVFILE, labels=None):
        self.cluster = cluster
        metadata = {"name": name, "namespace": namespace, "labels": labels}
        spec = DEFAULT_SPECS[kind] | (spec or {})
        self.resource = cluster.create(
            {"apiVersion": kind[0], "kind": kind[1], "metadata": metadata, "spec": spec}
        )
        if kind == DEVFILE:
            status = {"status": {"url": "https://example.com"}}
            self.resource = merge(cluster, self.resource, status, OPERATOR, "/status")
        self.objects = {obj["kind"]: self._create(obj) for obj in derive([self.resource])}

    def _create(self, obj):
        owner = {key: self.resource[key] for key in ("apiVersion", "kind")}
        owner |= {key: self.resource["metadata"][key] for key in ("name", "uid")}
        obj["metadata"]["ownerReferences"] = [owner]
        return self.cluster.create(obj, OPERATOR)

    def edit(self, **spec):
        self.resource = merge(self.cluster, self.resource, {"spec": spec})
        return self

    def delete(self, kind=None):
        obj = self.objects[kind] if kind else self.resource
        self.cluster.request("DELETE", path_of(self.cluster, obj))

    def live(self, kind="Deployment"):
        return self.cluster.request("GET", path_of(self.cluster, self.objects[kind]))

    def fresh(self):
        """The spec of the Deployment that the operator would create now, as it would be stored."""
        (deployment,) = (obj for obj in derive([self.resource]) if obj["kind"] == "Deployment")
        deployment["metadata"]["name"] = "fresh"
        path = self.cluster.path("apps/v1", "Deployment", None, deployment["metadata"]["namespace"])
        return self.cluster.request("POST", f"{path}?dryRun=All", deployment)["spec"]

    def write_pod(self, manager, **pod):
        """Change the Deployment's pod by a strategic merge."""
        path = path_of(self.cluster, self.objects["Deployment"])
        patch = {"spec": {"template": {"spec": pod}}}
        self.cluster.request(
            "PATCH", path, patch, "application/strategic-merge-patch+json", manager
        )

    def write_name(self, manager, value):
        """Set the variable that follows spec.telemetry.registryName."""
        env = [{"name": "REGISTRY_NAME", "value": value}]
        self.write_pod(manager, containers=[{"name": "devfile-registry", "env": env}])

    def catch_up(self):
        """Do what a sound operator would."""
        merge(self.cluster, self.objects["Deployment"], {"spec": self.fresh()}, OPERATOR)

    def is_fresh(self):
        return self.live()["spec"] == self.fresh()
