"""Random edits of Kubernetes objects, grouped into themes whose fields depend on one another.

An edit is a function of the object and a random.Random. It need not leave the object valid: the
server decides that.
"""

import copy

POD = "spec.template.spec"
CONTAINER = f"{POD}.containers.*"
REMOVED = object()


def parent_of(obj, path, rng):
    """Walk to the map that holds the path's last key. `*` is any item. None if a list is empty."""
    steps = path.split(".")
    for step, following in zip(steps, steps[1:], strict=False):
        if step == "*":
            if not obj:
                return None
            obj = obj[0] if rng.random() < 0.6 else rng.choice(obj)
        else:
            obj = obj.setdefault(step, [] if following == "*" else {})
    return obj


def put(path, *choices):
    """Set the field to one of the choices."""

    def edit(obj, rng):
        parent, key, value = parent_of(obj, path, rng), path.split(".")[-1], rng.choice(choices)
        if parent is not None and value is REMOVED:
            parent.pop(key, None)
        elif parent is not None:
            parent[key] = copy.deepcopy(value)

    return edit


def in_list(path, change):
    def edit(obj, rng):
        if (parent := parent_of(obj, path, rng)) is not None:
            change(parent.setdefault(path.split(".")[-1], []), rng)

    return edit


def add(path, *choices):
    def insert(items, rng):
        items.insert(rng.randint(0, len(items)), copy.deepcopy(rng.choice(choices)))

    return in_list(path, insert)


def drop(path):
    return in_list(path, lambda items, rng: items and items.pop(rng.randrange(len(items))))


def shuffle(path):
    return in_list(path, lambda items, rng: rng.shuffle(items))


def together(*edits):
    return lambda obj, rng: [edit(obj, rng) for edit in edits]


def flag(path):
    return put(path, True, False, REMOVED)


def rename_a_volume(obj, rng):
    pod = obj["spec"]["template"]["spec"]
    if pod.get("volumes"):
        volume = rng.choice(pod["volumes"])
        for container in pod["containers"] + pod.get("initContainers", []):
            for mount in container.get("volumeMounts", []):
                mount["name"] += "-2" * (mount["name"] == volume["name"])
        volume["name"] += "-2"


def make_an_init_container(obj, rng):
    pod = obj["spec"]["template"]["spec"]
    if len(pod["containers"]) > 1:
        moved = pod["containers"].pop(rng.randrange(len(pod["containers"])))
        pod.setdefault("initContainers", []).append(moved | {"restartPolicy": "Always"})


def variables(*texts):
    return [dict(zip(("name", "value"), text.split("="), strict=True)) for text in texts]


SECURITY = f"{CONTAINER}.securityContext"
PROBES = [{"httpGet": {"port": "web"}}, {"tcpSocket": {"port": 80}}, {"exec": {"command": ["x"]}}]
CLAIM = {"persistentVolumeClaim": {"claimName": "data"}}
POD_THEMES = {
    "users": [
        put(f"{SECURITY}.runAsUser", 0, 1000, REMOVED),
        put(f"{POD}.securityContext.runAsUser", 0, 1000, REMOVED),
        flag(f"{SECURITY}.runAsNonRoot"),
        flag(f"{POD}.securityContext.runAsNonRoot"),
    ],
    "privileges": [
        flag(f"{SECURITY}.privileged"),
        flag(f"{SECURITY}.allowPrivilegeEscalation"),
        put(SECURITY, {"privileged": True}, {"capabilities": {"add": ["CAP_SYS_ADMIN"]}}, REMOVED),
        put(f"{CONTAINER}.volumeMounts.*.mountPropagation", "Bidirectional", REMOVED),
    ],
    "namespaces": [
        *(flag(f"{POD}.{key}") for key in ("hostPID", "hostUsers", "shareProcessNamespace")),
        flag(f"{POD}.hostNetwork"),
        put(f"{SECURITY}.procMount", "Unmasked", REMOVED),
        put(f"{POD}.securityContext.sysctls", [{"name": "net.core.somaxconn", "value": "9"}]),
        put(f"{POD}.os", {"name": "windows"}, {"name": "linux"}),
        put(f"{SECURITY}.runAsGroup", 5, REMOVED),
    ],
    "ports": [
        put(f"{CONTAINER}.ports.*.name", "web", "http", "other", REMOVED),
        put(f"{CONTAINER}.ports.*.containerPort", 80, 8080, 9090),
        put(f"{CONTAINER}.ports.*.hostPort", 80, 8080, REMOVED),
        add(f"{CONTAINER}.ports", {"containerPort": 81, "name": "web"}, {"containerPort": 82}),
        drop(f"{CONTAINER}.ports"),
        flag(f"{POD}.hostNetwork"),
        put(f"{CONTAINER}.readinessProbe", *PROBES, REMOVED),
    ],
    "containers": [
        put(f"{CONTAINER}.name", "renamed", "side"),
        put(f"{CONTAINER}.image", "example.com/other:2"),
        add(f"{POD}.containers", {"name": "side", "image": "side:1"}),
        add(f"{POD}.initContainers", *({"name": name, "image": name} for name in ("side", "i"))),
        put(f"{POD}.initContainers.*.restartPolicy", "Always", REMOVED),
        put(f"{POD}.initContainers.*.livenessProbe", *PROBES, REMOVED),
        drop(f"{POD}.containers"),
        shuffle(f"{POD}.initContainers"),
        make_an_init_container,
    ],
    "env": [
        add(f"{CONTAINER}.env", *variables("A=1", "B=$(A)", "C=$(B)$(D)", "D=$(A)", "E=2")),
        add(
            f"{CONTAINER}.env",
            {"name": "A", "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}},
        ),
        put(f"{CONTAINER}.env.*.value", "x", "$(A)", REMOVED),
        drop(f"{CONTAINER}.env"),
        shuffle(f"{CONTAINER}.env"),
    ],
    "volumes": [
        add(f"{POD}.volumes", {"name": "v", "emptyDir": {}}, {"name": "w"} | CLAIM),
        add(
            f"{CONTAINER}.volumeMounts",
            *({"name": n, "mountPath": p} for n in "vw" for p in ("/v", "/x")),
        ),
        add(f"{CONTAINER}.volumeDevices", {"name": "w", "devicePath": "/x"}),
        put(f"{CONTAINER}.volumeMounts.*.mountPath", "/x", "/y"),
        put(f"{CONTAINER}.volumeMounts.*.recursiveReadOnly", "Enabled", REMOVED),
        flag(f"{CONTAINER}.volumeMounts.*.readOnly"),
        drop(f"{CONTAINER}.volumeMounts"),
        drop(f"{POD}.volumes"),
        rename_a_volume,
    ],
    "resources": [
        put(f"{CONTAINER}.resources.requests.memory", "1Mi", "600Mi", "20Gi", REMOVED),
        put(f"{CONTAINER}.resources.limits.memory", "2Mi", "700Mi", "30Gi", REMOVED),
        put(f"{CONTAINER}.resources", {"requests": {"memory": "40Gi"}}, REMOVED),
        put(
            f"{CONTAINER}.resources.limits",
            {"a/gpu": "1"},
            {"a/gpu": "2"},
            {"hugepages-2Mi": "2Mi", "cpu": "4"},
        ),
        put(f"{CONTAINER}.resources.requests", {"a/gpu": "1"}, {"cpu": "1"}),
        put(f"{POD}.resources", {"limits": {"memory": "1Gi"}}, {"requests": {"memory": "1Gi"}}),
    ],
    "dns": [
        put(f"{POD}.dnsPolicy", "None", "Default", REMOVED),
        put(f"{POD}.dnsConfig", {"nameservers": ["10.0.0.1"]}, {"searches": ["a"]}, REMOVED),
        put("spec.template.metadata.labels.track", "blue", "green", REMOVED),
        put("metadata.labels.team", "a", "b"),
    ],
}


def rollout(strategy, other_type):
    return [
        put(f"spec.{strategy}.rollingUpdate.maxSurge", 0, "0%", 1, REMOVED),
        put(f"spec.{strategy}.rollingUpdate.maxUnavailable", 0, 1, REMOVED),
        put(
            f"spec.{strategy}",
            {"type": other_type},
            {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}},
        ),
    ]


