"""The little of a Kubernetes client that the Gallery operator needs."""

import http.client
import json
import os
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

Json = dict[str, Any]

COLLECTIONS = {
    "Gallery": ("/apis/example.com/v1", "galleries"),
    "Deployment": ("/apis/apps/v1", "deployments"),
    "Ingress": ("/apis/networking.k8s.io/v1", "ingresses"),
    "ConfigMap": ("/api/v1", "configmaps"),
    "Secret": ("/api/v1", "secrets"),
    "Service": ("/api/v1", "services"),
    "PersistentVolumeClaim": ("/api/v1", "persistentvolumeclaims"),
}


class ApiError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"{status}: {message}")
        self.status = status


def path_of(kind: str, namespace: str = "", name: str = "") -> str:
    prefix, plural = COLLECTIONS[kind]
    scope = f"/namespaces/{namespace}" if namespace else ""
    return f"{prefix}{scope}/{plural}/{name}".rstrip("/")


class Api:
    """One connection to the server of $KUBECONFIG, which must be JSON."""

    def __init__(self) -> None:
        with open(os.environ["KUBECONFIG"]) as file:
            config = json.load(file)
        cluster, user = config["clusters"][0]["cluster"], config["users"][0]["user"]
        server = urlsplit(cluster["server"])
        self.prefix = server.path
        self.headers = {"User-Agent": "gallery-operator"}
        self.connection = http.client.HTTPConnection(server.netloc)
        if server.scheme == "https":
            import ssl

            trust = ssl.create_default_context(cafile=cluster["certificate-authority"])
            self.connection = http.client.HTTPSConnection(server.netloc, context=trust)
            self.headers["Authorization"] = f"Bearer {user['token']}"

    def _send(self, method: str, path: str, body: Json | None) -> http.client.HTTPResponse:
        form = "application/merge-patch+json" if method == "PATCH" else "application/json"
        text = None if body is None else json.dumps(body).encode()
        headers = self.headers | {"Content-Type": form}
        self.connection.request(method, self.prefix + path, text, headers)
        return self.connection.getresponse()

    def call(self, method: str, path: str, body: Json | None = None) -> Json:
        response = self._send(method, path, body)
        answer: Json = json.load(response)
        if response.status >= 300:
            raise ApiError(response.status, answer["message"])
        return answer

    def find(self, path: str) -> Json | None:
        try:
            return self.call("GET", path)
        except ApiError as error:
            if error.status != 404:
                raise
            return None

    def watch(self, kind: str, notify: Callable[[str, Json], None]) -> None:
        """Tell of every object of that kind in any namespace, and then of each change."""
        while True:
            listed = self.call("GET", path_of(kind))
            for item in listed["items"]:
                notify("ADDED", item)
            query = f"?watch=true&resourceVersion={listed['metadata']['resourceVersion']}"
            for line in self._send("GET", path_of(kind) + query, None):
                event = json.loads(line)
                if event["type"] != "ERROR":
                    notify(event["type"], event["object"])
