"""Objects that the server fills in or rewrites, for every kind that the detector knows."""

LABELS = {"app": "sample"}
SELECTOR = {"matchLabels": LABELS}
CLAIM = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1.5Gi"}}}
DIGEST = "@sha256:" + "0" * 64
SECRET = {"name": "secret"}
DOWNWARD_ITEMS = [
    {"path": "a", "fieldRef": {"fieldPath": "metadata.name"}},
    {"path": "b", "resourceFieldRef": {"containerName": "main", "resource": "limits.cpu"}},
]

VOLUME_SOURCES = {
    "awsElasticBlockStore": {"volumeID": "v", "partition": 0},
    "azureDisk": {"diskName": "d", "diskURI": "https://example.com/d.vhd"},
    "azureFile": {"secretName": "s", "shareName": "s", "readOnly": False},
    "cephfs": {"monitors": ["m:6789"]},
    "cinder": {"volumeID": "v"},
    "configMap": {"name": "c", "items": [{"key": "k", "path": "p"}]},
    "csi": {"driver": "example.com", "volumeAttributes": {}},
    "downwardAPI": {"items": DOWNWARD_ITEMS},
    "emptyDir": {"medium": "", "sizeLimit": "0.5Gi"},
    "ephemeral": {"volumeClaimTemplate": {"spec": CLAIM}},
    "fc": {"wwids": ["w"]},
    "flexVolume": {"driver": "example.com/d"},
    "flocker": {"datasetName": "d"},
    "gcePersistentDisk": {"pdName": "p", "readOnly": True},
    "gitRepo": {"repository": "https://example.com/r"},
    "glusterfs": {"endpoints": "e", "path": "p"},
    "hostPath": {"path": "/p"},
    "iscsi": {"targetPortal": "p", "iqn": "iqn.2001-04.com.example:s", "lun": 0, "readOnly": True},
    "nfs": {"server": "s", "path": "/"},
    "persistentVolumeClaim": {"claimName": "c", "readOnly": False},
    "photonPersistentDisk": {"pdID": "p"},
    "portworxVolume": {"volumeID": "v"},
    "projected": {
        "sources": [
            {"serviceAccountToken": {"path": "t"}},
            {"downwardAPI": {"items": DOWNWARD_ITEMS}},
            {"secret": SECRET},
            {"configMap": {"name": "c"}},
        ]
    },
    "quobyte": {"registry": "r:1", "volume": "v"},
    "rbd": {"monitors": ["m:6789"], "image": "i"},
    "scaleIO": {"gateway": "https://g", "system": "s", "secretRef": SECRET, "volumeName": "v"},
    "secret": {"secretName": "s", "defaultMode": 256},
    "storageos": {"volumeName": "v"},
    "vsphereVolume": {"volumePath": "p"},
}