TIMES = [
    put("spec.minReadySeconds", 30, 700, REMOVED),
    put("spec.progressDeadlineSeconds", 20, 60, 900, REMOVED),
    put("spec.replicas", 0, 3),
]
TYPES = put("spec.type", "ClusterIP", "NodePort", "LoadBalancer")
SERVICE_THEMES = {
    "ports": [
        put("spec.ports.*.name", "web", "http", "other", REMOVED),
        put("spec.ports.*.port", 80, 81, 8080),
        put("spec.ports.*.targetPort", 80, "web", REMOVED),
        put("spec.ports.*.protocol", "TCP", "UDP"),
        add("spec.ports", {"name": "web", "port": 82}, {"name": "other", "port": 83}),
        drop("spec.ports"),
        TYPES,
    ],
    "types": [
        TYPES,
        together(
            put("spec.type", "LoadBalancer"), put("spec.loadBalancerSourceRanges", ["10.0.0.0/8"])
        ),
        together(put("spec.type", "ExternalName"), put("spec.externalName", "example.com")),
        put("spec.externalTrafficPolicy", "Local", "Cluster", REMOVED),
        put("spec.externalIPs", ["10.1.1.1"], REMOVED),
        put("spec.loadBalancerClass", "example.com/a"),
        flag("spec.allocateLoadBalancerNodePorts"),
        put("spec.sessionAffinity", "ClientIP", "None"),
        put("spec.selector.track", "blue"),
    ],
}
THEMES = {
    "Deployment": POD_THEMES | {"rollout": rollout("strategy", "Recreate"), "times": TIMES},
    "DaemonSet": {"rollout": rollout("updateStrategy", "OnDelete")},
    "StatefulSet": {
        "rollout": [
            put("spec.updateStrategy.rollingUpdate.partition", 1, 2, REMOVED),
            put("spec.updateStrategy", {"type": "OnDelete"}, REMOVED),
        ],
        "volumes": POD_THEMES["volumes"],
    },
    "Service": SERVICE_THEMES,
    "PersistentVolumeClaim": {
        "size": [
            put("spec.resources.requests.storage", "1Gi", "2Gi"),
            put("metadata.labels.team", "a", "b"),
        ]
    },
    "ConfigMap": {"keys": [put("data.a", "1", "2", REMOVED), put("binaryData.a", "MQ==", REMOVED)]},
    "HorizontalPodAutoscaler": {
        "bounds": [put("spec.minReplicas", 1, 4, 30), put("spec.maxReplicas", 2, 5, 40)]
    },
    "PodDisruptionBudget": {
        "bounds": [put("spec.minAvailable", 1, REMOVED), put("spec.maxUnavailable", 1, REMOVED)]
    },
}


def edited(obj, theme, rng):
    """A copy of the object with a few of the theme's edits."""
    obj = copy.deepcopy(obj)
    for edit in rng.choices(THEMES[obj["kind"]][theme], k=rng.randint(1, 3)):
        edit(obj, rng)
    return obj
