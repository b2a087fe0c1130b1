"""Fixtures for tests against a real API server."""

import os

import pytest
from control_plane import ControlPlane, find_programs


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