RICH_CONTAINER = {
    "env": [
        {"name": "EMPTY", "value": ""},
        {"name": "FIELD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}},
        {"name": "CPU", "valueFrom": {"resourceFieldRef": {"resource": "limits.cpu"}}},
        {"name": "KEY", "valueFrom": {"secretKeyRef": SECRET | {"key": "k"}}},
    ],
    "envFrom": [{"prefix": "", "secretRef": SECRET}],
    "ports": [{"containerPort": 53}, {"containerPort": 53, "protocol": "UDP", "hostPort": 0}],
    "livenessProbe": {"httpGet": {"port": 80}, "timeoutSeconds": 0, "initialDelaySeconds": 0},
    "readinessProbe": {"grpc": {"port": 80}},
    "startupProbe": {"tcpSocket": {"port": "http"}},
    "lifecycle": {"postStart": {"httpGet": {"port": 80}}, "preStop": {"sleep": {"seconds": 1}}},
    "resources": {
        "requests": {"cpu": 0.0001, "memory": "1024Mi", "ephemeral-storage": "1.1Gi"},
        "limits": {"cpu": "1000m", "memory": "2000M", "example.com/gpu": 1e3},
    },
    "resizePolicy": [{"resourceName": "cpu", "restartPolicy": "NotRequired"}],
    "securityContext": {"capabilities": {"add": []}, "privileged": False},
    "volumeMounts": [{"name": "sourceless", "mountPath": "/v/", "readOnly": False, "subPath": ""}],
    "args": [],
    "stdin": False,
    "workingDir": "",
}
IMAGES = ["i", "host:5000/i", "i:latest", "i:1", f"i{DIGEST}", f"i:latest{DIGEST}", "UPPER"]
TERM = {"topologyKey": "zone", "labelSelector": SELECTOR, "namespaces": []}

RICH_POD = {
    "initContainers": [
        {"name": f"init-{number}", "image": image} for number, image in enumerate(IMAGES)
    ],
    "volumes": [
        {"name": "sourceless"},
        {"name": "nothing-projected", "projected": {"sources": []}},
        *({"name": key.lower(), key: source} for key, source in VOLUME_SOURCES.items()),
    ],
    "serviceAccountName": "sample",
    "hostNetwork": False,
    "nodeSelector": {},
    "priorityClassName": "",
    "tolerations": [{"key": "k", "operator": "Exists", "value": "", "effect": ""}],
    "affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [TERM]}},
    "topologySpreadConstraints": [
        {"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "DoNotSchedule"}
    ],
    "hostAliases": [{"ip": "192.0.2.1", "hostnames": ["h"]}],
    "imagePullSecrets": [SECRET],
    "dnsConfig": {"options": [{"name": "ndots"}]},
    "overhead": {"cpu": "0.10"},
}


def template(container=None, **pod):
    containers = [{"name": "main", "image": "i:1"} | (container or {})]
    metadata = {"labels": LABELS, "annotations": {}, "creationTimestamp": None}
    return {"metadata": metadata, "spec": {"containers": containers} | pod}


def workload(container=None, pod=None, **spec):
    return {"spec": {"selector": SELECTOR, "template": template(container, **pod or {})} | spec}


def job(container=None, pod=None, **spec):
    return {"spec": {"template": template(container, restartPolicy="Never", **pod or {})} | spec}


def cron_job(job_template=None, **spec):
    return {"spec": {"schedule": "@daily", "jobTemplate": job_template or job()} | spec}


def service(**spec):
    return {"spec": {"selector": LABELS, "ports": [{"port": 80}]} | spec}


def autoscaler(**spec):
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "d"}
    return {"spec": {"scaleTargetRef": target, "maxReplicas": 3} | spec}


def spec(**fields):
    return {"spec": fields}


BACKEND = {"service": {"name": "s", "port": {"number": 80, "name": ""}}}
PATHS = [{"path": "/", "pathType": "Prefix", "backend": BACKEND}]
FAILURE_RULES = [{"action": "Ignore", "onPodConditions": [{"type": "Gone", "status": "True"}]}]
INDEXED = {"completionMode": "Indexed", "completions": 2}
METRIC = {"metric": {"name": "m"}, "target": {"type": "AverageValue", "averageValue": "1000m"}}
SLOWLY = [{"type": "Pods", "value": 1, "periodSeconds": 60}]
SNAPSHOT = {"kind": "PersistentVolumeClaim", "name": "other"}

SAMPLES = {
    ("apps/v1", "Deployment"): {
        "minimal": workload(),
        "rich": workload(RICH_CONTAINER, RICH_POD, paused=False, minReadySeconds=0, strategy={}),
        "recreate": workload(strategy={"type": "Recreate"}),
        "half a strategy": workload(strategy={"rollingUpdate": {"maxSurge": 0}}),
        "host network": workload({"ports": [{"containerPort": 80}]}, {"hostNetwork": True}),
        "only limits": workload({"resources": {"limits": {"cpu": 1}}}),
        "old account field": workload(pod={"serviceAccount": "sample"}),
        "pod resources": workload(pod={"resources": {"limits": {"cpu": "1.0"}}}),
    },
    ("apps/v1", "StatefulSet"): {
        "minimal": workload(),
        "rich": workload(
            RICH_CONTAINER,
            RICH_POD,
            serviceName="s",
            volumeClaimTemplates=[{"metadata": {"name": "data"}, "spec": CLAIM}],
            persistentVolumeClaimRetentionPolicy={"whenScaled": "Delete"},
            ordinals={"start": 0},
        ),
        "on delete": workload(updateStrategy={"type": "OnDelete"}),
        "rolling": workload(updateStrategy={"type": "RollingUpdate"}),
        "partition": workload(updateStrategy={"rollingUpdate": {"partition": 0}}),
    },
    ("apps/v1", "DaemonSet"): {
        "minimal": workload(),
        "rich": workload(RICH_CONTAINER, RICH_POD),
        "on delete": workload(updateStrategy={"type": "OnDelete"}),
    },
    ("batch/v1", "Job"): {
        "minimal": job(),
        "rich": job(RICH_CONTAINER, RICH_POD, suspend=False),
        "work queue": job(parallelism=3),
        "indexed": job(**INDEXED, successPolicy={"rules": [{"succeededCount": 1}]}),
        "limit per index": job(**INDEXED, backoffLimitPerIndex=0),
        "failure policy": job(podFailurePolicy={"rules": FAILURE_RULES}),
        "own selector": job(manualSelector=True, selector=SELECTOR),
    },
    ("batch/v1", "CronJob"): {
        "minimal": cron_job(),
        "rich": cron_job(job(RICH_CONTAINER, RICH_POD, parallelism=2), timeZone="Etc/UTC"),
    },
    ("v1", "Service"): {
        "minimal": service(),
        "ports": service(
            ports=[
                {"name": "tcp", "port": 53, "targetPort": 0},
                {"name": "udp", "port": 53, "protocol": "UDP", "targetPort": "dns"},
            ]
        ),
        "headless": service(clusterIP="None", publishNotReadyAddresses=False),
        "no selector": service(clusterIP="None", selector={}),
        "node port": service(type="NodePort"),
        "load balancer": service(type="LoadBalancer", externalTrafficPolicy="Local"),
        "external name": spec(type="ExternalName", externalName="example.com"),
        "external address": service(externalIPs=["192.0.2.1"]),
        "affinity": service(sessionAffinity="ClientIP"),
        "dual stack": service(ipFamilyPolicy="PreferDualStack"),
    },
    ("v1", "ConfigMap"): {
        "minimal": {"data": {}},
        "rich": {"data": {"empty": "", "a.b": "&"}, "binaryData": {"b": "AA=="}},
    },
    ("v1", "Secret"): {
        "minimal": {},
        "rich": {"data": {"a": "AA==", "empty": ""}, "stringData": {"b": "text"}},
    },
    ("v1", "PersistentVolumeClaim"): {
        "minimal": spec(**CLAIM),
        "clone": spec(**CLAIM, dataSource=SNAPSHOT, storageClassName=""),
        "clone by reference": spec(**CLAIM, dataSourceRef=SNAPSHOT),
    },
    ("networking.k8s.io/v1", "Ingress"): {
        "minimal": spec(defaultBackend=BACKEND),
        "rich": spec(rules=[{"host": "", "http": {"paths": PATHS}}], tls=[{"secretName": ""}]),
    },
    ("networking.k8s.io/v1", "NetworkPolicy"): {
        "minimal": spec(),
        "rich": spec(
            podSelector={"matchLabels": {}},
            ingress=[{}, {"from": [{"namespaceSelector": {}}], "ports": [{"port": 80}]}],
            egress=[{"to": [{"ipBlock": {"cidr": "192.0.2.0/24", "except": []}}]}],
        ),
    },
    ("policy/v1", "PodDisruptionBudget"): {
        "minimal": spec(),
        "rich": spec(selector={}, maxUnavailable=0),
    },
    ("autoscaling/v2", "HorizontalPodAutoscaler"): {
        "minimal": autoscaler(),
        "metrics": autoscaler(metrics=[{"type": "Pods", "pods": METRIC}]),
        "empty behavior": autoscaler(behavior={}),
        "scale up": autoscaler(behavior={"scaleUp": {"policies": SLOWLY}}),
        "scale down": autoscaler(behavior={"scaleDown": {"stabilizationWindowSeconds": 0}}),
    },
}
