"""The objects that a Gallery asks for."""

import base64
import hashlib
import secrets

from api import Json


def owned(gallery: Json, api_version: str, kind: str, suffix: str, **content: object) -> Json:
    name = gallery["metadata"]["name"]
    owner = {key: gallery[key] for key in ("apiVersion", "kind")}
    owner |= {"name": name, "uid": gallery["metadata"]["uid"], "controller": True}
    metadata = {
        "name": name + suffix,
        "namespace": gallery["metadata"]["namespace"],
        "ownerReferences": [owner],
    }
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **content}


def session_key(gallery: Json) -> Json:
    """It is random, and made only once."""
    key = base64.b64encode(secrets.token_hex(12).encode()).decode()
    return owned(gallery, "v1", "Secret", "-session", data={"key": key})


def settings(gallery: Json, key: str) -> Json:
    spec = gallery["spec"]
    address = f"{gallery['metadata']['name']}.{gallery['metadata']['namespace']}.svc"
    lines = [f"address = {address}", f"session_key = {key}"]
    lines += [f"{name} = {spec[name]}" for name in ("theme", "banner") if spec.get(name)]
    return owned(gallery, "v1", "ConfigMap", "-settings", data={"gallery.ini": "\n".join(lines)})


def variables(spec: Json) -> list[Json]:
    listed: list[Json] = [{"name": "LOG_LEVEL", "value": spec.get("logLevel", "info")}]
    if spec.get("headless"):
        listed.append({"name": "HEADLESS", "value": "true"})
    if spec.get("loginSecret"):
        source = {"secretKeyRef": {"name": spec["loginSecret"], "key": "password"}}
        listed.append({"name": "PASSWORD", "valueFrom": source})
    return listed


def deployment(gallery: Json, config_map: Json) -> Json:
    spec = gallery["spec"]
    selector = {"app": gallery["metadata"]["name"]}
    checksum = hashlib.sha256(config_map["data"]["gallery.ini"].encode()).hexdigest()
    image = spec.get("image") or "example.com/gallery:0.9"
    template: Json = {
        "metadata": {
            "labels": selector | ({"tier": spec["tier"]} if spec.get("tier") else {}),
            "annotations": {"example.com/settings-checksum": checksum},
        },
        "spec": {"containers": [{"name": "gallery", "image": image, "env": variables(spec)}]},
    }
    if "nodeSelector" in spec:
        template["spec"]["nodeSelector"] = spec["nodeSelector"]
    content = {
        "replicas": spec.get("replicas", 1),
        "selector": {"matchLabels": selector},
        "template": template,
    }
    return owned(gallery, "apps/v1", "Deployment", "", spec=content)


def service(gallery: Json, suffix: str, port: int) -> Json:
    content = {"selector": {"app": gallery["metadata"]["name"]}, "ports": [{"port": port}]}
    return owned(gallery, "v1", "Service", suffix, spec=content)


def cache_service(gallery: Json) -> Json:
    made = service(gallery, "-cache", 6379)
    size = gallery["spec"].get("cache", {}).get("size") or "64Mi"
    made["metadata"]["annotations"] = {"example.com/cache-size": size}
    return made


def ingress(gallery: Json) -> Json:
    backend = {"service": {"name": gallery["metadata"]["name"], "port": {"number": 80}}}
    rule = {
        "host": gallery["spec"].get("ingress", {}).get("host"),
        "http": {"paths": [{"path": "/", "pathType": "Prefix", "backend": backend}]},
    }
    return owned(gallery, "networking.k8s.io/v1", "Ingress", "", spec={"rules": [rule]})
