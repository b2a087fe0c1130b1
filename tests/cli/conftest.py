"""Isolates each test of the command line from the machine and from any cluster."""

import os

import pytest
from program import PROGRAM


@pytest.fixture(autouse=True)
def own_surroundings(tmp_path, monkeypatch):
    """Each test has an empty folder to work in, and no way to a cluster."""
    work = tmp_path / "work"
    work.mkdir()
    monkeypatch.chdir(work)
    for name in list(os.environ):
        if name.startswith(("KUBERNETES_", "XDG_", "MAKE")) or name == "NO_COLOR":
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "no-kubeconfig"))
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("PATH", str(PROGRAM.parent), prepend=os.pathsep)
