"""Objects of the kinds that samples.py leaves out. They state little, so the server adds much."""

from samples import CLAIM, LABELS, RICH_CONTAINER, SELECTOR, VOLUME_SOURCES, spec, template

ADMISSION = "admissionregistration.k8s.io/v1"
RBAC = "rbac.authorization.k8s.io/v1"
STORAGE = "storage.k8s.io/v1"
DEVICES = "resource.k8s.io/v1"
FLOWS = "flowcontrol.apiserver.k8s.io/v1"

# The webhooks and policies match only this group, which no test serves, so nothing calls them.
RULE = {
    "apiGroups": ["unserved.example.com"],
    "apiVersions": ["v1"],
    "operations": ["CREATE"],
    "resources": ["things"],
}
SERVICE = {"namespace": "nowhere", "name": "hook"}
WEBHOOKS = {
    "webhooks": [
        {
            "name": "a.example.com",
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "clientConfig": {"service": SERVICE},
            "rules": [RULE],
            "matchConditions": [{"name": "always", "expression": "true"}],
        }
    ]
}
RULES = [{"apiGroups": [""], "resources": ["pods", "services"], "verbs": ["get", "list"]}]
BINDING = {
    "roleRef": {"kind": "ClusterRole", "name": "absent"},
    "subjects": [
        {"kind": "User", "name": "nobody"},
        {"kind": "ServiceAccount", "name": "nobody", "namespace": "nowhere"},
    ],
}
VOLUME = {"capacity": {"storage": "1024Mi"}, "accessModes": CLAIM["accessModes"]}
CSI = {"csi": {"driver": "example.com", "volumeHandle": "h"}}
OPAQUE = {"opaque": {"driver": "example.com", "parameters": {"on": False, "size": 0}}}
REQUESTS = [
    {"name": "one", "exactly": {"deviceClassName": "c"}},
    {"name": "all", "exactly": {"deviceClassName": "c", "allocationMode": "All"}},
    {"name": "any", "firstAvailable": [{"name": "a", "deviceClassName": "c"}]},
]
DEVICE_CLAIM = spec(devices={"requests": REQUESTS, "config": [OPAQUE]})
SCHEMA = {
    "type": "object",
    "nullable": False,
    "properties": {
        "on": {"type": "boolean", "default": False, "description": ""},
        "size": {"type": "integer", "minimum": 0},
    },
}
VERSION = {
    "name": "v1",
    "served": True,
    "storage": True,
    "schema": {"openAPIV3Schema": SCHEMA},
    "subresources": {"status": {}},
}
FLOW_RULE = {
    "subjects": [{"kind": "User", "user": {"name": "nobody"}}],
    "nonResourceRules": [{"verbs": ["get"], "nonResourceURLs": ["/none"]}],
}


def named(name, body):
    return {"metadata": {"name": name}} | body


