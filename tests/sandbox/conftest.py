"""Gives each test of the sandbox the servers, and none of the machine's own settings."""

import os

import pytest
from control_plane import find_programs


@pytest.fixture(scope="session", autouse=True)
def servers(tmp_path_factory):
    folder = find_programs()
    with pytest.MonkeyPatch.context() as monkeypatch:
        for name in list(os.environ):
            if name.startswith(("KUBERNETES_", "KUBECONFIG", "XDG_CACHE_HOME")):
                monkeypatch.delenv(name)
        monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        monkeypatch.setenv("KUBEBUILDER_ASSETS", str(folder))
        yield folder


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The folder in which a sandbox makes its own."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder
