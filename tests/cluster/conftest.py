"""Fixtures for tests against a real API server."""

import contextlib
import functools
import itertools
import os

import pytest
from client_probe import Probe
from control_plane import ControlPlane, find_programs
from registries import Registry, install_operators
from stand_in import StandIn, relay_to


def isolate(monkeypatch, home):
    """Hide the machine's own kubeconfig, proxies and service account."""
    for name in list(os.environ):
        if name.upper().endswith("_PROXY") or name.startswith(("KUBERNETES_", "SSL_CERT_")):
            monkeypatch.delenv(name)
    for name in ("KUBECONFIG", "POD_NAMESPACE", "SPECDRIFT_PAGE_SIZE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("SPECDRIFT_SERVICE_ACCOUNT_DIR", str(home / "service-account"))


@pytest.fixture(scope="session", autouse=True)
def isolated_session(tmp_path_factory):
    """Fixtures that outlive a test are isolated too."""
    find_programs()  # Installing them may need the machine's own settings.
    with pytest.MonkeyPatch.context() as monkeypatch:
        isolate(monkeypatch, tmp_path_factory.mktemp("home"))
        yield


@pytest.fixture(autouse=True)
def home(monkeypatch, tmp_path_factory):
    """The test's own empty $HOME."""
    folder = tmp_path_factory.mktemp("home")
    isolate(monkeypatch, folder)
    return folder


@pytest.fixture(scope="session")
def cluster():
    with ControlPlane() as control_plane:
        yield control_plane


@pytest.fixture
def namespace(cluster):
    """The name of a fresh namespace."""
    return cluster.create_namespace()


@pytest.fixture
def open_probe():
    """Opens cluster clients, and checks that each ends cleanly."""
    with contextlib.ExitStack() as stack:

        def open_one(kubeconfig=None, *flags):
            probe = Probe(kubeconfig, *flags)
            stack.callback(probe.close)
            return probe

        yield open_one


@pytest.fixture
def connect(cluster, open_probe, tmp_path):
    """Opens a client from a kubeconfig for the real server, with these changes."""
    numbers = itertools.count()

    def open_with(*flags, user=None, **settings):
        settings = {name.replace("_", "-"): value for name, value in settings.items()}
        path = tmp_path / f"kubeconfig-{next(numbers)}"
        return open_probe(cluster.write_kubeconfig(path, user, settings), *flags)

    return open_with


@pytest.fixture
def stand_in(cluster):
    """Starts scripted servers, which show the real server's certificate."""
    certificate = (cluster.folder / "server.crt", cluster.folder / "server.key")
    with contextlib.ExitStack() as stack:
        yield lambda *script, tls=True: stack.enter_context(
            StandIn(script, certificate if tls else None)
        )


@pytest.fixture(scope="session")
def operators(cluster):
    """Schemaless CRDs for two of the built-in specs."""
    install_operators(cluster)


@pytest.fixture
def admin(cluster, namespace, monkeypatch, tmp_path):
    """Makes the admin's kubeconfig the current one, in the test's namespace."""
    path = cluster.write_kubeconfig(tmp_path / "admin", namespace=namespace)
    monkeypatch.setenv("KUBECONFIG", str(path))
    return path


@pytest.fixture
def make_registry(cluster, namespace, operators, admin):
    return functools.partial(Registry, cluster, namespace)


@pytest.fixture
def registry(make_registry):
    """The devfile registry "catalog", in sync."""
    return make_registry()


@pytest.fixture
def relay(cluster, stand_in, namespace, tmp_path):
    """Gives a kubeconfig that leads to the real server, with a call before each request."""

    def open_relay(before):
        server = stand_in(relay_to(cluster, before))
        settings = {"server": server.url}
        return cluster.write_kubeconfig(tmp_path / "relay", None, settings, namespace)

    return open_relay