MORE_SAMPLES = {
    ("v1", "Pod"): {
        "minimal": {"spec": template()["spec"]},
        "rich": {
            "spec": template(
                RICH_CONTAINER,
                volumes=[{"name": "sourceless"}],
                tolerations=[{"key": "k", "operator": "Exists"}],
            )["spec"]
        },
        "on the host": {
            "spec": template(
                {"ports": [{"containerPort": 80}], "resources": {"limits": {"cpu": 1}}},
                hostNetwork=True,
                enableServiceLinks=False,
            )["spec"]
        },
    },
    ("v1", "PodTemplate"): {"minimal": {"template": template()}},
    ("v1", "ReplicationController"): {"minimal": spec(template=template())},
    ("apps/v1", "ReplicaSet"): {"minimal": spec(selector=SELECTOR, template=template())},
    ("apps/v1", "ControllerRevision"): {"minimal": {"revision": 1, "data": {"on": False}}},
    ("autoscaling/v1", "HorizontalPodAutoscaler"): {
        "first version": spec(
            scaleTargetRef={"apiVersion": "apps/v1", "kind": "Deployment", "name": "d"},
            maxReplicas=3,
        )
    },
    ("v1", "ServiceAccount"): {
        "minimal": {},
        "rich": {
            "secrets": [{"name": "a"}],
            "imagePullSecrets": [{"name": "a"}],
            "automountServiceAccountToken": False,
        },
    },
    (RBAC, "Role"): {"minimal": {"rules": RULES}},
    (RBAC, "ClusterRole"): {
        "minimal": {"rules": RULES},
        "aggregated": {"aggregationRule": {"clusterRoleSelectors": [SELECTOR]}, "rules": []},
    },
    (RBAC, "RoleBinding"): {"minimal": BINDING},
    (RBAC, "ClusterRoleBinding"): {"minimal": BINDING},
    ("v1", "ResourceQuota"): {
        "rich": spec(
            hard={"cpu": "1000m", "memory": "1024Mi", "pods": 10}, scopes=["NotBestEffort"]
        ),
        "by priority": spec(
            hard={"pods": 1},
            scopeSelector={
                "matchExpressions": [
                    {"scopeName": "PriorityClass", "operator": "In", "values": ["high"]}
                ]
            },
        ),
    },
    ("v1", "LimitRange"): {
        "rich": spec(
            limits=[
                {"type": "Container", "max": {"cpu": "2000m"}, "min": {"memory": "1024Ki"}},
                {"type": "Pod", "max": {"cpu": 4}},
            ]
        )
    },
    ("v1", "Namespace"): {"minimal": {}},
    ("v1", "Node"): {
        "rich": spec(podCIDR="192.0.2.0/24", taints=[{"key": "k", "effect": "NoSchedule"}])
    },
    ("v1", "Endpoints"): {
        "minimal": {"subsets": [{"addresses": [{"ip": "192.0.2.1"}], "ports": [{"port": 80}]}]}
    },
    ("discovery.k8s.io/v1", "EndpointSlice"): {
        "minimal": {
            "addressType": "IPv4",
            "endpoints": [{"addresses": ["192.0.2.1"], "conditions": {"ready": False}}],
            "ports": [{"port": 80}],
        }
    },
    ("networking.k8s.io/v1", "IngressClass"): {
        "rich": spec(controller="example.com/c", parameters={"kind": "Settings", "name": "s"})
    },
    ("networking.k8s.io/v1", "IPAddress"): {
        "minimal": named("192.0.2.7", spec(parentRef={"resource": "things", "name": "t"}))
    },
    ("networking.k8s.io/v1", "ServiceCIDR"): {"minimal": spec(cidrs=["10.96.7.0/24"])},
    ("v1", "PersistentVolume"): {
        "csi": spec(**VOLUME, **CSI, claimRef={"namespace": "nowhere", "name": "c"}),
        **{
            name.lower(): spec(**VOLUME, **{name: VOLUME_SOURCES[name]})
            for name in ("azureDisk", "hostPath", "iscsi", "nfs", "rbd", "scaleIO")
        },
    },
    (STORAGE, "StorageClass"): {
        "rich": {"provisioner": "example.com/p", "parameters": {"a": "b"}, "mountOptions": ["ro"]}
    },
    (STORAGE, "VolumeAttributesClass"): {
        "minimal": {"driverName": "example.com", "parameters": {"a": "b"}}
    },
    (STORAGE, "VolumeAttachment"): {
        "inline": spec(
            attacher="example.com",
            nodeName="n",
            source={"inlineVolumeSpec": CSI | {"accessModes": CLAIM["accessModes"]}},
        )
    },
    (STORAGE, "CSIDriver"): {
        "minimal": spec(),
        "rich": spec(attachRequired=False, podInfoOnMount=True, storageCapacity=False),
    },
    (STORAGE, "CSINode"): {"minimal": spec(drivers=[{"name": "example.com", "nodeID": "n"}])},
    (STORAGE, "CSIStorageCapacity"): {
        "rich": {"storageClassName": "c", "capacity": "1024Mi", "nodeTopology": SELECTOR}
    },
    ("scheduling.k8s.io/v1", "PriorityClass"): {"minimal": {"value": 10, "description": "d"}},
    ("node.k8s.io/v1", "RuntimeClass"): {
        "rich": {
            "handler": "h",
            "overhead": {"podFixed": {"cpu": "0.10"}},
            "scheduling": {"nodeSelector": LABELS},
        }
    },
    ("coordination.k8s.io/v1", "Lease"): {
        "minimal": spec(holderIdentity="h", leaseDurationSeconds=5, leaseTransitions=0)
    },
    (ADMISSION, "MutatingWebhookConfiguration"): {"minimal": WEBHOOKS},
    (ADMISSION, "ValidatingWebhookConfiguration"): {"minimal": WEBHOOKS},
    (ADMISSION, "ValidatingAdmissionPolicy"): {
        "rich": spec(
            matchConstraints={"resourceRules": [RULE]},
            variables=[{"name": "a", "expression": "1"}],
            validations=[{"expression": "true", "message": "m"}],
        )
    },
    (ADMISSION, "ValidatingAdmissionPolicyBinding"): {
        "rich": spec(
            policyName="absent",
            validationActions=["Audit", "Warn"],
            matchResources={"resourceRules": [RULE]},
        )
    },
    ("apiextensions.k8s.io/v1", "CustomResourceDefinition"): {
        "rich": named(
            "samples.kinds.example.com",
            spec(
                group="kinds.example.com",
                scope="Namespaced",
                names={"kind": "Sample", "plural": "samples"},
                versions=[VERSION],
            ),
        )
    },
    ("apiregistration.k8s.io/v1", "APIService"): {
        "local": named(
            "v1.local.example.com",
            spec(
                group="local.example.com", version="v1", groupPriorityMinimum=9, versionPriority=9
            ),
        )
    },
    (FLOWS, "FlowSchema"): {
        "rich": spec(priorityLevelConfiguration={"name": "catch-all"}, rules=[FLOW_RULE])
    },
    (FLOWS, "PriorityLevelConfiguration"): {
        "queue": spec(type="Limited", limited={"limitResponse": {"type": "Queue", "queuing": {}}})
    },
    (DEVICES, "DeviceClass"): {"rich": spec(config=[OPAQUE])},
    (DEVICES, "ResourceClaim"): {"rich": DEVICE_CLAIM},
    (DEVICES, "ResourceClaimTemplate"): {"rich": spec(**DEVICE_CLAIM)},
    (DEVICES, "ResourceSlice"): {
        "rich": spec(
            driver="example.com",
            nodeName="n",
            pool={"name": "p", "generation": 0, "resourceSliceCount": 1},
            devices=[
                {
                    "name": "d",
                    "attributes": {"on": {"bool": False}},
                    "capacity": {"memory": {"value": "1024Mi"}},
                }
            ],
        )
    },
}
