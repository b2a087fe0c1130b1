"""A real etcd and kube-apiserver on loopback, with no controllers.

    python3 control_plane.py -- COMMAND...    runs COMMAND with KUBECONFIG set to a fresh one

The programs come from $KUBEBUILDER_ASSETS, or else from conda-forge through micromamba.
"""

import fcntl
import http.client
import json
import os
import secrets
import select
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from urllib.parse import urlencode

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ["kubernetes-server=1.34.3", "kubernetes-client=1.34.3", "etcd"]
NO_PROGRAMS = "install micromamba, or set KUBEBUILDER_ASSETS to the folder of kube-apiserver"
SERVER_NAME = "api.specdrift.test"  # In the server's certificate, beside 127.0.0.1.

# An event is written before its request is served, so a count never lags behind.
AUDIT_POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["ResponseStarted", "ResponseComplete"],
    "rules": [{"level": "None", "users": ["system:apiserver"]}, {"level": "Metadata"}],
}


class ApiError(Exception):
    def __init__(self, status, body):
        super().__init__(f"{status}: {body.get('message') if isinstance(body, dict) else body}")
        self.status = status
        self.body = body


def find_programs():
    """The folder that holds etcd, kube-apiserver and kubectl."""
    if assets := os.environ.get("KUBEBUILDER_ASSETS"):
        return Path(assets).resolve()
    prefix = ROOT / "build" / "control-plane"
    prefix.parent.mkdir(exist_ok=True)
    with prefix.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "bin" / "kube-apiserver").exists():
            if not shutil.which("micromamba"):
                raise RuntimeError(NO_PROGRAMS)
            create = ["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", *PACKAGES]
            subprocess.run(create, check=True, stdout=subprocess.DEVNULL)
    return prefix / "bin"


def free_ports(count):
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [listener.getsockname()[1] for listener in listeners]
    for listener in listeners:
        listener.close()
    return ports


