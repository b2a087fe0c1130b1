"""After somebody's edit, the server takes the patch and the result is in sync, or there is none."""

import json

import pytest
from program import run

CONTAINER = "/spec/template/spec/containers/0"


def deployment(container=None, pod=None, **spec):
    containers = [{"name": "c", "image": "i:1"} | (container or {})]
    template = {"metadata": {"labels": {"app": "a"}}, "spec": {"containers": containers}}
    template["spec"] |= pod or {}
    spec = {"selector": {"matchLabels": {"app": "a"}}, "template": template} | spec
    return {"apiVersion": "apps/v1", "kind": "Deployment", "spec": spec}


def service(**spec):
    spec = {"selector": {"app": "a"}, "ports": [{"port": 80}]} | spec
    return {"apiVersion": "v1", "kind": "Service", "spec": spec}


def ingress(port):
    spec = {"defaultBackend": {"service": {"name": "s", "port": port}}}
    return {"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "spec": spec}


def mounting(volume="v", **mount):
    mounts = [{"name": volume, "mountPath": "/v"} | mount]
    return deployment({"volumeMounts": mounts}, {"volumes": [{"name": volume}]})


def limited(memory):
    return deployment({"resources": {"limits": {"memory": memory}}})


def labelled(app):
    requirement = {"key": "app", "operator": "In", "values": [app]}
    obj = deployment(selector={"matchExpressions": [requirement]})
    obj["spec"]["template"]["metadata"]["labels"]["app"] = app
    return obj


def setting(path, value):
    return [{"op": "add", "path": path, "value": value}]


class Story:
    """An object that an operator made, and that others go on to change."""

    def __init__(self, cluster, namespace, folder):
        self._cluster, self._folder = cluster, folder
        self._metadata = {"name": "x", "namespace": namespace}

    def begin(self, obj, applied=False):
        collection = self._cluster.path(
            obj["apiVersion"], obj["kind"], None, self._metadata["namespace"]
        )
        self._path = f"{collection}/x"
        obj = obj | {"metadata": self._metadata}
        if applied:
            self._send(obj, "operator", "apply-patch+yaml")
        else:
            self.live = self._cluster.request("POST", collection, obj, manager="operator")

    def _send(self, patch, manager, form="json-patch+json"):
        self.live = self._cluster.request(
            "PATCH", self._path, patch, manager=manager, content_type=f"application/{form}"
        )

    def edit(self, patch):
        self._send(patch, "kubectl-edit")

    def _diff(self, desired, flags):
        file = self._folder / "desired.json"
        file.write_text(json.dumps(desired | {"metadata": self._metadata}))
        result = run("diff", file, "-", "-o", "json", *flags, input=json.dumps(self.live))
        return result.json["resources"][0]["objects"][0]

    def mend(self, desired, *flags):
        """Send the patch, if there is one. Gives the action before it, and the one after."""
        entry = self._diff(desired, flags)
        if "patch" in entry:
            self._send(entry["patch"], "specdrift")
        return entry["action"], self._diff(desired, flags)["action"]


@pytest.fixture
def story(cluster, namespace, tmp_path):
    return Story(cluster, namespace, tmp_path)


SECCOMP = f"{CONTAINER}/securityContext/seccompProfile"
EDITS = {
    "an unnamed port": (service(), setting("/spec/ports/0/port", 8080)),
    "a host port": (
        deployment({"ports": [{"containerPort": 80, "hostPort": 80}]}),
        setting(f"{CONTAINER}/ports/0/containerPort", 81),
    ),
    "the strategy": (
        deployment(strategy={"rollingUpdate": {"maxSurge": 3}}),
        setting("/spec/strategy", {"type": "Recreate"}),
    ),
    "a port by name": (
        ingress({"number": 80}),
        setting("/spec/defaultBackend/service/port", {"name": "web"}),
    ),
    "a sub-path": (
        mounting(subPath="a"),
        setting(
            f"{CONTAINER}/volumeMounts", [{"name": "v", "mountPath": "/v", "subPathExpr": "b"}]
        ),
    ),
    "a profile": (
        deployment({"securityContext": {"seccompProfile": {"type": "RuntimeDefault"}}}),
        setting(SECCOMP, {"type": "Localhost", "localhostProfile": "p"}),
    ),
}


@pytest.mark.parametrize("name", EDITS)
def test_what_is_in_the_way_goes_whoever_wrote_it(story, name):
    desired, edit = EDITS[name]
    story.begin(desired)
    story.edit(edit)
    assert story.mend(desired) == ("patch", "none")


def test_a_second_port_stays(story):
    story.begin(service())
    story.edit(setting("/spec/ports", [{"name": "a", "port": 80}, {"name": "b", "port": 81}]))
    assert story.mend(service()) == ("none", "none")


REFUSALS = {
    "a limit below a request": (
        limited("2Gi"),
        setting(f"{CONTAINER}/resources/requests", {"memory": "1Gi"}),
        limited("512Mi"),
        "manual",
    ),
    "source ranges": (
        service(type="LoadBalancer"),
        setting("/spec/loadBalancerSourceRanges", ["10.0.0.0/8"]),
        service(type="ClusterIP"),
        "manual",
    ),
    "headless": (service(clusterIP="None"), [], service(type="NodePort"), "recreate"),
    "a class": (
        service(type="LoadBalancer"),
        [],
        service(type="LoadBalancer", loadBalancerClass="example.com/a"),
        "recreate",
    ),
    "a selected label": (labelled("a"), [], labelled("b"), "recreate"),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_what_the_server_would_refuse_is_not_sent(story, name):
    first, edit, desired, action = REFUSALS[name]
    story.begin(first)
    story.edit(edit)
    assert story.mend(desired) == (action, action)


@pytest.mark.parametrize(
    "path, first, desired, action",
    [
        ("spec.template.spec.volumes", mounting("v"), mounting("w"), "manual"),
        ("spec.strategy.type", deployment(), deployment(strategy={"type": "Recreate"}), "none"),
    ],
)
def test_a_waiver_binds_what_depends_on_it(story, tmp_path, path, first, desired, action):
    rules = tmp_path / "rules.json"
    rules.write_text(json.dumps({"specdrift": 1, "waivers": [{"path": path, "reason": "r"}]}))
    story.begin(first)
    assert story.mend(desired, "--ignore", rules) == (action, action)


def test_a_default_that_nobody_owns_follows_the_image(story):
    story.begin(deployment({"image": "i:latest"}), applied=True)
    assert story.mend(deployment()) == ("patch", "none")
    [container] = story.live["spec"]["template"]["spec"]["containers"]
    assert container["imagePullPolicy"] == "IfNotPresent"


def test_an_unused_rolling_update_is_no_drift(story):
    def daemon_set(**rolling):
        strategy = {"type": "OnDelete", "rollingUpdate": rolling}
        return deployment(updateStrategy=strategy) | {"kind": "DaemonSet"}

    story.begin(daemon_set(maxSurge=1))
    assert story.mend(daemon_set(maxSurge=1)) == ("none", "none")


def test_whoever_edits_a_selector_is_not_the_operator(story):
    story.begin(service())
    story.edit(setting("/spec/selector/app", "b") + setting("/metadata/labels", {"team": "x"}))
    assert story.mend(service()) == ("patch", "none")
    assert story.live["metadata"]["labels"] == {"team": "x"}


def test_nor_is_specdrift(story):
    story.begin(service(externalIPs=["10.0.0.1"]))
    story.mend(service(externalIPs=["10.0.0.1"], selector={"app": "b"}))
    assert story.mend(service(selector={"app": "b"})) == ("patch", "none")
    assert "externalIPs" not in story.live["spec"]


def test_nor_is_whoever_adds_an_owner(story):
    owner = {"apiVersion": "v1", "kind": "Pod", "name": "p", "uid": "1"}
    story.begin(deployment({"env": [{"name": "OLD"}]}))
    story.edit(
        setting("/metadata/ownerReferences", [owner])
        + setting(f"{CONTAINER}/env/-", {"name": "THEIRS"})
    )
    assert story.mend(deployment()) == ("patch", "none")
    assert story.live["spec"]["template"]["spec"]["containers"][0]["env"] == [{"name": "THEIRS"}]
