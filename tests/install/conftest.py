"""Fixtures that install specdrift in a temporary prefix, away from the checkout."""

import os

import pytest
from commands import make


@pytest.fixture(scope="session", autouse=True)
def own_environment(tmp_path_factory):
    """Hide any cluster, and the variables of the make that runs the tests, such as DESTDIR."""
    inherited = ("KUBERNETES_", "MAKE", "MFLAGS", "BUILD", "DESTDIR", "PREFIX", "GIT_")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(inherited)]:
            patch.delenv(name)
        patch.setenv("KUBECONFIG", str(tmp_path_factory.mktemp("kube") / "none"))
        yield


@pytest.fixture(autouse=True)
def outside_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def prefix(tmp_path_factory, own_environment):
    folder = tmp_path_factory.mktemp("installed") / "my tools"
    make("install", f"PREFIX={folder}")
    return folder