def wait_until(condition, seconds=60):
    """Give the first true result of `condition`."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{condition.__qualname__} was still false after {seconds} s")
        time.sleep(0.05)
    return result


def make_certificate(stem, subject, issuer=None, names=None):
    """Write and give STEM.crt and STEM.key: a CA, unless `issuer` is the stem of one."""
    certificate, key = Path(f"{stem}.crt"), Path(f"{stem}.key")
    command = ["openssl", "req", "-x509", "-nodes", "-days", "30", "-subj", subject]
    command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    command += ["-out", certificate, "-keyout", key]
    if issuer:
        command += ["-CA", f"{issuer}.crt", "-CAkey", f"{issuer}.key"]
        command += ["-addext", "basicConstraints=CA:FALSE"]
    if names:
        command += ["-addext", f"subjectAltName={names}"]
    subprocess.run(command, check=True, capture_output=True)
    return certificate, key


def group_path(api_version):
    return f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"


class ControlPlane:
    """Use it in a `with` statement. Threads may share it."""

    def __init__(self, audit=True):
        self.bin = find_programs()
        self.folder = Path(tempfile.mkdtemp(prefix="specdrift-control-plane-"))
        self.port, self._etcd_port, self._peer_port = free_ports(3)
        self.url = f"https://127.0.0.1:{self.port}"
        self.token = secrets.token_hex(16)  # Of "admin", who may do anything.
        self.ca = self.folder / "ca.crt"
        self.kubeconfig = self.folder / "kubeconfig"
        self._audit = audit
        self._etcd = self._server = None
        self._connections = {}
        self._resources = {}

    def __enter__(self):
        try:
            self._write_configuration()
            self._start_etcd()
            self.start_server()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in filter(None, [self._server, self._etcd]):
            process.kill()
            process.wait()
        for connection in self._connections.values():
            connection.close()
        shutil.rmtree(self.folder)

    # ---- Processes ----

    def start_server(self):
        """Start kube-apiserver, always on the same port and data, and wait until it is ready."""
        flags = {
            "etcd-servers": f"http://127.0.0.1:{self._etcd_port}",
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "endpoint-reconciler-type": "none",
            "secure-port": self.port,
            "tls-cert-file": "server.crt",
            "tls-private-key-file": "server.key",
            "client-ca-file": "ca.crt",
            "token-auth-file": "tokens.csv",
            "authorization-mode": "RBAC",
            "service-account-issuer": "https://localhost",
            "service-account-key-file": "accounts.crt",
            "service-account-signing-key-file": "accounts.key",
            "service-cluster-ip-range": "10.96.0.0/16",
            # No controller makes the default service account that this plugin waits for.
            "disable-admission-plugins": "ServiceAccount",
        }
        if self._audit:
            flags |= {"audit-policy-file": "audit-policy.json", "audit-log-path": "audit.log"}
            flags |= {"audit-log-maxsize": 10_000}
        self._server = self._spawn("kube-apiserver", flags)
        wait_until(self._is_ready, 120)

    def kill_server(self):
        self._server.kill()
        self._server.wait()

    def freeze(self):
        """The server keeps its connections but says nothing, until `thaw`."""
        self._server.send_signal(signal.SIGSTOP)

    def thaw(self):
        self._server.send_signal(signal.SIGCONT)

    def _start_etcd(self):
        client, peer = (f"http://127.0.0.1:{port}" for port in (self._etcd_port, self._peer_port))
        flags = {
            "data-dir": "etcd",
            "listen-client-urls": client,
            "advertise-client-urls": client,
            "listen-peer-urls": peer,
            "initial-advertise-peer-urls": peer,
            "initial-cluster": f"default={peer}",
            "unsafe-no-fsync": "true",
        }
        self._etcd = self._spawn("etcd", flags)

    def _spawn(self, program, flags):
        with (self.folder / f"{program}.log").open("a") as log:
            return subprocess.Popen(
                [self.bin / program, *(f"--{name}={value}" for name, value in flags.items())],
                cwd=self.folder,
                env={},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def _is_ready(self):
        for program, process in {"etcd": self._etcd, "kube-apiserver": self._server}.items():
            if process.poll() is not None:
                log = (self.folder / f"{program}.log").read_text()
                raise RuntimeError(f"{program} exited:\n{log[-2000:]}")
        try:
            return self.request("GET", "/readyz") and self.get("v1", "Namespace", "default")
        except (OSError, ApiError):
            return False

    def _write_configuration(self):
        authority = self.folder / "ca"
        make_certificate(authority, "/CN=specdrift-test-ca")
        make_certificate(self.folder / "accounts", "/CN=accounts")
        names = f"IP:127.0.0.1,DNS:{SERVER_NAME}"
        make_certificate(self.folder / "server", "/CN=kube-apiserver", authority, names)
        (self.folder / "tokens.csv").write_text(f"{self.token},admin,admin,system:masters\n")
        (self.folder / "audit-policy.json").write_text(json.dumps(AUDIT_POLICY))
        self.write_kubeconfig(self.kubeconfig)

    # ---- Credentials ----

    def write_kubeconfig(self, path, user=None, cluster=None, namespace=None):
        """Write one with the context "test". `user` replaces the admin; `cluster` overrides."""
        cluster = {"server": self.url, "certificate-authority": self.ca} | (cluster or {})
        user = {"token": self.token} if user is None else user
        context = {"cluster": "test", "user": "test", "namespace": namespace}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": user}],
            "contexts": [{"name": "test", "context": context}],
        }
        path.write_text(json.dumps(config, indent=2, default=str))
        return path

    def client_certificate(self, user, group="system:masters"):
        """The paths of a certificate that the server accepts, and of its key."""
        stem = self.folder / f"client-{secrets.token_hex(4)}"
        return make_certificate(stem, f"/CN={user}/O={group}", self.folder / "ca")

    def service_account_token(self, namespace, name):
        """A token for a service account, which is made if it is not there."""
        if not self.get("v1", "ServiceAccount", name, namespace):
            metadata = {"name": name, "namespace": namespace}
            self.create({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata})
        path = self.path("v1", "ServiceAccount", name, namespace) + "/token"
        return self.request("POST", path, {"spec": {}})["status"]["token"]

    # ---- Requests, all as the admin ----

    def request(self, method, path, body=None, content_type="application/json", manager=None):
        """Give the answer, parsed if it is JSON, or raise ApiError. `body` is text or data."""
        if manager:
            path += ("&" if "?" in path else "?") + urlencode({"fieldManager": manager})
        if body is not None and not isinstance(body, bytes):
            body = (body if isinstance(body, str) else json.dumps(body)).encode()
        headers = {
            "Authorization": f"Bearer {self.token}",
            "Content-Type": content_type,
            "User-Agent": "control-plane",
        }
        connection = self._connection()
        try:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            text = response.read().decode()
        except BaseException:
            connection.close()
            raise
        answer = json.loads(text) if "json" in response.getheader("Content-Type", "") else text
        if response.status >= 300:
            raise ApiError(response.status, answer)
        return answer

    def _connection(self):
        thread = threading.get_ident()
        if thread not in self._connections:
            trust = ssl.create_default_context(cafile=self.ca)
            self._connections[thread] = http.client.HTTPSConnection(
                "127.0.0.1", self.port, timeout=60, context=trust
            )
        connection = self._connections[thread]
        # An idle connection is readable only when the server has closed it.
        if connection.sock and select.select([connection.sock], [], [], 0)[0]:
            connection.close()
        return connection

    def path(self, api_version, kind, name=None, namespace=None):
        """The URL path of an object, or with no name of a collection."""
        resource = self._resource(api_version, kind)
        scope = f"/namespaces/{namespace}" if namespace and resource["namespaced"] else ""
        collection = f"{group_path(api_version)}{scope}/{resource['name']}"
        return f"{collection}/{name}" if name else collection

    def _resource(self, api_version, kind):
        if (api_version, kind) not in self._resources:
            for resource in self.request("GET", group_path(api_version))["resources"]:
                if "/" not in resource["name"]:
                    self._resources[api_version, resource["kind"]] = resource
        return self._resources[api_version, kind]

    def create(self, obj, manager=None):
        namespace = obj["metadata"].get("namespace", "default")
        path = self.path(obj["apiVersion"], obj["kind"], namespace=namespace)
        return self.request("POST", path, obj, manager=manager)

    def events(self, namespace):
        """Those of specdrift. The server adds its own when it checks the address of a Service."""
        events = self.get("v1", "Event", namespace=namespace)["items"]
        return [each for each in events if each["source"].get("component") == "specdrift"]

    def get(self, api_version, kind, name=None, namespace=None):
        """An object, or with no name a list. None if it is not there."""
        try:
            return self.request("GET", self.path(api_version, kind, name, namespace))
        except ApiError as error:
            if error.status != 404:
                raise
            return None

    def create_namespace(self, name=None):
        name = name or f"test-{secrets.token_hex(4)}"
        self.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})
        return name

    def install_crd(self, crd):
        """Create or update a CustomResourceDefinition, and wait until it is served."""
        path = self.path(crd["apiVersion"], crd["kind"], crd["metadata"]["name"])
        self.request("PATCH", path + "?force=true", crd, "application/apply-patch+yaml", "tests")
        spec = crd["spec"]
        served = [f"{spec['group']}/{each['name']}" for each in spec["versions"] if each["served"]]

        def is_served():
            try:
                return all(self.get(api_version, spec["names"]["kind"]) for api_version in served)
            except (KeyError, ApiError):
                return False

        wait_until(is_served)

    def kubectl(self, *args, input=None, check=True):
        """Run kubectl and give its CompletedProcess, in text."""
        command = [self.bin / "kubectl", f"--cache-dir={self.folder / 'cache'}", *args]
        environment = os.environ | {"KUBECONFIG": str(self.kubeconfig), "HOME": str(self.folder)}
        result = subprocess.run(
            command, input=input, env=environment, capture_output=True, text=True
        )
        if check and result.returncode != 0:
            raise RuntimeError(f"kubectl failed: {result.stderr}")
        return result

    def audit_events(self, user_agent="specdrift"):
        """Each request so far from that program, with "verb", "requestURI", "user" and more."""
        lines = (self.folder / "audit.log").read_text().split("\n")[:-1]
        return [json.loads(line) for line in lines if f'"userAgent":"{user_agent}' in line]


def main(arguments):
    if len(arguments) < 2 or arguments[0] != "--":
        sys.exit(__doc__)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    with ControlPlane() as cluster:
        environment = os.environ | {
            "KUBECONFIG": str(cluster.kubeconfig),
            "PATH": f"{cluster.bin}{os.pathsep}{os.environ['PATH']}",
        }
        return subprocess.call(arguments[1:], env=environment)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
